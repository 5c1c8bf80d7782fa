"""Audits of data files and of experiments."""
