import json
import shutil

import dspy
import pytest

import tracking
from tests.answers import lenient, run
from tests.tickets import TwoStage, exact, program, tickets


@pytest.fixture
def ci(empty_database, tmp_path):
    """A tracker on another, empty store."""
    (tmp_path / "ci").mkdir()
    return tracking.Tracker("ci", f"sqlite:///{shutil.copy(empty_database, tmp_path / 'ci')}")


@pytest.fixture
def tuned(tracker, data, model, tmp_path):
    """Its demos show none of the rows that it learned from. Its test score is exported to `prod.json`."""
    optimizer = dspy.BootstrapFewShotWithRandomSearch(
        lambda gold, pred, trace=None: True, max_labeled_demos=0, num_candidate_programs=1
    )
    found = tracker.optimize(optimizer, TwoStage(), data).program.candidate_programs[-1]["program"]
    assert found.classify.demos
    tracker.set_baseline("prod", tracker.evaluate(found, data.test, exact))
    tracker.export_baseline("prod", tmp_path / "prod.json")
    return found


def test_the_guard_holds_where_a_baseline_is_imported(ci, tuned, data, model, tmp_path):
    imported = ci.import_baseline(tmp_path / "prod.json")
    calls = model.calls
    with pytest.raises(tracking.LeakageError, match=r"train in tickets \(imported\)"):
        ci.evaluate(program(), data.train[5:6], exact)
    assert model.calls == calls
    assert ci.evaluate(tuned, data.val, exact).is_selection_score
    assert not ci.evaluate(program(), data.val + tickets()[100:102], exact).is_selection_score
    again = ci.evaluate(tuned, ci.dataset("tickets (imported)").test, exact)
    assert again.dataset.split == "test" and ci.gate(again, "prod").passed
    assert ci.verify(imported).passed and ci.audit().passed


def test_lineage_holds_even_without_the_datasets(ci, tuned, data, tmp_path):
    ci.import_baseline(tmp_path / "prod.json")
    ci.retire("tickets (imported)", "to leave only the lineage")
    ci.evaluate(program(), data.train, exact)
    with pytest.raises(tracking.LeakageError, match="used to optimize this program"):
        ci.evaluate(tuned, data.train[-1:], exact)


def test_the_file_holds_no_training_row(tuned, data, tmp_path):
    text = json.dumps(json.loads((tmp_path / "prod.json").read_text()), ensure_ascii=False)
    assert [row.text in text for row in [*data.train, *data.val, data.test[0]]] == [False] * 24 + [True]


def test_importing_twice_and_registering_the_real_data_later(ci, tuned, data, tmp_path):
    first, second = (ci.import_baseline(tmp_path / "prod.json") for _ in range(2))
    assert first.run_id == second.run_id and len(ci.baseline_history().moves) == 1
    assert ci.dataset("tickets (imported)").version == 1
    ci.register("tickets", train=data.train, val=data.val, test=data.test)
    assert ci.dataset("tickets").train.hash == data.train.hash
    assert ci.evaluate(tuned, data.test, exact).dataset.name == "tickets"


def test_importing_into_another_experiment_of_the_same_store(uri, tuned, data, tmp_path):
    other = tracking.Tracker("other", uri)
    other.import_baseline(tmp_path / "prod.json", "theirs")
    assert [entry.name for entry in other.baselines()] == ["theirs"]
    with pytest.raises(tracking.LeakageError):
        other.evaluate(program(), data.train, exact)


def test_a_file_is_a_baseline_as_it_stands_and_can_be_rescored(tracker, ci, tmp_path):
    tracker.set_baseline("prod", run(tracker, range(10), shouted=range(10, 40)))
    path = tracker.export_baseline("prod", tmp_path / "new" / "prod.json")
    written = path.read_bytes()
    assert tracker.export_baseline("prod", path).read_bytes() == written
    assert ci.gate(run(ci, range(10)), str(path)).passed and ci.verify(path).passed
    gate = ci.gate(run(ci, range(20), lenient), path, metric=lenient)
    assert gate.reasons[0].startswith("Regression: the score went from 1.000 to 0.500")
    assert not ci.baselines()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text.replace('"score": 0.25', '"score": 0.05'), "edited or merged"),
        (lambda text: text.replace('"tracking_baseline": 1', '"tracking_baseline": 2'), "Upgrade"),
        (lambda text: text[:200], "not JSON"),
        (lambda text: "[]", "not an exported baseline"),
    ],
)
def test_a_damaged_file_is_refused(tracker, tmp_path, edit, message):
    tracker.set_baseline("prod", run(tracker, range(10)))
    path = tracker.export_baseline("prod", tmp_path / "prod.json")
    path.write_text(edit(path.read_text()))
    with pytest.raises(tracking.DataError, match=message):
        tracker.import_baseline(path)
