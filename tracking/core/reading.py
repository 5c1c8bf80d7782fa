"""The one reader: rows from a file or from memory, as plain dicts that know where they came from."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tracking.core.cells import converter, plain_row
from tracking.core.errors import DataError, suggest
from tracking.core.formats import read_file
from tracking.core.headers import column_name, rename_columns

__all__ = ["Rows", "column_name", "read_rows"]


@dataclass(frozen=True)
class Rows:
    """Rows, with what a message needs to point at one of them."""

    rows: list[dict[str, Any]] = field(repr=False)
    origin: str = ""
    """The file's name, or "" for rows from memory."""
    lines: Sequence[int] = field(default=(), repr=False)
    """Each row's line in a text file, or its row number elsewhere, from 1."""
    inputs: tuple[str, ...] | None = None
    """The input keys that `dspy.Example`s carried, sorted."""
    unit: str = "row"
    """What `lines` counts: "line" or "row"."""
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """How the file spells each column."""

    def line(self, index: int) -> int:
        return self.lines[index] if self.lines else index + 1

    def where(self, index: int) -> str:
        """The place of `rows[index]`, such as "train.csv line 12" or "row 11"."""
        return f"{self.origin} {self.unit} {self.line(index)}".lstrip()


def read_rows(source: Any, *, types: Mapping[str, Any] | None = None, fields: Sequence[str] = ()) -> Rows:
    """Read a path, an iterable of `dspy.Example`s or dicts, a DataFrame or a Hugging Face dataset.

    Every row must have `fields`, which also locate the header under a title. `types` maps a column to int, float,
    bool, str, "json", one of those names, or an Enum class. A file's columns are named by `column_name`, except
    that a name in `fields` or `types` keeps the caller's spelling.
    """
    converters = {name: converter(name, kind) for name, kind in (types or {}).items()}
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        records, lines, unit = read_file(path, fields or list(converters))
        records, headers = rename_columns(records, [*fields, *converters], path.name)
        found = Rows(records, path.name, lines, unit=unit, headers=headers)
    else:
        found = _from_memory(source)

    rows = []
    needed = set(fields)
    for index, record in enumerate(found.rows):
        try:
            row = plain_row(record)
            for name, convert in converters.items():
                if name in row:
                    row[name] = convert(row[name])
        except DataError as error:
            raise DataError(f"{_sentence(found, index)}: {error}") from None
        if not needed <= row.keys():
            _require_columns(found, fields)
            missing = next(name for name in fields if name not in row)
            raise DataError(f"{_sentence(found, index)} has no {missing!r}, which other rows have. Add it.")
        rows.append(row)
    if rows:
        _require_columns(found, list(converters))
    return replace(found, rows=rows)


def _sentence(found: Rows, index: int) -> str:
    return found.where(index) if found.origin else found.where(index).capitalize()


def _require_columns(found: Rows, names: Sequence[str]) -> None:
    for name in names:
        if not any(name in row for row in found.rows):
            known = list(dict.fromkeys(str(key) for row in found.rows for key in row))
            raise DataError(f"{found.origin or 'The data'} has no column {name!r}. {suggest(name, known)}")


def _from_memory(source: Any) -> Rows:
    # An Example can only exist once DSPy is imported, and importing it takes seconds.
    example = getattr(sys.modules.get("dspy.primitives.example"), "Example", ())
    rows: list[dict[str, Any]] = []
    inputs: frozenset[str] | None = None
    declared_at = 0
    for number, item in enumerate(_items(source, example), 1):
        if type(item) is dict:
            rows.append(item)
            continue
        if not isinstance(item, Mapping) and not isinstance(item, example):
            raise DataError(f"Row {number} is a {type(item).__name__}. Give each row as a dspy.Example or a dict.")
        rows.append(dict(item.items()))
        if isinstance(item, example) and (keys := item._input_keys):
            if inputs is None:
                inputs, declared_at = frozenset(keys), number
            elif inputs != set(keys):
                raise DataError(
                    f"Row {declared_at} has the inputs {sorted(inputs)}, but row {number} has {sorted(keys)}. "
                    "Call with_inputs() with the same names on every example."
                )
    return Rows(rows, lines=range(1, len(rows) + 1), inputs=tuple(sorted(inputs)) if inputs else None)


def _items(source: Any, example: Any) -> Iterator[Any]:
    if isinstance(source, (Mapping, bytes, example)):
        raise DataError(
            f"Expected rows, but got one {type(source).__name__}. Pass a list of rows, or pick one split of it."
        )
    if hasattr(source, "columns") and hasattr(source, "to_dict") and hasattr(source, "iloc"):
        if not source.columns.is_unique:
            repeated = source.columns[source.columns.duplicated()][0]
            raise DataError(f"The DataFrame has two columns named {repeated!r}. Rename or drop one.")
        return iter(source.to_dict("records"))
    # Polars frames and Arrow tables iterate over their columns.
    for method in ("to_dicts", "to_pylist"):
        if hasattr(source, method):
            return iter(getattr(source, method)())
    if isinstance(source, Iterable) or hasattr(source, "__getitem__"):
        return iter(source)
    raise DataError(
        f"Can't read rows from a {type(source).__name__}. "
        "Pass a path, a list of dspy.Example or dicts, a DataFrame or a Hugging Face dataset."
    )
