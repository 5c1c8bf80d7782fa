import functools
import json
import warnings

import dspy
import pytest

import tracking
from tests import answers
from tests.answers import ROWS, lenient, questions, strict
from tests.tickets import exact, program, tickets
from tracking.core.statistics import paired_difference


@pytest.fixture
def run(tracker):
    return functools.partial(answers.run, tracker)


def test_a_clear_gain_is_better_and_its_reverse_worse(tracker, run):
    a, b = run(range(10)), run(range(1, 30), rows=ROWS[::-1])
    found = tracker.compare(a.run_id, b.run_id[:8])
    assert (found.verdict, found.delta) == ("better", pytest.approx(19 / 40))
    assert 0 < found.interval[0] < found.delta < found.interval[1]
    assert sorted(row.a.inputs["number"] for row in found.fixed) == list(range(10, 30))
    assert [row.b.inputs["number"] for row in found.broken] == [0]
    assert "Fixed: 20 rows" in str(found) and "Broken: 1 row" in str(found)
    data = json.loads(json.dumps(found.to_json(), allow_nan=False))
    assert (data["verdict"], len(data["fixed"]), data["runs"]["b"]["run_id"]) == ("better", 20, b.run_id)
    assert tracker.compare(b, a).verdict == "worse"


def test_a_small_gain_is_inconclusive_and_says_how_many_rows_would_settle_it(tracker, run):
    found = tracker.compare(run(range(20)), run(range(1, 23)))
    assert found.verdict == "inconclusive" and found.rows_needed > 40
    assert f"about {found.rows_needed:,} would show it" in str(found)


def test_axes_respect_their_direction_and_are_corrected_for_their_number(tracker, run):
    @tracking.metric(axes={"errors": {"higher_is_better": False}})
    def axes(gold, pred):
        right = pred.answer == gold.answer
        return {"score": right, "errors": not right, "early": right and gold.number < 17, "flat": 1}

    a, b = run(range(10), axes), run(range(30), axes)
    found = tracker.compare(a, b).axes
    assert (found["errors"].verdict, found["errors"].delta) == ("better", -0.5)
    alone = paired_difference(*([row.axes["early"] for row in result.rows] for result in (a, b))).p_value
    assert alone < 0.05 and found["early"].p_value == pytest.approx(2 * alone)
    assert (found["flat"].verdict, found["flat"].delta) == ("inconclusive", 0)


def test_rows_of_one_group_count_as_one_draw(tracker, run):
    rows = questions(40, customer=lambda number: number // 10)
    unregistered = run(range(10), rows=rows)
    assert tracker.compare(unregistered, run(range(30), rows=rows)).verdict == "better"
    data = tracker.register("grouped", test=rows, group_by="customer")
    assert tracker.compare(unregistered, run(range(30), rows=data.test)).verdict == "inconclusive"


def test_different_metric_versions_warn_every_time_with_the_diff(tracker, run):
    a, b = run(range(10)), run(range(30), lenient)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("default")
        found = [tracker.compare(a, b) for _ in range(2)]
    assert [warning.category for warning in caught] == [tracking.MetricVersionWarning] * 2
    assert "+    return pred.answer.lower() == gold.answer" in str(caught[0].message)
    assert "metric=" in str(caught[0].message) and caught[0].filename == __file__
    assert (found[0].verdict, found[0].delta, found[0].interval) == ("incomparable", None, None)


def test_different_rows_are_incomparable(tracker, run):
    with pytest.warns(tracking.DatasetMismatchWarning, match="39 rows in common"):
        assert tracker.compare(run(range(10)), run(range(30), rows=ROWS[1:])).verdict == "incomparable"


def test_train_and_incomplete_runs_are_incomparable(tracker, run):
    whole = run(range(10))
    with pytest.raises(tracking.IncompleteEvaluationError) as stopped:
        run(range(30), crashing=[35], max_errors=1)
    with pytest.warns(tracking.TrackingWarning, match="incomplete"):
        assert tracker.compare(whole, stopped.value.result).verdict == "incomparable"
    tracker.register("now train", train=ROWS)
    with tracker.allow_train("a diagnostic"):
        train = run(range(30))
    with pytest.warns(tracking.TrackingWarning, match="training rows"):
        assert tracker.compare(whole, train).verdict == "incomparable"


def test_failure_scores_must_agree_where_a_row_failed(tracker, run):
    a = run(range(10))
    assert tracker.compare(a, run(range(30), failure_score=1)).verdict == "better"
    with pytest.warns(tracking.TrackingWarning, match="failure_score"):
        assert tracker.compare(a, run(range(10), crashing=range(10, 30), failure_score=1)).verdict == "incomparable"


def test_a_selection_score_wins_on_neither_side(tracker, model):
    rows = tickets()
    data = tracker.register("tickets", train=rows[:80], val=rows[80:130], test=rows[130:180])
    optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, max_labeled_demos=80, num_candidate_programs=1)
    tuned = tracker.optimize(optimizer, program(), data)
    start = tracker.evaluate(program(), data.val, exact)
    for found in (tracker.compare(start, tuned), tracker.compare(tuned, start)):
        assert found.p_value < 0.05 and found.verdict == "inconclusive"
        assert "(selection" in str(found) and "can't win on them" in str(found)
    on_test = [tracker.evaluate(each, data.test, exact) for each in (program(), tuned.program)]
    assert tracker.compare(*on_test).verdict == "better"


def test_near_rows_are_shown_with_and_without(tracker):
    text = "Please tell me where the parcel with the number {} has got to, as it was due last week."
    rows = [dspy.Example(text=text.format(n), answer="yes").with_inputs("text") for n in range(9)]
    far = [dspy.Example(text=f"{n}" * 9, answer="yes").with_inputs("text") for n in range(8)]
    data = tracker.register("parcels", train=rows[:1], test=rows[1:] + far)
    a = tracker.evaluate(lambda text: dspy.Prediction(answer="no"), data.test, strict)
    b = tracker.evaluate(lambda text: dspy.Prediction(answer="yes" if "parcel" in text else "no"), data.test, strict)
    found = tracker.compare(a, b)
    assert (found.delta, found.without_near.delta, found.without_near.rows) == (0.5, 0, 8)
    assert "without near rows" in str(found)


def test_what_else_differs(tracker, data, model):
    a = tracker.evaluate(program(), data.val, exact)
    edited = dspy.Predict(program().signature.with_instructions("Route the ticket."))
    with dspy.context(lm=model.lm("stand-in/other", temperature=0.7)):
        found = tracker.compare(a, tracker.evaluate(edited, data.val, exact))
    assert "model: stand-in/nearest-demo -> stand-in/other" in found.differences
    assert any(line.startswith("model.temperature") and line.endswith("0.7") for line in found.differences)
    assert "+Route the ticket." in found.prompt_diff


def test_many_runs_are_ranked_and_corrected_for_their_number(tracker, run):
    first, slight, clear, other = run(range(10)), run(range(16)), run(range(35)), run(range(40), lenient)
    assert tracker.compare(first, slight).verdict == "better"
    with pytest.warns(tracking.MetricVersionWarning):
        board = tracker.compare(first, slight, clear, other, run(range(10)))
    assert [each.verdict for each in board.comparisons] == ["inconclusive", "better", "incomparable", "inconclusive"]
    assert [each.run_id for each in board.ranking[:3]] == [clear.run_id, slight.run_id, first.run_id]
    assert other.run_id not in board.to_json()["ranking"] and "incomparable" in str(board)


def test_bad_input_names_the_cause(tracker, run):
    with pytest.raises(tracking.ConfigError, match="two or more"):
        tracker.compare(run([]))
    with pytest.raises(tracking.NotFoundError, match="no run or baseline 'prod'"):
        tracker.compare("prod", "main")


def test_copies_of_a_row_are_one_piece_of_evidence(tracker):
    copies = ROWS[:5] * 8
    comparison = tracker.compare(answers.run(tracker, rows=copies), answers.run(tracker, [0, 1], rows=copies))
    assert (comparison.verdict, comparison.delta) == ("inconclusive", 0.4)
