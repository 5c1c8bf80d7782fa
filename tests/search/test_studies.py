import dspy
import optuna
import pytest

import tracking
from tests.search.builds import demos, in_order, ks
from tests.servers import free_port
from tests.tickets import exact, program, quality, tickets
from tracking import ConfigError, NotFoundError, OptimizationError, StoreError


def test_a_study_goes_on_after_a_restart_and_leaves_the_finished_run_as_it_was(tracker, data, model, uri, children):
    first = tracker.search(demos(data), data, quality, n_trials=1, sampler=in_order("k", [0, 16]))
    again = tracking.Tracker("tickets", uri)
    second = again.search(demos(data), data, quality, n_trials=2, sampler=in_order("k", [0, 16]))
    assert second.study_name == first.study_name and model.calls == 2 * len(data.val)
    assert [run.info.run_id for run in children(second.run_id)] == [first.trials[0].run_id, second.trials[1].run_id]
    assert again.result(first.run_id).score == first.score < second.score


def test_a_finished_study_gives_its_winner_again_without_a_call(tracker, data, model, uri):
    def build(trial):
        optimizer = dspy.BootstrapFewShot(exact, max_labeled_demos=trial.suggest_int("k", 0, 16))
        return optimizer.compile(program(), trainset=data.train)

    first = tracker.search(build, data, quality, **ks(16, 4))
    calls = model.calls
    second = tracking.Tracker("tickets", uri).search(build, data, quality, **ks(16, 4))
    assert (second.run_id, model.calls, second.joined) == (first.run_id, calls, False)
    assert "It had 2 trials already" in str(second) and "already" not in str(first)
    scored = tracker.evaluate(second.program, data.val, quality)
    assert (scored.program_record.hash, scored.score) == (first.program_record.hash, first.score)


def test_a_winner_whose_structure_comes_from_compiling_is_compiled_again(tracker, data, model):
    def build(trial):
        return dspy.Ensemble(reduce_fn=dspy.majority).compile([demos(data)(trial), program()])

    first = tracker.search(build, data, quality, study="vote", **ks(16))
    second = tracker.search(build, data, quality, n_trials=1, study="vote")
    assert tracker.evaluate(second.program, data.val, quality).program_record.hash == first.program_record.hash


def test_a_restart_does_not_propose_the_same_candidates_again(tracker, data, model):
    def build(trial):
        trial.suggest_float("x", 0, 1)
        return program()

    tracker.search(build, data, exact, n_trials=2)
    assert len({trial.params["x"] for trial in tracker.search(build, data, exact, n_trials=4).study.trials}) == 4


def test_another_build_or_model_is_another_study(tracker, data, model):
    first = tracker.search(lambda trial: program(), data, exact, n_trials=1)
    second = tracker.search(lambda trial: dspy.ChainOfThought(program().signature), data, exact, n_trials=1)
    with dspy.context(lm=model.lm("stand-in/other")):
        third = tracker.search(lambda trial: program(), data, exact, n_trials=1)
    assert len({first.study_name, second.study_name, third.study_name}) == 3


def test_another_seed_sampler_or_pruner_is_another_study(tracker, data, model):
    ways = [{}, {"seed": 1}, {"sampler": optuna.samplers.RandomSampler()}, {"pruner": optuna.pruners.NopPruner()}]
    names = [tracker.search(demos(data), data, exact, n_trials=1, **way).study_name for way in [*ways, {}]]
    assert len(set(names)) == 4 and names[0] == names[-1]


def test_a_search_that_cannot_be_recognised_again_says_so(tracker, data, model, tmp_path):
    (file := tmp_path / "prompt.txt").write_text("Name it.")

    def build(trial):
        return dspy.Predict(program().signature.with_instructions(file.read_text()))

    with pytest.warns(tracking.TrackingWarning, match="give `study` a name"):
        tracker.search(build, data, exact, n_trials=1)


def test_other_choices_in_a_named_study_are_refused_in_words(tracker, data, model):
    def offering(*choices):
        return lambda trial: trial.suggest_categorical("word", choices) and program()

    tracker.search(offering("a", "b"), data, exact, n_trials=1, study="s")
    with pytest.raises(ConfigError, match="other choices"):
        tracker.search(offering("a", "c"), data, exact, n_trials=2, study="s")


def test_a_named_study_never_returns_a_program_that_did_not_earn_the_score(tracker, data, model):
    tracker.search(lambda trial: program(), data, exact, n_trials=1, study="s")
    with pytest.raises(OptimizationError, match="no longer makes"):
        tracker.search(lambda trial: dspy.ChainOfThought(program().signature), data, exact, n_trials=1, study="s")


def wrong(gold, pred):
    return pred.intent != gold.intent


def test_another_metric_is_refused_and_the_rescored_trials_start_a_new_study(tracker, wide, model, children):
    old = tracker.search(demos(wide), wide, exact, study="old", **ks(0, 64))
    calls = model.calls
    with pytest.raises(ConfigError, match=r"metric version was .* from_study='old'"):
        tracker.search(demos(wide), wide, wrong, n_trials=3, study="old")

    options = {"study": "new", "from_study": "old", "sampler": in_order("k", [0, 0, 63]), "num_threads": 1}
    new = tracker.search(demos(wide), wide, wrong, n_trials=1, **options)
    assert [trial.score for trial in new.trials[:2]] == pytest.approx([1 - trial.score for trial in old.trials])
    assert (old.params, new.params) == ({"k": 64}, {"k": 0})
    assert [run.info.status for run in children(new.run_id)] == ["FINISHED", "FINISHED", "KILLED"]
    assert model.calls - calls == len(new.trials[2].rows)
    assert tracker.search(demos(wide), wide, wrong, n_trials=1, **options).run_id == new.run_id


def test_other_rows_are_refused_and_the_old_choices_are_run_again(tracker, data, model):
    old = tracker.search(demos(data), data, quality, study="old", **ks(0, 16))
    grown = tracker.register("tickets", train=data.train, val=[*data.val, *tickets()[40:44]], test=data.test)
    with pytest.raises(ConfigError, match="val hash was"):
        tracker.search(demos(grown), grown, quality, n_trials=3, study="old")
    new = tracker.search(demos(grown), grown, quality, n_trials=2, study="new", from_study="old")
    assert [trial.summary.choices for trial in new.trials] == [old.params, {"k": 0}]
    assert {trial.dataset.hash for trial in new.trials} == {grown.val.hash}


def test_an_unknown_study_to_start_from_is_named(tracker, data, model):
    tracker.search(demos(data), data, exact, n_trials=1, study="first")
    with pytest.raises(NotFoundError, match="Did you mean 'first'"):
        tracker.search(demos(data), data, exact, n_trials=1, study="new", from_study="frist")


def test_a_trial_whose_worker_died_before_its_first_heartbeat_is_buried(tracker, data, model, children):
    study = tracker.search(demos(data), data, exact, study="s", **ks(0)).study
    with pytest.warns(UserWarning, match="Heartbeat"):
        study.ask({"k": optuna.distributions.IntDistribution(0, 64)})
    result = tracker.search(demos(data), data, exact, n_trials=2, study="s")
    _, dead, retried = runs = children(result.run_id)
    assert [run.info.status for run in runs] == ["FINISHED", "FAILED", "FINISHED"]
    assert dead.data.params["k"] == retried.data.params["k"]


def test_a_worker_that_was_taken_for_dead_goes_on(tracker, data, model, children):
    def build(trial):
        candidate = demos(data)(trial)
        if trial.number == 0:  # What another worker does on missing its heartbeat.
            trial.study.tell(0, state=optuna.trial.TrialState.FAIL)
        return candidate

    result = tracker.search(build, data, exact, n_trials=1)
    assert [run.info.status for run in children(result.run_id)] == ["FAILED", "FINISHED"]


def test_a_storage_that_is_down_is_named_without_its_password(tracker, data, model):
    pytest.importorskip("psycopg2", reason="the postgres extra is not installed")
    with pytest.raises(StoreError, match="study's storage") as caught:
        tracker.search(
            demos(data), data, exact, n_trials=1, storage=f"postgresql://me:hunter2@127.0.0.1:{free_port()}/studies"
        )
    assert "hunter2" not in str(caught.value)
