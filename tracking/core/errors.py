"""Every error and warning that the library raises."""

import sys
import warnings
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any


class TrackingError(Exception):
    """The root of all our errors."""


class LeakageError(TrackingError):
    """The guard refused: rows would be used where the program or the experiment has already seen them."""


class DataError(TrackingError):
    """Rows or a data file can't be used as given."""


class ConfigError(TrackingError):
    """An argument or a YAML file is wrong."""


class MetricError(TrackingError):
    """A metric is declared wrongly, or returned something that isn't a score."""


class StoreError(TrackingError):
    """The MLflow store can't be read or written. If the local disk couldn't take a run either, `result` holds it."""

    result: Any = None


class NotFoundError(TrackingError):
    """The store has no such run, dataset or baseline."""


class IncompleteEvaluationError(TrackingError):
    """Some rows have no score, so the run has none. `result` holds everything that was paid for."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class OptimizationError(TrackingError):
    """An optimizer returned without having been able to do its work. `result` holds what it returned."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result


class TrackingWarning(UserWarning):
    """The root of all our warnings."""


class MetricVersionWarning(TrackingWarning):
    """Scores from different metric versions meet, or a metric changed under an unchanged label."""


class DatasetMismatchWarning(TrackingWarning):
    """Scores on different rows meet."""


def warn(message: str, category: type[TrackingWarning] = TrackingWarning) -> None:
    """Warn at the caller's own line, every time: without a registry, Python's once-only filter hides nothing."""
    frame = sys._getframe(1)
    while frame.f_back and frame.f_globals.get("__name__", "").partition(".")[0] in ("tracking", "dspy", "contextlib"):
        frame = frame.f_back
    module = frame.f_globals.get("__name__", "")
    warnings.warn_explicit(message, category, frame.f_code.co_filename, frame.f_lineno, module=module, registry=None)


def suggest(name: str, known: Sequence[str]) -> str:
    """A sentence that offers the nearest valid name, or lists them all."""
    if close := get_close_matches(name, known, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"Known: {', '.join(map(repr, known))}." if known else "There are none."
