import contextlib
import errno
import sqlite3
from pathlib import Path

import dspy
import pytest
import sqlalchemy

import tracking
from tests.store.ordeals import waiting_files
from tests.tickets import CountingStandIn, exact, program, tickets
from tracking.store import outbox


@contextlib.contextmanager
def limited(tracker, pragma):
    """SQLite's own way of being read-only or full, which holds for root too."""
    engine = tracker.experiment.connection.engine

    def limit(connection, *details):
        connection.execute(f"PRAGMA {pragma}")

    sqlalchemy.event.listen(engine, "checkout", limit)
    try:
        yield
    finally:
        sqlalchemy.event.remove(engine, "checkout", limit)
        engine.dispose()


def no_space(*arguments, **options):
    raise OSError(errno.ENOSPC, "No space left on device")


def is_sound(tracker):
    with contextlib.closing(sqlite3.connect(tracker.experiment.connection.database)) as database:
        return database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_read_only_store_is_read_and_refuses_before_any_model_call(tracker, data, model, uri, tmp_path):
    first = tracker.evaluate(program(), data.val, exact)
    with limited(tracker, "query_only = 1"):
        again = tracking.Tracker("tickets", uri)
        assert again.result(first.run_id).rows == first.rows
        with pytest.raises(tracking.StoreError, match="read-only for you"):
            again.evaluate(program(), data.val, exact)
    assert model.calls == 8
    assert [run.run_id for run in again.runs()] == [first.run_id]
    assert waiting_files(tmp_path) == []


def test_a_store_that_fills_up_gets_its_runs_once_there_is_room(tracker, data, model):
    tracker.evaluate(program(), data.val, exact)
    results = []
    with limited(tracker, "max_page_count = 1"), pytest.warns(tracking.TrackingWarning, match="disk is full") as told:
        results += [tracker.evaluate(program(), data.val, exact) for _ in range(8)]
    assert len(told) == 1
    assert [tracker.result(result.run_id).rows for result in results] == [result.rows for result in results]
    assert [run.status for run in tracker.runs()] == ["FINISHED"] * 9
    assert is_sound(tracker)


def test_a_full_local_disk_refuses_before_any_model_call(tracker, data, model, monkeypatch):
    monkeypatch.setattr(outbox, "write_whole", no_space)
    with pytest.raises(tracking.StoreError, match="No space left on device"):
        tracker.evaluate(program(), data.val, exact)
    assert (model.calls, tracker.runs()) == (0, [])


def test_a_local_disk_that_fills_up_midway_stops_nothing(tracker, data, monkeypatch):
    with dspy.context(lm=CountingStandIn(lambda request: monkeypatch.setattr(outbox, "write_whole", no_space)).lm()):
        result = tracker.evaluate(program(), data.val, exact)
    assert tracker.result(result.run_id).rows == result.rows


def test_when_both_fail_the_error_holds_the_result(tracker, data, monkeypatch):
    def fill(request):
        monkeypatch.setattr(outbox, "write_whole", no_space)
        monkeypatch.setattr(tracker.experiment.connection, "upload", no_space)

    with dspy.context(lm=CountingStandIn(fill).lm()), pytest.raises(tracking.StoreError, match="in memory") as raised:
        tracker.evaluate(program(), data.val, exact)
    assert [run.status for run in tracker.runs()] == ["RUNNING"]
    monkeypatch.undo()
    assert tracker.result(raised.value.result.run_id).score == raised.value.result.score


def test_a_file_that_is_no_store_is_left_alone(tmp_path):
    (path := tmp_path / "notes.db").write_text("Not a database. " * 100)
    with pytest.raises(tracking.StoreError, match="no MLflow store"):
        tracking.Tracker("tickets", f"sqlite:///{path}")
    assert path.read_text() == "Not a database. " * 100


def test_a_folder_is_no_store(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(tracking.StoreError, match="path is a file"):
        tracking.Tracker("tickets", f"sqlite:///{tmp_path}")


def test_a_store_that_is_deleted_starts_afresh_in_the_same_process(tracker, data, model, uri):
    tracker.evaluate(program(), data.val, exact)
    (path := tracker.experiment.connection.database).unlink()
    again = tracking.Tracker("tickets", uri)
    again.evaluate(program(), tickets()[:2], exact)
    with contextlib.closing(sqlite3.connect(path)) as database:
        assert database.execute("SELECT value FROM latest_metrics WHERE key = 'rows'").fetchall() == [(2,)]


def test_a_damaged_artifact_is_named(tracker, data, model, client):
    result = tracker.evaluate(program(), data.val, exact)
    Path(client.get_run(result.run_id).info.artifact_uri.removeprefix("file://"), "summary.json").write_text("{")
    with pytest.raises(tracking.StoreError, match=r"summary\.json of the run .* is damaged"):
        tracker.result(result.run_id)
