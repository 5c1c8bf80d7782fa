"""An Optuna study that several workers share, and what we keep in its attributes."""

import contextlib
import uuid
import warnings
from collections.abc import Sequence
from typing import Any, Literal

import optuna
from optuna.exceptions import DuplicatedStudyError, ExperimentalWarning
from optuna.pruners import WilcoxonPruner
from optuna.samplers import TPESampler
from optuna.trial import FrozenTrial, TrialState

from tracking.core.errors import ConfigError, NotFoundError, suggest
from tracking.core.records import Frozen, ProgramRecord
from tracking.core.usage import Usage
from tracking.core.values import digest
from tracking.search.objectives import Objective
from tracking.search.options import Strategy
from tracking.search.storage import Storage
from tracking.search.trials import NO_PROGRAM
from tracking.store.experiment import Experiment

_KEY = "tracking"
_ATTEMPT_KEY = "tracking.attempt"
_FIRST_KEY = "tracking.first_attempt"
_MOST_ATTEMPTS = 3
# Above Optuna's 0.1: tied rows, which are most rows under a right-or-wrong metric, weaken the test.
_P_THRESHOLD = 0.2


class Terms(Frozen):
    """What every trial of a study must share for their values to be comparable."""

    train: str | None
    val: str
    metric: str
    failure_score: float
    objectives: tuple[str, ...]


class State(Frozen):
    """`parent` is our id of the parent run. `uncounted` trials ended through no fault of their candidate."""

    terms: Terms
    seed: int
    id: str
    parent: str | None = None
    started: float = 0.0
    phase: Literal["open", "finished", "stopped"] = "stopped"
    uncounted: frozenset[int] = frozenset()
    buried: frozenset[int] = frozenset()

    def run_of(self, number: int) -> str:
        """Our id of a trial's run. Anyone can work it out, so the run is found even if its worker died at once."""
        return digest([self.id, number])[:32]


class Note(Frozen):
    """What other workers need to know of a trial. `status` is its run's."""

    run_id: str = ""
    usage: Usage = Usage()
    program: ProgramRecord = NO_PROGRAM
    status: str = "RUNNING"

    @classmethod
    def on(cls, run_id: str, program: ProgramRecord, usage: Usage, status: str = "RUNNING") -> "Note":
        outline = ProgramRecord(name=program.name, hash=program.hash, behaviour=program.behaviour)
        return cls(run_id=run_id, program=outline, usage=usage, status=status)

    @classmethod
    def of(cls, trial: FrozenTrial) -> "Note | None":
        return cls.model_validate(trial.user_attrs[_KEY]) if _KEY in trial.user_attrs else None

    def put(self, trial: optuna.Trial) -> None:
        trial.set_user_attr(_KEY, self.attributes[_KEY])

    @property
    def attributes(self) -> dict[str, Any]:
        return {_KEY: self.model_dump(mode="json")}


class _Stoppable(optuna.Study):
    """A sampler calls `stop` when it has no candidate left. Optuna forgets that at the next `optimize`."""

    stopped = False

    def stop(self) -> None:
        self.stopped = True


class Study:
    """Make it, and change it, only while holding the storage's lock."""

    def __init__(
        self,
        experiment: Experiment,
        storage: Storage,
        name: str,
        terms: Terms,
        objectives: Sequence[Objective],
        strategy: Strategy,
    ) -> None:
        self.name, self.storage, self.objectives = name, storage, objectives
        full_name = _prefix(experiment) + name
        with contextlib.suppress(DuplicatedStudyError):
            optuna.create_study(
                storage=storage.optuna,
                study_name=full_name,
                directions=["maximize" if objective.maximize else "minimize" for objective in objectives],
            )
        with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
            pruner = strategy.pruner or WilcoxonPruner(p_threshold=_P_THRESHOLD)
        self.optuna = _Stoppable(full_name, storage.optuna, strategy.sampler or TPESampler(seed=strategy.seed), pruner)
        if _KEY not in self.optuna.user_attrs:
            state = State(terms=terms, seed=strategy.seed, id=uuid.uuid4().hex)
            self.optuna.set_user_attr(_KEY, state.model_dump(mode="json"))
        self._require(terms)

    def _require(self, terms: Terms) -> None:
        labels = {"train": "train hash", "val": "val hash", "metric": "metric version"}
        old = self.state.terms
        changed = [
            f"the {labels.get(name, name)} was {_show(getattr(old, name))} and is now {_show(getattr(terms, name))}"
            for name in Terms.model_fields
            if getattr(old, name) != getattr(terms, name)
        ]
        if changed:
            raise ConfigError(
                f"The study {self.name!r} can't go on, as its trials would not be comparable: {'; '.join(changed)}. "
                f'Give it a new name with study="NAME". Add from_study={self.name!r} to start it from the old '
                "trials, re-scored from their stored predictions. In YAML, both keys go under `search`."
            )

    @property
    def state(self) -> State:
        return state_of(self.optuna)

    def update(self, **fields: Any) -> None:
        self.optuna.set_user_attr(_KEY, self.state.model_copy(update=fields).model_dump(mode="json"))

    def trials(self, *states: TrialState) -> list[FrozenTrial]:
        """By default those that have started."""
        started = [state for state in TrialState if state != TrialState.WAITING]
        return self.optuna.get_trials(deepcopy=False, states=states or tuple(started))

    def counted(self) -> int:
        uncounted = self.state.uncounted
        return sum(trial.number not in uncounted for trial in self.trials())

    def usage(self, apart_from: int | None = None) -> Usage:
        notes = (Note.of(trial) for trial in self.trials() if trial.number != apart_from)
        return Usage.total(note.usage for note in notes if note)

    def dead(self) -> list[FrozenTrial]:
        """The trials whose worker is gone, and which are yet to be buried."""
        with warnings.catch_warnings(action="ignore", category=ExperimentalWarning):
            optuna.storages.fail_stale_trials(self.optuna)
        for trial in self.trials(TrialState.RUNNING):
            if Note.of(trial) is None:  # It died before its first heartbeat, as a live one would still hold the lock.
                self.optuna.tell(trial.number, state=TrialState.FAIL)
        buried = self.state.buried
        failed = [trial for trial in self.trials(TrialState.FAIL) if trial.number not in buried]
        return [trial for trial in failed if (Note.of(trial) or Note()).status != "FAILED"]

    def retry(self, trial: FrozenTrial) -> None:
        """Queue a trial's choices again, unless they seem to be what kills its workers."""
        attempt = trial.user_attrs.get(_ATTEMPT_KEY, 1)
        if attempt < _MOST_ATTEMPTS:
            self.optuna.enqueue_trial(trial.params, {_ATTEMPT_KEY: attempt + 1, _FIRST_KEY: first_attempt(trial)})
            self.update(uncounted=self.state.uncounted | {trial.number})


def first_attempt(trial: FrozenTrial | optuna.Trial) -> int:
    """The number of the trial that this one tries again, or else its own."""
    return int(trial.user_attrs.get(_FIRST_KEY, trial.number))


def state_of(study: optuna.Study) -> State:
    return State.model_validate(study.user_attrs[_KEY])


def find_study(experiment: Experiment, storage: Storage, name: str) -> optuna.Study:
    prefix = _prefix(experiment)
    known = [
        full.removeprefix(prefix) for full in optuna.get_all_study_names(storage.optuna) if full.startswith(prefix)
    ]
    if name not in known:
        raise NotFoundError(f"There is no study {name!r} in {storage.url}. {suggest(name, known)}")
    return optuna.load_study(study_name=prefix + name, storage=storage.optuna)


def _prefix(experiment: Experiment) -> str:
    """Trials refer to runs, so a study belongs to one experiment of one MLflow store."""
    return f"{experiment.registry.id[:8]}/{experiment.id}/"


def _show(value: Any) -> str:
    return ", ".join(value) if isinstance(value, tuple) else str(value)[:12] if len(str(value)) == 64 else str(value)
