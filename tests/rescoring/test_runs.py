import enum
import json

import dspy
import pytest

import tracking
from tests.answers import ROWS, lenient, questions, run, strict
from tests.rescoring.typed import Mood, Reader, typed
from tests.tickets import exact, program, run_python, tickets


def test_a_rescore_is_a_new_linked_run_that_calls_no_program(tracker, client, data, model):
    first = tracker.evaluate(program(), data.test, exact)
    stored, calls = client.get_run(first.run_id).to_dictionary(), model.calls
    second = tracker.rescore(first.run_id, lambda gold, pred: len(pred.intent) / 20)
    third = tracker.rescore(second, exact)
    assert model.calls == calls and client.get_run(first.run_id).to_dictionary() == stored
    assert second.score == pytest.approx(sum(len(row.prediction.intent) for row in first.rows) / 20 / 8)
    assert (second.summary.usage.calls, second.summary.usage.tokens, first.summary.usage.calls) == (0, 0, 8)
    assert client.get_run(third.run_id).data.tags["tracking.rescored_from"] == first.run_id
    assert [row.score for row in third.rows] == [row.score for row in first.rows]


def test_the_unchanged_metric_reproduces_every_row_in_a_new_process_without_a_model(tracker, uri, model):
    rows = [row.copy(mood=Mood.GLAD).with_inputs("text") for row in tickets()[:24]]
    first = tracker.evaluate(Reader(), rows, typed)
    assert len({row.score for row in first.rows}) > 5
    script = """
        import json, sys, dspy, tracking
        tracker = tracking.Tracker("tickets", sys.argv[1])
        try:
            tracker.rescore(sys.argv[2], lambda gold, pred: 1)
        except tracking.DataError as error:
            print(error)
        from tests.rescoring.typed import typed
        assert dspy.settings.lm is None
        again = tracker.rescore(sys.argv[2], typed)
        print(json.dumps([again.metric.version, [[row.id, row.score, row.axes] for row in again.rows]]))
    """
    refusal, output = run_python(script, uri, first.run_id).splitlines()
    assert "Import it from tests.rescoring.typed" in refusal
    assert json.loads(output) == [first.metric.version, [[row.id, row.score, row.axes] for row in first.rows]]


def test_a_run_that_failed_by_its_metric_is_finished_by_a_mended_one(tracker):
    with pytest.raises(tracking.IncompleteEvaluationError) as failed:
        run(tracker, range(30), lambda gold, pred: 1 / (gold.number - 3))
    mended = tracker.rescore(failed.value.result.run_id, strict)
    assert (mended.status, mended.score) == ("FINISHED", 0.75)
    assert not any(row.error for row in mended.rows)
    assert tracker.result(failed.value.result.run_id).status == "FAILED"


def test_rows_without_a_prediction_stay_unscored(tracker):
    with pytest.raises(tracking.IncompleteEvaluationError) as stopped:
        run(tracker, range(40), crashing=[9], max_errors=1)
    with pytest.raises(tracking.IncompleteEvaluationError, match="30 of 40 rows") as again:
        tracker.rescore(stopped.value.result, lenient)
    assert again.value.result.score is None


def test_failed_rows_keep_the_failure_score_and_lose_the_old_axes(tracker):
    def old(gold, pred):
        return {"old": 1}

    first = run(tracker, range(40), old, crashing=range(10), failure_score=0.2)
    again = tracker.rescore(first, lambda gold, pred: {"new": 1})
    assert again.axes == {"new": pytest.approx(0.8)} and again.summary.counts.program_errors == 10
    assert tracker.rescore(first, strict, failure_score=0).score == 0.75


def test_a_score_on_training_rows_stays_one(tracker, client):
    data = tracker.register("q", train=questions(4), test=questions(8, 10))
    with tracker.allow_train("a diagnostic"):
        train = run(tracker, rows=data.train)
    again = tracker.rescore(train, lenient)
    assert (again.summary.coverage, again.summary.allow_train) == ("train", "a diagnostic")
    assert "score" not in client.get_run(again.run_id).data.metrics


def test_groups_and_near_marks_are_kept(tracker):
    text = "Please tell me where the parcel with the number {} has got to, as it was due last week."
    rows = [dspy.Example(text=text.format(n), answer="yes", shop=n // 2).with_inputs("text") for n in range(6)]
    data = tracker.register("parcels", train=rows[:2], test=rows[2:], group_by="shop")
    first = tracker.evaluate(lambda text: dspy.Prediction(answer="YES"), data.test, strict)
    marks = [(row.group, row.near) for row in tracker.rescore(first.run_id, lenient).rows]
    assert marks == [(row.group, True) for row in first.rows] and len(set(marks)) == 2


class Opaque:
    def __init__(self):
        self.answer = "answer 0"


def test_what_cannot_be_rebuilt_is_refused_before_anything_is_logged(tracker):
    first = tracker.evaluate(lambda number: Opaque(), ROWS[:2], strict)
    with pytest.raises(tracking.DataError, match="Opaque can't be rebuilt without pickle"):
        tracker.rescore(first, lenient)
    assert len(tracker.runs()) == 1


class Revised(enum.Enum):
    OTHER = "other"

    @classmethod
    def _missing_(cls, value):
        return cls.OTHER


def test_a_value_that_would_come_back_changed_is_refused(tracker, monkeypatch):
    with pytest.warns(tracking.TrackingWarning, match="No row passed. The gold field 'answer' holds str"):
        first = tracker.evaluate(lambda number: dspy.Prediction(answer=Mood.GLAD), ROWS[:2], strict)
    monkeypatch.setattr("tests.rescoring.typed.Mood", Revised)
    with pytest.raises(tracking.DataError, match="does not come back as it was first seen"):
        tracker.rescore(first, lenient)


def test_a_prediction_that_lost_a_secret_is_refused(tracker, monkeypatch):
    monkeypatch.setenv("SHOP_API_KEY", "a1b2c3d4e5f6g7h8i9")
    first = tracker.evaluate(lambda number: dspy.Prediction(answer="a1b2c3d4e5f6g7h8i9"), ROWS[:2], strict)
    with pytest.raises(tracking.DataError, match="held a secret"):
        tracker.rescore(first.run_id, lenient)


def test_a_metric_that_reads_dspys_usage_is_refused(tracker):
    def thrifty(gold, pred):
        return not pred.get_lm_usage()

    with pytest.raises(tracking.MetricError, match="measurement_of"):
        tracker.rescore(run(tracker), thrifty)


def test_an_interrupted_rescore_is_closed(tracker):
    def interrupted(gold, pred):
        if gold.number == 5:
            raise KeyboardInterrupt
        return 1

    first = run(tracker)
    with pytest.raises(KeyboardInterrupt):
        tracker.rescore(first, interrupted, num_threads=1)
    stopped = tracker.result(tracker.runs()[0].run_id)
    assert (stopped.status, stopped.score, stopped.summary.counts.unscored) == ("KILLED", None, 35)
