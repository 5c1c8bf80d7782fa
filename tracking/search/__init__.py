"""Optuna search over programs."""
