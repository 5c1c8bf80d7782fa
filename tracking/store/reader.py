"""Reading runs back."""

import contextlib
import functools
import gc
import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tracking.core.errors import NotFoundError, StoreError
from tracking.core.listings import RunOutline
from tracking.core.records import DatasetRecord, MetricRecord, Record, Summary
from tracking.core.results import Result
from tracking.core.values import Json
from tracking.store import layout
from tracking.store.connection import FORMAT_TAG, Connection, check_format
from tracking.store.listing_cache import cached_search
from tracking.store.queries import Listed, get_run, search, select_runs
from tracking.store.runs import ID_TAG
from tracking.store.tables import table_to_rows


class Reader:
    """`catch_up` delivers what waits on this machine, before a read. `folder` may hold listings from a server."""

    def __init__(
        self, connection: Connection, catch_up: Callable[[], None] = lambda: None, folder: Path | None = None
    ) -> None:
        self._catch_up, self._folder = catch_up, folder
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
        read = functools.partial(self._read, run)
        record = Record(
            read("summary.json", Summary.model_validate),
            read("program.json", layout.read_program),
            read("metric.json", MetricRecord.model_validate) if "metric.name" in run.data.params else None,
            read("dataset.json", DatasetRecord.model_validate) if "dataset.hash" in run.data.params else None,
        )
        return Result(run_id, record, lambda: read("results.json", table_to_rows))

    def outline(self, run_id: str, experiments: Sequence[str]) -> RunOutline:
        return _outline(Listed.of(self._find(run_id, experiments)))

    def experiment_of(self, run_id: str, experiments: Sequence[str]) -> str:
        return self._find(run_id, experiments).info.experiment_id

    def _read(self, run: Any, name: str, parse: Callable[[Json], Any]) -> Any:
        content = self._connection.download(run.info.artifact_uri, name)
        try:
            return parse(json.loads(content))
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise StoreError(f"{name} of the run {run.info.run_id} is damaged. Restore it from a backup.") from error

    def _find(self, run_id: str, experiments: Sequence[str]) -> Any:
        self._catch_up()
        found: list[Any] = []
        # Filters have no working escape, so nothing but hexadecimal digits goes into one.
        if re.fullmatch("[0-9a-f]{4,32}", run_id):
            with self._connection.errors("read"):
                if len(run_id) == 32 and (run := get_run(self._connection, run_id)):
                    return run
                for field in ("attributes.run_id", f"tags.`{ID_TAG}`"):
                    where = f"{field} LIKE '{run_id}%'"
                    found = found or self._client.search_runs(list(experiments), where, max_results=2)
        if len(found) != 1:
            problem = "Several runs start with" if found else "There is no run"
            raise NotFoundError(f"{problem} {run_id!r}. `tracking runs` lists them.")
        return found[0]

    def outlines(
        self, experiments: Sequence[str], tags: Mapping[str, str] | None = None, limit: int | None = None
    ) -> Iterator[RunOutline]:
        """Our runs with these tags, newest first. Tag values must be our own words or ids, not users' text."""
        with _without_collection():
            return iter([_outline(run) for run in self.listed(experiments, tags, limit)])

    def listed(
        self, experiments: Sequence[str], tags: Mapping[str, str] | None = None, limit: int | None = None
    ) -> list[Listed]:
        """As `outlines`, in MLflow's own terms."""
        self._catch_up()
        with self._connection.errors("read"):
            if not experiments:
                return []
            if engine := self._connection.engine:
                return select_runs(engine, experiments, tags or {"tracking.kind": None}, limit)
            conditions = [f"tags.`{key}` = '{value}'" for key, value in (tags or {}).items()]
            where = " AND ".join(conditions or ["tags.`tracking.kind` != ''"])
            if self._folder and limit is None:
                return cached_search(self._connection, self._folder, experiments, where)
            return list(search(self._connection, experiments, where, limit))


@contextlib.contextmanager
def _without_collection() -> Iterator[None]:
    """A long listing makes no cycles, yet would set off collections of the whole heap that double its time."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _outline(run: Listed) -> RunOutline:
    tags, params, metrics = run.tags, run.params, run.metrics
    coverage = next((name for name, prefix in layout.SCORE_PREFIX.items() if f"{prefix}score" in metrics), "full")
    prefix = layout.SCORE_PREFIX[coverage]
    return RunOutline(
        run_id=run.run_id,
        id=tags.get(ID_TAG),
        parent_run_id=tags.get("mlflow.parentRunId"),
        name=run.name,
        kind=tags["tracking.kind"],
        status=run.status,
        started=run.started / 1000,
        split=tags.get("tracking.split"),
        coverage=coverage,
        selection="tracking.selection" in tags,
        selected_on_train="tracking.selected_on_train" in tags,
        allow_train=tags.get("tracking.allow_train"),
        rescored_from=tags.get("tracking.rescored_from"),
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
