"""Comparing runs: find them, bring them to one metric version where possible, and warn where not."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, overload

from tracking.baselines.lookup import Reference, find, named, under_version
from tracking.comparing.comparison import Attribution, Comparison, Leaderboard
from tracking.comparing.pairing import compare_pair, leaderboard
from tracking.core.errors import ConfigError, MetricVersionWarning, warn
from tracking.core.results import Result
from tracking.store.experiment import Experiment

Scorer = Callable[..., Any]


@overload
def compare(experiment: Experiment, a: Reference, b: Reference, /, *, metric: Scorer | None = None) -> Comparison: ...
@overload
def compare(
    experiment: Experiment, a: Reference, b: Reference, c: Reference, /, *more: Reference, metric: Scorer | None = None
) -> Leaderboard: ...
def compare(experiment: Experiment, /, *runs: Reference, metric: Scorer | None = None) -> Comparison | Leaderboard:
    """Compare `b` with `a`, row by row. Given more runs, compare each with the first.

    Each is a result, a run id, a baseline's name or an exported baseline's file. Runs that differ in their metric
    version or their rows are `incomparable`, with a `MetricVersionWarning` or a `DatasetMismatchWarning`.

    Args:
        metric: The current metric. A run of another version is first re-scored from its stored predictions, and the
            change is split into the metric's part and the program's.
    """
    if len(runs) < 2:
        raise ConfigError("Give two or more runs to compare, as in compare(before, after) or compare(*runs).")
    comparisons = against_first(experiment, runs, metric)
    for obstacle in dict.fromkeys(obstacle for each in comparisons for obstacle in each.obstacles):
        warn(str(obstacle), obstacle.category)
    return comparisons[0] if len(runs) == 2 else leaderboard(comparisons)


def against_first(experiment: Experiment, runs: Sequence[Reference], metric: Scorer | None) -> list[Comparison]:
    logged = [find(experiment, run) for run in runs]
    if metric is None:
        return _paired(logged, _aligned(experiment, runs, logged))
    from tracking.rescoring import Rescorer

    rescorer = Rescorer(experiment, metric)
    # A judge costs money, so nothing is re-scored that could not be compared afterwards.
    hashes = [run.dataset and run.dataset.hash for run in logged]
    wanted = [answered(run) and own == hashes[0] for run, own in zip(logged, hashes, strict=True)]
    if not (wanted[0] and any(wanted[1:])):
        return _paired(logged, logged)

    def under(bring: Callable[[Result], Result]) -> list[Comparison]:
        return _paired(logged, [bring(run) if usable else run for run, usable in zip(logged, wanted, strict=True)])

    comparisons = under(rescorer.current)
    return under(rescorer.anew) if any(map(_drifted, comparisons)) else comparisons


def answered(run: Result) -> bool:
    """Whether re-scoring would give this run a held-out score."""
    whole = run.summary.coverage == "full" and bool(run.rows)
    return whole and all(row.predicted or row.score is not None for row in run.rows)


def _drifted(comparison: Comparison) -> bool:
    """Whether stored scores of one version disagree, so that only scoring again can tell."""
    first, second = comparison.a.metric, comparison.b.metric
    warned = any(obstacle.category is MetricVersionWarning for obstacle in comparison.obstacles)
    return bool(warned and first and second and first.version == second.version)


def _aligned(experiment: Experiment, runs: Sequence[Reference], logged: Sequence[Result]) -> Sequence[Result]:
    """A baseline's name stands for its predictions, under whichever version the other runs have."""
    pins = [named(experiment, run) for run in runs]
    for version in dict.fromkeys(run.metric.version for run in reversed(logged) if run.metric):
        found = [
            under_version(experiment, run, version, pin.time) if pin else run
            for run, pin in zip(logged, pins, strict=True)
        ]
        if len(aligned := [run for run in found if run and run.metric and run.metric.version == version]) == len(runs):
            return aligned
    return logged


def _paired(logged: Sequence[Result], scored: Sequence[Result]) -> list[Comparison]:
    comparisons = []
    for was, now in zip(logged[1:], scored[1:], strict=True):
        comparison = compare_pair(scored[0], now)
        swaps = [
            f"{side} stands for the run {old.run_id[:8]}, whose predictions it scores with the metric shown."
            for side, old, new in (("a", logged[0], scored[0]), ("b", was, now))
            if old.run_id != new.run_id
        ]
        if swaps:
            parts = _attribution(logged[0].score, was.score, comparison.delta)
            comparison = replace(comparison, notes=[*swaps, *comparison.notes], attribution=parts)
        comparisons.append(comparison)
    return comparisons


def _attribution(before: float | None, after: float | None, program: float | None) -> Attribution | None:
    if before is None or after is None or program is None:
        return None
    total = after - before
    return Attribution(total, 0.0 if math.isclose(total, program, abs_tol=1e-12) else total - program, program)
