"""Several processes on one study."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys

import mlflow
import optuna
import pytest

from tests.servers import PASSWORD, MlflowServer, postgres, wait_until
from tests.tickets import ROOT

# No worker answers until all are in a trial, so each is known to take part. The victim then never answers.
MEETING = """\
import os
import time
from pathlib import Path

from stand_in import StandIn


class Meeting(StandIn):
    def complete(self, request):
        folder = Path(__file__).with_name("arrived")
        (folder / str(os.getpid())).touch()
        while len(os.listdir(folder)) < int(os.environ["WORKERS"]) or os.environ.get("VICTIM"):
            time.sleep(0.05)
        return super().complete(request)

    def __fingerprint__(self):
        return "stand-in"
"""
STATUS = {"COMPLETE": "FINISHED", "PRUNED": "KILLED", "FAIL": "FAILED"}


@pytest.fixture
def folder(tmp_path):
    folder = shutil.copytree(ROOT / "experiments/quickstart", tmp_path / "experiment")
    (folder / "meeting.py").write_text(MEETING)
    (folder / "arrived").mkdir()
    return folder


@pytest.fixture
def start(folder):
    processes = []

    def start(*arguments, **environment):
        command = [sys.executable, "-m", "tracking", "run", "search.yaml", "--set=model.engine=meeting.py:Meeting"]
        with open(folder / f"{len(processes)}.log", "w") as log:
            options = {"cwd": folder, "env": os.environ | environment, "stdout": subprocess.PIPE, "stderr": log}
            processes.append(subprocess.Popen([*command, "--json", *arguments], start_new_session=True, **options))
        processes[-1].log = folder / log.name
        return processes[-1]

    yield start
    for process in processes:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


def outcome(process):
    printed, _ = process.communicate(timeout=400)
    assert process.returncode == 0, process.log.read_text()
    return json.loads(printed)


def check_one_to_one(uri, storage):
    """Every trial has one run, of the matching status, under the only parent. Gives the trials and all runs."""
    client = mlflow.MlflowClient(uri)
    runs = client.search_runs([client.get_experiment_by_name("quickstart").experiment_id])
    assert "RUNNING" not in {run.info.status for run in runs}
    [parent] = [run for run in runs if run.data.tags["tracking.kind"] == "optimization"]
    nested = [run for run in runs if run.data.tags["tracking.kind"] == "trial"]
    trials = optuna.load_study(study_name=None, storage=storage).trials
    assert sorted((run.info.run_name, run.info.status, run.data.tags["mlflow.parentRunId"]) for run in nested) == [
        (f"trial-{trial.number:04d}", STATUS[trial.state.name], parent.info.run_id) for trial in trials
    ]
    best = max(trial.value for trial in trials if trial.state.name == "COMPLETE")
    assert (parent.info.status, parent.data.metrics["score"]) == ("FINISHED", pytest.approx(best))
    # The test split is looked at by one worker, for the starting program and for the winner.
    assert sum(run.data.tags.get("tracking.split") == "test" for run in runs) == 2
    return trials, runs


def test_four_machines_share_a_study_and_one_is_killed(folder, start, tmp_path):
    with postgres("mlflow", "optuna") as (backend, storage), MlflowServer(tmp_path / "server", backend) as server:
        shared = {"MLFLOW_TRACKING_URI": server.uri, "OPTUNA_STORAGE": storage, "WORKERS": "4"}
        victim, *others = [
            start("--set=search.heartbeat=3", **shared, XDG_STATE_HOME=str(tmp_path / f"machine-{at}"), **own)
            for at, own in enumerate([{"VICTIM": "1"}, {}, {}, {}])
        ]

        def all_in_a_trial():
            for process in (victim, *others):
                assert process.poll() is None, process.log.read_text()
            return len(os.listdir(folder / "arrived")) == 4

        wait_until(all_in_a_trial, "the workers", 400)
        victim.kill()
        found = [outcome(process) for process in others]
        trials, runs = check_one_to_one(server.uri, storage)

    [dead] = [trial for trial in trials if trial.state.name == "FAIL"]
    assert [trial.params for trial in trials if "tracking.attempt" in trial.user_attrs] == [dead.params]
    assert len(trials) == 12 + 1
    assert len({result["optimization"]["run_id"] for result in found}) == 1
    assert len({json.dumps(trial.params, sort_keys=True) for trial in trials[:4]}) > 1
    files = [path.read_bytes() for path in (tmp_path / "server/artifacts").rglob("*.json")]
    assert files and not any(PASSWORD.encode() in content for content in [*files, repr(runs).encode()])


def test_workers_on_one_machine_need_no_server(folder, start):
    found = outcome(start("--workers=2", "--set=search.n_trials=5", WORKERS="2"))
    trials, _ = check_one_to_one(f"sqlite:///{folder / 'mlflow.db'}", f"sqlite:///{folder / 'optuna.db'}")
    assert len(trials) == 5 and found["comparison"]


def test_sigterm_ends_the_runs_of_all_workers(folder, start):
    process = start("--workers=2", WORKERS="2", VICTIM="1")
    wait_until(lambda: len(os.listdir(folder / "arrived")) == 2, "the workers")
    process.terminate()
    process.communicate(timeout=120)
    client = mlflow.MlflowClient(f"sqlite:///{folder / 'mlflow.db'}")
    runs = client.search_runs([client.get_experiment_by_name("quickstart").experiment_id])
    assert sorted(run.info.status for run in runs) == ["FAILED", "FAILED", "KILLED"]
