"""Named baselines: in the store, across metric versions, and in files."""
