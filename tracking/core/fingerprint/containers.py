"""Lists, sets and dicts as canonical text, in time linear in their size."""

import collections
import re
from pathlib import PurePath
from types import BuiltinFunctionType, FunctionType
from typing import TYPE_CHECKING, Any

from tracking.core.fingerprint import scope
from tracking.core.fingerprint.bytecode import constant_result
from tracking.core.fingerprint.keys import is_key
from tracking.core.fingerprint.kinds import ATOMS, CONTAINERS, PRINTABLE, items_of
from tracking.core.fingerprint.source import source_of

if TYPE_CHECKING:
    from tracking.core.fingerprint.walk import Walk

_EMPTY_FACTORIES = (int, float, str, bool, list, dict, set, tuple)


def container_text(walk: "Walk", value: Any, name: str) -> str:
    if isinstance(value, dict):
        return _table(walk, value, name)
    items = items_of(value)
    if isinstance(value, set | frozenset):
        # Objects become numbered parts as they are met, so they must be met in an order that no hash seed decides.
        items.sort(key=lambda item: _order(item, 6))
        return f"{{{', '.join([walk.text(item, name) for item in items])}}}" if items else "set()"
    if written := walk.state.slots(value):
        items = [item for index, item in enumerate(items) if index not in written and index - len(items) not in written]
    if walk.state.reorders(value):
        items.sort(key=lambda item: _order(item, 6))
    text = ", ".join([walk.text(item, name) for item in items])
    return f"({text})" if isinstance(value, tuple) else f"[{text}]"


def _table(walk: "Walk", table: dict[Any, Any], name: str) -> str:
    """Order counts: in a table of rules, the first match may win."""
    pairs = list(
        collections.OrderedDict.items(table) if isinstance(table, collections.OrderedDict) else dict.items(table)
    )
    written = walk.state.slots(table)
    default = ""
    if isinstance(table, collections.defaultdict):
        factory = table.default_factory
        default = f" or {walk.text(factory, name)}"
        if (filler := _filler(factory)) is not None:  # Merely reading a missing key adds an entry like this.
            pairs = [(key, item) for key, item in pairs if type(item) is not type(filler[0]) or item != filler[0]]
    entries = [
        # Not a colon, or scrub would take {"reset_password": "account_access"} for a password.
        f"{walk.text(key, name)} -> {walk.text(item, name)}"
        for key, item in pairs
        if not (written and key in written) and not is_key(key, item, in_table=True)
    ]
    return f"{{{', '.join(entries)}}}{default}"


def _filler(factory: Any) -> tuple[object] | None:
    """What a defaultdict's factory gives, where that is known without running the user's code."""
    if any(factory is known for known in _EMPTY_FACTORIES):
        return (factory(),)
    return constant_result(factory.__code__) if hasattr(factory, "__code__") else None


def _order(item: Any, depth: int) -> str:
    if type(item) in ATOMS:
        return repr(item)
    if depth == 0:
        return ""
    if isinstance(item, CONTAINERS):
        inner = [_order(element, depth - 1) for element in items_of(item)]
        return repr(sorted(inner) if isinstance(item, set | frozenset) else inner)
    if isinstance(item, FunctionType):
        held = [*map(scope.contents, item.__closure__ or ()), *(item.__defaults__ or ())]
        return source_of(item.__code__).digest + _order(held, depth - 1)
    if isinstance(item, type | BuiltinFunctionType):
        return item.__qualname__
    if type(item) in PRINTABLE or isinstance(item, re.Pattern | PurePath):
        return str(getattr(item, "pattern", item))
    return type(item).__qualname__ + _order(sorted(scope.attributes(item).items()), depth)
