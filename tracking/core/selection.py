"""Correct the best of many trials for the luck that helped it win."""

from collections.abc import Hashable, Sequence

import numpy as np

from tracking.core.clusters import Floats, group_codes

_SPLITS = 400


def corrected_best(
    table: Sequence[Sequence[float]] | Floats, winner: int | None = None, groups: Sequence[Hashable] | None = None
) -> float | None:
    """Estimate the winner's score on fresh rows, from every trial's score (first index) on every row (second)."""
    scores = np.asarray(table, dtype=np.float64)
    if not scores.size or not np.isfinite(scores).all():
        return None
    means = scores.mean(axis=1)
    observed = float(means.max() if winner is None else means[winner])
    codes = group_codes(groups, scores.shape[1])
    draws = int(codes.max()) + 1
    if len(scores) == 1:
        return observed
    if draws < 2:
        return None
    held = (np.random.default_rng(0).random((_SPLITS, draws)).argsort(axis=1) < max(1, draws // 5))[:, codes]
    picks = (~held @ scores.T).argmax(axis=1)
    return min(observed, float((scores[picks] * held).sum() / held.sum()))
