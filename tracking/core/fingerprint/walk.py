"""From an object to its fingerprint: each value that it can reach, as canonical text."""

import collections
import enum
import functools
import os
import pathlib
import re
import sys
import types
import typing
from collections.abc import Callable, Mapping
from typing import Any

import dspy
import pydantic

from tracking.core.fingerprint import scope
from tracking.core.fingerprint.containers import container_text
from tracking.core.fingerprint.definitions import cover_class, cover_function
from tracking.core.fingerprint.dspy_parts import example_fields, is_signature, model_settings
from tracking.core.fingerprint.instances import array_contents, cover_instance
from tracking.core.fingerprint.keys import is_key
from tracking.core.fingerprint.kinds import ATOMS, CONTAINERS, PRINTABLE, is_output, is_plumbing
from tracking.core.fingerprint.origin import is_user_code, library_version, package_of
from tracking.core.fingerprint.record import Fingerprint, Ledger, Part
from tracking.core.fingerprint.running import Run
from tracking.core.fingerprint.scope import MISSING
from tracking.core.secrets import REDACTED

_MAX_DEPTH = 60
_MAX_LIBRARY_OBJECTS = 2000
_LONG = 2000
_STATE = "(changes as it runs)"
_NATIVE_FUNCTIONS = (types.BuiltinFunctionType, types.MethodWrapperType)
_NATIVE_METHODS = (types.MethodDescriptorType, types.WrapperDescriptorType, types.ClassMethodDescriptorType)


def fingerprint(obj: object, *, import_missing: bool = False) -> Fingerprint:
    """What decides the behaviour of a metric or a program, now. It doesn't raise, and doesn't call `obj`.

    A module of the user's that is imported only inside a function can't be looked into before that function has
    run. It is reported in `unknown`, unless `import_missing` allows importing it here.
    """
    loaded = len(sys.modules)
    result = Walk(obj, import_missing).finish()
    if import_missing and len(sys.modules) != loaded:  # What the new modules change as they run was not known.
        return Walk(obj, False).finish()
    return result


class Walk:
    def __init__(self, target: object, import_missing: bool) -> None:
        self.import_missing = import_missing
        self.run = Run(target)
        self.state = self.run.state
        self.shared: dict[str, Any] = {}
        """What belongs to no one part: the environment and DSPy's settings."""
        self._target = target
        self._ledger = Ledger()
        self._texts: dict[int, tuple[object, str]] = {}
        self._long: dict[str, str] = {}
        self._open: dict[int, int] = {}
        self._pending: collections.deque[tuple[Callable[..., None], Part, Any]] = collections.deque()
        self._libraries: set[str] = set()
        self._library_objects = 0
        self._borrows = self.run.borrows_model
        self._predicts = self.run.builds_predictor

    def finish(self) -> Fingerprint:
        top = self._ledger.add("", qualify=False)
        name = type(self._target).__name__
        text = self.text(self._target, name)
        if text != self._ledger.parts[-1].reference:
            top.entries[name if is_user_code(type(self._target)) else "(object)"] = text
        self._drain()
        if self._predicts:
            self.setting("adapter")
        done: set[str] = set()
        while True:  # An adapter may hold predictors, and read the environment.
            if self._borrows:
                self.setting("lm")
            if not (new := self.shared.keys() - done):
                break
            done |= new
            self.enter(top, {key: self.shared[key] for key in new})
            self._drain()
        for package in sorted(self._libraries):
            if version := library_version(package):
                top.entries[f"library {package}"] = version
        if not self.run.complete:
            self.unknown("part of what the code changes as it runs")
        for setting in sorted(self.state.doubtful):
            self.unknown(f"whether {setting} was given, or filled in by the code as it ran")
        return self._ledger.close(borrows_model=self._borrows)

    def _drain(self) -> None:
        while self._pending:
            cover, part, value = self._pending.popleft()
            try:
                cover(self, part, value)
            except Exception as error:
                self.unknown(f"{part.name}, as reading it raised {type(error).__name__}")

    def unknown(self, what: str) -> None:
        self._ledger.unknown[what] = None

    def library(self, module: object, name: str = "") -> str:
        """Count a library by its version, and give the full name of something in it."""
        package = str(module).partition(".")[0]
        self._libraries.add(package)
        # The standard library moves things between its private modules from one release to the next.
        home = package.lstrip("_") if package in sys.stdlib_module_names else str(module)
        return name if home == "builtins" and name else f"{home}.{name}".rstrip(".")

    def setting(self, name: str) -> None:
        self.shared[f"dspy.settings.{name}"] = dspy.settings.get(name)

    def predictor(self, predictor: object) -> None:
        self._predicts = True
        # One that the call wasn't seen to reach may still be reached in a way that can't be followed.
        self._borrows |= id(predictor) not in self.run.predictors and self.run.lacks_model(predictor)

    def enter(self, part: Part, named: Mapping[str, Any], *, holder: object = None, suffix: str = "") -> None:
        """Add named values to a part, except those that the code assigns on `holder` as it runs."""
        written = self.state.slots(holder)
        for name in sorted(named, key=str):
            if name not in written:
                value = named[name]
                secret = is_key(name, value)
                part.entries[f"{name}{suffix}"] = REDACTED if secret else self.text(value, f"{part.prefix}{name}")

    def text(self, value: Any, name: str) -> str:
        """The canonical text of a value. `name` says where it was met, for messages."""
        kind = type(value)
        if kind in ATOMS and kind is not int:
            return repr(value)
        if kind is int:
            return repr(value) if value.bit_length() < 2000 else hex(value)  # repr() refuses very long numbers.
        key = id(value)
        if key in self._texts:
            return self._texts[key][1]
        if key in self._open:
            return f"(itself, {len(self._open) - self._open[key]} up)"
        if len(self._open) > _MAX_DEPTH:
            self.unknown(f"what is nested more than {_MAX_DEPTH} levels deep in {name}")
            return "..."
        self._open[key] = len(self._open)
        try:
            text = _STATE if self.state.changes(value) else self._describe(value, name)
        except Exception as error:
            self.unknown(f"{name}, as reading it raised {type(error).__name__}")
            text = "(unreadable)"
        finally:
            del self._open[key]
        if len(text) > _LONG:  # Kept once, however often it is repeated or nested.
            if text not in self._long:
                part = self._ledger.add(name)
                part.entries["(contents)"], self._long[text] = text, part.reference
            text = self._long[text]
        self._texts[key] = value, text
        return text

    def _part(self, cover: Callable[..., None], value: object, name: str, *, qualify: bool = True) -> str:
        part = self._ledger.add(name, qualify=qualify, has_source=cover in (cover_function, cover_class))
        self._pending.append((cover, part, value))
        return part.reference

    def _describe(self, value: Any, name: str) -> str:
        kind = type(value)
        if kind in CONTAINERS:
            return container_text(self, value, name)
        if kind is types.FunctionType:
            return self._function(value)
        if issubclass(kind, type):
            if is_user_code(value) or _is_made_at_run_time(value):
                return self._part(cover_class, value, value.__qualname__)
            return self.library(value.__module__, value.__qualname__)
        if scope.is_module(value):
            if is_user_code(value):
                return self._part(_cover_module, value, name)
            return self.library(scope.own_dict(value).get("__name__"))
        if (declared := self.run.declared(value)) is not MISSING:
            if type(declared) is dict and all(type(key) is str for key in declared):
                return self._part(Walk.enter, declared, name, qualify=False)
            return self.text(declared, name)
        if kind in PRINTABLE:
            return repr(value)
        if is_plumbing(kind) or is_output(value) or value is os.environ or value is dspy.settings:
            return "(not a setting)"
        if (parts := self._parts_of(value, name)) is not MISSING:
            label = "" if isinstance(value, dspy.BaseLM) else self._label(kind, name)
            return f"{label} {self.text(parts, name)}".lstrip()
        if not is_user_code(kind) and package_of(kind) != "dspy":
            self._library_objects += 1
            if self._library_objects > _MAX_LIBRARY_OBJECTS:
                self.unknown(f"library objects beyond the first {_MAX_LIBRARY_OBJECTS}")
                return self.text(kind, name)
        reference = self._part(cover_instance, value, name) if self._has_settings(value) else self.text(kind, name)
        base = next((base for base in (str, int, float, bytes) if isinstance(value, base)), None)
        if base:
            return f"{reference} {base.__repr__(value)}"
        return f"{reference} {container_text(self, value, name)}" if isinstance(value, CONTAINERS) else reference

    def _label(self, kind: type, name: str) -> str:
        # The classes behind type hints and paths differ between Python versions and systems.
        plain = package_of(kind) in ("typing", "types", "pathlib") and not is_user_code(kind)
        return "" if plain else self.text(kind, name)

    @staticmethod
    def _has_settings(value: object) -> bool:
        return not isinstance(value, (*CONTAINERS, str, int, float, bytes)) or bool(scope.own_dict(value))

    def _function(self, function: types.FunctionType) -> str:
        name = function.__code__.co_qualname
        if is_user_code(function):
            return self._part(cover_function, function, name, qualify=False)
        text = self.library(function.__globals__.get("__name__"), name)
        if "<locals>" not in name:
            return text
        # Made by a library's decorator or factory, so it may hold the user's function and settings.
        cells = {key: cell for key, cell in scope.cells(function).items() if not self.state.slots(cell)}
        held = {key: value for key, cell in cells.items() if (value := scope.contents(cell)) is not MISSING}
        return f"{text} {self._part(Walk.enter, scope.defaults(function) | held, function.__name__)}"

    def _parts_of(self, value: Any, name: str) -> Any:
        """The plain values that make up an object of a kind we know; MISSING for any other."""
        if isinstance(value, dspy.Module):
            return MISSING
        if isinstance(value, dspy.BaseLM):
            return model_settings(value)
        if isinstance(value, dspy.Example):
            return example_fields(value)
        if isinstance(value, types.MethodType):
            return value.__func__, value.__self__
        if isinstance(value, _NATIVE_FUNCTIONS):
            owner = value.__self__
            free = owner is None or scope.is_module(owner)
            return (
                self.library(getattr(value, "__module__", None) or "builtins", value.__name__)
                if free
                else (owner, value.__name__)
            )
        if isinstance(value, _NATIVE_METHODS):
            return value.__objclass__, value.__name__
        if isinstance(value, functools.partial | functools.partialmethod):
            keywords = {key: REDACTED if is_key(key, item) else item for key, item in sorted(value.keywords.items())}
            return value.func, value.args, keywords
        if isinstance(value, staticmethod | classmethod):
            return value.__func__
        if isinstance(value, property):
            return value.fget, value.fset
        if isinstance(value, functools.cached_property):
            return value.func
        if isinstance(value, enum.Enum):
            return value._name_, value._value_
        if isinstance(value, re.Pattern):
            return value.pattern, value.flags
        if isinstance(value, pathlib.PurePath):
            self.unknown(f"the contents of the file or folder {name}")
            return value.as_posix()
        if isinstance(value, pydantic.SecretStr | pydantic.SecretBytes):
            return REDACTED
        if isinstance(value, types.MappingProxyType):
            return dict(value)
        if isinstance(value, type({}.keys()) | type({}.values()) | type({}.items())):
            return list(value)
        if (origin := typing.get_origin(value)) is not None:
            return "union" if origin in (typing.Union, types.UnionType) else origin, typing.get_args(value)
        if package_of(type(value)) == "typing":
            return repr(value)
        if not is_user_code(type(value)) and callable(value):
            if "__wrapped__" in scope.own_dict(value):  # lru_cache and the like.
                return value.__wrapped__
            if type(value).__name__ in ("ufunc", "cython_function_or_method"):
                return self.library(getattr(value, "__module__", None) or "numpy", value.__name__)
        return array_contents(value)


def _cover_module(walk: Walk, part: Part, module: types.ModuleType) -> None:
    members = {
        name: item for name, item in vars(module).items() if not name.startswith(("__", "@")) or name == "__getattr__"
    }
    walk.enter(part, members, holder=vars(module))


def _is_made_at_run_time(cls: type) -> bool:
    """Whether a library built this class from the user's description, as `dspy.Signature("a -> b")` does."""
    described = (
        is_signature(cls) or issubclass(cls, pydantic.BaseModel | enum.Enum) or "__dataclass_fields__" in vars(cls)
    )
    if is_signature(cls):
        return cls is not dspy.Signature
    return described and scope.own_dict(sys.modules.get(cls.__module__)).get(cls.__name__) is not cls
