import signal
import threading

import dspy
import pytest

import tracking
from tests.store import ordeals
from tests.store.ordeals import evaluate_test, search_demos
from tests.tickets import ROOT, CountingStandIn, exact, program, quality, tickets
from tracking.store.entries import UseOfTest


def interrupt(work, at, error=KeyboardInterrupt):
    """Run `work` with a model that raises from call `at` on."""

    def fail(request):
        if model.calls >= at:
            raise error

    model = CountingStandIn(fail)
    expected = KeyboardInterrupt if error is KeyboardInterrupt else tracking.IncompleteEvaluationError
    with dspy.context(lm=model.lm(), num_threads=1), pytest.raises(expected):
        work()


def stop_process(uri, number, call, work):
    process = ordeals.start(ordeals.stop_at_call, uri, number, call, work)
    process.join(120)
    assert process.exitcode == -number


def scores(result):
    return [(row.id, row.score, row.encoded_prediction) for row in result.rows]


@pytest.mark.parametrize("error", [KeyboardInterrupt, ConnectionError])
def test_resuming_pays_only_for_the_missing_rows(tracker, data, model, client, error):
    interrupt(lambda: evaluate_test(tracker), 4, error)
    interrupt(lambda: evaluate_test(tracker, resume=True), 3, error)
    result = evaluate_test(tracker, resume=True)
    assert model.calls == 3
    assert result.summary.usage.calls == 8
    newest, *earlier = tracker.runs()
    assert [run.status for run in earlier] == ["KILLED" if error is KeyboardInterrupt else "FAILED"] * 2
    assert client.get_run(newest.run_id).data.tags["tracking.resumes"] == earlier[0].run_id
    assert scores(result) == scores(evaluate_test(tracker))


@pytest.mark.parametrize(("number", "status"), [(signal.SIGTERM, "KILLED"), (signal.SIGKILL, "RUNNING")])
def test_a_signal_loses_no_finished_row(tracker, data, model, uri, client, number, status):
    stop_process(uri, number, 6, evaluate_test)
    assert [run.info.status for run in client.search_runs([tracker.experiment.id])] == [status]
    [dead] = tracker.runs()
    assert (dead.status, dead.score, tracker.result(dead.run_id).summary.counts.unscored) == ("KILLED", None, 3)
    with pytest.raises(tracking.TrackingError):
        tracker.rescore(dead.run_id, quality)
    result = evaluate_test(tracker, resume=True)
    assert model.calls == 3
    assert scores(result) == scores(evaluate_test(tracker))


def test_a_killed_script_under_autolog_keeps_its_finished_rows(tracker, data, model, uri):
    stop_process(uri, signal.SIGKILL, 6, ordeals.evaluate_under_autolog)
    assert evaluate_test(tracker, resume=True).status == "FINISHED"
    assert model.calls == 3


def test_a_live_run_is_not_taken_for_dead(tracker, data, uri):
    seen = []

    def look(request):
        tracker.experiment.writer.catch_up()
        seen.extend(run.status for run in tracking.Tracker("tickets", uri).runs())

    with dspy.context(lm=CountingStandIn(look).lm()):
        tracker.evaluate(program(), data.test[:1], exact)
    assert seen == ["RUNNING"]


def test_a_dead_run_that_was_deleted_is_let_go(tracker, data, uri, client, tmp_path):
    stop_process(uri, signal.SIGKILL, 2, evaluate_test)
    client.delete_run(client.search_runs([tracker.experiment.id])[0].info.run_id)
    assert tracker.runs() == []
    assert ordeals.waiting_files(tmp_path) == []


def test_after_a_dead_judge_only_the_judge_is_called_again(tracker, data, model):
    def judged(gold, pred):
        return dspy.Predict("answer -> fine: bool")(answer=pred.intent, lm=judge).fine

    def fail(request):
        if 3 <= engine.calls <= 8:
            raise ConnectionError

    judge = (engine := CountingStandIn(fail)).lm("stand-in/judge")
    with pytest.raises(tracking.IncompleteEvaluationError, match="resume=True"):
        tracker.evaluate(program(), data.test, judged, num_threads=1)
    assert tracker.evaluate(program(), data.test, judged, resume=True).score is not None
    assert (model.calls, engine.calls) == (8, 8 + 6)


def test_with_nothing_to_resume_it_runs_and_a_finished_run_is_given_again(tracker, data, model):
    first = evaluate_test(tracker, resume=True)
    assert evaluate_test(tracker, resume=True).run_id == first.run_id
    assert model.calls == 8
    tracker.evaluate(program(), data.val, exact, resume=True)
    assert (model.calls, len(tracker.runs())) == (16, 2)


def test_named_repeats_are_each_paid_for_once(tracker, data, model):
    first, again = ([evaluate_test(tracker, name=name, resume=True).run_id for name in "ab"] for _ in range(2))
    assert (model.calls, again) == (16, first)


@pytest.mark.parametrize("change", ["program", "model", "data", "metric", "failure_score"])
def test_resuming_refuses_after_a_change(tracker, data, model, change):
    interrupt(lambda: evaluate_test(tracker), 4)
    edited = program()
    if change == "program":
        edited.signature = edited.signature.with_instructions("Be brief.")
    rows, metric = data.test[change == "data" :], quality if change == "metric" else exact
    with (
        dspy.context(lm=model.lm(temperature=0.5) if change == "model" else model.lm()),
        pytest.raises(tracking.ConfigError, match=f"because the {change} changed"),
    ):
        tracker.evaluate(edited, rows, metric, failure_score=-(change == "failure_score"), resume=True)
    assert (model.calls, len(tracker.runs())) == (0, 1)


def test_a_program_that_cannot_be_fingerprinted_is_never_reused(tracker, data, model):
    opaque = program()
    opaque.source = (text for text in "ab")
    interrupt(lambda: tracker.evaluate(opaque, data.test, exact), 4)
    assert tracker.result(tracker.runs()[0].run_id).program_record.behaviour is None
    with pytest.raises(tracking.ConfigError, match="can't be fingerprinted"):
        tracker.evaluate(opaque, data.test, exact, resume=True)
    tracker.evaluate(opaque, data.test, exact)
    tracker.evaluate(opaque, data.test, exact, resume=True)
    assert model.calls == 16


def test_resuming_spends_no_second_use_of_the_test_split_and_is_still_guarded(tracker, model):
    tracker.register("tickets", test=tickets()[:8], test_budget=1)
    interrupt(lambda: evaluate_test(tracker), 4)
    evaluate_test(tracker, resume=True)
    assert len(tracker.experiment.registry.entries(UseOfTest, tracker.experiment.id)) == 1
    with pytest.raises(tracking.LeakageError, match="budget"):
        tracker.evaluate(program(), tickets()[:8], quality, resume=True)
    with pytest.warns(tracking.TrackingWarning, match="held out"):
        tracker.register("more", train=tickets()[:1])
    with pytest.raises(tracking.LeakageError, match="would leak"):
        evaluate_test(tracker, resume=True)


def test_a_killed_optimization_pays_only_for_the_rest(tracker, data, model, uri):
    stop_process(uri, signal.SIGKILL, 31, search_demos)
    *trials, dead = tracker.runs()
    assert dead.status == "KILLED"
    assert len(trials) >= 2
    assert {trial.status for trial in trials} == {"FINISHED"}
    resumed, paid = search_demos(tracker, resume=True), model.calls
    whole = search_demos(tracker)
    assert paid == resumed.summary.usage.calls == whole.summary.usage.calls - 30
    assert [(trial.program_record.hash, trial.score) for trial in resumed.trials] == [
        (trial.program_record.hash, trial.score) for trial in whole.trials
    ]


OPTIMIZERS = {
    "MIPROv2": lambda: (
        dspy.MIPROv2(quality, auto=None, num_candidates=2, num_threads=2),
        {"num_trials": 3, "minibatch": False},
    ),
    "GEPA": lambda: (dspy.GEPA(quality, max_metric_calls=40, reflection_lm=dspy.settings.lm, num_threads=2), {}),
    "SIMBA": lambda: (dspy.SIMBA(metric=quality, bsize=4, num_candidates=2, max_steps=1, num_threads=2), {}),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_a_finished_optimization_is_replayed_for_nothing(tracker, data, model, name):
    def optimize():
        optimizer, options = OPTIMIZERS[name]()
        return tracker.optimize(optimizer, program(), data, resume=True, **options)

    first, paid = optimize(), model.calls
    assert optimize().program_record.hash == first.program_record.hash
    assert model.calls == paid > 0


def test_resuming_an_optimization_refuses_after_a_change(tracker, data, model):
    interrupt(lambda: search_demos(tracker), 5)
    with dspy.context(lm=model.lm("stand-in/other")), pytest.raises(tracking.ConfigError, match="model changed"):
        search_demos(tracker, resume=True)
    assert (model.calls, len(tracker.runs("optimization"))) == (0, 1)


def test_the_run_command_pays_for_each_call_once_however_often_it_is_stopped(cli, tmp_path, monkeypatch):
    from dspy.clients import execution

    calls, stops, lock = [], [], threading.Lock()
    attempt = execution._attempt

    def counted(*arguments):
        with lock:
            if stops and len(calls) == stops[0]:
                del stops[0]
                raise KeyboardInterrupt
            calls.append(None)
        return attempt(*arguments)

    monkeypatch.setattr(execution, "_attempt", counted)
    monkeypatch.chdir(tmp_path)
    settings = ["data.limit=40", "evaluation.settings.num_threads=1", "optimizer.compile.num_trials=2"]
    command = ["run", ROOT / "experiments/quickstart/experiment.yaml", *(f"--set={text}" for text in settings)]
    assert cli(*command, "--set=experiment=whole").exit_code == 0
    total = len(calls)
    calls.clear()
    stops += [3, total // 2, total - 3]
    assert [cli(*command, "--resume").exit_code == 0 for _ in range(4)] == [False, False, False, True]
    assert len(calls) == total
