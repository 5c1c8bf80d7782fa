"""A tracked optimization, from the guard to the returned program's score."""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any

import dspy

from tracking.core import hooks
from tracking.core.errors import ConfigError, DataError, LeakageError, OptimizationError, warn
from tracking.core.metrics import as_metric
from tracking.core.records import RowResult
from tracking.core.results import Optimization
from tracking.core.rows import Dataset, training_rows
from tracking.core.signals import terminable
from tracking.evaluation.checks import check_gold_types
from tracking.evaluation.running import Batch, Settings
from tracking.evaluation.watching import sparing_the_script
from tracking.evaluation.workflow import describe_errors, ending, require_score
from tracking.guard.rules import Guard, Subject
from tracking.optimization.arguments import Arguments, is_dspy, takes
from tracking.optimization.compiling import Compiling
from tracking.optimization.material import Material
from tracking.optimization.session import Session
from tracking.store.calls import journaled_calls
from tracking.store.experiment import Experiment
from tracking.store.writer import Run


def optimize(
    experiment: Experiment,
    optimizer: Any,
    program: Any,
    data: Dataset,
    metric: Callable[..., Any] | None,
    options: Mapping[str, Any],
    resume: bool = False,
) -> Optimization:
    kind = type(optimizer)
    if not inspect.isfunction(getattr(kind, "compile", None)) or inspect.iscoroutinefunction(kind.compile):
        raise ConfigError(f"Expected an optimizer, such as dspy.MIPROv2(metric=...); got {optimizer!r}.")
    splits = _splits(optimizer, data, options)
    kwargs = {name: value for name, value in options.items() if name not in splits}
    # Copies, since an optimizer may shuffle the list that it is given.
    kwargs |= {name: list(rows) for name, rows in splits.items() if takes(optimizer, name)}
    kwargs |= {"metric": metric} if metric and takes(optimizer, "metric") else {}
    hooks.install_for_optimizers()
    given = Arguments(kind.compile, optimizer, [program], kwargs)
    if not given.programs or (is_dspy(kind) and inspect.isroutine(program)):
        raise ConfigError(f"Expected a DSPy module to optimize; got a {type(program).__name__}.")
    train = given.train or ([] if isinstance(optimizer, dspy.Ensemble) else splits["trainset"])
    session = _open(experiment, given, train, splits["valset"], metric or given.metric, strict=True)
    call = functools.partial(optimizer.compile, program, **kwargs)
    owner = next(cls for cls in kind.__mro__ if "compile" in vars(cls))
    if not issubclass(owner, dspy.teleprompt.Teleprompter):  # Nothing stands in front of its `compile`.
        call = functools.partial(Compiling(session).on_compile, kind.compile, owner, optimizer, program, **kwargs)
    with terminable(), journaled_calls(experiment, session.identity, resume=resume):
        session.start()
        tuned = given.outcome(_compile(session, call, strict=True))
        with _keeping(tuned):
            if not callable(tuned):
                session.fail(ConfigError(f"{kind.__name__}.compile returned a {type(tuned).__name__}, not a program."))
            threads = given.named.get("num_threads") or getattr(optimizer, "num_threads", None)
            settings = Settings(num_threads=threads if type(threads) is int and threads > 0 else None)
            result = _conclude(session, given, tuned, settings)
            if session.problem:
                raise OptimizationError(f"{session.problem} See the run {result.run_id}.", result) from session.problem
            if result.summary.counts.rows:
                require_score(result)
    return result


def _splits(optimizer: Any, data: Dataset, options: Mapping[str, Any]) -> dict[str, list[Any]]:
    if not isinstance(data, Dataset):
        raise ConfigError(f"Expected the dataset that tracker.register gives; got a {type(data).__name__}.")
    registered = {"trainset": data.train, "valset": data.val}
    splits = {name: list(options.get(name, rows) or ()) for name, rows in registered.items()}
    if not splits["valset"]:
        raise DataError(
            f"Optimizing needs a validation split, or DSPy would choose on training rows. Register {data.name!r} with "
            "val=, or carve one out of train with fractions=(0.8, 0.2)."
        )
    if not splits["trainset"] and takes(optimizer, "trainset"):
        raise DataError(f"Optimizing needs a train split. Register {data.name!r} with train=.")
    return splits


def observe(experiment: Experiment, original: hooks.Call, owner: type, optimizer: Any, args: Any, kwargs: Any) -> Any:
    """Track a script's own call of `compile`. It adds no model call, and returns what `compile` returns."""
    name, session = type(optimizer).__name__, None
    untracked: AbstractContextManager[None] = contextlib.nullcontext()
    with sparing_the_script(f"{name}.compile is neither logged nor guarded", before=True):
        given = Arguments(original, optimizer, args, kwargs)
        if not given.programs or inspect.iscoroutinefunction(inspect.unwrap(original)):
            raise ConfigError("It is async." if given.programs else "It was given no program.")
        untracked = hooks.Scope().active()  # Its scoring on training rows is not an evaluation to refuse.
        opened = _open(experiment, given, given.train, given.val, given.metric, strict=False)
        opened.start()
        session = opened
    if session is None:
        with untracked:
            return original(optimizer, *args, **kwargs)
    call = functools.partial(Compiling(session).on_compile, original, owner, optimizer, *args, **kwargs)
    with terminable():
        returned = _compile(session, call, strict=False)
        with _keeping(returned), sparing_the_script(f"The run of {name} could not be completed"):
            result = _conclude(session, given, given.outcome(returned), None)
            outcome = result.summary.optimization
            if session.problem:
                warn(f"{session.problem} The run {result.run_id} is marked as failed.")
            elif outcome and outcome.selected_on_train:
                advice = "Pass a separate valset" if takes(optimizer, "valset") else "Evaluate it on held-out rows"
                warn(f"{name} chose its program on training rows, so its scores are logged as train. {advice}.")
    return returned


def _open(
    experiment: Experiment,
    given: Arguments,
    train: Sequence[Any],
    val: Sequence[Any],
    metric: Callable[..., Any] | None,
    *,
    strict: bool,
) -> Session:
    """Without `strict`, the rows are a script's own, and a valset within the trainset counts as none."""
    with _task_model(given):
        guard, subjects = Guard(experiment), {id(program): Subject.of(program) for program in given.programs}
        contents = subjects[id(given.programs[0])].contents
        inputs = [name for part in contents.predictors.values() for name in part.signature.input_fields]
        train_rows, val_rows = training_rows(train, inputs), training_rows(val, inputs)
        if not strict and {row.hash for row in val_rows} <= {row.hash for row in train_rows}:
            val_rows = []
        if metric:
            check_gold_types(contents, [*train_rows, *val_rows], strict=strict)
        material = Material(guard, train_rows, val_rows)
        material.use_train()
        name = type(given.optimizer).__name__
        return Session(material, name, given.settings, subjects, metric, run=Run(experiment.id))


def _task_model(given: Arguments) -> AbstractContextManager[None]:
    """MIPROv2 scores its trials with `task_model`. The parent's score is on the same model, to be comparable."""
    mipro = isinstance(given.optimizer, dspy.MIPROv2)
    return dspy.context(lm=given.optimizer.task_model) if mipro else contextlib.nullcontext()


def _compile(session: Session, call: Callable[[], Any], *, strict: bool) -> Any:
    """What `compile` returns. If it raises, the parent run ends here."""
    try:
        with Compiling(session).active():
            return call()
    except BaseException as error:
        cause: BaseException = error
        if isinstance(error, Exception) and isinstance(session.problem, LeakageError):
            cause = session.problem
        elif isinstance(error, Exception) and strict:
            cause = _all_errored(session) or error
        with sparing_the_script("The failed optimization's run could not be completed"):
            result = session.close(None, None, [], **ending(cause))
            if isinstance(cause, OptimizationError):
                cause.result = result
        if cause is error:
            raise
        raise cause from error


@contextlib.contextmanager
def _keeping(program: Any) -> Iterator[None]:
    """Whatever goes wrong after `compile` has returned, its program was paid for."""
    try:
        yield
    except BaseException as error:
        vars(error)["program"] = program
        error.add_note("What the optimizer returned is in this error's `program` attribute.")
        raise


def _conclude(session: Session, given: Arguments, program: Any, settings: Settings | None) -> Optimization:
    """Close the parent run, however this ends. With `settings`, a program that no trial scored is given a score."""
    subject = None
    results: list[RowResult] = []
    try:
        with _task_model(given):
            subject = Subject.of(program) if callable(program) else None
            session.uphold_refusal()
            if winner := subject and session.reusable(subject):
                results = list(winner.record.rows)
            elif settings and not session.problem and not _all_errored(session):
                _score(session, program, results, settings)
    except BaseException as error:
        session.close(program, subject, results, **ending(error))
        raise
    # A program that fails on every row also leaves its optimizer nothing to propose from.
    session.problem = _all_errored(session) or session.problem
    result = session.close(program, subject, results, **(ending(session.problem) if session.problem else {}))
    for notice in sorted(session.notices):
        warn(notice)
    return result


def _score(session: Session, program: Any, results: list[RowResult], settings: Settings) -> None:
    """Evaluate once on the whole validation split, as the parent's own rows."""
    material = session.material
    if material.val and session.function:
        rows, metric = material.val.rows, as_metric(session.function)
        results += material.sample(rows, selecting=bool(material.selected)).results
        try:
            with hooks.Scope(session.meter).active():
                Batch(program, metric, rows, results, settings, around=session.link).run("val")
        finally:
            session.count(results)


def _all_errored(session: Session) -> OptimizationError | None:
    """A teacher's rows may have worked while every candidate's failed."""
    tried = [row for trial in session.trials for row in trial.record.rows]
    if session.row_errors and (not session.rows_without_error or (tried and all(row.error for row in tried))):
        return OptimizationError(f"The optimization failed: every row errored.{describe_errors(session.row_errors)}\n")
    return None
