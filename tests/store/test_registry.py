from concurrent.futures import ThreadPoolExecutor

import dspy
import pytest

import tracking
from tests.tickets import TwoStage, exact, program
from tracking.store import founding, ledger
from tracking.store.connection import Connection
from tracking.store.entries import Budget
from tracking.store.registry import Registry


@pytest.fixture
def mlflow_command(uri, monkeypatch):
    """Runs MLflow's own command line."""
    from click.testing import CliRunner
    from mlflow.cli import cli

    def run(*arguments):
        done = CliRunner().invoke(cli, list(arguments), env={"MLFLOW_TRACKING_URI": uri}, catch_exceptions=False)
        assert done.exit_code == 0, done.output

    return run


@pytest.fixture
def tuned(tracker, data, model):
    """Its demos show no row, so only the registry knows what it learned from."""
    return tracker.optimize(dspy.BootstrapFewShot(lambda *_: True, max_labeled_demos=0), TwoStage(), data).program


def registry_id(client):
    return client.get_experiment_by_name(ledger.EXPERIMENT).experiment_id


def test_purging_an_experiments_runs_leaves_the_guard_as_it_was(tracker, data, tuned, uri, mlflow_command):
    for run in tracker.runs():
        mlflow_command("runs", "delete", "--run-id", run.run_id)
    mlflow_command("gc", "--backend-store-uri", uri)
    assert tracker.runs() == []
    with pytest.raises(tracking.LeakageError, match="used to optimize"):
        tracking.Tracker("other", uri).evaluate(tuned, data.train, exact)


def test_a_deleted_ledger_stops_the_guard_until_it_is_restored(tracker, data, model, uri, mlflow_command):
    root = tracker.experiment.registry.id
    mlflow_command("runs", "delete", "--run-id", root)
    for attempt in (lambda: tracking.Tracker("other", uri), lambda: tracker.evaluate(program(), data.val, exact)):
        with pytest.raises(tracking.StoreError, match=f"mlflow runs restore --run-id {root}"):
            attempt()
    mlflow_command("runs", "restore", "--run-id", root)
    with pytest.raises(tracking.LeakageError):
        tracking.Tracker("tickets", uri).evaluate(program(), data.train, exact)
    mlflow_command("runs", "delete", "--run-id", root)
    mlflow_command("gc", "--backend-store-uri", uri)
    with pytest.raises(tracking.StoreError, match="permanently deleted"):
        tracking.Tracker("tickets", uri)
    assert model.calls == 0


def test_a_purged_registry_stops_old_experiments_and_warns_new_ones(tracker, data, uri, client, mlflow_command):
    mlflow_command("experiments", "delete", "--experiment-id", registry_id(client))
    with pytest.raises(tracking.StoreError, match="mlflow experiments restore"):
        tracking.Tracker("tickets", uri)
    mlflow_command("gc", "--backend-store-uri", uri)
    with pytest.warns(tracking.TrackingWarning, match="registry of 'tickets' was purged"):
        tracking.Tracker("new", uri)
    with pytest.raises(tracking.StoreError, match="deleted or renamed"):
        tracking.Tracker("tickets", uri)


def test_a_renamed_registry_can_be_renamed_back(tracker, data, uri, client):
    client.rename_experiment(found := registry_id(client), "clutter")
    with pytest.raises(tracking.StoreError, match="deleted or renamed"):
        tracking.Tracker("tickets", uri)
    client.rename_experiment(found, ledger.EXPERIMENT)
    client.delete_experiment_tag(found, founding.ROOT_TAG)
    assert tracking.Tracker("tickets", uri).dataset("tickets").hash == data.hash


def test_a_purged_experiment_is_missed_aloud_and_its_id_brings_nothing_along(tracker, data, tuned, uri, mlflow_command):
    mlflow_command("experiments", "delete", "--experiment-id", tracker.experiment.id)
    mlflow_command("gc", "--backend-store-uri", uri)
    heir = tracking.Tracker("other", uri)
    assert heir.experiment.id == tracker.experiment.id
    assert heir.evaluate(program(), data.train, exact).dataset.split == "unregistered"
    with pytest.warns(tracking.TrackingWarning, match="earlier experiment named 'tickets' was purged"):
        again = tracking.Tracker("tickets", uri)
    with pytest.raises(tracking.LeakageError, match="used to optimize"):
        again.evaluate(tuned, data.train, exact)


def test_founders_agree_when_the_first_one_died(uri, client, monkeypatch):
    monkeypatch.setattr(founding, "_FOUNDER_SECONDS", 0)
    client.create_run(
        client.create_experiment(ledger.EXPERIMENT, uri.removeprefix("sqlite:///") + "-files"),
        tags={founding.ROOT_TAG: "candidate"},
    )
    with ThreadPoolExecutor(6) as pool:
        roots = set(pool.map(lambda connection: Registry(connection).id, [Connection(uri) for _ in range(6)]))
    assert roots == {Registry(Connection(uri)).id}


def test_pages_and_checkpoints_give_every_reader_the_same_entries(uri, client, monkeypatch):
    monkeypatch.setattr(ledger, "_PAGE", 3)
    monkeypatch.setattr(ledger, "_CHECKPOINT", 6)
    writers = [Registry(Connection(uri)) for _ in range(2)]
    added = [writers[n % 5 == 0].add(Budget(experiment="1", name="n" * 6000 * (n == 4), uses=n)) for n in range(23)]
    read = []
    params_of = ledger.params_of
    monkeypatch.setattr(ledger, "params_of", lambda connection, page: read.append(page) or params_of(connection, page))
    assert Registry(Connection(uri)).entries(Budget, "1") == added
    assert len(read) < len(client.search_runs([registry_id(client)])) - 3
    writers[1].refresh()
    assert writers[1].entries(Budget, "1") == added


def test_an_entry_from_a_newer_version_stops_every_call(tracker, data, model, uri):
    newer = ledger.Ledger(Connection(uri))
    newer.read_new()
    assert newer.append('{"type": "Embargo"}')
    for _ in range(2):
        with pytest.raises(tracking.StoreError, match="Embargo from a newer version"):
            tracker.evaluate(program(), data.val, exact)
