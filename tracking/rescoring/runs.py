"""Re-scoring one run, as a new run that is linked to it."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from tracking.baselines.lookup import Reference, fail_alike, find, original_of, under_version
from tracking.core.errors import DataError
from tracking.core.metrics import as_metric
from tracking.core.records import Record
from tracking.core.results import Result
from tracking.core.signals import terminable
from tracking.core.summaries import complete
from tracking.core.usage import Usage
from tracking.evaluation.checks import note_metric
from tracking.evaluation.running import Settings
from tracking.evaluation.workflow import ending, require_score
from tracking.rescoring.rows import StoredRows
from tracking.store.entries import Rescoring
from tracking.store.experiment import Experiment
from tracking.store.writer import Run

_SUFFIX = ", re-scored"


def rescore(
    experiment: Experiment,
    run: Reference,
    metric: Callable[..., Any],
    *,
    failure_score: float | None = None,
    num_threads: int | None = None,
    progress: bool | None = None,
) -> Result:
    """Score a run's stored predictions with `metric`, as a new run. The program is not called; a judge is.

    The original stays as it is. It may be a run that failed because its metric did.

    Args:
        run: A result, a run id, a baseline's name or an exported baseline's file.
        failure_score: The score of a row on which the program failed. By default the run's own.

    Raises:
        DataError: Before any scoring, if a stored value can't be rebuilt exactly as the first metric saw it.
        IncompleteEvaluationError: If the metric failed on a row, or a row has no prediction.
    """
    settings = Settings(num_threads, None, 0.0 if failure_score is None else failure_score, progress)
    source = find(experiment, run)
    return Rescorer(experiment, metric, settings).anew(source, failure_score)


@dataclass
class Draft:
    """A re-scored run that has begun. `fields` override its summary's when it ends, and then `result` is set."""

    run: Run
    fields: dict[str, Any] = field(default_factory=dict)
    result: Result = field(init=False)


class Rescorer:
    """One version of a metric, applied to any number of runs."""

    def __init__(self, experiment: Experiment, metric: Callable[..., Any], settings: Settings | None = None) -> None:
        self._experiment, self._writer = experiment, experiment.writer
        self._metric, self._settings = as_metric(metric), settings or Settings()
        experiment.registry.refresh()
        self.record = note_metric(experiment, self._metric)

    def current(self, source: Result) -> Result:
        """The run under this version, scored only if it never was."""
        known = under_version(self._experiment, source, self.record.version, source.summary.started)
        return known or self.anew(source)

    def anew(self, source: Result, failure_score: float | None = None) -> Result:
        if not source.rows:
            raise DataError(f"The run {source.run_id} has no rows to score. Re-score its trials with rescore_trials.")
        rows = StoredRows(source, self.record, failure_score)
        with self.logging(rows, kind="evaluation", optimization=None) as draft:
            self.score(rows)
        require_score(draft.result)
        return draft.result

    def score(self, rows: StoredRows) -> None:
        rows.score(self._metric, self._settings)

    @contextlib.contextmanager
    def logging(self, rows: StoredRows, parent: Run | None = None, **fields: Any) -> Iterator[Draft]:
        """A run that ends with `rows.results`, however the block ends. `fields` override the summary's."""
        source, draft = rows.source, Draft(Run(self._experiment.id, parent))
        # The library versions stay those that made the predictions.
        changes = dict.fromkeys(("scores", "error", "optimizer_score")) | {
            "name": source.name if parent else source.name.removesuffix(_SUFFIX) + _SUFFIX,
            "started": time.time(),
            "status": "RUNNING",
            "failure_score": rows.failure_score,
            "rescored_from": original_of(source),
        }
        summary = source.summary.model_copy(update=changes | fields)
        record = Record(summary, source.program_record, self.record, source.dataset, list(rows.results))
        with terminable():
            self._writer.begin(draft.run, record)
            try:
                yield draft
            except BaseException as error:
                draft.fields |= ending(error)
                raise
            finally:
                # Rows keep the program's usage, for a metric that reads it. The run itself paid for its judge alone.
                usage = Usage.total(row.judge_usage for row in rows.results)
                record = complete(record, rows.results, usage=usage, **draft.fields)
                draft.result = self._close(draft.run, record, source)

    def _close(self, run: Run, record: Record, source: Result) -> Result:
        self._writer.finish(run, record)
        self._writer.wait(run)
        result = Result(run.run_id, record)
        # With another failure_score it is not what this version makes of the run, so it can't stand in for a baseline.
        if result.score is not None and not run.parent and fail_alike(result, source):
            entry = Rescoring(
                experiment=self._experiment.id,
                original=original_of(result),
                run_id=result.run_id,
                metric_name=self.record.name,
                metric_version=self.record.version,
                score=result.score,
                score_without_near=result.score_without_near,
            )
            self._writer.enter(run, entry)
            self._writer.wait(run)
        return result
