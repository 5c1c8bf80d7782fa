"""What `compare` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Literal

from tracking.comparing import views
from tracking.core.documents import Block, Displayable
from tracking.core.errors import TrackingWarning
from tracking.core.records import Interval, RowResult
from tracking.core.results import Result
from tracking.core.values import Json

Verdict = Literal["better", "worse", "inconclusive", "incomparable"]
_ALPHA = 0.05


@dataclass(frozen=True)
class Change:
    """The score or one axis, in b against a. `delta` is b - a, whichever direction is better.

    `interval` is the 95% interval of `delta` taken alone. `p_value`, and so `verdict`, is corrected where several
    axes or runs are tested at once. `rows_needed` is about how many rows in all would settle a change of this size.
    """

    verdict: Verdict
    a: float | None
    b: float | None
    delta: float | None = None
    interval: Interval | None = None
    p_value: float | None = None
    rows: int = 0
    rows_needed: int | None = None
    higher_is_better: bool = True

    @property
    def significant(self) -> bool:
        return self.p_value is not None and self.p_value < _ALPHA

    @property
    def drop(self) -> float:
        """How far it moved the wrong way: negative where it improved."""
        return (self.delta or 0.0) * (-1 if self.higher_is_better else 1)


@dataclass(frozen=True)
class RowChange:
    """One row, in both runs."""

    a: RowResult
    b: RowResult

    @property
    def id(self) -> str:
        return self.a.id

    @property
    def delta(self) -> float:
        return (self.b.score or 0.0) - (self.a.score or 0.0)

    def to_json(self) -> Json:
        sides = {
            side: {"prediction": row.encoded_prediction, "score": row.score, "passed": row.passed}
            for side, row in (("a", self.a), ("b", self.b))
        }
        return {"id": self.id, "inputs": self.a.encoded_inputs, "gold": self.a.encoded_gold, **sides}


@dataclass(frozen=True)
class Obstacle:
    """Why two runs can't be compared, and the way out. `detail` is a diff."""

    text: str
    category: type[TrackingWarning] = TrackingWarning
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.text}\n{self.detail}".strip()


@dataclass(frozen=True)
class Attribution:
    """The gap between two scores as they were logged, split in two: `total` is `metric` + `program`."""

    total: float
    metric: float
    program: float


@dataclass(frozen=True, repr=False)
class Comparison(Displayable):
    """Run `b` against run `a`. Where the verdict is `incomparable`, `obstacles` says why, and there is no `delta`.

    `without_near` is the score's change on the rows that are not near a training row, where some are. `changed`
    holds the rows whose score or passing changed, the largest change first. `differences` is what else differs:
    the model, its settings, library versions.
    """

    a: Result
    b: Result
    score: Change
    axes: Mapping[str, Change] = field(default_factory=dict)
    without_near: Change | None = None
    changed: Sequence[RowChange] = ()
    obstacles: Sequence[Obstacle] = ()
    notes: Sequence[str] = ()
    differences: Sequence[str] = ()
    prompt_diff: str = ""
    attribution: Attribution | None = None

    @property
    def verdict(self) -> Verdict:
        return self.score.verdict

    @property
    def delta(self) -> float | None:
        return self.score.delta

    @property
    def interval(self) -> Interval | None:
        return self.score.interval

    @property
    def p_value(self) -> float | None:
        return self.score.p_value

    @property
    def rows_needed(self) -> int | None:
        return self.score.rows_needed

    @property
    def fixed(self) -> list[RowChange]:
        """The rows that fail in a and pass in b."""
        return [row for row in self.changed if row.b.passed and not row.a.passed]

    @property
    def broken(self) -> list[RowChange]:
        """The rows that pass in a and fail in b."""
        return [row for row in self.changed if row.a.passed and not row.b.passed]

    def blocks(self) -> Sequence[Block]:
        return views.comparison_view(self)

    def to_json(self) -> Json:
        return {
            **asdict(self.score),
            "runs": {"a": self.a.to_json(), "b": self.b.to_json()},
            "axes": {name: asdict(change) for name, change in self.axes.items()},
            "without_near": self.without_near and asdict(self.without_near),
            "attribution": self.attribution and asdict(self.attribution),
            "obstacles": list(map(str, self.obstacles)),
            "notes": list(self.notes),
            "differences": list(self.differences),
            "prompt_diff": self.prompt_diff,
            "fixed": [row.to_json() for row in self.fixed],
            "broken": [row.to_json() for row in self.broken],
        }


@dataclass(frozen=True, repr=False)
class Leaderboard(Displayable):
    """Several runs, each against the first. `comparisons` is in the order given, and corrected for their number."""

    comparisons: Sequence[Comparison]

    @property
    def ranking(self) -> list[Result]:
        """The first run and those that can be compared with it, the highest score first."""
        usable = [comparison for comparison in self.comparisons if not comparison.obstacles]
        runs = [usable[0].a, *(comparison.b for comparison in usable)] if usable else []
        return sorted(runs, key=lambda run: -(run.score or 0.0))

    def blocks(self) -> Sequence[Block]:
        return views.leaderboard_view(self)

    def to_json(self) -> Json:
        return {
            "ranking": [run.run_id for run in self.ranking],
            "comparisons": [comparison.to_json() for comparison in self.comparisons],
        }
