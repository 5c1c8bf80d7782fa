"""Covering objects by their class and their settings."""

import collections
import dataclasses
import functools
import hashlib
import sys
from types import BuiltinFunctionType, MethodType, SimpleNamespace
from typing import TYPE_CHECKING, Any

import dspy
import pydantic

from tracking.core.fingerprint import scope
from tracking.core.fingerprint.dspy_parts import example_fields, is_bookkeeping, is_signature, signature_settings
from tracking.core.fingerprint.kinds import CONTAINERS
from tracking.core.fingerprint.origin import is_user_code, package_of
from tracking.core.fingerprint.record import Part
from tracking.core.fingerprint.uses import uses_of

if TYPE_CHECKING:
    from tracking.core.fingerprint.walk import Walk

_TRANSPARENT = frozenset({"dspy", "tracking", "types", "argparse", "collections", "string", "annotated_types"})
_READABLE = (*CONTAINERS, str, int, float, bytes, collections.OrderedDict, collections.defaultdict, SimpleNamespace)
_HEAP_TYPE = 1 << 9


def cover_instance(walk: "Walk", part: Part, value: Any) -> None:
    cls = type(value)
    written = walk.state.slots(value)
    held = {
        name: item
        for name, item in scope.attributes(value).items()
        if name not in written and not _is_derived(value, name, item)
    }
    if isinstance(value, dspy.Module):
        held = _module_settings(walk, value, held)
    elif isinstance(value, dspy.Adapter):
        held.pop("callbacks", None)
    incomplete = _is_native(cls)
    if not is_user_code(cls) and not _is_transparent(value):
        # A library's private attributes hold connections, ids and caches, which differ from one process to the next.
        hidden = [name for name, item in held.items() if name.startswith("_") and not is_user_code(item)]
        held = {name: item for name, item in held.items() if name not in hidden}
        incomplete |= bool(hidden or written)
    if incomplete:
        walk.unknown(f"the inner state of {part.name}, a {cls.__module__}.{cls.__name__}")
    walk.enter(part, {"(class)": cls, **held})


def _is_transparent(value: object) -> bool:
    plain = isinstance(value, pydantic.BaseModel | dspy.Module) or dataclasses.is_dataclass(value)
    return plain or type(value) is object or package_of(type(value)) in _TRANSPARENT


def _is_native(cls: type) -> bool:
    """Whether part of an instance is in C, where attributes don't show it."""
    bases = [base for base in cls.__mro__[:-1] if base not in _READABLE and package_of(base) != "typing"]
    return any(
        not base.__flags__ & _HEAP_TYPE or type(vars(base).get("__new__")) is BuiltinFunctionType for base in bases
    )


def _is_derived(owner: object, name: str, item: Any) -> bool:
    if name.startswith("__") and name.endswith("__"):  # What functools.update_wrapper and typing leave behind.
        return name != "__wrapped__"
    member = scope.class_member(type(owner), name)
    if type(item) is MethodType:  # DSPy patches `forward` while it traces, and puts back the bound original.
        return item.__func__ is member and type(item.__self__) is type(owner)
    return isinstance(member, functools.cached_property)


def _module_settings(walk: "Walk", module: Any, held: dict[str, Any]) -> dict[str, Any]:
    own = _set_by_constructor(type(module))
    held = {name: item for name, item in held.items() if not is_bookkeeping(name, item) or name in own}
    if held.get("lm") is None:
        held.pop("lm", None)
    if isinstance(module, dspy.Retrieve):
        walk.setting("rm")
    if isinstance(module, dspy.Predict):
        walk.predictor(module)
        if is_signature(held.get("signature")):
            # Taken apart here, so that it doesn't matter whether two predictors share one class.
            signature = held.pop("signature")
            held.update(signature_settings(signature))
            has_code = any(map(is_user_code, scope.members(signature).values()))
            if has_code or signature.__pydantic_decorators__.field_validators:
                held["signature"] = signature
        if isinstance(held.get("demos"), list | tuple) and not walk.state.changes(held["demos"]):
            held["demos"] = [example_fields(demo) for demo in held["demos"]]
        if type(held.get("config")) is dict and not walk.state.changes(held["config"]):
            held["config"] = dict(sorted(held["config"].items()))
    return held


def _set_by_constructor(cls: type) -> set[str]:
    """The attributes that the user's own `__init__` assigns: a setting may well be called `stage` or `train`."""
    constructors = [function for base in cls.__mro__ if is_user_code(function := vars(base).get("__init__"))]
    uses = [use for function in constructors if function for use in uses_of(function.__code__)]
    return {use.path[-1] for use in uses if use.kind == "assign"} - {"history", "callbacks", "_compiled"}


def array_contents(value: Any) -> Any:
    """A NumPy or pandas object as plain values; MISSING for anything else."""
    if numpy := sys.modules.get("numpy"):
        if isinstance(value, numpy.dtype):
            return str(value)
        if isinstance(value, numpy.ndarray | numpy.generic):
            if value.dtype.kind in "OTUSV" or value.size <= 16:
                return str(value.dtype), value.shape, value.tolist()
            return str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).hexdigest()
    if pandas := sys.modules.get("pandas"):
        if isinstance(value, pandas.DataFrame):
            return value.index, [column for _, column in value.items()]
        if isinstance(value, pandas.Series):
            index = (
                None
                if isinstance(value.index, pandas.RangeIndex) and value.index.equals(pandas.RangeIndex(len(value)))
                else value.index
            )
            return value.name, str(value.dtype), index, value.to_numpy()
        if isinstance(value, pandas.Index):
            return list(value.names), value.to_numpy()
        if value is pandas.NA or value is pandas.NaT or isinstance(value, pandas.Timestamp | pandas.Timedelta):
            return repr(value)
    if (sparse := sys.modules.get("scipy.sparse")) and sparse.issparse(value):
        table = value.tocoo()
        return table.shape, table.coords, table.data
    return scope.MISSING
