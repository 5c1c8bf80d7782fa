"""Metrics: declaring one, calling it, reading what it returns, and its version."""

import functools
import inspect
import math
import numbers
import types
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any, overload

import dspy

from tracking.core.awaiting import resolve
from tracking.core.documents import shorten
from tracking.core.errors import MetricError, warn
from tracking.core.fingerprint import fingerprint
from tracking.core.records import Axis, MetricRecord
from tracking.core.scores import Score

_RESERVED = ("score", "passed", "feedback", "objective_scores")
_EXTRA_ARGUMENTS = ("trace", "pred_name", "pred_trace")
_ROUNDING = 1e-9  # 0.7 + 0.1 must reach a threshold of 0.8.
_BOOTSTRAP_SAMPLE = 5


class Metric:
    """A scoring function with a version. It works unchanged in `dspy.Evaluate` and in every optimizer."""

    def __init__(
        self,
        function: Callable[..., Any],
        *,
        version: str | None = None,
        name: str | None = None,
        weights: Mapping[str, float] | None = None,
        threshold: float | None = None,
        axes: Mapping[str, Axis | str | Mapping[str, Any]] | None = None,
    ) -> None:
        if not callable(function):
            raise MetricError(f"A metric is a function of (gold, pred); got {shorten(repr(function))}.")
        if not isinstance(version, str | int | None):
            raise MetricError(f'Write the version as text, such as version="{version}": as numbers, 1.1 is 1.10.')
        if not isinstance(weights, Mapping | None) or not isinstance(axes, Mapping | None):
            raise MetricError('weights and axes are dicts by the name of an axis, such as weights={"correct": 0.8}.')
        self.function = function
        self.label = None if version is None else str(version)
        self.name = self.__name__ = name or _name_of(function)
        self.__doc__ = function.__doc__
        self.weights = dict(weights or {})
        self.threshold = None if threshold is None else _number("threshold", threshold)
        self.axes = {axis: Axis.of(axis, declared) for axis, declared in (axes or {}).items()}
        self._arrange = _argument_order(function, self.name)
        self._bootstrapped = [0, 0, 0]  # Rows tried, passed, and failed with partial credit.
        self._advised = False
        self._check_weights()

    def _check_weights(self) -> None:
        for axis, weight in self.weights.items():
            if axis in _RESERVED or _number(f"the weight of {axis!r}", weight) < 0:
                raise MetricError(f"Weights name axes and are not negative; got {axis!r}: {weight}.")
            if weight and not self._axis(axis).higher_is_better:
                raise MetricError(
                    f"The axis {axis!r} is lower-is-better, so it can't be part of the weighted mean. "
                    "Remove its weight, or return a `score` of your own."
                )
        if self.weights and not sum(self.weights.values()):
            raise MetricError("At least one weight must be above zero.")

    def _axis(self, name: str) -> Axis:
        return self.axes.get(name, _PLAIN_AXIS)

    def __set_name__(self, owner: type, name: str) -> None:
        """A decorated method gets its `self`. Not by `__get__`, which would hide our signature from GEPA."""
        if inspect.isfunction(self.function) and [*inspect.signature(self.function).parameters][:1] == ["self"]:
            setattr(owner, name, property(self._bound))

    def _bound(self, instance: Any) -> "Metric":
        options = {name: getattr(self, name) for name in ("name", "weights", "threshold", "axes")}
        return Metric(types.MethodType(self.function, instance), version=self.label, **options)

    def __call__(
        self, gold: Any, pred: Any, trace: Any = None, pred_name: str | None = None, pred_trace: Any = None
    ) -> Score:
        args, kwargs = self._arrange(gold, pred, trace, pred_name, pred_trace)
        score = self.read(resolve(self.function(*args, **kwargs)))
        if trace is not None and pred_name is None:
            self._watch_bootstrapping(score)
        return score

    def read(self, returned: Any) -> Score:
        """What the function returned, as a score. Raises `MetricError` where it is not one."""
        if isinstance(returned, Score):
            if not (self.weights or self.axes or self.threshold is not None):
                return returned
            own_score = {} if self.weights else {"score": float(returned)}
            returned = {**returned.axes, **own_score, "feedback": returned.feedback}
        if type(returned) is bool and self.threshold is None and not self.axes:  # The commonest case, in one step.
            return Score(returned + 0.0, returned, {}, None, {})
        fields = dict(returned.items()) if isinstance(returned, Mapping | dspy.Example) else {"score": returned}
        extras = {name: value for name, value in fields.items() if name not in _RESERVED}
        axes = {
            str(name): _number(f"the axis {name!r}", value)
            for name, value in {**(fields.get("objective_scores") or {}), **extras}.items()
            if value is None or _is_number(_unwrap(value)) or name in self.weights or name in self.axes
        }
        if "score" in fields:
            score = _number("the score", fields["score"])
        elif "passed" in fields and not axes:
            score = _number("passed", fields["passed"])
        else:
            self._refuse_blank_axes(extras)
            score = self._mean(axes)
        passed = bool(_number("passed", fields["passed"])) if "passed" in fields else self._passes(score, axes)
        feedback = None if fields.get("feedback") is None else str(fields["feedback"])
        objectives = {name: value if self._axis(name).higher_is_better else -value for name, value in axes.items()}
        return Score(score, passed, axes, feedback, objectives)

    def _refuse_blank_axes(self, extras: Mapping[str, Any]) -> None:
        """`pred.answer and ...` gives "" for an empty answer. Leaving that out of the mean would raise the score."""
        for name, value in () if self.weights else extras.items():
            if isinstance(value, str | list | tuple | set | dict) and not value:
                raise MetricError(
                    f"{self.name} returned {value!r} for {name!r}. If that is an axis, wrap it in bool(...). "
                    "If not, name the axes that make the score, with @tracking.metric(weights=...)."
                )

    def _mean(self, axes: Mapping[str, float]) -> float:
        weights = self.weights or {name: 1.0 for name in axes if self._axis(name).higher_is_better}
        if not weights:
            raise MetricError(f"{self.name} returned no `score`, and no higher-is-better axis to take the mean of.")
        self._require(weights, axes, "a weight")
        return math.fsum(weight * axes[name] for name, weight in weights.items()) / math.fsum(weights.values())

    def _passes(self, score: float, axes: Mapping[str, float]) -> bool:
        if self.threshold is not None:
            return score >= self.threshold - _ROUNDING
        limits = {name: axis.threshold for name, axis in self.axes.items() if axis.threshold is not None}
        self._require(limits, axes, "a threshold")
        margins = [(axes[name] - limit) * self._axis(name).sign for name, limit in limits.items()]
        return min(margins, default=score - 1) >= -_ROUNDING

    def _require(self, wanted: Mapping[str, float], axes: Mapping[str, float], what: str) -> None:
        if missing := [name for name in wanted if name not in axes]:
            raise MetricError(f"{self.name} has {what} for {missing[0]!r}, but returned only {sorted(axes)}.")

    def _watch_bootstrapping(self, score: Score) -> None:
        if (
            self._advised
            or self.threshold is not None
            or any(axis.threshold is not None for axis in self.axes.values())
        ):
            return
        counts = self._bootstrapped
        counts[:] = counts[0] + 1, counts[1] + score.passed, counts[2] + (not score.passed and 0 < score < 1)
        tried, passed, partial = counts
        if tried >= _BOOTSTRAP_SAMPLE and passed < tried / 4 and partial >= tried / 2:
            self._advised = True
            warn(
                f"Only {passed} of {tried} rows passed {self.name} while bootstrapping, and only passing rows become "
                "demos. With no threshold a row needs full marks: set @tracking.metric(threshold=...) to accept less."
            )

    def __fingerprint__(self) -> Any:
        rules = {
            name: (axis.threshold, "higher is better" if axis.higher_is_better else "lower is better")
            for name, axis in sorted(self.axes.items())
            if axis.threshold is not None or not axis.higher_is_better
        }
        weights = {name: float(weight) for name, weight in sorted(self.weights.items())}
        return {"function": self.function, "weights": weights, "threshold": self.threshold, "axes": rules}

    def describe(self) -> MetricRecord:
        """The metric as it stands now, under the model that is configured now."""
        # A module that it imports as it runs would otherwise change the version after the first evaluation.
        found = fingerprint(self, import_missing=True)
        return MetricRecord(
            name=self.name,
            label=self.label,
            fingerprint=found.digest,
            weights=self.weights,
            threshold=self.threshold,
            axes=self.axes,
            sources=found.sources,
            values=found.values,
            unknown=found.unknown,
            borrows_model=found.borrows_model,
        )

    @property
    def version(self) -> str:
        """The label and the fingerprint, such as `1+3fa9c2d1`."""
        return self.describe().version

    def __repr__(self) -> str:
        return f"<metric {self.name}>"


_PLAIN_AXIS = Axis()


@overload
def metric(function: Callable[..., Any], /, **options: Any) -> Metric: ...
@overload
def metric(
    *,
    version: str | None = None,
    name: str | None = None,
    weights: Mapping[str, float] | None = None,
    threshold: float | None = None,
    axes: Mapping[str, Axis | str | Mapping[str, Any]] | None = None,
) -> Callable[[Callable[..., Any]], Metric]: ...
def metric(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Declare a metric.

    The function takes `(gold, pred)`, or DSPy's three or five arguments. It returns a bool, a number, a
    `dspy.Prediction` or a dict, in which `score`, `passed` and `feedback` are reserved and other numbers are axes.

    Args:
        version: Your label for it. The fingerprint of its code is added.
        name: By default the function's.
        weights: Each axis's part in the score, where the function returns no `score`. By default equal.
        threshold: The score at which a row passes. By default the axes' thresholds, else full marks.
        axes: For any axis, an `Axis` or just its definition.
    """
    return functools.partial(Metric, **options) if function is None else Metric(function, **options)


def as_metric(function: Callable[..., Any]) -> Metric:
    return function if isinstance(function, Metric) else Metric(function)


def _name_of(function: Any) -> str:
    while isinstance(function, functools.partial):
        function = function.func
    return getattr(function, "__name__", type(function).__name__)


def _argument_order(function: Any, name: str) -> Callable[..., tuple[list[Any], dict[str, Any]]]:
    """How to hand DSPy's five arguments to a function that takes some of them."""
    target = inspect.getattr_static(function, "forward", None) if isinstance(function, dspy.Module) else None
    try:
        parameters = list(inspect.signature(target or function).parameters.values())[inspect.isfunction(target) :]
    except ValueError:
        parameters = []
    positional = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    required = sum(p.default is p.empty for p in positional)
    open_ended = not parameters or any(p.kind is p.VAR_POSITIONAL for p in parameters)
    if required > 5 or (len(positional) < 2 and not open_ended):
        raise MetricError(f"{name} must take (gold, pred), optionally followed by trace, pred_name and pred_trace.")
    count = max(2, required)
    # An optional parameter such as `tolerance=0.1` keeps its default: only DSPy's own names are filled in.
    named = [p.name for p in parameters if p.name in _EXTRA_ARGUMENTS and p not in positional[:count]]
    if open_ended and len(positional) <= 2 and not named:
        return _as_given
    return functools.partial(_arrange, count, named)


def _as_given(*given: Any) -> tuple[list[Any], dict[str, Any]]:
    """For `*args`, which hides what is taken: as many as DSPy passes when it evaluates, bootstraps or reflects."""
    _, _, trace, pred_name, _ = given
    return list(given[: 5 if pred_name is not None else 2 if trace is None else 3]), {}


def _arrange(count: int, named: list[str], *given: Any) -> tuple[list[Any], dict[str, Any]]:
    return list(given[:count]), {name: given[2 + _EXTRA_ARGUMENTS.index(name)] for name in named}


def _is_number(value: Any) -> bool:
    return isinstance(value, numbers.Real | Decimal) or getattr(value, "shape", None) == ()


def _unwrap(value: Any) -> Any:
    """The score in a judge's `Prediction`."""
    return value.get("score", value) if isinstance(value, dspy.Prediction) else value


def _number(what: str, value: Any) -> float:
    value = _unwrap(value)
    if not _is_number(value) or not math.isfinite(value):
        raise MetricError(f"Expected a finite number or a bool for {what}, but got {shorten(repr(value))}.")
    return float(value)
