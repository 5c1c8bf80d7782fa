import gzip
import json
import sys
from pathlib import Path

import dspy
import pytest

import tracking
from tests.store.contents import VALUES, contents, restore
from tests.tickets import TwoStage, exact, program
from tracking.core.values import MAX_DEPTH, MAX_SIZE

FIXTURE = Path(__file__).with_name("format_1")


@pytest.fixture
def old(tmp_path):
    return tracking.Tracker("tickets", restore(FIXTURE, tmp_path), create=False)


def as_far_as(expected, found):
    """`found` without the fields that later versions have added."""
    if isinstance(expected, dict) and isinstance(found, dict):
        return {key: as_far_as(expected[key], found[key]) for key in expected if key in found}
    if isinstance(expected, list) and isinstance(found, list) and len(expected) == len(found):
        return list(map(as_far_as, expected, found))
    return found


def named(tracker, name):
    [run_id, *_] = [
        run.run_id for run in tracker.experiment.reader.outlines([tracker.experiment.id]) if run.name == name
    ]
    return tracker.result(run_id)


def test_format_1_opens_whole(old):
    expected = json.loads((FIXTURE / "expected.json").read_text())
    assert as_far_as(expected, contents(old.uri)) == expected
    assert [row.value for row in sorted(old.dataset("values").val, key=lambda row: row.position)] == VALUES
    rows = sorted(named(old, "values").rows, key=lambda row: row.gold["position"])
    assert [row.prediction.value for row in rows[1:]] == VALUES[1:]
    assert [old.dataset("tickets").test.hash] == [named(old, "before").dataset.hash]


def test_format_1_still_guards_and_takes_new_runs(old, model):
    data, tuned = old.dataset("tickets"), old.load_program(named(old, "BootstrapFewShot"), TwoStage())
    with pytest.raises(tracking.LeakageError, match="is train"):
        old.evaluate(program(), data.train, exact)
    with pytest.raises(tracking.LeakageError, match="used to optimize"):
        tracking.Tracker("other", old.uri).evaluate(tuned, data.train, exact)
    result = old.evaluate(program(), data.test, lambda gold, pred: True)
    assert old.result(result.run_id).dataset == old.result("production").dataset


def test_the_fixture_names_no_machine():
    for path in filter(Path.is_file, FIXTURE.rglob("*")):
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        assert not [sign for sign in (b"file:", b"/tmp/", b"/home/", b"site-packages", b'File \\"/') if sign in content]


def test_a_newer_format_is_refused(tracker, data, model, uri, client):
    result = tracker.evaluate(program(), data.val, exact)
    client.set_tag(result.run_id, "tracking.format", "2")
    with pytest.raises(tracking.StoreError, match=r"is in format 2.*Upgrade"):
        tracker.result(result.run_id)
    client.set_experiment_tag(client.get_experiment_by_name("tracking-registry").experiment_id, "tracking.format", "2")
    with pytest.raises(tracking.StoreError, match=r"This store is in format 2.*Upgrade"):
        tracking.Tracker("tickets", uri)


@pytest.mark.parametrize("state", ["class", "engine"])
def test_reading_imports_nothing_that_a_store_names(tracker, data, model, client, tmp_path, monkeypatch, state):
    from dspy.clients.base_lm import LM_CLASS_STATE_KEY

    (tmp_path / "named_by_a_store.py").write_text("class Thing: pass")
    monkeypatch.syspath_prepend(tmp_path)
    result = tracker.evaluate(program(), data.val[:1], exact)
    folder = Path(client.get_run(result.run_id).info.artifact_uri.removeprefix("file://"))
    table, saved = (json.loads((folder / name).read_text()) for name in ("results.json", "program.json"))
    thing = {"$type": "dataclass", "module": "named_by_a_store", "class": "Thing", "value": {}}
    table["data"][0][table["columns"].index("prediction")] = {"intent": thing}
    path = "named_by_a_store.Thing"
    saved["lm"] = {"model": "a/b", **({LM_CLASS_STATE_KEY: path} if state == "class" else {"engine": {"class": path}})}
    saved["metadata"]["tracking"]["predictors"]["self"]["settings"] = {"lm": {"model": "a/b"}}
    (folder / "results.json").write_text(json.dumps(table))
    (folder / "program.json").write_text(json.dumps(saved))
    assert tracker.result(result.run_id).rows[0].prediction.intent == thing
    with pytest.raises((ValueError, TypeError), match=r"Refusing to import|A custom engine"):
        tracker.load_program(result.run_id, program())
    assert "named_by_a_store" not in sys.modules


def test_a_row_beyond_the_limits_is_refused_before_any_call(tracker, model):
    deep = []
    for _ in range(MAX_DEPTH + 1):
        deep = [deep]
    for text, message in (("x" * (MAX_SIZE + 1), "limit is 32 MB"), (deep, "nested more than 100")):
        with pytest.raises(tracking.DataError, match=message):
            tracker.register("rows", test=[{"text": text}], inputs=["text"])
        with pytest.raises(tracking.DataError, match=message):
            tracker.evaluate(program(), [dspy.Example(text=text).with_inputs("text")], exact)
    assert model.calls == 0


def test_a_prediction_beyond_the_limit_is_scored_and_stored_short(tracker, data):
    result = tracker.evaluate(lambda text: "x" * (MAX_SIZE + 1), data.val[:1], lambda gold, pred: len(pred) > MAX_SIZE)
    assert result.score == 1
    assert len(str(tracker.result(result.run_id).rows[0].prediction)) < 3000
