"""What `tracking ui` opens. A browser test runs its real server."""

import contextlib
import socket

import dspy
import pytest

from tests.answers import run
from tests.tickets import program, quality
from tracking.store import serving


@pytest.fixture
def opened(monkeypatch):
    pages = []
    monkeypatch.setattr("webbrowser.open", pages.append)
    monkeypatch.setattr(serving, "serving", lambda connection, port: contextlib.nullcontext("http://127.0.0.1:1"))
    return pages


def test_it_opens_on_the_trials_even_after_a_later_evaluation(tracker, data, model, cli, opened):
    tuned = tracker.optimize(dspy.LabeledFewShot(), program(), data, metric=quality)
    tested = tracker.evaluate(tuned.program, data.test, quality)
    lines = cli("ui").stdout.splitlines()
    assert lines[1].startswith("  Trials: tickets val") and opened == [lines[2].strip()]
    assert lines[3].startswith("  Test results: tickets test")
    cli("ui", tuned.run_id[:8]), cli("ui", tested.run_id[:8])
    assert opened[1] == opened[0] and f"/runs/{tested.run_id}" in opened[2]


def test_it_opens_a_baseline_and_a_run_that_is_still_running(tracker, client, cli, opened):
    tracker.set_baseline("production", pinned := run(tracker))
    client.update_run((running := run(tracker, [1])).run_id, "RUNNING")
    cli("ui", "production"), cli("ui", running.run_id[:8]), cli("ui", "--no-browser")
    assert len(opened) == 2 and pinned.run_id in opened[0] and running.run_id in opened[1]


def test_bad_input_is_named(tracker, cli, opened, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, message in [
            (["--port", taken.getsockname()[1]], "is taken"),
            (["--uri", f"sqlite:///{tmp_path}/none.db"], "There is no store"),
            (["--example", "--uri", "sqlite:///x.db"], "Leave out --uri"),
            (["-e", "ticket"], "Did you mean 'tickets'"),
        ]:
            done = cli("ui", *arguments)
            assert done.exit_code == 2 and message in done.stderr
    assert opened == [] and not (tmp_path / "none.db").exists()


def test_a_server_that_fails_to_start_is_an_error_with_its_log(tracker, cli, monkeypatch):
    monkeypatch.setenv("MLFLOW_STATIC_PREFIX", "no-leading-slash")
    done = cli("ui", "--no-browser")
    assert done.exit_code == 2 and "stopped or never answered" in done.stderr and "static-prefix" in done.stderr
