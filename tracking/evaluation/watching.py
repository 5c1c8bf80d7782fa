"""Recording a `dspy.Evaluate` row by row, without changing what it does."""

import contextlib
import functools
import inspect
import math
import threading
import types
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import dspy
from dspy.teleprompt.bootstrap_trace import FailedPrediction

from tracking.core import hooks
from tracking.core.attempts import Attempt
from tracking.core.errors import LeakageError, StoreError, warn
from tracking.core.failures import NOT_RUN, RowError
from tracking.core.metrics import Metric, as_metric
from tracking.core.records import RowResult
from tracking.core.usage import Meter
from tracking.store.traces import Link

Keep = Callable[[int, RowResult], None]
_PARAMETERS = ("program", "metric", "devset")


class EvaluateCall:
    """The arguments of one call of `dspy.Evaluate`. `metric` is the user's own, out of any wrapper of DSPy's."""

    def __init__(self, evaluator: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> None:
        given = {**dict(zip(_PARAMETERS, args, strict=False)), **kwargs}
        self.evaluator, self._rest = evaluator, args[len(_PARAMETERS) :]
        self._options = {name: value for name, value in kwargs.items() if name not in _PARAMETERS}
        self.program = given.get("program")
        self.examples = list((evaluator.devset if given.get("devset") is None else given["devset"]) or ())
        self._scorer = evaluator.metric if given.get("metric") is None else given["metric"]
        function = self._scorer
        if _is(function, "_patch_metric.<locals>._patched"):  # From `mlflow.dspy.autolog`.
            function = _closure(function.__wrapped__)["metric"]
        self._traced = _is(function, "bootstrap_trace_data.<locals>.wrapped_metric")
        self.function = unwatched(_closure(function)["metric"] if self._traced else function)
        # Evaluate takes anything here, and trips over it only if a row fails.
        self.failure_score = float(evaluator.failure_score or 0)

    @property
    def scores(self) -> bool:
        """False where it only collects traces, or where DSPy is about to reject it."""
        return callable(self.program) and callable(self.function) and bool(self.examples)

    @functools.cached_property
    def metric(self) -> Metric:
        return as_metric(self.function)

    def run(
        self, original: hooks.Call, results: list[RowResult], meter: Meter | None, link: Link, keep: Keep | None = None
    ) -> Any:
        """Make the call, filling in `results` as rows finish. `keep` gets each with its position."""
        metric = self.metric

        def scorer(gold: Any, pred: Any) -> Any:
            row = hooks.current_scope()
            prediction = pred[0] if self._traced else pred
            if not isinstance(row, _RowScope) or not note_answer(row.attempt, prediction, self.failure_score):
                return self._scorer(gold, pred)
            return row.attempt.score(metric, lambda: self._scorer(gold, pred), prediction)

        # Evaluate names a column of its tables after the metric.
        named = unwatched(self._scorer)
        scorer.__name__ = (named if isinstance(named, types.FunctionType) else type(named)).__name__
        with _Watcher(self, results, meter, link, keep).active():
            return original(self.evaluator, self.program, scorer, self.examples, *self._rest, **self._options)


@contextlib.contextmanager
def sparing_the_script(consequence: str, *, before: bool = False) -> Iterator[None]:
    """A fault in tracking becomes a warning. Refusals don't, nor, `before` any model call, does an unreadable store."""
    try:
        yield
    except Exception as error:
        if isinstance(error, LeakageError | Warning) or (before and isinstance(error, StoreError)):
            raise
        warn(f"{consequence}. {RowError.of(error).message}")


def unwatched(metric: Any) -> Any:
    """The user's metric, out of what stands in for it while an optimizer compiles."""
    return getattr(metric, "__dict__", {}).get("watched_metric", metric)


def is_traced(program: Any) -> bool:
    """Whether `bootstrap_trace_data` has replaced its `forward` with one that returns (prediction, trace)."""
    return _is(getattr(program, "__dict__", {}).get("forward"), "bootstrap_trace_data.<locals>.patched_forward")


@contextlib.contextmanager
def unpatched(program: Any) -> Iterator[None]:
    """Give a traced program its own `forward` for a moment. No other thread may be calling it."""
    if not is_traced(program):
        yield
        return
    attributes = vars(program)
    patched = attributes["forward"]
    attributes["forward"] = _closure(patched.__func__)["original_forward"]
    try:
        yield
    finally:
        attributes["forward"] = patched


def note_answer(attempt: Attempt, prediction: Any, failure_score: float) -> bool:
    """False where `bootstrap_trace_data` has turned the program's failure into a prediction."""
    if isinstance(prediction, FailedPrediction):
        attempt.crashed(RowError.of(ValueError(f"No usable answer: {prediction.completion_text}")), failure_score)
        return False
    attempt.answered(prediction)
    return True


class Positions:
    """Where each item of a parallel batch stands. One object can stand in several places, and be run again."""

    def __init__(self, items: Iterable[Any]) -> None:
        self._lock = threading.Lock()
        self._places = defaultdict(list)
        for position, item in enumerate(items):
            self._places[id(item)].append(position)

    def take(self, item: Any) -> int:
        with self._lock:
            places = self._places.get(id(item), [0])
            return places.pop(0) if len(places) > 1 else places[0]


class _RowScope(hooks.Scope):
    def __init__(self, blank: RowResult, meter: Meter) -> None:
        super().__init__(meter)
        self.attempt = Attempt(blank, meter)


class _Watcher(hooks.Scope):
    def __init__(
        self, call: EvaluateCall, results: list[RowResult], meter: Meter | None, link: Link, keep: Keep | None
    ) -> None:
        super().__init__(meter)
        self._call, self._results, self._link, self._keep = call, results, link, keep
        self._blanks = list(results)
        self._positions = Positions(call.examples)

    def on_parallel(self, original: hooks.Call, executor: Any, function: hooks.Call, data: Any) -> Any:
        def watched(example: Any) -> Any:
            # A straggler is run again, and DSPy takes whichever answer comes first. So do we.
            position = self._positions.take(example)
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
                    if self._keep:
                        self._keep(position, row.attempt.result)

        # A callback may run a batch of its own.
        return original(executor, watched if data is self._call.examples else function, data)


def _is(function: Any, qualified_name: str) -> bool:
    return isinstance(function, types.FunctionType | types.MethodType) and function.__qualname__ == qualified_name


def _closure(function: Any) -> dict[str, Any]:
    return dict(inspect.getclosurevars(function).nonlocals)


def reported_score(result: Any) -> float | None:
    """The mean that DSPy saw, before it rounds it to a percentage. A row that we leave unscored is a failure there."""
    scores = [score.score if isinstance(score, dspy.Prediction) else score for *_, score in result.results]
    mean = sum(map(float, scores)) / len(scores)
    return mean if math.isfinite(mean) else None
