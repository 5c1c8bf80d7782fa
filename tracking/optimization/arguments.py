"""What an optimizer is given: programs, rows, a metric and settings."""

import inspect
from collections.abc import Callable, Mapping, Sequence, Sized
from pathlib import PurePath
from typing import Any

import dspy

from tracking.core.metrics import Metric
from tracking.core.models import plain
from tracking.core.secrets import without_secrets
from tracking.core.values import Json
from tracking.evaluation.watching import unwatched

# Rows, and what DSPy's optimizers keep on themselves from an earlier `compile`.
_NO_SETTINGS = {"trainset", "valset", "error_count", "total_calls", "prompt_model_total_calls", "report"}
_NO_SETTINGS |= {"predictor2name", "name2traces"}


class Arguments:
    """One call of `compile`. `programs` starts with the student; `others` are rows that are not the trainset.

    Rows from a generator are left unread, since reading them would take them from the optimizer.
    """

    def __init__(
        self, compile: Callable[..., Any], optimizer: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> None:
        _, *parameters = inspect.signature(compile).parameters.values()
        names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
        names += [f"#{position}" for position in range(len(args))]
        given = {**dict(zip(names, args, strict=False)), **kwargs}
        self.named = named = {name: given[name] for name in names if name in given} | given
        self.optimizer = optimizer
        self.train = _listed(
            optimizer.KNN.trainset if isinstance(optimizer, dspy.KNNFewShot) else named.get("trainset")
        )
        # Beside a trainset, `devset` is DSPy's older name for a valset.
        self.val = _listed(named.get("valset", named.get("devset") if self.train else None))
        lists = [value for name, value in named.items() if name != "trainset" and isinstance(value, list | tuple)]
        self.others = [item for items in lists for item in items if isinstance(item, dspy.Example)]
        self.teachers = modules_in(named.get("teacher"))
        self.programs = [
            program for name, value in named.items() if not _is_metric(name, value) for program in modules_in(value)
        ] or [value for value in list(named.values())[:1] if callable(value)]

    @property
    def metric(self) -> Callable[..., Any] | None:
        attributes = getattr(self.optimizer, "__dict__", {})
        for held in (self.named, attributes, attributes.get("few_shot_bootstrap_args", {})):
            if metrics := metrics_in(held):
                return unwatched(metrics.get("metric", next(iter(metrics.values()))))
        return None

    @property
    def settings(self) -> dict[str, Json]:
        found: dict[str, Json] = without_secrets(_settings(self.optimizer, self.named))
        return found

    def outcome(self, returned: Any) -> Any:
        """The program that `compile` made. One that returns nothing has worked on the student."""
        return self.programs[0] if returned is None and self.programs else returned


def metrics_in(held: Mapping[str, Any]) -> dict[str, Callable[..., Any]]:
    return {name: value for name, value in held.items() if _is_metric(name, value)}


def modules_in(value: Any) -> list[Any]:
    return [item for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, dspy.Module)]


def _is_metric(name: str, value: Any) -> bool:
    return isinstance(value, Metric) or (name.lstrip("_") in ("metric", "metric_fn") and callable(value))


def _listed(rows: Any) -> list[Any]:
    return list(rows) if isinstance(rows, Sized) else []  # type: ignore[call-overload]


def _settings(optimizer: Any, named: Mapping[str, Any]) -> dict[str, Json]:
    own = dict(getattr(optimizer, "__dict__", {}))
    if isinstance(optimizer, dspy.KNNFewShot):
        own["k"] = optimizer.KNN.k
    if isinstance(optimizer, dspy.GEPA) and (optimizer.auto or optimizer.max_full_evals):
        del own["max_metric_calls"]  # It is worked out from those in each `compile`.
    if isinstance(optimizer, dspy.BetterTogether):
        for key, stage in own.pop("optimizers").items():
            own |= {key: stage, **{f"{key}.{name}": value for name, value in _settings(stage, {}).items()}}
    shown = {name: value for name, value in {**own, **named}.items() if name not in _NO_SETTINGS and name[0] != "_"}
    return _setting(shown) or {}


def _setting(value: Any, depth: int = 3) -> Json:
    """A value that reads as a setting, or None for programs, rows and working state."""
    if isinstance(value, dspy.BaseLM):
        return value.model
    if isinstance(value, dspy.teleprompt.Teleprompter):
        return type(value).__name__
    if isinstance(value, Mapping) and depth:
        found = {str(name): _setting(item, depth - 1) for name, item in value.items()}
        return {name: item for name, item in found.items() if item is not None} or None
    if isinstance(value, list | tuple) and all(isinstance(item, str | int | float) for item in value):
        return plain(value) or None
    return plain(value) if isinstance(value, str | int | float | PurePath) else None


def lasting(settings: Json) -> Json:
    """The settings without those that say only how fast an optimizer works and where it logs."""
    if not isinstance(settings, dict):
        return settings
    passing = ("num_threads", "log_dir", "verbose", "display_progress")
    return {name: lasting(value) for name, value in settings.items() if name.rpartition(".")[2] not in passing}


def takes(optimizer: Any, name: str) -> bool:
    """Whether `compile` takes this argument, itself or through `**kwargs` that it may hand to a base class."""
    for cls in type(optimizer).__mro__:
        if "compile" in vars(cls):
            parameters = inspect.signature(cls.compile).parameters  # type: ignore[attr-defined]
            if name in parameters or not any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
                return name in parameters
    return name in ("trainset", "valset")


def is_dspy(cls: type) -> bool:
    return cls.__module__.startswith("dspy.")
