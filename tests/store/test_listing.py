import mlflow
import pytest

import tracking
from tests.servers import postgres
from tests.tickets import exact, program, quality, tickets
from tracking.store import listing_cache, queries


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(queries, "PAGE", 2)
    monkeypatch.setattr(listing_cache, "_LEAST", 2)


def test_the_direct_query_agrees_with_mlflows_search(tracker, data, model, client):
    results = [tracker.evaluate(program(), data.val, exact) for _ in range(6)]
    client.delete_run(results[2].run_id)
    client.create_run(tracker.experiment.id, run_name="not ours")
    experiment = tracker.experiment
    searched = list(queries.search(experiment.connection, [experiment.id], "tags.`tracking.kind` != ''", None))
    assert len(searched) == 5
    assert experiment.reader.listed([experiment.id]) == searched
    assert experiment.reader.listed([experiment.id], {"tracking.kind": "evaluation"}, 3) == searched[:3]
    assert experiment.reader.listed([experiment.id], {"tracking.kind": "trial"}) == []


def test_a_cached_listing_follows_the_server(remote, server, proxy, stored, model):
    client, experiment = mlflow.MlflowClient(server.uri), remote.experiment.id

    def check():
        """Gives the number of searches that the listing took."""
        proxy.seen.clear()
        listed = [(run.run_id, run.status) for run in remote.runs()]
        assert listed == [(run.info.run_id, run.info.status) for run in stored()]
        return len(proxy.seen)

    def add(started):
        return client.create_run(experiment, started, {"tracking.kind": "trial"}).info.run_id

    runs = [add(1000 + number) for number in range(10)]
    for run in runs[1:]:
        client.set_terminated(run)
    whole = check()
    remote.evaluate(program(), tickets()[:1], exact)
    client.set_terminated(runs[0])
    assert check() < whole
    client.delete_run(runs[4])
    check()
    add(1003)  # As from an outbox, long after its start.
    check()


def test_the_direct_queries_work_on_postgresql(model, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MLflow puts the artifacts of such a store under the working directory.
    with postgres("mlflow") as [uri]:
        experiment = (tracker := tracking.Tracker("tickets", uri)).experiment
        data = tracker.register("tickets", train=tickets()[:2], test=tickets()[2:4])
        result = tracker.evaluate(program(), data.test, quality)
        where = "tags.`tracking.kind` != ''"
        assert experiment.reader.listed([experiment.id]) == list(
            queries.search(experiment.connection, [experiment.id], where, None)
        )
        assert tracker.runs()[0].axes == result.axes != {}
        assert tracking.Tracker("tickets", uri).dataset("tickets").hash == data.hash
