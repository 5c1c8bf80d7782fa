"""Looking up names and attributes without running properties or `__getattr__`."""

import contextlib
import importlib.util
import sys
from types import CellType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from tracking.core.fingerprint.uses import Path, uses_of

MISSING: Any = object()
_GENERATED = frozenset({"_abc_impl", "_is_protocol", "_is_runtime_protocol", "__annotate__", "__annotate_func__"})


def referenced(function: Any) -> dict[str, object]:
    """A function's closure cells, defaults and the globals that it reads, nested code included."""
    function = function.__func__ if type(function) is MethodType else function
    if type(function) is not FunctionType:
        return {}
    names = (use.path[1] for use in uses_of(function.__code__) if use.path[0] == "global")
    found = {name: function.__globals__[name] for name in names if name in function.__globals__}
    found.update({name: value for name, cell in cells(function).items() if (value := contents(cell)) is not MISSING})
    for name, value in defaults(function).items():
        found[f"{name} (default)" if name in found else name] = value  # `def f(x=x)` may shadow a nested read of x.
    return found


def cells(function: FunctionType) -> dict[str, CellType]:
    return dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))


def contents(cell: CellType) -> Any:
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def defaults(function: FunctionType) -> dict[str, Any]:
    code, given = function.__code__, function.__defaults__ or ()
    names = code.co_varnames[: code.co_argcount][-len(given) :]
    return {**dict(zip(names, given, strict=False)), **(function.__kwdefaults__ or {})}


def module_name(function: FunctionType, name: str) -> str:
    """The absolute name of a module that the function imports."""
    return importlib.util.resolve_name(name, function.__globals__.get("__package__")) if name[0] == "." else name


def root(function: FunctionType, path: Path) -> Any:
    """The object that a path starts from, or MISSING. A parameter stands for its default."""
    kind, name = path[:2]
    if kind == "global":
        return function.__globals__.get(name, MISSING)
    if kind == "cell":
        return contents(cells(function)[name])
    if kind == "import":
        name = module_name(function, name)
        # DSPy loads its parts on first use, and whether a judge is built must not depend on what has been used.
        return importlib.import_module(name) if name.startswith("dspy.") else sys.modules.get(name) or MISSING
    return name if kind == "constant" else defaults(function).get(name, MISSING)


def is_module(value: object) -> bool:
    return issubclass(type(value), ModuleType)


def module_member(module: Any, name: str) -> Any:
    namespace = own_dict(module)
    if name not in namespace and str(namespace.get("__name__")).partition(".")[0] == "dspy":
        return getattr(module, name, MISSING)
    return namespace.get(name, MISSING)


def class_member(cls: type, name: str) -> Any:
    for base in cls.__mro__:
        if name in base.__dict__:
            return base.__dict__[name]
    return MISSING


def members(cls: type) -> dict[str, Any]:
    """A class's own, without those that Python adds, such as the function that holds its annotations since 3.14."""
    return {name: member for name, member in vars(cls).items() if name not in _GENERATED}


def own_dict(value: object) -> dict[str, Any]:
    try:
        found = object.__getattribute__(value, "__dict__")
    except AttributeError:
        return {}
    return found if isinstance(found, dict) else {}


def attributes(value: object) -> dict[str, Any]:
    """What an instance holds, in its `__dict__` and its slots."""
    found = dict(own_dict(value))
    for base in type(value).__mro__:
        if "__slots__" in base.__dict__:
            for name, slot in base.__dict__.items():
                if type(slot) is MemberDescriptorType:
                    with contextlib.suppress(AttributeError):
                        found[name] = slot.__get__(value)
    found.pop("__pydantic_fields_set__", None)
    for name in ("__pydantic_extra__", "__pydantic_private__"):
        found.update(found.pop(name, None) or {})
    return found
