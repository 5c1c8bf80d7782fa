"""A baseline as one JSON file."""

import json
from pathlib import Path

from pydantic import ValidationError

from tracking.core.errors import DataError
from tracking.core.records import DatasetRecord, Frozen, MetricRecord, ProgramRecord, Record, Summary
from tracking.core.results import Result
from tracking.core.values import Json, digest, to_bytes
from tracking.store.entries import DatasetVersion, Learning, RowSet
from tracking.store.tables import table_to_rows

_FORMAT = 1
_KEY = "tracking_baseline"


class BaselineFile(Frozen):
    """A run, and what the guard knows around it. `indexes` holds the hashes of rows, and none of their content."""

    name: str
    run_id: str
    summary: Summary
    metric: MetricRecord
    dataset: DatasetRecord
    program: ProgramRecord
    rows: Json
    datasets: tuple[DatasetVersion, ...]
    lineage: tuple[Learning, ...]
    row_sets: tuple[RowSet, ...]
    indexes: dict[str, Json]

    @property
    def result(self) -> Result:
        record = Record(self.summary, self.program, self.metric, self.dataset, table_to_rows(self.rows))
        return Result(self.run_id, record)

    @property
    def content(self) -> dict[str, Json]:
        unneeded = {"__all__": {"time", "user"}}
        return self.model_dump(mode="json", exclude=dict.fromkeys(("datasets", "lineage", "row_sets"), unneeded))

    @property
    def checksum(self) -> str:
        return digest(self.content)


def write_baseline(baseline: BaselineFile, path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_bytes({_KEY: _FORMAT, "checksum": baseline.checksum, **baseline.content}, 1) + b"\n")
    except OSError as error:
        raise DataError(f"Can't write {path}: {error.strerror}.") from None


def read_baseline(path: Path) -> BaselineFile:
    again = "Write it with `tracking baseline export`."
    try:
        content = json.loads(path.read_bytes())
        if not isinstance(content, dict) or _KEY not in content:
            raise DataError(f"{path} is not an exported baseline. {again}")
        if content.pop(_KEY) != _FORMAT:
            raise DataError(f"{path} is in a format that this version doesn't read. Upgrade dspy-tracking.")
        if content.pop("checksum", None) != digest(content):
            raise DataError(f"{path} was edited or merged after its export, so its scores can't be trusted. {again}")
        return BaselineFile.model_validate(content)
    except OSError as error:
        raise DataError(f"Can't read {path}: {error.strerror}. {again}") from None
    except ValidationError as error:
        raise DataError(f"{path} has no valid {error.errors()[0]['loc'][0]!r}. {again}") from None
    except (ValueError, RecursionError) as error:
        raise DataError(f"{path} is not JSON: {error}. {again}") from None
