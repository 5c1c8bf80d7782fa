"""An xlsx workbook as records of text, so that it gives the same rows as the CSV saved from it."""

import datetime
import warnings
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tracking.core.errors import DataError
from tracking.core.headers import HEADER_WITHIN, Line, filled, find_header, missing_column, to_records

MAX_CELLS = 10_000_000
MAX_UNPACKED_BYTES = 1_000_000_000


def read_workbook(path: Path, fields: Sequence[str]) -> tuple[list[dict[str, Any]], list[int]]:
    """The records of the one visible sheet that has `fields`, and their row numbers."""
    book = _load(path, data_only=False)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    for sheet in visible:
        # openpyxl makes an object of every cell up to the farthest one, filled or not.
        if sheet.max_row * sheet.max_column > MAX_CELLS:
            raise DataError(
                f"The sheet {sheet.title!r} of {path.name} spans {sheet.dimensions}, over the limit of {MAX_CELLS:,} "
                "cells. Delete stray cells far from the table, or save it as CSV."
            )
    has_formulas = any(cell.data_type == "f" for sheet in visible for row in sheet.rows for cell in row)
    results = _load(path, data_only=True) if has_formulas else book
    sheets = {sheet.title: content for sheet in visible if (content := _lines(results[sheet.title], sheet))[0]}
    if not sheets:
        raise DataError(f"{path.name} is empty. It needs a header and rows.")
    tops = {title: lines[:HEADER_WITHIN] for title, (lines, _) in sheets.items()}
    found = {title: at for title, top in tops.items() if (at := find_header(top, fields)) is not None}
    if not found:
        raise missing_column(tops.values(), fields, path.name)
    if len(found) > 1:
        raise DataError(f"{path.name} has rows on the sheets {list(found)}. Save each split as a file of its own.")
    [(title, at)] = found.items()
    lines, faults = sheets[title]
    for number, fault in faults:
        if number >= lines[at][0]:
            raise DataError(f"{path.name} row {number}: {fault}")
    return to_records(lines[at], lines[at + 1 :], path.name, "row")


def _load(path: Path, *, data_only: bool) -> Any:
    import openpyxl

    with path.open("rb") as file, warnings.catch_warnings():
        # openpyxl warns about styles and extensions, none of which holds data.
        warnings.simplefilter("ignore", UserWarning)
        try:
            if sum(part.file_size for part in zipfile.ZipFile(file).infolist()) <= MAX_UNPACKED_BYTES:
                return openpyxl.load_workbook(file, data_only=data_only)
        except Exception as error:  # It lets through whatever its zip and XML parsers raise.
            raise DataError(
                f"{path.name} is not a readable workbook ({error}). Save it as .xlsx, without a password."
            ) from None
    raise DataError(f"{path.name} unpacks to over the limit of {MAX_UNPACKED_BYTES:,} bytes. Save it as CSV.")


def _lines(results: Any, formulas: Any) -> tuple[list[Line], list[tuple[int, str]]]:
    """The rows that aren't blank, and the cells that have no value to read."""
    from openpyxl.utils.escape import unescape

    # A cell merged down a column shows its value beside each of its rows.
    merged = {
        (row, area.min_col): results.cell(area.min_row, area.min_col)
        for area in results.merged_cells.ranges
        for row in range(area.min_row + 1, area.max_row + 1)
    }
    lines, faults = [], []
    for number, row in enumerate(results.rows, 1):
        for cell in row:
            if cell.data_type == "e":
                faults.append((number, f"cell {cell.coordinate} holds the error {cell.value}. Correct it."))
            elif cell.value is None and cell.data_type == "n" and formulas[cell.coordinate].data_type == "f":
                advice = "Open and save the file in a spreadsheet program, or format the cell as text."
                faults.append((number, f"cell {cell.coordinate} is a formula with no saved result. {advice}"))
        if filled([_text(cell) for cell in row]):
            cells = [unescape(_text(merged.get((number, cell.column), cell))) for cell in row]
            lines.append((number, [cell.replace("\r\n", "\n") for cell in cells]))
    return lines, faults


def _text(cell: Any) -> str:
    match value := cell.value:
        case None:
            return ""
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():
            # A format of zeros is how a sheet keeps 007 or 1.10 as it was typed.
            whole, _, decimals = cell.number_format.partition(".")
            if set(whole + decimals) == {"0"} and round(value, len(decimals)) == value:
                return f"{value:0{len(cell.number_format) + (value < 0)}.{len(decimals)}f}"
            # Spreadsheets keep 15 digits; any more are rounding noise.
            return str(value) if isinstance(value, int) else f"{value:.15g}"
        case datetime.datetime() if value.time() == datetime.time() and "h" not in cell.number_format.lower():
            return value.date().isoformat()
    return str(value)
