"""The worst case for pass/fail scores, from every possible outcome rather than from a simulation.

python benchmarks/exact_coverage.py
"""

import numpy as np
from scipy import stats

from tracking.core.statistics import mean_interval, paired_difference

# Rates of fixed and of broken rows: 0 to 50% in steps of half a point.
RATES = np.arange(101) / 200


def paired(rows: int) -> tuple[np.ndarray, np.ndarray]:
    """Coverage at every pair of rates, and the chance of a verdict at every equal pair."""
    counts = np.array([(f, b, rows - f - b) for f in range(rows + 1) for b in range(rows + 1 - f)])
    low, high = np.array(
        [paired_difference(np.repeat([0, 1, 1], c), np.repeat([1, 0, 1], c)).interval for c in counts]
    ).T
    coverage = np.zeros((len(RATES), len(RATES)))
    for i, fixed in enumerate(RATES):
        for j, broken in enumerate(RATES[: i + 1]):
            chance = stats.multinomial.pmf(counts, rows, [fixed, broken, 1 - fixed - broken])
            coverage[i, j] = coverage[j, i] = chance @ ((low <= fixed - broken) & (fixed - broken <= high))
    return coverage, 1 - coverage.diagonal()


def single(rows: int) -> np.ndarray:
    """Coverage of one run's interval at pass rates from 50% to 99.5%; lower rates mirror them."""
    passed, rates = np.arange(rows + 1), 0.5 + RATES[:-1, None]
    low, high = np.array([mean_interval(np.arange(rows) < count) for count in passed]).T
    return (stats.binom.pmf(passed, rows, rates) * ((low <= rates) & (rates <= high))).sum(axis=1)


def main() -> None:
    print("| rows | difference: mean coverage | lowest | most false verdicts | one score: mean coverage | lowest |")
    print("|" + " ---: |" * 6)
    for rows in (20, 30, 50, 100):
        (coverage, false_verdicts), one = paired(rows), single(rows)
        figures = (coverage.mean(), coverage.min(), false_verdicts.max(), one.mean(), one.min())
        print(f"| {rows} | " + " | ".join(f"{figure:.1%}" for figure in figures) + " |", flush=True)


if __name__ == "__main__":
    main()
