"""The source of a function, accepted only if it compiles to the code that runs."""

import __future__

import ast
import functools
import linecache
import sys
import textwrap
import threading
import tokenize
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from types import CodeType

from tracking.core.fingerprint.bytecode import listing, nested_code
from tracking.core.fingerprint.keys import is_key
from tracking.core.fingerprint.record import sha256
from tracking.core.fingerprint.syntax import Definition, canonical, keys_in, seeds
from tracking.core.fingerprint.uses import uses_of
from tracking.core.secrets import REDACTED, scrub

_parsing = threading.RLock()
_Definitions = dict[tuple[str, int], list[Definition]]


@dataclass(frozen=True)
class Source:
    digest: str
    text: str
    code: CodeType
    """The code as written, without what pytest adds to assertions."""
    seeds: dict[str, str]
    """The literals that the module's variables start from, by name."""


def source_of(code: CodeType) -> Source:
    with _parsing:
        while True:
            try:
                return _source_of(code, code.co_filename)  # Equal code objects can come from different files.
            except SystemError as error:
                # CPython 3.11 has one depth counter for all threads' syntax trees, and says so when two collide.
                if "recursion depth mismatch" not in str(error):
                    raise


@functools.lru_cache(maxsize=8192)
def _source_of(code: CodeType, file: str) -> Source:
    for text in _texts(file):
        try:
            if found := _find(code, text):
                return found
        except (SyntaxError, ValueError, RecursionError):
            continue
    named = [pair for use in uses_of(code) for pair in use.keywords.items()]
    keys = {path[1] for name, path in named if path and path[0] == "constant" and is_key(name, path[1])}
    text = scrub(listing(code, keys))
    version = f"{sys.version_info.major}.{sys.version_info.minor}"
    return Source(sha256(text), f"# No source matches the running code. Python {version} bytecode:\n{text}", code, {})


def _texts(file: str) -> Iterator[str]:
    # Notebook cells exist only in linecache, which may also hold a file as it was before an edit.
    yield "".join(linecache.getlines(file))
    try:
        with tokenize.open(file) as stream:
            text = stream.read()
    except (OSError, SyntaxError, ValueError):
        return
    yield text


def _find(code: CodeType, text: str) -> Source | None:
    flags = code.co_flags & __future__.annotations.compiler_flag
    rewritten = any("@pytest_ar" in inner.co_names for inner in nested_code(code))
    wanted = listing(code)
    # Notebooks compile a cell one statement at a time, and that changes how calls on imported modules compile.
    for mode in ("pytest",) if rewritten else ("file", "statements"):
        named = [other for other in _compile(text, flags, mode) if other.co_name == code.co_name]
        for other in sorted(named, key=lambda other: (other != code, abs(other.co_firstlineno - code.co_firstlineno))):
            if listing(other) == wanted and (node := _node(other, text)):
                if rewritten:
                    plain = (item for item in _compile(text, flags, "file") if item.co_name == code.co_name)
                    code = next((item for item in plain if _node(item, text) is node), code)
                keys = keys_in(node)
                return Source(sha256(scrub(canonical(node, keys))), _segment(text, node, keys), code, _parse(text)[1])
    return None


@functools.lru_cache(maxsize=32)
def _compile(text: str, flags: int, mode: str) -> list[CodeType]:
    flags |= ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
    with warnings.catch_warnings(action="ignore"):  # The user saw these when the file was imported.
        tree = ast.parse(text)
        if mode == "pytest" and (rewriter := sys.modules.get("_pytest.assertion.rewrite")):
            rewriter.rewrite_asserts(tree, text.encode())
        trees = [ast.Module([statement], []) for statement in tree.body] if mode == "statements" else [tree]
        return [code for tree in trees for code in nested_code(compile(tree, "", "exec", flags, dont_inherit=True))]


@functools.lru_cache(maxsize=32)
def _parse(text: str) -> tuple[_Definitions, dict[str, str]]:
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
    definitions: _Definitions = {}
    for node in ast.walk(tree):
        if isinstance(node, Definition):
            definitions.setdefault((getattr(node, "name", "<lambda>"), _first_line(node)), []).append(node)
    return definitions, seeds(tree)


def _first_line(node: Definition) -> int:
    return int(min(item.lineno for item in (node, *getattr(node, "decorator_list", ()))))


def _node(code: CodeType, text: str) -> Definition | None:
    nodes = _parse(text)[0].get((code.co_name, code.co_firstlineno), [])
    if len(nodes) == 1:
        return nodes[0]
    # Several lambdas on one line: ours is the innermost of those whose body holds the most instructions.
    spans = [((a, c or 0), (b, d)) for a, b, c, d in code.co_positions() if a and b and d]

    def held(node: ast.expr) -> int:
        first, last = (node.lineno, node.col_offset), (node.end_lineno or 0, node.end_col_offset or 0)
        return sum(first <= start and end <= last for start, end in spans)

    lambdas = [node for node in reversed(nodes) if isinstance(node, ast.Lambda)]
    best = max(lambdas, key=lambda node: held(node.body), default=None)
    return best if best and held(best.body) else None


def _segment(text: str, node: Definition, keys: set[str]) -> str:
    if isinstance(node, ast.Lambda):
        segment = ast.get_source_segment(text, node) or ""
    else:
        segment = textwrap.dedent("\n".join(text.split("\n")[_first_line(node) - 1 : node.end_lineno]))
    for key in keys:
        for quote in "'\"":
            segment = segment.replace(f"{quote}{key}{quote}", f"{quote}{REDACTED}{quote}")
    return segment
