"""Saved views, colours and the baseline's badge: what makes MLflow's UI show scores.

The tag formats are those of MLflow's JavaScript, which a browser test pins.
"""

import contextlib
import hashlib
import json
import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from tracking.core.documents import Block, Code, shorten, to_markdown
from tracking.core.errors import StoreError
from tracking.core.values import Json
from tracking.store import layout
from tracking.store.connection import Connection
from tracking.store.entries import Baseline, MetricVersion
from tracking.store.registry import Registry

if TYPE_CHECKING:
    from tracking.store.experiment import Experiment

BASELINES, EVERYTHING = "tracking-baselines", "tracking-everything"
TITLES = "Trials", "Test results", "Other results"
VIEW_TAG = "mlflow.sharedViewState."
_BASELINE_TAG = "tracking.baseline"
_NOTE_TAG = "mlflow.note.content"
_NOTE_START = "Mixed metric versions:"
# Okabe and Ito's palette, which stays distinct without colour vision.
_COLOURS = {
    "blue": "#0072b2",
    "orange": "#e69f00",
    "green": "#009e73",
    "pink": "#cc79a7",
    "sky blue": "#56b4e9",
    "vermilion": "#d55e00",
    "yellow": "#f0e442",
}
_DATASET = "attributes.`Dataset`"
# A column shows only where some run in the table has it.
_EVIDENCE = ["params.`metric.version`", _DATASET, "tags.`tracking.split`", "tags.`tracking.selection`"]
_PARENT, _WITHOUT_NEAR = "tags.`tracking.optimization`", "metrics.`score_without_near`"
_MOST_COLUMNS, _MOST_RANKINGS = 40, 25
_RANKING_TAG = re.compile(re.escape(VIEW_TAG) + "tracking-[0-9a-f]{12}")


@dataclass
class View:
    """The runs of one kind on one dataset hash under one metric version."""

    id: str
    name: str
    where: str
    score: str
    axes: dict[str, None] = field(default_factory=dict)
    values: dict[str, set[str]] = field(default_factory=dict)
    parents: set[str] = field(default_factory=set)

    def state(self) -> dict[str, Json]:
        varying = [f"params.`{key}`" for key, values in self.values.items() if len(values) > 1]
        score, axes = f"metrics.`{self.score}`", [f"metrics.`{key}`" for key in self.axes]
        # MLflow nests runs only in the order of time, so a column names each trial's optimization.
        return _state([score, _WITHOUT_NEAR, *axes, _PARENT, *varying, *_EVIDENCE], self.where, score)


class SavedViews:
    """Gathers what runs show, and writes only the experiment tags that change. For use on one thread."""

    def __init__(self, connection: Connection, registry: Registry) -> None:
        self._connection = connection
        self._registry = registry
        self._rankings: dict[str, dict[str, View]] = {}
        self._saved: dict[str, object] = {}

    def colour(self, experiment_id: str, params: Mapping[str, str]) -> dict[str, str]:
        """The tag that gives a run with these params the colour of its metric version."""
        name = self._colours(experiment_id).get((params.get("metric.name", ""), params.get("metric.version", "")))
        return {"mlflow.runColor": _COLOURS[name]} if name else {}

    def _colours(self, experiment_id: str) -> dict[tuple[str, str], str]:
        names, entries = list(_COLOURS), self._registry.entries(MetricVersion, experiment_id)
        versions = dict.fromkeys((entry.name, entry.version) for entry in entries)
        return {version: names[at % len(names)] for at, version in enumerate(versions)}

    def delivered(self, experiment_id: str, run_id: str, listing: Mapping[str, Json] | None) -> None:
        """Take in a run that has ended. A view is no reason to fail a run, and `tracking ui` writes them all again."""
        if listing:
            self.note(experiment_id, run_id, listing)
            if listing["kind"] != "trial":
                with contextlib.suppress(StoreError):
                    self.save(experiment_id)

    def note(self, experiment_id: str, run_id: str, listing: Mapping[str, Json]) -> None:
        """Add a run to the view that ranks it, if any."""
        params, keys = listing["params"], listing["metrics"]
        score = next((key for key in ("score", "train/score") if key in keys), None)
        if score is None or not {"dataset.hash", "metric.version"} <= params.keys():
            return
        trials, digest, version = listing["kind"] != "evaluation", params["dataset.hash"], params["metric.version"]
        view = "tracking-" + hashlib.sha256(f"{trials} {score} {digest} {version}".encode()).hexdigest()[:12]
        rankings = self._rankings.setdefault(experiment_id, {})
        if view not in rankings:
            # Filters have no escape, so any unusual character in a version's label becomes a wildcard.
            pattern = re.sub(r"[^\w.+-]", "_", version)
            where = (
                f"params.`dataset.hash` = '{digest}' and params.`metric.version` LIKE '{pattern}' and "
                f"tags.`tracking.kind` {'!=' if trials else '='} 'evaluation'"
            )
            rows = f"{shorten(params['dataset.name'], 30)} {listing['split']} {digest[:8]}"
            title = TITLES[0 if trials else 1 if listing["split"] == "test" else 2]
            rankings[view] = View(
                view, f"{title}: {rows}, {shorten(params['metric.name'], 30)} {version}", where, score
            )
        ranking = rankings[view] = rankings.pop(view)  # So that the latest is last.
        ranking.axes |= dict.fromkeys(key for key in keys if key.startswith(score.replace("score", "axis/")))
        if listing["kind"] == "optimization":
            ranking.parents.add(run_id)
        else:
            for key, value in params.items():
                if not key.startswith(("dataset.", "metric.", "program.hash")):
                    ranking.values.setdefault(key, set()).add(value)

    def rankings(self, experiment_id: str) -> list[View]:
        """The latest first. Each minibatch of training rows has its own hash, and gets no view."""
        found = reversed(self._rankings.get(experiment_id, {}).values())
        return [view for view in found if view.score == "score" or view.parents][:_MOST_RANKINGS]

    def save(self, experiment_id: str) -> None:
        rankings = self.rankings(experiment_id)
        views = {ranking.id: (ranking.name, ranking.state()) for ranking in rankings}
        axes = [
            f"metrics.`{key}`" for ranking in reversed(rankings) for key in ranking.axes if ranking.score == "score"
        ]
        scores = [f"metrics.`{prefix}score`" for prefix in layout.SCORE_PREFIX.values()]
        columns = [scores[0], _WITHOUT_NEAR, *_EVIDENCE, *axes, "params.`model`"]
        views[EVERYTHING] = "All runs, nested, newest first", _state([*scores, *columns], "")
        if self._registry.entries(Baseline, experiment_id):
            tag = f"tags.`{_BASELINE_TAG}`"
            views[BASELINES] = "Baselines, newest first", _state([tag, *columns], f"{tag} != ''")
        note = self._description(experiment_id)
        if self._saved.get(experiment_id) == (views, note):
            return
        with self._connection.errors("write to"):
            client = self._connection.client
            present = client.get_experiment(experiment_id).tags
            tags = {VIEW_TAG + view: _envelope(*part, present.get(VIEW_TAG + view, "")) for view, part in views.items()}
            if note and present.get(_NOTE_TAG, _NOTE_START).startswith(_NOTE_START):  # Otherwise it is the user's own.
                tags[_NOTE_TAG] = note
            for key, value in tags.items():
                if present.get(key) != value:
                    self._connection.tag_experiment(experiment_id, key, value)
            others = {key: _untouched(value) for key, value in present.items() if _RANKING_TAG.fullmatch(key)}
            older = sorted((-old["createdAt"], key) for key, old in others.items() if old and key not in tags)
            for _, key in older[_MOST_RANKINGS - len(rankings) :]:
                client.delete_experiment_tag(experiment_id, key)
        self._saved[experiment_id] = views, note

    def _description(self, experiment_id: str) -> str:
        colours = self._colours(experiment_id)
        if len(colours) < 2:
            return ""
        lines = [f"{colour}: {shorten(name, 40)} {shorten(version, 40)}" for (name, version), colour in colours.items()]
        blocks: list[Block] = [
            f"{_NOTE_START} scores of different colours can't be compared. Each ranking under Views holds one version.",
            Code("\n".join(lines[-30:])),
        ]
        return to_markdown(blocks)


def _state(columns: Sequence[str], where: str, order: str = "attributes.start_time") -> dict[str, Json]:
    return {
        "searchFilter": where,
        "orderByKey": order,
        "orderByAsc": False,
        "selectedColumns": list(dict.fromkeys(columns)),
    }


def _untouched(tag: str) -> dict[str, Json] | None:
    """A view as we wrote it. The UI adds `updatedAt` when it saves one."""
    with contextlib.suppress(ValueError, KeyError, TypeError):
        if "updatedAt" not in (view := json.loads(tag)):
            return {"createdAt": view["createdAt"], "state": json.loads(view["state"])}
    return None


def _envelope(name: str, state: Mapping[str, Json], present: str) -> str:
    """A view's tag. It keeps the columns that other processes gave it, and all of a view that was edited in the UI."""
    created, columns = int(1000 * time.time()), []
    if old := _untouched(present):
        created, columns = old["createdAt"], old["state"]["selectedColumns"]
    elif present:
        return present
    if not set(state["selectedColumns"]) <= set(columns):
        columns = list(dict.fromkeys([*state["selectedColumns"], *columns]))[:_MOST_COLUMNS]
    widths = {column: _width(column) for column in columns}
    merged = {**state, "selectedColumns": columns, "columnOrder": columns, "columnWidths": widths}
    return json.dumps({"name": name, "createdAt": created, "state": json.dumps(merged)})


def _width(column: str) -> int:
    """In pixels: MLflow's own are too wide for a score, and too narrow for a long key."""
    if column in (_DATASET, _PARENT, "params.`model`", f"tags.`{_BASELINE_TAG}`"):
        return 165
    least = 120 if column.startswith("params") else 90
    return min(260, max(least, 28 + 7 * len(column.split("`")[1])))


def refresh(experiment: "Experiment") -> list[View]:
    """Write the views of the experiment's newest runs. Gives those that rank runs, the latest first."""
    views, connection = SavedViews(experiment.connection, experiment.registry), experiment.connection
    with connection.errors("read"):
        runs = connection.client.search_runs([experiment.id], "tags.`tracking.kind` != ''", max_results=1000)
    for run in reversed(runs):
        views.note(experiment.id, run.info.run_id, layout.listing(run.data.tags, run.data.params, run.data.metrics))
    views.save(experiment.id)
    return views.rankings(experiment.id)


def mark_baseline(experiment: "Experiment", run_id: str) -> None:
    """Give a run MLflow's baseline badge, and a place in the view of baselines. Call it after the registry's entry."""
    entries = experiment.registry.entries(Baseline, experiment.id)
    current = {entry.name: entry.run_id for entry in entries}
    names = {name for name, holder in current.items() if holder == run_id}
    previous = {entry.name: entry.run_id for entry in entries if entry.name in names and entry.run_id != run_id}
    with experiment.connection.errors("write to"):
        client = experiment.connection.client
        experiment.connection.tag_experiment(
            experiment.id, "mlflow.evaluation.baselineRunId", json.dumps({"runUuid": run_id})
        )
        for run in {run_id, *previous.values()}:
            held = dict.fromkeys(entry.name for entry in entries if entry.run_id == run)
            label = ", ".join(name if current[name] == run else f"{name} (former)" for name in held)
            if client.get_run(run).info.lifecycle_stage == "active":
                client.set_tag(run, _BASELINE_TAG, shorten(label, 250), synchronous=True)
    SavedViews(experiment.connection, experiment.registry).save(experiment.id)
