import enum
import time

import dspy
import pytest
from dspy.evaluate import SemanticF1

import tracking
from experiments.quickstart.stand_in import StandIn
from tracking import MetricError, axes


class Colour(enum.Enum):
    RED = "red"


class Slow(StandIn):
    def complete(self, request):
        time.sleep(0.2)
        return super().complete(request)


def score(metric, given, wanted):
    return metric(dspy.Example(answer=wanted), dspy.Prediction(answer=given))


@pytest.mark.parametrize(
    ("given", "wanted", "exact", "contained", "f1"),
    [
        ("The Eiffel Tower!", "eiffel tower", 1, 1, 1),
        ("in old Paris", "Paris", 0, 1, 0.5),
        ("Parisian", "Paris", 0, 0, 0),
        ("Lutetia", ["Paris", "Lutetia"], 1, 1, 1),
        (None, "Paris", 0, 0, 0),
        (Colour.RED, "Red", 1, 1, 1),
        ("A", "A", 1, 1, 1),
        ("", "A", 0, 0, 0),
        ("B is a guess", "A", 0, 0, 0),
        ("15", "1.5", 0, 0, 0),
        ("-5", 5, 0, 0, 0),
        ("1,000.0", 1000, 1, 1, 1),
        ("They scored 308.", "308", 0, 1, 0.5),
        ("from 1914-1918", "1918", 0, 1, 0),
        (0, 0, 1, 1, 1),
    ],
)
def test_text_axes(given, wanted, exact, contained, f1):
    made = (axes.exact_match(), axes.contains(), axes.token_f1())
    assert [float(score(metric, given, wanted)) for metric in made] == [exact, contained, f1]


@pytest.mark.parametrize(
    ("given", "wanted", "tolerance", "expected"),
    [
        (0.4, "0.3", {"absolute": 0.1}, 1),
        (0.41, "0.3", {"absolute": 0.1}, 0),
        ("-1,050", -1000, {"relative": 0.05}, 1),
        (1051, 1000, {"relative": 0.05}, 0),
        ("1,5", 15, {}, 0),
        ("many", 3, {}, 0),
        (float("nan"), 3, {"absolute": 9}, 0),
    ],
)
def test_numeric_tolerance(given, wanted, tolerance, expected):
    assert float(score(axes.numeric(**tolerance), given, wanted)) == expected


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda: score(axes.exact_match("reply"), "a", "a"), "no 'reply'"),
        (lambda: score(axes.contains(), "a", " "), "is empty"),
        (lambda: score(axes.exact_match(), ["x"], ["x"]), "list on both sides"),
        (lambda: score(axes.numeric(), 1, "one"), "not a number"),
        (lambda: score(axes.latency_budget(1), "a", "a"), "unknown"),
        (lambda: score(axes.token_budget(1), "a", "a"), "unknown"),
        (lambda: axes.numeric(absolute=-1), "0 or more"),
    ],
)
def test_what_cannot_be_judged_is_an_error_and_not_a_zero(attempt, message):
    with pytest.raises(MetricError, match=message):
        attempt()


def test_combined_axes_keep_their_definitions_and_feedback():
    parts = {"exact": axes.exact_match(), "f1": axes.token_f1(), "own": lambda gold, pred: True}
    metric = axes.combine(parts, weights={"exact": 1, "f1": 3}, axes={"f1": {"threshold": 0.5}})
    found = score(metric, "in old Paris", "Paris")
    assert (float(found), found.passed, found.axes) == (0.375, True, {"exact": 0, "f1": 0.5, "own": 1})
    assert found.feedback == "The right answer is Paris."
    assert "F1 of its words" in metric.describe().axes["f1"].definition


def test_every_setting_is_part_of_the_version():
    made = [
        *(axes.exact_match(), axes.exact_match("b"), axes.exact_match(gold="b"), axes.contains(), axes.token_f1()),
        *(axes.numeric(), axes.numeric(absolute=1), axes.numeric(relative=1)),
        *(axes.latency_budget(1), axes.latency_budget(2), axes.token_budget(1), axes.token_budget(2)),
    ]
    made += [axes.combine({"a": part}) for part in made]
    assert len({metric.version for metric in made}) == len(made)
    assert not any(metric.describe().unknown for metric in made)


def test_budgets_read_the_programs_own_call(tracker):
    rows = [dspy.Example(text=text).with_inputs("text") for text in ("short", "long " * 500)]
    parts = {"instant": axes.latency_budget(0.1), "today": axes.latency_budget(86400), "few": axes.token_budget(400)}
    with dspy.context(lm=dspy.LM("stand-in/slow", engine=Slow(), cache=False)):
        result = tracker.evaluate(dspy.Predict("text -> label"), rows, axes.combine(parts))
    assert result.axes == {"instant": 0, "today": 1, "few": 0.5}
    assert tracker.rescore(result, axes.token_budget(400)).score == 0.5


def test_a_cache_hit_is_neither_free_nor_fast(tracker, monkeypatch):
    monkeypatch.setattr(dspy, "cache", dspy.clients.cache.Cache(False, True, None))
    rows, program = [dspy.Example(text="cached " * 500).with_inputs("text")], dspy.Predict("text -> label")
    metric = axes.combine({"fast": axes.latency_budget(0.1), "few": axes.token_budget(400)})
    with dspy.context(lm=dspy.LM("stand-in/cached", engine=Slow())):
        first, again = (tracker.evaluate(program, rows, metric) for _ in range(2))
    assert (again.summary.usage.calls, again.summary.usage.cached_calls) == (0, 1)
    assert first.axes == again.axes == {"fast": 0, "few": 0}


def test_a_dspy_judge_is_a_metric_versioned_by_its_prompt_and_model():
    class Grader(StandIn):
        def answer(self, prompt, name):
            return {"recall": 1.0, "precision": 0.25}.get(name, "Because.")

    judge = SemanticF1()
    metric = tracking.metric(judge)
    judge.set_lm(dspy.LM("stand-in/first", engine=Grader(), cache=False))
    assert metric(dspy.Example(question="q", response="a"), dspy.Prediction(response="b")) == 0.4
    versions = {metric.version}
    judge.set_lm(dspy.LM("stand-in/second", engine=Grader(), cache=False))
    versions.add(metric.version)
    judge.module.predict.signature = judge.module.predict.signature.with_instructions("Be harsh.")
    assert len({*versions, metric.version}) == 3
