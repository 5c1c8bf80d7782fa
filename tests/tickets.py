"""The quickstart's rows, program and stand-in model, as the tests use them."""

import csv
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import dspy

from experiments.quickstart.stand_in import StandIn
from experiments.quickstart.triage import Triage, quality

__all__ = ["ROOT", "CountingStandIn", "Triage", "TwoStage", "exact", "program", "quality", "run_python", "tickets"]

ROOT = Path(__file__).parent.parent


class CountingStandIn(StandIn):
    """Counts requests, across the copies that DSPy makes. `fail(request)` may raise in place of an answer."""

    def __init__(self, fail=None):
        self.requests = []
        self.fail = fail

    @property
    def calls(self):
        return len(self.requests)

    def complete(self, request):
        self.requests.append(request)
        if self.fail:
            self.fail(request)
        return super().complete(request)

    def lm(self, name="stand-in/nearest-demo", **settings):
        return dspy.LM(name, engine=self, **{"cache": False, "num_retries": 0, **settings})

    def __deepcopy__(self, memo):
        return self

    def __fingerprint__(self):
        return "stand-in"


def tickets():
    """All 200, in a fixed shuffled order."""
    with open(ROOT / "experiments/quickstart/tickets.csv", encoding="utf-8", newline="") as file:
        rows = [dspy.Example(**row).with_inputs("text") for row in csv.DictReader(file)]
    random.Random(0).shuffle(rows)
    return rows


def program():
    return dspy.Predict(Triage)


def exact(gold, pred, trace=None, pred_name=None, pred_trace=None):
    """A plain DSPy metric."""
    return pred.intent == gold.intent


class TwoStage(dspy.Module):
    """Its predictor sees a rewritten ticket, so its bootstrapped demos hold no original input."""

    def __init__(self):
        super().__init__()
        self.classify = dspy.Predict(Triage.delete("text").prepend("words", dspy.InputField(), str))

    def forward(self, text):
        return self.classify(words=" ".join(reversed(text.split())))


def run_python(source, *arguments):
    """Run a script in a new process, and give what it printed."""
    command = [sys.executable, "-c", textwrap.dedent(source), *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout
