"""Trials of optimizers that call the program and the metric themselves, without `dspy.Evaluate`."""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import dspy

from tracking.core import hooks
from tracking.core.attempts import Attempt
from tracking.core.failures import NOT_RUN, RowError
from tracking.core.fingerprint import is_bookkeeping
from tracking.core.measurement import attach
from tracking.core.metrics import Metric
from tracking.core.records import RowResult
from tracking.core.rows import Row
from tracking.core.usage import Meter
from tracking.evaluation.watching import Positions, is_traced, note_answer, unpatched
from tracking.guard.rules import Subject
from tracking.optimization.material import Found
from tracking.optimization.session import Session

_BLANK = RowResult("", {}, {}, error=NOT_RUN)


@dataclass(eq=False)
class Answer:
    """One call of a module on a row's inputs. `gold` is the example that it was scored against, or crashed on."""

    called: Row
    found: Found | None
    candidate: "Candidate | None"
    scope: hooks.Scope
    attempt: Attempt
    prediction: Any = None  # Held so that its `id` stays unique.
    gold: Any = None


@dataclass(eq=False)
class Candidate:
    """One module in one state, and its calls so far."""

    module: Any
    subject: Subject
    position: int
    started: float = field(default_factory=time.time)
    metric: Metric | None = None
    answers: list[Answer] = field(default_factory=list)
    met: Counter[int] = field(default_factory=Counter)
    state: object = None
    running: int = 0
    unsettled: int = 0

    @property
    def scored(self) -> list[Answer]:
        return [answer for answer in self.answers if answer.gold is not None]

    def fill(self, blanks: Iterable[RowResult]) -> list[RowResult]:
        kept = ("id", "encoded_inputs", "encoded_gold", "group", "near", "selection")
        pairs = zip(self.scored, blanks, strict=True)
        return [replace(one.attempt.result, **{name: getattr(blank, name) for name in kept}) for one, blank in pairs]

    def current_state(self) -> object:
        """Changes when an optimizer edits the module, and is far quicker to take than a snapshot."""
        return [
            {name: _outline(value) for name, value in list(vars(part).items()) if not is_bookkeeping(name, value)}
            for part in self.subject.contents.modules.values()
        ]


class DirectScoring:
    """Pairs each call of a module on a row with the metric's call on its prediction, and groups them by module.

    A candidate takes no more calls once its module is edited, meets a row again or has met all of a split, or the
    parallel batch ends. It goes to `ended` when the metric has seen all its predictions, or at `flush`.
    """

    def __init__(self, session: Session, opened: Callable[[Subject], None], ended: Callable[[Candidate], None]) -> None:
        self._session, self._opened, self._ended = session, opened, ended
        self._lock = threading.RLock()
        self._waiting: dict[int, list[Answer]] = defaultdict(list)
        self._open: dict[tuple[int, int | None, Any], Candidate] = {}
        self._closed: list[Candidate] = []
        self._examples: dict[int, Any] = {}
        self._thread = threading.local()

    def begin(self, module: Any, called: Row, found: Found | None, *, candidate: bool) -> Answer:
        """Without `candidate` the call is only measured and counted, as when bootstrapping."""
        with self._lock:
            owner = self._candidate(module, found) if candidate else None
            meter = Meter(self._session.meter)
            answer = Answer(called, found, owner, hooks.Scope(meter), Attempt(_BLANK, meter))
            if owner:
                owner.answers.append(answer)
                owner.running += 1
                owner.unsettled += 1
            return answer

    def _candidate(self, module: Any, found: Found | None) -> Candidate:
        position = getattr(self._thread, "position", None)
        # Outside a batch, only the rows tell a pass over train from the pass over val that follows it.
        part = found if position is None else None
        key = id(module), id(part and part.split) if position is None else None, dspy.settings.lm
        if owner := self._open.get(key):
            # What a module changes in itself as it runs, such as a counter, makes no new candidate.
            edited = not owner.running and owner.state != owner.current_state()
            if edited or (part and owner.met[id(part.row)] >= part.copies):
                self._close([key])
        if key not in self._open:
            with unpatched(module):
                subject = Subject.of(module)
            self._opened(subject)
            self._open[key] = Candidate(module, subject, position or 0)
        owner = self._open[key]
        owner.position = min(owner.position, position or 0)
        if part:
            owner.met[id(part.row)] += 1
            if len(owner.answers) + 1 == len(part.split.rows):
                self._closed.append(self._open.pop(key))
        return owner

    def call(self, answer: Answer, module: Any, call: hooks.Call) -> Any:
        try:
            with answer.scope.active(), self._session.link():
                returned = call()
        except Exception as error:
            answer.attempt.crashed(RowError.of(error), 0.0)
            raise
        else:
            answer.prediction = returned[0] if is_traced(module) else returned
            note_answer(answer.attempt, answer.prediction, 0.0)
            attach(answer.prediction, answer.attempt.measurement)
            return returned
        finally:
            with self._session.shielded(), self._lock:
                self._returned(answer)

    def _returned(self, answer: Answer) -> None:
        if owner := answer.candidate:
            owner.running -= 1
            owner.state = None if owner.running else owner.current_state()
        if answer.attempt.result.error is None:
            self._waiting[id(answer.prediction)].append(answer)
            return
        # It may never reach the metric, and leaving it out would flatter the candidate.
        inputs = answer.called.values
        self._settle(answer, answer.found.row.example if answer.found else dspy.Example(inputs).with_inputs(*inputs))

    def score(self, metric: Metric, gold: Any, prediction: Any, call: hooks.Call, *, traced: bool) -> Any:
        """`traced` calls are for bootstrapping or feedback, which score no candidate."""
        answer = None
        with self._session.shielded(), self._lock:
            answer = self._take(gold, prediction)
        if answer is None:
            meter = Meter(self._session.meter)
            try:
                with hooks.Scope(meter).active():
                    return call()
            finally:
                self._session.judge_meter.add(meter.usage)
        try:
            with answer.scope.active():
                return answer.attempt.score(metric, call, prediction)
        finally:
            with self._session.shielded(), self._lock:
                if answer.candidate and not traced:
                    answer.candidate.metric = metric
                self._settle(answer, None if traced else gold)

    def _take(self, gold: Any, prediction: Any) -> Answer | None:
        """The call that made this prediction from this example. Equal strings or numbers can be one object."""
        if not isinstance(gold, dspy.Example | dict):
            return None
        row = self._session.material.admit_later(gold)
        self._examples[id(gold)] = gold
        answers = self._waiting.get(id(prediction), [])
        answer = next((answer for answer in answers if _values(answer.called) == _values(row)), None)
        if answer:
            answers.remove(answer)
            if not answers:
                del self._waiting[id(prediction)]
        return answer

    def _settle(self, answer: Answer, gold: Any) -> None:
        answer.gold, answer.prediction = gold, None
        if gold is None or not answer.candidate:
            self._session.count([answer.attempt.result])
        if answer.candidate:
            answer.candidate.unsettled -= 1
            self._close([])

    def parallel(self, original: hooks.Call, executor: Any, function: hooks.Call, data: Any) -> Any:
        positions, outer = Positions(data), getattr(self._thread, "position", None)
        if outer is not None:  # A batch within a batch's item.
            return original(executor, function, data)

        def placed(item: Any) -> Any:
            self._thread.position = positions.take(item)
            try:
                return function(item)
            finally:
                self._thread.position = None

        try:
            return original(executor, placed, data)
        finally:
            with self._session.shielded(), self._lock:
                self._close([key for key in self._open if key[1] is None])

    def flush(self) -> None:
        with self._lock:
            self._session.material.rows(self._examples.values())
            self._close(list(self._open), unsettled=True)
            self._session.count([answer.attempt.result for answers in self._waiting.values() for answer in answers])
            self._waiting.clear()

    def _close(self, keys: list[Any], *, unsettled: bool = False) -> None:
        closed = [*self._closed, *map(self._open.pop, keys)]
        ready = [candidate for candidate in closed if unsettled or not candidate.unsettled]
        self._closed = [candidate for candidate in closed if candidate not in ready]
        for candidate in sorted(ready, key=lambda candidate: (candidate.position, candidate.started)):
            self._ended(candidate)


def _values(row: Row) -> list[str]:
    """The inputs under any names, since a module can be called with positional arguments."""
    return sorted(row.key(name, "exact") for name in row.inputs)


def _outline(value: Any, depth: int = 3) -> object:
    if type(value) in (str, int, float, bool):
        return value
    if isinstance(value, dspy.SignatureMeta):  # Its instructions can be set in place.
        return value, value.__doc__
    if depth and isinstance(value, list | tuple):
        return [_outline(item, depth - 1) for item in value]
    if depth and isinstance(value, dict):
        return {name: _outline(item, depth - 1) for name, item in list(value.items())}
    return id(value)
