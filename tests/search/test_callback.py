import dspy
import optuna
import pytest

from tests.search.builds import demos, in_order
from tests.tickets import CountingStandIn, exact, program, quality
from tracking import ConfigError, LeakageError, TrackingWarning


@pytest.fixture
def engine():
    """Configured for the process, as in a script, since a context doesn't reach Optuna's threads."""
    dspy.configure(lm=(engine := CountingStandIn()).lm())
    yield engine
    dspy.configure(lm=None)


def objective_on(data):
    def objective(trial):
        return dspy.Evaluate(devset=data.val, metric=quality)(demos(data)(trial)).score

    return objective


@pytest.mark.parametrize("n_jobs", [1, 3])
def test_an_unchanged_objective_gets_the_whole_record(tracker, data, engine, children, n_jobs):
    study = optuna.create_study(direction="maximize", sampler=in_order("k", [0, 16, 4]))
    with tracker.optuna_callback(study, data, quality) as callback:
        study.optimize(objective_on(data), n_trials=3, n_jobs=n_jobs, callbacks=[callback])
    result = callback.result
    assert [run.data.params["k"] for run in children(result.run_id)] == ["0", "16", "4"]
    for run, told in zip(result.trials, study.trials, strict=True):
        assert run.score == pytest.approx(told.value / 100, abs=1e-4)
        assert len(run.program_record.predictors["self"].demos) == told.params["k"]
        assert (run.metric.version, run.dataset.hash) == (quality.version, data.val.hash)
    stored = tracker.result(result.run_id)
    assert stored.score == result.trials[study.best_trial.number].score and stored.is_selection_score
    assert stored.metric.version == quality.version
    assert result.summary.usage.calls == engine.calls == 3 * len(data.val)


@pytest.mark.parametrize(("error", "parent"), [(ValueError, "FAILED"), (KeyboardInterrupt, "KILLED")])
def test_pruned_failed_and_uncaught_trials_keep_their_statuses(tracker, data, engine, children, error, parent):
    def objective(trial):
        value = objective_on(data)(trial)
        if trial.number:
            raise (optuna.TrialPruned, KeyError, error)[trial.number - 1]("why")
        return value

    study = optuna.create_study(direction="maximize")
    with pytest.raises(error), tracker.optuna_callback(study, data, quality) as callback:
        study.optimize(objective, n_trials=9, catch=[KeyError], callbacks=[callback])
    runs = children(callback.result.run_id)
    assert [run.info.status for run in runs] == ["FINISHED", "KILLED", "FAILED", "FAILED"]
    assert ["score" in run.data.metrics for run in runs] == [True, False, False, False]
    assert callback.result.status == parent and len(callback.result.trials[3].rows) == len(data.val)


def test_a_value_without_rows_is_not_logged_as_a_score(tracker, data, engine):
    study = optuna.create_study()
    study.optimize(lambda trial: 9.0, n_trials=1)
    with tracker.optuna_callback(study, data, quality) as callback:
        study.optimize(lambda trial: trial.suggest_float("x", 0, 1), n_trials=1, callbacks=[callback])
    [trial] = callback.result.trials
    stored = tracker.result(trial.run_id)
    assert (stored.status, stored.score, stored.summary.optimizer_score) == ("FINISHED", None, study.trials[1].value)


def test_the_objective_is_guarded(tracker, data, engine):
    study = optuna.create_study()
    with pytest.raises(LeakageError), tracker.optuna_callback(study, data, quality) as callback:
        evaluate = dspy.Evaluate(devset=data.test, metric=exact)
        study.optimize(lambda trial: evaluate(program()).score, n_trials=1, callbacks=[callback])
    assert engine.calls == 0


def test_forgetting_the_block_or_the_callback_is_reported(tracker, data, engine):
    study = optuna.create_study()
    with pytest.raises(ConfigError, match="`with` block"):
        study.optimize(lambda trial: 1.0, n_trials=1, callbacks=[tracker.optuna_callback(study, data, quality)])
    with pytest.warns(TrackingWarning, match="No trial was logged"), tracker.optuna_callback(study, data, quality):
        study.optimize(lambda trial: 1.0, n_trials=1)
