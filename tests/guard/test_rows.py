"""Rules on rows: training rows, optimizing, the ways out, and the record."""

import contextlib
import math
import random
import threading

import dspy
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tracking
from tests.tickets import Triage, TwoStage, program, quality, tickets
from tracking.store.entries import Cleaning, Refusal, UseOfTest


@contextlib.contextmanager
def refused(model, message):
    before = model.calls
    with pytest.raises(tracking.LeakageError, match=message):
        yield
    assert model.calls == before


def entries(tracker, kind):
    return tracker.experiment.registry.entries(kind, tracker.experiment.id)


DISGUISES = {
    "copied": lambda row: dspy.Example(**row.toDict()).with_inputs("text"),
    "relabelled": lambda row: row.copy(intent="login").with_inputs("text"),
    "recased": lambda row: row.copy(text=f" {row.text.upper()}\n").with_inputs("text"),
    "with an id": lambda row: row.copy(id=7).with_inputs("text", "id"),
    "renamed": lambda row: dspy.Example(ticket=row.text, intent=row.intent).with_inputs("ticket"),
}


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 15), st.sampled_from(sorted(DISGUISES)), st.integers(0, 8))
def test_a_training_row_is_refused_however_it_arrives(tracker, data, model, which, disguise, position):
    rows = list(data.test)
    rows.insert(position, DISGUISES[disguise](data.train[which]))
    with refused(model, rf"1 of 9 rows would leak.\n  row {position + 1} .* is train in tickets v1"):
        tracker.evaluate(program(), rows, quality)


def test_a_refusal_is_recorded_and_leaves_no_run(tracker, data, model, uri):
    with refused(model, "without_leaks"):
        tracking.Tracker("tickets", uri).evaluate(program(), data.train, quality)
    tracker.dataset("tickets")
    assert [(entry.action, entry.rule) for entry in entries(tracker, Refusal)] == [("evaluate", "train rows")]
    assert tracker.runs() == []


def test_honest_rows_pass_and_are_named_by_their_split(tracker, data, model, uri):
    shuffled = random.Random(0).sample(data.test, 8)
    cases = [data.val, shuffled, data.test[:3], data.val + data.test, tickets()[40:44], data.val + tickets()[40:42]]
    found = [tracker.evaluate(program(), rows, quality).dataset for rows in cases]
    assert [record.split for record in found] == ["val", "test", "test", "mixed", "unregistered", "mixed"]
    assert [record.name for record in found] == ["tickets"] * 4 + [None] * 2
    assert found[1].hash == data.test.hash
    assert [entry.rows for entry in entries(tracker, UseOfTest)] == [8, 3, 8]
    assert tracking.Tracker("other", uri).evaluate(program(), data.train, quality).dataset.split == "unregistered"


def test_a_row_that_was_ever_train_stays_refused_until_retired(tracker, data, model):
    tracker.register("tickets", train=data.train[1:], val=data.val, test=data.test)
    with refused(model, "train in tickets v1"):
        tracker.evaluate(program(), data.train[:1], quality)
    tracker.retire("tickets", "the first row was a mistake", version=1)
    assert tracker.evaluate(program(), data.train[:1], quality).status == "FINISHED"


def test_the_guard_refuses_when_it_cannot_read_the_registry(tracker, data, model, client):
    client.delete_run(tracker.experiment.registry.id)
    with pytest.raises(tracking.StoreError, match="was deleted"):
        tracker.evaluate(program(), data.test, quality)
    assert model.calls == 0


def test_allow_train_logs_a_train_run_with_its_reason(tracker, data, model, client):
    with tracker.allow_train("checking for underfitting"):
        result = tracker.evaluate(program(), data.train[:4] + data.val[:2], quality)
        honest = tracker.evaluate(program(), data.val, quality)
    run = client.get_run(result.run_id).data
    assert (run.tags["tracking.split"], run.tags["tracking.allow_train"]) == ("train", "checking for underfitting")
    assert run.metrics["train/score"] == result.score
    assert not {"score", "axis/intent", "pass_rate"} & run.metrics.keys()
    assert "training rows" in str(result)
    assert (honest.summary.coverage, honest.summary.allow_train) == ("full", None)
    with refused(model, "is train"):
        tracker.evaluate(program(), data.train, quality)


def test_allow_train_covers_neither_other_experiments_nor_other_threads(tracker, data, model, uri):
    other, errors = tracking.Tracker("other", uri), []
    other.register("tickets", train=data.train)

    def elsewhere():
        with pytest.raises(tracking.LeakageError) as error:
            tracker.evaluate(program(), data.train, quality)
        errors.append(error)

    with tracker.allow_train("a diagnostic"):
        with refused(model, "is train"):
            other.evaluate(program(), data.train, quality)
        (thread := threading.Thread(target=elsewhere)).start()
        thread.join()
    assert len(errors) == 1
    with pytest.raises(tracking.ConfigError, match="reason"), tracker.allow_train(" "):
        pass


def test_without_leaks_drops_only_the_stray_row(tracker, data, model):
    safe = tracker.without_leaks([*data.test[:4], data.train[0], *data.test[4:]], program())
    assert safe.hash == data.test.hash
    assert tracker.evaluate(program(), safe, quality).status == "FINISHED"
    assert [(entry.rows, entry.dropped) for entry in entries(tracker, Cleaning)] == [(9, 1)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (lambda data: {"trainset": data.train + data.test[:1]}, "1 test row"),
        (lambda data: {"valset": data.test}, "8 test rows"),
        (lambda data: {"valset": data.val + data.train[:2]}, "2 of 10 rows"),
        (lambda data: {"valset": data.train}, "also in the training set"),
        (lambda data: {"trainset": data.train[:8], "valset": data.train[8:]}, "is train in tickets"),
    ],
)
def test_optimizing_is_refused_on_test_rows_and_on_a_val_that_overlaps(tracker, data, model, arguments, message):
    optimizer = dspy.BootstrapFewShotWithRandomSearch(metric=quality, num_candidate_programs=1)
    with refused(model, message):
        tracker.optimize(optimizer, program(), data, **arguments(data))
    assert entries(tracker, Refusal)[-1].action == "optimize"
    assert tracker.runs() == []


def test_optimizing_needs_a_validation_split(tracker, model):
    data = tracker.register("tickets", train=tickets()[:8])
    with pytest.raises(tracking.DataError, match="needs a validation split"):
        tracker.optimize(dspy.MIPROv2(metric=quality), program(), data)
    assert model.calls == 0


def test_a_missing_value_hides_no_training_row(tracker, model):
    rows = [dspy.Example(text="Where is it?", context=math.nan, intent="login").with_inputs("text", "context")]
    assert tracker.register("gaps", train=rows).train[0].context is None
    with refused(model, "is train in gaps"):
        tracker.evaluate(program(), rows, quality)


def test_a_class_is_no_program(tracker, data):
    with pytest.raises(tracking.ConfigError, match=r"Pass TwoStage\(\)"):
        tracker.evaluate(TwoStage, data.test, quality)
    with pytest.raises(tracking.ConfigError, match=r"Pass dspy.Predict\(Triage\)"):
        tracker.evaluate(Triage, data.test, quality)


def test_what_cannot_be_optimized_is_named(tracker, data):
    with pytest.raises(tracking.ConfigError, match="got a function"):
        tracker.optimize(dspy.LabeledFewShot(), lambda text: text, data)
    with pytest.raises(tracking.DataError, match="got a str"):
        tracker.optimize(dspy.LabeledFewShot(), program(), data, valset=["text"])
