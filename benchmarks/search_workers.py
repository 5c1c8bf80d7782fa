"""How much faster four worker processes finish a study than one, with a stand-in model that waits 50 ms a call.

    python benchmarks/search_workers.py

Each worker has one thread, and no trial is pruned, so both studies make the same calls. The clock runs from the moment
every worker has its first trial until the last trial is in the store.
"""

import multiprocessing
import os
import tempfile
import time
from typing import Any

import bench
import dspy
import optuna

import tracking

TRIALS, ROWS, WAIT = 24, 50, 0.05


def work(uri: str, study: str, ready: Any, finished: Any) -> None:
    tracker = tracking.Tracker("workers", uri)
    began: list[float] = []

    def build(trial: optuna.Trial) -> dspy.Module:
        if not began:
            ready.wait()
            began.append(time.time())
        return dspy.Predict("text -> label", temperature=trial.suggest_float("temperature", 0, 1))

    dspy.configure(lm=bench.model(WAIT))
    options = {"n_trials": TRIALS, "study": study, "pruner": optuna.pruners.NopPruner(), "num_threads": 1}
    result = tracker.search(build, tracker.dataset("rows"), bench.correct, **options)
    ended = max(trial.datetime_complete for trial in result.study.trials).timestamp()
    finished.put((ended - began[0], result.summary.usage.calls))


def measure(uri: str, workers: int) -> float:
    context = multiprocessing.get_context("spawn")
    ready, finished = context.Barrier(workers), context.Queue()
    processes = [
        context.Process(target=work, args=(uri, f"{workers} workers", ready, finished)) for _ in range(workers)
    ]
    for process in processes:
        process.start()
    seconds, calls = max(finished.get(timeout=600) for _ in processes)
    for process in processes:
        process.join()
    print(f"{workers} at work: {seconds:.1f} s for {calls:,} calls", flush=True)
    return seconds


def main() -> None:
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f} at the start")
    with tempfile.TemporaryDirectory() as folder:
        uri = f"sqlite:///{folder}/mlflow.db"
        tracking.Tracker("workers", uri).register("rows", val=bench.rows(0, ROWS))
        print(f"Four workers are {measure(uri, 1) / measure(uri, 4):.2f} times as fast as one")


if __name__ == "__main__":
    main()
