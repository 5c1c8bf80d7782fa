"""Experiment tracking for DSPy on MLflow, with a split guard and metric versions."""

from tracking.core.errors import (
    ConfigError,
    DataError,
    DatasetMismatchWarning,
    IncompleteEvaluationError,
    LeakageError,
    MetricError,
    MetricVersionWarning,
    NotFoundError,
    OptimizationError,
    StoreError,
    TrackingError,
    TrackingWarning,
)
