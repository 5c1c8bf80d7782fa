"""The job's metric: the one under `metric`, or the judged one that `evaluation` declares."""

from typing import Any

import dspy

from tracking.config.building import Builder
from tracking.config.data import Data
from tracking.config.problems import Reported
from tracking.config.schema import EvaluationSection, JudgedAxes, JudgedAxisSection, JudgeSection, ModelSection
from tracking.core.errors import suggest
from tracking.core.metrics import Metric
from tracking.judges import rag_metric

_JUDGE = ("evaluation", "evaluator_llm")
_METRICS = ("evaluation", "metrics")
_POLICY = {"calls_per_minute", "retries", "cache", "accept_empty"}


def choose_metric(builder: Builder, value: Any, evaluation: EvaluationSection | None, data: Data | None) -> Metric:
    """`value` is what stands under `metric`. `evaluation` and `data` are None where they have a problem."""
    problems = builder.problems
    if value is not None:
        if evaluation and (evaluation.metrics or evaluation.evaluator_llm):
            raise problems.stop(("metric",), "A job has one metric: give this, or a judged one under `evaluation`.")
        return builder.metric(value, ("metric",))
    if evaluation is None:
        raise Reported
    if not (evaluation.metrics and evaluation.metrics.model_fields_set):
        if evaluation.evaluator_llm:
            raise problems.stop(_METRICS, f"Missing. Name some of: {', '.join(JudgedAxes.model_fields)}.")
        raise problems.stop(("metric",), "Missing. Give `file.py:function`, or judged axes as `evaluation.metrics`.")
    if evaluation.evaluator_llm is None:
        raise problems.stop(_JUDGE, "Missing; `evaluation.metrics` needs a judge.")
    judge = _judge(builder, evaluation.evaluator_llm)
    named = evaluation.metrics.model_fields_set
    axes = {name: axis or JudgedAxisSection() for name, axis in evaluation.metrics if name in named}
    weighted = any("weight" in axis.model_fields_set for axis in axes.values())
    with problems.required(_METRICS):
        metric = rag_metric(
            judge,
            {name: axis.model_dump(exclude={"weight"}, exclude_none=True) for name, axis in axes.items()},
            fields=evaluation.fields.model_dump(exclude_none=True),
            weights={name: axis.weight for name, axis in axes.items()} if weighted else None,
            **evaluation.evaluator_llm.model_dump(include=_POLICY, exclude_none=True),
        )
    if data:
        _check_columns(builder, metric.function, data)
    return metric


def _judge(builder: Builder, section: JudgeSection) -> dspy.LM:
    name, defaults = section.model, {}
    if section.base_url:
        # As in DeepEval: an OpenAI-compatible server, which gets the name as written and never OPENAI_API_KEY unasked.
        name, defaults = f"openai/{name}", {"model_type": "chat", "api_key": "none"}
    model = ModelSection.model_construct(name=name, **{k: v for k, v in section if k in ModelSection.model_fields})
    return builder.declared_model(model, _JUDGE, "model", **defaults)


def _check_columns(builder: Builder, panel: Any, data: Data) -> None:
    """Otherwise the program would be paid for on rows that the judge can't read."""
    columns = list({column: None for rows in data.rows.values() for row in rows for column in row})
    for field, column in panel.gold_columns().items():
        if column not in columns:
            message = f"The judge reads gold.{column}, and the data has no such column. {suggest(column, columns)}"
            builder.problems.add(("evaluation", "fields", field), message)
