"""Declaring a metric from DeepEval's."""

import functools
import importlib
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tracking.core.errors import ConfigError, MetricError, suggest

if TYPE_CHECKING:
    from tracking.core.metrics import Metric

RAG_AXES = {
    "answer_relevancy": "The share of the answer's statements that bear on the question.",
    "faithfulness": "The share of the answer's claims that the retrieved passages do not contradict.",
    "contextual_precision": "How far the passages that support the gold answer are ranked above the others.",
    "contextual_recall": "The share of the gold answer's sentences that the retrieved passages support.",
    "contextual_relevancy": "The share of the retrieved passages' statements that bear on the question.",
}


def deepeval_metric(
    metrics: Mapping[str, Any] | Iterable[Any],
    judge: Any = None,
    *,
    fields: Mapping[str, str] | None = None,
    weights: Mapping[str, float] | None = None,
    threshold: float | None = None,
    version: str | None = None,
    name: str = "deepeval",
    calls_per_minute: float | None = None,
    retries: int = 2,
    cache: bool = True,
    accept_empty: bool = False,
) -> "Metric":
    """One metric with an axis for each DeepEval metric. The judge's reasons are its feedback.

    Args:
        metrics: DeepEval metrics, in a list or by axis name. Each is an instance, a class, or a `functools.partial`
            of a class; the last two need no key for DeepEval's default model.
        judge: A `dspy.LM`, which then judges every axis. Without it, each instance keeps its own model.
        fields: Where each field of DeepEval's test case comes from, such as `{"actual_output": "pred.reply"}`. The
            defaults are `gold.question`, `gold.answer`, `pred.answer` and `pred.retrieved_context`.
        weights: Each axis's part in the score. By default equal.
        threshold: The score at which a row passes. By default a row must reach every axis's own threshold.
        calls_per_minute: Space the judge's calls evenly, over all threads and axes.
        retries: How often to ask again after an unusable reply. The model retries failed connections by itself.
        cache: Keep usable replies in DSPy's cache, so that none is paid for twice.
        accept_empty: Score an empty list of verdicts as DeepEval does, often 1, instead of leaving the row unscored.
    """
    _import_deepeval()
    from tracking.core.metrics import Metric
    from tracking.judges.asking import Pace, Policy
    from tracking.judges.panel import Panel

    if type(retries) is not int or retries < 0:
        raise MetricError(f"`retries` is a whole number, 0 or more; got {retries!r}.")
    panel = Panel(metrics, judge, fields or {}, Policy(Pace(calls_per_minute), retries, cache, accept_empty))
    for axis in weights or ():
        if axis not in panel.axes:
            raise MetricError(f"There is a weight for {axis!r}, which is no axis. {suggest(axis, list(panel.axes))}")
    axes = {
        axis: {"definition": RAG_AXES.get(judged.name, judged.definition), "threshold": judged.threshold}
        for axis, judged in panel.axes.items()
    }
    return Metric(panel, name=name, version=version, weights=weights, threshold=threshold, axes=axes)


def rag_metric(
    judge: Any, axes: Mapping[str, float | Mapping[str, Any]] | Iterable[str] = tuple(RAG_AXES), **options: Any
) -> "Metric":
    """DeepEval's five RAG metrics, or those in `axes`, judged by a `dspy.LM`.

    `axes` may map each name to its threshold, or to the arguments of its DeepEval class. `options` are those of
    `deepeval_metric`.
    """
    classes = _import_deepeval()
    metrics = {}
    for axis in [axes] if isinstance(axes, str) else axes:
        if axis not in RAG_AXES:
            raise MetricError(f"{axis!r} is not a RAG axis. {suggest(axis, list(RAG_AXES))}")
        given = axes[axis] if isinstance(axes, Mapping) else {}
        kind = getattr(classes, f"{axis.title().replace('_', '')}Metric")
        metrics[axis] = functools.partial(kind, **(given if isinstance(given, Mapping) else {"threshold": given}))
    return deepeval_metric(metrics, judge, **{"name": "rag", **options})


def _import_deepeval() -> Any:
    # Left alone, DeepEval reports each use to its makers, and on import copies `.env` into the environment.
    os.environ.setdefault("DEEPEVAL_TELEMETRY_OPT_OUT", "1")
    chosen = "DEEPEVAL_DISABLE_DOTENV" in os.environ
    os.environ.setdefault("DEEPEVAL_DISABLE_DOTENV", "1")
    try:
        return importlib.import_module("deepeval.metrics")
    except ModuleNotFoundError as error:
        raise ConfigError("Judged metrics need DeepEval: pip install 'dspy-tracking[deepeval]'") from error
    finally:
        if not chosen:
            os.environ.pop("DEEPEVAL_DISABLE_DOTENV", None)
