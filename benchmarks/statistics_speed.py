"""Time per call of the statistics.

python benchmarks/statistics_speed.py
"""

import timeit
from functools import partial

import numpy as np

from tracking.core.selection import corrected_best
from tracking.core.statistics import mean_interval, paired_difference


def main() -> None:
    rng = np.random.default_rng(0)
    calls = {
        "`mean_interval`, 500 continuous scores": partial(mean_interval, rng.random(500).tolist()),
        "`paired_difference`, 500 rows": partial(paired_difference, *rng.random((2, 500)).tolist()),
        "`paired_difference`, 100,000 rows": partial(paired_difference, *rng.random((2, 100_000)).tolist()),
        "`corrected_best`, 50 trials × 300 rows": partial(corrected_best, rng.random((50, 300)).tolist()),
        "`corrected_best`, 500 trials × 1,000 rows": partial(corrected_best, rng.random((500, 1000)).tolist()),
    }
    print("| call | median ms |\n| --- | ---: |")
    for name, call in calls.items():
        print(f"| {name} | {1000 * np.median(timeit.repeat(call, number=1, repeat=31)):.2f} |")


if __name__ == "__main__":
    main()
