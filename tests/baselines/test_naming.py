import json

import pytest

import tracking
from tests.answers import ROWS, lenient, run, strict
from tracking.baselines.versions import metric_diff, metrics
from tracking.store.entries import current_user


def test_a_name_is_shared_through_the_store_with_its_moves(tracker, uri, client):
    colleague = tracking.Tracker("tickets", uri)
    first, second = run(tracker, range(10)), run(tracker, range(30))
    tracker.set_baseline("prod", first)
    for _ in range(2):
        tracker.set_baseline("prod", second.run_id[:8], note="release 2")
    assert colleague.result("prod").run_id == second.run_id
    assert [(entry.name, entry.score) for entry in colleague.baselines()] == [("prod", 0.75)]
    moves = colleague.baseline_history("prod").moves
    assert [(move.run_id, move.note) for move in moves] == [(first.run_id, ""), (second.run_id, "release 2")]
    assert moves[0].user == current_user() and moves[0].time <= moves[1].time
    badge = client.get_experiment(tracker.experiment.id).tags["mlflow.evaluation.baselineRunId"]
    assert json.loads(badge)["runUuid"] == second.run_id


def test_train_and_incomplete_runs_cannot_be_baselines(tracker):
    with pytest.raises(tracking.IncompleteEvaluationError) as stopped:
        run(tracker, crashing=[0], max_errors=1)
    with pytest.raises(tracking.ConfigError, match="incomplete"):
        tracker.set_baseline("prod", stopped.value.result)
    tracker.register("q", train=ROWS)
    with tracker.allow_train("a diagnostic"):
        train = run(tracker)
    for each in (train, tracker.rescore(train, lenient)):
        with pytest.raises(tracking.LeakageError, match="training rows"):
            tracker.set_baseline("prod", each)
    assert not tracker.baselines()


@pytest.mark.parametrize("name", ["", " prod", "a\nb", "deadbeef", "prod.json", "x" * 101, None])
def test_names_that_would_be_misread_are_refused(tracker, name):
    with pytest.raises(tracking.ConfigError, match="name"):
        tracker.set_baseline(name, "0" * 32)


def test_a_mistyped_name_gets_the_nearest(tracker):
    tracker.set_baseline("production", run(tracker))
    for call in (tracker.result, tracker.baseline_history):
        with pytest.raises(tracking.NotFoundError, match="Did you mean 'production'"):
            call("prodution")


@pytest.fixture
def revised(tracker):
    """`careful` leads under the strict metric, and `loud` under the lenient one."""
    loud, careful = run(tracker, range(10), shouted=range(10, 36)), run(tracker, range(20))
    tracker.set_baseline("prod", loud)
    tracker.set_baseline("prod", careful)
    tracker.set_baseline("next", run(tracker, range(30), lenient))
    return loud, careful


def test_the_history_shows_gaps_until_they_are_filled(tracker, revised):
    loud, careful = revised
    with pytest.warns(tracking.MetricVersionWarning, match="rescore --baselines"):
        history = tracker.baseline_history()
    with pytest.warns(tracking.MetricVersionWarning):
        tracker.baselines()
    assert [line.run_id for line in history.gaps] == [loud.run_id, careful.run_id] and not history.reversals
    assert [line.names for line in history.lines] == [("prod (former)",), ("prod",), ("next",)]

    tracker.rescore_baselines(lenient)
    history = tracker.baseline_history()
    table = [[cell.score for cell in line.scores.values()] for line in history.lines]
    assert table == [[0.25, 0.9], [0.5, 0.5], [0.75]] and not history.gaps
    assert [(flip.was_ahead, flip.now_ahead) for flip in history.reversals] == [(careful.run_id, loud.run_id)]
    assert "Ranking reversed" in str(history) and "gap" in str(history)
    assert [entry.metric_version for entry in tracker.baselines()] == [lenient.version] * 2
    assert json.loads(json.dumps(history.to_json()))["moves"][-1]["note"] == "re-scored"


def test_filling_an_older_column_moves_no_name_and_nothing_is_scored_twice(tracker, revised):
    tracker.rescore_baselines(lenient)
    first = tracker.rescore_baselines(strict)
    assert [len(line.scores) for line in first.lines] == [2, 2, 2]
    assert tracker.result("next").metric.version == lenient.version
    assert tracker.rescore_baselines(lenient).to_json() == first.to_json()


def test_one_baseline_that_cannot_be_rescored_does_not_stop_the_others(tracker):
    tracker.set_baseline("bare", tracker.evaluate(lambda number: "text", ROWS, lambda gold, pred: 1))
    tracker.set_baseline("prod", run(tracker, shouted=range(40)))
    with pytest.raises(tracking.IncompleteEvaluationError, match="'bare' was not re-scored"):
        tracker.rescore_baselines(lenient)
    assert tracker.result("prod").score == 1


def test_the_original_of_a_named_rescore_is_in_the_history(tracker):
    tracker.set_baseline("prod", tracker.rescore(run(tracker, shouted=range(40)), lenient))
    [line] = tracker.baseline_history().lines
    assert {version: cell.score for version, cell in line.scores.items()} == {strict.version: 0, lenient.version: 1}


def test_any_two_metric_versions_can_be_diffed(tracker, revised):
    assert [entry.version for entry in metrics(tracker.experiment)] == [strict.version, lenient.version]
    diff = metric_diff(tracker.experiment, "1", lenient.version[2:7])
    assert "label: 1 -> 2" in diff.changes and "+    return pred.answer.lower()" in diff.changes
    with pytest.raises(tracking.NotFoundError, match="no metric version 'v9'"):
        metric_diff(tracker.experiment, "1", "v9")
