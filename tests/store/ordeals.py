"""Racing writers and random kills. The tests run a few rounds of each, and benchmarks/durability.py many."""

import multiprocessing
import os
import random
import shutil
import threading
import time
import warnings
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import dspy
from mlflow import MlflowClient

import tracking
from tests.tickets import CountingStandIn, TwoStage, exact, program, tickets
from tracking.store.entries import DatasetVersion, UseOfTest

PROCESSES, THREADS, ROWS = 4, 4, 12
PHASES = {"schema": 2.5, "registry": 0.4, "evaluations": 0.6}
"""When a kill may come: up to so many seconds after the process starts on this."""

_context = multiprocessing.get_context("forkserver")
# Forked processes skip the seconds that these imports take.
_context.set_forkserver_preload(
    [__name__, "tracking.tracker", "tracking.evaluation.workflow", "mlflow.store.tracking.sqlalchemy_store"]
)


def start(function, *arguments):
    process = _context.Process(target=function, args=arguments, daemon=True)
    process.start()
    return process


def race(folder):
    """Sixteen writers open a store that doesn't exist, register different rows under one name, and evaluate."""
    uri, barrier = f"sqlite:///{folder}/mlflow.db", _context.Barrier(PROCESSES * THREADS)
    for process in [start(_write_in_threads, uri, number, barrier) for number in range(PROCESSES)]:
        process.join(300)
        assert process.exitcode == 0
    tracker, writers = tracking.Tracker("race", uri), range(PROCESSES * THREADS)
    runs = tracker.runs()
    assert Counter((run.name, run.status) for run in runs) == {(f"writer {n}", "FINISHED"): 1 for n in writers}
    assert len({run.metric_version for run in runs}) == 1
    assert len(MlflowClient(uri).search_runs([tracker.experiment.id])) == len(writers)
    for run in runs:
        assert {row.inputs["text"] for row in tracker.result(run.run_id).rows} == {
            row.text for row in _rows_of(int(run.name.split()[1]))
        }
    entries = tracker.experiment.registry.entries
    versions = entries(DatasetVersion, tracker.experiment.id)
    assert [entry.version for entry in versions] == [number + 1 for number in writers]
    assert len({entry.hash for entry in versions}) == len(entries(UseOfTest, tracker.experiment.id)) == len(writers)
    assert waiting_files(folder) == []


class _Untyped(dspy.Signature):
    # The stand-in reads a `Literal` with `ast`, which early releases of Python 3.11 can't do on two threads at once.
    text: str = dspy.InputField()
    intent: str = dspy.OutputField()


def _rows_of(writer):
    return tickets()[3 * writer : 3 * writer + 3]


def _write_in_threads(uri, number, barrier):
    def write(writer):
        barrier.wait()
        tracker = tracking.Tracker("race", uri)
        data = tracker.register("tickets", test=_rows_of(writer))
        with dspy.context(lm=CountingStandIn().lm()):
            tracker.evaluate(dspy.Predict(_Untyped), data.test, exact, name=f"writer {writer}", num_threads=2)

    with ThreadPoolExecutor(THREADS) as pool:
        list(pool.map(write, range(number * THREADS, (number + 1) * THREADS)))


def optimize(name, uri, state, saved):
    """For another process. The program's demos show no row, so only the registry knows what it learned from."""
    os.environ["XDG_STATE_HOME"] = str(state)
    warnings.simplefilter("ignore", tracking.TrackingWarning)
    tracker, optimizer = tracking.Tracker(name, uri), dspy.BootstrapFewShot(lambda *_: True, max_labeled_demos=0)
    with dspy.context(lm=CountingStandIn(lambda request: time.sleep(0.1)).lm()):
        tracker.optimize(optimizer, TwoStage(), tracker.dataset("tickets")).program.save(saved)


def waiting_files(folder):
    """What the outboxes under this folder hold."""
    patterns = ("outbox/*/[!.]*", "registry/[!.]*")
    return [path for pattern in patterns for path in Path(folder).rglob(pattern)]


def kill(folder, phase, seed, empty_database):
    """Kill a process at a random moment of a phase. Gives the rows that it had finished, and its dead runs."""
    uri, witness = f"sqlite:///{folder}/mlflow.db", Path(folder, "witness")
    news, ready = _context.Pipe(duplex=False)
    witness.touch()
    if phase != "schema":
        shutil.copy(empty_database, Path(folder, "mlflow.db"))
    process = start(_evaluate_forever, uri, witness, phase, ready)
    assert news.poll(120)
    time.sleep(random.Random(seed).uniform(0, PHASES[phase]))
    assert process.is_alive()
    process.kill()
    process.join()
    return _check_after_kill(uri, folder, witness)


def _evaluate_forever(uri, witness, phase, ready):
    """Notes each row as a thread starts it, and each evaluation as it returns."""
    file = os.open(witness, os.O_WRONLY | os.O_APPEND)
    rows, number = tickets()[:ROWS], 0

    def note(request):
        text = next(at for at, row in enumerate(rows) if row.text in request.messages[-1].parts[0].text)
        os.write(file, f"{number} {threading.get_ident()} {text}\n".encode())
        time.sleep(0.005)

    dspy.configure(lm=CountingStandIn(note).lm())
    if phase == "registry":
        MlflowClient(uri)
    if phase != "evaluations":
        ready.send(True)
    tracker = tracking.Tracker("kills", uri)
    data = tracker.register("tickets", test=rows)
    while True:
        tracker.evaluate(program(), data.test, exact, name=str(number), num_threads=2)
        os.write(file, f"{number} returned -1\n".encode())
        number += 1
        ready.send(True)


def _check_after_kill(uri, folder, witness):
    # A row is known to have finished once its thread has started another, or its evaluation has returned.
    finished, last, returned = set(), {}, set()
    for number, thread, position in map(str.split, witness.read_text().splitlines()):
        if thread == "returned":
            returned.add(number)
            finished |= {(number, at) for at in range(ROWS)}
        elif (number, thread) in last:
            finished.add((number, last[number, thread]))
        last[number, thread] = int(position)
    tracker, rows = tracking.Tracker("kills", uri), tickets()[:ROWS]
    data, runs = tracker.register("tickets", test=rows), tracker.runs()
    assert data.version == 1
    assert len({run.name for run in runs}) == len(runs)
    assert returned <= {run.name for run in runs if run.status == "FINISHED"}
    kept = set()
    for run in runs:
        result = tracker.result(run.run_id)
        scored = {row.inputs["text"] for row in result.rows if row.score is not None}
        kept |= {(run.name, at) for at, row in enumerate(rows) if row.text in scored}
        assert run.status == result.status in ("FINISHED", "KILLED")
        assert run.score == result.score
        assert len(scored) == ROWS if run.status == "FINISHED" else run.score is None
    assert finished <= kept
    assert len(tracker.experiment.registry.entries(UseOfTest, tracker.experiment.id)) - len(runs) in (0, 1)
    assert waiting_files(folder) == []
    model = CountingStandIn()
    with dspy.context(lm=model.lm()):
        assert tracker.evaluate(program(), data.test, exact, resume=True).score is not None
    assert model.calls == ROWS - sum(name == runs[0].name for name, _ in kept)
    return len(finished), sum(run.status == "KILLED" for run in runs)


def stop_at_call(uri, signal_number, call, work):
    """For another process: its model sends it a signal in place of this answer. `work(tracker)` makes the calls."""

    def stop(request):
        if model.calls == call:
            tracker.experiment.writer.catch_up()
            os.kill(os.getpid(), signal_number)
            time.sleep(60)

    model = CountingStandIn(stop)
    dspy.configure(lm=model.lm(), num_threads=1)
    tracker = tracking.Tracker("tickets", uri)
    work(tracker)


def evaluate_under_autolog(tracker):
    tracking.autolog(tracker.name, tracker.uri)
    dspy.Evaluate(devset=tracker.dataset("tickets").test, metric=exact, num_threads=1)(program())


def evaluate_test(tracker, **options):
    return tracker.evaluate(program(), tracker.dataset("tickets").test, exact, **options)


def search_demos(tracker, **options):
    optimizer = dspy.BootstrapFewShotWithRandomSearch(exact, num_candidate_programs=2, num_threads=1)
    return tracker.optimize(optimizer, program(), tracker.dataset("tickets"), **options)
