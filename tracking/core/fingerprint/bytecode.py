"""Compiled code as text that says nothing of files, lines or docstrings."""

import bisect
import dis
import functools
import inspect
from collections.abc import Collection, Iterator
from types import CodeType
from typing import Any

from tracking.core.secrets import REDACTED

JUMPS = frozenset(dis.hasjrel + dis.hasjabs)
_PADDING = frozenset({"NOP", "EXTENDED_ARG", "RESUME", "NOT_TAKEN"})
_FLAGS = (
    inspect.CO_VARARGS
    | inspect.CO_VARKEYWORDS
    | inspect.CO_GENERATOR
    | inspect.CO_COROUTINE
    | inspect.CO_ASYNC_GENERATOR
)


def names_used(function: Any) -> frozenset[str]:
    """The attribute and global names in a function's code, nested code included."""
    code = getattr(function, "__code__", None)
    return _names(code) if isinstance(code, CodeType) else frozenset()


@functools.lru_cache(maxsize=8192)
def _names(code: CodeType) -> frozenset[str]:
    return frozenset(name for inner in nested_code(code) for name in inner.co_names)


def nested_code(code: CodeType) -> Iterator[CodeType]:
    """`code` and all the code defined inside it."""
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from nested_code(constant)


def handlers(code: CodeType) -> list[Any]:
    """The exception table: `start`, `end`, `target`, `depth` and `lasti` of each protected range."""
    return list(vars(dis.Bytecode(code))["exception_entries"])


def constant_result(code: CodeType) -> tuple[object] | None:
    """The constant that the code returns, in a 1-tuple, if that is all it does."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in {*_PADDING, "RETURN_VALUE"}]
    constant = len(steps) == 1 and steps[0].opname in ("LOAD_CONST", "RETURN_CONST", "LOAD_SMALL_INT")
    return (steps[0].argval,) if constant else None


def listing(code: CodeType, hidden: Collection[str] = ()) -> str:
    """The instructions, one a line, with the string constants in `hidden` redacted."""
    steps = [step for step in dis.get_instructions(code) if step.opname not in _PADDING]
    position = functools.partial(bisect.bisect_left, [step.offset for step in steps])
    counts = (code.co_posonlyargcount, code.co_argcount, code.co_kwonlyargcount, code.co_flags & _FLAGS)
    lines = [f"arguments {code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]} {counts}"]
    for step in steps:
        if step.opname == "STORE_NAME" and step.argval in ("__qualname__", "__firstlineno__"):
            lines.pop()
        elif step.opcode in JUMPS:
            lines.append(f"{step.opname} {position(step.argval)}")
        elif step.opcode in dis.hasconst:
            lines.append(f"{step.opname} {_constant(code.co_consts[step.arg or 0], hidden)}")
        else:
            lines.append(f"{step.opname} {step.argrepr or ('' if step.arg is None else step.arg)}".rstrip())
    for entry in handlers(code):
        if position(entry.start) < position(entry.end):
            lines.append(f"try {position(entry.start)} {position(entry.end)} {position(entry.target)}")
    return "\n".join(lines)


def _constant(value: object, hidden: Collection[str]) -> str:
    if isinstance(value, CodeType):
        return f"code\n{listing(value, hidden)}".replace("\n", "\n    ")
    if isinstance(value, tuple):
        return f"({', '.join(_constant(item, hidden) for item in value)})"
    if isinstance(value, frozenset):
        return f"{{{', '.join(sorted(_constant(item, hidden) for item in value))}}}"
    return REDACTED if isinstance(value, str) and value in hidden else repr(value)
