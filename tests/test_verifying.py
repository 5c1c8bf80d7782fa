from pathlib import Path
from urllib.parse import unquote, urlparse

import dspy
import pytest

import tracking
from tests.answers import lenient, run, strict
from tests.rescoring.typed import Mood, Reader, typed
from tests.tickets import exact, program, tickets


def edit(client, result, name, old, new):
    path = Path(unquote(urlparse(client.get_run(result.run_id).info.artifact_uri).path), name)
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new, 1))


def failed_checks(verification):
    return [name for name, problems in verification.checks.items() if problems]


def test_honest_runs_of_every_kind_agree(tracker, data, model):
    tuned = tracker.optimize(dspy.BootstrapFewShotWithRandomSearch(exact, num_candidate_programs=1), program(), data)
    rich = tracker.evaluate(Reader(), [row.copy(mood=Mood.SAD).with_inputs("text") for row in tickets()[50:54]], typed)
    with pytest.raises(tracking.IncompleteEvaluationError) as stopped:
        run(tracker, crashing=[5], max_errors=1)
    odd_axes = run(tracker, metric=lambda gold, pred: {"F1 (macro)": 1, "pass@1": 0}, crashing=[1])
    for result in (tuned, *tuned.trials, rich, stopped.value.result, odd_axes):
        assert tracker.verify(result).problems == []
    assert tracker.verify(rich, typed).checks["rows, scored again"] == []


@pytest.mark.parametrize(
    ("name", "old", "new", "checks"),
    [
        ("results.json", '"answer 39"', '"wrong"', ["row hashes", "dataset hash"]),
        ("results.json", "0.0, false", "1.0, true", ["scores"]),
        ("summary.json", '"score": 0.25', '"score": 0.75', ["scores", "MLflow's params and metrics"]),
        ("summary.json", '"program_errors": 0', '"program_errors": 1', ["counts"]),
        ("program.json", '"role": "input"', '"role": "output"', ["program hash"]),
        ("metric.json", '"threshold": null', '"threshold": 0.5', ["metric, as registered"]),
    ],
)
def test_an_edited_artifact_is_found(tracker, client, name, old, new, checks):
    result = run(tracker, range(10))
    edit(client, result, name, old, new)
    verification = tracker.verify(result)
    assert failed_checks(verification) == checks and not verification and "does not agree" in str(verification)


def test_a_score_overwritten_in_mlflow_is_found(tracker, client):
    result = run(tracker, range(10))
    client.log_metric(result.run_id, "score", 0.9, step=1)
    assert tracker.verify(result.run_id).problems == [
        "MLflow's params and metrics: score is stated as 0.9 but comes to 0.25"
    ]


def test_an_edited_prediction_is_found_by_the_metric_or_by_a_rescore(tracker, client):
    result = run(tracker, range(10))
    again = tracker.rescore(result, lenient)
    edit(client, result, "results.json", '"wrong"', '"answer 10"')
    assert failed_checks(tracker.verify(result, strict)) == ["rows, scored again"]
    assert failed_checks(tracker.verify(again)) == ["predictions, as first made"]
    with pytest.raises(tracking.ConfigError, match="its own version"):
        tracker.verify(result, lenient)
