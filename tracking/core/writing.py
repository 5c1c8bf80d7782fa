"""Writing some of a file's rows to a new file, so that they read back unchanged and hold no live formula."""

import csv
import io
import json
import re
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import Any

from tracking.core.errors import DataError, warn
from tracking.core.reading import Rows

_FORMULA = re.compile(r"\s*(?![+-]?[\d.,]*\Z)[=+@-]")
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def render(found: Rows, kept: Sequence[int], original: Path | None) -> tuple[str, bytes]:
    """The suffix and content of a file with the rows at `kept`, in the format of `original` where that is safe."""
    suffix = original.suffix.lower() if original else ".jsonl"
    if original and suffix == ".parquet":
        return suffix, _parquet(original, kept)
    rows = [{found.headers.get(name, name): value for name, value in found.rows[index].items()} for index in kept]
    if suffix in (".csv", ".tsv", ".txt", ".xlsx"):
        table = [[found.headers[name] for name in found.rows[0]], *(list(row.values()) for row in rows)]
        if suffix == ".xlsx":
            return suffix, _workbook(table)
        formula = next(filter(_FORMULA.match, chain.from_iterable(table)), None)
        if formula is None:
            text = io.StringIO()
            csv.writer(text, delimiter="," if suffix == ".csv" else "\t", lineterminator="\n").writerows(table)
            return suffix, text.getvalue().encode()
        # The usual escape, a leading apostrophe, would change what the model is asked.
        warn(f"The copy of {found.origin} is JSON Lines, as a spreadsheet would run {formula[:40]!r} as a formula.")
        suffix = ".jsonl"
    try:
        lines = [json.dumps(row, ensure_ascii=False) for row in rows]
    except TypeError as error:
        raise DataError(f"These rows can't be written as JSON Lines: {error}. Save them to a file first.") from None
    content = "[\n" + ",\n".join(lines) + "\n]\n" if suffix == ".json" else "".join(f"{line}\n" for line in lines)
    return suffix, content.encode(errors="backslashreplace")


def _parquet(original: Path, kept: Sequence[int]) -> bytes:
    import pyarrow.parquet

    buffer = io.BytesIO()
    table = pyarrow.parquet.read_table(original, partitioning=None)
    pyarrow.parquet.write_table(table.take(pyarrow.array(kept, pyarrow.int64())), buffer)
    return buffer.getvalue()


def _workbook(table: Sequence[Sequence[str]]) -> bytes:
    import openpyxl.cell

    def text_cell(text: str) -> Any:
        cell = openpyxl.cell.WriteOnlyCell(sheet, _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text))
        # Left to itself, openpyxl makes a formula of any text that starts with "=".
        cell.data_type, cell.number_format = "s", "@"
        return cell

    book, buffer = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in table:
        sheet.append([text_cell(text) for text in row])
    book.save(buffer)
    return buffer.getvalue()
