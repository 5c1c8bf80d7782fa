"""Coverage, width and power of the 95% intervals, beside the BCa bootstrap. Exits 1 if a target is missed.

python benchmarks/intervals.py [--repeats 4000] [--seed 0]
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from tracking.core.clusters import Floats
from tracking.core.statistics import mean_interval, paired_difference

SIZES = (20, 30, 100, 500)
RESAMPLES = 2000

Rng = np.random.Generator
Shape = tuple[int, int]
Pair = tuple[Floats, Floats]
Draw = Callable[[Rng, Shape, np.ndarray], Pair]


@dataclass(frozen=True)
class Setting:
    name: str
    draw: Draw
    """Scores of programs a and b, repeats by rows, given each row's group."""
    groups: Callable[[int], np.ndarray] | None = None


def flips(fixed: float, broken: float, passing: float = 0.6, whole_groups: bool = False) -> Draw:
    def draw(rng: Rng, shape: Shape, groups: np.ndarray) -> Pair:
        u = rng.random(shape)[:, groups] if whole_groups else rng.random(shape)
        a = (u >= fixed) & (u < fixed + passing)
        b = (u < fixed + passing) & ~((u >= fixed) & (u < fixed + broken))
        return a.astype(float), b.astype(float)

    return draw


def graded(gain: float, group_effect: float = 0.0, binary: bool = False) -> Draw:
    """Rows vary in difficulty; `group_effect` is how much a program's skill varies between groups."""

    def draw(rng: Rng, shape: Shape, groups: np.ndarray) -> Pair:
        ease = rng.normal(0.5, 1, shape)
        a, b = (
            ease + skill + rng.normal(0, 0.7, shape) + rng.normal(0, group_effect, shape)[:, groups]
            for skill in (0, gain)
        )
        return ((a > 0).astype(float), (b > 0).astype(float)) if binary else (special.expit(a), special.expit(b))

    return draw


def latency(rng: Rng, shape: Shape, groups: np.ndarray) -> Pair:
    length = rng.lognormal(6, 0.6, shape)
    return length * rng.lognormal(0, 0.4, shape), length * rng.lognormal(0.25, 0.4, shape)


def near_ceiling(rng: Rng, shape: Shape, groups: np.ndarray) -> Pair:
    return rng.beta(4, 0.6, shape), rng.beta(8, 0.5, shape)


def partial_credit(rng: Rng, shape: Shape, groups: np.ndarray) -> Pair:
    a = rng.choice(5, shape, p=(0.1, 0.1, 0.2, 0.2, 0.4)) / 4
    redone = rng.choice(5, shape, p=(0.05, 0.05, 0.05, 0.15, 0.7)) / 4
    return a, np.where(rng.random(shape) < 0.15, redone, a)


def rare_collapse(rng: Rng, shape: Shape, groups: np.ndarray) -> Pair:
    a = rng.uniform(0.6, 0.9, shape)
    return a, np.where(rng.random(shape) < 0.05, 0, a + rng.normal(0.02, 0.02, shape))


def fives(rows: int) -> np.ndarray:
    return np.arange(rows) // 5


def pairs(rows: int) -> np.ndarray:
    return np.arange(rows) // 2


def eight_unequal(rows: int) -> np.ndarray:
    shares = np.array([0.35, 0.2, 0.15, 0.1, 0.05, 0.05, 0.05, 0.05])
    return np.searchsorted(shares.cumsum(), (np.arange(rows) + 0.5) / rows)


TARGETS = (
    Setting("binary, 20% fixed, 10% broken", flips(0.2, 0.1)),
    Setting("binary, 30% fixed, 5% broken", flips(0.3, 0.05)),
    Setting("rare, 6% fixed, 2% broken", flips(0.06, 0.02)),
    Setting("rare, 3% fixed, none broken", flips(0.03, 0, passing=0.9)),
    Setting("continuous", graded(0.4)),
    Setting("binary, groups of 5", graded(0.6, 0.6, binary=True), fives),
    Setting("continuous, groups of 5", graded(0.4, 0.4), fives),
    Setting("rare, pairs flip together", flips(0.06, 0.02, whole_groups=True), pairs),
)
HARDER = (
    Setting("log-normal latency", latency),
    Setting("skewed, near the ceiling", near_ceiling),
    Setting("partial credit, mostly tied", partial_credit),
    Setting("binary, 8 unequal groups", graded(0.6, 0.6, binary=True), eight_unequal),
    Setting("continuous, 8 unequal groups", graded(0.4, 0.4), eight_unequal),
    Setting("small gains, 5% collapse to 0", rare_collapse),
)


def bca(changes: Floats, rng: Rng) -> Floats:
    """The BCa interval of each row's mean. SciPy's is too slow to call this often; a test checks that they agree."""
    rows = changes.shape[1]
    resampled = np.sort(changes @ rng.multinomial(rows, np.full(rows, 1 / rows), RESAMPLES).T / rows)
    mean = changes.mean(axis=1, keepdims=True)
    bias = special.ndtri(((resampled < mean).mean(axis=1) + (resampled <= mean).mean(axis=1)) / 2)
    residuals = changes - mean
    # With no spread BCa is undefined, and every resample gives the same mean.
    acceleration = (residuals**3).sum(axis=1) / (6 * np.maximum((residuals**2).sum(axis=1), 1e-30) ** 1.5)
    z = bias[:, None] + special.ndtri([0.025, 0.975])
    levels = special.ndtr(bias[:, None] + z / (1 - acceleration[:, None] * z))
    return np.take_along_axis(resampled, np.rint(levels * (RESAMPLES - 1)).astype(int), axis=1)


def true_means(setting: Setting, rng: Rng) -> tuple[float, float]:
    """The mean of b and of b - a over four million rows. No setting's mean depends on the grouping."""
    a, b = setting.draw(rng, (4000, 1000), np.arange(1000))
    return float(b.mean()), float((b - a).mean())


def coverage(intervals: Floats, truth: float) -> float:
    return float(((intervals[:, 0] <= truth) & (truth <= intervals[:, 1])).mean())


def width(intervals: Floats) -> float:
    return float(np.diff(intervals).mean())


def power(intervals: Floats, truth: float) -> float:
    return float((intervals * np.sign(truth) > 0).all(axis=1).mean())


def measure(setting: Setting, rows: int, repeats: int, truths: tuple[float, float], rng: Rng) -> dict[str, float]:
    score, delta = truths
    codes = setting.groups(rows) if setting.groups else np.arange(rows)
    groups = codes.tolist() if setting.groups else None
    a, b = setting.draw(rng, (repeats, rows), codes)
    # Swapping the programs at random in each group makes them equal and keeps the setting's ties and tails.
    swap = (rng.random(a.shape) < 0.5)[:, codes]
    equal_a, equal_b = np.where(swap, b, a), np.where(swap, a, b)

    def intervals(first: Floats, second: Floats) -> Floats:
        return np.array([paired_difference(x, y, groups).interval for x, y in zip(first, second, strict=True)])

    ours, theirs = intervals(a, b), bca(b - a, rng)
    return {
        "coverage": coverage(ours, delta),
        "BCa coverage": coverage(theirs, delta),
        "width": width(ours),
        "BCa width": width(theirs),
        "power": power(ours, delta),
        "BCa power": power(theirs, delta),
        "false verdicts": 1 - coverage(intervals(equal_a, equal_b), 0),
        "BCa false verdicts": 1 - coverage(bca(equal_b - equal_a, rng), 0),
        "one score's coverage": coverage(np.array([mean_interval(y, groups) for y in b]), score),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=4000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    false_limit = 0.05 + 2.5 * (0.05 * 0.95 / args.repeats) ** 0.5
    missed = []
    for title, settings in (("Target settings", TARGETS), ("Harder settings", HARDER)):
        print(f"\n{title}, with BCa in brackets\n")
        print("| setting | rows | coverage % | width | power % | false verdicts % | one score's coverage % |")
        print("| --- |" + " ---: |" * 6)
        for setting in settings:
            truths = true_means(setting, rng)
            for rows in SIZES:
                cell = measure(setting, rows, args.repeats, truths, rng)
                columns = [
                    f"{cell[key]:.3g} ({cell['BCa ' + key]:.3g})"
                    if key == "width"
                    else f"{100 * cell[key]:.1f} ({100 * cell['BCa ' + key]:.1f})"
                    for key in ("coverage", "width", "power", "false verdicts")
                ]
                single = 100 * cell["one score's coverage"]
                print(f"| {setting.name} | {rows} | {' | '.join(columns)} | {single:.1f} |", flush=True)
                if cell["coverage"] < 0.93 or cell["false verdicts"] > false_limit:
                    missed.append((setting, rows))
    print(f"\nCells under 93% coverage or over {false_limit:.1%} false verdicts: {len(missed)}")
    for setting, rows in missed:
        print(f"- {setting.name}, {rows} rows")
    return int(any(setting in TARGETS for setting, _ in missed))


if __name__ == "__main__":
    sys.exit(main())
