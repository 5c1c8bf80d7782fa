"""The public face of an experiment. Each method hands over to a workflow."""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Concatenate, Literal, ParamSpec, TypeVar, overload

from tracking import autologging
from tracking.auditing.experiment import audit_experiment
from tracking.baselines.files import export_baseline, import_baseline
from tracking.baselines.history import baseline_history, rescore_baselines
from tracking.baselines.lookup import Reference, find
from tracking.baselines.naming import baselines, set_baseline
from tracking.baselines.versions import metric_diff, metrics
from tracking.comparing.comparison import Comparison, Leaderboard
from tracking.comparing.workflow import compare
from tracking.core.errors import ConfigError
from tracking.core.findings import Audit
from tracking.core.folding import Match
from tracking.core.listings import Runs
from tracking.core.near import THRESHOLD
from tracking.core.results import Optimization, Result
from tracking.core.rows import Dataset, Split
from tracking.core.snapshots import restore
from tracking.datasets import dataset, retire
from tracking.evaluation.running import Settings
from tracking.evaluation.workflow import evaluate
from tracking.gating import gate
from tracking.guard.cleaning import without_leaks
from tracking.guard.refusals import allowing_train
from tracking.listing import list_runs
from tracking.optimization.workflow import optimize
from tracking.registration import Options, register
from tracking.reports.workflow import attachments, report
from tracking.rescoring import rescore, rescore_trials
from tracking.search.callback import optuna_callback
from tracking.search.workflow import search
from tracking.store.experiment import Experiment
from tracking.verifying import verify

Scorer = Callable[..., Any]
P = ParamSpec("P")
R = TypeVar("R")


def _method(workflow: Callable[Concatenate[Experiment, P], R]) -> Callable[Concatenate["Tracker", P], R]:
    """A workflow's function as a method, with its signature and its docstring."""

    @functools.wraps(workflow)
    def method(self: "Tracker", /, *args: P.args, **kwargs: P.kwargs) -> R:
        return workflow(self.experiment, *args, **kwargs)

    return method


class Tracker:
    """An MLflow experiment, with its datasets, runs and baselines.

    Args:
        experiment: Its name.
        uri: The store. By default `MLFLOW_TRACKING_URI`, else `sqlite:///mlflow.db`.
        create: With False, a store or an experiment that doesn't exist is an error.
    """

    def __init__(self, experiment: str, uri: str | None = None, *, create: bool = True) -> None:
        self.experiment = Experiment(experiment, uri, create=create)
        self.experiment.attachments = attachments

    @property
    def name(self) -> str:
        return self.experiment.name

    @property
    def uri(self) -> str:
        return self.experiment.connection.uri

    def __repr__(self) -> str:
        return f"<Tracker {self.name!r}>"

    def register(
        self,
        name: str,
        train: Any = None,
        val: Any = None,
        test: Any = None,
        *,
        rows: Any = None,
        inputs: Sequence[str] | None = None,
        types: Mapping[str, Any] | None = None,
        key: Sequence[str] | None = None,
        match: Match = "folded",
        on_overlap: Literal["refuse", "drop"] = "refuse",
        fractions: Sequence[float] | None = None,
        group_by: str | None = None,
        stratify: str | None = None,
        seed: int = 0,
        near_threshold: float = THRESHOLD,
        test_budget: int | None = None,
    ) -> Dataset:
        """Register a dataset. The same content gives the same version again, and changed content a new one.

        Args:
            train, val, test: Each a path, a list of `dspy.Example` or dicts, a DataFrame or a Hugging Face dataset.
            rows: In their place, rows to be split by `fractions`. Rows that were split before keep their split.
            inputs: The input fields, unless the examples carry them.
            types: A type for any column, since a CSV's cells are text.
            key: The fields that identify a row. By default the inputs.
            match: "exact" turns off case and whitespace folding, for code or formulas.
            on_overlap: "drop" removes a row that two splits share from the less protected one.
            fractions: Of train, val and test; by default (0.6, 0.2, 0.2). With `train`, two numbers carve out val.
            group_by: A field whose rows stay in one split, and count as one draw in statistics.
            stratify: A field whose values are spread evenly over the splits.
            near_threshold: The similarity at which a row counts as near a training row.
            test_budget: How many evaluations may use the test split.
        """
        given = {"train": train, "val": val, "test": test, "rows": rows}
        sources = {part: source for part, source in given.items() if source is not None}
        options = Options(
            inputs, types, key, match, on_overlap, fractions, group_by, stratify, seed, near_threshold, test_budget
        )
        return register(self.experiment, name, sources, options)

    def dataset(self, name: str, version: int | None = None) -> Dataset:
        """A registered dataset, by default its newest version."""
        return dataset(self.experiment, name, version)

    def retire(self, name: str, reason: str, version: int | None = None) -> None:
        """Withdraw a mistaken registration, by default every version. What programs learned from it stays."""
        retire(self.experiment, name, reason, version)

    def allow_train(self, reason: str) -> AbstractContextManager[None]:
        """Permit diagnostic evaluations on training rows. They are logged as train, with this reason."""
        return allowing_train(self.experiment, reason)

    def without_leaks(self, rows: Iterable[Any], program: Any = None) -> Split:
        """The rows that `program` may be evaluated on."""
        return without_leaks(self.experiment, rows, program)

    def evaluate(
        self,
        program: Any,
        rows: Iterable[Any],
        metric: Scorer,
        *,
        num_threads: int | None = None,
        max_errors: int | None = None,
        failure_score: float = 0.0,
        name: str | None = None,
        progress: bool | None = None,
        resume: bool = False,
    ) -> Result:
        """Score a DSPy module or any callable, async or not, on a split or a list of examples.

        Args:
            num_threads: By default DSPy's setting.
            max_errors: Start no more rows after this many errors. By default only a failing service stops a run.
            failure_score: The score of a row on which the program fails.
            name: The run's name.
            progress: By default there is a bar in a terminal or a notebook.
            resume: Go on from the last unfinished evaluation of this program, paying only for what is missing.

        Raises:
            LeakageError: Before any model call, if a row is a training row or the program learned from it.
            IncompleteEvaluationError: If the metric or a service failed on a row.
        """
        settings = Settings(num_threads, max_errors, failure_score, progress)
        return evaluate(self.experiment, program, rows, metric, settings, name, resume)

    def optimize(
        self,
        optimizer: Any,
        program: Any,
        data: Dataset,
        metric: Scorer | None = None,
        *,
        resume: bool = False,
        **compile_kwargs: Any,
    ) -> Optimization:
        """Compile `program` on `data.train` and `data.val`, with a nested run for each trial.

        `metric` scores the returned program where the optimizer has no metric of its own.

        Raises:
            OptimizationError: If every row errored, or the optimizer's own model never answered.
        """
        return optimize(self.experiment, optimizer, program, data, metric, compile_kwargs, resume)

    search = _method(search)
    optuna_callback = _method(optuna_callback)

    @overload
    def compare(self, a: Reference, b: Reference, /, *, metric: Scorer | None = None) -> Comparison: ...
    @overload
    def compare(
        self, a: Reference, b: Reference, c: Reference, /, *more: Reference, metric: Scorer | None = None
    ) -> Leaderboard: ...
    def compare(self, *runs: Reference, metric: Scorer | None = None) -> Comparison | Leaderboard:
        """Compare `b` with `a`, row by row. Given more runs, compare each with the first.

        Each is a result, a run id, a baseline's name or an exported baseline's file. Runs that differ in their metric
        version or their rows are `incomparable`, with a `MetricVersionWarning` or a `DatasetMismatchWarning`.

        Args:
            metric: The current metric. A run of another version is first re-scored from its stored predictions, and
                the change is split into the metric's part and the program's.
        """
        return compare(self.experiment, *runs, metric=metric)

    rescore = _method(rescore)
    rescore_trials = _method(rescore_trials)
    metrics = _method(metrics)
    metric_diff = _method(metric_diff)

    set_baseline = _method(set_baseline)
    baselines = _method(baselines)
    baseline_history = _method(baseline_history)
    rescore_baselines = _method(rescore_baselines)
    export_baseline = _method(export_baseline)
    import_baseline = _method(import_baseline)
    gate = _method(gate)

    verify = _method(verify)
    report = _method(report)

    def load_program(self, run: Reference, into: Any) -> Any:
        """Put the prompts, demos and settings of any run's program into a program of the same structure."""
        return restore(self.result(run).program_record, into)

    def result(self, run: Reference) -> Result:
        """A logged run, by its id, the start of its id, or a baseline's name."""
        return find(self.experiment, run)

    def runs(self, kind: str | None = None, *, parent: Result | str | None = None, limit: int | None = None) -> Runs:
        """The experiment's runs, newest first: all, those of one kind, or the trials of `parent`."""
        return list_runs(self.experiment, kind, parent, limit)

    def audit(self) -> Audit:
        """The findings on this experiment's datasets, and on how they were used."""
        return audit_experiment(self.experiment)


@overload
def autolog(experiment: str, uri: str | None = None) -> Tracker: ...
@overload
def autolog(experiment: str | None = None, uri: str | None = None, *, disable: bool) -> Tracker | None: ...
def autolog(experiment: str | None = None, uri: str | None = None, *, disable: bool = False) -> Tracker | None:
    """From now on, log and guard every `dspy.Evaluate` and `optimizer.compile` in this process.

    A second call replaces the first. `autolog(disable=True)` switches it off.
    """
    if disable:
        autologging.stop()
        return None
    if experiment is None:
        raise ConfigError('Name the experiment to log to, as in tracking.autolog("tickets").')
    tracker = Tracker(experiment, uri)
    autologging.start(tracker.experiment)
    return tracker
