"""One line in front of a script that knows nothing of tracking."""

import asyncio
import functools
import json
import threading
import warnings

import dspy
import numpy as np
import pytest
from dspy.teleprompt import Teleprompter

import tracking
from tests.optimization.catalog import CASES, Engine, fresh, gepa, graded, random_search
from tests.tickets import exact, tickets
from tracking.core.errors import StoreError

TRAIN, VAL, TEST = (tickets()[start:end] for start, end in ((0, 16), (16, 24), (24, 32)))


@pytest.fixture
def stored(client, tracker):
    return lambda: sorted(client.search_runs([tracker.experiment.id]), key=lambda run: run.info.start_time)


def kinds(runs):
    return [run.data.tags["tracking.kind"] for run in runs]


def script():
    evaluate = dspy.Evaluate(devset=TEST, metric=exact, num_threads=4)
    before = evaluate(fresh())
    tuned = random_search(exact, 4).compile(fresh(), trainset=TRAIN, valset=VAL)
    return before, tuned, evaluate(tuned)


def test_an_unchanged_script_is_logged_with_no_added_call_and_the_same_results(uri, stored, model):
    plain, calls = script(), model.calls
    tracker = tracking.autolog("tickets", uri)
    try:
        logged = script()
    finally:
        tracking.autolog(disable=True)

    assert model.calls == 2 * calls
    assert (logged[0], logged[1].dump_state(), logged[2]) == (plain[0], plain[1].dump_state(), plain[2])
    assert vars(logged[1]).keys() == vars(plain[1]).keys()
    first, parent, *trials, last = runs = stored()
    assert kinds(runs) == ["evaluation", "optimization", *["trial"] * 5, "evaluation"]
    assert [100 * run.data.metrics["score"] for run in (first, last)] == [plain[0].score, plain[2].score]
    assert 100 * parent.data.metrics["score"] == plain[1].candidate_programs[0]["score"]
    assert {run.data.tags["mlflow.parentRunId"] for run in trials} == {parent.info.run_id}
    assert {run.data.tags["tracking.split"] for run in runs} == {"unregistered"}
    assert sum(run.data.metrics["calls"] for run in (first, parent, last)) == calls
    assert [row.inputs["text"] for row in tracker.result(last.info.run_id).rows] == [row.text for row in TEST]


@pytest.mark.filterwarnings("ignore:.*chose its program on training rows")
@pytest.mark.parametrize("name", [name for name in CASES if name != "BootstrapFewShotWithOptuna"])  # It has no seed.
def test_no_optimizer_makes_an_added_call(uri, tracker, data, stored, name):
    with dspy.context(lm=(plain := Engine()).lm()):
        CASES[name].untracked(data, 1)
    tracking.autolog("tickets", uri)
    try:
        with dspy.context(lm=(logged := Engine()).lm()):
            CASES[name].untracked(data, 1)
    finally:
        tracking.autolog(disable=True)

    parent, *trials = stored()
    assert parent.data.metrics["calls"] == logged.calls == plain.calls
    assert (parent.info.status, kinds(trials)) == ("FINISHED", ["trial"] * len(trials))
    assert ("score" in parent.data.metrics) == ("valset" in CASES[name].takes)


def test_the_guard_needs_no_registered_data(autolog, model, stored):
    tuned = dspy.BootstrapFewShot(exact, max_labeled_demos=1).compile(fresh(), trainset=TRAIN)
    calls = model.calls
    with pytest.raises(tracking.LeakageError, match="16 of 16 rows"):
        dspy.Evaluate(devset=TRAIN, metric=exact)(tuned)
    assert model.calls == calls
    dspy.Evaluate(devset=TRAIN, metric=exact)(fresh())

    with autolog.allow_train("looking for label errors"):
        dspy.Evaluate(devset=TRAIN, metric=exact)(tuned)
    diagnostic = stored()[-1].data
    assert (diagnostic.tags["tracking.allow_train"], diagnostic.tags["tracking.split"]) == (
        "looking for label errors",
        "train",
    )
    assert "train/score" in diagnostic.metrics and "score" not in diagnostic.metrics


def test_registered_splits_are_guarded_and_named(autolog, data, model, stored):
    with pytest.raises(tracking.LeakageError, match="is train in tickets"):
        dspy.Evaluate(devset=TRAIN[:2] + TEST, metric=exact)(fresh())
    with pytest.raises(tracking.LeakageError, match="8 test rows"):
        random_search(exact).compile(fresh(), trainset=TRAIN, valset=TEST)
    with pytest.raises(tracking.LeakageError, match="1 of 9 rows"):
        random_search(exact).compile(fresh(), trainset=TRAIN, valset=VAL + TRAIN[:1])
    assert model.calls == 0
    dspy.Evaluate(devset=TEST, metric=exact)(fresh())
    assert [(run.data.tags["tracking.split"], run.data.params["dataset.name"]) for run in stored()] == [
        ("test", "tickets")
    ]


@pytest.mark.parametrize(
    "valset",
    [{}, {"valset": TRAIN}, {"valset": [row.copy().with_inputs("text") for row in TRAIN]}],
    ids=["none", "same", "copy"],
)
@pytest.mark.parametrize("name", ["BootstrapFewShotWithRandomSearch", "GEPA", "MIPROv2"])
def test_scoring_on_train_is_logged_as_train_and_said(autolog, model, stored, name, valset):
    case = CASES[name]
    with pytest.warns(tracking.TrackingWarning, match="on training rows.*Pass a separate valset") as told:
        case.make(graded, 1, None).compile(fresh(), trainset=TRAIN, **valset, **case.options(1))

    assert [warning.filename for warning in told if warning.category is tracking.TrackingWarning] == [__file__]
    runs = stored()
    assert {run.data.tags["tracking.split"] for run in runs} == {"train"}
    assert all("train/score" in run.data.metrics for run in runs[1:]) and len(runs) > 3
    assert not any(key in run.data.metrics for run in runs for key in ("score", "minibatch/score", "best_score"))
    assert runs[0].data.tags["tracking.selected_on_train"] == "true"


def test_twice_logs_once_and_off_logs_nothing(autolog, uri, data, model, stored):
    tracking.autolog("tickets", uri)
    dspy.Evaluate(devset=VAL, metric=exact)(fresh())
    tracking.autolog(disable=True)
    dspy.Evaluate(devset=TRAIN, metric=exact)(fresh())
    dspy.LabeledFewShot().compile(fresh(), trainset=TEST)
    assert kinds(stored()) == ["evaluation"]


def test_the_trackers_own_calls_are_logged_once(autolog, data, model, stored):
    result = CASES["BootstrapFewShotWithRandomSearch"].tracked(autolog, data)
    autolog.evaluate(result.program, data.test, graded)
    assert kinds(stored()) == ["optimization", *["trial"] * 5, "evaluation"]


def test_compiling_at_inference_is_not_an_optimization(autolog, model, stored):
    knn = CASES["KNNFewShot"].make(None, 1, TRAIN).compile(fresh())
    knn(text="Where is my parcel?")
    dspy.Evaluate(devset=VAL, metric=exact)(knn)
    assert kinds(stored()) == ["optimization", "evaluation"]


def test_it_reaches_other_threads(autolog, model, stored):
    program = fresh()
    program.set_lm(model.lm())
    thread = threading.Thread(target=dspy.Evaluate(devset=VAL, metric=exact), args=[program])
    thread.start()
    thread.join()
    assert kinds(stored()) == ["evaluation"]


class Scorer:
    def __call__(self, example, prediction):
        return np.float32(example.intent == prediction.intent)


@pytest.mark.parametrize(
    "call",
    [
        lambda: dspy.Evaluate(devset=tuple(VAL), metric=exact)(fresh()),
        lambda: dspy.Evaluate(devset=VAL * 2, metric=exact)(fresh()),
        lambda: dspy.Evaluate(devset=TEST)(fresh(), exact, VAL, 2, False),
        lambda: dspy.Evaluate(devset=VAL)(program=fresh(), metric=lambda *given: exact(*given)),
        lambda: dspy.Evaluate(devset=VAL, metric=Scorer(), failure_score=None)(fresh()),
        lambda: dspy.Evaluate(devset=VAL, metric=functools.partial(exact, trace=None))(fresh()),
        lambda: dspy.Evaluate(devset=VAL, metric=lambda gold, pred: dspy.Prediction(score=len(pred.intent)))(fresh()),
        lambda: dspy.Evaluate(devset=VAL, metric=lambda gold, pred: gold.intent == pred)(lambda text: "refund"),
        lambda: dspy.Evaluate(devset=VAL, metric=lambda gold, pred: -3)(lambda text: threading.Lock),
    ],
    ids=["tuple", "repeats", "positional", "keywords", "object", "partial", "prediction", "function", "odd answer"],
)
def test_every_way_of_calling_evaluate_gives_the_same_result(autolog, model, stored, call):
    logged = call()
    tracking.autolog(disable=True)
    assert logged == call()
    (run,) = stored()
    assert 100 * run.data.metrics["score"] == pytest.approx(float(logged.score), abs=0.01)


def test_saved_results_are_unchanged(autolog, model, tmp_path):
    def saved():
        dspy.Evaluate(devset=VAL, metric=exact, save_as_json=tmp_path / "rows.json", display_table=2)(fresh())
        return json.loads((tmp_path / "rows.json").read_text())

    logged = saved()
    tracking.autolog(disable=True)
    assert logged == saved()


def test_dspys_handling_of_errors_stands_and_the_run_records_them(autolog, model, stored):
    def picky(gold, pred):
        return 1 / (gold is not VAL[0])

    assert dspy.Evaluate(devset=VAL, metric=picky)(fresh()).score == 87.5
    with pytest.raises(Exception, match="Execution cancelled"):
        dspy.Evaluate(devset=VAL, metric=picky, max_errors=1, num_threads=1)(fresh())
    with pytest.raises(ValueError, match="at least one example"):
        dspy.Evaluate(devset=[], metric=exact)(fresh())
    summaries = [(run.info.status, run.data.metrics["unscored"], "score" in run.data.metrics) for run in stored()]
    assert summaries == [("FAILED", 1, False), ("FAILED", 8, False)]


def test_rows_that_cannot_be_recorded_are_evaluated_with_a_warning(autolog, model, stored):
    class Ticket:
        intent = "refund"

        def inputs(self):
            return {"text": "I want a refund"}

    with pytest.warns(tracking.TrackingWarning, match="neither logged nor guarded.*not a dspy.Example"):
        assert dspy.Evaluate(devset=[Ticket()], metric=exact)(fresh()).score == 100
    with pytest.warns(tracking.TrackingWarning, match="neither logged nor guarded") as told:
        tuned = dspy.COPRO(metric=exact, breadth=2, depth=1).compile(fresh(), trainset=[Ticket()])
    assert (tuned.total_calls, len(told), stored()) == (2, 1, [])


def test_a_trainset_from_a_generator_is_left_to_the_optimizer_and_still_learned(autolog, model):
    optimizer = dspy.BootstrapFewShot(exact, max_bootstrapped_demos=1, max_labeled_demos=0)
    tuned = optimizer.compile(fresh(), trainset=iter(TRAIN))
    assert len(tuned.demos) == 1
    with pytest.raises(tracking.LeakageError, match="was used to optimize"):
        dspy.Evaluate(devset=TRAIN[:1], metric=exact)(tuned)


def test_odd_optimizers_return_what_they_return(autolog, model, stored):
    class Pair(Teleprompter):
        metric = staticmethod(lambda predictions: 1)

        def compile(self, student, trainset, devset, metric):
            student.demos = [dict(row) for row in trainset]
            return student, metric(student(text=devset[0].text))

    class Later(Teleprompter):
        async def compile(self, student, *, trainset):
            return student

    student = fresh()
    with pytest.warns(tracking.TrackingWarning, match="neither logged nor guarded"):
        assert Pair().compile(student, TRAIN, VAL, lambda prediction: 7) == (student, 7)
        assert asyncio.run(Later().compile(student, trainset=TRAIN)) is student
    assert dspy.LabeledFewShot(2).compile(fresh(), trainset=tuple(map(dict, TRAIN))).demos[0] in map(dict, TRAIN)
    assert dspy.LabeledFewShot(2).compile(student=fresh(), trainset=[]).demos == []


def test_a_failed_optimization_is_a_warning_and_a_failed_run(autolog, model, stored):
    def dead(request):
        raise ConnectionError("nobody answers")

    with pytest.warns(tracking.TrackingWarning, match="no usable proposal"):
        tuned = gepa(graded, reflection_lm=Engine(dead).lm()).compile(fresh(), trainset=TRAIN, valset=VAL)
    assert (tuned.dump_state(), stored()[0].info.status) == (fresh().dump_state(), "FAILED")


def test_what_was_paid_for_is_returned_when_its_run_cannot_be_written(autolog, model, monkeypatch):
    def full(*args):
        raise StoreError("No space left on device.")

    monkeypatch.setattr(autolog.experiment.writer, "finish", full)
    with warnings.catch_warnings(record=True) as told:
        warnings.simplefilter("always", tracking.TrackingWarning)
        before, tuned, _ = script()
    assert len(before.results) == 8 and tuned.candidate_programs
    assert sum("could not be completed" in str(warning.message) for warning in told) == 3


def test_an_unreadable_registry_stops_the_script_before_any_call(autolog, model, monkeypatch):
    def down():
        raise StoreError("Could not read the store.")

    monkeypatch.setattr(autolog.experiment.registry, "refresh", down)
    with pytest.raises(StoreError):
        dspy.Evaluate(devset=VAL, metric=exact)(fresh())
    with pytest.raises(StoreError):
        random_search(exact).compile(fresh(), trainset=TRAIN, valset=VAL)
    assert model.calls == 0
