"""What is recorded and raised when an optimization goes wrong."""

import dspy
import pytest
from dspy.teleprompt import Teleprompter

import tracking
from tests.optimization.catalog import CASES, Engine, fresh, gepa, graded, tunable
from tests.tickets import Triage
from tracking.optimization.session import Session

SCORING = [name for name in CASES if name not in ("Ensemble", "ReAnchor", "BetterTogether", "BootstrapFinetune")]


def dead(request):
    raise ConnectionError("nobody answers")


class Babbler(Engine):
    def complete(self, request):
        response = super().complete(request)
        return type(response)(None, request.model, dspy.lm15.Message.assistant("la la la"), "stop", response.usage)


class Crashing(dspy.Module):
    def __init__(self):
        self.predict = fresh()

    def forward(self, text):
        raise KeyError("no such column")


def parent(stored):
    (run,) = [run for run in stored() if run.data.tags["tracking.kind"] == "optimization"]
    return run


@pytest.mark.parametrize("name", SCORING)
def test_a_program_that_crashes_on_every_row_is_a_failure(tracker, data, model, stored, name):
    with pytest.raises(tracking.OptimizationError, match=r"(?s)every row errored.*no such column") as failure:
        CASES[name].tracked(tracker, data, student=Crashing)
    run = parent(stored)
    assert (run.info.status, run.info.run_id) == ("FAILED", failure.value.result.run_id)
    assert "score" not in run.data.metrics
    assert "RUNNING" not in {run.info.status for run in stored()}


@pytest.mark.parametrize("name", ["MIPROv2", "GEPA", "SIMBA", "BootstrapFewShot"])
def test_a_metric_that_always_raises_is_a_failure(tracker, data, model, stored, name):
    def broken(gold, pred, trace=None, pred_name=None, pred_trace=None):
        return gold.answer == pred.intent

    with pytest.raises(tracking.OptimizationError, match=r"(?s)every row errored.*metric: AttributeError"):
        CASES[name].tracked(tracker, data, metric=broken)
    assert {run.info.status for run in stored()} == {"FAILED"}
    assert not any(key.endswith("score") for run in stored() for key in run.data.metrics)


def test_a_working_teacher_does_not_hide_a_dead_student(tracker, data):
    teacher = Engine().lm()
    with dspy.context(lm=Engine(dead).lm()), pytest.raises(tracking.OptimizationError, match="every row errored"):
        optimizer = dspy.BootstrapFewShotWithRandomSearch(graded, {"lm": teacher}, num_candidate_programs=1)
        tracker.optimize(optimizer, fresh(), data)


def test_a_trial_that_mipro_scores_as_zero_is_logged_as_failed(tracker, data, stored):
    def flaky(request):
        if "Words for" in request.system and "`intent`" in request.system:
            raise ConnectionError("nobody answers")

    with dspy.context(lm=Engine(flaky).lm(), max_errors=3):
        result = CASES["MIPROv2"].tracked(tracker, data)

    logs = [result.program.trial_logs[number] for number in sorted(result.program.trial_logs)]
    failed = [(trial, log) for trial, log in zip(result.trials, logs, strict=True) if trial.status == "FAILED"]
    assert failed
    for trial, log in failed:
        assert (trial.score, log.get("mb_score", log.get("full_eval_score"))) == (None, 0)
        assert [row.error.cause for row in trial.rows[:4]] == ["service"] * 3 + ["not run"]
    assert sum(run.info.status == "FAILED" for run in stored()) == len(failed)
    assert result.status == "FINISHED"


@pytest.mark.parametrize("engine", [Engine(dead), Babbler()], ids=["dead", "babbling"])
@pytest.mark.parametrize("name", ["GEPA", "SIMBA"])
def test_a_proposer_that_never_answers_is_a_failure(tracker, data, model, stored, name, engine):
    simba = dspy.SIMBA(metric=graded, bsize=8, num_candidates=2, max_steps=2, max_demos=0, prompt_model=engine.lm())
    optimizer = gepa(graded, reflection_lm=engine.lm()) if name == "GEPA" else simba

    with pytest.raises(tracking.OptimizationError, match=r"no usable|never gave a usable") as failure:
        tracker.optimize(optimizer, fresh(), data)
    assert parent(stored).info.status == "FAILED"
    assert "score" not in parent(stored).data.metrics
    assert failure.value.result.program.signature.instructions == Triage.instructions


def test_a_proposer_that_answers_now_and_then_is_no_failure(tracker, data, model):
    def at_first(request):
        if engine.calls <= 2:
            dead(request)

    engine = Engine(at_first)
    result = tracker.optimize(gepa(graded, reflection_lm=engine.lm()), fresh(), data)
    assert (result.status, result.summary.usage.failed_calls) == ("FINISHED", 2)


def test_gepa_without_any_feedback_is_a_failure(tracker, data, model):
    def no_feedback(gold, pred, trace=None, pred_name=None, pred_trace=None):
        return {None: gold.intent == pred.intent}[pred_name]

    with pytest.raises(tracking.OptimizationError, match="no usable proposal"):
        tracker.optimize(gepa(no_feedback), fresh(), data)


def test_an_optimizers_own_error_is_raised_as_it_is(tracker, data, model, stored):
    with pytest.raises(dspy.utils.exceptions.LMError, match="nobody answers"):
        tracker.optimize(dspy.COPRO(Engine(dead).lm(), graded, breadth=2, depth=1), fresh(), data)
    assert "nobody answers" in parent(stored).data.tags["tracking.error"]


@pytest.mark.filterwarnings("ignore:A step of BetterTogether failed")
def test_better_together_does_not_hide_a_dead_proposer(tracker, data, model):
    optimizer = dspy.BetterTogether(graded, p=dspy.COPRO(Engine(dead).lm(), graded, breadth=2, depth=1))
    with pytest.raises(tracking.OptimizationError, match="proposes for COPRO never gave"):
        tracker.optimize(optimizer, tunable(), data, strategy="p")


def test_a_step_that_better_together_gives_up_on_is_a_warning(tracker, data, model):
    (student := fresh()).set_lm(model.lm())  # Its provider can't fine-tune.
    with pytest.warns(tracking.TrackingWarning, match="A step of BetterTogether failed"):
        result = tracker.optimize(dspy.BetterTogether(graded), student, data, strategy="w")
    assert (result.status, len(result.trials)) == ("FINISHED", 1)


def test_ctrl_c_keeps_the_finished_trials(tracker, data, stored):
    def impatient(request):
        if engine.calls == 12:
            raise KeyboardInterrupt

    engine = Engine(impatient)
    with dspy.context(lm=engine.lm()), pytest.raises(KeyboardInterrupt):
        CASES["BootstrapFewShotWithRandomSearch"].tracked(tracker, data)
    assert [(run.info.run_name[:10], run.info.status) for run in stored()] == [
        ("BootstrapF", "KILLED"),
        ("trial-0001", "FINISHED"),
        ("trial-0002", "KILLED"),
    ]


@pytest.mark.parametrize(
    ("error", "raised"), [(ConnectionError, tracking.IncompleteEvaluationError), (KeyboardInterrupt, KeyboardInterrupt)]
)
def test_the_program_outlives_a_failure_of_its_final_evaluation(tracker, data, stored, error, raised):
    def on_val(request):
        if data.val[3].text in str(request.messages[-1]):
            raise error

    with dspy.context(lm=Engine(on_val).lm(), num_threads=1), pytest.raises(raised) as failure:
        CASES["BootstrapFewShot"].tracked(tracker, data)
    assert len(failure.value.program.demos) == 16
    assert len(tracker.load_program(parent(stored).info.run_id, into=fresh()).demos) == 16


@pytest.mark.parametrize("name", ["MIPROv2", "SIMBA"])
@pytest.mark.parametrize("step", ["begin_trial", "end_trial", "claim_returned"])
def test_a_fault_in_tracking_never_reaches_the_optimizer(tracker, data, model, monkeypatch, name, step):
    expected = CASES[name].untracked(data, 1).dump_state()
    monkeypatch.setattr(Session, step, lambda *args, **kwargs: 1 / 0)
    with pytest.raises(tracking.OptimizationError, match=r"unrecorded \(ZeroDivisionError") as failure:
        CASES[name].tracked(tracker, data)
    assert failure.value.program.dump_state() == expected
    assert failure.value.result.status == "FAILED"


def test_a_compile_that_returns_no_program_is_an_error_that_keeps_it(tracker, data, model):
    class Reporting(Teleprompter):
        def compile(self, student, *, trainset):
            return student, {"steps": 3}

    with pytest.raises(tracking.OptimizationError, match="returned a tuple, not a program") as failure:
        tracker.optimize(Reporting(), fresh(), data, graded)
    assert failure.value.program[1] == {"steps": 3}


def test_bad_arguments_are_named_before_any_run(tracker, data, model, stored):
    optimizer = dspy.LabeledFewShot()
    no_val = tracker.register("small", train=data.train)
    for given, message in [
        ((dspy.MIPROv2, fresh(), data), "Expected an optimizer"),
        ((optimizer, "text -> intent", data), "Expected a DSPy module"),
        ((optimizer, fresh(), data.train), "Expected the dataset"),
        ((optimizer, fresh(), no_val), "needs a validation split"),
    ]:
        with pytest.raises(tracking.TrackingError, match=message):
            tracker.optimize(*given)
    assert stored() == []
