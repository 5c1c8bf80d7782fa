"""Scoring a row on several DeepEval metrics."""

import asyncio
import copy
import functools
import inspect
import re
from collections.abc import Iterable, Mapping
from typing import Any, Self

import dspy
from deepeval.metrics import BaseMetric
from deepeval.models import DeepEvalBaseLLM
from deepeval.test_case import LLMTestCase

from tracking.core.documents import shorten
from tracking.core.errors import MetricError
from tracking.judges.asking import DSPyModel, Judge, Policy
from tracking.judges.cases import read_case, sources

_WHEN_EMPTY = {"retrieval_context": "Nothing was retrieved.", "actual_output": "The answer is empty."}
_LEFT_BY_MEASURING = {
    *("score", "score_breakdown", "reason", "success", "error", "skipped", "confidence", "verbose_logs"),
    *("evaluation_cost", "input_tokens", "output_tokens", "system_one_fallback_reason"),
    *("_system_one_outcomes", "_system_one_disabled"),
    *("verdicts", "verdicts_list", "statements", "claims", "truths", "opinions"),
}
_NO_BEARING = {"evaluation_model", "using_native_model", "async_mode", "verbose_mode", "flaky"}


class JudgedAxis:
    """One DeepEval metric. It keeps a row's verdicts on itself, so each row is measured by a copy."""

    def __init__(self, declared: Any, judge: Judge | None, policy: Policy) -> None:
        metric = _construct(declared, judge)
        if metric.requires_trace:
            raise MetricError(f"{type(metric).__name__} scores DeepEval's own traces, and a DSPy program leaves none.")
        self._judge = (judge or Judge(metric.model, policy)) if isinstance(metric.model, DeepEvalBaseLLM) else None
        self._metric = self._copy(metric)
        if judge and self._judge:
            self._metric.using_native_model = False
        # A custom metric that has no title of its own inherits "Base Metric".
        title = type(metric).__name__ if metric.__name__ == "Base Metric" else metric.__name__
        words = re.findall(r"[^\W_]+", re.sub(r"\[.*?\]|Metric$|(?<=[a-z])(?=[A-Z])", " ", title))
        self.name = "_".join(words).lower()
        self.definition = getattr(metric, "criteria", None) or f"DeepEval's {title}."
        self.threshold = metric.threshold
        wanted = getattr(metric, "evaluation_params", None) or metric._required_params
        self.needs = [field.value for field in wanted] if isinstance(wanted, list) else []

    def _copy(self, metric: Any) -> Any:
        # Models hold clients and locks, which can't be copied.
        model = self._judge.model if self._judge else metric.model
        return copy.deepcopy(metric, {id(metric.model): model, id(metric.system_one_model): metric.system_one_model})

    def measure(self, case: Mapping[str, Any]) -> tuple[Any, str | None]:
        """The score and the reason for it."""
        metric = self._copy(self._metric)
        metric.score = metric.reason = metric.error = None
        metric.async_mode = metric.async_mode and type(metric).a_measure is not BaseMetric.a_measure and not _in_loop()
        measure = metric.a_measure if metric.async_mode else metric.measure
        quiet = {"_show_indicator": False} if "_show_indicator" in inspect.signature(measure).parameters else {}
        score = measure(LLMTestCase(**{"input": "", **case}), **quiet)
        if metric.async_mode:
            score = asyncio.run(score)
        if metric.error:
            raise MetricError(f"{self.name} failed: {metric.error}")
        return score if metric.score is None else metric.score, metric.reason

    def __fingerprint__(self) -> dict[str, Any]:
        kind = type(self._metric)
        skipped = _NO_BEARING | (_LEFT_BY_MEASURING - set(inspect.signature(kind).parameters))
        settings = {name: value for name, value in vars(self._metric).items() if name not in skipped}
        return {**settings, "class": kind, "model": self._judge.identity if self._judge else self._metric.model}


class Panel:
    """The function of a judged metric."""

    def __init__(
        self, metrics: Mapping[str, Any] | Iterable[Any], lm: Any, fields: Mapping[str, str], policy: Policy
    ) -> None:
        if not isinstance(lm, dspy.BaseLM | None):
            raise MetricError(f"The judge is a dspy.LM, such as dspy.LM('openai/gpt-4o'); got {type(lm).__name__}.")
        judge = lm and Judge(DSPyModel(lm), policy)
        self._accept_empty = policy.accept_empty
        self._sources = sources(fields)
        self.axes: dict[str, JudgedAxis] = {}
        listed = metrics if isinstance(metrics, Iterable) else [metrics]
        for name, declared in metrics.items() if isinstance(metrics, Mapping) else ((None, item) for item in listed):
            axis = JudgedAxis(declared, judge, policy)
            if (name := name or axis.name) in self.axes:
                raise MetricError(f"Two axes are called {name!r}. Give the metrics in a dict, each under its name.")
            if unmapped := [field for field in axis.needs if field not in self._sources]:
                raise MetricError(f"{name} needs {unmapped[0]!r}. Name its source: fields={{{unmapped[0]!r}: ...}}.")
            self.axes[name] = axis
        if not self.axes:
            raise MetricError("Give at least one DeepEval metric.")
        self._needed = {field for axis in self.axes.values() for field in axis.needs}

    def gold_columns(self) -> dict[str, str]:
        """The columns that the axes need of a row, by the field that each one fills."""
        needed = {field: source.partition(".") for field, source in self._sources.items() if field in self._needed}
        return {field: name for field, (side, _, name) in needed.items() if side == "gold"}

    def __call__(self, gold: Any, pred: Any) -> dict[str, Any]:
        case = read_case(self._sources, self._needed, gold, pred)
        for field, column in self.gold_columns().items():
            if case[field] == "":
                raise MetricError(f"The judge reads gold.{column}, which is empty in this row.")
        scores, lines = {}, []
        for name, axis in self.axes.items():
            empty = [field for field in _WHEN_EMPTY if field in axis.needs and not case[field]]
            scores[name], reason = (0.0, _WHEN_EMPTY[empty[0]]) if empty else axis.measure(case)
            if scores[name] is None:
                raise MetricError(f"{name} gave no score.")
            short = f", below {axis.threshold:g}" if axis.threshold and scores[name] < axis.threshold else ""
            lines.append(f"{name} ({scores[name]:.2f}{short}): {reason or ''}".rstrip(": "))
        return {"objective_scores": scores, "feedback": "\n".join(lines)}

    def __fingerprint__(self) -> dict[str, Any]:
        axes = {f"axis {name}": axis for name, axis in self.axes.items()}
        # A class of the library brings its version in, even where every axis is the user's own.
        return {**axes, "fields": self._sources, "accept_empty": self._accept_empty, "deepeval": BaseMetric}

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        """A copy of a program that holds the metric, as `dspy.Refine` does, stays under the same rate limit."""
        return self


def _construct(declared: Any, judge: Judge | None) -> Any:
    if isinstance(declared, BaseMetric):
        return declared
    kind = declared.func if isinstance(declared, functools.partial) else declared
    if not (inspect.isclass(kind) and issubclass(kind, BaseMetric)):
        raise MetricError(f"Expected a single-turn DeepEval metric, or its class; got {shorten(repr(declared))}.")
    takes, given = inspect.signature(kind).parameters, getattr(declared, "keywords", {})
    if judge is None and "model" in takes and "model" not in given:
        raise MetricError(f"{kind.__name__} needs a judge: pass judge=dspy.LM(...).")
    # Otherwise an environment variable could send the rows to a hosted judge in place of this one.
    options: dict[str, Any] = {"eval_mode": "llm"} if "eval_mode" in takes and "eval_mode" not in given else {}
    try:
        return declared(**options, **({"model": judge.model} if judge and "model" in takes else {}))
    except TypeError as error:
        raise MetricError(f"{error}. Give its arguments with functools.partial({kind.__name__}, ...).") from error


def _in_loop() -> bool:
    """Whether this thread already runs an event loop, as a notebook's does."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
