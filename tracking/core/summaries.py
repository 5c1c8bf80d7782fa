"""From rows to a run's summary."""

import dataclasses
import functools
import platform
import time
from collections.abc import Sequence
from importlib import metadata
from math import fsum
from typing import Any

from tracking.core.records import Counts, Kind, MetricRecord, Record, RowResult, Scores, Summary
from tracking.core.statistics import mean_interval
from tracking.core.usage import Usage


def begin_summary(kind: Kind, name: str, **fields: Any) -> Summary:
    """The summary of a run that starts now."""
    import dspy

    cache = {"model": bool(getattr(dspy.settings.lm, "cache", False))}
    if store := vars(dspy).get("cache"):  # Reading `dspy.cache` would create it.
        cache |= {"disk": store.enable_disk_cache, "memory": store.enable_memory_cache}
    return Summary(kind=kind, name=name, libraries=_libraries(), cache=cache, **{"started": time.time(), **fields})


@functools.cache
def _libraries() -> dict[str, str]:
    names = ("dspy-tracking", "dspy", "gepa", "mlflow", "optuna")
    found = {name: package.version for name in names for package in metadata.distributions(name=name)}
    return {"python": platform.python_version(), **found}


def complete(record: Record, rows: Sequence[RowResult], **fields: Any) -> Record:
    """`record` with its rows and all that follows from them. `fields` override the summary's."""
    rows = _with_failed_axes(rows, record.metric)
    scores = add_up(rows)
    measured = [row.seconds for row in rows if row.seconds is not None]
    derived = {
        "status": "FINISHED" if scores else "FAILED",
        "scores": scores,
        "counts": Counts(
            rows=len(rows),
            program_errors=sum(row.error is not None and row.error.cause == "program" for row in rows),
            unscored=sum(row.score is None for row in rows),
            near=sum(row.near for row in rows),
            selection=sum(row.selection for row in rows),
        ),
        "seconds": time.time() - record.summary.started,
        "latency": _mean(measured) if measured else None,
        "usage": Usage.total(usage for row in rows for usage in (row.usage, row.judge_usage)),
        "judge_usage": Usage.total(row.judge_usage for row in rows),
    }
    return dataclasses.replace(record, summary=record.summary.model_copy(update=derived | fields), rows=rows)


def _with_failed_axes(rows: Sequence[RowResult], metric: MetricRecord | None) -> list[RowResult]:
    """A row on which the program failed counts on every higher-is-better axis, or crashing would raise the axes."""
    if metric is None:
        return list(rows)
    names = dict.fromkeys([*metric.weights, *(name for row in rows for name in row.axes)])
    counted = [name for name in names if metric.axis(name).higher_is_better]
    return [
        dataclasses.replace(row, axes=dict.fromkeys(counted, row.score))
        if row.score is not None and row.error and not row.axes
        else row
        for row in rows
    ]


def add_up(rows: Sequence[RowResult]) -> Scores | None:
    """The scores of these rows, or None unless every row has one."""
    values = [row.score for row in rows if row.score is not None]
    if not rows or len(values) < len(rows):
        return None
    names = dict.fromkeys(name for row in rows for name in row.axes)
    having = {name: [row for row in rows if name in row.axes] for name in names}
    columns = {name: [row.axes[name] for row in having[name]] for name in names}
    apart = [value for row, value in zip(rows, values, strict=True) if not row.near]
    return Scores(
        score=_mean(values),
        interval=mean_interval(values, groups_of(rows)),
        pass_rate=_mean([bool(row.passed) for row in rows]),
        axes={name: _mean(column) for name, column in columns.items()},
        axis_intervals={name: mean_interval(column, groups_of(having[name])) for name, column in columns.items()},
        score_without_near=_mean(apart) if 0 < len(apart) < len(rows) else None,
    )


def groups_of(rows: Sequence[RowResult]) -> list[str] | None:
    """Each row's cluster: its group, or else the row with its copies. None where every row stands alone."""
    clusters = [row.group or row.id.partition("-")[0] for row in rows]
    return clusters if len(set(clusters)) < len(rows) else None


def _mean(values: Sequence[float]) -> float:
    return fsum(values) / len(values)
