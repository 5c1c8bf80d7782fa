from types import SimpleNamespace

import pytest

from tracking.core.records import Counts, OptimizationSummary, Scores, Summary
from tracking.core.usage import Usage
from tracking.reports import figures
from tracking.store.trials import Brief

OUTCOME = OptimizationSummary(optimizer="any", winner_run_id="best")
PARENT = SimpleNamespace(
    run_id="parent",
    summary=Summary(kind="optimization", name="any", started=0, optimization=OUTCOME),
    dataset=SimpleNamespace(hash="val"),
    metric=SimpleNamespace(version="1"),
)


def trial(name, score, rows="val", version="1", **fields):
    scores = None if score is None else Scores(score=score, pass_rate=score)
    summary = Summary(kind="trial", name=name, started=0, scores=scores, counts=Counts(rows=10), **fields)
    return Brief(name, summary, rows, version)


def test_only_whole_trials_of_one_metric_version_move_the_best_so_far():
    trials = [
        trial("first", 0.4),
        trial("lucky", 1.0, rows="batch", coverage="minibatch"),
        trial("other", 0.9, version="2"),
        trial("failed", None),
        trial("best", 0.6),
    ]
    [figure] = figures.progress(PARENT, trials)
    assert [(point.x, point.mark) for point in figure.points] == [(1, "dot"), (2, "ring"), (5, "diamond")]
    assert figure.lines == [[(1, 0.4), (1, 0.4), (5, 0.4), (5, 0.6)]] and "2 trials" in figure.caption


def test_cost_is_in_dollars_without_the_judge_and_the_line_skips_beaten_trials():
    def paid(name, score, dollars):
        return trial(name, score, usage=Usage(20, known_cost=dollars + 0.5), judge_usage=Usage(10, known_cost=0.5))

    [figure] = figures.score_against_cost(PARENT, [paid("a", 0.4, 0.01), paid("b", 0.3, 0.02), paid("best", 0.6, 0.03)])
    assert figure.x == "dollars per 1,000 rows"
    assert figure.lines == [[(pytest.approx(1), 0.4), (pytest.approx(3), 0.6)]]


def test_a_cached_trial_does_not_look_free():
    cached = trial("best", 0.6, usage=Usage(1, 100, known_cost=0.001, cached_calls=9, cached_tokens=900))
    [figure] = figures.score_against_cost(PARENT, [trial("a", 0.4, usage=Usage(10, 500, known_cost=0.01)), cached])
    assert figure.x.startswith("tokens") and [point.x for point in figure.points] == [50, 100]
