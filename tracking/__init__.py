"""Experiment tracking for DSPy on MLflow, with a split guard and metric versions."""

import importlib
from typing import TYPE_CHECKING, Any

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

if TYPE_CHECKING:
    from tracking import axes
    from tracking.auditing.files import audit
    from tracking.core.measurement import measurement_of
    from tracking.core.metrics import Metric, metric
    from tracking.core.records import Axis
    from tracking.core.results import Optimization, Result
    from tracking.core.rows import Dataset
    from tracking.judges import deepeval_metric, rag_metric
    from tracking.tracker import Tracker, autolog

# DSPy and MLflow take seconds to import, so these names load on first use.
_HOMES = {
    "Axis": "core.records",
    "Dataset": "core.rows",
    "Metric": "core.metrics",
    "Optimization": "core.results",
    "Result": "core.results",
    "Tracker": "tracker",
    "audit": "auditing.files",
    "autolog": "tracker",
    "deepeval_metric": "judges",
    "measurement_of": "core.measurement",
    "metric": "core.metrics",
    "rag_metric": "judges",
}

__all__ = [
    "Axis",
    "ConfigError",
    "DataError",
    "Dataset",
    "DatasetMismatchWarning",
    "IncompleteEvaluationError",
    "LeakageError",
    "Metric",
    "MetricError",
    "MetricVersionWarning",
    "NotFoundError",
    "Optimization",
    "OptimizationError",
    "Result",
    "StoreError",
    "Tracker",
    "TrackingError",
    "TrackingWarning",
    "audit",
    "autolog",
    "axes",
    "deepeval_metric",
    "measurement_of",
    "metric",
    "rag_metric",
]


def __getattr__(name: str) -> Any:
    if name == "axes":
        return importlib.import_module("tracking.axes")
    if name not in _HOMES:
        raise AttributeError(f"module 'tracking' has no attribute {name!r}")
    globals()[name] = value = getattr(importlib.import_module(f"tracking.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
