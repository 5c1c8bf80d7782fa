"""A tracked search, from the guard to the winner's program."""

import contextlib
import uuid
from collections.abc import Callable, Sequence
from typing import Any

import dspy
from optuna.pruners import BasePruner
from optuna.samplers import BaseSampler
from optuna.trial import FrozenTrial, TrialState

from tracking.core import hooks
from tracking.core.errors import ConfigError, OptimizationError, TrackingError, warn
from tracking.core.fingerprint import fingerprint
from tracking.core.metrics import as_metric
from tracking.core.results import Result
from tracking.core.rows import Dataset
from tracking.core.signals import terminable
from tracking.evaluation.checks import note_metric
from tracking.evaluation.running import Settings
from tracking.evaluation.workflow import ending, require_score
from tracking.search import own_optimizers
from tracking.search.candidates import Build
from tracking.search.carrying import carry
from tracking.search.objectives import objectives_of
from tracking.search.options import Budget, Strategy
from tracking.search.parent import material_of, ranked_front
from tracking.search.result import Search
from tracking.search.scoring import Rules
from tracking.search.shared import SharedSearch
from tracking.search.storage import Storage
from tracking.search.study import Study, Terms
from tracking.search.worker import Worker
from tracking.store.experiment import Experiment


def search(
    experiment: Experiment,
    build: Callable[[Any], Any],
    data: Dataset,
    metric: Callable[..., Any],
    *,
    n_trials: int | None = None,
    max_calls: int | None = None,
    max_tokens: int | None = None,
    timeout: float | None = None,
    objectives: str | Sequence[str] = "score",
    sampler: BaseSampler | None = None,
    pruner: BasePruner | None = None,
    seed: int = 0,
    catch: Sequence[type[Exception]] = (),
    study: str | None = None,
    from_study: str | None = None,
    storage: str | None = None,
    heartbeat: int = 15,
    num_threads: int | None = None,
    max_errors: int | None = None,
    failure_score: float = 0.0,
    progress: bool | None = None,
) -> Search:
    """Search with Optuna for the best program on `data.val`, with a nested run for each trial.

    The same call again, after a restart or on another machine, goes on with the same study.

    Args:
        build: Takes an Optuna trial and returns a program. It may compile on `data.train`.
        n_trials, max_calls, max_tokens: Budgets for the whole study, over all workers and restarts.
        timeout: A budget in seconds for this call.
        objectives: "score", an axis of the metric, "tokens" or "latency". Several give a Pareto front and no pruning.
        sampler: Any of Optuna's. By default TPE.
        pruner: Any of Optuna's. By default a paired test on rows; `NopPruner()` scores every row.
        seed: For the order of the rows and the default sampler.
        catch: Errors of `build` that fail the trial rather than stop the search.
        study: The study's name. By default it follows from `build`, the configured model, and how to search.
        from_study: An earlier study whose complete trials start this one, re-scored from their stored predictions.
        storage: A SQLite or PostgreSQL URL. By default `OPTUNA_STORAGE`, else `optuna.db` beside the store.
        heartbeat: Seconds between a worker's signs of life. After four missed, its trial is tried again.
        num_threads, max_errors, failure_score, progress: As in `evaluate`, for each trial.

    Raises:
        LeakageError: If a candidate learned from validation rows, or `build` used test rows.
        ConfigError: If the study began under another dataset hash or metric version.
        OptimizationError: If no trial was complete, or five in a row failed.
    """
    budget, strategy = Budget(n_trials, max_calls, max_tokens, timeout), Strategy(sampler, pruner, seed, catch)
    settings = Settings(num_threads, max_errors, failure_score, progress)
    if not callable(build) or isinstance(build, dspy.Module):
        raise ConfigError(f"build is a function from an Optuna trial to a program; got a {type(build).__name__}.")
    if study is not None and not (isinstance(study, str) and study.isprintable() and 0 < len(study) <= 200):
        raise ConfigError(f"study is {study!r}. Use a name of at most 200 characters.")
    hooks.install_for_optimizers()
    # This fixes DSPy's settings as they are now, which pins a judge that borrows the global model.
    with dspy.context(), terminable():
        scorer, material = as_metric(metric), material_of(experiment, data)
        version = note_metric(experiment, scorer)
        aims = objectives_of(objectives, version)
        names = tuple(aim.name for aim in aims)
        terms = Terms(
            train=data.train.hash,
            val=data.val.hash,
            metric=version.version,
            failure_score=failure_score,
            objectives=names,
        )
        name = study or default_name(getattr(build, "__name__", "search"), build, names, strategy.identity)
        database = Storage(storage, experiment.connection.database, heartbeat)
        with database.errors(), database.lock():
            joined = Study(experiment, database, name, terms, aims, strategy)
        described = {"study": name, "objectives": ", ".join(names), "seed": joined.state.seed, **budget.limits}
        described |= {part: type(getattr(joined.optuna, part)).__name__ for part in ("sampler", "pruner")}
        shared = SharedSearch(joined, material, Rules(scorer, version, aims, settings, joined.state.seed), described)
        with database.errors(), own_optimizers.guarded(build):
            return _Call(shared, Worker(shared, build, budget, strategy)).run(build, from_study)


def default_name(label: str, *parts: Any) -> str:
    """The same for the same parts under the same model. Where that can't be told, it is new each time."""
    found = fingerprint([*parts, dspy.settings.lm, dspy.settings.adapter])
    name = f"{label.strip('<>')}-{(uuid.uuid4().hex if found.unknown else found.digest)[:8]}"
    if found.unknown:
        warn(
            f"This search is the new study {name!r}, as we can't tell whether it is the same as an earlier one: "
            f"{'; '.join(found.unknown)}. To go on after a restart or on several machines, give `study` a name."
        )
    return name


class _Call:
    """One call of `search`. Whichever worker first finds the study done ends the parent run."""

    def __init__(self, shared: SharedSearch, worker: Worker) -> None:
        self._shared, self._study, self._worker = shared, shared.study, worker
        self._closed: Result | None = None
        self._parent = ""
        self._front: list[FrozenTrial] = []
        with self._study.storage.lock():
            self._earlier = 0 if self._study.state.phase == "open" else len(self._study.trials())

    def run(self, build: Build, from_study: str | None) -> Search:
        try:
            if from_study:
                carry(self._shared, from_study)
            self._worker.work(self._conclude)
        except BaseException as error:
            self._stop(error)
            raise
        parent = self._closed or self._shared.experiment.result(self._parent)
        result = self._shared.outcome(parent, self._parent, self._front, build)
        result.joined = self._worker.saw_unfinished and self._closed is None
        result.earlier = self._earlier
        require_score(result)
        return result

    def _conclude(self) -> None:
        self._front = ranked_front(self._study.optuna)
        if not self._front:
            failures = self._worker.failures
            advice = f"The last failed: {failures[-1][1]}" if failures else "Raise the budget to go on."
            raise OptimizationError(f"No trial of the study {self._study.name!r} is complete. {advice}")
        if self._study.state.phase != "finished":
            self._closed = self._shared.close()
        self._parent = self._study.state.parent or ""

    def _stop(self, error: BaseException) -> None:
        """End the parent run too, unless other workers are going on. The caller needs `error` more than a new one."""
        study = self._study
        with contextlib.suppress(TrackingError), study.storage.errors(), study.storage.lock():
            self._worker.abandon(error)
            if study.state.phase == "open" and not study.trials(TrialState.RUNNING):
                result = self._shared.close(**ending(error))
                if isinstance(error, OptimizationError):
                    error.result = error.result or result
