"""How much of the winning trial's bias `corrected_best` removes. Exits 1 if a target setting keeps over half.

python benchmarks/winner_bias.py [--repeats 2000] [--seed 0]
"""

import argparse
import sys
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from tracking.core.clusters import Floats
from tracking.core.selection import corrected_best

SHAPES = ((10, 30), (30, 100), (50, 300))
# The share of a row's variance that is the same for every trial.
DIFFICULTY = 0.5

Rng = np.random.Generator


@dataclass(frozen=True)
class Setting:
    name: str
    skills: Callable[[Rng, int], Floats] = lambda rng, trials: np.zeros(trials)
    """Each trial's skill on the probit scale, where 0.1 is about 3.5 points of accuracy."""
    families: int = 0
    """Trials of one family share 80% of their luck, as variants of one prompt do."""
    group_size: int = 1
    binary: bool = True
    target: bool = True


SETTINGS = (
    Setting("equal trials"),
    Setting("slightly spread", lambda rng, trials: rng.normal(0, 0.1, trials)),
    Setting("widely spread", lambda rng, trials: rng.normal(0, 0.3, trials)),
    Setting("three correlated families", lambda rng, trials: rng.normal(0, 0.05, trials), families=3),
    Setting("a fifth of trials broken", lambda rng, trials: -1.5 * (np.arange(trials) < trials // 5)),
    Setting("continuous, slightly spread", lambda rng, trials: rng.normal(0, 0.1, trials), binary=False),
    Setting("equal, groups of 5", group_size=5),
    # There is almost no bias to remove here, so this shows the price of correcting.
    Setting("one clear winner", lambda rng, trials: 0.6 * (np.arange(trials) == 0), target=False),
)


def errors(setting: Setting, trials: int, rows: int, rng: Rng) -> tuple[float, float]:
    """The observed and the corrected score of one search's winner, less its true score."""
    skills = 0.5 + setting.skills(rng, trials)
    groups = np.arange(rows) // setting.group_size
    luck = rng.normal(size=(trials, rows))
    if setting.families:
        luck = (
            0.2**0.5 * luck + 0.8**0.5 * rng.normal(size=(setting.families, rows))[np.arange(trials) % setting.families]
        )
    if setting.group_size > 1:
        luck = 0.5**0.5 * (luck + rng.normal(size=(trials, rows))[:, groups])
    latent = skills[:, None] + DIFFICULTY**0.5 * rng.normal(size=rows) + (1 - DIFFICULTY) ** 0.5 * luck
    table = (latent > 0).astype(float) if setting.binary else special.ndtr(latent)
    winner = int(table.mean(axis=1).argmax())
    truth = special.ndtr(skills[winner] if setting.binary else skills[winner] / 2**0.5)
    return table[winner].mean() - truth, corrected_best(table, winner, groups.tolist()) - truth


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    rng = np.random.default_rng(args.seed)
    missed = 0
    print("| setting | trials × rows | bias before | bias after | bias removed | RMS error before | RMS error after |")
    print("| --- |" + " ---: |" * 6)
    for setting in SETTINGS:
        for trials, rows in SHAPES:
            results = np.array([errors(setting, trials, rows, rng) for _ in range(args.repeats)])
            (before, after), rms = results.mean(axis=0), np.sqrt((results**2).mean(axis=0))
            # Over-correction counts against the estimate just as remaining bias does.
            removed = 1 - abs(after / before)
            measurable = before > 3 * results[:, 0].std() / args.repeats**0.5
            missed += setting.target and removed < 0.5
            print(
                f"| {setting.name} | {trials} × {rows} | {before:+.3f} | {after:+.3f} "
                f"| {f'{removed:.0%}' if measurable else 'no bias'} | {rms[0]:.3f} | {rms[1]:.3f} |",
                flush=True,
            )
    print(f"\nTarget cells with less than half of the bias removed: {missed}")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
