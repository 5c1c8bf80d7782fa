import json

import dspy
import optuna
import pytest

import tracking
from tests.search.builds import demos, in_order, ks
from tests.tickets import CountingStandIn, exact, program, quality
from tracking import ConfigError, DataError, OptimizationError


def statuses(runs):
    return [run.info.status for run in runs]


def test_each_trial_is_a_nested_run_with_the_whole_record(tracker, data, model, client, children):
    result = tracker.search(demos(data), data, quality, **ks(0, 16, 4))
    runs = children(result.run_id)
    assert [run.info.run_id for run in runs] == [trial.run_id for trial in result.trials]
    assert [run.data.params["k"] for run in runs] == ["0", "16", "4"]
    for run, told in zip(runs, result.study.trials, strict=True):
        assert (run.data.tags["tracking.kind"], run.data.tags["tracking.split"]) == ("trial", "val")
        assert run.data.params["metric.version"] == quality.version
        assert run.data.metrics["score"] == pytest.approx(told.value)
        files = {file.path for file in client.list_artifacts(run.info.run_id)}
        assert {"summary.json", "results.json", "metric.json", "dataset.json", "program.json"} <= files
    assert result.summary.usage.calls == model.calls == 3 * len(data.val)
    assert result.score == max(trial.score for trial in result.trials)
    assert result.score == tracker.evaluate(result.program, data.val, quality).score
    assert result.params == result.study.best_params
    assert json.loads(json.dumps(result.to_json()))["states"] == {"complete": 3, "pruned": 0, "failed": 0}
    assert {"history.png", "importances.png"} <= {file.path for file in client.list_artifacts(result.run_id)}


def test_a_losing_trial_stops_early_and_its_score_is_a_minibatch_score(tracker, wide, model, children):
    result = tracker.search(demos(wide), wide, quality, num_threads=1, **ks(64, 0))
    winner, loser = children(result.run_id)
    assert statuses([winner, loser]) == ["FINISHED", "KILLED"]
    assert "score" not in loser.data.metrics and "minibatch/score" in loser.data.metrics
    assert loser.data.params["dataset.hash"] != winner.data.params["dataset.hash"]
    assert model.calls == 80 + len(result.trials[1].rows) < 160


def test_a_pruned_trial_cannot_win_however_well_it_began(tracker, wide, model):
    class Second(optuna.pruners.BasePruner):
        def prune(self, study, trial):
            return trial.number == 1

    result = tracker.search(demos(wide), wide, quality, pruner=Second(), **ks(0, 64))
    assert result.trials[1].score > result.trials[0].score == result.score
    assert result.params == {"k": 0}


def test_other_pruners_are_told_the_mean_so_far(tracker, wide, model):
    pruner = optuna.pruners.MedianPruner(n_startup_trials=1)
    result = tracker.search(demos(wide), wide, quality, pruner=pruner, num_threads=1, **ks(64, 0))
    assert list(result.study.trials[0].intermediate_values) == [20, 30, 40, 50, 60, 70]
    assert result.study.trials[1].value == pytest.approx(result.trials[1].score)
    assert result.states["pruned"] == 1


def test_rows_are_scored_in_an_order_that_follows_the_seed(tracker, wide, model):
    def scored(seed, study):
        found = tracker.search(demos(wide), wide, quality, seed=seed, study=study, num_threads=1, **ks(64, 0))
        return [row.inputs["text"] for row in found.trials[1].rows]

    first = scored(0, "a")
    assert first == scored(0, "b") != scored(1, "c")
    assert first != [row.text for row in wide.val[: len(first)]]


def test_a_repeated_candidate_is_not_paid_for_again(tracker, wide, model):
    result = tracker.search(demos(wide), wide, quality, num_threads=1, **ks(64, 0, 64, 0))
    assert [trial.summary.usage.calls for trial in result.trials[2:]] == [0, 0]
    assert [trial.score for trial in result.trials[:2]] == [trial.score for trial in result.trials[2:]]
    assert model.calls == 80 + len(result.trials[1].rows)


def test_the_same_prompts_with_another_attribute_are_scored_anew(tracker, data, model):
    class Cut(dspy.Module):
        def __init__(self, length):
            self.length, self.classify = length, program()

        def forward(self, text):
            return self.classify(text=text[: self.length])

    def build(trial):
        return Cut(trial.suggest_int("k", 0, 99))

    result = tracker.search(build, data, quality, **ks(1, 99))
    assert len({trial.program_record.hash for trial in result.trials}) == 1
    assert model.calls == 2 * len(data.val)
    assert result.summary.optimization.winner_run_id == result.front[0].run_id


def test_a_trial_with_an_unscored_row_fails_and_cannot_win(tracker, data, model, children):
    def down(request):
        if data.val[3].text in str(request.messages[-1]):
            raise ConnectionError("no route")

    def build(trial):
        candidate = demos(data)(trial)
        if trial.params["k"] == 16:
            candidate.set_lm(CountingStandIn(down).lm())
        return candidate

    result = tracker.search(build, data, quality, **ks(16, 0))
    failed, _ = runs = children(result.run_id)
    assert statuses(runs) == ["FAILED", "FINISHED"]
    assert "score" not in failed.data.metrics and "no route" in result.trials[0].summary.error
    assert result.params == {"k": 0}


def test_a_dead_service_stops_the_search_and_costs_none_of_its_trials(tracker, data, model):
    def down(request):
        raise ConnectionError("no route")

    model.fail = down
    with pytest.raises(OptimizationError, match=r"(?s)5 trials in a row.*no route") as caught:
        tracker.search(demos(data), data, quality, n_trials=20, study="outage", num_threads=1)
    assert (caught.value.result.status, model.calls) == ("FAILED", 5)
    model.fail = None
    assert tracker.search(demos(data), data, quality, n_trials=2, study="outage").states["complete"] == 2


@pytest.mark.parametrize(
    ("error", "parent"), [(ValueError, "FAILED"), (KeyboardInterrupt, "KILLED"), (SystemExit, "KILLED")]
)
def test_an_exception_fails_its_trial_and_ends_the_parent(tracker, wide, model, children, error, parent):
    def build(trial):
        candidate = demos(wide)(trial)
        if trial.number == 2:
            raise error("stop")
        return candidate

    with pytest.raises(error):
        tracker.search(build, wide, quality, study="s", **ks(64, 0, 8, 9))
    [run] = tracker.runs("optimization")
    assert run.status == parent
    assert statuses(runs := children(run.run_id)) == ["FINISHED", "KILLED", "FAILED"]
    assert runs[2].data.params["k"] == "8"

    result = tracker.search(build, wide, quality, n_trials=3, study="s")
    assert len(children(result.run_id)) == len(result.study.trials) == 4
    assert error is ValueError or result.study.trials[3].params == {"k": 8}


def test_ctrl_c_keeps_the_rows_that_were_paid_for(tracker, data, model):
    def interrupt(request):
        if model.calls == 6:
            raise KeyboardInterrupt

    model.fail = interrupt
    with pytest.raises(KeyboardInterrupt):
        tracker.search(demos(data), data, quality, n_trials=1, num_threads=1)
    result = tracker.search(demos(data), data, quality, n_trials=1, num_threads=1)
    assert [trial.status for trial in result.trials] == ["FAILED", "FINISHED"]
    assert model.calls == len(data.val) + 1


def test_caught_errors_and_pruning_in_build_end_only_the_trial(tracker, data, model):
    def build(trial):
        if trial.number < 2:
            raise (KeyError, optuna.TrialPruned)[trial.number]()
        return program()

    result = tracker.search(build, data, quality, n_trials=3, catch=[KeyError])
    assert [trial.status for trial in result.trials] == ["FAILED", "KILLED", "FINISHED"]


def test_budgets_stop_within_a_trial(tracker, data, model):
    result = tracker.search(demos(data), data, quality, max_calls=20, sampler=in_order("k", range(9)), num_threads=1)
    assert (model.calls, result.states) == (20, {"complete": 2, "pruned": 1, "failed": 0})
    tokens = result.trials[0].summary.usage.tokens + 1
    tracker.search(demos(data), data, quality, max_tokens=tokens, num_threads=1, study="tokens", **ks(0, 1, 2))
    assert model.calls == 20 + 8 + 1
    with pytest.raises(OptimizationError, match="Raise the budget"):
        tracker.search(demos(data), data, quality, timeout=1e-9, study="time")


def test_a_budget_in_calls_ends_although_every_trial_is_a_repeat(tracker, data, model):
    with pytest.warns(tracking.TrackingWarning, match="none of its budget"):
        result = tracker.search(lambda trial: program(), data, quality, max_calls=100)
    assert (len(result.trials), model.calls) == (21, len(data.val))


def test_a_sampler_that_runs_out_ends_the_search(tracker, data, model):
    result = tracker.search(
        demos(data), data, quality, n_trials=50, sampler=optuna.samplers.GridSampler({"k": [0, 4, 8]})
    )
    assert sorted(trial.summary.choices["k"] for trial in result.trials) == [0, 4, 8]


def test_several_objectives_give_a_marked_pareto_front(tracker, wide, model, client, children):
    def build(trial):
        if (k := trial.suggest_int("k", 0, 64)) == 1:  # Longer than with no demos, and no better.
            return dspy.Predict(program().signature.with_instructions("Name the intent. " * 20))
        return dspy.LabeledFewShot(k=k).compile(program(), trainset=wide.train)

    result = tracker.search(build, wide, quality, objectives=["score", "tokens"], **ks(0, 1, 64, 0))
    assert [run.data.tags["tracking.pareto"] for run in children(result.run_id)] == ["true", "false", "true", "true"]
    assert result.params == {"k": 64} and "Pareto front" in str(result)
    first, repeated = (result.values[result.trials[at].run_id] for at in (0, 3))
    assert first == repeated and first["tokens"] == result.trials[0].summary.usage.tokens / 80
    assert "pareto_front.png" in {file.path for file in client.list_artifacts(result.run_id)}


def test_a_lower_is_better_axis_is_minimized(tracker, wide, model):
    @tracking.metric(axes={"wrong": {"higher_is_better": False}})
    def errors(gold, pred):
        return {"score": 1, "wrong": pred.intent != gold.intent}

    result = tracker.search(demos(wide), wide, errors, objectives="wrong", **ks(64, 0))
    assert result.params == {"k": 64} and result.states["pruned"] == 1


def test_a_misspelt_objective_is_reported_at_the_first_row(tracker, data, model):
    with pytest.raises(ConfigError, match="Did you mean 'intent'"):
        tracker.search(demos(data), data, quality, n_trials=5, objectives="intnet", num_threads=1)
    assert model.calls == 1


def test_a_suggested_value_is_not_hidden_by_a_param_of_the_record(tracker, data, model, children):
    def build(trial):
        trial.suggest_categorical("model", ["small"])
        return program()

    [run] = children(tracker.search(build, data, exact, n_trials=1).run_id)
    assert (run.data.params["trial.model"], run.data.params["model"]) == ("small", "stand-in/nearest-demo")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"n_trials": None}, "needs a budget"),
        ({"n_trials": 0}, "n_trials is 0"),
        ({"timeout": "1h"}, "timeout is"),
        ({"sampler": "TPE"}, "optuna.samplers"),
        ({"objectives": []}, "distinct names"),
        ({"storage": "mysql://me:hunter2hunter2@127.0.0.1/db"}, "must be sqlite"),
        ({"build": lambda trial: None}, "returned NoneType"),
        ({"build": program()}, "function from an Optuna trial"),
    ],
)
def test_bad_arguments_are_refused_before_any_call(tracker, data, model, options, message):
    with pytest.raises(ConfigError, match=message):
        tracker.search(**{"build": demos(data), "data": data, "metric": exact, "n_trials": 1, **options})
    assert model.calls == 0


def test_a_search_needs_a_validation_split(tracker, data, model):
    with pytest.raises(DataError, match="validation split"):
        tracker.search(demos(data), tracker.register("bare", train=data.train), exact, n_trials=1)
