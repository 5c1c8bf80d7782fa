"""Watching optimizers compile. One mechanism serves them all; an adapter adds what only its optimizer knows."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import dspy
from dspy.teleprompt.bootstrap_finetune import FinetuneTeleprompter

from tracking.core import hooks
from tracking.core.errors import LeakageError, MetricError, OptimizationError
from tracking.core.metrics import Metric, as_metric
from tracking.core.rows import Row
from tracking.core.usage import Meter
from tracking.core.values import Json
from tracking.evaluation.watching import EvaluateCall, reported_score, unpatched, unwatched
from tracking.evaluation.workflow import ending
from tracking.guard.rules import Subject
from tracking.optimization.adapters import adapter_for, local_choices
from tracking.optimization.arguments import Arguments, is_dspy, metrics_in, modules_in
from tracking.optimization.direct import Candidate, DirectScoring
from tracking.optimization.session import Session, Trial
from tracking.store.traces import trace_link

_UNSEEN = (
    "The optimizer scored programs on threads of its own, so those calls are neither logged, counted nor guarded. "
    "Use dspy.Parallel or program.batch, or run each task in contextvars.copy_context()."
)


class Compiling(hooks.Scope):
    """The scope of one `compile`. Without an `owner`, it is the session's outermost scope, in which compiles start.

    Its meter counts the calls that are on no row, which are the proposer's.
    """

    meter: Meter

    def __init__(self, session: Session, owner: type | None = None, optimizer: Any = None) -> None:
        super().__init__(Meter(session.meter))
        self.session, self._owner, self._optimizer = session, owner, optimizer
        self._adapter = adapter_for(owner, session)
        self.direct = DirectScoring(session, self._check, self._log_candidate)
        # What DSPy's own optimizers hand to the ones inside them is known. Others might bring in anything.
        self._known = owner is not None and is_dspy(owner) and owner is not dspy.BetterTogether
        self._stage: dict[str, Json] = {}
        self._proposed = False
        self._proposer_error: Exception | None = None

    def on_compile(self, original: hooks.Call, owner: type, optimizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        session, given = self.session, None
        session.uphold_refusal()
        with session.shielded():
            given = Arguments(original, optimizer, args, kwargs)
            session.material.learn_from(given.train)
            if session.material.rows(given.others):
                session.material.use_val()
            for program in given.teachers if self._owner else given.programs:
                session.inherit(program)
        if given is None:
            return original(optimizer, *args, **kwargs)
        inner = Compiling(session, owner, optimizer)
        nested = self._owner and optimizer is not self._optimizer
        inner._stage = {**self._stage, **local_choices(), "stage": type(optimizer).__name__} if nested else self._stage
        watched = {id(metric): _Watched.of(metric, session.notices) for metric in metrics_in(given.named).values()}
        args = tuple(watched.get(id(value), value) for value in args)
        with inner._watching(given):
            returned = original(optimizer, *args, **{name: watched.get(id(v), v) for name, v in kwargs.items()})
        if owner is dspy.BetterTogether and returned.flag_compilation_error_occurred:
            session.notices.add("A step of BetterTogether failed, so it returned the best program before that step.")
        if self._owner is None or (nested and not self._known) or isinstance(optimizer, FinetuneTeleprompter):
            with _keeping_refusal(session):
                for program in modules_in(returned) or [given.outcome(returned)]:
                    session.claim_returned(optimizer, given.programs, program)
        return returned

    @contextlib.contextmanager
    def _watching(self, given: Arguments) -> Iterator[None]:
        attributes = getattr(self._optimizer, "__dict__", {})
        metrics = metrics_in(attributes)
        metrics |= {name: held for name, held in attributes.items() if callable(held) and held is self.session.function}
        watched = {name: _Watched.of(metric, self.session.notices) for name, metric in metrics.items()}
        attributes.update(watched)
        try:
            with self._adapter.attached(given), self.active():
                yield
        finally:
            attributes.update({name: metrics[name] for name in metrics if attributes.get(name) is watched[name]})
            with _keeping_refusal(self.session):
                self.direct.flush()
            self._check_proposer()  # Also when it raised, since BetterTogether swallows that.

    def _check_proposer(self) -> None:
        usage, error = self.meter.usage, self._proposer_error
        if (error and not self._proposed) or (usage.failed_calls and not usage.calls + usage.cached_calls):
            cause = f" ({' '.join(ending(error)['error'][:200].split())})" if error else ""
            self.session.fail(
                OptimizationError(
                    f"The model that proposes for {type(self._optimizer).__name__} never gave a usable answer{cause}. "
                    "Check its name, key, address and max_tokens."
                )
            )

    def on_evaluate(self, original: hooks.Call, evaluator: Any, /, *args: Any, **kwargs: Any) -> Any:
        session, link = self.session, None
        session.uphold_refusal()
        with session.shielded():
            call = EvaluateCall(evaluator, args, kwargs)
            rows = session.material.rows(call.examples)
            if call.scores and self._adapter.scores_candidates:
                with unpatched(call.program):
                    subject = Subject.of(call.program)
                self._check(subject)
                trial = self._begin(subject, rows, call.metric, local_choices(), failure_score=call.failure_score)
                link = trace_link(session.experiment.writer, trial.run, trial.record)
        if link is None:
            return original(evaluator, *args, **kwargs)
        results = list(trial.record.rows)
        try:
            returned = call.run(original, results, session.meter, link)
        except BaseException as error:
            with session.shielded():
                session.end_trial(trial, results, **ending(error))
                self._adapter.ended(trial)
            raise
        with session.shielded():
            session.end_trial(trial, results, optimizer_score=reported_score(returned))
            self._adapter.ended(trial)
        return returned

    def _check(self, subject: Subject) -> None:
        if not self._known:
            self.session.forbid_seen(subject)

    def _begin(
        self, subject: Subject, rows: list[Row], metric: Metric, choices: Mapping[str, Json], **fields: Any
    ) -> Trial:
        sample = self.session.material.sample(rows)
        trial = self.session.begin_trial(subject, sample, metric.describe(), {**self._stage, **choices}, **fields)
        self._adapter.began(trial)
        return trial

    def on_module(self, original: hooks.Call, module: Any, /, *args: Any, **kwargs: Any) -> Any:
        session, call, answer = self.session, functools.partial(original, module, *args, **kwargs), None
        session.uphold_refusal()
        with session.shielded():
            if on_row := session.material.row_called(args, kwargs):
                answer = self.direct.begin(module, *on_row, candidate=self._adapter.scores_candidates)
        if answer:
            return self.direct.call(answer, module, call)
        try:
            with session.link():
                returned = call()
        except Exception as error:
            self._proposer_error = error
            raise
        self._proposed = True
        return returned

    def on_parallel(self, original: hooks.Call, executor: Any, function: hooks.Call, data: Any) -> Any:
        self._adapter.batch_starts()
        return self.direct.parallel(original, executor, function, data)

    def _log_candidate(self, candidate: Candidate) -> None:
        session, scored = self.session, candidate.scored
        # One that crashed on every row never met the metric.
        all_crashed = len(scored) == len(candidate.answers) and session.function
        metric = candidate.metric or (as_metric(all_crashed) if all_crashed else None)
        if metric is None:
            session.count([answer.attempt.result for answer in scored])
            return
        rows = session.material.rows(answer.gold for answer in scored)
        trial = self._begin(
            candidate.subject, rows, metric, self._adapter.choices(candidate), started=candidate.started
        )
        session.end_trial(trial, candidate.fill(trial.record.rows))
        self._adapter.ended(trial)


@contextlib.contextmanager
def _keeping_refusal(session: Session) -> Iterator[None]:
    """Once `compile` has returned, a refusal waits in the session, so that the program is not lost with it."""
    with contextlib.suppress(LeakageError), session.shielded():
        yield


class _Watched:
    """Stands in for an optimizer's metric while it compiles, to see the calls that it makes directly."""

    def __init__(self, function: Callable[..., Any], notices: set[str]) -> None:
        self.watched_metric = function
        self._metric, self._notices = as_metric(function), notices

    @classmethod
    def of(cls, function: Callable[..., Any], notices: set[str]) -> Callable[..., Any]:
        try:
            return cls(unwatched(function), notices)
        except MetricError:  # The optimizer calls it in a way of its own.
            return function

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        scope, call = hooks.current_scope(), functools.partial(self.watched_metric, *args, **kwargs)
        if scope is hooks.Scope.ambient:
            self._notices.add(_UNSEEN)
        if not isinstance(scope, Compiling):
            return call()
        given = args if len(args) > 1 else tuple(self.__signature__.bind(*args, **kwargs).arguments.values())
        if len(given) < 2:
            return call()
        traced = any(isinstance(value, list) for value in (*given[2:], kwargs.get("trace")))
        return scope.direct.score(self._metric, given[0], given[1], call, traced=traced)

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.watched_metric)

    def __getattr__(self, name: str) -> Any:
        if name == "watched_metric" or (name.startswith("__") and name != "__name__"):
            raise AttributeError(name)
        return getattr(self.watched_metric, name)

    def __repr__(self) -> str:
        return repr(self.watched_metric)

    def __fingerprint__(self) -> Any:
        return self.watched_metric
