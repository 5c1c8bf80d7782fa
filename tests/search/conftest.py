import optuna
import pytest

from tests.tickets import tickets


@pytest.fixture(autouse=True)
def no_shared_storage(monkeypatch):
    monkeypatch.delenv("OPTUNA_STORAGE", raising=False)
    monkeypatch.setattr(optuna.logging.get_logger("optuna"), "handlers", [])


@pytest.fixture
def wide(tracker):
    """Enough validation rows to prune on."""
    rows = tickets()
    return tracker.register("wide", train=rows[:64], val=rows[64:144], test=rows[144:160])


@pytest.fixture
def children(client):
    """The MLflow runs directly under a run, by name."""

    def find(run_id):
        experiment = client.get_run(run_id).info.experiment_id
        runs = client.search_runs([experiment], f"tags.`mlflow.parentRunId` = '{run_id}'")
        return sorted(runs, key=lambda run: run.info.run_name)

    return find
