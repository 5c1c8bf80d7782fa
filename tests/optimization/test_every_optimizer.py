"""Each optimizer runs once untracked and once tracked, with one thread and with four, and the two are compared."""

import io
import logging
import shutil
from types import SimpleNamespace

import dspy
import mlflow
import optuna
import pytest

import tracking
from tests.optimization.catalog import CASES, Engine, Evaluations
from tests.tickets import tickets

KEYS = {"full": "score", "minibatch": "minibatch/score", "train": "train/score"}
WITHOUT_TRIALS = {"BootstrapFewShot", "LabeledFewShot", "BootstrapFinetune", "KNNFewShot", "Ensemble"}


@pytest.fixture(
    scope="module", params=[(name, threads) for name in CASES for threads in (1, 4)], ids="{0[0]}-{0[1]}".format
)
def pair(request, empty_database, tmp_path_factory):
    name, threads = request.param
    case, rows = CASES[name], tickets()
    tracker = tracking.Tracker("tickets", f"sqlite:///{shutil.copy(empty_database, tmp_path_factory.mktemp('store'))}")
    data = tracker.register("tickets", train=rows[:16], val=rows[16:24])
    plain, watched, evaluations, judged = Engine(), Engine(), Evaluations(), []

    def noting(gold, pred, trace=None):
        judged.append(float(case.metric(gold, pred)))
        return judged[-1]

    log = logging.StreamHandler(io.StringIO())
    with pytest.MonkeyPatch.context() as patch:
        if name == "BootstrapFewShotWithOptuna":  # It takes no seed.
            create = optuna.create_study
            patch.setattr(
                optuna, "create_study", lambda **given: create(sampler=optuna.samplers.TPESampler(seed=0), **given)
            )
        logging.getLogger("dspy").addHandler(log)
        with dspy.context(lm=plain.lm(), callbacks=[evaluations]):
            untracked = case.untracked(data, threads, noting if name == "ReAnchor" else None)
        logging.getLogger("dspy").removeHandler(log)
        with dspy.context(lm=watched.lm(), num_threads=threads):
            result = case.tracked(tracker, data, threads)
    calls, tokens = watched.calls, watched.tokens
    client = mlflow.MlflowClient(tracker.uri)
    runs = {run.info.run_id: run for run in client.search_runs([tracker.experiment.id])}
    known = SimpleNamespace(evaluations=evaluations.seen, judged=judged, log=log.stream.getvalue())
    return SimpleNamespace(**locals())


def state(program):
    return [
        (part.signature.dump_state(), list(map(dict, part.demos)), part.fields, part.lm and part.lm.model)
        for part in program.predictors()
    ]


def test_the_trials_are_the_optimizers_own(pair):
    trials, case, known = pair.result.trials, pair.case, pair.known
    ours = [(trial.dataset.size, pytest.approx(trial.score)) for trial in trials]
    if pair.name in WITHOUT_TRIALS:
        assert ours == []
    elif pair.name == "ReAnchor":  # It calls the metric once for each row of each pass.
        judged = iter(known.judged)
        assert ours == [(size, sum(next(judged) for _ in range(size)) / size) for size, _ in ours]
        assert next(judged, None) is None
        assert [trial.summary.coverage for trial in trials] == ["train", "full", *["train"] * (len(trials) - 3), "full"]
    elif pair.name == "BetterTogether":  # The pass over train collects traces to fine-tune on.
        assert ours == [seen for seen in known.evaluations if seen[0] == len(pair.data.val)]
    elif case.evaluates:
        assert ours == known.evaluations
    if case.record:
        assert [trial.score for trial in trials] == pytest.approx(case.record(pair.untracked, known.log), abs=1e-4)
    assert len(trials) > 1 or pair.name in WITHOUT_TRIALS
    assert {name for trial in trials for name in trial.summary.choices} - {"demos"} == case.choices


def test_the_store_holds_every_trial_under_the_parent_and_nothing_else(pair):
    result, runs = pair.result, pair.runs
    assert runs.keys() == {result.run_id, *(trial.run_id for trial in result.trials)}
    assert {run.info.status for run in runs.values()} == {"FINISHED"}
    assert [trial.name for trial in result.trials] == sorted({trial.name for trial in result.trials})
    train = {row.text for row in pair.data.train}
    for trial in result.trials:
        stored, rows = runs[trial.run_id].data, pair.tracker.result(trial.run_id).rows
        on_train = any(row.inputs["text"] in train for row in rows)
        key = "train/score" if on_train else "score" if len(rows) == len(pair.data.val) else "minibatch/score"
        assert {name: stored.metrics[name] for name in KEYS.values() if name in stored.metrics} == {key: trial.score}
        assert sum(row.score for row in rows) / len(rows) == pytest.approx(trial.score)
        assert (stored.tags["mlflow.parentRunId"], stored.tags["tracking.kind"]) == (result.run_id, "trial")
        assert stored.tags["tracking.split"] == ("train" if on_train else "val")
        assert trial.summary.choices.keys() <= stored.params.keys()


def test_tracking_changes_neither_the_program_nor_the_requests(pair):
    assert state(pair.result.program) == state(pair.untracked)
    scored_by_a_trial = any(trial.summary.coverage == "full" for trial in pair.result.trials)
    added = 0 if scored_by_a_trial else sum(row.usage.calls for row in pair.result.rows)
    assert pair.calls == pair.plain.calls + added
    assert {str(request.messages) for request in pair.plain.requests} <= {
        str(r.messages) for r in pair.watched.requests
    }


def test_the_parent_has_the_returned_programs_score_and_the_totals(pair):
    result, stored, val = pair.result, pair.runs[pair.result.run_id].data, pair.data.val
    assert (stored.metrics["calls"], stored.metrics["tokens"]) == (pair.calls, pair.tokens)
    with dspy.context(lm=Engine().lm()):
        scores = [float(pair.case.metric(row, result.program(**row.inputs()))) for row in val]
    assert stored.metrics["score"] == result.score == pytest.approx(sum(scores) / len(val))
    assert (stored.params["optimizer"], stored.params["dataset.hash"]) == (pair.name, val.hash)
    assert {f"axis/{name}" for name in getattr(pair.case.metric, "weights", ())} <= stored.metrics.keys()
    assert result.is_selection_score == any(trial.summary.coverage == "full" for trial in result.trials)


def test_the_parent_names_the_winner_and_has_the_curve(pair):
    result = pair.result
    curve = pair.client.get_metric_history(result.run_id, "best_score")
    full = [(at, trial.score) for at, trial in enumerate(result.trials, 1) if trial.summary.coverage == "full"]
    best = [(at, max(score for earlier, score in full if earlier <= at)) for at, _ in full]
    assert sorted((point.step, point.value) for point in curve) == best
    winner = pair.runs[result.run_id].data.tags.get("tracking.winner")
    assert (winner is None) == (pair.name in WITHOUT_TRIALS)
    if winner:
        assert pair.runs[winner].data.params["program.hash"] == result.program_record.hash


def test_any_trial_can_be_loaded_and_scores_the_same_again(pair):
    rows = {row.text: row for row in [*pair.data.train, *pair.data.val]}
    with dspy.context(lm=Engine().lm()):
        for trial in pair.result.trials:
            program = pair.tracker.load_program(trial.run_id, into=pair.case.student())
            golds = [rows[row.inputs["text"]] for row in trial.rows]
            again = [float(pair.case.metric(gold, program(**gold.inputs()))) for gold in golds]
            assert again == [row.score for row in trial.rows]


def test_no_working_optimizer_is_left_out():
    exported = [getattr(package, name) for package in (dspy.teleprompt, dspy.experimental) for name in package.__all__]
    optimizers = {
        cls.__name__ for cls in exported if isinstance(cls, type) and issubclass(cls, dspy.teleprompt.Teleprompter)
    }
    assert optimizers - CASES.keys() == {"AvatarOptimizer"}
    with pytest.raises(AttributeError, match="TypedPredictor"):
        dspy.teleprompt.AvatarOptimizer(metric=max)
