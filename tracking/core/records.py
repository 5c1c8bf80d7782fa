"""The typed record of a run: which program, which rows, which metric, and what came of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, PlainSerializer, ValidationError, computed_field

from tracking.core.errors import MetricError
from tracking.core.failures import RowError
from tracking.core.usage import Usage
from tracking.core.values import Json, decode, digest

Kind = Literal["evaluation", "optimization", "trial"]
SplitTag = Literal["train", "val", "test", "mixed", "unregistered"]
Status = Literal["RUNNING", "FINISHED", "FAILED", "KILLED"]
Coverage = Literal["full", "minibatch", "train"]
Interval = tuple[float, float]
NamedUsage = Annotated[Usage, PlainSerializer(Usage.to_json)]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)


class Axis(Frozen):
    """What one axis of a metric means, the value at which a row passes on it, and which way is better."""

    model_config = ConfigDict(extra="forbid")

    definition: str = ""
    threshold: float | None = None
    higher_is_better: bool = True

    @property
    def sign(self) -> int:
        return 1 if self.higher_is_better else -1

    @classmethod
    def of(cls, name: str, declared: "Axis | str | Mapping[str, Any]") -> "Axis":
        try:
            return cls(definition=declared) if isinstance(declared, str) else cls.model_validate(declared)
        except ValidationError:
            raise MetricError(
                f"The axis {name!r} takes a definition, a threshold and higher_is_better; got {declared!r}."
            ) from None


class MetricRecord(Frozen):
    """One version of a metric. `sources` and `values` are what its fingerprint covers, `unknown` what it doesn't."""

    name: str
    label: str | None
    fingerprint: str
    weights: dict[str, float] = {}
    threshold: float | None = None
    axes: dict[str, Axis] = {}
    sources: dict[str, str] = {}
    values: dict[str, str] = {}
    unknown: tuple[str, ...] = ()
    borrows_model: bool = False

    @computed_field  # type: ignore[prop-decorator]
    @property
    def version(self) -> str:
        return self.fingerprint[:8] if self.label is None else f"{self.label}+{self.fingerprint[:8]}"

    def axis(self, name: str) -> Axis:
        return self.axes.get(name) or Axis()


class DatasetRecord(Frozen):
    """The rows of a run. `name` and `version` are those of the registered dataset that holds them all, if any."""

    hash: str
    size: int
    split: SplitTag
    inputs: tuple[str, ...] = ()
    name: str | None = None
    version: int | None = None

    def __str__(self) -> str:
        source = f"{self.name} v{self.version} " if self.name else ""
        return f"{source}{self.split} ({self.size} rows, hash {self.hash[:8]})"


class PredictorRecord(Frozen):
    """One predictor's prompt and settings."""

    instructions: str
    fields: dict[str, Json] = {}
    demos: tuple[Json, ...] = ()
    settings: dict[str, Json] = {}


class ProgramRecord(Frozen):
    """A program at one moment.

    `behaviour` also covers its code, plain attributes, effective model and adapter. A result may be reused only
    for a program of equal `behaviour`, and never where that is None.
    """

    name: str
    hash: str
    behaviour: str | None = None
    models: tuple[dict[str, Json], ...] = ()
    adapter: str | None = None
    predictors: dict[str, PredictorRecord] = {}
    frame: dict[str, Json] = {}
    """What the hash covers beside the predictors."""
    state: dict[str, Json] = {}


def program_hash(predictors: Mapping[str, PredictorRecord], frame: Mapping[str, Json]) -> str:
    return digest({**frame, "predictors": {path: dict(predictor) for path, predictor in predictors.items()}})


class TrialOutline(Frozen):
    """A trial as its optimization lists it."""

    name: str
    run_id: str
    score: float | None
    coverage: Coverage
    status: Status

    @classmethod
    def of(cls, run_id: str, summary: "Summary") -> "TrialOutline":
        score = summary.scores.score if summary.scores else None
        return cls(name=summary.name, run_id=run_id, score=score, coverage=summary.coverage, status=summary.status)


class OptimizationSummary(Frozen):
    """`changes` is a diff against the starting program; `best_so_far` pairs trial numbers with validation scores."""

    optimizer: str
    settings: dict[str, Json] = {}
    train: DatasetRecord | None = None
    trials: tuple[TrialOutline, ...] = ()
    winner_run_id: str | None = None
    best_so_far: tuple[tuple[int, float], ...] = ()
    corrected_score: float | None = None
    selected_on_train: bool = False
    changes: str = ""


class Scores(Frozen):
    """What the rows add up to. An incomplete run has none."""

    score: float
    interval: Interval | None = None
    pass_rate: float
    axes: dict[str, float] = {}
    axis_intervals: dict[str, Interval | None] = {}
    score_without_near: float | None = None


class Counts(Frozen):
    """Rows in all, and those that failed, are near training rows, or helped to select the program."""

    rows: int = 0
    program_errors: int = 0
    unscored: int = 0
    near: int = 0
    selection: int = 0


class Summary(Frozen):
    """Everything about a run but its metric, dataset, program and rows.

    `coverage` says whether the score is on held-out rows, on a part of the validation split, or on training rows.
    `lineage` lists the optimizations that the program came from, and is None where the guard can't see inside it.
    `rescored_from` is the run that made the predictions, where this one only scored them again.
    """

    kind: Kind
    name: str
    started: float
    status: Status = "RUNNING"
    coverage: Coverage = "full"
    scores: Scores | None = None
    counts: Counts = Counts()
    seconds: float = 0.0
    latency: float | None = None
    usage: NamedUsage = Usage()
    judge_usage: NamedUsage = Usage()
    failure_score: float = 0.0
    lineage: tuple[str, ...] | None = ()
    allow_train: str | None = None
    rescored_from: str | None = None
    choices: dict[str, Json] = {}
    optimizer_score: float | None = None
    optimization: OptimizationSummary | None = None
    error: str | None = None
    libraries: dict[str, str] = {}
    cache: dict[str, bool] = {}


@dataclass(frozen=True)
class RowResult:
    """One row of a run. Values are kept encoded, and decoded on use.

    `score` is None where the row is unscored. `seconds` and `usage` are the program's; a call that came from the cache
    counts with its original duration, and `seconds` is None where that is unknown.
    """

    id: str
    encoded_inputs: dict[str, Json]
    encoded_gold: dict[str, Json]
    encoded_prediction: Json = None
    score: float | None = None
    passed: bool | None = None
    axes: Mapping[str, float] = field(default_factory=dict)
    feedback: str | None = None
    error: RowError | None = None
    seconds: float | None = None
    usage: Usage = field(default_factory=Usage)
    judge_usage: Usage = field(default_factory=Usage)
    group: str | None = None
    near: bool = False
    selection: bool = False

    def updated(self, **fields: Any) -> "RowResult":
        """`dataclasses.replace`, at a fifth of its cost, which is paid twice for every row."""
        copy = object.__new__(RowResult)
        vars(copy).update(vars(self), **fields)
        return copy

    @property
    def inputs(self) -> dict[str, Any]:
        return {name: decode(value, strict=False) for name, value in self.encoded_inputs.items()}

    @property
    def gold(self) -> dict[str, Any]:
        """The fields that are not inputs."""
        return {name: decode(value, strict=False) for name, value in self.encoded_gold.items()}

    @property
    def prediction(self) -> Any:
        return decode(self.encoded_prediction, strict=False)

    @property
    def predicted(self) -> bool:
        """Whether the program answered."""
        return self.error is None or self.error.cause == "metric"


@dataclass(frozen=True)
class Record:
    """An evaluation, a trial or an optimization, as the writer takes it."""

    summary: Summary
    program: ProgramRecord
    metric: MetricRecord | None
    dataset: DatasetRecord | None
    rows: Sequence[RowResult] = ()
    files: Mapping[str, bytes] = field(default_factory=dict)
    """More artifacts, by name."""
