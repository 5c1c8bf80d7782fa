import json

import pytest

from tests.answers import run
from tests.tickets import ROOT, exact, program

LENIENT = """
import tracking

print("loading")

@tracking.metric(version="2", name="match")
def lenient(gold, pred):
    return pred.answer.lower() == gold.answer
"""


@pytest.fixture
def old(tracker, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "scoring.py").write_text(LENIENT)
    result = run(tracker, range(10), shouted=range(10, 36))
    assert cli("baseline", "set", "prod", result.run_id[:8], "--note", "first").exit_code == 0
    return result


def test_a_metric_revision_from_start_to_end(tracker, cli, old):
    done = cli("rescore", run(tracker, range(20)).run_id, "--metric", "scoring.py:lenient", "--json")
    new = json.loads(done.stdout)["run_id"]
    assert "loading" in done.stderr

    done = cli("compare", "prod", new, "--json")
    assert (done.exit_code, json.loads(done.stdout)["verdict"]) == (0, "incomparable")
    assert "Warning: Different metric versions" in done.stderr
    assert cli("gate", new, "--baseline", "prod").exit_code == 1
    assert "gap" in cli("baseline", "history").stdout

    assert json.loads(cli("rescore", "--baselines", "--metric", "scoring.py:lenient", "--json").stdout)["gaps"] == []
    assert "b against a: worse" in cli("compare", "prod", new).stdout
    assert [entry["score"] for entry in json.loads(cli("baseline", "list", "--json").stdout)] == [0.9]
    assert len(json.loads(cli("metrics", "--json").stdout)) == 2
    assert "+    return pred.answer.lower()" in cli("metrics", "1", "2").stdout
    assert cli("verify", "prod", "--metric", "scoring.py:lenient").exit_code == 0


def test_the_gate_with_a_file(tracker, cli, old):
    assert cli("baseline", "export", "prod", "prod.json").exit_code == 0
    new = run(tracker, range(20)).run_id
    done = cli("gate", new, "--baseline", "prod.json", "--markdown", "--max-drop", "inf")
    assert done.exit_code == 0 and done.stdout.startswith("### Gate passed")
    done = cli("gate", new, "--baseline", "prod.json", "--metric", "scoring.py:lenient", "--min-score", 0.6, "--json")
    assert (done.exit_code, len(json.loads(done.stdout)["reasons"])) == (1, 2)
    assert cli("baseline", "import", "prod.json", "-e", "ci").exit_code == 0
    assert "imported from prod.json" in cli("baseline", "list", "-e", "ci").stdout


def test_verify_exits_1_on_a_mismatch(cli, client, old):
    client.log_metric(old.run_id, "score", 0.9, step=1)
    done = cli("verify", "prod", "--json")
    assert (done.exit_code, json.loads(done.stdout)["passed"]) == (1, False)


def test_bad_input_exits_2_and_names_the_cause(cli, old):
    for arguments, message in [
        (["compare", "prod"], "two or more"),
        (["compare", "prod", "missing.json"], "Can't read missing.json"),
        (["rescore", "--metric", "scoring.py:lenient"], "--baselines"),
        (["rescore", "prod", "--metric", "scoring.py:lenint"], "Did you mean 'lenient'"),
        (["rescore", "prod", "--metric", "scorign.py:lenient"], "Did you mean 'scoring.py'"),
        (["rescore", "prod", "--metric", "nowhere.at_all:metric"], "No module named"),
        (["rescore", "prod", "--metric", "lenient"], "file.py:name"),
        (["gate", "prod", "--min-axis", "0.5"], "AXIS=NUMBER"),
        (["baseline", "export", "prod", "prod.txt"], ".json"),
        (["metrics", "1"], "two versions"),
    ]:
        done = cli(*arguments)
        assert done.exit_code == 2 and message in done.stderr, arguments


def test_the_metric_of_a_yaml_file(tracker, cli, data, model):
    first = tracker.evaluate(program(), data.test, exact)
    done = cli("rescore", first.run_id, "--metric", ROOT / "experiments/quickstart/experiment.yaml", "--json")
    assert json.loads(done.stdout)["axes"]["intent"] == first.score
