"""How a run and its rows read."""

from collections.abc import Iterator, Sequence
from typing import Any

from tracking.core.documents import Block, Code, Heading, Table, plural, redacted, shorten
from tracking.core.records import Interval, OptimizationSummary, Record, RowResult
from tracking.core.usage import Usage
from tracking.core.values import TYPE, Json

_MOST_ROWS = 20
_MOST_TRIALS = 5
_MOST_DIFF_LINES = 30


def number(value: float | None, sign: str = "") -> str:
    return "none" if value is None else f"{value:{sign}.3f}"


def span(interval: Interval | None, sign: str = "") -> str:
    return f"{number(interval[0], sign)} to {number(interval[1], sign)}" if interval else ""


def qualified_score(score: float | None, coverage: str, selection: bool, without_near: float | None = None) -> str:
    """A score with whatever makes it less than a held-out one."""
    notes = [coverage] if coverage != "full" else ["selection"] if selection else []
    notes += [] if without_near is None else [f"{number(without_near)} without near rows"]
    return number(score) + (f" ({', '.join(notes)})" if notes and score is not None else "")


def run_view(run_id: str, record: Record) -> list[Block]:
    summary, scores = record.summary, record.summary.scores
    blocks: list[Block] = [Heading(f"{summary.name} ({summary.kind}, {summary.status}, run {run_id})")]
    if scores:
        lines = [
            [
                "score",
                qualified_score(scores.score, summary.coverage, summary.counts.selection > 0),
                span(scores.interval),
            ]
        ]
        if scores.score_without_near is not None:
            lines.append(["  without near rows", number(scores.score_without_near), ""])
        lines += [
            [f"  {name}", number(value), span(scores.axis_intervals.get(name))] for name, value in scores.axes.items()
        ]
        blocks.append(Table(["", "value", "95% interval"], [*lines, ["pass rate", number(scores.pass_rate), ""]]))
    blocks += evidence(record)
    blocks += cautions(record)
    return blocks + (_optimization_view(summary.optimization) if summary.optimization else [])


def description(record: Record) -> Iterator[Block]:
    """A run for MLflow's page, which folds all but the first lines away and draws tables with no gaps."""
    summary, scores = record.summary, record.summary.scores
    if scores:
        score = qualified_score(scores.score, summary.coverage, summary.counts.selection > 0, scores.score_without_near)
        interval = f", 95% interval {span(scores.interval)}" if scores.interval else ""
        axes = [
            f"{shorten(name, 60)} {number(value)}"
            + (f" ({span(ends)})" if (ends := scores.axis_intervals.get(name)) else "")
            for name, value in scores.axes.items()
        ]
        yield (
            f"Score {score}{interval}. Pass rate {number(scores.pass_rate)}."
            + f" Axes: {', '.join(axes[:40])}." * bool(axes)
        )
    yield from (shorten(text, 1000) for text in cautions(record))
    yield from evidence(record)
    for block in _optimization_view(summary.optimization) if summary.optimization else ():
        yield Code("\n".join("  ".join(line).rstrip() for line in block.rows)) if isinstance(block, Table) else block


def evidence(record: Record) -> Iterator[str]:
    """Which program, which rows, which metric, and what it cost."""
    models = ", ".join(model["model"] for model in record.program.models)
    yield f"Program: {record.program.name} {record.program.hash[:8]}" + (f" on {models}" if models else "")
    if record.dataset:
        yield f"Data: {record.dataset}"
    if record.metric:
        yield f"Metric: {record.metric.name} {record.metric.version}"
    if record.summary.rescored_from:
        yield f"Re-scored from the run {record.summary.rescored_from}, with no program call."
    yield f"Used: {usage_of(record.summary.usage)}, {record.summary.seconds:.1f} s"


def usage_of(usage: Usage) -> str:
    cached = f" and {usage.cached_calls:,} from the cache" if usage.cached_calls else ""
    return f"{plural(usage.calls, 'model call')}{cached}, {usage.tokens:,} tokens" + (
        f", ${usage.cost:.4f}" if usage.cost else ""
    )


def cautions(record: Record) -> Iterator[str]:
    """Whatever a reader must know before trusting the score."""
    summary, counts = record.summary, record.summary.counts
    if summary.error:
        yield f"Error: {summary.error}"
    if counts.unscored:
        yield f"Incomplete: {counts.unscored:,} of {plural(counts.rows, 'row')} went unscored, so the run has no score."
    if counts.program_errors:
        yield f"The program failed on {plural(counts.program_errors, 'row')}, scored {summary.failure_score:g}."
    if summary.coverage == "train":
        reason = f" Allowed because: {summary.allow_train}" if summary.allow_train else ""
        yield f"This is a score on training rows, and says little about new ones.{reason}"
    elif counts.selection:
        yield f"This is a selection score: {counts.selection:,} of these rows helped to choose the program."
    if counts.near:
        yield f"Near a training row: {counts.near:,} of {plural(counts.rows, 'row')}."
    if summary.lineage is None:
        yield "Lineage unknown: the guard can't see inside this program, so it checked registered rows only."
    if record.metric and record.metric.unknown:
        yield f"The metric version does not cover: {'; '.join(record.metric.unknown)}."


def corrected(optimization: OptimizationSummary) -> Iterator[str]:
    if optimization.corrected_score is not None:
        yield (
            f"Corrected for picking the best trial, the score is about {number(optimization.corrected_score)}. "
            "That is an estimate from the same rows; only a test split settles it."
        )


def _optimization_view(optimization: OptimizationSummary) -> list[Block]:
    title = Heading(f"{optimization.optimizer}: {plural(len(optimization.trials), 'trial')}")
    blocks: list[Block] = [*corrected(optimization), title]
    scored = [trial for trial in optimization.trials if trial.score is not None]
    best = sorted(scored, key=lambda trial: (trial.coverage != "full", -(trial.score or 0)))[:_MOST_TRIALS]
    lines = [
        [
            t.name,
            qualified_score(t.score, t.coverage, True),
            t.run_id[:8],
            "returned" * (t.run_id == optimization.winner_run_id),
        ]
        for t in best
    ]
    blocks += [Table(["best trials", "score", "run", ""], lines)] if lines else []
    changes = [line[:160] for line in redacted(optimization.changes).splitlines()]
    more = [f"… and {len(changes) - _MOST_DIFF_LINES} more lines"] if len(changes) > _MOST_DIFF_LINES else []
    if not changes:
        return [*blocks, "The prompts are unchanged."]
    return [*blocks, Heading("What changed"), Code("\n".join(changes[:_MOST_DIFF_LINES] + more))]


def rows_view(rows: Sequence[RowResult], most: int = _MOST_ROWS) -> list[Block]:
    lines = [
        [
            fields(bare(row.encoded_inputs)),
            fields(bare(row.encoded_gold)),
            answer(row) if row.predicted else "",
            number(row.score),
            shorten(row.error or row.feedback or ""),
        ]
        for row in rows[:most]
    ]
    more = [f"… and {len(rows) - most:,} more"] if len(rows) > most else []
    return (
        [Table(["inputs", "gold", "prediction", "score", "feedback or error"], lines), *more] if rows else ["No rows."]
    )


def answer(row: RowResult, width: int = 80) -> str:
    """A row's prediction on one line, or else its error."""
    return fields(bare(row.encoded_prediction), width) if row.predicted else shorten(row.error, width)


def bare(encoded: Json) -> Json:
    """An encoded value without its types, for reading. Decoding it would need its classes, and might import DSPy."""
    if isinstance(encoded, list):
        return list(map(bare, encoded))
    if not isinstance(encoded, dict):
        return encoded
    if TYPE not in encoded:
        return {name: bare(value) for name, value in encoded.items()}
    if encoded[TYPE] in ("bytes", "image") or encoded.get("class") in ("Image", "Audio", "File"):
        return f"[{encoded.get('class', encoded[TYPE])}]".lower()
    value = bare(encoded["value"])
    wrapper = encoded.get("module", "").startswith("dspy.") and isinstance(value, dict) and len(value) == 1
    return next(iter(value.values())) if wrapper else value


def fields(values: Any, width: int = 80) -> str:
    """A row's inputs, gold or prediction on one line."""
    if not hasattr(values, "items"):
        return "" if values is None else shorten(values, width)
    items = list(values.items())
    return shorten(items[0][1] if len(items) == 1 else ", ".join(f"{name}: {value}" for name, value in items), width)
