"""The only code that imports MLflow: runs and the registry."""
