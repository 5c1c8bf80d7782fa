import json

import tracking
from tests.tickets import ROOT, program, quality, run_python

TICKETS = ROOT / "experiments/quickstart/tickets.csv"


def test_runs_and_show_print_text_and_json(cli, tracker, data, model):
    result = tracker.evaluate(program(), data.test, quality)
    assert f"{result.score:.3f}" in cli("runs").stdout
    assert [run["run_id"] for run in json.loads(cli("runs", "--json").stdout)] == [result.run_id]
    assert json.loads(cli("runs", "--json", "--kind", "trial").stdout) == []
    assert result.failures[0].inputs["text"][:20] in cli("show", result.run_id[:8], "--rows", "failed").stdout
    shown = json.loads(cli("show", result.run_id, "--json", "--rows", "all").stdout)
    assert (shown["score"], shown["dataset"]["hash"], len(shown["rows"])) == (result.score, data.test.hash, 8)


def test_a_run_names_its_own_experiment(cli, tracker, data, model, uri):
    result = tracker.evaluate(program(), data.test, quality)
    tracking.Tracker("other", uri)
    assert cli("show", result.run_id).exit_code == 0
    unsure = cli("runs")
    assert (unsure.exit_code, unsure.stdout) == (2, "")
    assert "'other', 'tickets'" in unsure.stderr
    assert "Did you mean 'tickets'" in cli("runs", "-e", "ticket").stderr
    assert cli("show", "0123abcd", "-e", "tickets").exit_code == 2


def test_reading_creates_no_store(cli, tmp_path):
    assert cli("runs", "--uri", f"sqlite:///{tmp_path}/none.db").exit_code == 2
    assert not (tmp_path / "none.db").exists()


def test_register_dataset_and_retire(cli):
    register = ["register", "tickets", "-e", "tickets", "--inputs", "text"]
    refusal = cli(*register, "--train", TICKETS, "--test", TICKETS)
    assert (refusal.exit_code, "share 200 rows" in refusal.stderr) == (1, True)
    registered = json.loads(cli(*register, "--rows", TICKETS, "--fractions", "0.5,0.25,0.25", "--json").stdout)
    assert [split["rows"] for split in registered["splits"].values()] == [100, 50, 50]
    assert json.loads(cli("dataset", "tickets", "--json").stdout) == registered
    assert cli("retire", "tickets", "--reason", "a mistake").exit_code == 0
    assert "retired" in cli("dataset", "tickets").stderr


def test_help_imports_nothing_heavy():
    printed = run_python(
        """
        import sys
        from tracking.cli import main
        main(["--help"], standalone_mode=False)
        print(sorted({"dspy", "mlflow", "numpy", "optuna", "pandas", "pydantic"} & set(sys.modules)))
        """
    )
    assert "runs" in printed and printed.endswith("[]\n")
