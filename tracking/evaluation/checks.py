"""What is checked of a metric and of gold values."""

import types
import typing
from collections.abc import Sequence
from typing import Any

from tracking.core.changes import metric_changes
from tracking.core.errors import DataError, MetricVersionWarning, warn
from tracking.core.metrics import Metric
from tracking.core.programs import Contents
from tracking.core.records import MetricRecord, RowResult
from tracking.core.rows import Row
from tracking.core.values import TYPE, Json
from tracking.store.entries import MetricVersion
from tracking.store.experiment import Experiment


def note_metric(experiment: Experiment, metric: Metric) -> MetricRecord:
    """The metric's record. A new version is registered, with a warning if its label is an old one."""
    record, registry = metric.describe(), experiment.registry
    named = [entry for entry in registry.entries(MetricVersion, experiment.id) if entry.name == record.name]
    if any(entry.version == record.version for entry in named):
        return record
    earlier = [entry for entry in named if entry.label == record.label and record.label is not None]
    if earlier:
        old = MetricRecord.model_validate(registry.load(earlier[-1].record))
        warn(
            f"The metric {record.name} changed while its label stayed {record.label!r}: it was {old.version}, and is "
            f"now {record.version}. Their scores are not comparable. Give it a new label, and re-score old runs with "
            f"tracker.rescore.\n{metric_changes(old, record)}",
            MetricVersionWarning,
        )
    stored = registry.save(record.model_dump(mode="json"))
    registry.add(
        MetricVersion(
            experiment=experiment.id, name=record.name, label=record.label, version=record.version, record=stored
        )
    )
    return record


def check_gold_types(contents: Contents, rows: Sequence[Row], *, strict: bool = True) -> None:
    """Gold text never equals a predicted number or bool, so every row would be scored wrong."""
    outputs: dict[str, set[type | None]] = {}
    for predictor in contents.predictors.values():
        for name, field in predictor.signature.output_fields.items():
            outputs.setdefault(name, set()).add(_scalar_type(field.annotation))
    for name, kinds in outputs.items():
        if None in kinds:
            continue
        if row := next((row for row in rows if type(row.values.get(name)) is str and name not in row.inputs), None):
            kind = min(kind.__name__ for kind in kinds if kind)
            message = (
                f"The gold field {name!r} holds text, such as {row.values[name][:40]!r}, but the program's output of "
                f"that name is {kind}, so they are never equal. Register it with types={{{name!r}: {kind}}}."
            )
            if strict:
                raise DataError(message)
            warn(message)


def explain_no_pass(rows: Sequence[RowResult]) -> None:
    """Where no row passed, point at a field whose gold and predicted values are of kinds that are never equal.

    This can't be refused beforehand, as a metric may well compare `pred.label.value` with gold text.
    """
    if any(row.passed for row in rows):
        return
    answered = [row for row in rows if _kind(row.encoded_prediction) == "prediction"]
    pairs = [(row.encoded_gold, row.encoded_prediction["value"]) for row in answered]
    for name in pairs[0][0] if pairs else ():
        kinds = {(_kind(gold.get(name)), _kind(said.get(name))) for gold, said in pairs}
        kinds = {pair for pair in kinds if "None" not in pair}
        # A list of gold answers is usual beside one predicted answer.
        if kinds and all(gold not in (said, "list") for gold, said in kinds):
            gold, said = min(kinds)
            warn(
                f"No row passed. The gold field {name!r} holds {gold} and the program gives {said}, which may never "
                f"be equal. If the metric compares them as they are, register the data with types={{{name!r}: ...}}."
            )


def _kind(data: Json) -> str:
    if isinstance(data, dict) and TYPE in data:
        return _kind(data["value"]) if data[TYPE] == "scalar" else str(data.get("class", data[TYPE]))
    return "None" if data is None else "number" if isinstance(data, int | float) else type(data).__name__


def _scalar_type(annotation: Any) -> type | None:
    """int, float or bool, where the annotation allows nothing else but None."""
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin is typing.Literal:
        kinds = [_scalar_type(type(value)) for value in arguments if value is not None]
    elif origin in (typing.Union, types.UnionType):
        kinds = [_scalar_type(argument) for argument in arguments if argument is not types.NoneType]
    else:
        return annotation if annotation in (int, float, bool) else None
    return kinds[0] if kinds and None not in kinds else None
