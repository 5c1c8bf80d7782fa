"""A run's rows in MLflow's table format, and back."""

import dataclasses
from collections.abc import Sequence

from tracking.core.failures import RowError
from tracking.core.records import RowResult
from tracking.core.usage import Usage
from tracking.core.values import TYPE, Json

_COLUMNS = [
    *("id", "inputs", "gold", "prediction", "score", "passed", "axes", "feedback", "error"),
    *("seconds", "usage", "judge_usage", "group", "near", "selection", "prediction_type"),
]


def rows_to_table(rows: Sequence[RowResult]) -> Json:
    return {"columns": _COLUMNS, "data": [row_to_cells(row) for row in rows]}


def row_to_cells(row: RowResult) -> list[Json]:
    # A `dspy.Prediction` is shown as just its fields; the rest of its encoding goes in the last column.
    shown, wrapping = row.encoded_prediction, None
    if isinstance(shown, dict) and shown.get(TYPE) == "prediction":
        shown, wrapping = shown["value"], {name: part for name, part in shown.items() if name != "value"}
    error = row.error and dataclasses.asdict(row.error)
    return [
        *(row.id, row.encoded_inputs, row.encoded_gold, shown, row.score, row.passed, row.axes, row.feedback, error),
        *(row.seconds, row.usage.to_json(), row.judge_usage.to_json(), row.group, row.near, row.selection, wrapping),
    ]


def table_to_rows(table: Json) -> list[RowResult]:
    return [cells_to_row(cells, table["columns"]) for cells in table["data"]]


def cells_to_row(values: Sequence[Json], columns: Sequence[str] = _COLUMNS) -> RowResult:
    cells = dict(zip(columns, values, strict=True))
    shown, wrapping, error = cells.pop("prediction"), cells.pop("prediction_type"), cells.pop("error")
    return RowResult(
        encoded_inputs=cells.pop("inputs"),
        encoded_gold=cells.pop("gold"),
        encoded_prediction={**wrapping, "value": shown} if wrapping else shown,
        error=error and RowError(**error),
        usage=Usage(**cells.pop("usage")),
        judge_usage=Usage(**cells.pop("judge_usage")),
        **cells,
    )
