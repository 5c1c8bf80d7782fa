"""How long a prediction took and how many tokens it used, for metrics that score those."""

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar
from typing import Any, NamedTuple

from tracking.core.usage import Usage

_ATTRIBUTE = "_tracking_measurement"


class Measurement(NamedTuple):
    """A cache hit counts with its original figures. None means unknown."""

    seconds: float | None = None
    tokens: int | None = None

    @classmethod
    def of(cls, seconds: float | None, usage: Usage) -> "Measurement":
        tokens = usage.tokens + usage.cached_tokens
        unreported = not tokens and (usage.calls or usage.cached_calls)
        return cls(seconds, None if unreported else tokens)


_being_scored: ContextVar[tuple[Any, Measurement] | None] = ContextVar("being_scored", default=None)


def original_seconds(elapsed: float, usage: Usage) -> float | None:
    """How long a call would have taken without the cache."""
    return None if usage.untimed_calls else elapsed + usage.cached_seconds


def attach(prediction: Any, measurement: Measurement) -> None:
    """Keep the measurement with a `dspy.Prediction`, which an optimizer may score again later, on any thread."""
    if hasattr(prediction, "get_lm_usage"):
        vars(prediction)[_ATTRIBUTE] = measurement


@contextlib.contextmanager
def scoring(prediction: Any, measurement: Measurement) -> Iterator[None]:
    """Make the measurement known to a metric, whatever the prediction's type."""
    attach(prediction, measurement)
    token = _being_scored.set((prediction, measurement))
    try:
        yield
    finally:
        _being_scored.reset(token)


def measurement_of(prediction: Any) -> Measurement:
    """The time and tokens of the program's call that made this prediction. Unknown outside a tracked run."""
    current = _being_scored.get()
    if current and current[0] is prediction:
        return current[1]
    return getattr(prediction, "__dict__", {}).get(_ATTRIBUTE, Measurement())
