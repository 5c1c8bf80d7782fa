import re

import dspy
import pytest

import tracking
from tests.tickets import exact, program, tickets
from tracking.core import gram_join


@pytest.fixture
def searches(monkeypatch):
    calls, join = [], gram_join.join
    monkeypatch.setattr(gram_join, "join", lambda *arguments: calls.append(arguments) or join(*arguments))
    return calls


@pytest.fixture
def splits():
    """The first val row and the first test row are train rows with other punctuation."""
    rows = tickets()
    near = [dspy.Example(text=f"{row.text}!!", intent=row.intent).with_inputs("text") for row in rows[:2]]
    return {"train": rows[:8], "val": [near[0], *rows[8:11]], "test": [near[1], *rows[11:14]]}


def knows_only(example):
    return lambda text: dspy.Prediction(intent=example.intent if text == example.text else "unknown")


def test_a_score_on_near_rows_is_shown_with_and_without_them(tracker, client, splits):
    data = tracker.register("tickets", **splits)
    result = tracker.evaluate(knows_only(splits["test"][0]), data.test, exact)
    assert [row.near for row in result.rows] == [True, False, False, False]
    metrics = client.get_run(result.run_id).data.metrics
    assert (metrics["score"], metrics["score_without_near"], metrics["near_rows"]) == (0.25, 0, 1)
    for shown in (result, tracker.result(result.run_id), tracker.runs()):
        assert "0.250" in str(shown)
        assert re.search(r"0\.000 without|without near rows +0\.000", str(shown))
    assert "without" not in str(tracker.evaluate(knows_only(splits["test"][0]), data.test[1:], exact))


def test_unregistered_rows_are_compared_with_train_too(tracker, splits):
    tracker.register("tickets", train=splits["train"])
    result = tracker.evaluate(knows_only(splits["test"][0]), splits["test"], exact)
    assert (result.score, result.summary.scores.score_without_near) == (0.25, 0)


def test_the_search_runs_once_for_a_dataset_version(tracker, uri, model, splits, searches):
    data = tracker.register("tickets", **splits)
    other = tracking.Tracker("tickets", uri)
    other.register("tickets", **splits)
    optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, max_bootstrapped_demos=1, num_candidate_programs=2)
    tuned = other.optimize(optimizer, program(), data)
    result = other.evaluate(tuned.program, data.test, exact)
    trials = other.runs("trial")
    assert len(trials) > 2
    assert all(trial.score_without_near is not None for trial in trials)
    assert (result.summary.counts.near, len(searches)) == (1, 1)
    tracker.register("tickets", **{**splits, "test": splits["test"][:2]})
    assert len(searches) == 2
