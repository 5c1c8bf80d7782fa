"""Correct the best of many trials for the luck that helped it win."""

from collections.abc import Hashable, Sequence

import numpy as np

from tracking.core.clusters import Floats, group_codes

# Fewer folds choose on too few rows and over-correct; more folds give a noisier estimate.
_FOLDS = 4
_REPEATS = 50


def corrected_best(
    table: Sequence[Sequence[float]] | Floats, winner: int | None = None, groups: Sequence[Hashable] | None = None
) -> float | None:
    """Estimate the winning trial's score on fresh rows. `table[trial][row]` is a score, and higher is better.

    The choice is cross-validated: the best trial on some rows is scored on the others, with groups kept whole. The
    result is at least the trials' mean, but never exceeds the observed score of `winner`, an index into `table` that
    defaults to the best trial.
    None for an empty table, a score that is not finite, or a choice made on a single row or group.
    """
    if len({len(trial) for trial in table}) > 1:
        raise ValueError("The trials have different numbers of scores. Pass only trials scored on the same rows.")
    scores = np.asarray(table, dtype=np.float64)
    if not scores.size or not np.isfinite(scores).all():
        return None
    if winner is not None and not 0 <= winner < len(scores):
        raise ValueError(f"winner is {winner}, but the trials are numbered 0 to {len(scores) - 1}.")
    codes = group_codes(groups, scores.shape[1])
    means = scores.mean(axis=1)
    observed = float(means.max() if winner is None else means[winner])

    # A repeated candidate gets no second chance to be lucky, so it must not weigh more in a tie.
    distinct = np.array(list({trial.tobytes(): trial for trial in scores}.values()))
    if len(distinct) == 1:
        return observed
    if codes.max() == 0:
        return None
    totals = np.column_stack([np.bincount(codes, trial) for trial in distinct]).astype(np.float64)
    # Choosing the best is no worse than choosing blindly. Cross-validation says otherwise of trials that are right on
    # different rows, since the one that is ahead on some rows must be behind on the rest.
    return min(observed, max(_held_out_total(totals) / scores.shape[1], float(distinct.mean())))


def _held_out_total(totals: Floats) -> float:
    """Sum, over the groups (first index), the score of the trial that wins without that group's fold."""
    # A fixed order keeps the seeded folds independent of the order in which the rows came.
    totals = totals[np.lexsort(totals.round(9).T)]
    folds = min(_FOLDS, len(totals))
    fold_of = np.random.default_rng(0).permuted(np.tile(np.arange(len(totals)) % folds, (_REPEATS, 1)), axis=1)
    held = np.concatenate([fold_of == fold for fold in range(folds)]) @ totals
    rest = totals.sum(axis=0) - held
    best = rest >= rest.max(axis=1, keepdims=True) - 1e-12 * np.abs(totals).sum(axis=0).max()
    return float(np.average(held, axis=1, weights=best).sum()) / _REPEATS
