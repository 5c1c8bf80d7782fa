"""What happens when an object is called, worked out without calling it: what it changes, and which model it uses.

Only code that the call can reach is followed, so an attribute that `__init__` or a setter assigns is still a setting.
"""

import collections
import functools
import inspect
import itertools
from dataclasses import dataclass
from types import BuiltinMethodType, FunctionType, MemberDescriptorType, MethodDescriptorType, MethodType
from typing import Any

import dspy

from tracking.core.fingerprint import scope
from tracking.core.fingerprint.bytecode import names_used
from tracking.core.fingerprint.dspy_parts import asks_model, is_bookkeeping, is_signature
from tracking.core.fingerprint.kinds import ATOMS, CONTAINERS, MUTABLE, is_plumbing, items_of
from tracking.core.fingerprint.origin import is_foreign, is_user_code
from tracking.core.fingerprint.scope import MISSING
from tracking.core.fingerprint.state import State, literal_keys
from tracking.core.fingerprint.uses import ANY, Path, Result, Use, uses_of

_SET_UP = frozenset({"__init__", "__new__", "__post_init__", "model_post_init"})
_NOT_IMPLIED = _SET_UP | {"__setstate__", "__setattr__", "__setitem__", "__delitem__", "__init_subclass__", "__del__"}
_FIRST = "*"
_Bindings = dict[str, list[Any]]


@dataclass(frozen=True)
class _Built:
    """A DSPy module that the code builds as it runs."""


class Run:
    def __init__(self, target: object) -> None:
        self.state = State()
        self.builds_predictor = False
        self.predictors: set[int] = set()
        """Those that the call was seen to reach."""
        self._declared: dict[int, tuple[object, object]] = {}
        self._unpinned: list[Any] = []
        self._borrows = False
        self._seen: dict[tuple[Any, ...], object] = {}
        self._names = {"forward", "aforward"}
        self._waiting: dict[str, list[tuple[Any, bool]]] = {}
        self._tasks: collections.deque[tuple[Any, ...]] = collections.deque([(self._call, target, False)])
        self.complete = True
        while self._tasks:
            action, *arguments = self._tasks.popleft()
            try:
                action(*arguments)
            except Exception:
                self.complete = False

    @property
    def borrows_model(self) -> bool:
        return self._borrows or any(self.lacks_model(predictor) for predictor in self._unpinned)

    def lacks_model(self, predictor: object) -> bool:
        return scope.own_dict(predictor).get("lm") is None and "lm" not in self.state.slots(predictor)

    def is_finished_set_up(self, function: FunctionType) -> bool:
        """Whether this is a constructor that the call doesn't run again."""
        return self.complete and function.__name__ in _SET_UP and not any(key[0] == id(function) for key in self._seen)

    def declared(self, value: Any) -> Any:
        """What the object's `__fingerprint__()` returns, or MISSING."""
        if scope.class_member(type(value), "__fingerprint__") is MISSING:
            return MISSING
        if id(value) not in self._declared:
            self._declared[id(value)] = value, value.__fingerprint__()
        return self._declared[id(value)][1]

    def _first(self, value: object, *key: object) -> bool:
        key = (id(value), *key)
        if key in self._seen:
            return False
        self._seen[key] = value  # Held, so that its id isn't reused.
        return True

    def _later(self, values: list[Any], pinned: bool) -> None:
        self._tasks.extend((self._escape, value, pinned) for value in values if type(value) not in ATOMS)

    def _call(self, callee: Any, pinned: bool, arguments: tuple[list[Any], ...] = (), keywords: Any = None) -> None:
        kind, keywords = type(callee), keywords or {}
        if kind is FunctionType:
            code = callee.__code__
            bound = {**dict(zip(code.co_varnames[: code.co_argcount], arguments, strict=False)), **keywords}
            if code.co_flags & inspect.CO_VARARGS and arguments:
                bound[_FIRST] = arguments[0]
            if self._first(callee, pinned, *((name, *map(id, values)) for name, values in bound.items() if values)):
                self._tasks.append((self._follow, callee, pinned, bound))
        elif kind in (MethodType, BuiltinMethodType):
            self._call_method(callee, pinned, arguments, keywords)
        elif issubclass(kind, functools.partial):
            given = {name: [value] for name, value in callee.keywords.items()}
            self._later([*callee.args, *callee.keywords.values()], pinned)
            self._call(callee.func, pinned, (*([item] for item in callee.args), *arguments), given | keywords)
        elif kind is _Built:
            self._borrows |= not pinned
        elif issubclass(kind, type):
            self._construct(callee, pinned)
        elif is_user_code(kind) and self.declared(callee) is MISSING:
            entries = ["__call__"]
            if isinstance(callee, dspy.Module) and not is_user_code(scope.class_member(kind, "__call__")):
                entries = ["forward", "aforward"]
            for name in entries:
                for method in self._attribute(callee, name, pinned):
                    self._call(method, pinned, arguments, keywords)
        else:
            self._escape(callee, pinned)
            if is_user_code(wrapped := scope.own_dict(callee).get("__wrapped__")):
                self._call(wrapped, pinned, arguments, keywords)
            elif is_foreign(kind) and type(method := scope.class_member(kind, "__call__")) is FunctionType:
                self._call(method, pinned, ([callee],))

    def _call_method(self, method: Any, pinned: bool, arguments: tuple[list[Any], ...], keywords: Any) -> None:
        owner, function = method.__self__, getattr(method, "__func__", None)
        if is_user_code(function) or is_user_code(getattr(function, "__wrapped__", None)):
            self._call(function, pinned, ([owner], *arguments), keywords)
            self._call(getattr(function, "__wrapped__", None), pinned, ([owner], *arguments), keywords)
            return
        self.state.call(getattr(method, "__name__", ""), owner, arguments[0] if arguments else [])
        if isinstance(owner, dspy.Module) and method.__name__ == "set_lm":
            for predictor in owner.predictors():
                self.state.assign(predictor, "lm")
        elif not scope.is_module(owner):
            self._later([owner], pinned)
            if type(function) is FunctionType and is_foreign(type(owner)) and not isinstance(owner, MUTABLE):
                self._call(function, pinned, ([owner],))

    def _construct(self, cls: type, pinned: bool) -> None:
        if asks_model(cls):
            self.builds_predictor = True
        if is_user_code(cls) and not is_signature(cls) and self._first(cls, "built", pinned):
            self._offer_methods(cls, None, pinned)

    def _follow(self, function: FunctionType, pinned: bool, bound: _Bindings) -> None:
        own = is_user_code(function)
        uses = uses_of(function.__code__)
        if own:
            for name in names_used(function) - self._names:
                self._names.add(name)
                self._tasks.extend((self._call, *entry) for entry in self._waiting.pop(name, ()))
        else:  # A library's globals and imports count by its version.
            uses = tuple(use for use in uses if use.path[0] in ("cell", "parameter"))
        # `judge = dspy.Predict(...)` followed by `judge.set_lm(...)` or `judge.lm = ...`.
        setting = (use for use in uses if (use.kind, use.path[-1]) in (("call", "set_lm"), ("assign", "lm")))
        given = [use.path[:-1] for use in setting if type(use.path[-2]) is Result]
        for use in uses:
            safe = pinned or use.pinned or any(use.path[: len(path)] == path for path in given)
            if use.path[:2] == ("global", "super") and function.__code__.co_argcount:
                self._later(bound.get(function.__code__.co_varnames[0], []), safe)
            elif use.kind != "bind":
                self._apply(function, use, safe, bound)

    def _apply(self, function: FunctionType, use: Use, pinned: bool, bound: _Bindings) -> None:
        def resolve(path: Path | None, writing: bool = False) -> list[Any]:
            if path is None:
                return []
            values = (bound.get(path[1]) if path[0] == "parameter" else None) or [scope.root(function, path)]
            for step in path[2:]:
                if not (values := [value for value in values if value is not MISSING]):
                    break
                if writing:
                    self.state.pass_through(values, step)
                values = [found for value in values for found in self._step(value, step, pinned)]
            return [value for value in values if value is not MISSING]

        path = use.path
        if use.kind == "read" and path[0] == "cell" and _FIRST in bound:
            for value in resolve(path):  # A decorator's wrapper hands `self` on inside *args.
                if type(value) is FunctionType:
                    self._call(value, pinned, (bound[_FIRST],))
        if use.kind == "read":
            self._later(resolve(path), pinned)
        elif use.kind == "change":
            for value in resolve(path):
                self.state.change(value)
        elif use.kind == "call" and (keys := literal_keys(use)) and (tables := _dicts(resolve(path[:-1], True))):
            for table, key in itertools.product(tables, keys):
                self.state.assign(table, key)
        elif use.kind == "call":
            if callees := resolve(path, self.state.is_changing_method(path[-1])):
                arguments = tuple(_objects(resolve(argument)) for argument in use.arguments)
                keywords = {name: resolve(argument) for name, argument in use.keywords.items()}
                for callee in callees:
                    self._call(callee, pinned or _is_given_model(callee, keywords), arguments, keywords)
        elif len(path) == 2:
            self.state.assign(function.__globals__ if path[0] == "global" else scope.cells(function)[path[1]], path[1])
        else:
            for holder in resolve(path[:-1], True):
                if setter := self.state.write(holder, use, function):
                    self._call(setter, pinned, ([holder],))

    def _step(self, value: Any, step: Any, pinned: bool) -> list[Any]:
        if type(value) is _Built:
            return [] if type(step) is Result else [value]
        if type(step) is Result:
            return [_Built()] if isinstance(value, type) and asks_model(value) else []
        if value is dspy.settings:
            self._borrows |= not pinned and step in ("lm", ("lm",))
            return []
        if isinstance(step, str):
            return self._attribute(value, step, pinned)
        if not isinstance(value, CONTAINERS):
            self._later([value], pinned)
            return []
        if self.state.changes(value):
            return []
        if step is not ANY and isinstance(value, dict):
            return [dict.get(value, step[0], MISSING)]
        items = items_of(value)
        if step is not ANY and isinstance(step[0], int):
            return items[step[0] :][:1]
        return [item for item in items if type(item) not in ATOMS]

    def _attribute(self, value: Any, name: str, pinned: bool) -> list[Any]:
        if scope.is_module(value):
            return [scope.module_member(value, name)]
        if name == "__class__":
            return [type(value)]
        if name == "__dict__":
            self._later([value], pinned)
            return []
        on_class = issubclass(type(value), type)
        if not on_class and name in (held := scope.own_dict(value)):
            return [held[name]]
        cls = value if on_class else type(value)
        member = scope.class_member(cls, name)
        kind = type(member)
        if kind in (staticmethod, classmethod):
            return [member.__func__ if kind is staticmethod else MethodType(member.__func__, cls)]
        if on_class or type(value) in ATOMS:
            return [member]
        if kind in (property, functools.cached_property):
            self._call(MethodType(member.fget if kind is property else member.func, value), pinned)
            return [] if kind is property else [scope.own_dict(value).get(name, MISSING)]
        if member is MISSING or kind is MemberDescriptorType:
            if (
                member is MISSING
                and name not in ("forward", "aforward")
                and is_user_code(scope.class_member(cls, "__getattr__"))
            ):
                self._later([value], pinned)
            return [scope.attributes(value).get(name, MISSING)]
        if kind is FunctionType or "__wrapped__" in scope.own_dict(member):
            return [MethodType(member, value)]
        # Without the class as well, __get__ crashes Python 3.11 on some built-in methods.
        return [member.__get__(value, cls) if kind is MethodDescriptorType else member]

    def _escape(self, value: Any, pinned: bool) -> None:
        """The value goes where it can't be followed, so anything in it may be called."""
        kind = type(value)
        if kind in ATOMS or value is MISSING or is_plumbing(kind) or not self._first(value, "escaped", pinned):
            return
        if kind in (FunctionType, MethodType, BuiltinMethodType, _Built) or issubclass(kind, functools.partial | type):
            self._call(value, pinned)
            self._borrows |= not pinned and issubclass(kind, type) and asks_model(value)
        elif scope.is_module(value):
            if is_user_code(value):
                self._later([item for name, item in vars(value).items() if name in self._names], pinned)
        elif (declared := self.declared(value)) is not MISSING:
            self._later([declared], pinned)
        elif not isinstance(value, dspy.BaseLM) and value is not dspy.settings and not self.state.changes(value):
            if isinstance(value, CONTAINERS):
                self._later(items_of(value), pinned)
            if kind not in CONTAINERS:
                self._escape_instance(value, pinned)

    def _escape_instance(self, value: Any, pinned: bool) -> None:
        kind, held = type(value), scope.attributes(value)
        if isinstance(value, dspy.Module):
            held = {name: item for name, item in held.items() if not is_bookkeeping(name, item)}
            if isinstance(value, dspy.Predict):
                self.predictors.add(id(value))
                self._unpinned += [] if pinned else [value]
                held.pop("demos", None)
            elif not is_user_code(kind) and "Predict" in names_used(scope.class_member(kind, "forward")):
                self._borrows |= not pinned  # dspy.Refine builds its critic as it runs.
        if is_user_code(kind):
            self._offer_methods(kind, value, pinned)
        self._later([item for item in held.values() if not is_foreign(kind) or callable(item)], pinned)

    def _offer_methods(self, cls: type, instance: object, pinned: bool) -> None:
        """Follow each method that running code names, now or when such code is met."""
        for base in filter(is_user_code, cls.__mro__):
            for name, member in scope.members(base).items():
                owner = cls if type(member) is classmethod else None if type(member) is staticmethod else instance
                if type(member) in (classmethod, staticmethod, property):
                    member = member.fget if type(member) is property else member.__func__
                if not callable(member) or isinstance(member, type) or (name in _NOT_IMPLIED and instance is not None):
                    continue
                method = member if owner is None or type(member) is not FunctionType else MethodType(member, owner)
                if name in self._names or name.startswith("__"):
                    self._tasks.append((self._call, method, pinned))
                else:
                    self._waiting.setdefault(name, []).append((method, pinned))


def _objects(values: list[Any]) -> list[Any]:
    return [value for value in values if type(value) not in ATOMS]


def _dicts(values: list[Any]) -> list[Any]:
    return [value for value in values if isinstance(value, dict)]


def _is_given_model(callee: object, keywords: _Bindings) -> bool:
    """Whether the call is `judge(..., lm=model)`."""
    takes_one = type(callee) in (_Built, dspy.Predict, dspy.ChainOfThought)
    return takes_one and "lm" in keywords and not any(model is None for model in keywords["lm"])
