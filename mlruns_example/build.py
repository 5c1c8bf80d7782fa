"""Build the example store in this folder, from the repository's own experiments.

Usage: python mlruns_example/build.py http://127.0.0.1:8011/v1

The argument is the address of an OpenAI-compatible server for the real model. With DSPy's disk cache warm, the
server is not called.
"""

import argparse
import contextlib
import csv
import getpass
import gzip
import os
import re
import shutil
import socket
import sqlite3
import sys
import tempfile
import traceback
from pathlib import Path
from typing import Literal
from unittest import mock

HERE = Path(__file__).resolve().parent
EXPERIMENTS = HERE.parent / "experiments"
sys.path += [str(EXPERIMENTS / "quickstart"), str(EXPERIMENTS / "sentiment")]
USER, MACHINE = getpass.getuser(), socket.gethostname()
os.environ |= {
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "LITELLM_LOCAL_MODEL_COST_MAP": "true",
}
os.environ["LOGNAME"] = "example"

import dspy  # noqa: E402
import sentiment  # noqa: E402
from stand_in import StandIn  # noqa: E402
from triage import Triage, quality  # noqa: E402
from word_counter import WordCounter  # noqa: E402

import tracking  # noqa: E402
from tracking.store.serving import relocate  # noqa: E402

REAL_MODEL = "openai/HuggingFaceTB/SmolLM2-360M-Instruct"
FEW = ("refund", "late_delivery", "login", "feature_request")


class Route(dspy.Signature):
    """Name the intent of a support ticket."""

    text: str = dspy.InputField()
    intent: Literal[FEW] = dspy.OutputField()


@tracking.metric(version="1")
def right_intent(gold, pred):
    return pred.intent == gold.intent


def read(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def real_model(address):
    """About 100 short calls: four intents, and a random search over demos."""
    tickets = read(EXPERIMENTS / "quickstart/tickets.csv")
    by_intent = [[row for row in tickets if row["intent"] == intent][:11] for intent in FEW]
    rows = [row for turn in zip(*by_intent, strict=True) for row in turn]
    tracker = tracking.Tracker("tickets-real-model")
    data = tracker.register("four-intents", train=rows[:12], val=rows[12:24], test=rows[24:], inputs=["text"])
    model = dspy.LM(REAL_MODEL, api_base=address, api_key="local", max_tokens=24, temperature=0.0, model_type="chat")
    optimizer = dspy.BootstrapFewShotWithRandomSearch(
        metric=right_intent,
        num_candidate_programs=1,
        max_bootstrapped_demos=2,
        max_labeled_demos=4,
        num_threads=1,
        max_errors=100,
    )
    # This model can't follow DSPy's default format, and would be asked again in JSON for every row.
    with dspy.context(lm=model, adapter=dspy.JSONAdapter(), num_threads=1):
        tracker.evaluate(dspy.Predict(Route), data.test, right_intent, name="starting program")
        tuned = tracker.optimize(optimizer, dspy.Predict(Route), data)
        tracker.evaluate(tuned.program, data.test, right_intent, name="optimized program")


def revised_metric():
    """A baseline that moves under version 1 of the metric, is re-scored under version 2, and moves again."""
    tracker = tracking.Tracker("sentiment-stand-in")
    rows = read(EXPERIMENTS / "sentiment/tweets.csv")
    data = tracker.register(
        "tweets",
        rows=rows,
        inputs=["tweet"],
        types={"confidence": float},
        fractions=(0.3, 0.2, 0.5),
        stratify="sentiment",
    )

    def with_demos(count, metric):
        tuned = tracker.optimize(dspy.LabeledFewShot(k=count), dspy.Predict(sentiment.Classify), data, metric=metric)
        return tracker.evaluate(tuned.program, data.test, metric, name=f"{count} demos")

    with dspy.context(lm=dspy.LM("stand-in/word-counter", engine=WordCounter(), cache=False)):
        first = tracker.evaluate(dspy.Predict(sentiment.Classify), data.test, sentiment.exact, name="zero-shot")
        tracker.set_baseline("production", first)
        tracker.set_baseline("production", second := with_demos(8, sentiment.exact))
        tracker.set_baseline("production", tracker.rescore(second, sentiment.calibrated))
        tracker.set_baseline("production", with_demos(24, sentiment.calibrated))


def optimizers():
    """An Optuna search, MIPROv2, and a leak that the guard refuses."""
    tracker = tracking.Tracker("tickets-stand-in")
    rows = read(EXPERIMENTS / "quickstart/tickets.csv")
    data = tracker.register("tickets", rows=rows, inputs=["text"], fractions=(0.5, 0.2, 0.3), stratify="intent")

    def build(trial):
        module = getattr(dspy, trial.suggest_categorical("module", ["Predict", "ChainOfThought"]))
        return dspy.LabeledFewShot(k=trial.suggest_int("k", 2, 24)).compile(module(Triage), trainset=data.train)

    with dspy.context(lm=dspy.LM("stand-in/nearest-demo", engine=StandIn(), cache=False)):
        tracker.set_baseline(
            "production", tracker.evaluate(dspy.Predict(Triage), data.test, quality, name="starting program")
        )
        tracker.search(build, data, quality, n_trials=8)
        mipro = dspy.MIPROv2(metric=quality, auto=None, num_candidates=4, max_labeled_demos=16)
        tuned = tracker.optimize(mipro, dspy.Predict(Triage), data, num_trials=7, minibatch=False)
        tracker.evaluate(tuned.program, data.test, quality, name="optimized program")
        try:
            tracker.evaluate(tuned.program, [*data.test, *data.train[:3]], quality)
        except tracking.LeakageError as refusal:
            print(refusal)
        else:
            sys.exit("The guard let training rows through.")


def export(store, target):
    """Copy the store with relative artifact locations, no free pages and nothing of this machine."""
    shutil.copytree(store / "mlartifacts", target / "mlartifacts")
    draft = store / "draft.db"
    with contextlib.closing(sqlite3.connect(store / "mlflow.db")) as database:
        database.execute("VACUUM INTO ?", [str(draft)])
    relocate(draft, store.as_uri() + "/", "")
    with contextlib.closing(sqlite3.connect(draft, isolation_level=None)) as database:
        database.execute("UPDATE experiments SET artifact_location = 'mlartifacts/0' WHERE experiment_id = 0")
        database.execute("VACUUM INTO ?", [str(target / "mlflow.db")])


def traces_of_this_machine(folder, store):
    """The files that hold an absolute path, the user's name or the host's."""
    paths = map(str, (store, HERE.parent, Path.home(), sys.prefix, sys.base_prefix, tempfile.gettempdir()))
    place = "|".join([*(re.escape(path + os.sep) for path in paths), "file:/"])
    name = rf"(?<![\w.:-])({re.escape(USER)}|{re.escape(MACHINE)})(?![\w-])"
    for path in filter(Path.is_file, folder.rglob("*")):
        content = (gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()).decode("latin-1")
        # A short name turns up by chance in binary data, so names are looked for in text.
        text = "" if path.suffix == ".png" else content
        if path.suffix == ".db":
            with contextlib.closing(sqlite3.connect(path)) as database:
                # Each row without its first column, which is a key or an id.
                text = "\n".join(line.partition(",")[2] for line in database.iterdump() if line.startswith("INSERT"))
        if found := re.search(place, content) or re.search(name, text):
            yield f"{path.relative_to(folder)}: {found.string[max(0, found.start() - 60) : found.end() + 20]!r}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("address", help=f"of an OpenAI-compatible server for {REAL_MODEL}")
    parser.add_argument("--into", type=Path, default=HERE, help="the folder for the store")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        store, clean = Path(folder).resolve() / "store", Path(folder, "clean")
        store.mkdir()
        os.environ["MLFLOW_TRACKING_URI"] = f"sqlite:///{store}/mlflow.db"
        # Outside the checkout no git commit is recorded. A failed row keeps its error, but not its frames' paths.
        with contextlib.chdir(store), mock.patch("traceback.format_exception", traceback.format_exception_only):
            real_model(options.address)
            revised_metric()
            optimizers()
        export(store, clean)
        if traces := list(traces_of_this_machine(clean, store)):
            sys.exit("The store holds traces of this machine:\n" + "\n".join(traces))
        shutil.rmtree(options.into / "mlartifacts", ignore_errors=True)
        for stale in ("mlflow.db-wal", "mlflow.db-shm"):  # SQLite would apply them to the new file.
            (options.into / stale).unlink(missing_ok=True)
        shutil.copytree(clean, options.into, dirs_exist_ok=True)
    print(f"Wrote the store to {options.into}")


if __name__ == "__main__":
    main()
