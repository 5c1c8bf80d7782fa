"""How a comparison reads."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from tracking.core.documents import Block, Code, Heading, Table, plural, redacted, shorten
from tracking.core.results import Result
from tracking.core.views import answer, bare, fields, number, qualified_score, span

if TYPE_CHECKING:
    from tracking.comparing.comparison import Change, Comparison, Leaderboard, RowChange

_MOST_ROWS = 5
_MOST_DIFF_LINES = 12


def score_of(run: Result) -> str:
    return qualified_score(run.score, run.summary.coverage, run.is_selection_score, run.score_without_near)


def runs_table(runs: dict[str, Result]) -> Table:
    """Each run's score with its evidence."""
    lines = [
        [label, _title(run), score_of(run), run.program_record.hash[:8], str(run.dataset or ""), _metric(run)]
        for label, run in runs.items()
    ]
    return Table(["", "run", "score", "program", "data", "metric"], lines)


def comparison_view(comparison: "Comparison") -> list[Block]:
    blocks: list[Block] = [
        Heading(f"b against a: {comparison.verdict}"),
        runs_table({"a": comparison.a, "b": comparison.b}),
    ]
    for obstacle in comparison.obstacles:
        blocks += [obstacle.text, *([Code(obstacle.detail)] if obstacle.detail else [])]
    return [*blocks, *findings_view(comparison)]


def findings_view(comparison: "Comparison") -> list[Block]:
    """The statistics, the rows that changed, and what else differs."""
    blocks: list[Block] = [] if comparison.obstacles else [Heading("Paired by row"), changes_table(comparison)]
    blocks += [*remarks(comparison), *comparison.notes]
    blocks += _rows("Fixed", comparison.fixed) + _rows("Broken", comparison.broken)
    blocks += _rows("Other changes", [row for row in comparison.changed if row.a.passed == row.b.passed])
    if comparison.differences or comparison.prompt_diff:
        blocks += [Heading("What else differs"), *comparison.differences]
    return blocks + diff_view(comparison.prompt_diff)


def changes_table(comparison: "Comparison", sides: tuple[str, str] = ("a", "b")) -> Table:
    changes = [("score", comparison.score)]
    changes += [("  without near rows", comparison.without_near)] if comparison.without_near else []
    changes += [(f"  {_axis(name, change, comparison)}", change) for name, change in comparison.axes.items()]
    lines = [[name, number(change.a), number(change.b), *_statistics(change)] for name, change in changes]
    return Table(["", *sides, "change", "95% interval", "p", "verdict"], lines)


def diff_view(diff: str, most: int = _MOST_DIFF_LINES, width: int = 160) -> list[Block]:
    # Half a secret would no longer be recognised.
    lines = [line if len(line) <= width else line[: width - 1] + "…" for line in redacted(diff).splitlines()]
    more = [f"… and {plural(len(lines) - most, 'more line')}"] if len(lines) > most else []
    return [Code("\n".join(lines[:most] + more))] if lines else []


def leaderboard_view(board: "Leaderboard") -> list[Block]:
    first = board.comparisons[0].a
    entries = [(first, ["", "", "", "reference"], bool(board.ranking))]
    entries += [(each.b, _statistics(each.score), not each.obstacles) for each in board.comparisons]
    entries.sort(key=lambda entry: (not entry[2], -(entry[0].score or 0.0) * entry[2]))
    lines = [
        [str(place) if ranked else "", _title(run), score_of(run), _metric(run), *cells]
        for place, (run, cells, ranked) in enumerate(entries, 1)
    ]
    blocks: list[Block] = [
        Heading(f"{plural(len(board.comparisons), 'run')} against {_title(first)}, on {first.dataset}"),
        Table(["rank", "run", "score", "metric", "change", "95% interval", "p", "verdict"], lines),
        "The verdicts are corrected for the number of runs. The ranking is by score alone, and may be chance.",
    ]
    return blocks + list(dict.fromkeys(obstacle.text for each in board.comparisons for obstacle in each.obstacles))


def remarks(comparison: "Comparison") -> Iterator[str]:
    score = comparison.score
    if score.rows_needed:
        yield (
            f"{plural(score.rows, 'row')} can't tell this change from chance. If it is real, about "
            f"{score.rows_needed:,} would show it."
        )
    elif score.delta == 0:
        yield "The gains and losses cancel out." if comparison.changed else "No row's score changed."
    if len(comparison.axes) > 1 and not comparison.obstacles:
        yield "The axes' p-values and verdicts are corrected for their number; their intervals are not."
    if parts := comparison.attribution:
        yield (
            f"As logged, the scores differed by {parts.total:+.3f}: {parts.metric:+.3f} is due to the metric, and "
            f"{parts.program:+.3f} to the program."
        )


def _title(run: Result) -> str:
    return f"{shorten(run.name, 40)} ({run.run_id[:8]})"


def _metric(run: Result) -> str:
    return f"{run.metric.name} {run.metric.version}" if run.metric else ""


def _axis(name: str, change: "Change", comparison: "Comparison") -> str:
    notes = [] if change.higher_is_better else ["lower is better"]
    notes += [] if change.rows == comparison.score.rows else [plural(change.rows, "row")]
    return f"{name} ({', '.join(notes)})" if notes else name


def _statistics(change: "Change") -> list[str]:
    if change.p_value is None:
        return ["", "", "", change.verdict]
    p_value = "<0.001" if change.p_value < 0.001 else f"{change.p_value:.3f}"
    return [number(change.delta, "+"), span(change.interval, "+"), p_value, change.verdict]


def _rows(title: str, rows: Sequence["RowChange"]) -> list[Block]:
    lines = [
        [
            fields(bare(row.a.encoded_inputs), 60),
            fields(bare(row.a.encoded_gold), 30),
            answer(row.a, 30),
            answer(row.b, 30),
            f"{number(row.a.score)} -> {number(row.b.score)}",
        ]
        for row in rows[:_MOST_ROWS]
    ]
    more = [f"… and {len(rows) - _MOST_ROWS:,} more"] if len(rows) > _MOST_ROWS else []
    table = Table(["inputs", "gold", "a", "b", "score"], lines)
    return [Heading(f"{title}: {plural(len(rows), 'row')}"), table, *more] if rows else []
