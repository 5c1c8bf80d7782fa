"""Watching optimizers compile. One mechanism serves them all; an adapter adds what only its optimizer knows."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import dspy
from dspy.teleprompt.bootstrap_finetune import FinetuneTeleprompter

from tracking.core import hooks
from tracking.core.errors import LeakageError, OptimizationError
from tracking.core.records import MetricRecord
from tracking.core.rows import Row
from tracking.core.usage import Meter
from tracking.core.values import Json
from tracking.evaluation.watching import EvaluateCall, reported_score
from tracking.evaluation.workflow import ending
from tracking.guard.rules import Subject
from tracking.optimization.adapters import Adapter, adapter_for, local_choices
from tracking.optimization.arguments import METRIC_ATTRIBUTES, Arguments, is_dspy
from tracking.optimization.direct import Candidate, DirectScoring
from tracking.optimization.session import Session, Trial
from tracking.store.traces import trace_link


class Compiling(hooks.Scope):
    """The scope of one `compile`. Without an `owner`, it is the session's outermost scope, in which compiles start.

    Its meter counts the calls that are on no row, which are the proposer's.
    """

    meter: Meter

    def __init__(self, session: Session, owner: type | None = None, optimizer: Any = None) -> None:
        super().__init__(Meter(session.meter))
        self.session, self._owner, self._optimizer = session, owner, optimizer
        self._adapter: Adapter = adapter_for(owner, session, optimizer)
        self.direct = DirectScoring(session, None if owner is dspy.BootstrapFewShot else self._log_candidates)
        # What DSPy's own optimizers hand to the ones inside them is known. Others might bring in anything.
        self._known = owner is not None and is_dspy(owner) and owner is not dspy.BetterTogether
        self._stage: dict[str, Json] = {}

    def on_compile(self, original: hooks.Call, owner: type, optimizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        session, given = self.session, Arguments(original, optimizer, args, kwargs)
        with self._refusing():
            session.material.learn_from(given.train)
            if session.material.rows(given.others):
                session.material.use_val()
            for program in given.teachers if self._owner else given.programs:
                session.inherit(program)
        inner = Compiling(session, owner, optimizer)
        nested = self._owner and optimizer is not self._optimizer
        inner._stage = {**self._stage, **local_choices(), "stage": type(optimizer).__name__} if nested else self._stage
        if callable(kwargs.get("metric")):
            kwargs["metric"] = _Watched(kwargs["metric"])
        with inner._watching():
            program = original(optimizer, *args, **kwargs)
        if self._owner is None or (nested and not self._known) or isinstance(optimizer, FinetuneTeleprompter):
            session.claim_returned(optimizer, given.programs, program)
        return program

    @contextlib.contextmanager
    def _watching(self) -> Iterator[None]:
        attributes = getattr(self._optimizer, "__dict__", {})
        metrics = {
            name: value
            for name, value in attributes.items()
            if callable(value) and not isinstance(value, _Watched)
            if name in METRIC_ATTRIBUTES or value is self.session.function
        }
        attributes.update({name: _Watched(value) for name, value in metrics.items()})
        try:
            with self._refusing(), self._adapter.attached(), self.active():
                try:
                    yield
                finally:
                    self.direct.flush()
        finally:
            attributes.update(metrics)
        usage = self.meter.usage
        if usage.failed_calls and not usage.calls + usage.cached_calls:
            self.session.fail(
                OptimizationError(
                    f"The model that proposes for {type(self._optimizer).__name__} never answered, in "
                    f"{usage.failed_calls} calls. Check its name, key and address."
                )
            )

    @contextlib.contextmanager
    def _refusing(self) -> Iterator[None]:
        if isinstance(self.session.problem, LeakageError):
            raise self.session.problem
        try:
            yield
        except LeakageError as error:
            self.session.problem = error
            raise

    def on_evaluate(self, original: hooks.Call, evaluator: Any, /, *args: Any, **kwargs: Any) -> Any:
        session, call = self.session, EvaluateCall(evaluator, args, kwargs)
        with self._refusing():
            rows = session.material.rows(call.examples)
            if not call.scores:
                return original(evaluator, *args, **kwargs)
            with call.unpatched() as program:
                subject = Subject.of(program)
            trial = self._begin(
                subject, rows, call.metric.describe(), local_choices(), failure_score=call.failure_score
            )
        results = list(trial.record.rows)
        try:
            returned = call.run(
                original, results, session.meter, trace_link(session.experiment.writer, trial.run, trial.record)
            )
        except BaseException as error:
            session.end_trial(trial, results, **ending(error))
            raise
        else:
            session.end_trial(trial, results, optimizer_score=reported_score(returned))
        finally:
            self._adapter.ended(trial)
        return returned

    def _begin(
        self, subject: Subject, rows: list[Row], metric: MetricRecord, choices: Mapping[str, Json], **fields: Any
    ) -> Trial:
        material = self.session.material
        sample = material.sample(rows)
        if not self._known and material.val:
            material.guard.forbid_seen(material.val, self.session.learner.inherited, subject.contents)
        trial = self.session.begin_trial(subject, sample, metric, {**self._stage, **choices}, **fields)
        self._adapter.began(trial)
        return trial

    def on_module(self, original: hooks.Call, module: Any, /, *args: Any, **kwargs: Any) -> Any:
        row = self.session.material.row_called(args, kwargs)
        call = functools.partial(original, module, *args, **kwargs)
        return call() if row is None else self.direct.call(row, module, call)

    def on_parallel(self, original: hooks.Call, executor: Any, function: hooks.Call, data: Any) -> Any:
        ended = self.direct.ended
        self.direct.ended = ended if self._adapter.batch_scores_candidates() else None
        try:
            return self.direct.parallel(original, executor, function, data)
        finally:
            self.direct.ended = ended

    def _log_candidates(self, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            metric = candidate.metric or self.session.record.metric
            rows, results = zip(*candidate.results.values(), strict=True)
            if metric is None:
                self.session.count(results)
                continue
            choices = self._adapter.choices(candidate.module)
            with self._refusing():
                trial = self._begin(candidate.subject, list(rows), metric, choices, started=candidate.started)
            self.session.end_trial(trial, candidate.fill(trial.record.rows))
            self._adapter.ended(trial)


class _Watched:
    """Stands in for an optimizer's metric while it compiles, to see the calls that it makes directly."""

    def __init__(self, metric: Callable[..., Any]) -> None:
        self.watched_metric = metric

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        scope, call = hooks.current_scope(), functools.partial(self.watched_metric, *args, **kwargs)
        if not isinstance(scope, Compiling) or len(args) < 2:
            return call()
        traced = any(value is not None for value in (*args[2:], kwargs.get("trace")))
        return scope.direct.score(self.watched_metric, args[0], args[1], call, traced=traced)

    @property
    def __signature__(self) -> inspect.Signature:
        return inspect.signature(self.watched_metric)

    def __getattr__(self, name: str) -> Any:
        if name == "watched_metric" or (name.startswith("__") and name != "__name__"):
            raise AttributeError(name)
        return getattr(self.watched_metric, name)

    def __fingerprint__(self) -> Any:
        return self.watched_metric
