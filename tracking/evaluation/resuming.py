"""Finding what an earlier attempt at an evaluation paid for."""

import dataclasses
from collections.abc import Sequence

from tracking.core.errors import ConfigError, DataError, StoreError, warn
from tracking.core.records import MetricRecord, ProgramRecord, RowResult
from tracking.core.results import Result
from tracking.core.secrets import WITHHELD
from tracking.core.values import decode, digest
from tracking.store.entries import current_user
from tracking.store.experiment import Experiment
from tracking.store.runs import run_name

WORK_TAG, RESUMES_TAG = "tracking.work", "tracking.resumes"
_RECENT, _REPEATS = 20, 200


@dataclasses.dataclass(frozen=True)
class Work:
    """All that decides an evaluation's rows. `data` is their hash."""

    program: ProgramRecord
    metric: MetricRecord
    data: str
    failure_score: float

    @property
    def key(self) -> str | None:
        """None where the program may have changed unseen."""
        parts = [self.program.behaviour, self.program.hash, self.metric.version, self.data, float(self.failure_score)]
        return digest(parts)[:32] if self.program.behaviour else None

    def changes_since(self, run: Result) -> list[str]:
        before, metric = run.program_record, run.metric
        same_model = (before.models, before.adapter) == (self.program.models, self.program.adapter)
        # The model is part of the behaviour.
        same_behaviour = before.behaviour == self.program.behaviour or not same_model
        changed = {
            "program": before.hash != self.program.hash or not same_behaviour,
            "model": not same_model,
            "metric": metric is not None and metric.version != self.metric.version,
        }
        if run.summary.kind == "evaluation":
            changed["data"] = run.dataset is None or run.dataset.hash != self.data
            changed["failure_score"] = run.summary.failure_score != self.failure_score
        return [name for name, differs in changed.items() if differs]


def earlier_attempt(experiment: Experiment, work: Work, name: str | None) -> Result | None:
    """The last run of this very work, finished or not. Without one, it refuses if the user's last run is unfinished.

    A run of another name counts only if it is the newest and unfinished: named repeats must each be paid for.
    """
    if problems := experiment.writer.sync().problems:
        raise StoreError(
            f"The rows to resume from may be in the outbox. {problems[0]} Mend that, or run `tracking sync --discard`."
        )
    runs = experiment.reader.listed([experiment.id], {WORK_TAG: work.key}, _REPEATS) if work.key else []
    named = [run for run in runs if name is None or run.name == run_name(name)]
    for run in named or [run for run in runs[:1] if run.status != "FINISHED"]:
        if run.status != "RUNNING":
            return experiment.result(run.run_id)
        warn(
            f"The run {run.run_id} of this evaluation is still running, or died on another machine, so its rows "
            "can't be used here. On that machine, `tracking sync` stores a dead run's rows."
        )
    if last := _last_unfinished(experiment):
        what = f"The unfinished run {last.run_id} ({last.name}) can't be resumed"
        if changes := work.changes_since(last):
            rescore = " To score its predictions with a mended metric, use tracker.rescore." * (changes == ["metric"])
            raise ConfigError(
                f"{what}, because the {' and the '.join(changes)} changed. Undo that, or start afresh without "
                f"resume.{rescore}"
            )
        if work.key is None and last.summary.kind == "evaluation":
            raise ConfigError(
                f"{what}: the program holds something that can't be fingerprinted, so it may have changed. Give that "
                "object a __fingerprint__ method for next time, and start afresh without resume."
            )
    return None


def _last_unfinished(experiment: Experiment) -> Result | None:
    runs = [
        run
        for kind in ("evaluation", "optimization")
        for run in experiment.reader.listed([experiment.id], {"tracking.kind": kind}, _RECENT)
        if run.tags.get("mlflow.user") == current_user() and run.status != "RUNNING"
    ]
    last = max(runs, key=lambda run: run.started, default=None)
    return experiment.result(last.run_id) if last and last.status != "FINISHED" else None


def carry_over(earlier: Result, blanks: Sequence[RowResult], metric: MetricRecord) -> list[RowResult]:
    """`blanks`, with what the earlier run holds for them. Scores are dropped if the metric may have changed unseen."""
    paid = {row.id: row for row in earlier.rows}
    rows = []
    for blank in blanks:
        row = paid.get(blank.id, blank)
        if row.predicted and metric.unknown:
            row = dataclasses.replace(row, score=None, passed=None, axes={}, feedback=None)
        if row.score is None and not (row.predicted and _can_score(row)):
            row = blank
        own = {name: getattr(blank, name) for name in ("encoded_inputs", "encoded_gold", "group", "near", "selection")}
        rows.append(dataclasses.replace(row, **own))
    return rows


def _can_score(row: RowResult) -> bool:
    try:
        decode(row.encoded_prediction)
    except DataError:
        return False
    return WITHHELD not in str(row.encoded_prediction)
