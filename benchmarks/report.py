"""The report's size and time: on 500 trials, on 10,000 rows, and as logged with an optimization of 20 trials.

Usage: python benchmarks/report.py
"""

import gc
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import bench
import dspy

import tracking


class Guessing(dspy.Module):
    """Right on a random share of the rows, with a reply of about 300 characters."""

    def __init__(self, seed: int) -> None:
        super().__init__()
        self.predict = dspy.Predict(dspy.Signature("text -> label", f"Guess, with the seed {seed}."))
        self.seed = seed

    def forward(self, text: str) -> dspy.Prediction:
        return dspy.Prediction(label=str(random.Random(f"{self.seed} {text}").randrange(3)), reply=text * 3)


class Trying(dspy.teleprompt.Teleprompter):
    def __init__(self, trials: int) -> None:
        self.trials, self.metric = trials, metric

    def compile(self, student: dspy.Module, *, trainset: list[dspy.Example], valset: list[dspy.Example]) -> dspy.Module:
        evaluate = dspy.Evaluate(devset=valset, metric=metric, num_threads=1)
        return max(map(Guessing, range(self.trials)), key=lambda program: evaluate(program).score)


@tracking.metric(version="1")
def metric(gold: dspy.Example, pred: dspy.Prediction) -> dict[str, object]:
    return {
        "right": gold.label == pred.label,
        "close": abs(int(gold.label) - int(pred.label)) < 2,
        "feedback": gold.text,
    }


def time_command(title: str, tracker: tracking.Tracker, folder: str) -> None:
    def seconds(*arguments: str) -> tuple[float, float]:
        """By the clock, and of CPU."""
        start = os.times()
        command = [sys.executable, "-m", "tracking", *arguments, "-e", tracker.name, "--uri", tracker.uri]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        end = os.times()
        return end.elapsed - start.elapsed, sum(end[2:4]) - sum(start[2:4])

    report, floor = (min(seconds(*words) for _ in range(3)) for words in (["report"], ["runs", "--limit", "1"]))
    size = Path(folder, "report.html").stat().st_size
    print(f"{title}: {report[0]:.1f} s, {size / 1e6:.2f} MB")
    print(f"  {report[1]:.1f} s of CPU, {report[1] / floor[1]:.1f} times that of `tracking runs --limit 1`")


def timed(attach: Callable[[object], dict[str, bytes]]) -> Callable[[object], dict[str, bytes]]:
    def measure(optimization: object) -> dict[str, bytes]:
        gc.collect()  # Or a full collection, owed to the trials, may fall inside the measurement.
        start = time.thread_time()
        files = attach(optimization)
        print(f"  {1000 * (time.thread_time() - start):.0f} ms of CPU, {len(files['report.html']) / 1000:.0f} kB")
        return files

    return measure


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        uri = f"sqlite:///{folder}/mlflow.db"
        tracker = tracking.Tracker("trials", uri)
        tracker.experiment.attachments = timed(tracker.experiment.attachments)
        data = tracker.register("rows", train=bench.rows(0, 30), val=bench.rows(30, 30))
        for trials, title in ((20, "the first in a process"), (20, "a later one"), (500, "a later one")):
            print(f"Logged report on {trials} trials, {title}:")
            tracker.optimize(Trying(trials), Guessing(0), data)
        time_command("`tracking report` on 500 trials", tracker, folder)

        tracker = tracking.Tracker("rows", uri)
        data = tracker.register("rows", train=bench.rows(100, 1000), test=bench.rows(2000, 10_000))
        for seed in range(2):
            tracker.evaluate(Guessing(seed), data.test, metric, num_threads=1)
        time_command("`tracking report` on two runs of 10,000 rows", tracker, folder)


if __name__ == "__main__":
    main()
