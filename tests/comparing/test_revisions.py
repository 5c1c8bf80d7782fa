"""A loosened metric must never pass for a better program."""

import time
import warnings
from pathlib import Path

import pytest

import tracking
from tests.answers import ROWS, Answering, lenient, lenient_under_the_old_label, run, strict


@pytest.mark.parametrize("loosened", [lenient, lenient_under_the_old_label])
def test_identical_predictions_under_a_loosened_metric_pass_no_gate_until_rescored(tracker, loosened):
    program = Answering(right=range(10), shouted=range(10, 40))
    tracker.set_baseline("prod", tracker.evaluate(program, ROWS, strict))
    with warnings.catch_warnings(action="ignore"):
        after = tracker.evaluate(program, ROWS, loosened)
    assert (tracker.result("prod").score, after.score) == (0.25, 1.0)
    with pytest.warns(tracking.MetricVersionWarning):
        assert tracker.compare("prod", after).verdict == "incomparable"
    with pytest.warns(tracking.MetricVersionWarning):
        gate = tracker.gate(after, baseline="prod", min_score=0.5, max_drop=None)
    assert not gate.passed and gate.reasons[0].startswith("Incomparable")

    calls = len(program.calls)
    tracker.rescore("prod", loosened)
    comparison = tracker.compare("prod", after)
    assert (comparison.verdict, comparison.delta) == ("inconclusive", 0)
    assert tracker.gate(after, baseline="prod").passed and len(program.calls) == calls


def test_a_loosening_that_the_fingerprint_cannot_see_is_caught_by_the_scores(tracker, tmp_path):
    path = str(tmp_path / "mode.txt")

    def from_file(gold, pred):
        return (pred.answer.lower() if Path(path).read_text() == "loose" else pred.answer) == gold.answer

    Path(path).write_text("strict")
    before = tracker.set_baseline("prod", run(tracker, range(10), from_file, shouted=range(10, 40)))
    Path(path).write_text("loose")
    after = run(tracker, range(10), from_file, shouted=range(10, 40))
    assert before.metric.version == after.metric.version
    with pytest.warns(tracking.MetricVersionWarning, match="identical predictions different scores on 30 rows"):
        assert tracker.compare(before, after).verdict == "incomparable"
        assert not tracker.gate(after, "prod").passed
    assert tracker.compare(before, after, metric=from_file).attribution.metric == 0.75
    assert tracker.gate(after, "prod").passed


def test_nor_can_an_axis_get_better_on_identical_predictions(tracker, tmp_path):
    path = str(tmp_path / "style.txt")

    def from_file(gold, pred):
        return {"score": pred.answer == gold.answer, "style": gold.number < int(Path(path).read_text())}

    results = []
    for stylish in ("10", "12", "30"):
        Path(path).write_text(stylish)
        results.append(run(tracker, range(10), from_file))
    assert "not repeatable" in str(tracker.compare(results[0], results[1]))
    with pytest.warns(tracking.MetricVersionWarning):
        assert tracker.compare(results[0], results[2]).axes["style"].verdict == "incomparable"


def test_the_same_answers_given_sooner_can_be_better(tracker):
    timed = tracking.axes.latency_budget(1)
    slow = Answering()
    a = tracker.evaluate(lambda number: time.sleep(1.01) or slow(number=number), ROWS[:8], timed, num_threads=8)
    b = run(tracker, metric=timed, rows=ROWS[:8])
    assert tracker.compare(a, b).verdict == "better"


def test_the_current_metric_splits_the_change_and_is_paid_for_once(tracker):
    a = run(tracker, range(10), shouted=range(10, 20))
    b = run(tracker, range(32), lenient)
    found = tracker.compare(a, b, metric=lenient)
    assert (found.verdict, found.a.summary.rescored_from, found.b.run_id) == ("better", a.run_id, b.run_id)
    parts = found.attribution
    assert (parts.total, parts.metric, parts.program) == pytest.approx((0.55, 0.25, 0.3))
    assert "+0.250 is due to the metric, and +0.300 to the program" in str(found)
    assert tracker.compare(a, b, metric=lenient).a.run_id == found.a.run_id


def test_runs_that_could_not_be_compared_are_not_rescored(tracker):
    a, b = run(tracker), run(tracker, rows=ROWS[1:])
    with pytest.warns(tracking.DatasetMismatchWarning):
        assert tracker.compare(a, b, metric=lenient).verdict == "incomparable"
    assert len(tracker.runs()) == 2


def test_a_baseline_that_moved_on_still_gates_a_branch_on_the_old_metric(tracker):
    tracker.set_baseline("prod", run(tracker, range(10), shouted=range(10, 40)))
    tracker.rescore_baselines(lenient)
    assert tracker.result("prod").score == 1
    assert tracker.compare("prod", run(tracker, range(30))).delta == 0.5
