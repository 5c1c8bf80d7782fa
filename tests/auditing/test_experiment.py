import json

import dspy
import pytest

import tracking
from tests.tickets import exact, program, tickets
from tracking.store.entries import Baseline


def details(tracker, kind):
    return [line for finding in tracker.audit().findings if finding.kind == kind for line in finding.details]


def instructed(number):
    return dspy.Predict(program().signature.with_instructions(f"Variant {number}."))


def pin(tracker, name, result):
    dataset, metric = result.record.dataset, result.record.metric
    rows = {"dataset_name": dataset.name, "dataset_hash": dataset.hash}
    scorer = {"metric_name": metric.name, "metric_version": metric.version}
    experiment = tracker.experiment
    experiment.registry.add(Baseline(experiment=experiment.id, name=name, run_id=result.run_id, **rows, **scorer))


def test_an_empty_experiment_says_that_nothing_was_examined(tracker):
    assert tracker.audit().findings == ()
    assert "No dataset is registered" in str(tracker.audit())


def test_the_newest_version_of_each_dataset_is_examined_with_its_own_settings(tracker):
    train = [{"text": "Please close my account", "user": "ann"}]
    tracker.register("calls", train=train, test=[{"text": "Something else", "user": "bob"}], inputs=["text"])
    test = [{"text": "Please close my account now", "user": "cy"}]
    tracker.register("calls", train=train, test=test, inputs=["text"], group_by="user", near_threshold=0.7)
    report = tracker.audit()
    [overlap] = report.to_json()["overlaps"]
    assert [overlap[name] for name in ("dataset", "source", "target", "same", "near")] == [
        "calls",
        "train",
        "test",
        0,
        1,
    ]
    assert [(finding.kind, finding.dataset) for finding in report.findings] == [("near", "calls"), ("small", "calls")]
    assert "calls v2" in str(report)
    assert "at least 0.7" in str(report)


def test_it_says_which_program_learned_from_which_rows(tracker, data, model):
    optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, max_bootstrapped_demos=1, num_candidate_programs=1)
    tuned = tracker.optimize(optimizer, program(), data)
    [line] = details(tracker, "learning")
    assert (line["run"], line["program"]) == (tuned.run_id, tuned.record.program.hash[:8])
    assert line["learned_from"] == ["tickets v1 train (16 rows)"]
    assert line["selected_on"] == ["tickets v1 val (8 rows)"]
    assert not details(tracker, "selected-on-train")


def test_an_optimizer_that_chose_on_train_is_flagged(autolog, model):
    optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, max_bootstrapped_demos=1, num_candidate_programs=1)
    with pytest.warns(tracking.TrackingWarning, match="training rows"):
        optimizer.compile(program(), trainset=tickets()[:6])
    assert [line["run"] for line in details(autolog, "selected-on-train")] == [autolog.runs("optimization")[0].run_id]


def test_uses_of_a_test_split_are_counted_by_program(tracker, data, model):
    tracker.evaluate(program(), data.val, exact)
    for number in (0, 0, 1, 2, 3, 4):
        tracker.evaluate(instructed(number), data.test[:2], exact)
    [line] = details(tracker, "test-use")
    assert (line["hash"], line["uses"], line["programs"], line["budget"]) == (data.test.hash[:8], 6, 5, None)
    assert not details(tracker, "test-reuse")
    tracker.evaluate(instructed(5), data.test[:2], exact)
    assert details(tracker, "test-reuse")[0]["programs"] == 6


def test_the_budget_stops_test_runs_before_any_call_until_it_is_raised(tracker, uri, model):
    splits = {"val": tickets()[:3], "test": tickets()[3:6]}
    data = tracker.register("tickets", **splits, test_budget=2)
    tracker.evaluate(program(), data.test, exact)
    assert details(tracker, "test-use")[0]["budget_left"] == 1
    tracker.evaluate(program(), data.test[:1], exact)
    calls = model.calls
    with pytest.raises(tracking.LeakageError, match="budget of 2"):
        tracking.Tracker("tickets", uri).evaluate(
            program(), [row.copy().with_inputs("text") for row in data.test], exact
        )
    assert model.calls == calls
    assert [line["rule"] for line in details(tracker, "refusal")] == ["test budget"]
    tracker.evaluate(program(), data.val, exact)
    tracker.register("tickets", **splits, test_budget=3)
    tracker.evaluate(program(), data.test, exact)
    [line] = details(tracker, "test-use")
    assert (line["uses"], line["budget"], line["budget_left"]) == (3, 3, 0)


def test_refusals_and_the_ways_around_them_are_listed(tracker, data, model):
    with pytest.raises(tracking.LeakageError):
        tracker.evaluate(program(), data.train, exact)
    with tracker.allow_train("is it overfitting?"):
        diagnostic = tracker.evaluate(program(), data.train[:2], exact)
    tracker.without_leaks([data.train[0], *data.val])
    tracker.retire("tickets", "wrong file")
    assert [(line["action"], line["rule"]) for line in details(tracker, "refusal")] == [("evaluate", "train rows")]
    [allowed] = details(tracker, "allow-train")
    assert (allowed["run"], allowed["reason"]) == (diagnostic.run_id, "is it overfitting?")
    assert [(line["rows"], line["dropped"]) for line in details(tracker, "cleaning")] == [(9, 1)]
    report = tracker.audit()
    assert "wrong file" in str(report)
    assert json.loads(json.dumps(report.to_json(), allow_nan=False))["passed"] is True


def test_runs_on_unregistered_rows_are_flagged(tracker, data, model):
    tracker.evaluate(program(), [data.val[0], data.test[0]], exact)
    loose = [tracker.evaluate(program(), rows, exact) for rows in (tickets()[50:52], [data.val[0], tickets()[50]])]
    assert {line["run"] for line in details(tracker, "unregistered")} == {result.run_id for result in loose}


def test_a_baseline_goes_stale_when_its_own_rows_change(tracker, data, model):
    for name, rows in {"val": data.val, "test": data.test, "part": data.test[:3]}.items():
        pin(tracker, name, tracker.evaluate(program(), rows, exact))
    assert not details(tracker, "stale-baseline")
    data = tracker.register("tickets", train=data.train, val=data.val, test=tickets()[40:44])
    assert {line["baseline"] for line in details(tracker, "stale-baseline")} == {"test", "part"}
    pin(tracker, "test", tracker.evaluate(program(), data.test, exact))
    assert {line["baseline"] for line in details(tracker, "stale-baseline")} == {"part"}
    tracker.retire("tickets", "done")
    assert details(tracker, "stale-baseline")[0]["reasons"] == ["the dataset tickets was retired"]


@pytest.mark.filterwarnings("ignore::tracking.MetricVersionWarning")
def test_a_baseline_is_stale_while_another_metric_version_is_in_use(tracker, data, model):
    first, second = (tracking.metric(version=version)(exact) for version in "12")
    pin(tracker, "main", tracker.evaluate(program(), data.val[:2], first))
    tracker.evaluate(program(), data.val[:2], second)
    [line] = details(tracker, "stale-baseline")
    assert "went from 1+" in line["reasons"][0]
    tracker.evaluate(program(), data.val[:2], first)
    assert not details(tracker, "stale-baseline")
