"""What a search optimizes: the score, the metric's axes, tokens or latency."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from tracking.core.errors import ConfigError, OptimizationError, suggest
from tracking.core.measurement import Measurement
from tracking.core.records import MetricRecord, RowResult

_MEASURED = {"tokens": "tokens", "latency": "seconds"}


@dataclass(frozen=True)
class Objective:
    """`measured` is for tokens and latency, which come from the program's calls rather than from the metric."""

    name: str
    maximize: bool
    measured: bool = False

    def of_row(self, row: RowResult) -> float | None:
        """None on a row where the program crashed and there is no value: a crash is not a cheap answer."""
        if self.name == "score":
            return row.score
        if row.error:
            return row.score if self.maximize else None
        if self.measured:
            value = getattr(Measurement.of(row.seconds, row.usage), _MEASURED[self.name])
            if value is None:
                raise OptimizationError(
                    f"The objective {self.name!r} is unknown on a row: the model did not report it, or the answer came "
                    "from the cache and was first made untracked. Use dspy.LM(..., cache=False), or another objective."
                )
            return float(value)
        if self.name not in row.axes:
            advice = suggest(self.name, ["score", *row.axes, *_MEASURED])
            raise ConfigError(f"The objective {self.name!r} is not among the metric's axes. {advice}")
        return row.axes[self.name]

    def of_rows(self, rows: Sequence[RowResult]) -> float | None:
        values = [value for row in rows if (value := self.of_row(row)) is not None]
        return fmean(values) if values else None


def objectives_of(names: str | Sequence[str], metric: MetricRecord) -> list[Objective]:
    """An axis that the metric declares takes the place of a measured objective of the same name."""
    names = [names] if isinstance(names, str) else list(names)
    if not names or not all(isinstance(name, str) for name in names) or len(set(names)) < len(names):
        raise ConfigError(f'objectives is {names!r}. Give distinct names, such as ["score", "tokens"].')
    measured = _MEASURED.keys() - {*metric.axes, *metric.weights}
    return [
        Objective(name, name not in measured and metric.axis(name).higher_is_better, name in measured) for name in names
    ]
