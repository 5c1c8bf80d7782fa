"""Trials of optimizers that call the program and the metric themselves, without `dspy.Evaluate`."""

import threading
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from tracking.core import hooks
from tracking.core.attempts import Attempt
from tracking.core.failures import NOT_RUN, RowError
from tracking.core.measurement import attach
from tracking.core.metrics import as_metric
from tracking.core.programs import contents_of
from tracking.core.records import MetricRecord, RowResult
from tracking.core.rows import Row
from tracking.core.usage import Meter
from tracking.guard.rules import Subject
from tracking.optimization.session import Session

_BLANK = RowResult("", {}, {}, error=NOT_RUN)


@dataclass
class Candidate:
    """One module in one state, and the rows that it has been scored on so far."""

    module: Any
    state: object
    subject: Subject
    position: int
    started: float
    metric: MetricRecord | None = None
    results: dict[int, tuple[Row, RowResult]] = field(default_factory=dict)

    def fill(self, blanks: Iterable[RowResult]) -> list[RowResult]:
        kept = ("id", "encoded_inputs", "encoded_gold", "group", "near", "selection")
        pairs = zip(self.results.values(), blanks, strict=True)
        return [replace(result, **{name: getattr(blank, name) for name in kept}) for (_, result), blank in pairs]


@dataclass
class _Answer:
    module: Any
    prediction: Any
    attempt: Attempt
    scope: hooks.Scope
    started: float


class DirectScoring:
    """Pairs each call of a module on a row with the metric's call on its prediction, and groups them by module.

    A candidate ends when its module changes or meets a row again, has met all of a split, or the parallel batch ends.
    With `ended` None, calls are only measured and counted, as when bootstrapping.
    """

    def __init__(self, session: Session, ended: Callable[[list[Candidate]], None] | None) -> None:
        self._session = session
        self.ended = ended
        self._lock = threading.RLock()
        self._answers: dict[int, _Answer] = {}
        self._open: dict[int, Candidate] = {}
        self._thread = threading.local()
        self._batches = 0

    def call(self, row: Row, module: Any, call: hooks.Call) -> Any:
        meter = Meter(self._session.meter)
        answer = _Answer(module, None, Attempt(_BLANK, meter), hooks.Scope(meter), time.time())
        self._thread.answer = None
        try:
            with answer.scope.active():
                returned = call()
        except Exception as error:
            # It may never reach the metric, and leaving it out would flatter the candidate.
            answer.attempt.crashed(RowError.of(error), 0.0)
            self._add(answer, row, None)
            raise
        traced = type(returned) is tuple and len(returned) == 2 and "forward" in vars(module)
        answer.prediction = returned[0] if traced else returned
        answer.attempt.answered(answer.prediction)
        attach(answer.prediction, answer.attempt.measurement)
        self._thread.answer = self._answers[id(answer.prediction)] = answer
        return returned

    def score(self, function: Any, gold: Any, prediction: Any, call: hooks.Call, *, traced: bool) -> Any:
        """`traced` calls are for bootstrapping or feedback, which score no candidate."""
        answer = getattr(self._thread, "answer", None)
        self._thread.answer = None
        if answer is None or answer.prediction is not prediction:
            answer = self._answers.get(id(prediction))
        self._answers.pop(id(prediction), None)
        if answer is None:
            meter = Meter(self._session.meter)
            try:
                with hooks.Scope(meter).active():
                    return call()
            finally:
                self._session.judge_meter.add(meter.usage)
        try:
            with answer.scope.active():
                return answer.attempt.score(as_metric(function), call, prediction)
        finally:
            self._add(answer, None if traced else self._session.material.rows([gold])[0], function)

    def _add(self, answer: _Answer, row: Row | None, function: Any) -> None:
        if row is None or self.ended is None:
            self._session.count([answer.attempt.result])
            return
        module, material = answer.module, self._session.material
        state = _state(module)
        with self._lock:
            candidate = self._open.get(id(module))
            if candidate and (candidate.state != state or (id(row) in candidate.results and not self._batches)):
                self._end([candidate])
                candidate = None
            position = getattr(self._thread, "position", 0)
            if candidate is None:
                candidate = self._open[id(module)] = Candidate(
                    module, state, Subject.of(module), position, answer.started
                )
            if function and not candidate.metric:
                candidate.metric = as_metric(function).describe()
            candidate.results.setdefault(id(row), (row, answer.attempt.result))
            for part in (material.val, material.train):
                whole = part and len(candidate.results) == len(part.rows) and not self._batches
                if part and whole and all(id(row) in candidate.results for row in part.rows):
                    self._end([candidate])

    def parallel(self, original: hooks.Call, executor: Any, function: hooks.Call, data: Any) -> Any:
        positions = {id(item): position for position, item in enumerate(data)}

        def placed(item: Any) -> Any:
            self._thread.position = positions.get(id(item), 0)
            return function(item)

        before = set(self._open)
        self._batches += 1
        try:
            return original(executor, placed, data)
        finally:
            self._batches -= 1
            self._thread.position = 0
            # Where the batch only predicted, its candidates go on until the metric has seen the predictions.
            waiting = {id(answer.module) for answer in list(self._answers.values())}
            self._end([found for key, found in list(self._open.items()) if key not in before | waiting])

    def flush(self) -> None:
        self._end(list(self._open.values()))
        self._session.count([answer.attempt.result for answer in self._answers.values()])
        self._answers.clear()

    def _end(self, candidates: list[Candidate]) -> None:
        with self._lock:
            for candidate in candidates:
                del self._open[id(candidate.module)]
            if self.ended and candidates:
                self.ended(sorted(candidates, key=lambda candidate: (candidate.position, candidate.started)))


def _state(module: Any) -> object:
    """Changes whenever an optimizer edits the module, and is far quicker to take than a snapshot."""
    contents = contents_of(module)
    plain = [
        [(name, value) for name, value in vars(part).items() if type(value) in (str, int, float, bool)]
        for part in contents.modules.values()
    ]
    prompts = [
        (
            part.signature,
            part.signature.instructions,
            list(map(id, part.demos)),
            id(part.lm),
            repr((part.config, part.fields)),
        )
        for part in contents.predictors.values()
    ]
    return plain, prompts
