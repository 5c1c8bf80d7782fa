import sys
from typing import get_args

import dspy
import pytest

from tracking.config.loading import load_job

SECRET = "correct-horse-battery"


def test_every_problem_is_named_at_once_with_line_and_nearest_name(folder):
    folder.replace("  stratify:", "  stratfy:")
    folder.replace("{cache: false}", "{temprature: 0.2}")
    folder.replace("parts.py:exact", "parts.py:exakt")
    folder.append("optimizer:\n  name: GEPA\n  settings:\n    auto: lite\n    reflektion_lm: x/y\nevaluaton: {}\n")
    lines = folder.refusal().splitlines()
    expected = [
        ("line 9: data.stratfy:", "'stratify'"),
        ("line 13: model.settings.temprature:", "'temperature'"),
        ("line 17: metric:", "'exact'"),
        ("line 21: optimizer.settings.auto:", "'light'"),
        ("line 22: optimizer.settings.reflektion_lm:", "'reflection_lm'"),
        ("line 23: evaluaton:", "'evaluation'"),
    ]
    assert lines[0].endswith("has 6 problems:")
    for line, (place, name) in zip(lines[1:], expected, strict=True):
        assert place in line and name in line


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("data.inputs=[txt]", "data.inputs.0: tickets.csv has no column 'txt'. Did you mean 'text'?"),
        ("data.rows=ticket.csv", "Did you mean 'tickets.csv'?"),
        ("data.where.intent=[refnd]", "No row has 'refnd'. Did you mean 'refund'?"),
        ("data.fractions=[0.5, 0.6, 0.1]", "add up to 1"),
        ("data.limit={test: 3}", "no `test` file"),
        ("data.test=tickets.csv", "either `rows`"),
        ("data.on_overlap=keep", "'refuse' or 'drop'"),
        ("model.name=openai/gpt-4o-mini", "--set model=NAME"),
        ("model.settings.max_tokens=many", "valid integer"),
        ("program.module=ChainOfThougt", "Did you mean 'ChainOfThought'?"),
        ("program.signature=txt -> intent", "'txt' is not in data.inputs"),
        ("program.signature=text -> label", "Not an output field"),
        ("program.load=state.pkl", ".json"),
        ("program.load=state.json", "There is no file"),
        ("program=parts.py", "file.py:Name"),
        ("metric=part.py:exact", "Did you mean 'parts.py'?"),
        ("metric=parts.py:embed", "(gold, pred)"),
        ("metric.axes.a.treshold=1", "Did you mean 'threshold'?"),
        ("optimizer=miprov2", "Did you mean 'MIPROv2'?"),
        ("optimizer=GEPA", "Exactly one of"),
        ("optimizer={name: COPRO, settings: {bredth: 2}}", "Did you mean 'breadth'?"),
        ("optimizer={name: InferRules, settings: {max_labelled_demos: 2}}", "Did you mean 'max_labeled_demos'?"),
        ("optimizer={name: MIPROv2, compile: {num_trails: 2}}", "Did you mean 'num_trials'?"),
        ("optimizer={name: MIPROv2, compile: {num_trials: 2}}", "Must be null"),
        ("optimizer={name: MIPROv2, compile: {trainset: x}}", "remove this key"),
        ("optimizer={name: MIPROv2, settings: {prompt_model: {nam: x/y}}}", "Did you mean 'name'?"),
        ("optimizer={name: LabeledFewShot, settings: {k: few}}", "valid integer"),
        ("optimizer={name: KNNFewShot, settings: {k: 2}}", "vectorizer: Missing"),
        ("optimizer={name: BetterTogether, optimizers: {p: SIMBA}}", "step 'w'"),
        ("evaluation.settings.num_thread=2", "Did you mean 'num_threads'?"),
        ("search.n_trials=3", "search.space: Missing"),
    ],
)
def test_a_mistake_is_one_problem(folder, override, message):
    refusal = folder.refusal(override)
    assert message in refusal
    assert "has 1 problem:" in refusal


def test_a_repeated_key_names_both_lines(folder):
    folder.append("experiment: other\n")
    assert "line 18: experiment: Repeated; it is also on line 1." in folder.refusal()


def test_an_error_in_the_users_code_names_its_line(folder):
    folder.write("broken.py", "x = 1\ny = x / 0\n")
    assert f"ZeroDivisionError: division by zero ({folder.path / 'broken.py'}, line 2)" in folder.refusal(
        "metric=broken.py:f"
    )


def test_text_stays_as_typed(folder):
    folder.write("answers.csv", "text,intent\na,yes\nb,no\nc,maybe\n")
    folder.replace("experiment: trial", "experiment: 2024.10")
    folder.replace("tickets.csv", "answers.csv")
    folder.replace("[refund, login]", "[yes, no]")
    folder.replace("{values_of: intent}", "[yes, no, 1.10]")
    folder.replace("metric: parts.py:exact", "metric: {name: parts.py:exact, version: 1.10}")
    job = folder.load()
    assert (job.experiment, job.metric.label) == ("2024.10", "1.10")
    assert get_args(job.program.signature.output_fields["intent"].annotation) == ("yes", "no", "1.10")
    assert job.data.values_of("intent") == ["no", "yes"]


@pytest.mark.parametrize(
    "model",
    [
        f"{{name: openai/m, api_key: {SECRET}}}",
        f"{{name: openai/m, settings: {{api_key: {SECRET}}}}}",
        f"{{name: openai/m, settings: {{extra_headers: {{Authorization: {SECRET}}}}}}}",
        f"{{name: openai/m, api_key_env: {SECRET}}}",
        f"{{name: openai/m, base_url: 'https://me:{SECRET}@example.invalid'}}",
    ],
)
def test_a_literal_key_is_refused_and_not_echoed(folder, model):
    refusal = folder.refusal(f"model={model}")
    assert "environment variable" in refusal
    assert SECRET not in refusal and "redacted" not in refusal


def test_one_override_switches_to_a_real_model(folder, monkeypatch):
    overrides = ["model=openai/gpt-4o-mini", "model.api_key_env=MY_KEY", "model.base_url=https://example.invalid/v1"]
    assert "MY_KEY is not set" in folder.refusal(*overrides)
    monkeypatch.setenv("MY_KEY", "from-the-environment")
    model = folder.load(*overrides).model
    assert (model.model, model.engine) == ("openai/gpt-4o-mini", "auto")
    assert (model.kwargs["api_key"], model.kwargs["api_base"]) == ("from-the-environment", "https://example.invalid/v1")


def test_a_file_is_one_module_importable_by_its_stem_until_the_job_ends(folder):
    path = list(sys.path)
    with load_job(folder.file) as job:
        import parts

        assert job.metric.function is parts.exact
        assert type(job.model.engine) is parts.Counting
        assert dspy.LM.load_state(job.model.dump_state(), allow_custom_lm_class=True).model == job.model.model
    assert "parts" not in sys.modules
    assert sys.path == path


def test_a_file_may_not_replace_another_module(folder):
    folder.write("json.py", "def exact(gold, pred): return 1\n")
    assert "Rename" in folder.refusal("metric=json.py:exact")


def test_a_program_of_ones_own_gets_typed_arguments_and_saved_state(folder):
    folder.write(
        "lib/router.py",
        "import dspy\n"
        "class Router(dspy.Module):\n"
        "    def __init__(self, labels: list[str], tag: str, retries=1, tool=None):\n"
        "        self.given = labels, tag, retries, tool\n"
        "        self.step = dspy.Predict('text -> intent')\n",
    )
    arguments = "{labels: {values_of: intent}, tag: 1.10, retries: 3, tool: {use: 'builtins:len'}}"
    program = folder.load(f"program={{module: lib/router.py:Router, arguments: {arguments}}}").program
    assert program.given == (["login", "refund"], "1.10", 3, len)
    program.step.signature = program.step.signature.with_instructions("Saved.")
    program.save(folder.path / "state.json")
    loaded = folder.load(f"program={{module: lib/router.py:Router, arguments: {arguments}, load: state.json}}").program
    assert loaded.step.signature.instructions == "Saved."


def test_a_function_is_the_program_or_builds_it(folder):
    folder.append("def rule(text): return text\ndef build(): return dspy.Predict('text -> intent')\n", "parts.py")
    assert folder.load("program=parts.py:rule").program("x") == "x"
    assert isinstance(folder.load("program=parts.py:build").program, dspy.Predict)


def test_the_file_amends_a_decorated_metric(folder):
    folder.append(
        "import tracking\n"
        "@tracking.metric(version='1', weights={'a': 3, 'b': 1})\n"
        "def graded(gold, pred, b=0.0): return {'a': 1, 'b': b}\n",
        "parts.py",
    )
    metric = folder.load("metric={name: parts.py:graded, threshold: 0.8, arguments: {b: 0.5}}").metric
    score = metric(None, None)
    assert (metric.label, float(score), score.passed) == ("1", 0.875, True)


def test_a_limit_is_seeded_nested_and_blind_to_row_order(folder):
    def texts(*overrides):
        return [row["text"] for row in folder.load(*overrides).data.rows["rows"]]

    few = texts("data.limit=3")
    assert len(few) == 6 and set(few) < set(texts())
    assert set(texts("data.limit=3", "data.seed=1")) != set(few)
    header, *lines = (folder.path / "tickets.csv").read_text().splitlines()
    folder.write("tickets.csv", "\n".join([header, *reversed(lines)]))
    assert texts("data.limit=3") == few


def test_labels_do_not_come_from_the_test_file(folder):
    folder.write("train.csv", "text,intent\na,x\nb,y\n")
    folder.write("test.csv", "text,intent\nc,z\n")
    job = folder.load("data={train: train.csv, test: test.csv, inputs: text}")
    assert job.data.values_of("intent") == ["x", "y"]


def test_paths_follow_the_file_and_typed_ones_the_working_directory_too(folder, tmp_path):
    folder.append("uri: sqlite:///runs.db\n")
    assert folder.load().uri == f"sqlite:///{folder.path / 'runs.db'}"
    (folder.path / "tickets.csv").rename(tmp_path / "tickets.csv")
    assert "There is no file" in folder.refusal()
    assert folder.load("data.rows=tickets.csv").data.paths == {"rows": tmp_path / "tickets.csv"}
