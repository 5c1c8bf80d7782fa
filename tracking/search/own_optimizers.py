"""Guarding the optimizers that `build` uses and that are no `Teleprompter`, so that nothing stands in front of them."""

import contextlib
import functools
import inspect
from collections.abc import Iterator
from typing import Any

import dspy

from tracking.core import hooks
from tracking.core.fingerprint import is_user_code, referenced


@contextlib.contextmanager
def guarded(build: Any) -> Iterator[None]:
    """Within the block, their `compile` goes to the current scope as that of DSPy's own optimizers does."""
    with contextlib.ExitStack() as stack:
        for owner in dict.fromkeys(_optimizers(build, set())):
            original = vars(owner)["compile"]
            owner.compile = _diverted(owner, original)
            stack.callback(setattr, owner, "compile", original)
        yield


def _diverted(owner: type, original: hooks.Call) -> hooks.Call:
    @functools.wraps(original)
    def compile(*args: Any, **kwargs: Any) -> Any:
        scope = hooks.current_scope()
        return scope.on_compile(original, owner, *args, **kwargs) if scope else original(*args, **kwargs)

    return compile


def _optimizers(value: Any, seen: set[int]) -> Iterator[Any]:
    """The classes with a `compile(..., trainset)` that the user's code names, through helpers and modules."""
    if id(value) in seen:
        return
    seen.add(id(value))
    kind = value if inspect.isclass(value) else type(value)
    if not issubclass(kind, dspy.teleprompt.Teleprompter):
        yield from (owner for owner in kind.__mro__ if _takes_trainset(vars(owner).get("compile")))
    for inner in _named_by(value):
        yield from _optimizers(inner, seen)


def _takes_trainset(method: Any) -> bool:
    return inspect.isfunction(method) and "trainset" in inspect.signature(method).parameters


def _named_by(value: Any) -> list[Any]:
    if isinstance(value, functools.partial):
        return [value.func, *value.args, *value.keywords.values()]
    if type(value) in (dict, list, tuple):
        return list(value.values() if type(value) is dict else value)
    if inspect.ismethod(value):
        return [value.__func__, value.__self__]
    if inspect.isfunction(value):
        return list(referenced(value).values()) if is_user_code(value) else []
    if inspect.ismodule(value) or inspect.isclass(value):
        return list(vars(value).values()) if is_user_code(value) else []
    return [type(value), *getattr(value, "__dict__", {}).values()] if is_user_code(type(value)) else []
