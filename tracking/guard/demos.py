"""Finding rows among a program's own demos, which covers a program that was compiled elsewhere."""

import datetime
from collections.abc import Iterable, Sequence
from typing import Any

import dspy

from tracking.core.folding import Match
from tracking.core.matching import RowIndex, row_key
from tracking.core.models import plain
from tracking.core.programs import Contents
from tracking.core.rows import Row


def rows_in_demos(contents: Contents, rows: Sequence[Row], key: Sequence[str], match: Match) -> set[int]:
    """The positions of the rows that the program holds as demos, or draws demos from."""
    demos: list[Row] = []
    whole: list[Row] = []  # Those known to hold all the inputs of the row that they came from.
    held = [
        (demo, predictor.signature.input_fields)
        for predictor in contents.predictors.values()
        for demo in predictor.demos
    ]
    for demo, fields in [*held, *((example, ()) for example in contents.examples)]:
        declared = getattr(demo, "_input_keys", None)
        demos.append(_as_saved(demo, declared or fields))
        # One stage of several may see only a part of a row, such as a passage that many rows share.
        if demos[-1].inputs and (declared or len(contents.predictors) == 1):
            whole.append(demos[-1])
    if not demos:
        return set()
    rows = [row if _is_text(row) else _as_saved(row.values, row.inputs) for row in rows]
    index = RowIndex.build(rows, key, match)

    def identity(row: Row) -> str:
        return row_key(row, key if key and all(name in row.values for name in key) else row.inputs, match)

    shown = {identity(rows[position]) for demo in demos if (position := index.find(demo)) is not None}
    extended = RowIndex.build(whole, key, match)
    return {position for position, row in enumerate(rows) if (shown and identity(row) in shown) or row in extended}


def _is_text(row: Row) -> bool:
    return all(type(value) is str for value in row.values.values())


def _as_saved(values: Any, inputs: Iterable[str]) -> Row:
    """A row with its media and dates as the text that they are in a program that was saved and loaded."""

    def saved(value: Any) -> Any:
        if isinstance(value, list):
            return [saved(item) for item in value]
        return plain(value) if isinstance(value, dspy.Type | datetime.datetime) else value

    return Row({name: saved(value) for name, value in values.items()}, inputs)
