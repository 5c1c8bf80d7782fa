"""One row's way through a program and a metric, written down as it goes."""

import time
from typing import Any

from dspy.utils.exceptions import LMInvalidRequestError

from tracking.core.documents import shorten
from tracking.core.failures import RowError
from tracking.core.hooks import Call
from tracking.core.measurement import Measurement, original_seconds, scoring
from tracking.core.metrics import Metric
from tracking.core.records import RowResult
from tracking.core.usage import Meter
from tracking.core.values import TYPE, Json, encode


class Attempt:
    """Whoever calls the program reports to this, so that a row reads the same in an evaluation and in a trial.

    `meter` counts this row's calls alone. `result` is the row so far.
    """

    def __init__(self, row: RowResult, meter: Meter) -> None:
        self.result = row
        self._meter = meter
        self._started = time.perf_counter()

    def answered(self, prediction: Any) -> None:
        """Encoded now, because the metric may edit it."""
        if outage := self._hidden_outage():
            self.crashed(RowError.of(outage), 0.0)
        else:
            self._program_ended(encoded_prediction=_encoded(prediction), error=None)

    def _hidden_outage(self) -> BaseException | None:
        """The service error of the last model call, where the caller caught it and answered all the same.

        `dspy.BestOfN` and `dspy.Refine` do so. A request that was refused for its content would be refused again,
        so whatever is made of that is the caller's own answer.
        """
        error = self._meter.failure
        if error is None or isinstance(error, LMInvalidRequestError):
            return None
        return error if RowError.of(error).cause == "service" else None

    def crashed(self, error: RowError, failure_score: float) -> None:
        own_fault = error.cause == "program"
        self._program_ended(
            error=error, score=failure_score if own_fault else None, passed=False if own_fault else None
        )

    def _program_ended(self, **fields: Any) -> None:
        usage = self._meter.take()
        seconds = original_seconds(time.perf_counter() - self._started, usage)
        self.result = self.result.updated(seconds=seconds, usage=usage, **fields)

    @property
    def measurement(self) -> Measurement:
        return Measurement.of(self.result.seconds, self.result.usage)

    def score(self, metric: Metric, call: Call, prediction: Any) -> Any:
        """Note what `call` makes of the prediction. What it returns or raises goes on to the caller unchanged."""
        if self.result.error and self.result.error.cause == "service":  # An answer made up in an outage.
            return call()
        try:
            with scoring(prediction, self.measurement):
                returned = call()
        except Exception as error:
            self._unscored(error)
            raise
        if outage := self._hidden_outage():
            self._unscored(outage)
            return returned
        try:
            score = metric.read(returned)
        except Exception as error:
            self._unscored(error)
        else:
            self._metric_ended(score=float(score), passed=score.passed, axes=score.axes, feedback=score.feedback)
        return returned

    def _unscored(self, error: BaseException) -> None:
        self._metric_ended(RowError.of(error, in_metric=True), score=None, passed=None, axes={}, feedback=None)

    def _metric_ended(self, error: RowError | None = None, **fields: Any) -> None:
        self.result = self.result.updated(error=error, judge_usage=self._meter.take(), **fields)


def _encoded(prediction: Any) -> Json:
    try:
        return encode(prediction)
    except Exception:  # It can still be scored, though never rebuilt.
        kind = type(prediction)
        return {TYPE: "object", "class": kind.__name__, "module": kind.__module__, "value": shorten(prediction, 2000)}
