"""The time that tracking adds, beside `mlflow.dspy.autolog` at its fastest setting.

    python benchmarks/overhead.py [--stores sqlite server] [--work ...] [--rounds 9]

Each way of tracking has a process of its own. They take turns, round by round, and all writes finish inside the
timed call. Added time is the median over rounds, less the median of untracked DSPy.
"""

import argparse
import contextlib
import io
import multiprocessing
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path

import bench
import dspy

WAYS = ("untracked", "peer", "tracker", "autolog")
WORK = {  # The model's wait, the rows and the threads.
    "evaluate-1000": (0.0, 1000, 1),
    "evaluate-30": (0.02, 30, 4),
    "optimize-20": (0.02, 30, 4),
}


def prepare(way: str, work: str, uri: str) -> Callable[[], object]:
    wait, count, threads = WORK[work]
    dspy.configure(lm=bench.model(wait))
    train, val, test = bench.rows(0, 30), bench.rows(100, 30), bench.rows(200, count)
    program = dspy.Predict("text -> label")

    def optimizer() -> dspy.teleprompt.Teleprompter:
        options = {"max_bootstrapped_demos": 1, "max_labeled_demos": 4, "num_threads": threads}
        return dspy.BootstrapFewShotWithRandomSearch(bench.correct, num_candidate_programs=17, **options)

    if way == "peer":
        import mlflow

        mlflow.set_tracking_uri(uri)
        mlflow.set_experiment(f"peer {work}")
        mlflow.dspy.autolog(log_evals=True, log_compiles=True, log_traces=False, log_traces_from_eval=False)
    elif way != "untracked":
        import tracking

        tracker = (tracking.autolog if way == "autolog" else tracking.Tracker)(f"{way} {work}", uri)
        data = tracker.register("rows", train=train, val=val, test=test)
    if way == "tracker":
        if work == "optimize-20":
            return lambda: tracker.optimize(optimizer(), program, data)
        return lambda: tracker.evaluate(program, data.test, bench.correct, num_threads=threads)
    if work == "optimize-20":
        return lambda: optimizer().compile(program, trainset=train, valset=val)
    return lambda: dspy.Evaluate(devset=test, metric=bench.correct, num_threads=threads)(program)


def serve(pipe: Connection, way: str, work: str, uri: str, folder: str) -> None:
    with contextlib.chdir(folder), contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        job = prepare(way, work, uri)
        while pipe.recv():
            started = time.perf_counter()
            job()
            pipe.send(time.perf_counter() - started)


def measure(work: str, uri: str, folder: str, rounds: int) -> dict[str, float]:
    context, pipes = multiprocessing.get_context("spawn"), {}
    times: dict[str, list[float]] = {way: [] for way in WAYS}
    for way in WAYS:
        pipes[way], theirs = context.Pipe()
        context.Process(target=serve, args=(theirs, way, work, uri, folder), daemon=True).start()
        theirs.close()
        pipes[way].send(True)
        pipes[way].recv()  # The first call pays for imports.
    for _ in range(rounds):
        for way, pipe in pipes.items():
            pipe.send(True)
            times[way].append(pipe.recv())
    for pipe in pipes.values():
        pipe.send(False)
    return {way: statistics.median(values) for way, values in times.items()}


def help_time(command: str) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run([Path(sys.executable).with_name(command), "--help"], check=True, capture_output=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(3))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stores", nargs="+", default=["sqlite", "server"], choices=["sqlite", "server"])
    parser.add_argument("--work", nargs="+", default=list(WORK), choices=list(WORK))
    parser.add_argument("--rounds", type=int, default=9)
    options = parser.parse_args()
    from tracking.store.connection import create_database

    print("| store | work | untracked | peer adds | Tracker adds | autolog adds |\n" + "| --- " * 6 + "|")
    for store in options.stores:
        with tempfile.TemporaryDirectory() as folder, contextlib.ExitStack() as stack:
            create_database(Path(folder, "mlflow.db"))
            uri = stack.enter_context(bench.server(folder)) if store == "server" else f"sqlite:///{folder}/mlflow.db"
            for work in options.work:
                found = measure(work, uri, folder, options.rounds * (3 if work == "evaluate-30" else 1))
                base = found["untracked"]
                peer, *ours = (found[way] - base for way in WAYS[1:])
                cells = [f"{1000 * added:.0f} ms ({added / peer:.2f}×)" for added in ours]
                print(
                    f"| {store} | {work} | {1000 * base:.0f} ms | {1000 * peer:.0f} ms | {' | '.join(cells)} |",
                    flush=True,
                )
    ours, theirs = help_time("tracking"), help_time("mlflow")
    print(f"\ntracking --help: {ours:.2f} s, {ours / theirs:.3f}× mlflow --help ({theirs:.2f} s)")


if __name__ == "__main__":
    main()
