"""The release gate."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from tracking.baselines.lookup import Reference, find
from tracking.comparing.comparison import Change, Comparison
from tracking.comparing.obstacles import flaw
from tracking.comparing.views import findings_view, runs_table, score_of
from tracking.comparing.workflow import against_first, answered
from tracking.core.documents import Block, Code, Displayable, Heading, plural
from tracking.core.errors import ConfigError, suggest, warn
from tracking.core.results import Result
from tracking.core.values import Json
from tracking.core.views import cautions, span
from tracking.store.experiment import Experiment

_ROUNDING = 1e-9  # 0.75 - 0.7 must not exceed a max_drop of 0.05.


@dataclass
class Limits:
    """What a run must meet."""

    min_score: float | None = None
    min_axes: Mapping[str, float] = field(default_factory=dict)
    max_axes: Mapping[str, float] = field(default_factory=dict)
    max_drop: float | None = None
    may_drop: Collection[str] = ()

    def __post_init__(self) -> None:
        for name in ("min_axes", "max_axes"):
            if not isinstance(given := getattr(self, name) or {}, Mapping):
                raise ConfigError(f'{name} is {given!r}. Give each axis its limit, such as {{"correct": 0.8}}.')
            setattr(self, name, given)
        self.may_drop = [self.may_drop] if isinstance(self.may_drop, str) else list(self.may_drop or ())
        numbers = {"min_score": self.min_score, "max_drop": self.max_drop}
        stated = [(name, value) for name, value in numbers.items() if value is not None]
        for name, value in [*stated, *self.min_axes.items(), *self.max_axes.items()]:
            if not isinstance(value, int | float) or math.isnan(value):
                raise ConfigError(f"The limit for {name} is {value!r}. Use a number on the metric's own scale.")
        if self.max_drop is not None and self.max_drop < 0:
            raise ConfigError(f"max_drop is {self.max_drop}. Give the size of the drop, such as 0.05.")


@dataclass(frozen=True, repr=False)
class Gate(Displayable):
    """Whether `result` may be released. `reasons` says why not. It is true where it passed."""

    result: Result
    reasons: Sequence[str]
    comparison: Comparison | None = None

    @property
    def passed(self) -> bool:
        return not self.reasons

    def __bool__(self) -> bool:
        return self.passed

    def blocks(self) -> Sequence[Block]:
        title = Heading(f"Gate {'passed' if self.passed else 'failed'}: score {score_of(self.result)}")
        blocks: list[Block] = [title, *self.reasons]
        if not (comparison := self.comparison):
            note = "There is no baseline, so no drop was looked for."
            return [*blocks, runs_table({"run": self.result}), note, *cautions(self.result.record)]
        blocks += [Code(obstacle.detail) for obstacle in comparison.obstacles if obstacle.detail]
        return [*blocks, runs_table({"a, baseline": comparison.a, "b": comparison.b}), *findings_view(comparison)]

    def to_json(self) -> Json:
        return {
            "passed": self.passed,
            "reasons": list(self.reasons),
            "run": self.result.to_json(),
            "comparison": self.comparison and self.comparison.to_json(),
        }


def gate(
    experiment: Experiment,
    run: Reference,
    baseline: Reference | None = None,
    *,
    metric: Callable[..., Any] | None = None,
    min_score: float | None = None,
    min_axes: Mapping[str, float] | None = None,
    max_axes: Mapping[str, float] | None = None,
    max_drop: float | None = 0.05,
    may_drop: Collection[str] = (),
) -> Gate:
    """Decide whether a run may be released.

    It fails if it is incomplete, on training rows, incomparable with the baseline, or outside a limit, or if its
    score or an axis is significantly worse than the baseline's.

    Args:
        baseline: A baseline's name, an exported baseline's file, a result or a run id.
        metric: The current metric. A run or a baseline of another version is re-scored first.
        min_score: The lowest score that passes.
        min_axes: The same for axes, by name.
        max_axes: The highest values that pass, for lower-is-better axes.
        max_drop: The largest drop of the score that passes, significant or not. None leaves only significant drops.
        may_drop: The axes that may get significantly worse.
    """
    limits = Limits(min_score, min_axes or {}, max_axes or {}, max_drop, may_drop)
    if baseline is None:
        result = _under(experiment, find(experiment, run), metric)
        return Gate(result, [*filter(None, [flaw(result)]), *_outside(result, limits)])
    [comparison] = against_first(experiment, [baseline, run], metric)
    for obstacle in comparison.obstacles:
        warn(str(obstacle), obstacle.category)
    reasons = [f"Incomparable: {obstacle.text}" for obstacle in comparison.obstacles]
    return Gate(comparison.b, [*reasons, *_outside(comparison.b, limits), *_drops(comparison, limits)], comparison)


def _under(experiment: Experiment, run: Result, metric: Callable[..., Any] | None) -> Result:
    if metric is None or not answered(run):
        return run
    from tracking.rescoring import Rescorer

    return Rescorer(experiment, metric).current(run)


def _outside(run: Result, limits: Limits) -> Iterator[str]:
    if run.score is None or not run.metric:
        return
    for name in [*limits.min_axes, *limits.max_axes, *limits.may_drop]:
        if name not in run.axes:
            raise ConfigError(f"The run {run.run_id[:8]} has no axis {name!r}. {suggest(name, list(run.axes))}")
    for name in limits.min_axes.keys() - limits.max_axes.keys():
        if not run.metric.axis(name).higher_is_better:
            raise ConfigError(f"The axis {name!r} is lower-is-better. Give it a maximum, with max_axes or --max-axis.")
    floors = [("The score", run.score, limits.min_score)]
    floors += [(f"The axis {name!r}", run.axes[name], least) for name, least in limits.min_axes.items()]
    for what, value, least in floors:
        if least is not None and value < least - _ROUNDING:
            yield f"{what} is {value:.4g}, under the minimum of {least:g}."
    for name, most in limits.max_axes.items():
        if run.axes[name] > most + _ROUNDING:
            yield f"The axis {name!r} is {run.axes[name]:.4g}, over the maximum of {most:g}."


def _drops(comparison: Comparison, limits: Limits) -> Iterator[str]:
    """The verdict is not used: it withholds `worse` against a selection score, and a gate must not pass for that."""
    flattered = " The baseline has a selection score, which flatters it." * comparison.a.is_selection_score
    score = comparison.score
    if _regressed(score):
        yield f"Regression: the score {_movement(score)}.{flattered}"
    elif limits.max_drop is not None and score.drop > limits.max_drop + _ROUNDING:
        more = f" About {score.rows_needed:,} rows would settle it." if score.rows_needed else ""
        yield (
            f"Too few rows: the score {_movement(score)}, beyond max_drop of {limits.max_drop:g}, and "
            f"{plural(score.rows, 'row')} can't tell that from chance.{more}{flattered}"
        )
    for name, change in comparison.axes.items():
        if name not in limits.may_drop and _regressed(change):
            yield f"Regression: the axis {name!r} {_movement(change)}.{flattered}"


def _regressed(change: Change) -> bool:
    return change.drop > 0 and change.significant


def _movement(change: Change) -> str:
    interval = f" (95% interval of the change: {span(change.interval, '+')})" if change.interval else ""
    return f"went from {change.a:.3f} to {change.b:.3f}{interval}"
