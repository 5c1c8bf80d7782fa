"""CSV, TSV, JSON, JSON Lines and Parquet files as records."""

import contextlib
import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from tracking.core.cells import MAX_ROW_CHARACTERS, TOO_DEEP
from tracking.core.errors import DataError, suggest
from tracking.core.headers import HEADER_WITHIN, Line, column_name, filled, find_header, missing_column, to_records
from tracking.core.workbooks import read_workbook

Records = tuple[list[dict[str, Any]], Sequence[int], str]
"""The records, the number of each, and whether that counts lines or rows."""

_SPACE = re.compile(r"[\s\ufeff]*")


def read_file(path: Path, fields: Sequence[str]) -> Records:
    """A file's records, under the column names as the file spells them."""
    suffix = path.suffix.lower()
    try:
        if path.is_dir():
            raise DataError(f"{path} is a folder. Name one file in it.")
        if not path.exists():
            beside = sorted(other.name for other in path.parent.glob(f"*{path.suffix}"))[:20]
            raise DataError(f"There is no file {path}. {suggest(path.name, beside) if beside else 'Check the path.'}")
        match suffix:
            case ".csv" | ".tsv" | ".txt":
                return _read_delimited(_text(path), ",;\t|" if suffix == ".csv" else "\t,;|", fields, path.name)
            case ".json" | ".jsonl" | ".ndjson":
                return _read_json(_text(path), suffix == ".json", fields, path.name)
            case ".parquet":
                return _read_parquet(path)
            case ".xlsx":
                return *read_workbook(path, fields), "row"
    except OSError as error:
        raise DataError(f"Can't read {path}: {error.strerror or error}.") from None
    raise DataError(f"Can't tell how to read {path.name}. Save it as .csv, .tsv, .json, .jsonl, .parquet or .xlsx.")


def _text(path: Path) -> str:
    data = path.read_bytes()
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise DataError(
            f"{path.name} line {line} is not valid {error.encoding.upper()} (byte 0x{error.object[error.start]:02x}). "
            'The file may be in a Windows encoding: save it as UTF-8 ("CSV UTF-8" in Excel).'
        ) from None


def _read_delimited(text: str, separators: str, fields: Sequence[str], origin: str) -> Records:
    stream = io.StringIO(text, newline=None)
    # The limit is process-wide, and its default of 131,072 is less than one long document.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    tops: dict[str, list[Line]] = {}
    for separator in separators:
        tops[separator] = []
        # Quotes look broken under the wrong separator. Under the right one, the full reading reports them.
        with contextlib.suppress(DataError):
            for line in islice(_lines(stream, separator, origin), HEADER_WITHIN):
                tops[separator].append(line)
    found = {separator: at for separator, top in tops.items() if (at := find_header(top, fields)) is not None}
    if not found:
        if any(tops.values()):
            raise missing_column(tops.values(), fields, origin)
        found = {separators[0]: 0}
    separator = max(found, key=lambda one: filled(tops[one][found[one]][1]) if tops[one] else 0)
    # In "a, b" the space belongs to the separator, but only where the header and the rows all have it.
    table = tops[separator][found[separator] :]
    spaced = len(table) > 1 and all(_spaced(cells) for _, cells in table)
    lines = _lines(stream, separator, origin, spaced=spaced)
    header = next(islice(lines, found[separator], None), None)
    if header is None:
        raise DataError(f"{origin} is empty. It needs a header and rows.")
    if not fields and len(header[1]) == 1:
        _refuse_title(tops, header, origin)
    return *to_records(header, lines, origin, "line"), "line"


def _spaced(cells: Sequence[str]) -> bool:
    # Read without skipping spaces, a quoted cell falls apart at the separators inside it.
    return len(cells) > 1 and (
        all(cell.startswith(" ") for cell in cells[1:]) or any(cell.startswith(' "') for cell in cells[1:])
    )


def _refuse_title(tops: dict[str, list[Line]], header: Line, origin: str) -> None:
    for separator, top in tops.items():
        if len(top) > 2 and all(len(cells) == len(top[1][1]) > 1 for _, cells in top[1:]):
            raise DataError(
                f"{origin} line {header[0]} has one cell, but the lines under it are split by {separator!r}. "
                "If it is a title, delete it or name the input columns."
            )


def _lines(stream: io.StringIO, separator: str, origin: str, *, spaced: bool = False) -> Iterator[Line]:
    """The rows that aren't blank, each with the line that it starts on."""
    stream.seek(0)
    reader = csv.reader(stream, delimiter=separator, skipinitialspace=spaced, strict=True)
    start = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise DataError(
            f"{origin} line {start} is broken: {error}. "
            'A cell that opens with a quote must close with one, and a quote inside it is written "".'
        ) from None


def _read_json(text: str, whole: bool, fields: Sequence[str], origin: str) -> Records:
    """A list of objects, an object around one such list, or one object after another."""
    values, lines = _json_values(text if "\n" in text else text.replace("\r", "\n"), whole, origin)
    numbers: Sequence[int] = lines
    unit = "line"
    if not values:
        raise DataError(f"{origin} is empty. It needs one JSON object for each row.")
    if len(values) == 1 and (whole or isinstance(values[0], list)):
        values = _unwrap(values[0], fields, origin)
        numbers, unit = range(1, len(values) + 1), "row"
    for number, value in zip(numbers, values, strict=True):
        if not isinstance(value, dict):
            raise DataError(f'{origin} {unit} {number} is not a JSON object. Write each row as {{"column": value}}.')
    return values, numbers, unit


def _json_values(text: str, whole: bool, origin: str) -> tuple[list[Any], list[int]]:
    decode = json.JSONDecoder(object_pairs_hook=_object).raw_decode
    values, lines = [], []
    line, previous, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and (start := space.end()) < len(text):
        line += text.count("\n", previous, start)
        try:
            value, end = decode(text, start)
        except json.JSONDecodeError as error:
            # A line that is cut short only fails on the next one, so in JSON Lines the row's own line is named.
            place = f"line {error.lineno if whole else line}"
            raise DataError(f"{origin} {place} is not valid JSON: {error.msg.removesuffix(' at')}. Mend it.") from None
        except RecursionError:
            raise DataError(f"{origin} line {line}: {TOO_DEEP}") from None
        except ValueError as error:
            raise DataError(f"{origin}, in the value that starts on line {line}: {error}.") from None
        values.append(value)
        lines.append(line)
        previous = start
    return values, lines


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result = dict(pairs)
    if len(result) < len(pairs):
        keys = [key for key, _ in pairs]
        raise ValueError(f"an object has the key {next(key for key in keys if keys.count(key) > 1)!r} twice. Keep one")
    return result


def _unwrap(value: Any, fields: Sequence[str], origin: str) -> list[Any]:
    if isinstance(value, list):
        return value
    if isinstance(value, dict) and set(map(column_name, value)).isdisjoint(map(column_name, fields)):
        lists = [item for item in value.values() if isinstance(item, list) and item and isinstance(item[0], dict)]
        if len(lists) == 1:
            return lists[0]
    raise DataError(
        f"{origin} holds one JSON value that is not a list of rows. "
        'Save one split as a list of objects (orient="records" in pandas), or as .jsonl.'
    )


def _read_parquet(path: Path) -> Records:
    import pyarrow
    import pyarrow.parquet

    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            table = file.read()
        names = [name for name in table.column_names if not name.startswith("__index_level_")]
        if len(set(names)) < len(names):
            raise DataError(f"{path.name} has two columns of one name, among {names}. Rename one.")
        records = table.select(names).to_pylist(maps_as_pydicts="strict")
    except (pyarrow.ArrowException, KeyError) as error:
        raise DataError(f"{path.name} is not a readable Parquet file: {error}") from None
    return records, range(1, len(records) + 1), "row"
