"""Finding the header of a table of cells, and naming a file's columns."""

import unicodedata
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import Any

from tracking.core.errors import DataError

HEADER_WITHIN = 50
Line = tuple[int, list[str]]


def column_name(header: str) -> str:
    """The name of a file's column: in lower case, trimmed, with `_` for each run of spaces."""
    return "_".join(unicodedata.normalize("NFC", header).replace("\ufeff", "").lower().split())


def rename_columns(
    records: list[dict[str, Any]], spelled: Sequence[str], origin: str
) -> tuple[list[dict[str, Any]], dict[str, str]]:
    """The records under their column names, and the file's spelling of each name."""
    preferred = {column_name(name): name for name in reversed(spelled)}
    names = {
        header: header if header in spelled else preferred.get(column_name(header), column_name(header))
        for header in dict.fromkeys(chain.from_iterable(records))
    }
    headers = {name: header for header, name in reversed(names.items())}
    if all(header == name for header, name in names.items()):
        return records, headers
    renamed = []
    for record in records:
        renamed.append({names[header]: value for header, value in record.items()})
        if len(renamed[-1]) < len(record):
            first, second, *_ = next(
                alike for name in renamed[-1] if len(alike := [key for key in record if names[key] == name]) > 1
            )
            raise DataError(
                f"{origin} has the columns {first!r} and {second!r}, which differ only in case or spaces. Rename one."
            )
    return renamed, headers


def filled(cells: Sequence[str]) -> int:
    """How many cells hold more than spaces."""
    return sum(bool(cell.strip()) for cell in cells)


def find_header(top: Sequence[Line], fields: Sequence[str]) -> int | None:
    """The position of the first line that names all `fields`."""
    wanted = set(map(column_name, fields))
    found = [at for at, (_, cells) in enumerate(top) if wanted <= set(map(column_name, cells))]
    if len(wanted) == 1 and len(found) > 1:
        first, second = (top[at][1] for at in found[:2])
        # A title may be the very name of the column.
        if first[0].strip() and filled(first) == 1 < filled(second):
            return found[1]
    return found[0] if found else None


def missing_column(tops: Iterable[Sequence[Line]], fields: Sequence[str], origin: str) -> DataError:
    """The error for a table that lacks one of `fields`, given its first lines under each possible reading."""
    wanted = set(map(column_name, fields))

    def likeness(line: Line) -> tuple[int, bool, int, int]:
        names = [column_name(cell) for cell in line[1] if cell.strip()]
        plausible = len(names) > 1 and all(name.isidentifier() for name in names)
        return len(wanted.intersection(names)), plausible, -line[0], len(names)

    number, cells = max(chain.from_iterable(tops), key=likeness)
    known = [column_name(cell)[:60] for cell in cells if cell.strip()]
    name = next(name for name in fields if column_name(name) not in known)
    return DataError(
        f"{origin} has no column {name!r}. Its header seems to be line {number}, with {', '.join(map(repr, known))}. "
        "Name one of these, or add the column."
    )


def to_records(header: Line, body: Iterable[Line], origin: str, unit: str) -> tuple[list[dict[str, Any]], list[int]]:
    """The lines under a header as dicts, with their numbers."""
    start, names = header
    named = [(at, name) for at, name in enumerate(names) if name.strip()]
    unnamed = [at for at, name in enumerate(names) if not name.strip()]
    if len({name for _, name in named}) < len(named):
        repeated = next(name for _, name in named if names.count(name) > 1)
        raise DataError(f"{origin} {unit} {start} names the column {repeated!r} twice. Rename one.")
    width = named[-1][0] + 1
    title = f"If {unit} {start} is a title, delete it or name the input columns."
    records, numbers = [], []
    for number, cells in body:
        if len(cells) < width or any(cell.strip() for cell in cells[len(names) :]):
            raise DataError(
                f"{origin} {unit} {number} has {len(cells)} cell{'s' * (len(cells) != 1)}, but the header has {width}. "
                "Complete or delete the line, and put quotes around a cell that holds a separator or a line break."
                + f" {title}"
                * (len(named) == 1)
            )
        for at in unnamed:
            # Digits in an unnamed first column are the index that pandas and R write by default.
            if at < len(cells) and cells[at].strip() and not (at == 0 and cells[0].isdigit()):
                raise DataError(
                    f"{origin} {unit} {number} has a value in column {at + 1}, which has no name in {unit} {start}. "
                    "Name the column or delete it." + f" {title}" * (len(named) == 1)
                )
        if len(named) > 1 and cells[1:] == names[1:] and cells[0].lstrip("\ufeff") == names[0]:
            raise DataError(f"{origin} {unit} {number} repeats the header. Delete it.")
        records.append({name: cells[at] for at, name in named})
        numbers.append(number)
    return records, numbers
