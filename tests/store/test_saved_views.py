import json
import shlex
from types import SimpleNamespace

import dspy
import pytest

import tracking
from tests.answers import lenient, questions, run, strict
from tests.tickets import program, quality
from tracking.store import links, saved_views


def views(client, tracker):
    """Each saved view's state, by its name."""
    tags = client.get_experiment(tracker.experiment.id).tags
    found = [json.loads(value) for key, value in tags.items() if key.startswith(saved_views.VIEW_TAG)]
    return {view["name"]: json.loads(view["state"]) for view in found}


def listed(client, tracker, title):
    """The runs of each view with this title, as the UI would ask for them."""
    states = [state for name, state in views(client, tracker).items() if name.startswith(title)]
    return [
        client.search_runs([tracker.experiment.id], state["searchFilter"], order_by=[f"{state['orderByKey']} DESC"])
        for state in states
    ]


def ids(runs):
    return [each.info.run_id for each in runs]


def test_a_ranking_holds_one_dataset_hash_and_one_metric_version(tracker, client):
    low, high = run(tracker, range(5)), run(tracker, range(30))
    revised, elsewhere = run(tracker, range(35), lenient), run(tracker, rows=questions(5, 100))
    expected = [[high.run_id, low.run_id], [revised.run_id], [elsewhere.run_id]]
    assert sorted(map(ids, listed(client, tracker, "Other results"))) == sorted(expected)


def test_a_quote_in_a_label_does_not_break_the_filter(tracker, client):
    result = run(tracker, metric=tracking.metric(lambda gold, pred: True, version="it's 100%"))
    assert list(map(ids, listed(client, tracker, "Other results"))) == [[result.run_id]]


def test_the_view_of_trials_shows_the_axes_and_only_the_params_that_vary(tracker, client, data, model):
    optimizer = dspy.BootstrapFewShotWithRandomSearch(metric=quality, num_candidate_programs=1, num_threads=1)
    tuned = tracker.optimize(optimizer, program(), data)
    tracker.evaluate(tuned.program, data.val, quality)
    [runs] = listed(client, tracker, "Trials")
    assert set(ids(runs)) == {tuned.run_id, *(trial.run_id for trial in tuned.trials)}
    assert runs[0].data.metrics["score"] == tuned.score
    [columns] = [state["selectedColumns"] for name, state in views(client, tracker).items() if "Trials" in name]
    assert {"metrics.`axis/team`", "params.`demos`", "params.`metric.version`"} <= set(columns)
    assert "params.`model`" not in columns


def test_mixed_versions_show_in_the_colour_and_the_description(tracker, client):
    def note():
        return client.get_experiment(tracker.experiment.id).tags.get("mlflow.note.content")

    results = [run(tracker), run(tracker, [1])]
    assert note() is None
    results.append(run(tracker, metric=lenient))
    first, second, third = (client.get_run(each.run_id).data.tags["mlflow.runColor"] for each in results)
    assert first == second != third
    assert note().startswith("Mixed metric versions") and all(each.metric.version in note() for each in results)


def test_a_description_of_the_users_own_is_kept(tracker, client):
    client.set_experiment_tag(tracker.experiment.id, "mlflow.note.content", "Ours")
    run(tracker), run(tracker, metric=lenient)
    assert client.get_experiment(tracker.experiment.id).tags["mlflow.note.content"] == "Ours"


def test_a_view_that_was_edited_in_the_ui_is_kept(tracker, client):
    key = saved_views.VIEW_TAG + saved_views.EVERYTHING
    edited = json.dumps({"name": "Ours", "createdAt": 1, "updatedAt": 2, "state": "deflate;eJyrrgUAAXUA+Q=="})
    client.set_experiment_tag(tracker.experiment.id, key, edited)
    run(tracker)
    assert client.get_experiment(tracker.experiment.id).tags[key] == edited


def test_views_are_written_only_when_they_change(tracker, uri, monkeypatch):
    run(tracker)
    written = []
    monkeypatch.setattr("mlflow.MlflowClient.set_experiment_tag", lambda *arguments: written.append(arguments))
    run(tracker, [1]), run(tracking.Tracker("tickets", uri), [2])
    assert written == []
    run(tracker, metric=lenient)
    assert written


def test_the_oldest_rankings_give_way(tracker, client, monkeypatch):
    monkeypatch.setattr(saved_views, "_MOST_RANKINGS", 2)
    results = [run(tracker, rows=questions(3, start)) for start in range(4)]
    assert {runs[0].info.run_id for runs in listed(client, tracker, "Other")} == {each.run_id for each in results[2:]}


def test_minibatches_of_training_rows_get_no_view(tracker, client, data, model):
    tuned = tracker.optimize(dspy.SIMBA(metric=quality, bsize=4, num_candidates=2, max_steps=2), program(), data)
    assert len({trial.dataset.hash for trial in tuned.trials}) > 1 and len(listed(client, tracker, "Trials")) == 1


def test_refresh_restores_a_deleted_view(tracker, client):
    run(tracker)
    before = views(client, tracker)
    [view] = saved_views.refresh(tracker.experiment)
    client.delete_experiment_tag(tracker.experiment.id, saved_views.VIEW_TAG + view.id)
    saved_views.refresh(tracker.experiment)
    assert views(client, tracker) == before


def test_the_badge_and_the_view_follow_the_baseline(tracker, client):
    old, _, new = run(tracker), run(tracker, [1]), run(tracker, [2])
    tracker.set_baseline("production", old)
    tracker.set_baseline("production", new)
    badge = client.get_experiment(tracker.experiment.id).tags["mlflow.evaluation.baselineRunId"]
    assert json.loads(badge) == {"runUuid": new.run_id}
    [runs] = listed(client, tracker, "Baselines")
    assert [each.data.tags["tracking.baseline"] for each in runs] == ["production", "production (former)"]


def test_a_description_leads_with_the_score_and_its_warnings(tracker, client):
    result = run(tracker, range(20), strict, crashing=[39])
    lines = client.get_run(result.run_id).data.tags["mlflow.note.content"].split("\n\n")
    assert lines[0].startswith("Score 0.500, 95% interval 0.3") and lines[1].startswith("The program failed on 1 row")


def test_an_optimizations_description_has_its_changes_and_fits_the_tag(tracker, client, data, model):
    tuned = tracker.optimize(dspy.LabeledFewShot(), program(), data, metric=quality)
    note = client.get_run(tuned.run_id).data.tags["mlflow.note.content"]
    assert "Axes: intent" in note and "+demo:" in note and note.endswith("```")


def test_the_command_for_a_run_names_the_store_unless_it_is_the_default(tracker, uri, monkeypatch):
    line = links.where_to_see(tracker.experiment, "0123456789")
    assert shlex.split(line.partition(": ")[2]) == ["tracking", "ui", "01234567", "--uri", uri]
    monkeypatch.chdir(tracker.experiment.connection.database.parent)
    assert links.where_to_see(tracker.experiment) == "See it with: tracking ui -e tickets"


@pytest.mark.parametrize("uri", ["https://mlflow.invalid/team/", "https://ada:hunter2@mlflow.invalid/team"])
def test_the_link_to_a_server_holds_no_password(uri):
    experiment = SimpleNamespace(id="7", connection=SimpleNamespace(uri=uri))
    assert links.where_to_see(experiment, "ab").startswith(
        "See it at https://mlflow.invalid/team/#/experiments/7/runs/ab"
    )
