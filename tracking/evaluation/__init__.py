"""Scoring a program on rows."""
