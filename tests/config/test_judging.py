import sys

import pytest

from tracking.judges import RAG_AXES

BLOCK = """\
evaluation:
  evaluator_llm:
    model: "qwen/qwen3-32b"
    api_key_env: "JUDGE_KEY"
    base_url: "http://127.0.0.1:9/v1"
  metrics:
    answer_relevancy: {threshold: 0.8, async_mode: false}
    faithfulness: {threshold: 0.5, async_mode: true}
    contextual_precision: {threshold: 0.7, async_mode: false}
    contextual_recall: {threshold: 0.6, async_mode: false}
    contextual_relevancy: {threshold: 0.4, async_mode: false}
  settings: {num_threads: 16, display_progress: true, display_table: 5, provide_traceback: true}
"""


@pytest.fixture
def judged(folder, monkeypatch):
    monkeypatch.setenv("JUDGE_KEY", "the-key-of-the-judge")
    folder.write("qa.csv", "question,answer\nq,a\n")
    head = "experiment: qa\ndata: {test: qa.csv, inputs: question}\nmodel: openai/m\nprogram: question -> answer\n"
    folder.write(folder.file.name, head + BLOCK)
    return folder


def test_the_usual_block_loads_as_it_is(judged):
    job = judged.load()
    record = job.metric.describe()
    assert [(name, axis.threshold) for name, axis in record.axes.items()] == list(
        zip(RAG_AXES, [0.8, 0.5, 0.7, 0.6, 0.4], strict=True)
    )
    assert (job.settings.num_threads, job.settings.display_table, record.weights) == (16, 5, {})
    assert "qwen/qwen3-32b" in record.model_dump_json()
    assert "the-key-of-the-judge" not in record.model_dump_json()
    assert not record.unknown and not record.borrows_model


def test_an_axis_may_be_bare_a_threshold_or_weighted(judged):
    metric = judged.load(
        "evaluation.metrics={faithfulness: , answer_relevancy: 0.9, contextual_recall: {weight: 2}}"
    ).metric
    assert metric.weights == {"answer_relevancy": 1, "faithfulness": 1, "contextual_recall": 2}
    assert [axis.threshold for axis in metric.axes.values()] == [0.9, 0.5, 0.5]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("evaluation.metrics.faithfullness.threshold=1", "Did you mean 'faithfulness'?"),
        ("evaluation.metrics.faithfulness.treshold=1", "Did you mean 'threshold'?"),
        ("evaluation.metrics.faithfulness.threshold=80", "less than or equal to 1"),
        ("evaluation.metrics={faithfulness: {weight: 0}}", "above zero"),
        ("evaluation.metrics=null", "Name some of: answer_relevancy"),
        ("evaluation.evaluator_llm=null", "needs a judge"),
        ("evaluation.evaluator_llm.api_key_env=NO_SUCH_KEY", "NO_SUCH_KEY is not set"),
        ("evaluation.evaluator_llm.api_key=abc", "environment variable"),
        ("evaluation.fields.input=gold.questoin", "Did you mean 'question'?"),
        ("evaluation.fields.input=question", "`gold.NAME` or `pred.NAME`"),
        ("evaluation=null", "metric: Missing"),
        ("metric=parts.py:exact", "one metric"),
    ],
)
def test_a_mistake_is_one_problem(judged, override, message):
    refusal = judged.refusal(override)
    assert message in refusal
    assert "has 1 problem:" in refusal


def test_without_deepeval_the_error_gives_the_install_command(judged, monkeypatch):
    monkeypatch.setitem(sys.modules, "deepeval.metrics", None)
    assert "pip install 'dspy-tracking[deepeval]'" in judged.refusal()


def test_a_metric_may_be_built_from_built_in_axes(folder):
    part = "{use: 'tracking.axes:token_f1', arguments: {field: intent}}"
    metric = folder.load(f"metric={{use: 'tracking.axes:combine', arguments: {{parts: {{f1: {part}}}}}}}").metric
    assert metric({"intent": "late"}, {"intent": "very late parcel"}).axes == {"f1": 0.5}
