"""A row's values as plain Python, converted where `types` asks."""

import enum
import json
import math
import re
from collections.abc import Callable, Mapping
from typing import Any

from tracking.core.documents import shorten
from tracking.core.errors import ConfigError, DataError, suggest
from tracking.core.values import MAX_DEPTH

MAX_ROW_CHARACTERS = 100_000_000
TOO_LARGE = f"the row is over the limit of {MAX_ROW_CHARACTERS:,} characters. Store a path in place of the content."
TOO_DEEP = f"a value is nested more than {MAX_DEPTH} levels deep, or contains itself. Flatten it."

_INTEGER = re.compile(r"[+-]?[0-9]+(\.0)?")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def plain_row(record: Mapping[Any, Any]) -> dict[str, Any]:
    """A copy of the row that doesn't depend on its container, without DSPy's bookkeeping fields."""
    row, size = {}, 0
    for name, value in record.items():
        if not isinstance(name, str):
            raise DataError(f"the column name {name!r} is not text. Name the columns.")
        if name.startswith("dspy_"):
            continue
        if type(value) is str:
            size += len(value)
        else:
            value = plain_value(value)
            size += _characters(value)
        row[str(name)] = value
    if size > MAX_ROW_CHARACTERS:
        raise DataError(TOO_LARGE)
    return row


def plain_value(value: Any, depth: int = 1) -> Any:
    """NumPy and pandas values as Python's own, and every kind of missing value as None."""
    kind = type(value)
    if value is None or kind in (str, int, bool):
        return value
    if kind is float:
        return None if math.isnan(value) else value
    if depth > MAX_DEPTH:
        raise DataError(TOO_DEEP)
    if kind in (list, tuple):
        return kind([plain_value(item, depth + 1) for item in value])
    if kind is dict:
        return {key: plain_value(item, depth + 1) for key, item in value.items()}
    if kind.__module__.partition(".")[0] not in ("numpy", "pandas", "torch"):
        return value
    if kind.__name__ in ("NAType", "NaTType"):
        return None
    if hasattr(value, "to_pydatetime"):
        return value.to_pydatetime()
    if getattr(value, "dtype", None) == "datetime64[ns]":
        # At this precision NumPy's tolist() gives integers.
        value = value.astype("datetime64[us]")
    if hasattr(value, "tolist") and type(listed := value.tolist()) is not kind:
        return plain_value(listed, depth)
    return value


def _characters(value: Any) -> int:
    if isinstance(value, str | bytes):
        return len(value)
    if type(value) in (list, tuple, dict):
        return sum(map(_characters, value.values() if type(value) is dict else value))
    return 1


def converter(column: str, kind: Any) -> Callable[[Any], Any]:
    """The function that converts a cell of `column`. An empty cell becomes None, unless it is to be text."""
    convert: Callable[[Any], Any]
    if isinstance(kind, type) and issubclass(kind, enum.Enum):
        convert, wanted = (lambda value: _member(kind, value)), f"one of {[member.value for member in kind]}"
    else:
        name = "json" if kind in (list, dict) else getattr(kind, "__name__", kind)
        if not isinstance(name, str) or name not in _TYPES:
            hint = suggest(str(name), list(_TYPES))
            raise ConfigError(f"Column {column!r} can't be converted to {kind!r}. {hint} An Enum class works too.")
        convert, wanted = _TYPES[name]

    def convert_cell(value: Any) -> Any:
        if value is None or (convert is not _text and isinstance(value, str) and not value.strip()):
            return None
        try:
            return convert(value)
        except RecursionError:
            raise DataError(TOO_DEEP) from None
        except (ValueError, KeyError, OverflowError):
            raise DataError(
                f"{column!r} is {shorten(repr(value))}, which is not {wanted}. Correct it, or change the column's type."
            ) from None

    return convert_cell


def _integer(value: Any) -> int:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    # "1.000" is refused: it is a thousand in much of the world.
    if not _INTEGER.fullmatch(text := str(value).strip()):
        raise ValueError(text)
    return int(text.removesuffix(".0"))


def _number(value: Any) -> float:
    if not isinstance(value, float) and not _NUMBER.fullmatch(str(value).strip()):
        raise ValueError(value)
    return float(value)


def _truth(value: Any) -> bool:
    return _TRUTH[_text(value).strip().lower()]


def _text(value: Any) -> str:
    if isinstance(value, enum.Enum):
        return _text(value.value)
    if isinstance(value, list | tuple | dict | bytes):
        raise ValueError(value)
    # pandas turns a column of integers into floats as soon as one is missing.
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _json(value: Any) -> Any:
    return plain_value(json.loads(value)) if isinstance(value, str) else value


def _member(kind: type[enum.Enum], value: Any) -> enum.Enum:
    if isinstance(value, kind):
        return value
    members = {**kind.__members__, **{_text(member.value): member for member in kind}}
    return members[_text(value).strip()]


_TYPES: dict[str, tuple[Callable[[Any], Any], str]] = {
    "int": (_integer, "a whole number in plain digits"),
    "float": (_number, "a number with a decimal point and no thousands separator"),
    "bool": (_truth, "true, false, yes, no, 1 or 0"),
    "str": (_text, "text"),
    "json": (_json, "JSON"),
}
