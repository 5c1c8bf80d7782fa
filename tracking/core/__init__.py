"""Datasets, identity, metrics, statistics and records: no store and no network."""
