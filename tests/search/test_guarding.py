import dspy
import pytest

import tracking
from tests.search.builds import demos, in_order, ks
from tests.tickets import CountingStandIn, Triage, TwoStage, exact, program, quality, tickets
from tracking import ConfigError, LeakageError, MetricError

WORDINGS = ["Say which team should get this support ticket.", "Work out what this customer is asking us for."]


def worded(at):
    return dspy.Predict(Triage.with_instructions(WORDINGS[at]))


def test_what_build_compiles_carries_its_lineage_through_save_and_load(tracker, data, model, uri, tmp_path):
    def build(trial):
        optimizer = dspy.BootstrapFewShot(lambda *_: True, max_bootstrapped_demos=3, max_labeled_demos=0)
        return optimizer.compile(TwoStage(), trainset=data.train)

    tracker.search(build, data, quality, n_trials=1).program.save(tmp_path / "winner.json")
    loaded = TwoStage()
    loaded.load(tmp_path / "winner.json")
    elsewhere = tracking.Tracker("elsewhere", uri)
    with pytest.raises(LeakageError, match="used to optimize"):
        elsewhere.evaluate(loaded, data.train[-2:], exact)
    assert elsewhere.evaluate(loaded, data.val, exact).is_selection_score
    assert not elsewhere.evaluate(TwoStage(), data.val, exact).is_selection_score


@pytest.mark.parametrize("winner", ["by hand", "compiled"])
def test_a_prompt_written_by_hand_was_selected_on_val_and_learned_from_nothing(tracker, data, model, uri, winner):
    def build(trial):
        k = trial.suggest_int("k", 0, 16)
        return dspy.LabeledFewShot(k=k).compile(worded(1), trainset=data.train) if k else worded(0)

    def metric(gold, pred):
        return tracking.measurement_of(pred).tokens * (1 if winner == "compiled" else -1)

    result = tracker.search(build, data, metric, **ks(16, 0))
    assert result.params == {"k": 16 if winner == "compiled" else 0}
    fold = tracking.Tracker("another fold", uri)
    other = fold.register("tickets", train=tickets()[40:50], test=data.train)
    for at in (0, 1):
        assert fold.evaluate(worded(at), other.test, exact).score is not None
    chosen = int(winner == "compiled")
    assert tracker.evaluate(worded(chosen), data.val, exact).is_selection_score
    assert not tracker.evaluate(worded(1 - chosen), data.val, exact).is_selection_score


def test_choosing_only_a_temperature_marks_the_winner_and_not_the_plain_program(tracker, data, model):
    def build(trial):
        return dspy.Predict(Triage, temperature=trial.suggest_float("temperature", 0, 1))

    result = tracker.search(build, data, exact, n_trials=2)
    assert tracker.evaluate(result.program, data.val, exact).is_selection_score
    assert not tracker.evaluate(program(), data.val, exact).is_selection_score


@pytest.mark.parametrize("how", ["compiled on val", "compiled on test", "val demos", "evaluated on test"])
def test_a_leak_in_build_stops_the_search_before_any_call(tracker, data, model, how):
    def build(trial):
        candidate = program()
        if how == "val demos":
            candidate.demos = data.val[:2]
        elif how == "evaluated on test":
            dspy.Evaluate(devset=data.test, metric=exact)(candidate)
        else:
            dspy.BootstrapFewShot(exact).compile(candidate, trainset=getattr(data, how.split()[-1]))
        return candidate

    with pytest.raises(LeakageError):
        tracker.search(build, data, exact, n_trials=3, catch=[Exception])
    assert model.calls == 0
    assert [run.status for run in tracker.runs()] == ["FAILED", "FAILED"]


def test_a_candidate_that_learned_from_val_elsewhere_is_refused(tracker, data, model, uri):
    other = tracking.Tracker("elsewhere", uri)
    theirs = other.register("swapped", train=data.val, val=data.train)
    optimizer = dspy.BootstrapFewShot(lambda *_: True, max_labeled_demos=0)
    taught = other.optimize(optimizer, TwoStage(), theirs).program
    calls = model.calls
    with pytest.raises(LeakageError, match="used to optimize"):
        tracker.search(lambda trial: taught.deepcopy(), data, exact, n_trials=1)
    assert model.calls == calls


def test_an_inner_optimizers_trials_nest_under_the_trial(tracker, data, model, children):
    def build(trial):
        optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, num_candidate_programs=1, num_threads=1)
        return optimizer.compile(program(), trainset=data.train, valset=data.val)

    result = tracker.search(build, data, exact, n_trials=1)
    [trial] = children(result.run_id)
    assert len(children(trial.info.run_id)) == 4
    assert result.summary.usage.calls == model.calls


@pytest.mark.parametrize("how", ["set_lm", "configure"])
def test_a_judge_that_borrows_the_global_model_does_not_follow_a_trial(tracker, data, model, how):
    engine, judge = CountingStandIn(), dspy.Predict("intent -> fair: bool")

    def judged(gold, pred):
        return judge(intent=pred.intent).fair

    def build(trial):
        candidate, lm = program(), engine.lm(trial.suggest_categorical("name", ["stand-in/a", "stand-in/b"]))
        candidate.set_lm(lm) if how == "set_lm" else dspy.configure(lm=lm)
        return candidate

    result = tracker.search(build, data, judged, n_trials=2, sampler=in_order("name", ["stand-in/a", "stand-in/b"]))
    assert [request.model for request in engine.requests] == ["stand-in/a"] * 8 + ["stand-in/b"] * 8
    assert model.calls == result.summary.judge_usage.calls == 16
    assert len({trial.metric.version for trial in result.trials}) == 1
    assert result.program.lm.model == "stand-in/a"


def test_configuring_a_model_that_an_optimizer_would_miss_is_refused(tracker, data, model):
    def build(trial):
        dspy.configure(lm=model.lm("stand-in/other"))
        return demos(data)(trial)

    with pytest.raises(ConfigError, match="set_lm"):
        tracker.search(build, data, exact, n_trials=1)


def test_a_build_that_changes_the_metric_is_refused(tracker, data, model):
    judge = dspy.Predict("intent -> fair: bool")

    def build(trial):
        judge.set_lm(model.lm("stand-in/other"))
        return program()

    with pytest.raises(MetricError, match="changed during the search"):
        tracker.search(build, data, lambda gold, pred: judge(intent=pred.intent).fair, n_trials=1)
    assert model.calls == 0


def test_the_winner_is_returned_even_where_build_changes_one_object(tracker, data, model):
    shared = program()

    def build(trial):
        shared.demos = data.train[: trial.suggest_int("k", 0, 16)]
        return shared

    result = tracker.search(build, data, quality, **ks(16, 0))
    assert len(result.program.demos) == 16


class Hinting:
    """An optimizer that is no Teleprompter, and leaves no demo."""

    def compile(self, student, *, trainset):
        hints = " ".join(row.text[::-1] for row in trainset)
        return dspy.Predict(student.signature.with_instructions(hints))


def hinted(rows):
    return Hinting().compile(program(), trainset=rows)


def test_an_optimizer_that_is_no_teleprompter_is_guarded_and_leaves_its_lineage(tracker, data, model, uri):
    plain = Hinting.compile
    with pytest.raises(LeakageError, match="test row"):
        tracker.search(lambda trial: hinted(data.test), data, quality, n_trials=1)
    assert model.calls == 0
    found = tracker.search(lambda trial: hinted(data.train), data, quality, n_trials=1)
    with pytest.raises(LeakageError, match="used to optimize"):
        tracking.Tracker("elsewhere", uri).evaluate(found.program, data.train, quality)
    assert Hinting.compile is plain
