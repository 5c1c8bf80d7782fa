"""What an optimizer is given: programs, rows, a metric and settings."""

import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

import dspy

from tracking.core.models import plain
from tracking.core.secrets import without_secrets
from tracking.core.values import Json

METRIC_ATTRIBUTES = ("metric", "metric_fn")
_COUNTERS = ("error_count", "total_calls", "prompt_model_total_calls", "report")


class Arguments:
    """One call of `compile`. `programs` starts with the student; `others` are rows that are not the trainset."""

    def __init__(
        self, compile: Callable[..., Any], optimizer: Any, args: Sequence[Any], kwargs: Mapping[str, Any]
    ) -> None:
        names = [p.name for p in inspect.signature(compile).parameters.values() if p.kind is p.POSITIONAL_OR_KEYWORD][
            1:
        ]
        names += [f"#{position}" for position in range(len(args))]
        self.named = named = {**dict(zip(names, args, strict=False)), **kwargs}
        self._optimizer = optimizer
        lookup = optimizer.KNN.trainset if isinstance(optimizer, dspy.KNNFewShot) else None
        given = next((rows for rows in (lookup, named.get("trainset")) if rows is not None), ())
        self.train: list[Any] = list(given) if hasattr(given, "__len__") else []
        self.val: list[Any] = list(named["valset"]) if hasattr(named.get("valset"), "__len__") else []
        lists = [value for name, value in named.items() if name != "trainset" and isinstance(value, list | tuple)]
        self.others = [item for items in lists for item in items if isinstance(item, dspy.Example)]
        self.programs = [program for value in named.values() for program in _modules(value)]
        self.teachers = list(_modules(named.get("teacher")))
        if not self.programs:
            self.programs = [value for value in list(named.values())[:1] if callable(value)]

    @property
    def metric(self) -> Callable[..., Any] | None:
        held = (getattr(self._optimizer, name, None) for name in METRIC_ATTRIBUTES)
        inner = getattr(self._optimizer, "few_shot_bootstrap_args", {}).get("metric")
        return next((value for value in (self.named.get("metric"), *held, inner) if callable(value)), None)

    @property
    def settings(self) -> dict[str, Json]:
        attributes = getattr(self._optimizer, "__dict__", {})
        own = {name: value for name, value in attributes.items() if not name.startswith("_") and name not in _COUNTERS}
        own |= {"k": self._optimizer.KNN.k} if isinstance(self._optimizer, dspy.KNNFewShot) else {}
        return _setting(without_secrets(own | self.named)) or {}


def _modules(value: Any) -> Iterator[Any]:
    return (item for item in (value if isinstance(value, list | tuple) else [value]) if isinstance(item, dspy.Module))


def _setting(value: Any) -> Json:
    """A value that reads as a setting, or None for programs, rows and working state."""
    if isinstance(value, dspy.BaseLM):
        return value.model
    if isinstance(value, dspy.teleprompt.Teleprompter):
        return type(value).__name__
    if isinstance(value, Mapping):
        found = {str(name): _setting(item) for name, item in value.items()}
        return {name: item for name, item in found.items() if item is not None} or None
    if isinstance(value, list) and all(isinstance(item, str | int | float) for item in value):
        return plain(value) or None
    return plain(value) if isinstance(value, str | int | float | PurePath) else None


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
