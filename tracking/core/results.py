"""What `evaluate` and `optimize` return."""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from tracking.core import views
from tracking.core.documents import Block, Displayable
from tracking.core.records import Interval, Record, RowResult
from tracking.core.values import Json

if TYPE_CHECKING:
    import pandas


class Rows(Displayable, list[RowResult]):
    """A list of a run's rows."""

    def blocks(self) -> Sequence[Block]:
        return views.rows_view(self)

    def to_json(self) -> Json:
        """Values are as stored: one that JSON would change is an object with a `$type`."""
        rows = [
            dataclasses.asdict(row) | {"usage": row.usage.to_json(), "judge_usage": row.judge_usage.to_json()}
            for row in self
        ]
        return [{name.removeprefix("encoded_"): value for name, value in row.items()} for row in rows]


class Result(Displayable):
    """A logged run. `score`, `interval` and `pass_rate` are None where it is incomplete."""

    def __init__(self, run_id: str, record: Record, load_rows: Callable[[], Sequence[RowResult]] | None = None) -> None:
        self.run_id = run_id
        self.summary = record.summary
        self.program_record = record.program
        self.metric = record.metric
        self.dataset = record.dataset
        self._load_rows = load_rows or functools.partial(list, record.rows)

    @property
    def name(self) -> str:
        return self.summary.name

    @property
    def status(self) -> str:
        return self.summary.status

    @property
    def score(self) -> float | None:
        """The mean over all rows, on the metric's own scale."""
        return self.summary.scores.score if self.summary.scores else None

    @property
    def interval(self) -> Interval | None:
        """The score's 95% interval."""
        return self.summary.scores.interval if self.summary.scores else None

    @property
    def axes(self) -> dict[str, float]:
        return dict(self.summary.scores.axes) if self.summary.scores else {}

    @property
    def pass_rate(self) -> float | None:
        return self.summary.scores.pass_rate if self.summary.scores else None

    @property
    def score_without_near(self) -> float | None:
        """The score on the rows that are not near a training row, where some are."""
        return self.summary.scores.score_without_near if self.summary.scores else None

    @property
    def is_selection_score(self) -> bool:
        """Whether any of these rows helped to select the program, which flatters it."""
        return self.summary.counts.selection > 0

    @functools.cached_property
    def rows(self) -> Rows:
        return Rows(self._load_rows())

    @property
    def failures(self) -> Rows:
        """The rows that did not pass, unscored ones included."""
        return Rows(row for row in self.rows if not row.passed)

    @property
    def record(self) -> Record:
        return Record(self.summary, self.program_record, self.metric, self.dataset, self.rows)

    def to_dataframe(self) -> "pandas.DataFrame":
        """A line for each row, with columns `inputs.FIELD`, `gold.FIELD`, `prediction.FIELD` and `axis/NAME`."""
        import pandas

        return pandas.DataFrame([_flat(row) for row in self.rows])

    def to_json(self) -> Json:
        """The run without its rows."""
        return {
            "run_id": self.run_id,
            "score": self.score,
            "axes": self.axes,
            "pass_rate": self.pass_rate,
            **self.summary.model_dump(mode="json"),
            "dataset": self.dataset and self.dataset.model_dump(mode="json"),
            "metric": self.metric and self.metric.model_dump(mode="json", exclude={"sources", "values"}),
            "program": self.program_record.model_dump(mode="json", include={"name", "hash", "models", "adapter"}),
        }

    def blocks(self) -> Sequence[Block]:
        return views.run_view(self.run_id, Record(self.summary, self.program_record, self.metric, self.dataset))


class Optimization(Result):
    """An optimizer's returned `program`, its score on the whole validation split, and every trial in order."""

    def __init__(self, run_id: str, record: Record, program: Any, trials: Sequence[Result]) -> None:
        super().__init__(run_id, record)
        self.program = program
        self.trials = list(trials)


def _flat(row: RowResult) -> dict[str, Any]:
    prediction = row.prediction
    fields = prediction.items() if hasattr(prediction, "items") else [("value", prediction)] * row.predicted
    return {
        "id": row.id,
        **{f"inputs.{name}": value for name, value in row.inputs.items()},
        **{f"gold.{name}": value for name, value in row.gold.items()},
        **{f"prediction.{name}": value for name, value in fields},
        "score": row.score,
        "passed": row.passed,
        **{f"axis/{name}": value for name, value in row.axes.items()},
        "feedback": row.feedback,
        "error": row.error and str(row.error),
        "near": row.near,
        "seconds": row.seconds,
        "tokens": row.usage.tokens,
    }
