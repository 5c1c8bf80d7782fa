"""Logging a study that the user runs with Optuna's own `optimize`."""

import contextlib
import threading
from collections.abc import Callable, Iterator
from types import TracebackType
from typing import Any, Self

import optuna
from optuna.trial import FrozenTrial, TrialState

from tracking.core import hooks
from tracking.core.errors import ConfigError, OptimizationError, warn
from tracking.core.metrics import as_metric
from tracking.core.records import Record
from tracking.core.results import Optimization, Result
from tracking.core.rows import Dataset
from tracking.core.secrets import scrub
from tracking.evaluation.workflow import ending
from tracking.search.parent import Parent, material_of, ranked_front
from tracking.search.selecting import record_selection
from tracking.search.trials import Building, TrialSession, Unlogged
from tracking.store.experiment import Experiment
from tracking.store.writer import Run


def optuna_callback(
    experiment: Experiment, study: optuna.Study, data: Dataset, metric: Callable[..., Any]
) -> "OptunaCallback":
    """Log a study of your own, with a nested run for each trial. The objective stays as it is.

    Within the `with` block, what the objective compiles or gives to `dspy.Evaluate` is guarded. A trial's run holds
    the program, metric and rows of its last evaluation. The parent has the winner's score, if that is `metric` on
    all of `data.val`.

        with tracker.optuna_callback(study, data, metric) as callback:
            study.optimize(objective, n_trials=20, callbacks=[callback])
        print(callback.result)
    """
    if not isinstance(study, optuna.Study):
        raise ConfigError(f"Expected the study that optuna.create_study gives; got a {type(study).__name__}.")
    return OptunaCallback(experiment, study, data, metric)


class OptunaCallback:
    """`result` is the parent run, once the `with` block has ended."""

    def __init__(self, experiment: Experiment, study: optuna.Study, data: Dataset, metric: Callable[..., Any]) -> None:
        self._experiment, self._study, self._material = experiment, study, material_of(experiment, data)
        self._metric = as_metric(metric)
        self._parent: Parent | None = None
        self._trials: dict[int, Result] = {}
        self._ids: dict[int, str] = {}
        self._earlier: set[int] = set()
        self._scope = _ByThread(self._session)
        self._entered = contextlib.ExitStack()
        self.result: Optimization | None = None

    def __enter__(self) -> Self:
        study = self._study
        hooks.install_for_optimizers()
        self._earlier = {trial.number for trial in study.get_trials(False) if trial.state != TrialState.WAITING}
        self._trials, self._ids = {}, {}
        settings = {part: type(getattr(study, part)).__name__ for part in ("sampler", "pruner")}
        run = Run(self._experiment.id)
        self._parent = Parent(self._material, self._metric, {"study": scrub(study.study_name), **settings}, run)
        self._parent.begin()
        self._entered.enter_context(self._scope.everywhere())
        return self

    def _session(self) -> TrialSession:
        assert self._parent
        return Unlogged(self._material, Run(self._experiment.id, self._parent.run), None)

    def __call__(self, study: optuna.Study, trial: FrozenTrial) -> None:
        if self._parent is None:
            raise ConfigError(
                "Use the callback in a `with` block around study.optimize, so that its trials are guarded and its "
                "run is ended: `with tracker.optuna_callback(study, data, metric) as callback:`."
            )
        self._log(trial, self._scope.take(), None)

    def _log(self, trial: FrozenTrial, session: TrialSession, error: BaseException | None) -> None:
        inner = sorted(session.trials, key=lambda inner: inner.number)
        last = inner.pop() if inner and session.evaluated_last else None
        session.name(trial.number, trial.datetime_start.timestamp() if trial.datetime_start else None)
        record = last.record if last else Record(session.record.summary, session.record.program, None, None)
        fields: dict[str, Any] = {}
        if trial.state == TrialState.PRUNED:
            error = optuna.TrialPruned()
        elif trial.state != TrialState.COMPLETE:
            error = error or session.problem or OptimizationError("The objective raised, or returned no number.")
        else:
            # Optuna's value is whatever the objective returned. Only rows give a `score`.
            error, fields = None, {"status": "FINISHED", "optimizer_score": trial.values[0]}
        self._ids[trial.number] = session.run.id
        self._trials[trial.number] = session.log(record, trial.params, record.rows, error, **fields)
        for nested in inner:
            self._experiment.writer.write(nested.run, nested.record)

    def __exit__(self, kind: type | None, error: BaseException | None, traceback: TracebackType | None) -> None:
        self._entered.close()
        assert self._parent
        # Optuna calls no callback for the trial whose exception ended `optimize`.
        known, sessions = self._earlier | self._trials.keys(), self._scope.take_all()
        missed = [t for t in self._study.get_trials(False) if t.number not in known and t.state != TrialState.WAITING]
        failed = [trial for trial in missed if error and trial.state in (TrialState.FAIL, TrialState.RUNNING)]
        for trial in failed:
            self._log(trial, sessions[0] if len(sessions) == len(failed) == 1 else self._session(), error)
        if missed and not self._trials:
            warn("No trial was logged. Pass the callback to Optuna: study.optimize(..., callbacks=[callback]).")
        parent, self._parent = self._parent, None
        self.result = self._close(parent, error)

    def _close(self, parent: Parent, error: BaseException | None) -> Optimization:
        study, trials = self._study, dict(sorted(self._trials.items()))
        names = study.metric_names or [f"value {at}" for at in range(len(study.directions))]
        front = [trial.number for trial in ranked_front(study) if trial.number in trials]
        front = front if len(names) > 1 else front[:1]
        winners = [(self._ids[number], trials[number]) for number in front]
        if winners:
            record_selection(self._material, parent.run, winners, trials.values())
        parent.decorate(study, names, trials)
        if error:
            return parent.close(trials, None, **ending(error))
        return parent.close(trials, trials[front[0]] if front else None)


class _ByThread(hooks.Scope):
    """Optuna runs a trial and then its callbacks on one thread, so a thread's work so far belongs to its next trial."""

    def __init__(self, new: Callable[[], TrialSession]) -> None:
        super().__init__()
        self._new = new
        self._sessions: dict[int, TrialSession] = {}

    @contextlib.contextmanager
    def everywhere(self) -> Iterator[None]:
        """DSPy's settings don't reach the threads of `n_jobs`, and a context would hide a later `dspy.configure`."""
        before, hooks.Scope.ambient = hooks.Scope.ambient, self
        try:
            yield
        finally:
            hooks.Scope.ambient = before

    def _own(self) -> Building:
        if (thread := threading.get_ident()) not in self._sessions:
            self._sessions[thread] = self._new()
        return Building(self._sessions[thread])

    def take(self) -> TrialSession:
        return self._sessions.pop(threading.get_ident(), None) or self._new()

    def take_all(self) -> list[TrialSession]:
        sessions, self._sessions = self._sessions, {}
        return list(sessions.values())

    def on_compile(self, original: hooks.Call, owner: type, optimizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._own().on_compile(original, owner, optimizer, *args, **kwargs)

    def on_evaluate(self, original: hooks.Call, evaluator: Any, /, *args: Any, **kwargs: Any) -> Any:
        return self._own().on_evaluate(original, evaluator, *args, **kwargs)
