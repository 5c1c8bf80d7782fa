import json
import random
import warnings
from collections import Counter

import dspy
import mlflow
import pytest
from click.testing import CliRunner

import tracking
from tests.servers import free_port, wait_until
from tests.store import ordeals
from tests.store.proxy import FAIL_AFTER, HANG, LATE, LOSE_REPLY
from tests.tickets import CountingStandIn, TwoStage, exact, program, quality, tickets
from tracking.cli import main
from tracking.store import connection
from tracking.store.entries import Learning, UseOfTest

ROWS = tickets()


def register(tracker):
    return tracker.register("tickets", train=ROWS[:8], val=ROWS[8:12], test=ROWS[12:16])


def sync(uri, *arguments):
    return CliRunner().invoke(main, ["sync", "--uri", uri, *arguments], catch_exceptions=False)


def test_a_faulty_proxy_loses_and_doubles_no_run(remote, proxy, stored, model, tmp_path):
    data, chance = register(remote), random.Random(0)
    faults = [LOSE_REPLY, FAIL_AFTER, 429, 500]
    proxy.fault = lambda method, path: chance.choice(faults) if chance.random() < 0.2 and method != "GET" else None
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Work goes on", tracking.TrackingWarning)
        results = [remote.evaluate(program(), data.test, exact, name=f"run {number}") for number in range(8)]
        tuned = remote.optimize(dspy.BootstrapFewShotWithRandomSearch(exact, num_candidate_programs=1), program(), data)
    assert {fault for _, fault in proxy.seen} == {None, *faults}
    proxy.up()
    assert remote.experiment.writer.sync().problems == []
    everything = [*results, tuned, *tuned.trials]
    assert Counter((run.info.run_name, run.info.status) for run in stored()) == {
        (result.name, "FINISHED"): 1 for result in everything
    }
    fresh = tracking.Tracker(remote.name, proxy.uri)
    assert [fresh.result(result.run_id).rows for result in everything] == [result.rows for result in everything]
    assert len(fresh.experiment.registry.entries(UseOfTest, fresh.experiment.id)) == 8
    assert ordeals.waiting_files(tmp_path) == []


@pytest.mark.parametrize("fault", [LOSE_REPLY, FAIL_AFTER])
@pytest.mark.parametrize("ending", ["runs/create", "runs/log-parameter"])
def test_a_write_that_landed_is_not_made_again(remote, proxy, server, stored, model, ending, fault):
    data = register(remote)
    remote.evaluate(program(), data.val, exact)
    proxy.once(ending, fault)
    result = remote.evaluate(program(), data.test, exact)
    assert (f"/api/2.0/mlflow/{ending}", fault) in proxy.seen
    assert [run.info.run_id for run in stored()][:-1] == [result.run_id]
    client = mlflow.MlflowClient(server.uri)
    pages = client.search_runs([client.get_experiment_by_name("tracking-registry").experiment_id])
    entries = [json.loads(text) for page in pages for key, text in page.data.params.items() if key.isdigit()]
    assert [entry["type"] for entry in entries if entry["experiment"] == remote.experiment.id].count("UseOfTest") == 1


def test_a_create_that_lands_after_its_retry_leaves_one_run(remote, proxy, stored):
    def land(request):
        wait_until(stored, "the second create")
        while proxy.late:
            proxy.forward(*proxy.late.pop())
            assert len(stored()) == 2

    proxy.once("runs/create", LATE)
    with dspy.context(lm=CountingStandIn(land).lm()):
        result = remote.evaluate(program(), ROWS[:1], exact)
    assert result.rows[0].error is None
    assert [(run.info.run_id, run.info.status) for run in stored()] == [(result.run_id, "FINISHED")]


def test_an_optimization_goes_on_through_an_outage(remote, proxy, stored):
    data = register(remote)
    with dspy.context(lm=CountingStandIn(lambda request: proxy.down()).lm()):
        optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, num_candidate_programs=1)
        with pytest.warns(tracking.TrackingWarning, match="nothing is lost") as told:
            tuned = remote.optimize(optimizer, program(), data)
        assert len(told) == 1
        assert tuned.score is not None
        with pytest.raises(tracking.StoreError, match="read the registry"):
            remote.evaluate(tuned.program, data.test, exact)
    assert "FINISHED" not in {run.info.status for run in stored()}
    proxy.up()
    wait_until(lambda: [run.info.status for run in stored()] == ["FINISHED"] * 5, "delivery in the background")
    parent = remote.result(tuned.run_id)
    assert [remote.result(trial.run_id).score for trial in tuned.trials] == [trial.score for trial in tuned.trials]
    children = {run.info.run_id for run in stored() if run.data.tags.get("mlflow.parentRunId") == parent.run_id}
    assert {trial.run_id for trial in parent.summary.optimization.trials} == children
    assert parent.summary.optimization.winner_run_id in children


def test_a_result_from_an_outage_serves_in_later_calls(remote, proxy, stored, model):
    data = register(remote)
    remote.evaluate(program(), data.val, exact)
    proxy.fault = lambda method, path: None if method == "GET" else 503
    with pytest.warns(tracking.TrackingWarning, match="nothing is lost"):
        result = remote.evaluate(program(), data.test, exact)
    assert result.run_id not in [run.info.run_id for run in stored()]
    proxy.up()
    remote.set_baseline("production", result)
    assert remote.result("production").run_id == remote.result(result.run_id[:8]).run_id == stored()[0].info.run_id
    assert remote.rescore(result, quality).summary.rescored_from == stored()[1].info.run_id


def leave_an_optimization(remote, proxy, tmp_path):
    """Have another process optimize, and end, while the server takes no more writes after the first run's."""
    register(remote)

    def fault(method, path):
        created = any(seen.endswith("runs/create") for seen, _ in proxy.seen)
        return 503 if created and method != "GET" and not path.endswith("search") else None

    proxy.seen.clear()
    proxy.fault = fault
    process = ordeals.start(ordeals.optimize, remote.name, proxy.uri, tmp_path / "state", tmp_path / "program.json")
    process.join(120)
    assert process.exitcode == 0
    tuned = TwoStage()
    tuned.load(tmp_path / "program.json")
    return tuned


def test_what_a_process_left_counts_for_the_guard_and_is_synced_once(remote, proxy, stored, model, tmp_path):
    other = tracking.Tracker(f"{remote.name} elsewhere", proxy.uri)
    tuned = leave_an_optimization(remote, proxy, tmp_path)
    with pytest.raises(tracking.LeakageError, match="used to optimize"):
        other.evaluate(tuned, ROWS[:8], exact)
    assert sync(proxy.uri, "--discard").exit_code == 2
    assert [run.info.status for run in stored()] == ["RUNNING"]
    proxy.up()
    assert sync(proxy.uri).stdout == "Delivered 1 run.\n"
    assert sync(proxy.uri).stdout == "Nothing is waiting.\n"
    assert [run.info.status for run in stored()] == ["FINISHED"]
    assert ordeals.waiting_files(tmp_path) == []
    fresh = tracking.Tracker(remote.name, proxy.uri).experiment
    assert len(fresh.registry.entries(Learning, fresh.id)) == 1


def test_a_run_that_was_deleted_meanwhile_waits_until_it_is_discarded(remote, proxy, server, stored, tmp_path):
    leave_an_optimization(remote, proxy, tmp_path)
    mlflow.MlflowClient(server.uri).delete_run(stored()[0].info.run_id)
    proxy.up()
    with pytest.warns(tracking.TrackingWarning, match="could not be delivered.*--discard"):
        fresh = tracking.Tracker(remote.name, proxy.uri).experiment
    assert len(fresh.registry.entries(Learning, fresh.id)) == 1
    assert sync(proxy.uri).exit_code == 1
    assert json.loads(sync(proxy.uri, "--discard", "--json").stdout)["discarded"] == 1
    assert ordeals.waiting_files(tmp_path) == []


@pytest.mark.parametrize("scheme", ["http", "postgresql+psycopg2"])
def test_a_dead_store_is_reported_without_its_password(scheme):
    if scheme != "http":
        pytest.importorskip("psycopg2")
    with pytest.raises(tracking.StoreError, match="Check that it is running") as raised:
        tracking.Tracker("tickets", f"{scheme}://me:tulip-7-bulb@127.0.0.1:{free_port()}/mlflow")
    assert "tulip" not in str(raised.value)


def test_a_server_that_hangs_is_asked_once(proxy, monkeypatch):
    monkeypatch.setattr(connection, "PROMPTLY", 2.1)
    proxy.fault = lambda method, path: HANG
    with pytest.raises(tracking.StoreError, match="timed out"):
        tracking.Tracker("tickets", proxy.uri)
    assert len(proxy.seen) == 1


def test_the_users_own_calls_keep_mlflows_retries(remote, proxy, monkeypatch):
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR", "0")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_BACKOFF_JITTER", "0")
    proxy.seen.clear()
    proxy.fault = lambda method, path: 503 if len(proxy.seen) < 7 else None
    assert mlflow.MlflowClient(proxy.uri).get_experiment(remote.experiment.id).name == remote.name
