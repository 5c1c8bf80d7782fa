"""Comparing runs, row by row."""
