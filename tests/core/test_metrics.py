import functools
import json
import math
import sys

import dspy
import numpy
import pytest

import tracking
from tests.tickets import program, quality, tickets


def scored(returned, **options):
    return tracking.metric(lambda gold, pred: returned, **options)(None, None)


@pytest.mark.parametrize(
    ("returned", "options", "score", "passed"),
    [
        (True, {}, 1, True),
        (numpy.float32(0.5), {}, 0.5, False),
        (0.5, {"threshold": 0.5}, 0.5, True),
        (dspy.Prediction(score=0.0, feedback="no"), {}, 0, False),
        ({"a": 1, "b": False, "note": "text is no axis"}, {}, 0.5, False),
        ({"a": True, "b": 0.5}, {"weights": {"a": 3, "b": 1}}, 0.875, False),
        ({"a": 1, "b": 1, "c": 0}, {"weights": {"a": 0.7, "b": 0.1, "c": 0.2}, "threshold": 0.8}, 0.8, True),
        ({"score": 0.2, "passed": True, "a": 1}, {}, 0.2, True),
        (
            {"a": 0.6, "ms": 90},
            {"axes": {"a": {"threshold": 0.5}, "ms": {"threshold": 100, "higher_is_better": False}}},
            0.6,
            True,
        ),
        (
            {"a": 0.6, "ms": 110},
            {"axes": {"a": {"threshold": 0.5}, "ms": {"threshold": 100, "higher_is_better": False}}},
            0.6,
            False,
        ),
    ],
)
def test_what_a_metric_returns_becomes_a_score(returned, options, score, passed):
    found = scored(returned, **options)
    assert (float(found), found.passed, bool(found)) == (pytest.approx(score), passed, passed)


@pytest.mark.parametrize("returned", [None, math.nan, math.inf, "1", {}, {"a": None}, {"score": math.nan}, [1]])
def test_what_is_no_score_is_an_error(returned):
    with pytest.raises(tracking.MetricError):
        scored(returned)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"weights": {"ms": 1}, "axes": {"ms": tracking.Axis(higher_is_better=False)}}, "lower-is-better"),
        ({"weights": {"a": -1}}, "not negative"),
        ({"weights": {"typo": 1}}, "a weight for 'typo'"),
        ({"version": 1.1}, "as text"),
        ({"axes": {"a": {"treshold": 1}}}, "takes a definition"),
    ],
)
def test_a_wrong_declaration_names_its_fault(options, message):
    with pytest.raises(tracking.MetricError, match=message):
        scored({"a": 1}, **options)


def test_a_metric_gets_only_the_arguments_that_it_asks_for():
    def close(gold, pred, tolerance=0.5, pred_name=None):
        return {"score": abs(gold - pred) <= tolerance, "feedback": pred_name}

    assert tracking.metric(close)(1, 1.4, [], "stage", []).feedback == "stage"
    assert tracking.metric(close)(1, 1.4, [], "stage", []) == 1
    assert tracking.metric(functools.partial(close, tolerance=0.1))(1, 1.4) == 0


@pytest.mark.parametrize("given", [(1, 2), (1, 2, []), (1, 2, [], "stage", [])])
def test_a_wrapper_that_hides_its_arguments_gets_what_dspy_passes(given):
    assert tracking.metric(lambda *args: args == given)(*given) == 1


def test_gepa_gets_axes_as_objectives_to_maximize():
    found = scored({"a": 1, "ms": 20, "feedback": "quick"}, axes={"ms": {"higher_is_better": False}})
    assert isinstance(found, dspy.Prediction)
    assert (found.objective_scores, found.feedback) == ({"a": 1, "ms": -20}, "quick")


def test_it_works_in_a_plain_evaluate(model, tmp_path, capsys):
    rows, path = tickets()[:12], tmp_path / "rows.json"
    result = dspy.Evaluate(devset=rows, metric=quality, num_threads=4, display_table=3, save_as_json=str(path))(
        program()
    )
    expected = [float(quality(row, program()(text=row.text))) for row in rows]
    assert result.score == pytest.approx(100 * sum(expected) / 12, abs=0.01)
    assert [row["Metric"] for row in json.loads(path.read_text())] == expected
    assert "9 more rows" in capsys.readouterr().out


def test_only_passing_rows_become_demos_and_the_threshold_is_named(model):
    def demos(**options):
        half = tracking.metric(lambda gold, pred: 0.5, **options)
        return dspy.BootstrapFewShot(metric=half, max_labeled_demos=0).compile(program(), trainset=tickets()[:8]).demos

    with pytest.warns(tracking.TrackingWarning, match="threshold="):
        assert demos() == []
    assert len(demos(threshold=0.5)) == 4


@pytest.mark.parametrize("blank", ["", []])
def test_a_blank_axis_does_not_drop_out_of_the_mean(blank):
    with pytest.raises(tracking.MetricError, match=r"for 'correct'.*bool"):
        scored({"correct": blank, "short": True})
    assert scored({"remark": blank, "short": True}, weights={"short": 1}) == 1
    assert scored({"remark": "text", "short": True, "feedback": ""}) == 1


def test_a_decorated_method_gets_its_self():
    class Rules:
        held = tracking.metric(lambda gold, pred: gold == pred)

        def __init__(self, slack):
            self.slack = slack

        @tracking.metric(version="1", threshold=0.5)
        def close(self, gold, pred):
            return 0.5 * (abs(gold - pred) <= self.slack)

    assert (Rules(1).close(3, 4).passed, Rules(0).close(3, 4), Rules(0).held(3, 3)) == (True, 0, 1)
    assert Rules(1).close.version == Rules(1).close.version != Rules(0).close.version


def test_an_import_inside_a_metric_keeps_its_version(tmp_path, monkeypatch):
    (tmp_path / "late_rules.py").write_text("LIMIT = 3\n")
    monkeypatch.syspath_prepend(tmp_path)

    @tracking.metric
    def short(gold, pred):
        from late_rules import LIMIT

        return len(pred) <= LIMIT

    before = short.describe()
    assert short(None, "abc") == 1
    assert (short.version, before.unknown) == (before.version, ())
    del sys.modules["late_rules"]
