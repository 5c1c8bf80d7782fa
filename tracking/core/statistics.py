"""Intervals and tests for mean scores. docs/statistics.md gives the methods and their measured coverage."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from tracking.core.clusters import Floats, group_totals

Scores = Sequence[float] | Floats

_POWER = 0.8
# Scores that agree to this many digits differ by rounding alone, as 0.1 + 0.2 and 0.3 do.
_ROUNDING = 1e-12
# Draws this close, as a share of the scale, tie. It is coarser because subtracting scores magnifies their rounding.
_TIE = 1e-9
# A mean of discrete scores moves in steps, which lets a smooth test reject too often. The margin grows by this share
# of a step; benchmarks/exact_coverage.py shows the effect.
_CONTINUITY = 0.25


@dataclass(frozen=True)
class Difference:
    """How much higher `b` scores than `a` on the same rows."""

    delta: float
    """The mean of b - a."""
    interval: tuple[float, float] | None
    """None for a single row or group. Excludes 0 exactly when `p_value` is under 1 - confidence."""
    p_value: float
    """Two-sided, against no difference."""
    rows_needed: int | None
    """About how many rows in all would detect `delta` four times in five. None when `delta` is 0."""


def mean_interval(
    values: Scores, groups: Sequence[Hashable] | None = None, confidence: float = 0.95
) -> tuple[float, float] | None:
    """A confidence interval for the mean score. Rows with the same label in `groups` count as one draw.

    None when the rows say nothing about the spread: no rows, a single group, a score that is not finite, a single
    score other than 0 or 1, or a constant outside 0 to 1.
    """
    alpha = _alpha(confidence)
    scores = _column(values)
    if not len(scores) or not np.isfinite(scores).all():
        return None
    totals, sizes = group_totals(scores, groups)
    low, high = float(scores.min()), float(scores.max())
    if len(sizes) == len(scores) and ((scores == 0) | (scores == 1)).all():
        return _wilson(float(scores.mean()), len(scores), alpha)
    unit_scale = low >= 0 and high <= 1
    if len(sizes) < 2 or (low == high and not unit_scale):
        return None
    lower, upper = _Sample.of(totals, sizes, (0.0, 1.0) if unit_scale else (low, high)).interval(alpha)
    return max(lower, 0.0) if low >= 0 else lower, min(upper, 1.0) if unit_scale else upper


def paired_difference(
    a: Scores, b: Scores, groups: Sequence[Hashable] | None = None, confidence: float = 0.95
) -> Difference:
    """Compare two lists of scores row by row. Rows with the same label in `groups` count as one draw."""
    alpha = _alpha(confidence)
    before, after = _column(a), _column(b)
    if len(before) != len(after) or not len(before):
        raise ValueError(f"Got {len(before)} and {len(after)} scores. Pass both scores for each of one or more rows.")
    both = np.stack([before, after])
    if not np.isfinite(both).all():
        raise ValueError("A score is NaN or infinite. Leave unscored rows out of both lists.")

    changes = after - before
    noise = np.abs(both).max(axis=0) * _ROUNDING
    changes[np.abs(changes) <= noise] = 0
    totals, sizes = group_totals(changes, groups)
    totals[np.abs(totals) <= noise.max() * (sizes > 1)] = 0
    total = math.fsum(totals)
    delta = total / len(changes) if abs(total) > _ROUNDING * math.fsum(np.abs(totals)) else 0.0
    changed = int(np.count_nonzero(totals))
    if len(sizes) < 2:
        return Difference(delta, None, 1.0, _rows_needed(len(changes), changed, 0.0, alpha) if delta else None)

    # The fewer rows changed, the less their size says about the next change, which could span the whole scale.
    largest = float(np.abs(totals / sizes).max())
    span = float(np.ptp(both)) if np.ptp(both) > noise.max() else float(np.abs(both).max()) or 1.0
    reach = largest + (span - largest) * 0.5**changed
    sample = _Sample.of(totals, sizes, (-reach, reach))
    lower, upper = sample.interval(alpha)
    p_value = sample.p_value() if delta else 1.0
    # The continuity correction fades as rows are added, so projecting it forward would ask for too many.
    projected = replace(sample, continuity=0.0).p_value()
    rows_needed = _rows_needed(len(changes), changed, projected, alpha) if delta else None

    # Between equal programs each change is a coin toss, and no evidence beats all of them landing the same way.
    p_value = min(1.0, max(p_value, 2.0 ** (1 - changed)))
    if p_value >= alpha:
        lower, upper = min(lower, 0.0), max(upper, 0.0)
    if both.min() >= 0 and both.max() <= 1:
        lower, upper = max(lower, -1.0), min(upper, 1.0)
    return Difference(delta, (lower, upper), p_value, rows_needed)


def holm(p_values: Scores) -> list[float]:
    """Holm's adjusted p-values, in the order given."""
    raw = _column(p_values)
    if not ((raw >= 0) & (raw <= 1)).all():
        raise ValueError(f"P-values must be between 0 and 1, got {raw.tolist()}.")
    order = np.argsort(raw)
    adjusted = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return np.minimum(adjusted, 1.0).tolist()


@dataclass(frozen=True)
class _Sample:
    """Two or more independent draws (rows or groups). A mean is ruled out only if t and score tests both reject it."""

    mean: float
    residuals: Floats
    standard_error: float
    draws: float
    """Kish's effective number: lower than the count when groups differ in size."""
    below: float
    above: float
    """How far below and above the mean an unseen draw may lie."""
    continuity: float

    @property
    def freedom(self) -> float:
        return max(self.draws - 1, 1.0)

    @classmethod
    def of(cls, totals: Floats, sizes: Floats, limits: tuple[float, float]) -> "_Sample":
        count, rows = len(sizes), float(sizes.sum())
        mean = math.fsum(totals) / rows
        shares = sizes / rows
        # A large group pulls the mean towards itself, which hides part of its residual (the CR2 correction).
        errors = np.sort((totals - sizes * mean) / rows / np.sqrt(1 - shares))
        residuals = np.sort((totals - sizes * mean) * (count / rows))
        draws = rows**2 / float(sizes @ sizes)

        # Where draws tie, the spread comes from rare exceptions that a sample can miss altogether. So the more they
        # tie, the further towards the limits of the scale an unseen draw is allowed to lie.
        means = totals / sizes
        resolution = max(map(abs, limits)) * _TIE or 1.0
        levels, repeats = np.unique(np.round(means / resolution), return_counts=True)
        tied = float(repeats @ (repeats - 1)) / (count * (count - 1))
        below = (1 - tied) * (mean - float(means.min())) + tied * (mean - limits[0])
        above = (1 - tied) * (float(means.max()) - mean) + tied * (limits[1] - mean)
        step = float(np.diff(levels).min()) * resolution / count if len(levels) > 1 else 0.0
        return cls(mean, residuals, math.sqrt(errors @ errors), draws, below, above, _CONTINUITY * step)

    def interval(self, alpha: float) -> tuple[float, float]:
        student = -float(special.stdtrit(self.freedom, alpha / 2)) * self.standard_error
        z2 = float(special.ndtri(alpha / 2)) ** 2
        unseen = z2 / (self.draws + z2)
        down = max(student, unseen * self.below, _score_margin(self.residuals, z2))
        up = max(student, unseen * self.above, _score_margin(-self.residuals, z2))
        return self.mean - down - self.continuity, self.mean + up + self.continuity

    def p_value(self) -> float:
        """The alpha at which `interval` reaches 0."""
        distance = abs(self.mean) - self.continuity
        if distance <= 0:
            return 1.0
        residuals, room = (self.residuals, self.below) if self.mean > 0 else (-self.residuals, self.above)
        t = distance / self.standard_error if self.standard_error else math.inf
        z2 = _score_statistic(residuals, distance)
        if room > distance:
            z2 = min(z2, self.draws * distance / (room - distance))
        return 2 * max(float(special.stdtr(self.freedom, -t)), float(special.ndtr(-math.sqrt(z2))))


def _score_margin(residuals: Floats, z2: float) -> float:
    """How far below the sample mean the score statistic reaches `z2`."""
    depth = -float(residuals.min())
    if depth <= 0 or residuals.max() <= 0:
        return 0.0
    c = z2 / len(residuals)
    return depth * c / (1 + c) / _solve_weights(residuals / depth, 1 + c)


def _score_statistic(residuals: Floats, distance: float) -> float:
    """The squared score statistic for a true mean `distance` below the sample mean."""
    depth = -float(residuals.min()) - distance
    if depth <= 0:
        return math.inf
    return len(residuals) * distance * _solve_weights((residuals + distance) / depth, 1.0) / depth


def _solve_weights(x: Floats, target: float) -> float:
    """The largest t in [0, 1) at which the weights 1 / (1 + t x) average `target`, where min(x) is -1."""
    # The average is convex in t, so Newton's method descends to the root from any point above it, such as this one.
    t = 1 - 1 / (len(x) * target)
    for _ in range(100):
        weights = 1 / (1 + t * x)
        excess = float(weights.sum()) - len(x) * target
        slope = -float((weights * weights) @ x)
        if excess <= 0 or slope <= 0:
            break
        step = excess / slope
        t -= step
        if step < 1e-13:
            break
    return max(t, 0.0)


def _wilson(rate: float, rows: int, alpha: float) -> tuple[float, float]:
    c = float(special.ndtri(alpha / 2)) ** 2 / rows
    centre = (rate + c / 2) / (1 + c)
    margin = math.sqrt(c * rate * (1 - rate) + c * c / 4) / (1 + c)
    return centre - margin if rate > 0 else 0.0, centre + margin if rate < 1 else 1.0


def _rows_needed(rows: int, changed: int, p_value: float, alpha: float) -> int:
    # A squared test statistic grows in step with the rows, and cannot outgrow the number of draws that changed.
    reached = min(max(float(special.ndtri(p_value / 2)) ** 2, 1e-12), changed)
    wanted = float(special.ndtri(_POWER) - special.ndtri(alpha / 2)) ** 2
    return math.ceil(rows * wanted / reached)


def _alpha(confidence: float) -> float:
    if not 0 < confidence < 1:
        raise ValueError(f"confidence must be between 0 and 1, such as 0.95; got {confidence}.")
    return round(1 - confidence, 15)


def _column(values: Scores) -> Floats:
    column = np.asarray(values, dtype=np.float64)
    if column.ndim != 1:
        raise ValueError(f"Expected a flat list of numbers, got an array of shape {column.shape}.")
    return column
