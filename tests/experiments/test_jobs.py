"""Every experiment, run offline as its README says."""

import runpy
import sys
from pathlib import Path

import dspy
import pytest
from dspy.clients.cache import Cache

from experiments.rag.answering import cited_answer
from experiments.sentiment.sentiment import calibrated
from tracking import MetricVersionWarning
from tracking.config.loading import load_job
from tracking.judges import RAG_AXES

EXPERIMENTS = Path(__file__).parents[2] / "experiments"


@pytest.fixture(autouse=True)
def fresh_cache(monkeypatch):
    monkeypatch.setattr(dspy, "cache", Cache(False, True, None))


def run(uri, name, *overrides):
    with load_job(EXPERIMENTS / name, overrides) as job:
        return job.run(uri)


def test_the_quickstart_gains_on_test(uri):
    outcome = run(uri, "quickstart/experiment.yaml")
    assert outcome.comparison.verdict == "better"
    assert set(outcome.after.axes) == {"intent", "team"}
    assert len(outcome.optimization.trials) >= 6


def test_banking77_runs_on_a_few_intents(uri, public_data):
    outcome = run(uri, "banking77/few_intents.yaml", f"data.folder={public_data / 'banking77'}")
    assert [len(split) for split in outcome.dataset.splits.values()] == [20, 12, 40]
    assert len({row.category for row in outcome.dataset.test}) == 4
    assert not any(row.error for row in outcome.after.rows)


def test_banking77_keeps_every_test_row(uri, public_data):
    overrides = [f"data.folder={public_data / 'banking77'}", "optimizer=null"]
    outcome = run(uri, "banking77/experiment.yaml", *overrides)
    assert len(outcome.before.rows) == 3080
    assert len(outcome.dataset.train) + len(outcome.dataset.val) == 10_003 - 7


def test_the_sentiment_walkthrough_warns_rescores_and_gates(uri, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    monkeypatch.syspath_prepend(EXPERIMENTS / "sentiment")
    monkeypatch.setattr(sys, "argv", ["walkthrough.py"])
    with pytest.warns(MetricVersionWarning):
        steps = runpy.run_path(EXPERIMENTS / "sentiment" / "walkthrough.py")
    assert steps["mismatch"].verdict == "incomparable"
    assert steps["rescored"].axes["label"] == steps["baseline"].score
    assert steps["rescored"].metric.version == steps["candidate"].metric.version
    assert len(steps["model"].history) == 2 * len(steps["data"].test) + len(steps["data"].val)
    assert steps["comparison"].verdict == "better" and steps["gate"].passed


@pytest.mark.parametrize(
    ("label", "confidence", "score", "passed"),
    [("neutral", 0.9, 0.94, True), ("neutral", 0.49, 0.937, False), ("positive", 0.7, 0.3, False)],
)
def test_the_second_sentiment_metric(label, confidence, score, passed):
    gold = dspy.Example(sentiment="neutral", confidence=0.7)
    found = calibrated(gold, dspy.Prediction(sentiment=label, confidence=confidence))
    assert (float(found), found.passed) == (pytest.approx(score), passed)


@pytest.mark.parametrize(
    ("answer", "score"),
    [("It is 2 [1].", 1), ("It is 3 [2].", 0.4), ("It is 2 [3].", 0.75), ("2 " + "word " * 50, 0.6)],
)
def test_the_rule_based_rag_metric(answer, score):
    pred = dspy.Prediction(answer=answer, retrieved_context=["first", "second"])
    assert float(cited_answer(dspy.Example(answer="2"), pred)) == pytest.approx(score)


def test_feedback_teaches_gepa_to_cite_and_be_brief(uri):
    outcome = run(uri, "rag/rules.yaml")
    assert outcome.comparison.verdict == "better"
    assert all(outcome.after.axes[axis] > outcome.before.axes[axis] + 0.5 for axis in ("cited", "concise"))
    assert outcome.before.program_record.behaviour


def test_mipro_runs_on_the_five_judged_axes(uri):
    outcome = run(uri, "rag/judged.yaml")
    assert all(set(result.axes) == set(RAG_AXES) for result in (*outcome.optimization.trials, outcome.after))
    assert outcome.after.axes["answer_relevancy"] > outcome.before.axes["answer_relevancy"]


def test_rag_takes_xquad_split_by_article(uri, public_data):
    rows = public_data / "xquad_en" / "rows.jsonl"
    overrides = [f"data.rows={rows}", f"program.arguments.corpus_file={rows}", "data.limit=2", "data.limit_per=article"]
    outcome = run(uri, "rag/rules.yaml", *overrides)
    articles = [{row.article for row in split} for split in outcome.dataset.splits.values()]
    assert sum(map(len, articles)) == len(set.union(*articles)) == 48
    assert not any(row.error for row in outcome.after.rows)
