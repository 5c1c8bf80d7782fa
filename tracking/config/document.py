"""Reading YAML and `--set` overrides into plain values, remembering where each one came from."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from tracking.core.documents import printable
from tracking.core.errors import ConfigError, suggest
from tracking.core.secrets import scrub

Key = tuple[str | int, ...]

MAX_BYTES = 1_000_000
MAX_DEPTH = 30
MAX_VALUES = 20_000
# Holds a section's short form (`model: NAME`) once an override has added a key beside it.
SHORT_FORM = ""

_NULL = ("", "~", "null", "Null", "NULL")
_ODD_SPACE = re.compile(r" *([\w.]+:)?[\t\xa0]")
_INTEGER = re.compile(r"[-+]?(0|[1-9][0-9]{0,99})")
_FLOAT = re.compile(r"[-+]?(((0|[1-9][0-9]*)\.[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?|[0-9]+[eE][-+]?[0-9]+)")


class Unquoted(str):
    """A scalar as it was typed. Whether `1.10` or `no` is text is up to the setting that receives it."""


def resolve(value: Any) -> Any:
    """A value for a setting of unknown type: unquoted numbers, `true` and `false` convert, and the rest is text."""
    if type(value) is dict:
        return {key: resolve(item) for key, item in value.items()}
    if type(value) is list:
        return [resolve(item) for item in value]
    if not isinstance(value, Unquoted):
        return value
    if value.lower() in ("true", "false"):
        return value.lower() == "true"
    if _INTEGER.fullmatch(value):
        return int(value)
    return float(value) if _FLOAT.fullmatch(value) else str(value)


class _Loader(yaml.BaseLoader):
    depth = 0

    def compose_node(self, parent: Any, index: Any) -> Any:
        event = self.peek_event()
        if getattr(event, "tag", None):
            raise _refusal("tags (!name) are not supported; quote a value to make it text", event)
        # PyYAML recurses, so depth has to be refused while parsing.
        if self.depth > MAX_DEPTH:
            raise _refusal(f"values are nested more than {MAX_DEPTH} deep", event)
        self.depth += 1
        node = super().compose_node(parent, index)
        self.depth -= 1
        return node


def _refusal(problem: str, where: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=where.start_mark)


def _odd_spaces(text: str | bytes) -> str:
    """A likely cause of a syntax error that no editor shows. Text pasted from a web page often has one."""
    lines = (text if isinstance(text, str) else text.decode(errors="replace")).splitlines()
    odd = next((number for number, line in enumerate(lines, 1) if _ODD_SPACE.match(line)), None)
    return f" Line {odd} has a tab or a no-break space where YAML needs plain spaces." if odd else ""


class Document:
    """A file's values after overrides. `repeats` lists the keys that were given twice, with both lines."""

    def __init__(self, path: Path, overrides: Sequence[str] = ()) -> None:
        self.path = path
        self.folder = path.resolve().parent
        self.repeats: list[tuple[Key, int, int]] = []
        self._lines: dict[Key, int] = {}
        self._overridden: list[Key] = []
        self._values_left, self._text_left = MAX_VALUES, 4 * MAX_BYTES
        self.values: dict[str, Any] = self._parse(self._read(), (), str(path))
        if not isinstance(self.values, dict):
            raise ConfigError(f"{path} must hold sections such as `experiment:`, `data:` and `model:`.")
        for override in overrides:
            self._override(override)

    def line(self, key: Key) -> int | None:
        """The line of a key, or of the nearest section around it. None if `--set` gave it."""
        if any(key[: len(given)] == given for given in self._overridden):
            return None
        while key and key not in self._lines:
            if any(given[: len(key)] == key for given in self._overridden):
                return None
            key = key[:-1]
        return self._lines.get(key, 1)

    def locate(self, name: str, key: Key) -> Path:
        """A path relative to the file. One typed in `--set` may also be relative to the working directory."""
        path = Path(name).expanduser()
        if self.line(key) is None and not (self.folder / path).exists():
            return path.resolve()
        return (self.folder / path).resolve()

    def require_file(self, path: Path) -> None:
        if not path.is_file():
            beside = sorted({other.name for at in (path.parent, self.folder) for other in at.glob(f"*{path.suffix}")})
            raise ConfigError(f"There is no file {path}. {suggest(path.name, beside[:50]) if beside else ''}".strip())

    def _read(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as error:
            raise ConfigError(f"Can't read {self.path}: {error.strerror}.") from None
        if len(content) > MAX_BYTES:
            raise ConfigError(f"{self.path} is larger than {MAX_BYTES:,} bytes. Keep rows in a data file.")
        return content

    def _parse(self, text: str | bytes, key: Key, source: str) -> Any:
        # PyYAML's own message quotes the line, which may hold a key.
        try:
            node = yaml.compose(text, _Loader)
            return None if node is None else self._convert(node, key)
        except yaml.MarkedYAMLError as error:
            line = f", line {error.problem_mark.line + 1}" if error.problem_mark and not key else ""
            context = f" ({error.context}, line {error.context_mark.line + 1})" if error.context_mark else ""
            advice = " To give it as text, put it in quotes that the shell keeps." if key else _odd_spaces(text)
            raise ConfigError(printable(scrub(f"{source}{line}: {error.problem}{context}.{advice}"))) from None
        except yaml.YAMLError:
            raise ConfigError(f"{source} holds bytes that are not text. Save it as UTF-8.") from None

    def _convert(self, node: yaml.Node, key: Key, depth: int = 0) -> Any:
        self._values_left -= 1
        self._text_left -= len(node.value)
        if self._values_left < 0 or self._text_left < 0:
            raise _refusal(f"with its aliases expanded, the file is too large (at most {MAX_VALUES:,} values)", node)
        if depth > MAX_DEPTH:
            raise _refusal(f"values are nested more than {MAX_DEPTH} deep, or an alias holds itself", node)
        if isinstance(node, yaml.ScalarNode):
            return node.value if node.style else None if node.value in _NULL else Unquoted(node.value)
        if isinstance(node, yaml.MappingNode):
            return self._mapping(node, key, depth)
        for index, item in enumerate(node.value):
            self._lines[*key, index] = item.start_mark.line + 1
        return [self._convert(item, (*key, index), depth + 1) for index, item in enumerate(node.value)]

    def _mapping(self, node: yaml.Node, key: Key, depth: int) -> dict[str, Any]:
        values: dict[str, Any] = {}
        seen: dict[str, int] = {}
        # Merged entries go first, so that the mapping's own entries replace them.
        for name, item in sorted(node.value, key=lambda pair: pair[0].value != "<<"):
            if not isinstance(name, yaml.ScalarNode) or not name.value:
                raise _refusal("a key must be a name", name)
            line = name.start_mark.line + 1
            if name.value in seen:
                self.repeats.append(((*key, name.value), seen[name.value], line))
                continue
            seen[name.value] = line
            if name.value != "<<":
                self._lines[*key, name.value] = line
                values[name.value] = self._convert(item, (*key, name.value), depth + 1)
                continue
            for source in reversed(item.value) if isinstance(item, yaml.SequenceNode) else [item]:
                if not isinstance(source, yaml.MappingNode):
                    raise _refusal("`<<` merges mappings only", name)
                values.update(self._convert(source, key, depth + 1))
        return values

    def _override(self, override: str) -> None:
        dotted, equals, text = override.partition("=")
        names = dotted.strip().split(".")
        if not equals or not all(names) or len(names) > MAX_DEPTH:
            raise ConfigError("--set takes KEY=VALUE, such as --set optimizer.compile.num_trials=10.")
        key: Key = ()
        holder: Any = self.values
        for position, name in enumerate(names, 1):
            step: Any = name
            if isinstance(holder, list):
                if name not in map(str, range(len(holder))):
                    listed = ".".join(map(str, key))
                    raise ConfigError(f"--set {dotted}: {listed} is a list of {len(holder)}, numbered from 0.")
                step = int(name)
            key = (*key, step)
            if position == len(names):
                holder[step] = self._override_value(text.strip(), key, dotted)
                break
            inner = holder[step] if isinstance(holder, list) else holder.get(step)
            if not isinstance(inner, dict | list):
                holder[step] = {} if inner is None else {SHORT_FORM: inner}
            holder = holder[step]
        self._overridden.append(key)

    def _override_value(self, text: str, key: Key, dotted: str) -> Any:
        # As YAML, `text -> label: int` would be a mapping and ` #1` a comment.
        if text.startswith(("[", "{", '"', "'")):
            return self._parse(text, key, f"--set {dotted}")
        return None if text in _NULL else Unquoted(text)
