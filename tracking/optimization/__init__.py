"""Tracking an optimizer: its trials, and what it taught the program."""
