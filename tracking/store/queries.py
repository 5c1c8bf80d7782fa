"""The reads that must be quick. MLflow builds an object for each value, so a SQL store is asked directly."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mlflow.exceptions import MlflowException
from sqlalchemy import Engine, String, bindparam, column, select, table

from tracking.store.connection import Connection
from tracking.store.layout import SCORE_PREFIX

PAGE = 1000
_RUNS = table(
    "runs",
    *map(column, ("run_uuid", "experiment_id", "name", "status", "start_time", "lifecycle_stage", "artifact_uri")),
)
_TAGS, _PARAMS, _METRICS = (
    table(name, column("run_uuid"), column("key", String), column("value"))
    for name in ("tags", "params", "latest_metrics")
)
_LISTED_TAGS = [
    *("mlflow.parentRunId", "mlflow.user", "tracking.id", "tracking.kind", "tracking.split", "tracking.selection"),
    *("tracking.selected_on_train", "tracking.allow_train", "tracking.rescored_from"),
]
_LISTED_PARAMS = ["dataset.name", "dataset.hash", "metric.name", "metric.version", "program.hash", "model"]
_LISTED_SCORES = [prefix + name for prefix in SCORE_PREFIX.values() for name in ("score", "score_without_near")]
# Each key is made an expression, or the database would look up every pair of a key and a run.
_LISTED = [
    select(_TAGS).where(_TAGS.c.key.concat("").in_(_LISTED_TAGS)),
    select(_PARAMS).where(_PARAMS.c.key.concat("").in_(_LISTED_PARAMS)),
    select(_METRICS).where(_METRICS.c.key.in_(_LISTED_SCORES) | _METRICS.c.key.contains("axis/")),
]
_PAGE_OF_PARAMS = (
    select(_RUNS.c.lifecycle_stage, _RUNS.c.artifact_uri, _PARAMS.c.key, _PARAMS.c.value)
    .select_from(_RUNS.outerjoin(_PARAMS, _PARAMS.c.run_uuid == _RUNS.c.run_uuid))
    .where(_RUNS.c.run_uuid == bindparam("run"))
)


class Params(NamedTuple):
    deleted: bool
    artifact_uri: str
    values: dict[str, str]


class Listed(NamedTuple):
    """What listings show of a run. `started` is in milliseconds."""

    run_id: str
    name: str
    status: str
    started: int
    tags: dict[str, str]
    params: dict[str, str]
    metrics: dict[str, float]

    @classmethod
    def of(cls, run: Any) -> "Listed":
        info, data = run.info, run.data
        tags = {key: value for key, value in data.tags.items() if key in _LISTED_TAGS}
        params = {key: value for key, value in data.params.items() if key in _LISTED_PARAMS}
        metrics = {key: value for key, value in data.metrics.items() if key in _LISTED_SCORES or "axis/" in key}
        return cls(info.run_id, info.run_name, info.status, info.start_time, tags, params, metrics)


def get_run(connection: Connection, run_id: str) -> Any:
    """The run, or None."""
    try:
        return connection.client.get_run(run_id)
    except MlflowException as error:
        if error.error_code != "RESOURCE_DOES_NOT_EXIST":
            raise
        return None


def params_of(connection: Connection, run_id: str) -> Params | None:
    if connection.engine is None:
        run = get_run(connection, run_id)
        return run and Params(run.info.lifecycle_stage != "active", run.info.artifact_uri, run.data.params)
    with connection.engine.connect() as database:
        rows = database.execute(_PAGE_OF_PARAMS, {"run": run_id}).all()
    return Params(rows[0][0] != "active", rows[0][1], {row[2]: row[3] for row in rows if row[2]}) if rows else None


def search(connection: Connection, experiments: Sequence[str], where: str, limit: int | None) -> Iterator[Listed]:
    """Runs through MLflow's own search, newest first."""
    token, seen = None, set()
    while True:
        page = connection.client.search_runs(
            list(experiments), where, max_results=min(limit or PAGE, PAGE), page_token=token
        )
        for run in page:
            # Paging is by offset, so a run logged meanwhile pushes an old one onto the next page too.
            if run.info.run_id not in seen:
                seen.add(run.info.run_id)
                yield Listed.of(run)
            if len(seen) == limit:
                return
        if not (token := page.token):
            return


def select_runs(
    engine: Engine, experiments: Sequence[str], tags: Mapping[str, str | None], limit: int | None
) -> list[Listed]:
    """Runs with these tags, newest first. A tag whose value is None only has to be there."""
    runs = _RUNS.c
    chosen = select(runs.run_uuid, runs.name, runs.status, runs.start_time).where(
        runs.experiment_id.in_(list(map(int, experiments))), runs.lifecycle_stage == "active"
    )
    for key, value in tags.items():
        tag = _TAGS.alias().c
        having = select(tag.key).where(tag.run_uuid == runs.run_uuid, tag.key == key)
        chosen = chosen.where((having if value is None else having.where(tag.value == value)).exists())
    with engine.connect() as database:
        rows = database.execute(chosen.order_by(runs.start_time.desc(), runs.run_uuid).limit(limit))
        found = {row[0]: Listed(*row, {}, {}, {}) for row in rows}
        ids = sorted(found)
        for field, values in enumerate(_LISTED, Listed._fields.index("tags")):
            query = values.where(column("run_uuid").in_(bindparam("ids", expanding=True)))
            for start in range(0, len(ids), PAGE):
                for run_id, key, value in database.execute(query, {"ids": ids[start : start + PAGE]}).all():
                    found[run_id][field][key] = value  # type: ignore[index]
    return list(found.values())
