"""Covering functions and classes: their code, and everything that the code reads."""

import contextlib
import dataclasses
import enum
import importlib
import importlib.util
import os
import sys
from pathlib import Path as FilePath
from types import FunctionType, GetSetDescriptorType, MemberDescriptorType
from typing import TYPE_CHECKING, Any

import dspy
import pydantic

from tracking.core.fingerprint import scope
from tracking.core.fingerprint.dspy_parts import field_settings, is_signature, signature_settings
from tracking.core.fingerprint.keys import is_key_variable
from tracking.core.fingerprint.origin import is_user_code, is_user_package
from tracking.core.fingerprint.record import Part, sha256
from tracking.core.fingerprint.scope import MISSING
from tracking.core.fingerprint.source import source_of
from tracking.core.fingerprint.uses import Use, uses_of
from tracking.core.secrets import remember

if TYPE_CHECKING:
    from tracking.core.fingerprint.walk import Walk

_LOCATION = frozenset({"__name__", "__file__", "__package__", "__spec__", "__class__"})
_FILES = "the files that {} opens"
_BLIND_SPOTS = {
    "open": _FILES,
    "read_text": _FILES,
    "read_csv": _FILES,
    "eval": "the code that {} passes to eval()",
    "exec": "the code that {} passes to exec()",
    "globals": "what {} reads through globals()",
    "__import__": "what {} imports by a computed name",
    "import_module": "what {} imports by a computed name",
}


def cover_function(walk: "Walk", part: Part, function: FunctionType) -> None:
    source = source_of(function.__code__)
    part.code, part.source = source.digest, source.text
    read: dict[str, Any] = {}
    starts: dict[str, str] = {}
    for use in uses_of(source.code):
        kind, name = use.path[:2]
        built_in = kind == "global" and len(use.path) == 2 and name not in function.__globals__
        blind = use.kind == "call" and use.path[-1] in _BLIND_SPOTS and (built_in or "_" in use.path[-1])
        # What a constructor read from a file is in the object's attributes by now.
        if blind and not (_BLIND_SPOTS[use.path[-1]] == _FILES and walk.run.is_finished_set_up(function)):
            walk.unknown(_BLIND_SPOTS[use.path[-1]].format(part.name))
        if kind != "parameter" and name not in _LOCATION:
            _read(walk, part, function, use, read)
        if kind == "global" and name in source.seeds:
            changing = name in walk.state.slots(function.__globals__) or walk.state.changes(read.get(name))
            starts.update({f"{name} (at the start)": source.seeds[name]} if changing else {})
        for keyword, path in use.keywords.items():  # A key may be kept under any name, until it is used as one.
            if keyword.endswith("api_key") and path and len(path) == 2:
                remember(scope.root(function, path))
    part.entries.update(sorted(starts.items()))
    walk.enter(part, read)
    walk.enter(part, scope.defaults(function), suffix=" (default)")
    held = {name: value for name, value in vars(function).items() if not name.startswith("__")}
    walk.enter(part, held, holder=function, suffix=" (attribute)")


def _read(walk: "Walk", part: Part, function: FunctionType, use: Use, read: dict[str, Any]) -> None:
    """Add what a path starts from to `read`. Of a module, only the member that the path names is needed."""
    kind, name, *steps = use.path
    if kind == "import":
        name = scope.module_name(function, name)
        if not is_user_package(name.partition(".")[0]):
            walk.library(name)
            value = scope.root(function, use.path) if name.partition(".")[0] in ("os", "dspy") else MISSING
            return _read_library(walk, part, function, use, value, steps)
        value = _imported(walk, name, read)
    elif name in walk.state.slots(function.__globals__ if kind == "global" else scope.cells(function)[name]):
        return None
    else:
        value = scope.root(function, use.path)
    while scope.is_module(value) and is_user_code(value) and steps and isinstance(steps[0], str):
        module, member = value, steps.pop(0)
        if member in walk.state.slots(vars(module)) or member in _LOCATION:
            return None
        name, value = f"{name}.{member}", scope.module_member(module, member)
        if value is MISSING and "__path__" in vars(module) and kind == "import":
            value = _imported(walk, f"{module.__name__}.{member}", read)
        elif value is MISSING and "__getattr__" in vars(module):
            value = module
            break
    if value is MISSING or (scope.is_module(value) and is_user_code(value) and use.kind == "bind"):
        return None
    read[name] = value
    if steps[:1] == ["__doc__"]:
        read[f"{name}.__doc__"] = " ".join(str(value.__doc__).split())
    return _read_library(walk, part, function, use, value, steps)


def _imported(walk: "Walk", name: str, read: dict[str, Any]) -> Any:
    """A user's module that a function imports in its body."""
    if name not in sys.modules and walk.import_missing:
        with contextlib.suppress(Exception, SystemExit):
            importlib.import_module(name)
    if name in sys.modules:
        return sys.modules[name]
    walk.unknown(f"the module {name}, which has not been imported yet")
    package, *inner = name.split(".")
    if spec := importlib.util.find_spec(package):
        files = [FilePath(spec.origin)] if spec.origin and not inner else []
        for folder in spec.submodule_search_locations or ():
            files += [FilePath(folder, *inner).with_suffix(".py"), FilePath(folder, *inner, "__init__.py")]
        read[f"{name} (file)"] = [sha256(file.read_text(errors="replace")) for file in files if file.is_file()]
    return MISSING


def _read_library(walk: "Walk", part: Part, function: FunctionType, use: Use, value: Any, steps: list[Any]) -> None:
    """Cover the two things that libraries hold for the user: environment variables and DSPy's settings."""
    while scope.is_module(value) and steps and isinstance(steps[0], str):
        value, steps = scope.module_member(value, steps[0]), steps[1:]
    if value is not os.environ and value is not os.getenv and value is not dspy.settings:
        return
    name = steps[0] if steps else None
    if use.kind == "call" and use.arguments and (value is os.getenv or name == "get"):
        path = use.arguments[0]
        name = scope.root(function, path) if path and len(path) == 2 and path[0] != "parameter" else None
    elif isinstance(name, tuple):
        name = name[0]
    elif use.kind == "bind" or (steps and (value is os.getenv or name is ...) and _is_looked_up(function, use)):
        return
    elif value is not dspy.settings:
        name = None
    if use.kind in ("assign", "update"):
        return
    if value is dspy.settings:
        if type(name) is str and name not in ("lm", "context", "configure", "trace"):
            walk.setting(name)
    elif type(name) is not str:
        walk.unknown(f"the environment variables that {part.name} reads by a computed name")
    elif not is_key_variable(name):
        walk.shared[f"environment {name}"] = os.environ.get(name)


def _is_looked_up(function: FunctionType, use: Use) -> bool:
    """Whether this only uses the result of `getenv(...)` or `environ.get(...)`, whose call is a use of its own."""
    calls = (other.path for other in uses_of(function.__code__) if other.kind == "call" and other.path != use.path)
    return any(path == use.path[: len(path)] or path == (*use.path[: len(path) - 1], "get") for path in calls)


def cover_class(walk: "Walk", part: Part, cls: Any) -> None:
    members = {name: member for name, member in scope.members(cls).items() if _is_written(cls, name, member)}
    if is_signature(cls):
        members.update(signature_settings(cls))
    else:
        members["(name)"] = cls.__name__
        if issubclass(cls, pydantic.BaseModel):
            members.update({f"field {name}": field_settings(info) for name, info in cls.model_fields.items()})
            members["field order"] = list(cls.model_fields)
        elif issubclass(cls, enum.Enum):
            members["(members)"] = {name: member._value_ for name, member in cls.__members__.items()}
        elif dataclasses.is_dataclass(cls):
            members["(fields)"] = {item.name: _field(item) for item in dataclasses.fields(cls)}
            members["(options)"] = [
                getattr(vars(cls).get("__dataclass_params__"), name, None) for name in ("eq", "order")
            ]
        elif hasattr(cls, "__required_keys__"):
            members["(fields)"] = cls.__annotations__
    if issubclass(cls, pydantic.BaseModel):
        decorators = cls.__pydantic_decorators__
        for name, validator in {**decorators.field_validators, **decorators.model_validators}.items():
            members[f"{name} (validates)"] = [getattr(validator.info, "fields", None), validator.info.mode]
    if bases := [base for base in cls.__bases__ if base is not object]:
        members["(bases)"] = bases
    if is_user_code(type(cls)):
        members["(metaclass)"] = type(cls)
    part.source = f"class {cls.__name__}({', '.join(base.__name__ for base in bases)}): ..."
    walk.enter(part, members, holder=cls)


def _field(item: "dataclasses.Field[Any]") -> list[Any]:
    return [
        item.compare,
        *(value for value in (item.default, item.default_factory) if value is not dataclasses.MISSING),
    ]


def _is_written(cls: type, name: str, member: object) -> bool:
    """Whether the class's author put this member there, rather than Python or a library."""
    if type(member) in (MemberDescriptorType, GetSetDescriptorType):
        return False
    if name.startswith("_") and name.endswith("_"):
        function: Any = member.__func__ if isinstance(member, classmethod | staticmethod) else member
        function = scope.own_dict(function).get("__wrapped__", function)
        if type(function) is not FunctionType or not is_user_code(function):
            return False
        return not (dataclasses.is_dataclass(cls) and "__create_fn__" in function.__code__.co_qualname)
    if issubclass(cls, tuple) and hasattr(cls, "_fields"):
        return name not in (*cls._fields, "_make", "_replace", "_asdict")
    return not issubclass(cls, enum.Enum) or not (isinstance(member, cls) or type(member) is enum.property)
