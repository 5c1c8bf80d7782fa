import dspy
import pytest

import tracking
from tests.answers import ROWS, run, strict
from tests.tickets import exact, program, tickets


@pytest.fixture
def prod(tracker):
    return tracker.set_baseline("prod", run(tracker, range(30)))


def test_a_drop_within_max_drop_passes(tracker, prod):
    gate = tracker.gate(run(tracker, range(28)), baseline="prod")
    assert gate.passed and gate and gate.reasons == [] and "Gate passed" in str(gate)


def test_a_larger_drop_that_could_be_chance_fails_for_too_few_rows(tracker, prod):
    result = run(tracker, range(27))
    gate = tracker.gate(result, "prod")
    [reason] = gate.reasons
    assert not gate and reason.startswith("Too few rows") and "egression" not in reason and "would settle" in reason
    assert tracker.gate(result, "prod", max_drop=0.1).passed


def test_a_significant_drop_fails_whatever_max_drop_is(tracker, prod):
    [reason] = tracker.gate(run(tracker, range(20)), "prod", max_drop=0.9).reasons
    assert reason.startswith("Regression: the score went from 0.750 to 0.500")


@tracking.metric(axes={"length": {"higher_is_better": False}})
def shaped(gold, pred):
    return {"right": pred.answer == gold.answer, "length": len(pred.answer)}


def test_limits_on_the_score_and_axes(tracker):
    result = run(tracker, range(10), shaped)
    assert tracker.gate(result, min_score=0.25, min_axes={"right": 0.25}, max_axes={"length": 5.75}).passed
    assert tracker.gate(result, min_score=0.3, min_axes={"right": 0.4}, max_axes={"length": 5}).reasons == [
        "The score is 0.25, under the minimum of 0.3.",
        "The axis 'right' is 0.25, under the minimum of 0.4.",
        "The axis 'length' is 5.75, over the maximum of 5.",
    ]


def test_an_axis_that_got_significantly_worse_fails_unless_it_may(tracker):
    short, long = run(tracker, range(10), shaped), run(tracker, range(30), shaped)
    [reason] = tracker.gate(long, short).reasons
    assert reason.startswith("Regression: the axis 'length'")
    assert tracker.gate(long, short, may_drop=["length"]).passed


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        ({"min_axes": {"rihgt": 0.5}}, "Did you mean 'right'"),
        ({"min_axes": {"length": 5}}, "lower-is-better"),
        ({"min_score": float("nan")}, "Use a number"),
        ({"max_drop": -0.05}, "size of the drop"),
    ],
)
def test_a_limit_that_could_never_hold_anything_back_is_an_error(tracker, limits, message):
    with pytest.raises(tracking.ConfigError, match=message):
        tracker.gate(run(tracker, metric=shaped), **limits)


@pytest.mark.filterwarnings("ignore::tracking.TrackingWarning")
def test_incomplete_train_and_mismatched_runs_fail(tracker, prod):
    with pytest.raises(tracking.IncompleteEvaluationError) as stopped:
        run(tracker, range(40), crashing=[35], max_errors=1)
    assert "different data" in tracker.gate(run(tracker, range(40), rows=ROWS[1:]), "prod").reasons[0]
    tracker.register("q", train=ROWS)
    with tracker.allow_train("a diagnostic"):
        train = run(tracker, range(40))
    for result, word in ((stopped.value.result, "incomplete"), (train, "training rows")):
        for options in ({}, {"baseline": "prod"}, {"baseline": "prod", "metric": shaped}, {"metric": shaped}):
            assert word in tracker.gate(result, **options).reasons[0]


def test_a_selection_score_is_marked_and_hides_no_drop(tracker, model):
    rows = tickets()
    data = tracker.register("tickets", train=rows[:80], val=rows[80:130])
    optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, max_labeled_demos=80, num_candidate_programs=1)
    tuned = tracker.set_baseline("tuned", tracker.optimize(optimizer, program(), data))
    assert "(selection" in str(tracker.gate(tuned, min_score=0.1)).splitlines()[0]
    [reason] = tracker.gate(tracker.evaluate(program(), data.val, exact), "tuned", max_drop=None).reasons
    assert reason.startswith("Regression") and "selection score" in reason


def test_markdown_keeps_answers_as_text(tracker, prod):
    result = tracker.evaluate(lambda number: dspy.Prediction(answer="<b>|[x](y)"), ROWS, strict)
    markdown = tracker.gate(result, "prod").to_markdown()
    assert markdown.startswith("### Gate failed") and r"&#60;b\>\|\[x\](y)" in markdown


def test_trying_another_failure_score_leaves_the_baseline_as_it_was(tracker):
    tracker.set_baseline("prod", run(tracker, range(30), crashing=range(35, 40)))
    assert tracker.rescore("prod", strict, failure_score=1).score == 0.875
    gate = tracker.gate(run(tracker, range(30), crashing=range(35, 40)), "prod")
    assert gate.passed and gate.comparison.a.score == 0.75
    [line] = tracker.baseline_history().lines
    assert [cell.score for cell in line.scores.values()] == [0.75]


def test_axis_limits_without_their_numbers_are_refused(tracker):
    with pytest.raises(tracking.ConfigError, match="Give each axis its limit"):
        tracker.gate(run(tracker), min_axes=["correct"])
