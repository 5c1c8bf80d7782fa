"""A model's error that the program or the metric catches."""

import dspy
import pytest
from dspy.utils.exceptions import LMInvalidRequestError

import tracking
from tests.tickets import CountingStandIn, exact, program, tickets

ROWS = tickets()[:3]


def failing(error):
    def fail(request):
        raise error

    return CountingStandIn(fail).lm()


def catching(*models):
    """Asks each model in turn, and guesses if none answers."""

    def answer(text):
        for lm in models:
            try:
                return program()(text=text, lm=lm)
            except Exception:
                continue
        return dspy.Prediction(intent=ROWS[0].intent)

    return answer


def causes(tracker, candidate, metric):
    with pytest.raises(tracking.IncompleteEvaluationError) as raised:
        tracker.evaluate(candidate, ROWS, metric, num_threads=1)
    return [row.error and row.error.cause for row in raised.value.result.rows]


def test_an_outage_that_the_program_catches_is_not_scored(tracker):
    down = failing(ConnectionError("down"))
    assert causes(tracker, catching(down), exact) == ["service"] * 3
    best = dspy.BestOfN(program(), N=2, reward_fn=lambda inputs, pred: 1.0, threshold=1, fail_count=99)
    with dspy.context(lm=down):
        assert causes(tracker, best, lambda gold, pred: pred is not None) == ["service"] * 3


def test_an_outage_that_the_judge_catches_is_not_scored(tracker, model):
    judge = catching(failing(ConnectionError("down")))
    assert causes(tracker, program(), lambda gold, pred: judge(gold.text).intent == pred.intent) == ["metric"] * 3


def test_a_fallback_that_answers_is_scored(tracker, model):
    with_fallback = catching(failing(ConnectionError("down")), model.lm())
    assert tracker.evaluate(with_fallback, ROWS, exact).score == tracker.evaluate(program(), ROWS, exact).score


def test_what_is_made_of_a_refused_request_is_scored(tracker):
    assert tracker.evaluate(catching(failing(LMInvalidRequestError("filtered"))), ROWS[:1], exact).score == 1


def test_autolog_leaves_dspy_its_own_score(autolog):
    returned = dspy.Evaluate(devset=ROWS[:1], metric=exact)(catching(failing(ConnectionError("down"))))
    assert (returned.score, autolog.runs()[0].status, autolog.runs()[0].score) == (100, "FAILED", None)
