import itertools
import json
import types
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dspy
import pytest
from deepeval.metrics import ContextualRecallMetric
from deepeval.models import DeepEvalBaseLLM
from dspy.clients.cache import Cache
from dspy.lm15 import Message, Response, Usage

from tracking import IncompleteEvaluationError, MetricError, deepeval_metric, rag_metric
from tracking.judges import asking

EMPTY = '{"statements": [], "truths": [], "claims": [], "verdicts": [], "reason": "None."}'


@pytest.mark.parametrize("axis", ["answer_relevancy", "faithfulness", "contextual_recall"])
@pytest.mark.parametrize("babble", ["Lovely weather!", "", "{}", EMPTY])
def test_a_babbling_judge_gives_no_score_and_nothing_is_kept(server, row, axis, babble):
    metric = rag_metric(server.lm(), {axis: {"async_mode": False}})
    server.fault = lambda prompt: babble
    with pytest.raises(MetricError, match="no usable reply in 3 tries"):
        metric(*row)
    assert len(server.requests) == 3
    server.fault = lambda prompt: None
    assert metric(*row) == (1 if axis == "contextual_recall" else 0.5)


@pytest.mark.parametrize("verdicts", ["[]", '[{"verdict": "yes"}, {"verdict": "banana"}]'])
def test_unreadable_verdicts_are_not_dropped_for_full_marks(server, row, verdicts):
    server.fault = lambda prompt: f'{{"verdicts": {verdicts}}}' if "\nClaims:\n" in prompt else None
    with pytest.raises(MetricError, match="no usable reply"):
        rag_metric(server.lm(), ["faithfulness"])(*row)


def test_empty_lists_can_be_scored_as_deepeval_does(server, row):
    server.fault = lambda prompt: EMPTY
    assert rag_metric(server.lm(), ["answer_relevancy"], accept_empty=True)(*row) == 1
    with pytest.raises(MetricError, match="accept_empty"):
        rag_metric(server.lm(), ["answer_relevancy"])(*row)


@pytest.mark.parametrize("fault", [429, 503, "Hm."])
def test_a_passing_fault_is_retried(server, row, fault):
    faults = itertools.cycle([fault, None])
    server.fault = lambda prompt: next(faults)
    assert rag_metric(server.lm(num_retries=1), ["contextual_recall"])(*row) == 1
    assert len(server.requests) == 4


def test_calls_are_spaced_across_threads(server, row, monkeypatch):
    waits = []
    monkeypatch.setattr(asking, "time", types.SimpleNamespace(monotonic=lambda: 100.0, sleep=waits.append))
    metric = rag_metric(server.lm(), ["contextual_recall"], calls_per_minute=30, cache=False)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: metric(*row), range(4)))
    assert sorted(waits) == [2, 4, 6, 8, 10, 12, 14] and len(server.requests) == 8


def test_only_what_is_new_is_paid_for(server, row, tmp_path, monkeypatch):
    def paid(metric, pred=row[1]):
        # A new cache on the same folder, as a new process has.
        monkeypatch.setattr(dspy, "cache", Cache(True, True, tmp_path / "cache"))
        before = len(server.requests)
        metric(row[0], pred)
        return len(server.requests) - before

    both = ["faithfulness", "contextual_recall"]
    assert paid(rag_metric(server.lm(), ["faithfulness"])) == 4
    assert paid(rag_metric(server.lm(), both)) == 2
    assert paid(rag_metric(server.lm(), dict.fromkeys(both, 0.9), weights={"faithfulness": 2})) == 0
    assert paid(rag_metric(server.lm(), both), row[1].copy(answer="Tea is served.")) == 3
    assert paid(rag_metric(server.lm("other"), both)) == 6
    assert paid(rag_metric(server.lm(api_base=server.url + "beta"), both)) == 6


def test_two_judges_of_one_name_share_no_verdict(row):
    def reply(verdict):
        return json.dumps({"verdicts": [{"verdict": verdict, "reason": "So."}], "reason": "So."})

    class Wrapper(DeepEvalBaseLLM):
        def __init__(self, client):
            self.client = client

        def generate(self, prompt):
            return next(self.client)

        def get_model_name(self):
            return "custom"

        load_model = a_generate = None

    class Engine:
        def __init__(self, text):
            self.text = text

        def complete(self, request):
            return Response(None, request.model, Message.assistant(self.text), "stop", Usage())

    for verdict, score in [("yes", 1), ("no", 0)]:
        assert deepeval_metric([ContextualRecallMetric(model=Wrapper(itertools.repeat(reply(verdict))))])(*row) == score
        assert rag_metric(dspy.LM("custom/judge", engine=Engine(reply(verdict))), ["contextual_recall"])(*row) == score


def test_rows_that_share_a_prompt_pay_for_it_once(server, row):
    metric = rag_metric(server.lm(), ["faithfulness"])
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(lambda _: float(metric(*row)), range(8))) == {0.5}
    assert len(server.requests) == 4


@pytest.mark.parametrize("finish", ["resume", "rescore"])
def test_a_judge_that_dies_midway_gives_no_score_and_nothing_is_repeated(
    server, program, reader, rows, tracker, uri, finish
):
    rows, metric = rows[:8], rag_metric(server.lm())
    server.fault = lambda prompt: 503 if len(server.answered) >= 70 else None
    with pytest.raises(IncompleteEvaluationError) as caught:
        tracker.evaluate(program, rows, metric, num_threads=2, max_errors=100)
    broken = caught.value.result
    assert (broken.score, broken.status) == (None, "FAILED")
    assert 0 < sum(row.score is None for row in broken.rows) < 8
    assert len(reader.history) == 8

    server.fault = lambda prompt: None
    if finish == "resume":
        result = tracker.evaluate(program, rows, metric, resume=True)
    else:
        result = tracker.rescore(broken, metric)
    assert len(reader.history) == 8
    assert len(server.answered) == len(set(server.answered))
    fresh = tracker.evaluate(program, rows, rag_metric(server.lm(), cache=False))
    assert result.axes == pytest.approx(fresh.axes)
    # The server's refusals quote the key.
    stored = [path for path in Path(uri.removeprefix("sqlite:///")).parent.rglob("*") if path.is_file()]
    assert any(b"refused Bearer" in path.read_bytes() for path in stored)
    assert not any(server.key.encode() in path.read_bytes() for path in stored)


def test_the_judges_calls_are_counted_apart_from_the_programs(server, program, rows, tracker):
    metric = rag_metric(server.lm())
    first = tracker.evaluate(program, rows[:3], metric).summary
    assert (first.judge_usage.calls, first.judge_usage.tokens) == (len(server.requests), 15 * len(server.requests))
    again = tracker.evaluate(program, rows[:3], metric).summary.judge_usage
    assert (again.calls, again.cached_calls) == (0, first.judge_usage.calls + first.judge_usage.cached_calls)
