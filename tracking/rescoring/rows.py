"""Handing stored rows to a metric exactly as the first metric saw them."""

import json
from dataclasses import replace
from typing import Any, NoReturn

import dspy

from tracking.core.errors import DataError, MetricError
from tracking.core.metrics import Metric
from tracking.core.records import MetricRecord, RowResult
from tracking.core.results import Result
from tracking.core.rows import Row
from tracking.core.secrets import WITHHELD
from tracking.core.usage import Usage
from tracking.core.values import decode, digest, encode
from tracking.evaluation.running import Batch, Settings

_AGAIN = "Evaluate the program again."


class StoredRows:
    """A run's rows, with nothing left of the old metric in `results`. Making one refuses what can't be rebuilt."""

    def __init__(self, source: Result, metric: MetricRecord, failure_score: float | None = None) -> None:
        if any("get_lm_usage" in text for text in metric.sources.values()):
            raise MetricError(
                f"{metric.name} reads get_lm_usage(), which a stored prediction doesn't have. "
                "Use tracking.measurement_of(pred).tokens, which is kept."
            )
        self.source = source
        self.failure_score = source.summary.failure_score if failure_score is None else float(failure_score)
        self.results = [self._unscored(row) for row in source.rows]
        try:
            self._rows = {at: _rebuild(row) for at, row in enumerate(source.rows) if row.predicted}
        except DataError as error:
            raise DataError(f"The run {source.run_id} can't be re-scored. {error}") from None

    def _unscored(self, row: RowResult) -> RowResult:
        row = replace(row, score=None, passed=None, axes={}, feedback=None, judge_usage=Usage())
        crashed = row.error is not None and row.error.cause == "program"
        return replace(row, score=self.failure_score, passed=False) if crashed else row

    def score(self, metric: Metric, settings: Settings) -> None:
        """Score each row that has a prediction. However this ends, `results` holds all that was paid for."""
        scored = [self.results[at] for at in self._rows]
        try:
            Batch(_no_program, metric, list(self._rows.values()), scored, settings).run(self.source.name)
        finally:
            for at, result in zip(self._rows, scored, strict=True):
                self.results[at] = result


def _rebuild(stored: RowResult) -> Row:
    values = {name: decode(value) for name, value in {**stored.encoded_inputs, **stored.encoded_gold}.items()}
    row = Row(values, stored.encoded_inputs, dspy.Example(values).with_inputs(*stored.encoded_inputs))
    if not row.hash.startswith(stored.id.partition("-")[0]):
        raise DataError(f"The row {stored.id} ({row}) does not come back as it was first seen. {_AGAIN}")
    prediction = stored.encoded_prediction
    if WITHHELD in json.dumps(prediction):
        raise DataError(f"The prediction for {row} held a secret, which was not stored. {_AGAIN}")
    if digest(encode(decode(prediction))) != digest(prediction):
        raise DataError(f"The prediction for {row} does not come back as it was first seen. {_AGAIN}")
    return row


def _no_program(**inputs: Any) -> NoReturn:
    raise SystemExit("Re-scoring reached a row without a prediction.")  # An Exception would be scored as a failure.
