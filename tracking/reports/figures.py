"""The report's plots. None of them puts scores of two metric versions on one line."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from tracking.core.documents import plural, shorten
from tracking.core.listings import when
from tracking.core.records import Interval, Summary
from tracking.core.results import Result
from tracking.core.views import number, qualified_score, span
from tracking.reports.charts import Figure, Mark, Point
from tracking.store.entries import Baseline
from tracking.store.trials import Brief

_MOST_BASELINES = 30
_TRIAL_SCORE = "selection score"


def ranked(optimization: Result, trials: Sequence[Brief]) -> list[Brief]:
    """The trials that were scored on the optimization's own rows, by its own metric."""
    ours = Brief.of(optimization)
    return [
        trial
        for trial in trials
        if trial.summary.scores
        and (trial.dataset_hash, trial.metric_version) == (ours.dataset_hash, ours.metric_version)
    ]


def _trial_point(optimization: Result, trial: Brief, x: float, whole: bool) -> Point:
    summary, outcome = trial.summary, optimization.summary.optimization
    assert summary.scores and outcome
    mark: Mark = "diamond" if trial.run_id == outcome.winner_run_id else "dot" if whole else "ring"
    score = qualified_score(summary.scores.score, summary.coverage, True, summary.scores.score_without_near)
    return Point(x, summary.scores.score, mark, f"{summary.name}: {score}")


def _trial_legend(optimization: Result, points: Sequence[Point]) -> dict[Mark, str]:
    rows = "training" if optimization.summary.coverage == "train" else "validation"
    names: dict[Mark, str] = {"diamond": "returned", "dot": f"all {rows} rows", "ring": "minibatch or training rows"}
    return {mark: name for mark, name in names.items() if any(point.mark == mark for point in points)}


def progress(optimization: Result, trials: Sequence[Brief]) -> Iterator[Figure]:
    whole, version = {trial.run_id for trial in ranked(optimization, trials)}, Brief.of(optimization).metric_version
    shown = [
        (_trial_point(optimization, trial, at, trial.run_id in whole), trial.run_id in whole)
        for at, trial in enumerate(trials, 1)
        if trial.summary.scores and trial.metric_version == version
    ]
    if not shown:
        return
    steps: list[tuple[float, float]] = []
    for point in (point for point, counts in shown if counts):
        best = steps[-1][1] if steps else point.y
        steps += [(point.x, best), (point.x, max(best, point.y))]
    caption = "The line is the best score so far." if steps else "No trial was scored on all the validation rows."
    if left := len(trials) - len(shown):
        caption += f" Left out for having no score by this metric version: {plural(left, 'trial')}."
    points = sorted((point for point, _ in shown), key=lambda point: point.mark == "diamond")
    legend = _trial_legend(optimization, points)
    yield Figure(
        "Progress over trials", caption, points, legend, "trials, in order", _TRIAL_SCORE, [steps] if steps else []
    )


def score_against_cost(optimization: Result, trials: Sequence[Brief]) -> Iterator[Figure]:
    """In dollars where every call was priced, else in tokens."""
    trials = ranked(optimization, trials)
    priced = all(trial.summary.usage.cost and not trial.summary.usage.cached_calls for trial in trials)
    points = [_trial_point(optimization, trial, _cost(trial.summary, priced), True) for trial in trials]
    if len(points) < 2 or not all(point.x for point in points):
        return
    front: list[tuple[float, float]] = []
    for point in sorted(points, key=lambda point: (point.x, -point.y)):
        front += [(point.x, point.y)] if not front or point.y > front[-1][1] else []
    points.sort(key=lambda point: point.mark == "diamond")
    caption = "The line joins the trials that no cheaper one beats. A judge's calls don't count."
    unit = "dollars per 1,000 rows" if priced else "tokens per row, cached ones included"
    yield Figure(
        "Score against cost", caption, points, _trial_legend(optimization, points), unit, _TRIAL_SCORE, [front]
    )


def _cost(summary: Summary, priced: bool) -> float:
    total, judge = (
        1000 * usage.known_cost if priced else usage.tokens + usage.cached_tokens
        for usage in (summary.usage, summary.judge_usage)
    )
    return (total - judge) / summary.counts.rows


def axes(runs: Mapping[str, Result]) -> Iterator[Figure]:
    """For one run or two, by their labels. Whatever leaves the range 0 to 1 gets a scale of its own."""
    marks: dict[str, Mark] = dict(zip(reversed(list(runs)), ("dot", "ring"), strict=False))
    lines: dict[str, dict[str, tuple[float, Interval | None]]] = {}
    for label, run in runs.items():
        if scores := run.summary.scores:
            lines.setdefault("score", {})[label] = scores.score, scores.interval
            for name, value in scores.axes.items():
                lower = run.metric and not run.metric.axis(name).higher_is_better
                lines.setdefault(f"{name} ↓" if lower else name, {})[label] = value, scores.axis_intervals.get(name)
    shares = [name for name, line in lines.items() if all(0 <= value <= 1 for value, _ in line.values())]
    for names in filter(None, [shares, *([name] for name in lines if name not in shares)]):
        nudges = {"dot": 7, "ring": -7} if len(runs) > 1 else {"dot": 0}
        points = [
            Point(value, at, marks[label], f"{name}, {label}: {number(value)} {span(ends)}", ends, nudges[marks[label]])
            for at, name in enumerate(reversed(names))
            for label, (value, ends) in lines[name].items()
        ]
        caption = "Each run's own 95% interval." + " Lower is better for ↓." * any("↓" in name for name in names)
        title = "Score and axes" if names is shares else shorten(names[0], 60)
        labels = [shorten(name.removesuffix(" ↓"), 18) + " ↓" * name.endswith(" ↓") for name in reversed(names)]
        legend = {marks[label]: label for label in runs}
        yield Figure(title, caption, points, legend, "", labels, height=70 + 48 * len(names))


def baselines(entries: Sequence[Baseline]) -> Iterator[Figure]:
    """A plot for each name, with the line broken wherever the metric version or the rows changed."""
    for name in dict.fromkeys(entry.name for entry in entries):
        moves = [entry for entry in entries if entry.name == name and entry.score is not None][-_MOST_BASELINES:]
        if len(moves) < 2:
            continue
        points = [
            Point(at, move.score or 0.0, "square", f"{when(move.time)}: {number(move.score)}, {move.metric_version}")
            for at, move in enumerate(moves)
        ]
        scales = [(move.metric_version, move.dataset_hash) for move in moves]
        stretches = [list(part) for _, part in itertools.groupby(range(len(moves)), scales.__getitem__)]
        breaks = {
            at: f"metric {shorten(scales[at][0], 14)}" if scales[at][0] != scales[at - 1][0] else "new rows"
            for at, *_ in stretches[1:]
        }
        every = 1 + (len(moves) - 1) // 6
        dates = [when(move.time)[5:10] if at % every == 0 else "" for at, move in enumerate(moves)]
        caption = (
            "Each time that it was set, in order."
            + " Scores on the two sides of a rule can't be compared." * bool(breaks)
        )
        lines = [[(points[at].x, points[at].y) for at in stretch] for stretch in stretches]
        crowded = dict.fromkeys(breaks, "") if len(breaks) > 2 else breaks
        yield Figure(f"Baseline {shorten(name, 40)} over time", caption, points, {}, dates, "score", lines, crowded)
