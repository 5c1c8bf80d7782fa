"""Opening a store fixture, and reading all that it holds."""

import contextlib
import datetime
import decimal
import json
import shutil
import sqlite3

import dspy

import tracking
from tracking.store.entries import Entry

VALUES = [
    *(None, 7, "Grüße \ud800", float("inf"), b"\x00\xff", (1, [2.5, True]), {1: "one"}, {"$type": "mine"}, {"a", "b"}),
    *(datetime.date(2024, 2, 29), decimal.Decimal("1.10"), dspy.Reasoning(content="Because.")),
]


def rich_rows():
    return [dspy.Example(value=value, position=at).with_inputs("value") for at, value in enumerate(VALUES)]


def restore(fixture, folder):
    """A copy of the fixture, on the installed MLflow's schema. Gives its URI."""
    import sqlalchemy
    from mlflow.store.db.utils import _upgrade_db

    shutil.copytree(fixture / "artifacts", folder / "mlartifacts")
    with contextlib.closing(sqlite3.connect(folder / "mlflow.db")) as database:
        database.executescript((fixture / "mlflow.sql").read_text(encoding="utf-8"))
    _upgrade_db(engine := sqlalchemy.create_engine(uri := f"sqlite:///{folder}/mlflow.db"))
    engine.dispose()
    return uri


def contents(uri):
    """Every run, row, dataset and registry entry, as this version reads them."""
    tracker = tracking.Tracker("tickets", uri, create=False)
    experiment, runs = tracker.experiment, {}
    for outline in experiment.reader.outlines([experiment.id]):
        result = tracker.result(outline.run_id)
        runs[outline.run_id] = {
            "outline": outline.model_dump(mode="json"),
            "result": result.to_json(),
            "predictors": result.program_record.model_dump(mode="json")["predictors"],
            "rows": result.rows.to_json(),
        }
    entries = {
        name: [entry.model_dump(mode="json") for entry in experiment.registry.entries(kind, experiment.id)]
        for name, kind in Entry.types.items()
    }
    splits = {name: [data.train.hash, data.val.hash, data.test.hash] for name, data in _datasets(tracker).items()}
    return json.loads(json.dumps({"runs": runs, "entries": entries, "splits": splits}))


def _datasets(tracker):
    return {name: tracker.dataset(name) for name in ("tickets", "values")}
