"""What the default pruner saves, and what it costs in the winner's true score.

    python benchmarks/search_pruning.py [--seeds 30] [--spread 0.05]

The candidates are simulated, so that their true scores are known. Each is right on a row by a chance that depends on
its own quality and on the row's difficulty, which all share. They run through `tracker.search` with its defaults, on
one thread. Scoring everything needs no run: it makes every call, and picks the best mean of the same table.
"""

import argparse
import functools
import tempfile
from collections.abc import Callable

import bench  # noqa: F401
import numpy as np
import optuna
from scipy import stats

import tracking

CANDIDATES, ROWS = 40, 200
MEAN, SHARED = 0.7, 0.5  # The candidates' mean true score, and the part of a row's variance that is its difficulty.
calls: list[str] = []


def simulate(seed: int, spread: float) -> tuple[np.ndarray, np.ndarray]:
    """Each candidate's true score, and whether it is right on each row."""
    rng = np.random.default_rng(seed)
    truth = np.clip(rng.normal(MEAN, spread, CANDIDATES), 0.02, 0.98)
    hardness = SHARED**0.5 * rng.normal(size=ROWS) + (1 - SHARED) ** 0.5 * rng.normal(size=(CANDIDATES, ROWS))
    return truth, hardness < stats.norm.ppf(truth)[:, None]


def answer(outcomes: tuple[bool, ...], row: str) -> bool:
    calls.append(row)
    return outcomes[int(row)]


def right(gold: object, pred: bool) -> bool:
    return pred


def search(tracker: tracking.Tracker, data: tracking.Dataset, table: np.ndarray, seed: int) -> int:
    def build(trial: optuna.Trial) -> Callable[..., bool]:
        return functools.partial(answer, tuple(table[trial.number].tolist()))

    calls.clear()
    result = tracker.search(build, data, right, n_trials=CANDIDATES, seed=seed, study=f"seed {seed}", num_threads=1)
    return result.study.best_trial.number


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seeds", type=int, default=30)
    parser.add_argument("--spread", type=float, default=0.05, help="The standard deviation of the true scores.")
    options = parser.parse_args()
    shares, losses = [], []
    with tempfile.TemporaryDirectory() as folder:
        tracker = tracking.Tracker("pruning", f"sqlite:///{folder}/mlflow.db")
        data = tracker.register("rows", val=[{"row": str(at)} for at in range(ROWS)], inputs=["row"])
        for seed in range(options.seeds):
            truth, table = simulate(seed, options.spread)
            winner = search(tracker, data, table, seed)
            shares.append(len(calls) / table.size)
            losses.append(100 * (truth[table.mean(axis=1).argmax()] - truth[winner]))
            print(f"seed {seed}: {shares[-1]:.0%} of the calls, {losses[-1]:.2f} points lost", flush=True)
    print(f"Calls, against scoring everything: {np.mean(shares):.1%} ({min(shares):.0%} to {max(shares):.0%})")
    print(f"True score lost by the winner: {np.mean(losses):.2f} points (standard error {stats.sem(losses):.2f})")


if __name__ == "__main__":
    main()
