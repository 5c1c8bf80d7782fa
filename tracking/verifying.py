"""Recomputing a run's hashes and scores from its artifacts."""

import contextlib
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from tracking.baselines.lookup import Reference, as_file, find
from tracking.core.documents import Block, Displayable, Heading, Table, plural, shorten
from tracking.core.errors import ConfigError, NotFoundError
from tracking.core.records import MetricRecord, RowResult, program_hash
from tracking.core.results import Result
from tracking.core.rows import Row, hash_rows
from tracking.core.summaries import complete
from tracking.core.values import Json, digest
from tracking.store.entries import MetricVersion
from tracking.store.experiment import Experiment
from tracking.store.layout import valid_keys

Checks = Iterator[tuple[str, Sequence[str]]]


@dataclass(frozen=True, repr=False)
class Verification(Displayable):
    """The `checks` that could be made, each with the problems that it found. It is true where it passed."""

    run_id: str
    checks: dict[str, Sequence[str]]

    @property
    def problems(self) -> list[str]:
        return [f"{name}: {problem}" for name, found in self.checks.items() for problem in found]

    @property
    def passed(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.passed

    def blocks(self) -> Sequence[Block]:
        title = Heading(f"The run {self.run_id} {'agrees' if self.passed else 'does not agree'} with its artifacts")
        lines = [[name, "; ".join(found) or "ok"] for name, found in self.checks.items()]
        advice = [] if self.passed else ["Don't rely on this run. Restore it from a backup, or evaluate again."]
        return [title, Table(["check", "result"], lines), *advice]

    def to_json(self) -> Json:
        return {"run_id": self.run_id, "passed": self.passed, "checks": self.checks}


def verify(experiment: Experiment, run: Reference, metric: Callable[..., Any] | None = None) -> Verification:
    """Recompute a run's hashes, counts and scores from its stored artifacts. Nothing is logged.

    Args:
        metric: The run's metric. With it, every row is also scored again, which calls a judge if it has one.
    """
    result = find(experiment, run)
    checks = {}
    if not as_file(run):
        result = experiment.result(result.run_id)  # What is stored, and not what is in memory.
        checks = dict(_against_store(experiment, result))
    checks = dict(_recomputed(result)) | checks
    return Verification(result.run_id, checks | dict(_scored_again(result, metric) if metric else ()))


class _Encoded(Row):
    """A row whose values are encoded already, so that hashing it needs none of their classes."""

    @property
    def data(self) -> dict[str, Json]:
        return dict(self.values)


def _recomputed(run: Result) -> Checks:
    program, summary = run.program_record, run.summary
    yield (
        "program hash",
        _differences({"hash": program.hash}, {"hash": program_hash(program.predictors, program.frame)}),
    )
    rows = [_Encoded(row.encoded_inputs | row.encoded_gold, row.encoded_inputs) for row in run.rows]
    yield "row hashes", _named([old for old, row in zip(run.rows, rows, strict=True) if row.hash[:16] != old.id[:16]])
    if run.dataset and rows:
        stated = {"hash": run.dataset.hash, "size": run.dataset.size}
        yield "dataset hash", _differences(stated, {"hash": hash_rows(rows), "size": len(rows)})
    again = complete(run.record, run.rows).summary
    yield "counts", _differences(summary.counts.model_dump(), again.counts.model_dump())
    # A run that was cut short has no score, even if all of its rows have one.
    if summary.scores or (summary.status == "FINISHED" and rows):
        stated, found = ((each.scores.model_dump() if each.scores else {}) for each in (summary, again))
        yield "scores", _differences(stated, found)


def _against_store(experiment: Experiment, run: Result) -> Checks:
    shown, keys = experiment.reader.outline(run.run_id, [experiment.id]), valid_keys(run.axes)
    stored = {
        "status": run.status,
        "score": run.score,
        "axes": {keys[name]: value for name, value in run.axes.items()},
        "dataset_hash": run.dataset and run.dataset.hash,
        "metric_version": run.metric and run.metric.version,
        "program_hash": run.program_record.hash,
    }
    yield "MLflow's params and metrics", _differences(shown.model_dump(include=set(stored)), stored)
    registry, version = experiment.registry, stored["metric_version"]
    entry = next((each for each in registry.entries(MetricVersion, experiment.id) if each.version == version), None)
    if entry and run.metric:
        registered = MetricRecord.model_validate(registry.load(entry.record))
        yield "metric, as registered", _differences(_rules(run.metric), _rules(registered))
    if origin := run.summary.rescored_from:
        with contextlib.suppress(NotFoundError):  # An imported run's original stayed in its own store.
            first = {row.id: digest(row.encoded_prediction) for row in experiment.result(origin).rows}
            altered = [row for row in run.rows if first.get(row.id) != digest(row.encoded_prediction)]
            yield "predictions, as first made", _named(altered)


def _scored_again(run: Result, function: Callable[..., Any]) -> Checks:
    from tracking.core.metrics import as_metric
    from tracking.evaluation.running import Settings
    from tracking.rescoring.rows import StoredRows

    metric = as_metric(function)
    record = metric.describe()
    if not run.metric or record.version != run.metric.version:
        raise ConfigError(
            f"The run was scored by {run.metric.version if run.metric else 'no metric'}, and this metric is "
            f"{record.version}. Verify it with its own version, or with none."
        )
    rows = StoredRows(run, record)
    rows.score(metric, Settings())
    pairs = [(old, new) for old, new in zip(run.rows, rows.results, strict=True) if old.error is None]
    yield "rows, scored again", _named([old for old, new in pairs if _differences(_marks(old), _marks(new))])


def _rules(metric: MetricRecord) -> dict[str, Any]:
    return metric.model_dump(include={"fingerprint", "weights", "threshold"})


def _marks(row: RowResult) -> dict[str, Any]:
    return {"score": row.score, "passed": row.passed, "axes": dict(row.axes)}


def _named(rows: Sequence[RowResult]) -> list[str]:
    return [f"a mismatch in {plural(len(rows), 'row')}, such as {rows[0].id}"] if rows else []


def _differences(stated: dict[str, Any], found: dict[str, Any]) -> list[str]:
    return [
        f"{name} is stated as {shorten(stated.get(name))} but comes to {shorten(found.get(name))}"
        for name in {**stated, **found}
        if not _equal(stated.get(name), found.get(name))
    ]


def _equal(first: Any, second: Any) -> bool:
    if isinstance(first, dict) and isinstance(second, dict):
        return not _differences(first, second)
    if isinstance(first, tuple) and isinstance(second, tuple):
        return len(first) == len(second) and all(map(_equal, first, second))
    if isinstance(first, float) and isinstance(second, float):
        return math.isclose(first, second, rel_tol=1e-9, abs_tol=1e-12)
    return first == second
