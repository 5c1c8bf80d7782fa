"""A tracked evaluation: guard, run, record."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any

from tracking.core.documents import plural
from tracking.core.errors import ConfigError, DataError, IncompleteEvaluationError, StoreError, warn
from tracking.core.failures import RowError
from tracking.core.metrics import Metric, as_metric
from tracking.core.records import Record, RowResult
from tracking.core.results import Result
from tracking.core.rows import Row, hash_rows, list_rows, rows_of
from tracking.core.signals import terminable
from tracking.core.summaries import begin_summary, complete
from tracking.evaluation.checks import check_gold_types, explain_no_pass, note_metric
from tracking.evaluation.resuming import RESUMES_TAG, WORK_TAG, Work, carry_over, earlier_attempt
from tracking.evaluation.running import Batch, Settings
from tracking.guard.rules import Guard, Subject
from tracking.store.experiment import Experiment
from tracking.store.traces import trace_link
from tracking.store.writer import Run


def evaluate(
    experiment: Experiment,
    program: Any,
    examples: Iterable[Any],
    metric: Callable[..., Any],
    settings: Settings,
    name: str | None = None,
    resume: bool = False,
) -> Result:
    scorer, rows = as_metric(metric), rows_of(examples)
    run, record, earlier = _admit(experiment, program, rows, scorer, name, settings.failure_score, True, resume)
    if earlier and _is_same_and_finished(earlier, record):
        return earlier
    results = list(record.rows)
    with terminable():
        experiment.writer.begin(run, record)
        try:
            link, keep = trace_link(experiment.writer, run, record), partial(experiment.writer.note_row, run)
            Batch(program, scorer, rows, results, settings, around=link, keep=keep).run(record.summary.name)
        except BaseException as error:
            try:
                finish(experiment, run, record, results, **ending(error))
            except StoreError as problem:
                error.add_note(str(problem))
            raise
        result = finish(experiment, run, record, results)
    require_score(result)
    return result


def begin(
    experiment: Experiment,
    program: Any,
    rows: Sequence[Row],
    metric: Metric,
    name: str | None,
    failure_score: float,
    *,
    strict: bool = True,
) -> tuple[Run, Record]:
    """Pass the guard and start a run. The record's rows are yet to be run."""
    run, record, _ = _admit(experiment, program, rows, metric, name, failure_score, strict, False)
    experiment.writer.begin(run, record)
    return run, record


def _admit(
    experiment: Experiment,
    program: Any,
    rows: Sequence[Row],
    metric: Metric,
    name: str | None,
    failure_score: float,
    strict: bool,
    resume: bool,
) -> tuple[Run, Record, Result | None]:
    """A run that has passed the guard, and with `resume` the earlier attempt whose rows its record holds."""
    if not callable(program):
        raise ConfigError(f"A program is a DSPy module or a function; got a {type(program).__name__}.")
    if not rows:
        raise DataError("There are no rows to evaluate. Was this split registered?")
    guard, subject, run = Guard(experiment), Subject.of(program), Run(experiment.id)
    check_gold_types(subject.contents, rows, strict=strict)
    work = Work(subject.record, note_metric(experiment, metric), hash_rows(rows), failure_score)
    earlier = earlier_attempt(experiment, work, name) if resume else None
    admission = guard.admit(run, subject, rows, resumed=earlier is not None)
    summary = begin_summary(
        "evaluation",
        name or f"{subject.record.name} on {admission.dataset.split}",
        coverage="train" if admission.allow_train else "full",
        allow_train=admission.allow_train,
        lineage=subject.origins(admission.lineage),
        failure_score=failure_score,
    )
    tags = {WORK_TAG: work.key, RESUMES_TAG: earlier and earlier.run_id}
    run.tags = {tag: value for tag, value in tags.items() if value}
    results = carry_over(earlier, admission.results, work.metric) if earlier else admission.results
    return run, Record(summary, subject.record, work.metric, admission.dataset, results), earlier


def _is_same_and_finished(earlier: Result, record: Record) -> bool:
    """Whether a new run would only repeat it."""
    before, now = earlier.summary, record.summary
    return (
        before.status == "FINISHED"
        and (before.name, before.lineage, before.allow_train) == (now.name, now.lineage, now.allow_train)
        and (earlier.dataset, earlier.rows) == (record.dataset, record.rows)
    )


def finish(experiment: Experiment, run: Run, record: Record, results: Sequence[RowResult], **fields: Any) -> Result:
    """End a run with these rows. `fields` override the summary's."""
    record = complete(record, list(results), **fields)
    experiment.writer.finish(run, record)
    try:
        experiment.writer.wait(run)
    except StoreError as error:
        error.result = Result(run.run_id, record)
        raise
    return Result(run.run_id, record)


def ending(error: BaseException) -> dict[str, Any]:
    """The summary's fields for a run that this exception cut short."""
    status = "FAILED" if isinstance(error, Exception) else "KILLED"
    return {"status": status, "scores": None, "error": RowError.of(error).message}


def require_score(result: Result) -> None:
    """Raise for a run with unscored rows, and warn of one that only crashed."""
    counts = result.summary.counts
    if counts.unscored:
        errors = [row.error for row in result.rows if row.error]
        resume = "evaluate again with resume=True, which pays only for what is missing"
        rescore = f'mend the metric and call tracker.rescore("{result.run_id}", metric), which calls no program'
        raise IncompleteEvaluationError(
            f"{counts.unscored:,} of {plural(counts.rows, 'row')} went unscored, so the run {result.run_id} has no "
            f"score.{describe_errors(errors)}\nEverything that was paid for is kept. To finish it, {resume}"
            + (f"; or {rescore}." if any(error.cause == "metric" for error in errors) else "."),
            result,
        )
    if counts.program_errors == counts.rows:
        warn(f"The program failed on every row:{describe_errors(row.error for row in result.rows if row.error)}")
    else:
        explain_no_pass(result.rows)


def describe_errors(errors: Iterable[RowError]) -> str:
    """The commonest errors, as indented lines."""
    counts = Counter(" ".join(str(error)[:300].split()) for error in errors)
    return list_rows([f"{plural(count, 'row')}, {text}" for text, count in counts.most_common()], most=3)
