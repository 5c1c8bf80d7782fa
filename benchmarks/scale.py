"""The guard, the reading commands and an evaluation, on a large store.

    python benchmarks/scale.py [--folder DIR] [--runs 10000] [--rows 100000]

Every run is a real evaluation on the test split, so the registry has an entry for each. Filling the store takes
minutes; a --folder that is already filled is used again. Each figure is taken in a new process, after imports.
Through a server, the first listing fetches every run, and the second finds them kept on this machine.
"""

import argparse
import contextlib
import io
import multiprocessing
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

import bench
import dspy
import mlflow.store.tracking.sqlalchemy_store  # noqa: F401 (MLflow would import it inside the first timed call.)

import tracking
import tracking.tracker
from tracking.cli import main as command


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def fill(uri: str, runs: int, rows: int) -> None:
    dspy.configure(lm=bench.model(0))
    tracker, program = tracking.Tracker("large", uri), dspy.Predict("text -> label")
    data = tracker.register("rows", train=bench.rows(10, rows), test=bench.rows(0, 4))
    for number in range(runs):
        result = tracker.evaluate(program, data.test, bench.correct, num_threads=1)
        if number % (runs // 10) == 0:
            tracker.set_baseline(f"baseline {number * 10 // runs % 2}", result)


def guard(uri: str) -> str:
    """Up to the refusal of 100 rows, the last of which is a training row."""
    dspy.configure(lm=bench.model(0))
    program, rows = dspy.Predict("text -> label"), [*bench.rows(500_000, 99), *bench.rows(10, 1)]
    trackers: list[tracking.Tracker] = []

    def refused() -> None:
        trackers.append(trackers[0] if trackers else tracking.Tracker("large", uri))
        with contextlib.suppress(tracking.LeakageError):
            trackers[0].evaluate(program, rows, bench.correct)
            raise AssertionError("The guard let a training row pass.")

    cold = timed(refused)
    return f"{cold:.2f} s cold, {1000 * min(timed(refused) for _ in range(5)):.0f} ms warm"


def run_command(uri: str, *arguments: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        seconds = timed(lambda: command([*arguments, "-e", "large", "--uri", uri], standalone_mode=False))
    return f"{seconds:.2f} s, {printed.getvalue().count(chr(10)):,} lines"


def evaluation(uri: str, count: int) -> str:
    dspy.configure(lm=bench.model(0))
    tracker, rows = tracking.Tracker("evaluations", uri), bench.rows(0, count)
    seconds = timed(lambda: tracker.evaluate(dspy.Predict("text -> label"), rows, bench.correct, num_threads=1))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{seconds:.1f} s, {1000 * seconds / count:.2f} ms a row, {peak:.0f} MB"


def in_new_process(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path)
    parser.add_argument("--runs", type=int, default=10_000)
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (options.folder or Path(scratch)).resolve()
        uri = f"sqlite:///{folder}/mlflow.db"
        if not (folder / "mlflow.db").exists():
            in_new_process(fill, uri, options.runs, options.rows)
        commands = [("runs",), ("runs", "--json"), ("compare", "baseline 0", "baseline 1"), ("baseline", "history")]
        with bench.server(str(folder)) as served:
            for store, address in (("sqlite", uri), ("server", served)):
                print(f"{store}, the guard: {in_new_process(guard, address)}", flush=True)
                for arguments in commands:
                    print(
                        f"{store}, {' '.join(arguments)}: {in_new_process(run_command, address, *arguments)}",
                        flush=True,
                    )
        for count in (options.rows // 10, options.rows):
            print(f"evaluating {count:,} rows: {in_new_process(evaluation, f'sqlite:///{scratch}/other.db', count)}")


if __name__ == "__main__":
    main()
