"""A trial that is tried again pays only for the calls that its last attempt did not finish."""

import os
import signal
import subprocess
import sys

import dspy
import pytest

import tracking
from tests.tickets import ROOT, CountingStandIn, exact, program, tickets


def search(tracker, study):
    rows = tickets()
    data = tracker.register("tickets", train=rows[:6], val=rows[16:24])

    def build(trial):
        optimizer = dspy.BootstrapFewShot(exact, max_bootstrapped_demos=trial.suggest_int("k", 6, 6))
        return optimizer.compile(program(), trainset=data.train)

    return tracker.search(build, data, exact, n_trials=1, study=study, num_threads=1, heartbeat=1)


def die_in_call(uri, number):
    model = CountingStandIn(lambda request: model.calls == int(number) and os.kill(os.getpid(), signal.SIGKILL))
    with dspy.context(lm=model.lm()):
        search(tracking.Tracker("tickets", uri), "stopped")


def journals(tmp_path):
    return list(tmp_path.rglob("trial-calls/*"))


def test_after_two_kills_only_the_missing_calls_are_paid_for(tracker, model, uri, tmp_path):
    whole = search(tracker, "whole")
    needed = model.calls
    assert needed == 6 + 8 and not journals(tmp_path)

    script = "import sys, tests.search.test_retries as module; module.die_in_call(*sys.argv[1:])"
    for number in (4, 7):  # While the optimizer runs, then among the validation rows.
        died = subprocess.run([sys.executable, "-c", script, uri, str(number)], cwd=ROOT, capture_output=True)
        assert died.returncode == -signal.SIGKILL, died.stderr
    assert len(journals(tmp_path)) == 1

    result = search(tracker, "stopped")
    assert [trial.status for trial in result.trials] == ["FAILED", "FAILED", "FINISHED"]
    assert model.calls - needed == needed - 3 - 6
    assert (result.score, result.program_record.hash) == (whole.score, whole.program_record.hash)
    usage = result.trials[-1].summary.usage
    assert (usage.calls, usage.cached_calls) == (needed - 9, 9)
    assert not journals(tmp_path)


def test_ctrl_c_in_build_keeps_the_optimizers_calls(tracker, model):
    def interrupt(request):
        if model.calls == 4:
            raise KeyboardInterrupt

    model.fail = interrupt
    with pytest.raises(KeyboardInterrupt):
        search(tracker, "stopped")
    search(tracker, "stopped")
    assert model.calls == 6 + 8 + 1
