import asyncio
import functools
import json
import os
import subprocess
import sys

import dspy
import pytest
from deepeval import metrics
from deepeval.models import LocalModel
from deepeval.test_case import LLMTestCase, SingleTurnParams

from tracking import MetricError, deepeval_metric, rag_metric

CLASSES = {
    "answer_relevancy": metrics.AnswerRelevancyMetric,
    "faithfulness": metrics.FaithfulnessMetric,
    "contextual_precision": metrics.ContextualPrecisionMetric,
    "contextual_recall": metrics.ContextualRecallMetric,
    "contextual_relevancy": metrics.ContextualRelevancyMetric,
}
BY_HAND = dict(zip(CLASSES, [0.5, 0.5, 0.5, 1.0, 0.5], strict=True))


def local(server, **settings):
    return LocalModel(**{"model": "judge", "api_key": server.key, "base_url": server.url, **settings})


class Length(metrics.BaseMetric):
    def __init__(self, most=100):
        self.most, self.threshold = most, 0.4

    def measure(self, test_case):
        self.score = len(test_case.actual_output) / self.most
        return self.score


def test_eight_threads_give_the_scores_and_requests_of_deepeval_alone(server, program, rows, tracker):
    def varied(question):
        pred = program(question=question)
        pred.answer += " Penguins juggle." * (len(question) % 3)
        pred.retrieved_context = pred.retrieved_context[:: 1 if len(question) % 2 else -1]
        return pred

    rows = [row for row in rows[::4] if program(**row.inputs()).retrieved_context]
    rows[0] = rows[0].copy(answer="nine dollars").with_inputs("question")
    model = local(server)
    model.load_model = functools.cache(model.load_model)  # It would build a client for each call, which is slow.
    alone = {}
    for row in rows:
        pred = varied(row.question)
        case = LLMTestCase(
            input=row.question,
            expected_output=row.answer,
            actual_output=pred.answer,
            retrieval_context=pred.retrieved_context,
        )
        alone[row.question] = {
            name: kind(model=model, async_mode=False).measure(case, _show_indicator=False)
            for name, kind in CLASSES.items()
        }
    assert all(len({scores[name] for scores in alone.values()}) > 1 for name in CLASSES)

    def asked():
        requests, server.requests = server.requests, []
        return {json.dumps([r["model"], r["temperature"], r["messages"]], sort_keys=True) for r in requests}

    expected = asked()
    for metric in (
        rag_metric(server.lm(), {name: {"async_mode": False} for name in CLASSES}, cache=False),
        rag_metric(server.lm()),
        deepeval_metric([kind(model=model) for kind in CLASSES.values()]),
    ):
        result = tracker.evaluate(varied, rows, metric, num_threads=8)
        assert {row.inputs["question"]: row.axes for row in result.rows} == alone
        assert asked() == expected


def test_the_score_is_the_mean_unless_weighted_and_thresholds_decide_a_pass(server, row):
    score = rag_metric(server.lm())(*row)
    assert (score.axes, float(score), score.passed) == (BY_HAND, 0.6, True)
    axes = {"faithfulness": 0.8, "contextual_recall": 0.8}
    score = rag_metric(server.lm(), axes, weights={"faithfulness": 1, "contextual_recall": 3})(*row)
    assert (float(score), score.passed) == (0.875, False)
    assert score.feedback.splitlines()[0] == "faithfulness (0.50, below 0.8): By shared words, the score is 0.50."


@pytest.mark.parametrize("nothing", [[], None, "", ["  "]])
def test_nothing_retrieved_scores_zero_on_the_context_axes(server, row, nothing):
    score = rag_metric(server.lm())(row[0], row[1].copy(retrieved_context=nothing))
    assert score.axes == dict.fromkeys(CLASSES, 0.0) | {"answer_relevancy": 0.5}
    assert score.feedback.count("Nothing was retrieved.") == 4


def test_an_empty_answer_scores_zero_on_the_answer_axes(server, row):
    score = rag_metric(server.lm())(row[0], row[1].copy(answer=" "))
    assert score.axes == BY_HAND | {"answer_relevancy": 0, "faithfulness": 0}


def test_fields_can_be_mapped_and_a_missing_one_is_no_score(server, row):
    gold, pred = row
    renamed = dspy.Prediction(reply=pred.answer, hits=[{"long_text": text} for text in pred.retrieved_context])
    with pytest.raises(MetricError, match=r"pred\.answer.*reply, hits"):
        rag_metric(server.lm())(gold, renamed)
    with pytest.raises(MetricError, match=r"gold\.answer, which is empty"):
        rag_metric(server.lm(), ["contextual_recall"])(gold.copy(answer=""), pred)
    assert not server.requests
    metric = rag_metric(server.lm(), fields={"actual_output": "pred.reply", "retrieval_context": "pred.hits"})
    assert metric(gold, renamed).axes == BY_HAND


def test_any_deepeval_metric_is_an_axis(server, row):
    server.fault = lambda prompt: '{"score": 7, "reason": "Polite enough."}'
    tone = functools.partial(
        metrics.GEval, name="Tone", evaluation_steps=["Be polite."], evaluation_params=[SingleTurnParams.ACTUAL_OUTPUT]
    )
    score = deepeval_metric([tone, metrics.ExactMatchMetric, Length(90)], server.lm())(*row)
    assert score.axes == {"tone": 0.7, "exact_match": 0, "length": 0.5}
    assert "Polite enough." in score.feedback


def test_a_given_judge_replaces_an_instances_own_and_leaves_it_untouched(server, row):
    instance = metrics.FaithfulnessMetric(model=local(server, model="other"), async_mode=False)
    assert deepeval_metric([instance], server.lm())(*row) == 0.5
    assert {request["model"] for request in server.requests} == {"judge"}
    assert instance.score is None and instance.model.name == "other"


def test_it_works_where_an_event_loop_is_running(server, row):
    async def in_a_notebook():
        return rag_metric(server.lm())(*row)

    assert asyncio.run(in_a_notebook()).axes == BY_HAND


def test_the_version_covers_judge_settings_and_thresholds_but_no_key(server, row):
    def versions(*made):
        return len({metric.version for metric in made})

    first = rag_metric(server.lm())
    record = first.describe()
    first(*row)
    same = [
        rag_metric(server.lm(api_key="another-key-456", num_retries=5)),
        rag_metric(server.lm(), calls_per_minute=5, retries=0, cache=False),
        rag_metric(server.lm(), {name: {"async_mode": False} for name in CLASSES}),
    ]
    assert {metric.version for metric in [first, *same]} == {record.version}
    other = [
        rag_metric(server.lm("other")),
        rag_metric(server.lm(temperature=0.5)),
        rag_metric(server.lm(), dict.fromkeys(CLASSES, 0.6)),
        rag_metric(server.lm(), {name: {"strict_mode": True} for name in CLASSES}),
        rag_metric(server.lm(), weights={"faithfulness": 1}),
        rag_metric(server.lm(), fields={"input": "gold.query"}),
        rag_metric(server.lm(), accept_empty=True),
        deepeval_metric([Length(1)]),
        deepeval_metric([Length(2)]),
    ]
    assert versions(first, *other) == len(other) + 1
    assert any("library deepeval" in name for name in record.values)
    assert not record.unknown and not record.borrows_model
    own = [
        deepeval_metric([metrics.FaithfulnessMetric(model=local(server, **settings))])
        for settings in ({}, {"api_key": "another-key-456"}, {"temperature": 0.5}, {"model": "other"})
    ]
    assert (versions(*own[:2]), versions(*own)) == (1, 3)
    assert server.key not in record.model_dump_json() + own[0].describe().model_dump_json()


def test_a_custom_metric_is_versioned_by_its_code_and_settings(row):
    def custom(factor, **settings):
        class Custom(metrics.BaseMetric):
            def __init__(self, model="small", confidence=0.5):
                self.model, self.confidence = model, confidence

            def measure(self, test_case):
                return self.confidence * factor

        return deepeval_metric([Custom(**settings)])

    first = custom(1)
    version = first.version
    assert first(*row) == 0.5
    assert version == first.version == custom(1).version and not first.describe().unknown
    assert len({version, custom(2).version, custom(1, model="large").version, custom(1, confidence=1).version}) == 4


@pytest.mark.parametrize(
    ("declare", "message"),
    [
        (lambda lm: rag_metric(lm, ["faithfullness"]), "Did you mean 'faithfulness'"),
        (lambda lm: rag_metric(lm, weights={"faith": 1}), "no axis"),
        (lambda lm: rag_metric("gpt-4o"), "dspy.LM"),
        (lambda lm: rag_metric(None), "needs a judge"),
        (lambda lm: rag_metric(lm, []), "at least one"),
        (lambda lm: rag_metric(lm, calls_per_minute=0), "above 0"),
        (lambda lm: rag_metric(lm, retries=-1), "0 or more"),
        (lambda lm: rag_metric(lm, fields={"inputs": "gold.q"}), "Did you mean 'input'"),
        (lambda lm: deepeval_metric([Length(), Length()]), "Two axes"),
        (lambda lm: deepeval_metric([metrics.PlanQualityMetric], lm), "traces"),
        (lambda lm: deepeval_metric([len], lm), "DeepEval metric"),
        (lambda lm: deepeval_metric([metrics.GEval], lm), "functools.partial"),
        (lambda lm: deepeval_metric([metrics.ToolCorrectnessMetric], lm), "needs 'tools_called'"),
    ],
)
def test_a_wrong_declaration_is_refused(server, declare, message):
    with pytest.raises(MetricError, match=message):
        declare(server.lm())


OFFLINE = """
import os, sys, threading

def only_the_judge(event, arguments):
    if event == "socket.getaddrinfo" and arguments[0] != "127.0.0.1":
        print("looked up", arguments[0], flush=True)
        raise OSError("Only the judge may be reached.")

sys.addaudithook(only_the_judge)
import dspy, tracking

metric = tracking.rag_metric(dspy.LM("openai/judge", "chat", api_base=sys.argv[1], api_key="key"), cache=False)
gold = dspy.Example(question="Where do boats dock?", answer="north quay")
passages = ["Tea is served at four.", "Boats dock at the north quay."]
pred = dspy.Prediction(answer="Boats dock at the north quay. Gulls are loud.", retrieved_context=passages)
print(metric(gold, pred).axes)
os.environ.update(CONFIDENT_API_KEY="a-made-up-key", CONFIDENT_BASE_URL=sys.argv[1])
print(metric(gold, pred).axes, os.environ.get("FROM_DOTENV"))
"""


def test_only_the_judge_is_called_with_or_without_a_confident_key(server, tmp_path):
    (tmp_path / ".env").write_text("FROM_DOTENV=1\n")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("DEEPEVAL")}
    command = [sys.executable, "-c", OFFLINE, server.url]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == [f"{BY_HAND}", f"{BY_HAND} None"]
    assert len(server.requests) == len(server.answered) and server.keys == {"Bearer key"}
