"""Checking settings against the signature of the class or function that will receive them."""

import inspect
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from difflib import get_close_matches
from inspect import Parameter
from pathlib import Path
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

import dspy
from pydantic import TypeAdapter, ValidationError

from tracking.config.document import resolve
from tracking.core.errors import ConfigError, suggest

# What most providers take. Other names are passed on too, unless they look like a slip for one of these.
_GENERATION = {
    "temperature": float | None,
    "max_tokens": int | None,
    "max_completion_tokens": int | None,
    "top_p": float | None,
    "top_k": int | None,
    "seed": int | None,
    "n": int,
    "stop": list[str] | str | None,
    "frequency_penalty": float | None,
    "presence_penalty": float | None,
    "reasoning_effort": str | None,
    "rollout_id": int | None,
    "timeout": float | None,
    "api_version": str,
}
_READABLE = (str, int, float, bool, NoneType, list, tuple, set, dict, Path, Any, Union, UnionType)


@dataclass
class Parameters:
    """What a callable takes by name. `open` says that it passes other names on to something we can't see."""

    owner: str
    named: dict[str, Parameter] = field(default_factory=dict)
    open: bool = False

    def refusal(self, name: str, supplied: Collection[str]) -> str | None:
        if name in supplied:
            return f"The job gives {self.owner} its {name}; remove this key."
        free = [other for other in self.named if other not in supplied]
        if name in self.named or (self.open and not get_close_matches(name, free, cutoff=0.85)):
            return None
        return f"{self.owner} takes no {name!r}. {suggest(name, free)}"

    def missing(self, given: Collection[str]) -> list[str]:
        required = [name for name, parameter in self.named.items() if parameter.default is Parameter.empty]
        meant = {near for name in given if name not in self.named for near in get_close_matches(name, required, n=1)}
        return [name for name in required if name not in given and name not in meant]

    def convert(self, name: str, value: Any) -> Any:
        """The value as the type that the parameter declares, or that its default has."""
        parameter = self.named.get(name)
        if parameter is None or (value is None and parameter.default is None):
            return resolve(value)
        kind = parameter.annotation
        if kind is Parameter.empty:
            guesses: dict[type, Any] = {bool: bool, int: int | float | None, float: float | None, str: str | None}
            kind = guesses.get(type(parameter.default), Any)
        if not _readable(kind):
            return resolve(value)
        adapter = TypeAdapter(kind)
        with suppress(ValidationError):
            return adapter.validate_python(resolve(value), strict=True)
        try:
            return resolve(adapter.validate_python(value))
        except ValidationError as error:
            raise ConfigError(f"{error.errors()[0]['msg']}.") from None


def parameters_of(target: Callable[..., Any], *, skip: int = 0) -> Parameters:
    """The parameters of a class or function after the first `skip`, following `**kwargs` where they are known to go."""
    found = Parameters(getattr(target, "__qualname__", type(target).__name__))
    if not inspect.isclass(target):
        found.open = _collect(found, target, skip)
        return found
    # DSPy's metaclass hides a module's signature from `inspect`, so read `__init__` itself.
    for base in target.__mro__[:-1]:
        if "__init__" not in vars(base):
            continue
        found.open = _collect(found, vars(base)["__init__"], skip + 1)
        if base in (dspy.LM, dspy.Predict, dspy.ChainOfThought):
            for name, kind in _GENERATION.items():
                found.named.setdefault(name, Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=kind))
            break
        if base in (dspy.KNNFewShot, dspy.InferRules):
            found.open = _collect(found, dspy.BootstrapFewShot.__init__, 1)
        # COPRO swallows unknown names, and BetterTogether's are declared under `optimizers`.
        if base in (dspy.COPRO, dspy.BetterTogether):
            found.open = False
        if not found.open or base is dspy.Module:
            break
        skip = 0
    return found


def _collect(found: Parameters, function: Callable[..., Any], skip: int) -> bool:
    try:
        signature = inspect.signature(function, eval_str=True)
    except (NameError, AttributeError, TypeError):
        signature = inspect.signature(function)
    inherited = found.open
    parameters = list(signature.parameters.values())
    for parameter in parameters[skip:]:
        if parameter.kind in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY):
            # A subclass may itself supply what its base requires.
            optional = inherited and parameter.default is Parameter.empty
            found.named.setdefault(parameter.name, parameter.replace(default=None) if optional else parameter)
    return any(parameter.kind is Parameter.VAR_KEYWORD for parameter in parameters)


def _readable(kind: Any) -> bool:
    """Whether YAML can spell every value of this type."""
    origin = get_origin(kind) or kind
    if origin is Literal:
        return True
    known = origin is Mapping or any(origin is other for other in _READABLE)
    return known and all(item is ... or _readable(item) for item in get_args(kind))
