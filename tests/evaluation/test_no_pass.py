"""Gold values of a kind that the program never gives."""

import enum
import warnings

import dspy
import pytest

from tracking.evaluation.checks import explain_no_pass

Label = enum.Enum("Label", {"A": "a"})


def said(tracker, gold, predicted, metric=lambda gold, pred: gold.answer == pred.answer):
    rows = [dspy.Example(question="Which?", answer=gold).with_inputs("question")]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        explain_no_pass(tracker.evaluate(lambda question: dspy.Prediction(answer=predicted), rows, metric).rows)
    return " ".join(str(warning.message) for warning in caught)


@pytest.mark.parametrize(
    ("gold", "predicted", "kinds"),
    [("a", Label.A, ("str", "Label")), ('["a"]', ["a"], ("str", "list")), (7, "7", ("number", "str"))],
)
def test_kinds_that_are_never_equal_are_named(tracker, gold, predicted, kinds):
    assert "'answer' holds {} and the program gives {}".format(*kinds) in said(tracker, gold, predicted)


def test_wrong_answers_and_a_metric_that_converts_are_left_alone(tracker):
    assert not said(tracker, "a", "b")
    assert not said(tracker, ["a", "c"], "b")
    assert not said(tracker, "a", Label.A, lambda gold, pred: gold.answer == pred.answer.value)
