"""Comparing results row by row. Nothing here warns or writes."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import fsum
from typing import Any

from tracking.comparing.comparison import Change, Comparison, Leaderboard, Obstacle, RowChange
from tracking.comparing.obstacles import drift, obstacles, repeated_answers
from tracking.core.changes import changed_settings, program_changes
from tracking.core.documents import plural
from tracking.core.results import Result
from tracking.core.statistics import holm, paired_difference

_ROUNDING = 1e-12


def compare_pair(a: Result, b: Result) -> Comparison:
    """`b` against `a`."""
    if found := list(obstacles(a, b)):
        return _incomparable(a, b, found)
    assert a.metric
    theirs = {row.id: row for row in b.rows}
    pairs = [RowChange(row, theirs[row.id]) for row in a.rows]
    names = dict.fromkeys(name for pair in pairs for name in pair.a.axes if name in pair.b.axes)
    score = _measure(pairs)
    axes = _corrected([_measure(pairs, name, a.metric.axis(name).higher_is_better) for name in names])

    repeated = repeated_answers(pairs, a.metric)
    if unsteady := sum(map(_differs, repeated)):
        # Where no other row differs, any significant change is the metric's doing.
        witnesses = [score, *axes] if unsteady == sum(map(_differs, pairs)) else [_measure(repeated)]
        if any(change.significant for change in witnesses):
            return _incomparable(a, b, [drift(a.metric, unsteady)])

    apart = [pair for pair in pairs if not (pair.a.near or pair.b.near)]
    changed = [pair for pair in pairs if abs(pair.delta) > _ROUNDING or pair.a.passed != pair.b.passed]
    return replace(
        _described(a, b, _judge(score, a, b)),
        axes={name: _judge(change, a, b) for name, change in zip(names, axes, strict=True)},
        without_near=_judge(_measure(apart), a, b) if 0 < len(apart) < len(pairs) else None,
        changed=sorted(changed, key=lambda pair: -abs(pair.delta)),
        notes=list(_notes(a, b, len(pairs) - len(apart), unsteady)),
    )


def leaderboard(comparisons: Sequence[Comparison]) -> Leaderboard:
    """These comparisons with one run, each verdict corrected for their number."""
    scores = iter(_corrected([each.score for each in comparisons if not each.obstacles]))
    return Leaderboard(
        [each if each.obstacles else replace(each, score=_judge(next(scores), each.a, each.b)) for each in comparisons]
    )


def _differs(pair: RowChange) -> bool:
    axes = [value - pair.b.axes[name] for name, value in pair.a.axes.items() if name in pair.b.axes]
    return any(abs(change) > _ROUNDING for change in (pair.delta, *axes))


def _measure(pairs: Sequence[RowChange], axis: str | None = None, higher_is_better: bool = True) -> Change:
    """The change of the score, or of an axis on the rows that have it in both runs."""
    pairs = [pair for pair in pairs if axis is None or (axis in pair.a.axes and axis in pair.b.axes)]
    before, after = (
        [row.score or 0.0 if axis is None else row.axes[axis] for row in rows]
        for rows in ([pair.a for pair in pairs], [pair.b for pair in pairs])
    )
    found = paired_difference(before, after, list(map(_draw, pairs)))
    rows = len(pairs)
    means = fsum(before) / rows, fsum(after) / rows
    return Change(
        "inconclusive", *means, found.delta, found.interval, found.p_value, rows, found.rows_needed, higher_is_better
    )


def _draw(pair: RowChange) -> str:
    """Its group, or else the row with all its copies: asking one question twice is no second piece of evidence.

    Either run may predate the registration that named the groups.
    """
    return pair.b.group or pair.a.group or pair.id.partition("-")[0]


def _corrected(changes: Sequence[Change]) -> list[Change]:
    adjusted = holm([change.p_value or 0.0 for change in changes])
    return [replace(change, p_value=p_value) for change, p_value in zip(changes, adjusted, strict=True)]


def _judge(change: Change, a: Result, b: Result) -> Change:
    """Rows that helped to choose a program flatter it, so it can't win on them, on whichever side it stands."""
    if not change.significant:
        return replace(change, verdict="inconclusive")
    if (a if change.drop > 0 else b).is_selection_score:
        return replace(change, verdict="inconclusive", rows_needed=None)
    return replace(change, verdict="worse" if change.drop > 0 else "better", rows_needed=None)


def _incomparable(a: Result, b: Result, found: Sequence[Obstacle]) -> Comparison:
    axes = {name: Change("incomparable", a.axes.get(name), b.axes.get(name)) for name in {**a.axes, **b.axes}}
    return replace(_described(a, b, Change("incomparable", a.score, b.score)), axes=axes, obstacles=found)


def _described(a: Result, b: Result, score: Change) -> Comparison:
    old, new = a.program_record, b.program_record
    differences = list(changed_settings(_settings(a), _settings(b)))
    if not differences and old.hash == new.hash and old.behaviour != new.behaviour:
        differences.append("the program's code or attributes")
    return Comparison(a, b, score, differences=differences, prompt_diff=program_changes(old, new))


def _settings(run: Result) -> dict[str, Any]:
    program, summary = run.program_record, run.summary
    settings: dict[str, Any] = {"program": program.name, "adapter": program.adapter or "default"}
    for number, model in enumerate(program.models, 1):
        label = "model" if number == 1 else f"model {number}"
        settings |= {label if name == "model" else f"{label}.{name}": value for name, value in model.items()}
    settings |= {f"choice {name}": json.dumps(value, ensure_ascii=False) for name, value in summary.choices.items()}
    settings |= {f"{name} cache": used for name, used in summary.cache.items() if name == "model"}
    return settings | {"failure_score": summary.failure_score} | summary.libraries


def _notes(a: Result, b: Result, near: int, unsteady: int) -> Iterator[str]:
    for side, run in (("a", a), ("b", b)):
        counts = run.summary.counts
        if counts.selection:
            yield (
                f"{side} has a selection score: {counts.selection:,} of these rows helped to choose that program, so "
                "it can't win on them. Compare on test rows."
            )
        if counts.program_errors:
            yield f"{side} failed on {plural(counts.program_errors, 'row')}, scored {run.summary.failure_score:g}."
        if run.summary.lineage is None:
            yield f"{side} has an unknown lineage: the guard can't see inside that program."
    if near:
        yield f"Near a training row: {near:,} of {plural(a.summary.counts.rows, 'row')}."
    if unsteady:
        yield f"The metric is not repeatable: it scored the same prediction differently on {plural(unsteady, 'row')}."
    if a.metric and a.metric.unknown:
        yield f"The metric version does not cover: {'; '.join(a.metric.unknown)}."
