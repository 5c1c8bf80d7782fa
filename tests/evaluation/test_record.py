"""What an evaluation returns, and what it leaves in the store."""

import enum
import json
import time

import dspy
import pydantic
import pytest

import tracking
from tests.tickets import CountingStandIn, TwoStage, exact, program, quality, tickets


def artifact(client, run_id, name, folder):
    def reject(constant):
        raise AssertionError(f"{name} holds {constant}")

    with open(client.download_artifacts(run_id, name, str(folder)), encoding="utf-8") as file:
        return json.load(file, parse_constant=reject)


@pytest.mark.parametrize("threads", [1, 4])
def test_the_run_holds_the_score_and_its_evidence(tracker, data, model, client, tmp_path, threads):
    result = tracker.evaluate(program(), data.test, quality, num_threads=threads)
    assert model.calls == 8
    expected = [quality(row, program()(text=row.text)) for row in data.test]
    assert [row.score for row in result.rows] == expected
    assert result.score == pytest.approx(sum(expected) / 8)
    assert result.pass_rate == sum(score.passed for score in expected) / 8
    assert result.axes == {name: sum(score.axes[name] for score in expected) / 8 for name in ("intent", "team")}

    run = client.get_run(result.run_id)
    assert run.info.status == "FINISHED"
    tags = {"tracking.kind": "evaluation", "tracking.split": "test", "tracking.format": "1"}
    assert tags.items() <= run.data.tags.items()
    params = {"dataset.name": "tickets", "dataset.hash": data.test.hash, "metric.name": "quality"}
    params |= {"metric.version": quality.version, "program.hash": result.program_record.hash}
    assert {**params, "model": "stand-in/nearest-demo"}.items() <= run.data.params.items()
    metrics = {"score": result.score, "axis/team": result.axes["team"], "rows": 8, "errors": 0, "calls": 8}
    assert {**metrics, "score_low": result.interval[0]}.items() <= run.data.metrics.items()
    assert run.data.metrics["tokens"] > 0 and run.data.metrics["latency"] > 0
    assert [found.dataset.name for found in run.inputs.dataset_inputs] == ["tickets"]
    files = {
        name: artifact(client, result.run_id, f"{name}.json", tmp_path)
        for name in ("summary", "results", "metric", "dataset", "program")
    }
    assert files["summary"]["libraries"]["dspy"] == dspy.__version__
    assert "TEAMS[pred.intent]" in files["metric"]["sources"]["quality"]
    table = client.load_table(run.info.experiment_id, "results.json", [result.run_id])
    assert list(table["score"]) == pytest.approx(list(map(float, expected)))

    stored = tracker.result(result.run_id[:8])
    assert (stored.summary, stored.rows, stored.program_record) == (result.summary, result.rows, result.program_record)


@pytest.mark.parametrize("make", [program, TwoStage])
def test_dspy_loads_the_stored_program_and_the_hash_survives(tracker, data, model, client, tmp_path, make):
    tuned = dspy.BootstrapFewShot(metric=lambda *_: True, max_labeled_demos=0).compile(make(), trainset=data.train)
    result = tracker.evaluate(tuned, data.test, quality)
    loaded = make()
    loaded.load(client.download_artifacts(result.run_id, "program.json", str(tmp_path)))
    again = tracker.evaluate(loaded, data.test, quality)
    assert (again.program_record.hash, again.score) == (result.program_record.hash, result.score)
    assert tracker.evaluate(make(), data.test, quality).program_record.hash != result.program_record.hash


class Color(enum.Enum):
    RED = "red"


class Box(pydantic.BaseModel):
    color: Color
    corners: tuple[float, float]


def test_awkward_names_and_values_log_without_loss(tracker, model, client):
    image = dspy.Image("data:image/png;base64," + "QUJD" * 3000)
    box = Box(color=Color.RED, corners=(0.5, float("inf")))
    rows = [dspy.Example(picture=image, wanted=box).with_inputs("picture")]
    axes = {"F1 (macro)": 0.25, "pass@1": 0.5, "pass_1": 0.625, "pre\u0301cision": 0.75}
    instructions = "Look closely. " * 1428 + "The end."

    class Detector(dspy.Module):
        def __init__(self):
            super().__init__()
            self.look = dspy.Predict(dspy.Signature("picture -> box", instructions))

        def forward(self, picture):
            return dspy.Prediction(box=box, color=Color.RED)

    stored = tracker.result(tracker.evaluate(Detector(), rows, lambda gold, pred: axes).run_id)
    assert stored.axes == axes
    metrics = client.get_run(stored.run_id).data.metrics
    assert sorted(value for key, value in metrics.items() if key.startswith("axis/")) == sorted(axes.values())
    assert stored.program_record.predictors["look"].instructions == instructions and len(instructions) == 20_000
    [row] = stored.rows
    assert (row.inputs["picture"].url, row.gold["wanted"]) == (image.url, box)
    assert (row.prediction.box, row.prediction.color) == (box, Color.RED)


class OnlyAsync(dspy.Module):
    async def aforward(self, text):
        return dspy.Prediction(intent="login")


async def async_program(text):
    return dspy.Prediction(intent="login")


async def async_metric(gold, pred):
    return exact(gold, pred)


@pytest.mark.parametrize(("subject", "metric"), [(OnlyAsync(), exact), (async_program, async_metric)])
def test_async_programs_and_metrics_are_awaited(tracker, subject, metric):
    assert tracker.evaluate(subject, tickets(), metric, num_threads=4).score == 25 / 200


def test_a_result_prints_lists_its_failures_and_converts(tracker, data, model, capsys):
    result = tracker.evaluate(program(), data.test, quality, name="<b>first</b>", progress=True)
    printed = capsys.readouterr()
    assert "/8" in printed.err and printed.out == ""
    assert f"{result.score:.3f}" in str(result) and quality.version in str(result)
    assert "&lt;b&gt;first" in result._repr_html_()
    wrong = [row.text for row in data.test if program()(text=row.text).intent != row.intent]
    assert [row.inputs["text"] for row in result.failures] == wrong != []
    frame = result.to_dataframe()
    assert list(frame["axis/intent"]) == list(frame["gold.intent"] == frame["prediction.intent"])


def test_the_record_is_of_the_values_before_a_metric_edits_them(tracker, data, model):
    def untidy(gold, pred):
        gold.intent = pred.intent = "edited"
        return 1

    before = data.test.hash
    result = tracker.evaluate(program(), data.test, untidy)
    assert result.dataset.hash == before
    assert "edited" not in str([(row.gold, row.prediction) for row in result.rows])


def test_changed_code_under_the_same_label_is_a_new_version_and_says_so(tracker, data, model):
    def versioned(limit, label):
        return tracking.metric(lambda gold, pred: len(pred.intent) < limit, version=label, name="short")

    first = tracker.evaluate(program(), data.val, versioned(5, "1"))
    with pytest.warns(tracking.MetricVersionWarning, match=r"(?s)label stayed '1'.*limit: 5 -> 50"):
        second = tracker.evaluate(program(), data.val, versioned(50, "1"))
    assert first.metric.version != second.metric.version
    assert tracker.evaluate(program(), data.val, versioned(9, "2")).metric.version.startswith("2+")
    with pytest.warns(tracking.MetricVersionWarning, match="different metric versions"):
        tracker.runs()


def test_a_cache_hit_keeps_its_original_latency_and_tokens(tracker, data, monkeypatch):
    monkeypatch.setattr(dspy, "cache", dspy.clients.Cache(False, True, None), raising=False)
    engine = CountingStandIn(fail=lambda request: time.sleep(0.05))

    def measured(gold, pred):
        return {"score": 1, **tracking.measurement_of(pred)._asdict()}

    with dspy.context(lm=engine.lm(cache=True)):
        program()(text=data.val[2].text)  # Cached by a process that did not time it.
        for record in dspy.cache.memory_cache.values():
            record["cost_details"].clear()
        paid, cached = (tracker.evaluate(program(), data.val[:2], measured) for _ in range(2))
        with pytest.raises(tracking.IncompleteEvaluationError):
            tracker.evaluate(program(), data.val[2:3], measured)
    assert (engine.calls, cached.summary.usage.calls, cached.summary.usage.cached_calls) == (3, 0, 2)
    assert cached.axes["tokens"] == paid.axes["tokens"] > 0
    assert cached.axes["seconds"] >= 0.05
