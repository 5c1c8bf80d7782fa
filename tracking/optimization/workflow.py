"""A tracked optimization, from the guard to the returned program's score."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import dspy

from tracking.core import hooks
from tracking.core.errors import ConfigError, DataError, LeakageError, OptimizationError, warn
from tracking.core.metrics import as_metric
from tracking.core.records import RowResult
from tracking.core.results import Optimization
from tracking.core.rows import Dataset, training_rows
from tracking.evaluation.checks import check_gold_types
from tracking.evaluation.running import Batch, Settings
from tracking.evaluation.workflow import describe_errors, ending, require_score
from tracking.guard.rules import Guard, Subject
from tracking.optimization.arguments import Arguments, takes
from tracking.optimization.compiling import Compiling
from tracking.optimization.material import Material
from tracking.optimization.session import Session
from tracking.store.experiment import Experiment
from tracking.store.traces import trace_link


def optimize(
    experiment: Experiment,
    optimizer: Any,
    program: Any,
    data: Dataset,
    metric: Callable[..., Any] | None,
    options: Mapping[str, Any],
    resume: bool = False,
) -> Optimization:
    if isinstance(optimizer, type) or not callable(getattr(optimizer, "compile", None)):
        raise ConfigError(f"Expected an optimizer, such as dspy.MIPROv2(metric=...); got {optimizer!r}.")
    if not isinstance(data, Dataset):
        raise ConfigError(f"Expected the dataset that tracker.register gives; got a {type(data).__name__}.")
    splits = {"trainset": data.train, "valset": data.val} | {
        name: options[name] for name in ("trainset", "valset") if name in options
    }
    if not splits["valset"]:
        raise DataError(
            f"Optimizing needs a validation split, or DSPy would choose on training rows. Register {data.name!r} with "
            "val=, or carve one out of train with fractions=(0.8, 0.2)."
        )
    if not splits["trainset"] and takes(optimizer, "trainset"):
        raise DataError(f"Optimizing needs a train split. Register {data.name!r} with train=.")
    kwargs = {name: value for name, value in options.items() if name not in splits}
    # Copies, since an optimizer may shuffle the list that it is given.
    kwargs |= {name: list(rows) for name, rows in splits.items() if takes(optimizer, name)}
    kwargs |= {"metric": metric} if metric and takes(optimizer, "metric") else {}
    hooks.install_for_optimizers()
    kind = type(optimizer)
    given = Arguments(kind.compile, optimizer, [program], kwargs)
    if not given.programs:
        raise ConfigError(f"Expected a DSPy module to optimize; got a {type(program).__name__}.")
    train = given.train or ([] if isinstance(optimizer, dspy.Ensemble) else splits["trainset"])
    session = _open(experiment, optimizer, given, train, splits["valset"], metric or given.metric, strict=True)
    call = functools.partial(optimizer.compile, program, **kwargs)
    if not isinstance(optimizer, dspy.teleprompt.Teleprompter):  # Nothing stands in front of its `compile`.
        call = functools.partial(Compiling(session).on_compile, kind.compile, kind, optimizer, program, **kwargs)
    result = _run(session, call, Settings(num_threads=getattr(optimizer, "num_threads", None)))
    if session.problem:
        raise OptimizationError(f"{session.problem} See the run {result.run_id}.", result)
    if result.summary.counts.rows:
        require_score(result)
    return result


def observe(experiment: Experiment, original: hooks.Call, owner: type, optimizer: Any, args: Any, kwargs: Any) -> Any:
    """Track a script's own call of `compile`. It adds no model call, and returns what `compile` returns."""
    given = Arguments(original, optimizer, args, kwargs)
    if not given.programs:
        return original(optimizer, *args, **kwargs)
    session = _open(experiment, optimizer, given, given.train, given.val, given.metric, strict=False)
    call = functools.partial(Compiling(session).on_compile, original, owner, optimizer, *args, **kwargs)
    result = _run(session, call, None)
    if session.problem:
        warn(f"{session.problem} The run {result.run_id} is marked as failed.")
    elif session.material.val is None and result.trials:
        advice = "Pass a separate valset" if takes(optimizer, "valset") else "Evaluate the result on held-out rows"
        warn(
            f"{type(optimizer).__name__} scored its candidates on training rows, so they are logged as train. {advice}."
        )
    return result.program


def _open(
    experiment: Experiment,
    optimizer: Any,
    given: Arguments,
    train: Sequence[Any],
    val: Sequence[Any],
    metric: Callable[..., Any] | None,
    *,
    strict: bool,
) -> Session:
    """Without `strict`, the rows are a script's own, and a valset within the trainset counts as none."""
    guard, subjects = Guard(experiment), [Subject.of(program) for program in given.programs]
    inputs = [name for part in subjects[0].contents.predictors.values() for name in part.signature.input_fields]
    train_rows, val_rows = training_rows(train, inputs), training_rows(val, inputs)
    if not strict and {row.hash for row in val_rows} <= {row.hash for row in train_rows}:
        val_rows = []
    if metric:
        check_gold_types(subjects[0].contents, [*train_rows, *val_rows], strict=strict)
    material = Material(guard, train_rows, val_rows)
    session = Session(
        material,
        type(optimizer).__name__,
        given.settings,
        dict(zip(map(id, given.programs), subjects, strict=True)),
        metric,
    )
    material.use_train()
    return session


def _run(session: Session, call: Callable[[], Any], settings: Settings | None) -> Optimization:
    """Compile, and close the parent run however that ends. With `settings`, the returned program is given a score."""
    program, subject = None, None
    results: list[RowResult] = []
    try:
        try:
            with Compiling(session).active():
                program = call()
        except Exception as error:
            if settings and not session.problem and (problem := _all_errored(session)):
                raise problem from error
            raise
        if isinstance(session.problem, LeakageError):
            raise session.problem
        subject = Subject.of(program)
        if winner := session.reusable(subject):
            results = list(winner.record.rows)
        elif settings and not session.problem and not _all_errored(session):
            _score(session, program, results, settings)
    except BaseException as error:
        session.close(program, subject, results, **ending(error))
        raise
    session.problem = session.problem or _all_errored(session)
    return session.close(program, subject, results, **(ending(session.problem) if session.problem else {}))


def _score(session: Session, program: Any, results: list[RowResult], settings: Settings) -> None:
    """Evaluate once on the whole validation split, as the parent's own rows."""
    material = session.material
    assert material.val
    if session.function:
        results += material.sample(material.val.rows, selecting=bool(material.selected)).results
        link = trace_link(session.experiment.writer, session.run, session.record)
        with hooks.Scope(session.meter).active():
            Batch(program, as_metric(session.function), material.val.rows, results, settings, around=link).run("val")
        session.count(results)


def _all_errored(session: Session) -> OptimizationError | None:
    if session.row_errors and not session.rows_without_error:
        return OptimizationError(f"The optimization failed: every row errored.{describe_errors(session.row_errors)}\n")
    return None
