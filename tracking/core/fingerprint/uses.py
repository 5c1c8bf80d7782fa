"""What a function does with the names that it can see: reads, calls and writes, found in its bytecode.

Bytecode, because there may be no source. One pass follows the stack, with a path such as `self.cache[...]` in place
of each value. Whatever it loses track of counts as read, which errs towards covering more.
"""

import dis
import functools
import sys
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, Literal

from tracking.core.fingerprint.bytecode import JUMPS, handlers

# A root ("global", "cell", "parameter", "import" or "constant"), its name or value, and then steps: an attribute's
# name, a literal key in a 1-tuple, ANY or a Result.
Path = tuple[Any, ...]
ANY = ...
Kind = Literal["read", "bind", "call", "assign", "update", "change"]

_IGNORED = ("NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "MAKE_CELL", "COPY_FREE_VARS", "NOT_TAKEN", "GET_ITER")
_NO_RESULT: tuple[str, ...] = (
    "POP_",
    "JUMP",
    "STORE_",
    "DELETE_",
    "LIST_APPEND",
    "LIST_EXTEND",
    "SET_ADD",
    "SET_UPDATE",
    "MAP_ADD",
)
_NO_RESULT += ("DICT_", "END_FOR", "RETURN_VALUE", "RAISE", "RERAISE")
_NO_OPERAND = ("LOAD_", "PUSH_")
_ENDS = ("RETURN_VALUE", "RETURN_CONST", "RAISE_VARARGS", "RERAISE", "JUMP_FORWARD", "JUMP_BACKWARD")


@dataclass(frozen=True)
class Result:
    """What one call returns."""

    call: int


@dataclass(frozen=True)
class Use:
    """`bind` gives a path a local name; `update` assigns a computed value (`n += 1`); `change` works in place."""

    kind: Kind
    path: Path
    pinned: bool
    """Whether it happens under `dspy.context(lm=...)`."""
    arguments: tuple[Path | None, ...] = ()
    keywords: dict[str, Path | None] = field(default_factory=dict)


@dataclass
class _Value:
    path: Path | None = None
    pinned: bool = False
    accounted: bool = False
    pins: bool = False
    computed: bool = False


@functools.lru_cache(maxsize=8192)
def uses_of(code: CodeType) -> tuple[Use, ...]:
    names: dict[str, Path | None] = {name: ("cell", name) for name in code.co_freevars}
    names.update({name: ("parameter", name) for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]})
    return tuple({repr(use): use for use in _Pass(code, names, False).run()}.values())


class _Pass:
    def __init__(self, code: CodeType, names: dict[str, Path | None], pinned: bool) -> None:
        self.code, self.names, self.always_pinned = code, names, pinned
        self.stack: list[_Value] = []
        self.values: list[_Value] = []
        self.uses: list[Use] = []
        self.nested: list[tuple[CodeType, bool]] = []
        self.keywords: tuple[str, ...] = ()

    def run(self) -> list[Use]:
        stacks: dict[int, list[_Value]] = {}
        protected = {entry.start: entry for entry in handlers(self.code)}
        ended = False
        for step in dis.get_instructions(self.code):
            if ended:
                self.stack = stacks.get(step.offset, [])
            if entry := protected.get(step.offset):
                stacks.setdefault(entry.target, self.stack[: entry.depth] + [_Value()] * (1 + entry.lasti))
            if step.opcode in JUMPS:
                effect = dis.stack_effect(step.opcode, step.arg, jump=True)
                stacks.setdefault(step.argval, self.stack[: len(self.stack) + effect] + [_Value()] * effect)
            if not step.opname.startswith(_IGNORED):
                self.follow(step)
            ended = step.opname.startswith(_ENDS)
        for value in self.values:
            if value.path and not value.accounted and value.path[0] != "constant":
                self.uses.append(Use("read", value.path, value.pinned))
        for code, pinned in self.nested:
            self.uses += _Pass(code, {name: self.names.get(name) for name in code.co_freevars}, pinned).run()
        return self.uses

    @property
    def pinned(self) -> bool:
        # A `with` block keeps its manager's exit on the stack for as long as it lasts.
        return self.always_pinned or any(value.pins for value in self.stack)

    def push(self, path: Path | None = None) -> _Value:
        self.stack.append(_Value(path, self.pinned))
        self.values.append(self.stack[-1])
        return self.stack[-1]

    def pop(self) -> _Value:
        return self.stack.pop() if self.stack else _Value()

    def extend(self, value: _Value, *steps: object) -> Path | None:
        value.accounted = True
        return (*value.path, *steps) if value.path and value.path[0] != "constant" else None

    def note(self, kind: Kind, path: Path | None, *arguments: Path | None) -> None:
        if path:
            self.uses.append(Use(kind, path, self.pinned, arguments))

    def write(self, path: Path | None, value: _Value) -> None:
        self.note("update" if value.computed else "assign", path, value.path)

    def follow(self, step: dis.Instruction) -> None:
        op, argument = step.opname, step.argval
        effect = dis.stack_effect(step.opcode, step.arg, jump=False)
        depth = len(self.stack) + effect
        if op in ("LOAD_CONST", "LOAD_SMALL_INT"):
            if isinstance(argument, CodeType):
                self.nested.append((argument, self.pinned))
            self.push(("constant", argument))
        elif op in ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FROM_DICT_OR_GLOBALS"):
            self.stack = self.stack[: depth - 1] if effect < 1 else self.stack
            if effect == 2 and sys.version_info < (3, 13):  # The empty slot of a call comes first, and later second.
                self.push()
            self.push(("global", argument))
        elif op.startswith(("LOAD_", "STORE_")) and op.endswith("DEREF"):
            self.cell(op, argument, effect)
        elif op.startswith(("LOAD_FAST", "STORE_FAST")) and op != "LOAD_FAST_AND_CLEAR":
            self.local(op, argument)
        elif op in ("LOAD_ATTR", "LOAD_METHOD"):
            self.push(self.extend(self.pop(), argument))
        elif op == "BINARY_SUBSCR" or (op == "BINARY_OP" and step.argrepr == "[]"):
            self.push(self.item())
        elif op == "BINARY_OP":
            _, left = self.pop(), self.pop()
            if step.argrepr.endswith("=") and left.path and left.path[0] != "constant":
                self.note("change", left.path)
            self.push().computed = True
        elif op in ("STORE_GLOBAL", "DELETE_GLOBAL"):
            self.write(("global", argument), self.pop() if op == "STORE_GLOBAL" else _Value())
        elif op in ("STORE_ATTR", "DELETE_ATTR"):
            self.write(self.extend(self.pop(), argument), self.pop() if op == "STORE_ATTR" else _Value())
        elif op in ("STORE_SUBSCR", "DELETE_SUBSCR"):
            self.write(self.item(), self.pop() if op == "STORE_SUBSCR" else _Value())
        elif op == "STORE_SLICE":
            self.pop(), self.pop()
            self.write(self.extend(self.pop(), ANY), self.pop())
        elif op == "CONTAINS_OP":
            table, key = self.pop(), self.pop()
            if table.path and table.path[-1] == "environ":
                self.note("read", self.extend(table, _key(key)))
            self.push()
        elif op == "KW_NAMES":
            self.keywords = self.code.co_consts[step.arg or 0]
        elif op in ("CALL", "CALL_KW"):
            if op == "CALL_KW":
                self.keywords = (self.pop().path or (None, ()))[1]
            return self.call(argument)
        elif op == "IMPORT_NAME":
            members, level = self.pop().path or (None, None), self.pop().path or (None, 0)
            package, *rest = argument.split(".")
            if rest and not members[1]:  # `import a.b` loads a.b and gives a.
                self.note("bind", ("import", argument))
            self.push(("import", "." * level[1] + (argument if members[1] else package)))
        elif op == "IMPORT_FROM" and self.stack:
            self.push(self.extend(self.stack[-1], argument))
        elif op == "FOR_ITER" and self.stack:
            path = self.stack[-1].path
            self.push((*path, ANY) if path and path[0] != "constant" else None)
        elif op == "COPY" and len(self.stack) >= argument:
            self.stack.append(self.stack[-argument])
        elif op == "SWAP" and len(self.stack) >= argument:
            self.stack[-1], self.stack[-argument] = self.stack[-argument], self.stack[-1]
        elif op not in ("BEFORE_WITH", "LOAD_SPECIAL") and not op.startswith(_NO_RESULT + _NO_OPERAND):
            del self.stack[max(0, min(depth, len(self.stack)) - 1) :]
        del self.stack[max(0, depth) :]
        self.stack += [_Value() for _ in range(depth - len(self.stack))]

    def item(self) -> Path | None:
        key = _key(self.pop())
        return self.extend(self.pop(), key)

    def cell(self, op: str, name: str, effect: int) -> None:
        if op != "STORE_DEREF":
            if effect < 1:
                self.pop()
            self.push(self.names.get(name))
        elif self.names.get(name) == ("cell", name):
            self.write(("cell", name), self.pop())
        else:
            self.bind(name)

    def local(self, op: str, names: str | tuple[str, ...]) -> None:
        actions = [word for word in op.split("_") if word in ("LOAD", "STORE")]  # Two may be fused into one.
        for action, name in zip(actions, (names,) if isinstance(names, str) else names, strict=False):
            if action == "STORE":
                self.bind(name)
            else:  # A cell loaded this way is only being handed to nested code.
                self.push(None if name in self.code.co_cellvars + self.code.co_freevars else self.names.get(name))

    def bind(self, name: str) -> None:
        value = self.pop()
        if (former := self.names.get(name)) and former[0] != "constant":
            self.note("read", former)  # On another branch the name may keep it.
        self.names[name] = self.extend(value)
        self.note("bind", self.names[name])

    def call(self, count: int) -> None:
        values = [self.pop() for _ in range(count)][::-1]
        second, first = self.pop(), self.pop()
        names, self.keywords = self.keywords, ()
        positional = values[: count - len(names)]
        keywords = {name: value.path for name, value in zip(names, values[len(positional) :], strict=False)}
        # One slot is empty, except for a comprehension or a decorator, where the second is an argument.
        callee = first if first.path else second
        path = self.extend(callee)
        literal = _key(positional[1]) if len(positional) > 1 else ANY
        if path == ("global", "type") and count == 1:
            self.push(self.extend(values[0], "__class__"))
        elif path == ("global", "getattr") and isinstance(literal, tuple):
            self.push(self.extend(values[0], literal[0]))
        elif path == ("global", "setattr") and isinstance(literal, tuple):
            self.write(self.extend(values[0], literal[0]), values[-1])
            self.push()
        elif path:
            self.uses.append(Use("call", path, self.pinned, tuple(value.path for value in positional), keywords))
            if path[-1] in ("get", "setdefault") and len(path) > 2 and positional:
                self.push((*path[:-1], _key(positional[0])))
            elif path[-1] == "values" and len(path) > 2:
                self.push(path[:-1])
            else:
                self.push((*path, Result(len(self.uses)))).pins = path[-1] == "context" and "lm" in keywords
        else:
            self.push()


def _key(value: _Value) -> object:
    literal = value.path and value.path[0] == "constant" and isinstance(value.path[1], str | int)
    return (value.path[1],) if value.path and literal else ANY
