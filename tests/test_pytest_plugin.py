import os
import subprocess
import sys

from tests.tickets import ROOT, run_python

EXPORT = """
import sys, dspy, tracking
from tests.tickets import CountingStandIn, exact, program, tickets

dspy.configure(lm=CountingStandIn().lm(cache=True))
tracker, rows = tracking.Tracker("tickets", sys.argv[1]), tickets()
data = tracker.register("tickets", train=rows[:16], test=rows[16:32])
tracker.set_baseline("prod", tracker.evaluate(program(), data.test, exact))
tracker.export_baseline("prod", sys.argv[2])
"""

GATES = """
import dspy, pytest, tracking
from tests.tickets import CountingStandIn, exact, program, quality, tickets

def unreachable(request):
    raise ConnectionError("offline")

dspy.configure(lm=CountingStandIn(unreachable).lm(cache=True))
TRAIN, TEST = tickets()[:16], tickets()[16:32]

def test_cached(tracking_gate):
    assert tracking_gate(program(), TEST, exact, baseline="prod.json").result.summary.usage.cached_calls == 16

def test_rescored(tracking_gate):
    tracking_gate(program(), TEST, quality, baseline="prod.json", rescore=True)

def test_guarded(tracking_gate):
    with pytest.raises(tracking.LeakageError):
        tracking_gate(program(), TRAIN, exact, baseline="prod.json")

def test_revised(tracking_gate):
    tracking_gate(program(), TEST, quality, baseline="prod.json")

def test_low(tracking_gate):
    tracking_gate(program(), TEST, exact, min_score=0.99)

def test_uncached(tracking_gate):
    tracking_gate(dspy.Predict("text -> intent"), TEST, exact, baseline="prod.json")
"""


def test_gates_run_offline_from_dspys_cache_and_a_committed_file(uri, tmp_path, monkeypatch):
    monkeypatch.setenv("DSPY_CACHEDIR", str(tmp_path / "cache"))
    run_python(EXPORT, uri, tmp_path / "prod.json")
    (tmp_path / "test_release.py").write_text(GATES)
    command = [sys.executable, "-m", "pytest", "-rA", "-p", "no:deepeval", "--tracking-summary", "summary.md"]
    environment = {**os.environ, "PYTHONPATH": str(ROOT)}
    output = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True).stdout
    outcomes = {"PASSED": ["cached", "rescored", "guarded"], "FAILED": ["revised", "low", "uncached"]}
    for outcome, names in outcomes.items():
        assert all(f"{outcome} test_release.py::test_{name}" in output for name in names), output
    assert all(text in output for text in ("Incomparable", "under the minimum of 0.99", "offline"))
    summary = (tmp_path / "summary.md").read_text()
    assert (summary.count("### Gate passed"), summary.count("### Gate failed")) == (2, 3)


def test_the_plugin_imports_nothing_heavy():
    script = "import sys, tracking.pytest_plugin; print({'dspy', 'mlflow', 'pydantic', 'numpy'} & set(sys.modules))"
    assert run_python(script).strip() == "set()"
