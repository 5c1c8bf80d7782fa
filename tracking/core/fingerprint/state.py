"""The variables, attributes and containers that code changes as it runs."""

import collections
import sys
from collections.abc import Set
from types import FunctionType
from typing import Any

from tracking.core.fingerprint import scope
from tracking.core.fingerprint.kinds import MUTABLE
from tracking.core.fingerprint.uses import ANY, Use, uses_of

# Not sort or reverse: they leave a table's entries as they are, and the entries must count.
_CHANGING_METHODS = frozenset(
    {
        *("append", "appendleft", "extend", "extendleft", "insert", "add", "update", "setdefault", "subtract"),
        *("pop", "popleft", "popitem", "remove", "discard", "clear", "move_to_end", "rotate", "__setitem__"),
        *("difference_update", "intersection_update", "symmetric_difference_update"),
    }
)
_CHANGE_THEIR_ARGUMENT = frozenset({"heappush", "heappop", "heappushpop", "heapreplace", "insort_left", "insort_right"})
_INDEXERS = ("loc", "iloc", "at", "iat")


class State:
    def __init__(self) -> None:
        self._whole: dict[int, object] = {}
        self._reordered: dict[int, object] = {}
        self._slots: dict[int, tuple[object, set[object]]] = {}
        self.doubtful: set[str] = set()
        """Settings that the code may also fill in by itself."""

    def changes(self, container: object) -> bool:
        return id(container) in self._whole

    def reorders(self, items: object) -> bool:
        """Whether the list is sorted or shuffled in place, so that its entries count and their order doesn't."""
        return id(items) in self._reordered

    def slots(self, holder: object) -> Set[object]:
        """The attribute names or keys of `holder` that are written to."""
        return self._slots[id(holder)][1] if id(holder) in self._slots else frozenset()

    def change(self, value: object) -> None:
        array = getattr(sys.modules.get("numpy"), "ndarray", MUTABLE)
        if isinstance(value, MUTABLE) or isinstance(value, array):  # noqa: SIM101
            self._whole[id(value)] = value

    def call(self, name: str, owner: object, first: list[Any]) -> None:
        """A library's function or method is called, with any of `first` as its first argument."""
        if name in ("sort", "shuffle"):
            lists = [value for value in ([owner] if name == "sort" else first) if isinstance(value, list)]
            self._reordered.update((id(value), value) for value in lists)
        elif name in _CHANGE_THEIR_ARGUMENT:
            for value in first:
                self.change(value)
        elif name in _CHANGING_METHODS and isinstance(owner, MUTABLE):
            self.change(owner)

    def assign(self, holder: object, key: object) -> None:
        self._slots.setdefault(id(holder), (holder, set()))[1].add(key)

    @staticmethod
    def is_changing_method(name: object) -> bool:
        return name in _CHANGING_METHODS

    def pass_through(self, holders: list[Any], step: Any) -> None:
        """A write goes through `holder[step]`, which a defaultdict answers by adding the entry."""
        frame = getattr(sys.modules.get("pandas"), "DataFrame", ())
        for holder in holders:
            if step in _INDEXERS and isinstance(holder, frame):  # `log.loc[len(log)] = ...`
                self._whole[id(holder)] = holder
            if isinstance(holder, collections.defaultdict) and not isinstance(step, str):
                self._item(holder, step)

    def write(self, holder: object, use: Use, function: FunctionType) -> Any:
        """An attribute or item is assigned. Gives the method that does it, if there is one."""
        step = use.path[-1]
        if not isinstance(step, str):
            setter = scope.class_member(type(holder), "__setitem__")
            self._item(holder, step)
            return setter if type(setter) is FunctionType else None
        if type(member := scope.class_member(type(holder), step)) is property:
            return member.fset
        if use.kind == "assign" and _is_setting(holder, use, function):
            self.doubtful.add(f"{type(holder).__name__}.{step}")
        else:
            self.assign(scope.own_dict(holder) if scope.is_module(holder) else holder, step)
        return None

    def _item(self, holder: object, step: Any) -> None:
        if step is not ANY and isinstance(holder, dict | list):
            self.assign(holder, step[0])
        else:
            self.change(holder)


def literal_keys(call: Use) -> list[object]:
    """The only entries that `table.setdefault("name", ...)`, `.pop("name")` or `.update(name=...)` can change."""
    method = call.path[-1] if len(call.path) > 2 else None
    if method == "update" and not call.arguments:
        return list(call.keywords)
    first = call.arguments[0] if call.arguments and method in ("setdefault", "pop") else None
    return [first[1]] if first and first[0] == "constant" else []


def _is_setting(holder: object, write: Use, function: FunctionType) -> bool:
    """Whether it is `if self.limit is None: self.limit = 3`, on an attribute that the constructor is given."""
    constructor = scope.class_member(type(holder), "__init__")
    if type(constructor) is not FunctionType:
        return False
    given = any(
        use.kind == "assign" and use.path[2:] == write.path[-1:] and (use.arguments[0] or ("",))[0] == "parameter"
        for use in uses_of(constructor.__code__)
    )
    return given and any(use.kind == "read" and use.path == write.path for use in uses_of(function.__code__))
