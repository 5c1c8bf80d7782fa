"""How a record is laid out as an MLflow run: its tags, params, metrics and artifacts."""

import hashlib
import itertools
import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from tracking.core.documents import printable, to_markdown
from tracking.core.records import DatasetRecord, ProgramRecord, Record, Status, Summary
from tracking.core.secrets import scrub
from tracking.core.values import Json, to_bytes
from tracking.core.views import description
from tracking.store.connection import FORMAT, FORMAT_TAG
from tracking.store.tables import rows_to_table

SCORE_PREFIX = {"full": "", "minibatch": "minibatch/", "train": "train/"}
_LONGEST_PARAM = 250
_LONGEST_TAG = 8000


@dataclass
class Update:
    """One write to a run. Metrics are (key, value, step); `listing` is for the saved views, once the run has ended."""

    tags: dict[str, str] = field(default_factory=dict)
    params: dict[str, str] = field(default_factory=dict)
    metrics: list[tuple[str, float, int]] = field(default_factory=list)
    dataset: DatasetRecord | None = None
    files: dict[str, bytes] = field(default_factory=dict)
    status: Status | None = None
    listing: dict[str, Json] | None = None


def opening(record: Record) -> Update:
    """What is known before the first row runs. An optimization's program comes at its end."""
    update = Update(_opening_tags(record), _opening_params(record), dataset=record.dataset)
    if record.dataset:
        update.files["dataset.json"] = to_bytes(record.dataset.model_dump(mode="json"), 2)
    if record.metric:
        update.files["metric.json"] = to_bytes(record.metric.model_dump(mode="json"), 2)
    if not record.summary.optimization:
        update.files["program.json"] = _program_file(record.program, record.summary)
    return update


def _opening_tags(record: Record) -> dict[str, str]:
    summary = record.summary
    tags = {FORMAT_TAG: str(FORMAT), "tracking.kind": summary.kind}
    if summary.allow_train:
        tags["tracking.allow_train"] = _short(scrub(summary.allow_train))
    if summary.lineage is None:
        tags["tracking.lineage"] = "unknown"
    if summary.rescored_from:
        tags["tracking.rescored_from"] = summary.rescored_from
    if record.dataset:
        tags["tracking.split"] = record.dataset.split
    return tags


def _opening_params(record: Record) -> dict[str, str]:
    summary, metric, dataset = record.summary, record.metric, record.dataset
    params: dict[str, Json] = dict(summary.choices)
    if dataset:
        params |= {"dataset.name": dataset.name or "unregistered", "dataset.hash": dataset.hash}
        params |= {"dataset.version": dataset.version} if dataset.version else {}
    if metric:
        params |= {"metric.name": metric.name, "metric.version": metric.version}
    if summary.optimization:
        params["optimizer"] = summary.optimization.optimizer
        params |= {f"optimizer.{name}": value for name, value in summary.optimization.settings.items()}
    else:
        params |= _program_params(record.program)
    return _params(params)


def closing(record: Record) -> Update:
    """What the rows added, and the final status."""
    summary = record.summary
    update = Update(metrics=[(key, value, 0) for key, value in _metrics(summary)], status=summary.status)
    update.files |= record.files
    update.files["summary.json"] = to_bytes({"format": FORMAT, **summary.model_dump(mode="json")}, 2)
    update.files["results.json"] = to_bytes(rows_to_table(record.rows))
    update.tags["mlflow.loggedArtifacts"] = json.dumps([{"path": "results.json", "type": "table"}])
    update.tags["mlflow.note.content"] = _description(record)
    if summary.counts.selection:
        update.tags["tracking.selection"] = "true"
    if summary.error:
        update.tags["tracking.error"] = _short(summary.error)
    if optimization := summary.optimization:
        update.params = _params(_program_params(record.program))
        update.files["program.json"] = _program_file(record.program, summary)
        update.metrics += [("best_score", score, number) for number, score in optimization.best_so_far]
        update.metrics.append(("trials", len(optimization.trials), 0))
        if optimization.corrected_score is not None:
            update.metrics.append(("corrected_score", optimization.corrected_score, 0))
        if optimization.winner_run_id:
            update.tags["tracking.winner"] = optimization.winner_run_id
        if optimization.selected_on_train:
            update.tags["tracking.selected_on_train"] = "true"
    update.listing = listing(_opening_tags(record), _opening_params(record), (key for key, _, _ in update.metrics))
    return update


def whole(record: Record) -> Update:
    first, last = opening(record), closing(record)
    tags, params, files = first.tags | last.tags, first.params | last.params, first.files | last.files
    return Update(tags, params, last.metrics, first.dataset, files, last.status, last.listing)


def listing(tags: Mapping[str, str], params: Mapping[str, str], metrics: Iterable[str]) -> dict[str, Json]:
    """What decides which saved view ranks a run, and with which columns."""
    kind, split = tags["tracking.kind"], tags.get("tracking.split")
    return {"kind": kind, "split": split, "params": dict(params), "metrics": list(dict.fromkeys(metrics))}


def _description(record: Record) -> str:
    """Whole blocks only: MLflow's own cut could fall inside an escape or a fence."""
    parts = [to_markdown([block]) for block in description(record)]
    ends = itertools.accumulate(len(part) + 2 for part in parts)
    return "\n\n".join(part for part, end in zip(parts, ends, strict=True) if end <= _LONGEST_TAG)


def _metrics(summary: Summary) -> Iterator[tuple[str, float]]:
    prefix, usage, counts = SCORE_PREFIX[summary.coverage], summary.usage, summary.counts
    values: dict[str, float | None] = {
        "rows": counts.rows,
        "errors": counts.program_errors + counts.unscored,
        "unscored": counts.unscored or None,
        "near_rows": counts.near or None,
        "latency": summary.latency,
        "calls": usage.calls,
        "cached_calls": usage.cached_calls or None,
        "tokens": usage.tokens,
        "cost": usage.cost,
    }
    if scores := summary.scores:
        low, high = scores.interval or (None, None)
        own = {"score": scores.score, "score_without_near": scores.score_without_near}
        own |= {f"axis/{key}": scores.axes[name] for name, key in valid_keys(scores.axes).items()}
        own |= {"pass_rate": scores.pass_rate, "score_low": low, "score_high": high}
        # The score goes first, since MLflow plots a run's first metric by default.
        values = {prefix + key: value for key, value in own.items()} | values
    return ((key, value) for key, value in values.items() if value is not None)


def _program_params(program: ProgramRecord) -> dict[str, Json]:
    params: dict[str, Json] = {"program.name": program.name, "program.hash": program.hash}
    if program.models:
        params["model"] = ", ".join(dict.fromkeys(model["model"] for model in program.models))
    if len(program.models) == 1:
        params |= {f"model.{name}": value for name, value in program.models[0].items() if name != "model"}
    return params


def _program_file(program: ProgramRecord, summary: Summary) -> bytes:
    """DSPy's own saved state, with what DSPy leaves out under `metadata`, which its loader passes over."""
    versions = {"python": summary.libraries["python"].rpartition(".")[0], "dspy": summary.libraries["dspy"]}
    ours = program.model_dump(mode="json", exclude={"state": True, "predictors": {"__all__": {"demos"}}})
    state = {**program.state.get("self", {}), **{path: part for path, part in program.state.items() if path != "self"}}
    return to_bytes({**state, "metadata": {"dependency_versions": versions, "tracking": ours}}, 2)


def read_program(saved: Json) -> ProgramRecord:
    ours = saved["metadata"]["tracking"]
    own = {name: value for name, value in saved.items() if name != "metadata" and name not in ours["predictors"]}
    state = {path: own if path == "self" else saved[path] for path in ours["predictors"]}
    predictors = {path: {**part, "demos": state[path].get("demos", ())} for path, part in ours["predictors"].items()}
    return ProgramRecord.model_validate({**ours, "predictors": predictors, "state": state})


def _params(params: Mapping[str, Json]) -> dict[str, str]:
    texts = {
        name: value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        for name, value in params.items()
    }
    return {key: _short(texts[name]) for name, key in valid_keys(params).items()}


def _short(text: str) -> str:
    """Params and tags are for reading in a table. The artifacts hold every value whole."""
    return printable(text if len(text) <= _LONGEST_PARAM else text[: _LONGEST_PARAM - 1] + "…")


def valid_keys(names: Iterable[str]) -> dict[str, str]:
    """A distinct MLflow key for each name. One key that MLflow rejects would lose the whole batch."""
    keys = {}
    for name in names:
        bare = re.sub(r"[()\[\]{}]", "", unicodedata.normalize("NFC", name))
        keys[name] = re.sub(r"[^\w .-]|\.(?=\.)|^\.|\.$", "_", bare).strip()[:150] or "_"
    taken = list(keys.values())
    return {
        name: key
        if key == name or taken.count(key) == 1
        else f"{key}_{hashlib.sha256(ascii(name).encode()).hexdigest()[:4]}"
        for name, key in keys.items()
    }
