"""Scoring one candidate on the validation rows."""

import dataclasses
import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import optuna

from tracking.core import hooks
from tracking.core.errors import IncompleteEvaluationError, MetricError
from tracking.core.metrics import Metric
from tracking.core.records import MetricRecord, Record, RowResult
from tracking.core.results import Result
from tracking.core.summaries import begin_summary
from tracking.core.usage import Usage
from tracking.evaluation.checks import check_gold_types
from tracking.evaluation.resuming import carry_over
from tracking.evaluation.running import Batch, Settings
from tracking.evaluation.workflow import describe_errors
from tracking.guard.rules import Subject
from tracking.search.objectives import Objective
from tracking.search.pruning import Referee
from tracking.search.trials import TrialSession
from tracking.store.traces import trace_link


@dataclass(frozen=True)
class Rules:
    """How every candidate of a study is scored. `version` is the metric as the search began."""

    metric: Metric
    version: MetricRecord
    objectives: Sequence[Objective]
    settings: Settings
    seed: int


class Scoring:
    """One trial's record, filled in as it goes, so that `log` has all that was paid for however the trial ends."""

    def __init__(self, session: TrialSession, rules: Rules) -> None:
        self.session, self._rules = session, rules
        self.record = dataclasses.replace(session.record, dataset=None)
        self.results: list[RowResult] = []
        assert session.material.val
        self._rows = session.material.val.rows
        # Files are often sorted by label, and the first rows must be a fair sample.
        self._order = random.Random(rules.seed).sample(range(len(self._rows)), len(self._rows))

    def admit(self, subject: Subject) -> None:
        """Pass the guard, before any call."""
        session, rules = self.session, self._rules
        self.record = dataclasses.replace(self.record, program=subject.record)
        session.learner.inherit(subject)
        check_gold_types(subject.contents, self._rows)
        if (now := rules.metric.describe()).version != rules.version.version:
            raise MetricError(
                f"The metric changed during the search, from {rules.version.version} to {now.version}, so its trials "
                "would not be comparable. Have build leave alone what the metric reads, such as its judge."
            )
        sample = session.material.sample(self._rows)
        summary = begin_summary(
            "trial", "", lineage=session.learner.origins(subject), failure_score=rules.settings.failure_score
        )
        self.record = Record(summary, subject.record, rules.version, sample.dataset)
        self.results = [sample.results[at] for at in self._order]

    def reuse(self, earlier: Result) -> None:
        """Take what an earlier trial of the same program paid for."""
        self.take(carry_over(earlier, self.results, self._rules.version))

    def take(self, rows: Sequence[RowResult]) -> None:
        """Fill in rows that cost this trial nothing."""
        known = {row.id: row for row in rows}
        self.results[:] = [
            dataclasses.replace(row, usage=_as_cached(row.usage), judge_usage=_as_cached(row.judge_usage))
            for row in (known[blank.id] for blank in self.results)
        ]

    def run(self, program: Any, referee: Referee | None = None) -> None:
        session, rules = self.session, self._rules
        if referee and referee.stops():
            return
        link = trace_link(session.experiment.writer, session.run, session.record)
        rows, stops = [self._rows[at] for at in self._order], referee.stops if referee else lambda row: False
        with hooks.Scope(session.meter).active():
            batch = Batch(program, rules.metric, rows, self.results, rules.settings, stops, link)
            batch.run(session.record.summary.name)

    def values(self, stopped: str | None) -> list[float]:
        """The objectives, unless the trial was stopped early or has unscored rows."""
        missing = [row for row in self.results if row.score is None]
        faults = [row.error for row in self.results if row.error and row.error.cause in ("metric", "service")]
        if missing and stopped and not faults:
            done = len(self.results) - len(missing)
            raise optuna.TrialPruned(f"Stopped by {stopped} after {done} of {len(self.results)} rows.")
        if missing:
            errors = faults or [row.error for row in self.results if row.error]
            raise IncompleteEvaluationError(f"Rows went unscored, so the trial can't win.{describe_errors(errors)}")
        values = [objective.of_rows(self.results) for objective in self._rules.objectives]
        if None in values:
            errors = [row.error for row in self.results if row.error]
            raise IncompleteEvaluationError(f"The program failed on every row.{describe_errors(errors)}")
        return [value for value in values if value is not None]

    def log(self, params: dict[str, Any], error: BaseException | None = None, **fields: Any) -> Result:
        session, record = self.session, self.record
        rows = [row for _, row in sorted(zip(self._order, self.results, strict=False), key=lambda pair: pair[0])]
        session.count(rows)
        if isinstance(error, optuna.TrialPruned) and rows:
            done = [at for at, row in enumerate(rows) if row.score is not None]
            part = session.material.sample([self._rows[at] for at in done]).dataset
            record, rows = dataclasses.replace(record, dataset=part), [rows[at] for at in done]
        return session.log(record, params, rows, error, **fields)


def _as_cached(usage: Usage) -> Usage:
    """Nothing was paid this time, and an objective such as tokens still needs the first figures."""
    return Usage(cached_calls=usage.calls + usage.cached_calls, cached_tokens=usage.tokens + usage.cached_tokens)
