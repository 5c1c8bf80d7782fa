"""Reading runs back."""

import functools
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from mlflow.exceptions import MlflowException

from tracking.core.errors import NotFoundError
from tracking.core.listings import RunOutline
from tracking.core.records import DatasetRecord, MetricRecord, Record, Summary
from tracking.core.results import Result
from tracking.core.values import Json
from tracking.store import layout
from tracking.store.connection import FORMAT_TAG, Connection, check_format
from tracking.store.tables import table_to_rows
from tracking.store.writer import ID_TAG

_PAGE = 1000


class Reader:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._client = connection.client

    def result(self, run_id: str, experiments: Sequence[str]) -> Result:
        """A run, by its id or by the start of one in these experiments. Its rows are fetched when first used."""
        run = self._find(run_id, experiments)
        run_id = run.info.run_id
        if FORMAT_TAG not in run.data.tags:
            raise NotFoundError(f"The run {run_id} was not logged by dspy-tracking, so it has no record to read.")
        check_format(run.data.tags, f"The run {run_id}")
        if run.info.status == "RUNNING":
            raise NotFoundError(f"The run {run_id} has no result yet: it is still running.")
        read = functools.partial(self._read, run.info.artifact_uri)
        record = Record(
            Summary.model_validate(read("summary.json")),
            layout.read_program(read("program.json")),
            MetricRecord.model_validate(read("metric.json")) if "metric.name" in run.data.params else None,
            DatasetRecord.model_validate(read("dataset.json")) if "dataset.hash" in run.data.params else None,
        )
        return Result(run_id, record, lambda: table_to_rows(read("results.json")))

    def experiment_of(self, run_id: str, experiments: Sequence[str]) -> str:
        return self._find(run_id, experiments).info.experiment_id

    def _read(self, artifact_uri: str, name: str) -> Json:
        return json.loads(self._connection.download(artifact_uri, name))

    def _find(self, run_id: str, experiments: Sequence[str]) -> Any:
        found: list[Any] = []
        # Filters have no working escape, so nothing but hexadecimal digits goes into one.
        if re.fullmatch("[0-9a-f]{4,32}", run_id):
            with self._connection.errors("read"):
                try:
                    return self._client.get_run(run_id)
                except MlflowException as error:
                    if error.error_code != "RESOURCE_DOES_NOT_EXIST":
                        raise
                for condition in (f"attributes.run_id LIKE '{run_id}%'", f"tags.`{ID_TAG}` = '{run_id}'"):
                    found = found or self._client.search_runs(list(experiments), condition, max_results=2)
        if len(found) != 1:
            problem = "Several runs start with" if found else "There is no run"
            raise NotFoundError(f"{problem} {run_id!r}. `tracking runs` lists them.")
        return found[0]

    def outlines(
        self, experiments: Sequence[str], tags: Mapping[str, str] | None = None, limit: int | None = None
    ) -> Iterator[RunOutline]:
        """Our runs with these tags, newest first. Tag values must be our own words or ids, not users' text."""
        conditions = [f"tags.`{key}` = '{value}'" for key, value in (tags or {}).items()]
        where = " AND ".join(conditions or ["tags.`tracking.kind` != ''"])
        token, seen = None, set()
        while experiments:
            with self._connection.errors("read"):
                page = self._client.search_runs(
                    list(experiments), where, max_results=min(limit or _PAGE, _PAGE), page_token=token
                )
            for run in page:
                # Paging is by offset, so a run logged meanwhile pushes an old one onto the next page too.
                if run.info.run_id not in seen:
                    seen.add(run.info.run_id)
                    yield _outline(run)
                if len(seen) == limit:
                    return
            if not (token := page.token):
                return


def _outline(run: Any) -> RunOutline:
    tags, params, metrics = run.data.tags, run.data.params, run.data.metrics
    coverage = next((name for name, prefix in layout.SCORE_PREFIX.items() if f"{prefix}score" in metrics), "full")
    prefix = layout.SCORE_PREFIX[coverage]
    return RunOutline(
        run_id=run.info.run_id,
        id=tags.get(ID_TAG),
        parent_run_id=tags.get("mlflow.parentRunId"),
        name=run.info.run_name,
        kind=tags["tracking.kind"],
        status=run.info.status,
        started=run.info.start_time / 1000,
        split=tags.get("tracking.split"),
        coverage=coverage,
        selection="tracking.selection" in tags,
        selected_on_train="tracking.selected_on_train" in tags,
        allow_train=tags.get("tracking.allow_train"),
        score=metrics.get(f"{prefix}score"),
        score_without_near=metrics.get(f"{prefix}score_without_near"),
        axes={
            key.removeprefix(f"{prefix}axis/"): value
            for key, value in metrics.items()
            if key.startswith(f"{prefix}axis/")
        },
        dataset_name=params.get("dataset.name"),
        dataset_hash=params.get("dataset.hash"),
        metric_name=params.get("metric.name"),
        metric_version=params.get("metric.version"),
        program_hash=params.get("program.hash"),
        model=params.get("model"),
    )
