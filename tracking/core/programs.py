"""Finding the DSPy modules inside a program, whatever it is wrapped in."""

import collections
import functools
import gc
import inspect
import types
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import dspy

from tracking.core.fingerprint import is_bookkeeping, is_user_code, names_used, referenced
from tracking.core.fingerprint.uses import Result, Use, uses_of

_SCALARS = (str, bytes, int, float, bool, type(None))
_SEQUENCES = (list, tuple, set, frozenset, collections.deque)
_WALKED_WHOLE = (dspy.Module, types.FunctionType, type, dict, *_SEQUENCES)
_CACHED_FUNCTION = type(functools.cache(len))


@dataclass
class Contents:
    """What a program holds, by path. `examples` are rows that it draws demos from as it runs."""

    modules: dict[str, Any] = field(default_factory=dict)
    examples: list[Any] = field(default_factory=list)
    loads: bool = False
    """Whether it loads a saved program as it runs, so that it may hold more than shows now."""

    @property
    def predictors(self) -> dict[str, Any]:
        return {path: module for path, module in self.modules.items() if isinstance(module, dspy.Predict)}

    @property
    def parameters(self) -> dict[str, Any]:
        """The modules that have a state of their own: predictors, and code that an optimizer may rewrite."""
        return {
            path: module
            for path, module in self.modules.items()
            if isinstance(module, dspy.Predict) or "_module_src" in vars(module)
        }


def contents_of(program: Any) -> Contents:
    """Every module that `program` can reach, under the names that DSPy gives them in saved state.

    DSPy's own listings skip compiled sub-modules and wander into optimizers' logs, so this walks for itself.
    """
    contents = Contents()
    seen: dict[object, Any] = {}
    examples, passes_demos = [], False
    # What code refers to is walked last, so that a module held as an attribute is named for the attribute.
    held: list[tuple[str, Any, frozenset[str]]] = [("", program, frozenset())]
    mentioned: list[tuple[str, Any, frozenset[str]]] = []
    while held or mentioned:
        path, value, names = (held or mentioned).pop()
        # Other objects are opened only as far as the calling code names their attributes, so once for each caller.
        visit = id(value), None if isinstance(value, _WALKED_WHOLE) else names
        if type(value) in _SCALARS or visit in seen:
            continue
        seen[visit] = value
        if isinstance(value, dspy.Module):
            while path in contents.modules:
                path += "'"
            contents.modules[path or "self"] = value
        elif type(value).__name__ == "KNN" and type(value).__module__ == "dspy.predict.knn":
            contents.examples += value.trainset
        elif isinstance(value, dspy.Example) and not isinstance(value, dspy.Prediction):
            examples.append(value)
        if inspect.isfunction(value):
            if is_user_code(value) and value.__name__ != "__init__":
                calls = [use for use in uses_of(value.__code__) if use.kind == "call"]
                passes_demos |= any("demos" in call.keywords for call in calls)
                contents.loads |= any(map(_loads_program, calls))
            mentioned += reversed(list(_in_function(value)))
        else:
            held += reversed([(_join(path, name), item, names) for name, item in _in_object(value, names)])
    if passes_demos:  # `predict(..., demos=shots)` may show any example that the program holds.
        contents.examples += examples
    return contents


def _loads_program(call: Use) -> bool:
    """Whether it is `dspy.load(...)`, or `load` on an object that the function has just built."""
    return call.path[-1] in ("load", "load_state") and (call.path[-2] == "dspy" or type(call.path[-2]) is Result)


def _join(path: str, name: str) -> str:
    return f"{path}{name}" if not path or name.startswith("[") else f"{path}.{name}"


def _in_function(function: Any) -> Iterator[tuple[str, Any, frozenset[str]]]:
    if is_user_code(function):
        items, names = referenced(function), names_used(function)
    else:  # A library's wrapper, such as `dspy.asyncify`, holds the program in its closure.
        items, names = _closure(function), frozenset()
    for name, item in items.items():
        yield f"<{name}>", item, names


def _closure(function: Any) -> dict[str, Any]:
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return {name: cell.cell_contents for name, cell in cells if cell != type(cell)()}


def _in_object(value: Any, names: frozenset[str]) -> Iterable[tuple[str, Any]]:
    """What `value` holds. Of a library's objects and of Python modules, only what the calling code names."""
    if isinstance(value, dict):
        return ((f"[{key!r}]", item) for key, item in value.items() if type(item) not in _SCALARS)
    if isinstance(value, _SEQUENCES):
        return ((f"[{index}]", item) for index, item in enumerate(value) if type(item) not in _SCALARS)
    if isinstance(value, functools.partial):
        return [("func", value.func), ("args", value.args), *value.keywords.items()]
    if isinstance(value, _CACHED_FUNCTION):  # Only the garbage collector can see what it has kept.
        kept = [item for held in gc.get_referents(value) for item in (held.values() if type(held) is dict else [held])]
        modules = [item for item in kept if isinstance(item, dspy.Module)]
        return [("__wrapped__", value.__wrapped__), ("cache", modules)]
    if inspect.ismethod(value):
        return [("__self__", value.__self__), ("__func__", value.__func__)]
    if isinstance(value, staticmethod | classmethod | property):
        return [("__func__", value.fget if isinstance(value, property) else value.__func__)]
    if isinstance(value, dspy.Example | dspy.BaseLM | dspy.SignatureMeta):
        return ()
    attributes = _attributes(value)
    if isinstance(value, dspy.Predict):
        return [("forward", attributes["forward"])] if "forward" in attributes else ()
    if isinstance(value, type):
        return [*attributes.items(), ("__bases__", value.__bases__)] if is_user_code(value) else ()
    if inspect.ismodule(value):
        return ((name, attributes[name]) for name in sorted(names) if name in attributes and is_user_code(value))
    if isinstance(value, dspy.Module):
        own = [(name, item) for name, item in attributes.items() if not is_bookkeeping(name, item)]
        return [*own, ("__class__", type(value))]
    if is_user_code(type(value)):
        return [*attributes.items(), ("__class__", type(value))]
    return ((name, item) for name, item in attributes.items() if name in names or name in ("__wrapped__", "func"))


def _attributes(value: Any) -> Mapping[str, Any]:
    if inspect.ismodule(value) or isinstance(value, type):
        return dict(vars(value))
    classes = [cls for cls in type(value).__mro__ if "__slots__" in vars(cls)]
    slots = [name for cls in classes for name, item in vars(cls).items() if inspect.ismemberdescriptor(item)]
    own = object.__getattribute__(value, "__dict__") if type(value).__dictoffset__ else {}
    return {**{name: getattr(value, name, None) for name in slots if not name.startswith("__")}, **own}


def runner(program: Any) -> Any:
    """What to call with a row's inputs. A module with only `aforward` is called through `acall`."""
    if isinstance(program, dspy.Module) and inspect.getattr_static(program, "forward", None) is None:
        return program.acall
    return program
