"""Optuna's plots of a study, as image files."""

import contextlib
import functools
import io
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import optuna
from optuna.trial import FrozenTrial, TrialState


def plots(study: optuna.Study, objectives: Sequence[str]) -> dict[str, bytes]:
    """Those that the trials allow: importances need two complete trials that differ."""
    import matplotlib.pyplot
    from optuna.visualization import matplotlib as draw

    def first(trial: FrozenTrial) -> float:
        return trial.values[0]

    complete = study.get_trials(deepcopy=False, states=[TrialState.COMPLETE])
    one: dict[str, Any] = {"target": first} if len(objectives) > 1 else {}
    drawings: dict[str, Callable[..., Any]] = {
        "history.png": functools.partial(draw.plot_optimization_history, target_name=objectives[0], **one)
    }
    if len({first(trial) for trial in complete}) > 1 and any(trial.params for trial in complete):
        drawings["importances.png"] = functools.partial(draw.plot_param_importances, target_name=objectives[0], **one)
    if len(objectives) in (2, 3):
        drawings["pareto_front.png"] = functools.partial(draw.plot_pareto_front, target_names=list(objectives))
    files = {}
    for name, drawing in drawings.items() if complete else ():
        with _quietly(matplotlib.pyplot), contextlib.suppress(ValueError, RuntimeError):
            drawing(study).figure.savefig(image := io.BytesIO(), format="png", bbox_inches="tight")
            files[name] = image.getvalue()
    return files


@contextlib.contextmanager
def _quietly(pyplot: Any) -> Iterator[None]:
    """Optuna changes pyplot's style and leaves its figure open, which a notebook would then show."""
    before = set(pyplot.get_fignums())
    try:
        with warnings.catch_warnings(action="ignore"), pyplot.rc_context(), pyplot.ioff():
            yield
    finally:
        for number in set(pyplot.get_fignums()) - before:
            pyplot.close(number)
