"""Writes tests/store/format_1: a small store that every later version must open whole.

    python -m tests.store.make_format_fixture

Once a version that writes a format is released, its fixture is never made again. A new format gets a folder of its own.
"""

import contextlib
import json
import logging
import os
import re
import shutil
import sqlite3
import tempfile
import warnings
from pathlib import Path

os.environ.update(MLFLOW_DISABLE_TELEMETRY="true", MLFLOW_MODEL_CATALOG_URI="", LOGNAME="fixture")

import dspy

import tracking
from tests.store.contents import contents, restore, rich_rows
from tests.tickets import CountingStandIn, TwoStage, exact, program, quality, tickets
from tracking.store import ledger
from tracking.store.connection import FORMAT
from tracking.store.entries import Entry

TARGET = Path(__file__).with_name(f"format_{FORMAT}")


def echo(value):
    if value is None:
        raise ValueError("There is nothing to echo.")
    return dspy.Prediction(value=value)


def fill(tracker):
    """Every kind of run, status, registry entry and value."""
    rows = tickets()
    tracker.register("mistake", train=rows[20:22])
    tracker.retire("mistake", "The wrong file.")
    data = tracker.register("tickets", train=rows[:4], val=rows[4:7], test=rows[7:10], test_budget=10)
    before = tracker.evaluate(program(), data.test, exact, name="before")
    tracker.set_baseline("production", before)
    tracker.rescore(before, quality)
    optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, max_labeled_demos=2, num_candidate_programs=0)
    tracker.rescore_trials(tracker.optimize(optimizer, program(), data), quality)
    tracker.optimize(dspy.BootstrapFewShot(lambda *_: True, max_labeled_demos=0), TwoStage(), data, metric=exact)
    with contextlib.suppress(tracking.LeakageError):
        tracker.evaluate(program(), data.train, exact)
    with tracker.allow_train("A diagnostic."):
        tracker.evaluate(program(), data.train[:1], exact)
    tracker.without_leaks(rows[3:5])
    with contextlib.suppress(tracking.IncompleteEvaluationError):
        tracker.evaluate(program(), data.val, lambda gold, pred: None, name="incomplete")
    values = tracker.register("values", val=rich_rows())
    tracker.evaluate(echo, values.val, lambda gold, pred: True, name="values")
    registry, experiment = tracker.experiment.registry, tracker.experiment.id
    assert not [name for name, kind in Entry.types.items() if not registry.entries(kind, experiment)]


def main():
    logging.disable(logging.INFO)
    warnings.simplefilter("ignore")
    ledger._PAGE, ledger._CHECKPOINT = 8, 8  # So that a small store has several pages, and checkpoints.
    dspy.configure(lm=CountingStandIn().lm(), num_threads=1)
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(folder := Path(name).resolve()):
        fill(tracking.Tracker("tickets"))
        with contextlib.closing(sqlite3.connect("mlflow.db")) as database:
            dump = "\n".join(database.iterdump())
        shutil.rmtree(TARGET, ignore_errors=True)
        shutil.copytree("mlartifacts", TARGET / "artifacts")
        (TARGET / "mlflow.sql").write_text(dump.replace(f"{folder.as_uri()}/", "").replace(f"{folder}/", "") + "\n")
        for path in TARGET.rglob("report.html"):  # Large, and never read back.
            path.unlink()
        for path in TARGET.rglob("results.json"):
            path.write_bytes(re.sub(rb'File \\"[^"]*/', rb'File \\"', path.read_bytes()))
        with tempfile.TemporaryDirectory() as copy:
            expected = contents(restore(TARGET, Path(copy)))
        (TARGET / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
