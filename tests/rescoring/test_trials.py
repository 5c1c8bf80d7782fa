import dspy
import pytest

import tracking
from tests.answers import run
from tests.tickets import exact, program, tickets


def contrary(gold, pred):
    return pred.intent != gold.intent


@pytest.fixture
def data(tracker):
    """Enough training rows for demos to help."""
    rows = tickets()
    return tracker.register("tickets", train=rows[:64], val=rows[64:80], test=rows[80:88])


@pytest.fixture
def tuned(tracker, data, model):
    optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, max_labeled_demos=64, num_candidate_programs=1)
    return tracker.optimize(optimizer, program(), data)


def test_every_trial_is_rescored_under_a_new_parent(tracker, tuned, model):
    calls = model.calls
    found = tracker.rescore_trials(tuned.run_id, contrary)
    assert model.calls == calls
    assert [trial.score for trial in found.trials] == [1 - trial.score for trial in tuned.trials]
    assert all(trial.is_selection_score for trial in found.trials)
    assert found.old_winner.run_id == tuned.summary.optimization.winner_run_id
    assert found.winner_changed and found.winner.score == 1 - min(trial.score for trial in tuned.trials)
    assert f"changes from {found.old_winner.name} to {found.winner.name}" in str(found)
    assert {each.run_id for each in tracker.runs(parent=found.result)} == {trial.run_id for trial in found.trials}
    assert len(tracker.runs(parent=tuned)) == len(tuned.trials)
    assert found.result.score == 1 - tuned.score and tracker.verify(found.result).passed


def test_a_tie_leaves_the_winner(tracker, tuned):
    assert not tracker.rescore_trials(tuned, lambda gold, pred: 1).winner_changed


def test_no_winner_is_named_where_the_metric_failed(tracker, tuned):
    with pytest.raises(tracking.IncompleteEvaluationError):
        tracker.rescore_trials(tuned, lambda gold, pred: None)
    assert tracker.runs("optimization", limit=1)[0].status == "FAILED"


def test_the_history_flags_a_changed_winner(tracker, tuned, data):
    tracker.set_baseline("prod", tracker.evaluate(tuned.program, data.test, exact))
    assert not tracker.rescore_baselines(contrary).winner_changes
    for _ in range(2):
        history = tracker.rescore_baselines(contrary, trials=True)
    [change] = history.winner_changes
    assert change.original == tuned.run_id and "Winner changed: BootstrapFewShotWithRandomSearch" in str(history)
    with pytest.warns(tracking.MetricVersionWarning):
        assert len(tracker.runs("optimization")) == 2


def test_an_evaluation_has_no_trials(tracker):
    with pytest.raises(tracking.ConfigError, match="has no trials"):
        tracker.rescore_trials(run(tracker), contrary)


def test_a_pruned_trial_stays_pruned_and_cannot_win(tracker, model):
    rows = tickets()
    data = tracker.register("tickets", train=rows[:64], val=rows[64:124])
    sizes = [64, 0, 0]

    def build(trial):
        trial.suggest_float("unused", 0, 1)
        demos = dspy.LabeledFewShot(k=sizes[trial.number]).compile(program(), trainset=data.train)
        demos.signature = demos.signature.with_instructions(f"Name the intent, take {trial.number}.")
        return demos

    searched = tracker.search(build, data, exact, n_trials=3)
    found = tracker.rescore_trials(searched, contrary)
    pruned = [trial for trial in found.trials if trial.status == "KILLED"]
    assert pruned and [trial.status for trial in found.trials] == [trial.status for trial in searched.trials]
    assert found.winner.summary.coverage == "full" and max(trial.score for trial in pruned) > found.winner.score
