"""Runs as a list shows them."""

import datetime
from collections.abc import Sequence

from tracking.core.documents import Block, Displayable, Table, shorten
from tracking.core.records import Frozen
from tracking.core.values import Json
from tracking.core.views import qualified_score


class RunOutline(Frozen):
    """What MLflow's search returns of a run, without opening its artifacts."""

    run_id: str
    id: str | None
    parent_run_id: str | None
    name: str
    kind: str
    status: str
    started: float
    split: str | None
    coverage: str
    selection: bool
    selected_on_train: bool
    allow_train: str | None
    rescored_from: str | None = None
    score: float | None
    score_without_near: float | None
    axes: dict[str, float]
    dataset_name: str | None
    dataset_hash: str | None
    metric_name: str | None
    metric_version: str | None
    program_hash: str | None
    model: str | None


class Runs(Displayable, list[RunOutline]):
    """A list of runs, newest first."""

    def blocks(self) -> Sequence[Block]:
        header = ["run", "started", "name", "status", "score", "dataset", "metric", "model"]
        return [Table(header, [_cells(run) for run in self])] if self else ["No runs."]

    def to_json(self) -> Json:
        return [run.model_dump(mode="json") for run in self]


def when(timestamp: float) -> str:
    return f"{datetime.datetime.fromtimestamp(timestamp):%Y-%m-%d %H:%M}"


def _cells(run: RunOutline) -> list[str]:
    return [
        run.run_id[:8],
        when(run.started),
        shorten(run.name, 40),
        run.status,
        qualified_score(run.score, run.coverage, run.selection, run.score_without_near),
        f"{run.dataset_name} {run.split} {run.dataset_hash[:8]}" if run.dataset_hash else "",
        f"{run.metric_name} {run.metric_version}" if run.metric_version else "",
        run.model or "",
    ]
