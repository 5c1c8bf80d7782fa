"""Whose fault a failed row is, and what becomes of the run."""

import math
import typing

import dspy
import pytest

import tracking
from tests.tickets import CountingStandIn, program, quality, tickets

ROWS = tickets()[:6]
TEXTS = {row.text: row.intent for row in ROWS}


def oracle(error=None, on=(0,)):
    """A plain function that is always right, except that it raises on some rows."""

    def answer(text):
        if error and any(text == ROWS[position].text for position in on):
            raise error
        return dspy.Prediction(intent=TEXTS[text])

    return answer


def incomplete(tracker, client, *arguments, **options):
    with pytest.raises(tracking.IncompleteEvaluationError) as caught:
        tracker.evaluate(*arguments, **options)
    run = client.get_run(caught.value.result.run_id)
    assert run.info.status == "FAILED"
    assert not any("score" in key.split("/")[-1].split("_") or key.startswith("axis/") for key in run.data.metrics)
    return tracker.result(run.info.run_id), str(caught.value)


@pytest.mark.parametrize("failure_score", [0, -1])
def test_a_crash_gets_the_failure_score_and_stays_in_the_denominator(tracker, failure_score):
    result = tracker.evaluate(oracle(KeyError("oops")), ROWS, quality, failure_score=failure_score)
    assert result.score == result.axes["intent"] == (5 + failure_score) / 6
    assert (result.pass_rate, result.summary.counts.program_errors) == (5 / 6, 1)
    assert "raise error" in tracker.result(result.run_id).rows[0].error.traceback


def test_an_answer_that_will_not_parse_is_the_programs_fault(tracker):
    class Babbling(CountingStandIn):
        def answer(self, prompt, name):
            return "no such intent"

    with dspy.context(lm=Babbling().lm()), pytest.warns(tracking.TrackingWarning, match="failed on every row"):
        result = tracker.evaluate(program(), ROWS, quality)
    assert (result.status, result.score) == ("FINISHED", 0)


@pytest.mark.parametrize("outcome", [None, math.nan, "yes", ZeroDivisionError()])
def test_a_failing_metric_leaves_the_row_unscored_and_keeps_the_prediction(tracker, client, outcome):
    def flaky(gold, pred):
        if gold is ROWS[2] and isinstance(outcome, Exception):
            raise outcome
        return outcome if gold is ROWS[2] else 1

    stored, message = incomplete(tracker, client, oracle(), ROWS, flaky)
    assert [row.score for row in stored.rows] == [1, 1, None, 1, 1, 1]
    assert stored.rows[2].prediction.intent == ROWS[2].intent
    assert "1 of 6 rows" in message and "resume=True" in message and "rescore" in message


class RateLimitError(Exception):
    pass


def wrapped(cause):
    error = RuntimeError("retrieval failed")
    error.__cause__ = cause
    return error


@pytest.mark.parametrize("error", [ConnectionRefusedError(), RateLimitError(), wrapped(TimeoutError())])
def test_a_failing_retriever_leaves_the_row_unscored(tracker, client, error):
    stored, _ = incomplete(tracker, client, oracle(error), ROWS, quality)
    assert (stored.rows[0].score, stored.rows[0].error.cause) == (None, "service")


def test_a_dead_model_stops_the_run_early(tracker, client):
    def refuse(request):
        raise ConnectionError("no route")

    engine = CountingStandIn(refuse)
    with dspy.context(lm=engine.lm(), max_errors=3):
        stored, message = incomplete(tracker, client, program(), tickets(), quality, num_threads=1)
    assert (engine.calls, stored.summary.counts.unscored) == (3, 200)
    assert "no route" in message


def test_max_errors_stops_new_rows_and_keeps_the_finished_ones(tracker, client):
    stored, _ = incomplete(tracker, client, oracle(KeyError(), on=(1, 3)), ROWS, quality, max_errors=2, num_threads=1)
    assert [row.score for row in stored.rows] == [1, 0, 1, 0, None, None]


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_keeps_the_finished_rows(tracker, threads):
    with pytest.raises(KeyboardInterrupt):
        tracker.evaluate(oracle(KeyboardInterrupt(), on=(3,)), ROWS, quality, num_threads=threads)
    [run] = tracker.runs()
    assert (run.status, run.score) == ("KILLED", None)
    assert [row.score for row in tracker.result(run.run_id).rows[:4]] == [1, 1, 1, None]


@pytest.mark.parametrize("kind", [int, bool, float | None, typing.Literal[1, 2]])
def test_gold_text_against_a_typed_output_is_refused_before_any_call(tracker, model, kind):
    typed = dspy.Predict(dspy.Signature("text -> n").with_updated_fields("n", type_=kind))
    with pytest.raises(tracking.DataError, match="types="):
        tracker.evaluate(typed, [dspy.Example(text="one", n="1").with_inputs("text")], lambda gold, pred: 1)
    assert model.calls == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rows": []}, "no rows"),
        ({"rows": [{"text": "a dict"}]}, "not a dspy.Example"),
        ({"rows": [dspy.Example(text="no inputs")]}, "with_inputs"),
        ({"program": "a name"}, "DSPy module or a function"),
        ({"metric": lambda gold: 1}, r"must take \(gold, pred\)"),
        ({"num_threads": 0}, "num_threads"),
        ({"failure_score": math.nan}, "failure_score"),
    ],
)
def test_bad_arguments_name_the_cause_and_leave_no_run(tracker, arguments, message):
    with pytest.raises(tracking.TrackingError, match=message):
        tracker.evaluate(**{"program": oracle(), "rows": ROWS, "metric": quality, **arguments})
    assert tracker.runs() == []
