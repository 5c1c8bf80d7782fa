import json
import shutil

import pytest
from click.testing import CliRunner

import tracking
from tests.tickets import ROOT
from tracking import ConfigError
from tracking.cli.run import run
from tracking.config.crew import Crew
from tracking.config.loading import load_job

PARTS = """\
from pathlib import Path

import dspy
from stand_in import StandIn

judge = dspy.Predict("intent -> fair: bool")


class Noting(StandIn):
    def complete(self, request):
        with Path(__file__).with_name("calls").open("a") as calls:
            print(request.model, "judging" if "fair" in request.system else "answering", file=calls)
        return super().complete(request)


def judged(gold, pred):
    return not judge(intent=pred.intent).fair


class Firsts:
    def __init__(self, k=1):
        self.k = k

    def compile(self, student, *, trainset):
        hints = " ".join(f"Think of the ticket {row.text[::-1]!r} as {row.intent}." for row in trainset[: self.k])
        student.signature = student.signature.with_instructions(hints)
        return student
"""
MODELS = ", ".join(f"{{name: stand-in/{name}, engine: parts.py:Noting, settings: {{cache: false}}}}" for name in "ab")


@pytest.fixture
def file(tmp_path):
    folder = shutil.copytree(ROOT / "experiments/quickstart", tmp_path / "experiment")
    (folder / "parts.py").write_text(PARTS)
    return folder / "search.yaml"


@pytest.fixture
def job(file, uri):
    def do(*overrides, **options):
        with load_job(file, ["data.limit=40", *overrides]) as job:
            return job.run(uri, **options)

    return do


def test_the_quickstart_searches_and_then_scores_the_winner_on_test(file, uri, children):
    arguments = [str(file), "--uri", uri, "--set", "search.n_trials=3", "--json"]
    found = json.loads(CliRunner().invoke(run, arguments, catch_exceptions=False).stdout)
    assert found["after"]["program"]["hash"] == found["optimization"]["program"]["hash"]
    assert found["after"]["dataset"]["split"] == "test" and found["comparison"]
    trials = children(found["optimization"]["run_id"])
    assert len(trials) == 3
    assert {"program.module", "program.instructions", "optimizer.settings.k"} <= trials[0].data.params.keys()

    again = json.loads(CliRunner().invoke(run, arguments, catch_exceptions=False).stdout)
    assert again["optimization"]["run_id"] == found["optimization"]["run_id"]
    assert again["after"]["score"] == found["after"]["score"]


def test_each_trial_is_built_with_its_own_values(job):
    space = (
        "{program.module: [Predict, ChainOfThought], program.instructions: [One., Two.],"
        " model.settings.temperature: {low: 0, high: 1.0}, optimizer.settings.k: {low: 1, high: 9}}"
    )
    for trial in job(f"search={{n_trials: 5, space: {space}}}").optimization.trials:
        chosen, record = trial.summary.choices, trial.program_record
        [predictor] = record.predictors.values()
        assert (record.name, predictor.instructions) == (chosen["program.module"], chosen["program.instructions"])
        assert len(predictor.demos) == chosen["optimizer.settings.k"]
        assert record.models[0]["temperature"] == chosen["model.settings.temperature"]


def test_a_trials_model_answers_and_the_files_model_judges(job, file, tmp_path):
    outcome = job(
        "model.engine=parts.py:Noting",
        "metric=parts.py:judged",
        "optimizer={name: BootstrapFewShot, settings: {max_bootstrapped_demos: 2}}",
        f"search={{n_trials: 9, sampler: BruteForceSampler, space: {{model: [{MODELS}]}}}}",
        save=tmp_path / "winner.json",
    )
    calls = file.with_name("calls").read_text().splitlines()
    assert {call for call in calls if "judging" in call} == {"stand-in/nearest-demo judging"}
    assert calls.count("stand-in/a answering") > len(outcome.dataset.val) < calls.count("stand-in/b answering")
    winner = outcome.optimization.params["model"]
    assert f"Test score with stand-in/nearest-demo -> {winner}" in str(outcome)
    assert winner in (tmp_path / "winner.json").read_text()


def test_an_optimizer_of_the_users_own_leaves_its_lineage(job, uri):
    outcome = job("optimizer=parts.py:Firsts", "search={n_trials: 1, space: {optimizer.settings.k: [2]}}")
    with pytest.raises(tracking.LeakageError, match="used to optimize"):
        tracking.Tracker("elsewhere", uri).evaluate(outcome.optimization.program, outcome.dataset.train, max)


def test_the_study_is_another_once_the_code_that_the_file_names_has_changed(file):
    def study(*overrides):
        with load_job(file, ["optimizer=parts.py:Firsts", *overrides]) as job:
            return job.search.options()["study"]

    first = study()
    assert first == study("search.n_trials=50")
    assert len({first, study("search.seed=1"), study("search.sampler=RandomSampler")}) == 3
    file.with_name("parts.py").write_text(PARTS.replace("Think of", "Consider carefully"))
    assert study() != first


def test_set_replaces_one_dimension(job):
    outcome = job("search.n_trials=1", "search.space.optimizer.settings.k=[3]", "adapter=JSONAdapter")
    assert outcome.optimization.params["optimizer.settings.k"] == 3
    assert outcome.optimization.program_record.adapter == outcome.before.program_record.adapter == "JSONAdapter"


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("search.n_trials=null", "Give this, max_calls"),
        ("search.n_trails=3", "Did you mean 'n_trials'?"),
        ("search.space.metric=[a, b]", "varies keys under model, program and optimizer"),
        ("search.space.program.module=[Predict, ChainOfThougt]", "Did you mean 'ChainOfThought'?"),
        ("search.space.program.module=Predict", "Must be a list"),
        ("search.space.program.module=[Predict, Predict]", "twice"),
        ("search.space.optimizer.settings.kk=[1]", "takes no 'kk'"),
        ("search.space.model.settings.max_tokens={low: 0.5, high: 3}", "valid integer"),
        ("search.space.optimizer.settings.k={low: 5, high: 3}", "must not be above"),
        ("search.sampler=TPE", "Unknown sampler"),
        ("search.pruner={name: MedianPruner, settings: {n_startup_trial: 1}}", "Did you mean 'n_startup_trials'?"),
        ("search.storage=postgresql://me:hunter2@127.0.0.1/studies", "PGPASSWORD"),
    ],
)
def test_a_mistake_in_the_section_is_one_problem_at_loading(file, override, message):
    with pytest.raises(ConfigError) as caught, load_job(file, [override]):
        pass
    assert message in str(caught.value) and "has 1 problem" in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_workers_need_a_search(file, uri):
    result = CliRunner().invoke(run, [str(file.with_name("experiment.yaml")), "--uri", uri, "--workers", "2"])
    assert "--workers is for a file with a `search`" in str(result.exception)


def test_a_worker_joins_the_study_that_it_is_told(file, uri, job):
    overrides = ["--set=data.limit=40", "--set=search.n_trials=1"]
    with Crew(1, [f"--uri={uri}", *overrides, str(file)]).at_work("told") as crew:
        assert crew.ended_search()
    assert job("search.n_trials=1", "search.study=told").optimization.earlier == 1
