"""What the parent run holds."""

import dspy
import pytest

import tracking
from tests.optimization.catalog import CASES, Engine, fresh, gepa, graded
from tests.tickets import exact, tickets


@pytest.mark.parametrize("name", ["MIPROv2", "GEPA", "SIMBA", "BootstrapFewShot"])
def test_the_totals_include_the_proposer_and_the_judge(tracker, data, model, name):
    judge, proposer = Engine(), Engine()
    asking = dspy.Predict("said, wanted -> verdict")
    asking.set_lm(judge.lm("stand-in/judge"))

    def judged(gold, pred, trace=None, pred_name=None, pred_trace=None):
        asking(said=pred.intent, wanted=gold.intent)
        return pred.intent == gold.intent

    optimizer = CASES[name].make(judged, 4, data.train)
    for attribute in {"prompt_model", "reflection_lm"} & vars(optimizer).keys():
        setattr(optimizer, attribute, proposer.lm())
    summary = tracker.optimize(optimizer, fresh(), data, **CASES[name].options(4)).summary

    assert (summary.judge_usage.calls, summary.judge_usage.tokens) == (judge.calls, judge.tokens)
    assert summary.usage.calls == model.calls + judge.calls + proposer.calls
    assert summary.usage.tokens == model.tokens + judge.tokens + proposer.tokens
    assert judge.calls and (proposer.calls or name in ("SIMBA", "BootstrapFewShot"))


@pytest.mark.parametrize("name", ["MIPROv2", "GEPA", "SIMBA", "COPRO", "InferRules"])
def test_a_plain_metric_works(tracker, data, model, name):
    result = CASES[name].tracked(tracker, data, metric=exact)
    assert {trial.metric.version for trial in result.trials} == {result.metric.version}
    assert (result.metric.name, result.axes) == ("exact", {})
    assert result.score == sum(exact(row, result.program(**row.inputs())) for row in data.val) / len(data.val)


def test_settings_are_params_without_secrets_or_working_state(tracker, data, model, client):
    optimizer = gepa(graded, max_metric_calls=10, wandb_api_key="0123456789abcdef0123")
    result = tracker.optimize(optimizer, fresh(), data)
    params = client.get_run(result.run_id).data.params
    assert (params["optimizer.max_metric_calls"], params["optimizer.reflection_lm"]) == ("10", dspy.settings.lm.model)
    assert "0123456789abcdef" not in f"{params} {result.summary}"

    reused = dspy.BootstrapFewShot(graded)
    first, second = (tracker.optimize(reused, fresh(), data).summary.optimization.settings for _ in range(2))
    assert first == second == {"max_bootstrapped_demos": 4, "max_labeled_demos": 16, "max_rounds": 1}


def test_it_says_what_changed_and_has_a_report(tracker, data, model, client):
    result = tracker.optimize(dspy.LabeledFewShot(2), fresh(), data, graded, sample=False)
    added = [
        line for line in tracker.result(result.run_id).summary.optimization.changes.splitlines() if "+demo" in line
    ]
    assert [row.text in line for row, line in zip(data.train[:2], added, strict=True)] == [True, True]
    assert "report.html" in {artifact.path for artifact in client.list_artifacts(result.run_id)}


def test_without_any_metric_there_is_no_score_and_no_call(tracker, data, model):
    result = tracker.optimize(dspy.LabeledFewShot(2), fresh(), data)
    assert (result.status, result.score, model.calls) == ("FINISHED", None, 0)


def test_another_metric_scores_only_the_returned_program(tracker, data, model):
    result = tracker.optimize(CASES["InferRules"].make(graded, 1, None), fresh(), data, exact)
    assert ({trial.metric.name for trial in result.trials}, result.metric.name) == ({"graded"}, "exact")
    assert {row.score for row in result.rows} <= {0, 1}
    assert result.summary.optimization.best_so_far == ()


def test_a_val_split_that_mipro_subsamples_is_scored_whole_once(tracker, model, monkeypatch):
    monkeypatch.setitem(dspy.teleprompt.mipro_optimizer_v2.AUTO_RUN_SETTINGS, "light", {"n": 2, "val_size": 5})
    data = tracker.register("tickets", train=tickets()[:8], val=tickets()[8:20])
    result = tracker.optimize(dspy.MIPROv2(graded, auto="light"), fresh(), data)
    assert {(trial.summary.coverage, trial.dataset.size) for trial in result.trials} == {("minibatch", 5)}
    assert (result.summary.counts.rows, result.is_selection_score) == (12, True)


def test_mipros_task_model_is_the_parents_model(tracker, data):
    engine = Engine()
    optimizer = dspy.MIPROv2(graded, engine.lm(), engine.lm("stand-in/task"), auto=None, num_candidates=2)
    result = tracker.optimize(optimizer, fresh(), data, num_trials=2, minibatch=False)
    assert [model["model"] for model in result.program_record.models] == ["stand-in/task"]
    assert result.score == max(trial.score for trial in result.trials)


def test_infer_rules_is_scored_as_it_is_returned(tracker, data):
    """Its candidates share one signature, so the one that it picks has the last one's rules."""

    class Forgetful(Engine):
        rounds = 0

        def answer(self, prompt, name):
            self.rounds += name == "natural_language_rules"
            return "None." if name == "natural_language_rules" and self.rounds > 1 else super().answer(prompt, name)

    data = tracker.register("more", train=tickets()[40:140], val=tickets()[140:170])
    with dspy.context(lm=Forgetful().lm()):
        optimizer = dspy.InferRules(2, metric=graded, max_labeled_demos=0, max_bootstrapped_demos=1)
        result = tracker.optimize(optimizer, fresh(), data)
        again = tracker.evaluate(result.program, data.val, graded)
    assert result.trials[0].score > result.trials[1].score == result.score == again.score


def test_optimizing_on_test_or_overlapping_rows_is_refused_before_any_run(tracker, data, model, stored):
    for rows, message in [({"valset": data.test}, "8 test rows"), ({"trainset": iter(data.val)}, "in the training")]:
        with pytest.raises(tracking.LeakageError, match=message):
            tracker.optimize(gepa(graded), fresh(), data, **rows)
    assert (model.calls, stored()) == (0, [])
