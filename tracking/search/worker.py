"""One process's part in a study: take trials while the budget lasts, and bury those of workers that died."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

import optuna
from optuna.exceptions import StorageInternalError, UpdateFinishedTrialError
from optuna.trial import TrialState

from tracking.core.errors import IncompleteEvaluationError, LeakageError, OptimizationError, StoreError, warn
from tracking.core.usage import Usage
from tracking.guard.rules import Subject
from tracking.search.candidates import Build, build_candidate
from tracking.search.options import Budget, Strategy
from tracking.search.pruning import Referee
from tracking.search.scoring import Scoring
from tracking.search.shared import SharedSearch
from tracking.search.study import Note, first_attempt
from tracking.store.calls import trial_calls

_POLL_SECONDS = 0.5
_MOST_FREE_IN_A_ROW = 20
_MOST_FAILURES_IN_A_ROW = 5


class Worker:
    def __init__(self, shared: SharedSearch, build: Build, budget: Budget, strategy: Strategy) -> None:
        self._shared, self._study = shared, shared.study
        self._build, self._budget = build, budget
        self._catch: tuple[type[Exception], ...] = (IncompleteEvaluationError, *strategy.catch)
        self._started = time.monotonic()
        self.saw_unfinished = False
        self._taken = self._free = 0
        self._reseeded = False
        self._current: optuna.Trial | None = None
        self.failures: list[tuple[int, BaseException]] = []
        """The trials that failed since this worker's last one that didn't."""

    def work(self, conclude: Callable[[], None]) -> None:
        """Run trials, wait for those of other workers, which may need trying again, and `conclude` under the lock."""
        while True:
            with contextlib.ExitStack() as held:
                held.enter_context(self._study.storage.lock())
                self._shared.bury_dead()
                if self._may_start():
                    self._shared.open()
                    self._take(held.close)
                    continue
                if not self._study.trials(TrialState.RUNNING):
                    return conclude()
            time.sleep(_POLL_SECONDS)

    def _may_start(self) -> bool:
        study, most = self._study, self._budget.n_trials
        finished = study.state.phase == "finished"
        if finished and self.saw_unfinished:  # Another worker has ended it, and its time may have run out first.
            return False
        self.saw_unfinished |= not finished
        if study.optuna.stopped and not study.trials(TrialState.WAITING):
            return False
        return not (most and study.counted() >= most) and not self._spent(study.usage())

    def _spent(self, usage: Usage) -> str | None:
        return self._budget.spent(usage, time.monotonic() - self._started)

    def _take(self, release: Callable[[], None]) -> None:
        """The lock is held until the trial exists, so that workers never exceed `n_trials` or take the same retry."""
        study = self._study.optuna
        if not self._reseeded and len(self._study.trials()) > self._taken:
            study.sampler.reseed_rng()  # With the same seed, it would propose what the others already have.
            self._reseeded = True
        self._taken += 1
        given_up = False

        def objective(trial: optuna.Trial) -> list[float]:
            nonlocal given_up
            try:
                return self._objective(trial, release)
            except UpdateFinishedTrialError:  # This process was taken for dead, perhaps while it slept.
                given_up = True
                raise

        try:
            study.optimize(objective, n_trials=1)  # Only `optimize` keeps a heartbeat going.
        except Exception as error:
            if not given_up and (isinstance(error, LeakageError | StoreError) or not isinstance(error, self._catch)):
                raise
        if self._free == _MOST_FREE_IN_A_ROW:
            warn(
                f"The search stops, as {self._free} trials in a row used none of its budget: they were repeats or came "
                "from the cache, or the model reports no usage. Give n_trials or timeout to go on."
            )
            study.stop()
        if len(self.failures) >= _MOST_FAILURES_IN_A_ROW:
            raise OptimizationError(f"{len(self.failures)} trials in a row failed. The last: {self.failures[-1][1]}")

    def _objective(self, trial: optuna.Trial, release: Callable[[], None]) -> list[float]:
        self._current = trial
        scoring = self._shared.new_trial(trial.number)
        self._note(trial, scoring)
        release()
        scoring.session.begin()
        program = None
        with contextlib.ExitStack() as until_logged:
            try:
                key = self._shared.run_of(first_attempt(trial))
                until_logged.enter_context(trial_calls(self._shared.experiment, key))
                program = build_candidate(self._build, trial, scoring.session)
                values = self._score(trial, scoring, program)
            except BaseException as error:
                self._log(trial, scoring, None, error)
                self.failures = [] if isinstance(error, optuna.TrialPruned) else [*self.failures, (trial.number, error)]
                raise
            self.failures = []
            self._log(trial, scoring, program, None)
        return values

    def _score(self, trial: optuna.Trial, scoring: Scoring, program: Any) -> list[float]:
        subject, meter = Subject.of(program), scoring.session.meter
        scoring.admit(subject)
        if earlier := self._shared.alike(subject.record.behaviour):
            scoring.reuse(earlier)
        others = Usage()

        def checked() -> None:
            nonlocal others
            self._note(trial, scoring)
            if self._budget.max_calls or self._budget.max_tokens:
                others = self._study.usage(apart_from=trial.number)

        checked()
        referee = Referee(
            trial,
            self._study.objectives,
            scoring.results,
            lambda: self._spent(Usage.total((others, meter.usage))),
            checked,
        )
        scoring.run(program, referee)
        return scoring.values(referee.reason)

    def _note(self, trial: optuna.Trial, scoring: Scoring, status: str = "RUNNING") -> None:
        session = scoring.session
        Note.on(session.run.run_id, scoring.record.program, session.meter.usage, status).put(trial)

    def _log(self, trial: optuna.Trial, scoring: Scoring, program: Any, error: BaseException | None) -> None:
        """The run is complete before Optuna is told, so that no finished trial is ever without its run."""
        # This raises if the trial was given up for dead, and its run with it. An outage must not cost the rows.
        with contextlib.suppress(StorageInternalError):
            self._note(trial, scoring)
        result = scoring.log(trial.params, error)
        self._shared.keep(trial.number, result, program)
        self._free = 0 if self._budget.is_touched_by(result.summary.usage) else self._free + 1
        self._note(trial, scoring, result.status)

    def abandon(self, error: BaseException) -> None:
        """Leave the study fit to go on. Call it under the lock."""
        study = self._study
        number = self._current.number if self._current else -1
        # Optuna leaves a trial running on any interruption but Ctrl-C.
        if any(trial.number == number for trial in study.trials(TrialState.RUNNING)):
            study.optuna.tell(number, state=TrialState.FAIL)
        study.update(uncounted=study.state.uncounted | {number for number, _ in self.failures})
        if self.failures and self.failures[-1][1] is error and not isinstance(error, Exception):
            study.retry(next(trial for trial in study.trials() if trial.number == number))
        self._shared.bury_dead()
