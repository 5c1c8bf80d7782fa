import json

import dspy
import pytest
from click.testing import CliRunner
from mlflow import MlflowClient

from tracking import ConfigError, IncompleteEvaluationError, TrackingWarning
from tracking.cli.run import run
from tracking.config.command_line import named_metric
from tracking.config.loading import load_job
from tracking.config.optimizers import known_optimizers

HELPER = "{name: stand-in/helper, engine: parts.py:Counting, settings: {cache: false}}"
MEMBER = "{signature: text -> intent, choices: {intent: [refund, login]}}"
OPTIMIZERS = {
    "LabeledFewShot": "settings: {k: 8}",
    "BootstrapFewShot": f"settings: {{teacher_settings: {{lm: {HELPER}}}}}, compile: {{teacher: {MEMBER}}}",
    "BootstrapFewShotWithRandomSearch": "settings: {num_candidate_programs: 1}",
    "BootstrapFewShotWithOptuna": "settings: {num_candidate_programs: 2}, compile: {max_demos: 2}",
    "MIPROv2": f"settings: {{auto: null, num_candidates: 2, prompt_model: {HELPER}}},"
    " compile: {num_trials: 2, minibatch: false}",
    "GEPA": f"settings: {{max_metric_calls: 30, reflection_lm: {HELPER}}}",
    "COPRO": f"settings: {{breadth: 2, depth: 1, prompt_model: {HELPER}}}",
    "SIMBA": "settings: {bsize: 4, num_candidates: 2, max_steps: 1}",
    "InferRules": "settings: {num_candidates: 1, max_labeled_demos: 2}",
    "KNNFewShot": "settings: {k: 3, vectorizer: parts.py:embed, max_bootstrapped_demos: 0}",
    "Ensemble": f"settings: {{reduce_fn: 'dspy:majority'}}, compile: {{programs: [{MEMBER}, {MEMBER}]}}",
    "BetterTogether": "compile: {strategy: a -> b}, optimizers: {a: {name: LabeledFewShot, compile: {sample: false}},"
    f" b: {{name: GEPA, settings: {{max_metric_calls: 15, skip_perfect_score: false, reflection_lm: {HELPER}}}}}}}",
}
# These have tests of their own below.
OTHERS = {"AvatarOptimizer", "BootstrapFinetune", "ReAnchor"}


@pytest.fixture
def job(folder, uri):
    def do(*overrides, **options):
        with load_job(folder.file, overrides) as job:
            return job.run(uri, **options)

    return do


def test_no_optimizer_is_left_untested():
    assert set(known_optimizers()) == {*OPTIMIZERS, *OTHERS}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_an_optimizer_chosen_in_yaml_runs_the_whole_job(folder, job, uri, name):
    outcome = job(f"optimizer={{name: {name}, {OPTIMIZERS[name]}}}")
    parts = (outcome.before, outcome.optimization, outcome.after)
    runs = [MlflowClient(uri).get_run(part.run_id) for part in parts]
    assert [run.data.tags["tracking.kind"] for run in runs] == ["evaluation", "optimization", "evaluation"]
    assert {run.info.status for run in runs} == {"FINISHED"}
    assert runs[0].data.tags["tracking.split"] == runs[2].data.tags["tracking.split"] == "test"
    assert not any(row.error for row in outcome.after.rows)
    assert outcome.comparison.delta == pytest.approx(outcome.after.score - outcome.before.score)
    assert ("stand-in/helper" in folder.calls) == (HELPER in OPTIMIZERS[name])


def test_the_starting_score_is_taken_before_an_optimizer_changes_the_program(folder, job):
    folder.append(
        "class InPlace:\n"
        "    def __init__(self, k): self.k = k\n"
        "    def compile(self, student, *, trainset):\n"
        "        student.demos = trainset[: self.k]\n"
        "        return student\n",
        "parts.py",
    )
    untouched = job().before.score
    outcome = job("optimizer={name: parts.py:InPlace, settings: {k: 12}}")
    assert outcome.before.score == untouched < outcome.after.score


def test_a_program_that_comes_back_unchanged_is_scored_on_test_once(folder, job):
    outcome = job("optimizer={name: LabeledFewShot, settings: {k: 0}}")
    assert outcome.after is outcome.before and len(folder.calls) == 6 + 6  # Test and validation.
    assert str(outcome).endswith(f"{outcome.before.score:.3f}, unchanged")


def test_an_optimizers_own_exception_is_named_with_its_place(folder, cli):
    folder.append("class Broken:\n    def compile(self, student, *, trainset):\n        1 / 0\n", "parts.py")
    result = cli("run", folder.file, "--set", "optimizer=parts.py:Broken")
    assert result.exit_code == 2 and "Traceback" not in result.stderr
    assert "stopped on ZeroDivisionError" in result.stderr and "parts.py, line" in result.stderr


def test_what_would_fail_after_the_first_evaluation_is_refused_before_it(folder):
    folder.append("def plain(text):\n    return text\n", "parts.py")
    assert "not a plain function" in folder.refusal("optimizer=LabeledFewShot", "program=parts.py:plain")
    assert "Optimizing needs" in folder.refusal("optimizer=LabeledFewShot", "data.fractions=[0.5, 0, 0.5]")
    folder.load().program.save(folder.path / "saved.json")
    assert "not saved from this" in folder.refusal("program.module=ChainOfThought", "program.load=saved.json")


def test_an_oversized_minibatch_is_refused_before_any_call(folder, job):
    with pytest.raises(ConfigError, match="minibatch_size"):
        job("optimizer={name: MIPROv2, settings: {auto: null, num_candidates: 2}, compile: {num_trials: 2}}")
    assert not folder.calls


def test_optimizers_that_need_more_than_a_stand_in_are_constructed(folder):
    for name in ("BootstrapFinetune", "dspy.experimental.ReAnchor"):
        job = folder.load(f"optimizer={{name: {name}, settings: {{num_threads: 2}}}}")
        assert (job.plan.instance.metric, job.plan.instance.num_threads) == (job.metric, 2)


def test_avatar_optimizer_fails_in_dspy_itself_before_any_call(folder):
    assert "TypedPredictor" in folder.refusal("optimizer=AvatarOptimizer")


def test_json_is_alone_on_stdout(folder, uri):
    folder.append("print('noise at import')\n", "parts.py")
    options = ["--set", "experiment=json", "--set", "optimizer=BootstrapFewShot", "--uri", uri, "--json"]
    result = CliRunner().invoke(run, [str(folder.file), *options], catch_exceptions=False)
    found = json.loads(result.stdout)
    assert found["model"] == "stand-in/nearest-demo"
    assert found["dataset"]["rows"] == {"train": 12, "val": 6, "test": 6}
    assert all(isinstance(found[part], dict) for part in ("before", "optimization", "after", "comparison"))
    assert "noise at import" in result.stderr


def test_an_optimizers_commentary_is_shown_only_when_asked_for(folder, uri):
    folder.append("def loud(gold, pred):\n    print('my own words')\n    return exact(gold, pred)\n", "parts.py")
    arguments = [str(folder.file), "--uri", uri, "--set=metric=parts.py:loud"]
    arguments.append(f"--set=optimizer={{name: MIPROv2, {OPTIMIZERS['MIPROv2']}}}")
    quiet = CliRunner().invoke(run, arguments, catch_exceptions=False).stderr
    optimizing = quiet.partition("Optimizing with MIPROv2...\n")[2].partition("Scoring the optimized")[0]
    assert set(optimizing.splitlines()) == {"my own words"}
    arguments.append("--set=evaluation.settings.display_progress=true")
    assert "Average Metric" in CliRunner().invoke(run, arguments, catch_exceptions=False).stderr


def test_the_report_says_each_thing_once_and_ends_with_the_verdict(job):
    outcome = job("optimizer=LabeledFewShot")
    text, lines = str(outcome), str(outcome).splitlines()
    assert len(lines) < 35 and text.count("+++ self after") == text.count("Metric: ") == 1
    assert f"tracking compare {outcome.before.run_id[:8]} {outcome.after.run_id[:8]}" in text
    assert lines[-1].endswith(f"{outcome.before.score:.3f} -> {outcome.after.score:.3f}, {outcome.comparison.verdict}")


def test_without_an_optimizer_the_program_is_evaluated_on_test(folder, uri):
    folder.append(
        "def flaky(text):\n    raise ValueError('no luck')\n",
        "parts.py",
    )
    settings = "evaluation.settings={failure_score: 0.25, max_errors: 99, display_table: 2, provide_traceback: yes}"
    options = ["--set", "experiment=plain", "--set", "program=parts.py:flaky", "--set", settings, "--uri", uri]
    with pytest.warns(TrackingWarning, match="failed on every row"):
        result = CliRunner().invoke(run, [str(folder.file), *options], catch_exceptions=False)
    rows, _, ending = result.stdout.partition("\nRows\n")[2].partition("\nTest score ")
    assert rows.count("0.250") == 2
    assert ending == "with stand-in/nearest-demo: 0.250\n"
    assert "See it with: tracking ui " in result.stderr
    assert result.stderr.count("raise ValueError('no luck')") == 6


def test_a_bad_file_leaves_no_store(folder, tmp_path):
    result = CliRunner().invoke(run, [str(folder.file), "--set", "optimizer=GEPA"])
    assert isinstance(result.exception, ConfigError)
    assert not list(tmp_path.rglob("*.db")) and not folder.calls


def test_a_saved_program_scores_as_the_optimized_one_did(job, tmp_path):
    tuned = job("optimizer=LabeledFewShot", save=tmp_path / "tuned.json")
    loaded = job("program.load=tuned.json")
    assert loaded.optimization is None
    assert loaded.before.program_record.hash == tuned.after.program_record.hash != tuned.before.program_record.hash
    assert loaded.before.score == tuned.after.score


@pytest.mark.parametrize(
    ("optimizer", "name"), [("null", "a.json"), ("LabeledFewShot", "a.pkl"), ("LabeledFewShot", "no/a.json")]
)
def test_a_place_that_cannot_be_saved_to_is_refused_before_any_call(folder, job, tmp_path, optimizer, name):
    with pytest.raises(ConfigError, match="--save"):
        job(f"optimizer={optimizer}", save=tmp_path / name)
    assert not folder.calls


def test_resume_finishes_a_job_without_repeating_a_call(folder, uri):
    folder.append(
        "def fragile(gold, pred):\n"
        "    if gold.intent == 'login' and not Path(__file__).with_name('mended').exists():\n"
        "        raise ConnectionError('The judge is down.')\n"
        "    return gold.intent == pred.intent\n",
        "parts.py",
    )
    overrides = ["experiment=resumed", "metric=parts.py:fragile", "optimizer=LabeledFewShot"]
    arguments = [str(folder.file), "--uri", uri, *(f"--set={override}" for override in overrides)]
    assert isinstance(CliRunner().invoke(run, arguments).exception, IncompleteEvaluationError)
    assert len(folder.calls) == 6
    folder.write("mended", "")
    CliRunner().invoke(run, [*arguments, "--resume"], catch_exceptions=False)
    assert len(folder.calls) == 3 * 6  # Test, validation and test again.


def test_a_metric_named_by_its_file_runs_under_the_files_adapter(folder):
    folder.append("adapter: JSONAdapter\n")
    with named_metric(str(folder.file)):
        assert isinstance(dspy.settings.adapter, dspy.JSONAdapter)
