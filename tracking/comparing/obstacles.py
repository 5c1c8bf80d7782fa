"""What makes two scores incomparable."""

import re
from collections.abc import Iterator, Sequence

from tracking.baselines.lookup import fail_alike
from tracking.comparing.comparison import Obstacle, RowChange
from tracking.core.changes import metric_changes
from tracking.core.documents import plural
from tracking.core.errors import DatasetMismatchWarning, MetricVersionWarning
from tracking.core.records import MetricRecord
from tracking.core.results import Result
from tracking.core.values import digest

_READS_MEASUREMENT = re.compile(r"measurement_of|latency_budget|token_budget|get_lm_usage")
_RESCORE = "Pass the current metric (metric=, or --metric) to score both from their stored predictions."


def flaw(run: Result) -> str | None:
    """Why this run's score is no evidence about new rows, and the way out."""
    which = f"The run {run.run_id[:8]}"
    if run.summary.coverage == "train":
        return f"{which} was scored on training rows. Evaluate the program on val or test."
    if run.summary.coverage == "minibatch":
        return f"{which} was scored on a part of the validation split. Evaluate the program on all of it."
    if run.score is None or run.status != "FINISHED" or not run.metric or not run.dataset:
        return f"{which} is incomplete ({run.status}), so it has no score. Resume it, or re-score it."
    return None


def obstacles(a: Result, b: Result) -> Iterator[Obstacle]:
    """Everything that the two runs' records show. No row is read unless the data differs."""
    if a.metric and b.metric and a.metric.version != b.metric.version:
        yield Obstacle(
            f"Different metric versions scored these runs: {a.metric.name} {a.metric.version} and "
            f"{b.metric.name} {b.metric.version}. {_RESCORE}",
            MetricVersionWarning,
            metric_changes(a.metric, b.metric),
        )
    if a.dataset and b.dataset and a.dataset.hash != b.dataset.hash:
        shared = len({row.id for row in a.rows} & {row.id for row in b.rows})
        yield Obstacle(
            f"These runs are on different data: {a.dataset} and {b.dataset}, with {plural(shared, 'row')} in common. "
            "Evaluate both programs on the same rows.",
            DatasetMismatchWarning,
        )
    yield from map(Obstacle, dict.fromkeys(filter(None, map(flaw, (a, b)))))
    if not fail_alike(a, b):
        yield Obstacle(
            f"A row on which the program fails scores {a.summary.failure_score:g} in one run and "
            f"{b.summary.failure_score:g} in the other. Re-score one with the other's failure_score."
        )


def repeated_answers(pairs: Sequence[RowChange], metric: MetricRecord) -> list[RowChange]:
    """The rows that the metric should have scored alike, having been given the same prediction."""
    if _READS_MEASUREMENT.search(" ".join([*metric.sources.values(), *metric.values.values()])):
        return []
    return [
        pair
        for pair in pairs
        if pair.a.predicted
        and pair.b.predicted
        and digest(pair.a.encoded_prediction) == digest(pair.b.encoded_prediction)
    ]


def drift(metric: MetricRecord, rows: int) -> Obstacle:
    """For a change that a fingerprint can't see, which shows only in the scores."""
    return Obstacle(
        f"The metric {metric.name} {metric.version} gave identical predictions different scores on "
        f"{plural(rows, 'row')}, mostly in one direction. Something outside its version has changed, such as a file "
        f"that it reads or its judge's service. Give it a new label. {_RESCORE}",
        MetricVersionWarning,
    )
