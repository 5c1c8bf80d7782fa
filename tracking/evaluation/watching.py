"""Recording a `dspy.Evaluate` row by row, without changing what it does."""

import contextlib
import inspect
import math
import types
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import dspy
from dspy.teleprompt.bootstrap_trace import FailedPrediction

from tracking.core import hooks
from tracking.core.attempts import Attempt
from tracking.core.failures import NOT_RUN, RowError
from tracking.core.metrics import Metric, as_metric
from tracking.core.records import RowResult
from tracking.core.usage import Meter
from tracking.store.traces import Link

_PARAMETERS = ("program", "metric", "devset")


class EvaluateCall:
    """The arguments of one call of `dspy.Evaluate`. `metric` is the user's own, out of any wrapper of DSPy's."""

    def __init__(self, evaluator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
        given = {**dict(zip(_PARAMETERS, args, strict=False)), **kwargs}
        self.evaluator, self._rest = evaluator, args[len(_PARAMETERS) :]
        self._options = {name: value for name, value in kwargs.items() if name not in _PARAMETERS}
        self.program = given.get("program")
        self._devset = evaluator.devset if given.get("devset") is None else given["devset"]
        self.examples = list(self._devset or ())
        self._scorer = evaluator.metric if given.get("metric") is None else given["metric"]
        self._traced = getattr(self._scorer, "__qualname__", "") == "bootstrap_trace_data.<locals>.wrapped_metric"
        self.function = _closure(self._scorer)["metric"] if self._traced else self._scorer
        self.failure_score = float(evaluator.failure_score)

    @property
    def scores(self) -> bool:
        """False where it only collects traces, or where DSPy is about to reject it."""
        return callable(self.program) and callable(self.function) and bool(self.examples)

    @property
    def metric(self) -> Metric:
        return as_metric(getattr(self.function, "watched_metric", self.function))

    @contextlib.contextmanager
    def unpatched(self) -> Iterator[Any]:
        """The program without the `forward` that `bootstrap_trace_data` has put on it for this call."""
        if not self._traced:
            yield self.program
            return
        attributes = vars(self.program)
        patched = attributes["forward"]
        attributes["forward"] = _closure(patched.__func__)["original_forward"]
        try:
            yield self.program
        finally:
            attributes["forward"] = patched

    def run(self, original: hooks.Call, results: list[RowResult], meter: Meter | None, link: Link) -> Any:
        """Make the call, filling in `results` as rows finish."""
        metric = self.metric

        def scorer(gold: Any, pred: Any) -> Any:
            row = hooks.current_scope()
            assert isinstance(row, _RowScope)
            prediction = pred[0] if self._traced else pred
            if isinstance(prediction, FailedPrediction):
                row.attempt.crashed(parse_failure(prediction), self.failure_score)
                return self._scorer(gold, pred)
            row.attempt.answered(prediction)
            return row.attempt.score(metric, lambda: self._scorer(gold, pred), prediction)

        # Evaluate names a column of its tables after the metric.
        scorer.__name__ = (
            self._scorer if isinstance(self._scorer, types.FunctionType) else type(self._scorer)
        ).__name__
        with _Watcher(self, results, meter, link).active():
            return original(self.evaluator, self.program, scorer, self.examples, *self._rest, **self._options)


def parse_failure(prediction: FailedPrediction) -> RowError:
    return RowError.of(ValueError(f"The answer could not be parsed: {prediction.completion_text}"))


class _RowScope(hooks.Scope):
    def __init__(self, blank: RowResult, meter: Meter) -> None:
        super().__init__(meter)
        self.attempt = Attempt(blank, meter)


class _Watcher(hooks.Scope):
    def __init__(self, call: EvaluateCall, results: list[RowResult], meter: Meter | None, link: Link) -> None:
        super().__init__(meter)
        self._call, self._results, self._link = call, results, link
        self._blanks = list(results)
        self._positions = defaultdict(list)
        for position, example in enumerate(call.examples):
            self._positions[id(example)].append(position)

    def on_parallel(self, original: hooks.Call, executor: Any, function: hooks.Call, data: Any) -> Any:
        def watched(example: Any) -> Any:
            # A straggler is run again, and DSPy takes whichever answer comes first. So do we.
            positions = self._positions[id(example)]
            position = positions.pop(0) if len(positions) > 1 else positions[0]
            row = _RowScope(self._blanks[position], Meter(self.meter))
            try:
                with row.active(), self._link():
                    return function(example)
            except Exception as error:
                if row.attempt.result.error is NOT_RUN:
                    row.attempt.crashed(RowError.of(error), self._call.failure_score)
                raise
            finally:
                if self._results[position].error is NOT_RUN:
                    self._results[position] = row.attempt.result

        return original(executor, watched, data)


def _closure(function: Any) -> dict[str, Any]:
    return dict(inspect.getclosurevars(function).nonlocals)


def reported_score(result: Any) -> float | None:
    """The mean that DSPy saw, before it rounds it to a percentage. A row that we leave unscored is a failure there."""
    scores = [score.score if isinstance(score, dspy.Prediction) else score for *_, score in result.results]
    mean = sum(map(float, scores)) / len(scores)
    return mean if math.isfinite(mean) else None
