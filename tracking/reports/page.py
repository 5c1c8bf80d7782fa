"""What a report says, from what was gathered for it."""

import difflib
import functools
import html
import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from tracking.comparing.comparison import Comparison
from tracking.comparing.views import findings_view, runs_table, score_of
from tracking.core.documents import Block, Heading, Table, plural, shorten
from tracking.core.listings import when
from tracking.core.records import Record, RowResult
from tracking.core.results import Result
from tracking.core.views import answer, bare, cautions, corrected, evidence, fields, number, qualified_score, span
from tracking.reports import figures
from tracking.reports.charts import Figure
from tracking.store.trials import Brief

if TYPE_CHECKING:
    from tracking.baselines.table import History
    from tracking.core.findings import Audit, Case, Finding

_BEST_TRIALS = 10
_CELL = 400
_LONGEST_DIFF = 100_000


class Line(NamedTuple):
    """A row of the table. `sides` holds each run's prediction and score."""

    kind: str
    inputs: str
    gold: str
    sides: list[tuple[str, str]]
    feedback: str


@dataclass(frozen=True)
class Page:
    """A report on `run`, which is b of `comparison`. `reference` says what a is.

    `room` is how many bytes of text the table of rows may hold.
    """

    run: Result
    comparison: Comparison | None = None
    reference: str = ""
    optimization: Result | None = None
    trials: Sequence[Brief] = ()
    experiment: str = ""
    history: "History | None" = None
    audit: "Audit | None" = None
    room: int = 1_000_000

    @property
    def paired(self) -> Comparison | None:
        return self.comparison if self.comparison and not self.comparison.obstacles else None

    @property
    def verdict(self) -> str | None:
        return self.comparison.verdict if self.comparison else None

    @property
    def headline(self) -> str:
        if self.run.score is None:
            return "No score"
        if self.run is self.optimization and self.verdict != "worse":
            return "Not yet tested"
        return self.verdict.capitalize() if self.verdict else f"Score {score_of(self.run)}"

    @property
    def byline(self) -> str:
        run = self.run
        metric = f"metric {run.metric.name} {run.metric.version}" if run.metric else ""
        return " · ".join(filter(None, [self.experiment, when(run.summary.started), f"run {run.run_id[:8]}", metric]))

    def lead(self) -> Iterator[str]:
        run, paired = self.run, self.paired
        models = ", ".join(dict.fromkeys(model["model"] for model in run.program_record.models))
        subject = f"The program from {run.name}" if run is self.optimization else f"“{shorten(run.name)}”"
        if run.score is None:
            yield f"{subject} has no score ({run.status})."
            return
        interval = f", 95% interval {span(run.interval)}," if run.interval and not paired else ""
        yield f"{subject} scores {score_of(run)}{interval} on {run.dataset}" + (f", with {models}." if models else ".")
        if paired:
            interval = f" (95% interval {span(paired.interval, '+')})" if paired.interval else ""
            yield f"That is {number(paired.delta, '+')}{interval} against {self.reference}, at {score_of(paired.a)}."
        elif self.comparison:
            yield f"It can't be compared with {self.reference}."
        if run is self.optimization:
            yield "Only an evaluation on the test split can show that it is better; `tracking report` then has it."

    @functools.cached_property
    def warnings(self) -> list[str]:
        found = [obstacle.text for obstacle in self.comparison.obstacles] if self.comparison else []
        found += cautions(_record(self.run))
        if paired := self.paired:
            theirs = [text for text in cautions(_record(paired.a)) if text not in found]
            found += [f"About {self.reference}: {text}" for text in theirs]
            found += [note for note in paired.notes if note.startswith("The metric is not repeatable")]
        if self.optimization and self.optimization is not self.run and self.optimization.summary.error:
            found.append(f"The optimization failed: {self.optimization.summary.error}")
        if self.history and self.history.gaps:
            versions = ", ".join(self.history.versions)
            found.append(f"The baselines span the metric versions {versions}, whose scores can't be compared.")
        for finding in self.audit.findings if self.audit else ():
            # The lead's interval already shows what a small split costs.
            if finding.severity != "note" and finding.kind != "small":
                found.append(f"Audit of {finding.dataset or 'the experiment'}: {finding.message}")
        return found

    def sections(self) -> list[tuple[str, Sequence[Block]]]:
        history = self.history.blocks() if self.history and self.history.moves else []
        found = {"Trials": self._best_trials(), "Baselines": history}
        return [(title, blocks) for title, blocks in found.items() if blocks]

    def statistics(self) -> list[Block]:
        if not self.comparison:
            return list(evidence(_record(self.run)))
        blocks: list[Block] = [runs_table({"a": self.comparison.a, "b": self.comparison.b})]
        if self.paired:  # The rows and the diff follow under their own headings, and the notes are among the warnings.
            found = findings_view(replace(self.paired, notes=()))[1:]
            blocks += itertools.takewhile(lambda block: not isinstance(block, Heading), found)
        return blocks

    def figures(self) -> Iterator[Figure]:
        if self.optimization:
            yield from figures.progress(self.optimization, self.trials)
        runs = {"a": self.paired.a, "b": self.run} if self.paired else {"": self.run}
        yield from figures.axes({f"{side}: {shorten(run.name, 30)}".lstrip(": "): run for side, run in runs.items()})
        if self.optimization:
            yield from figures.score_against_cost(self.optimization, self.trials)
        yield from figures.baselines(self.history.moves if self.history else ())

    def _best_trials(self) -> list[Block]:
        if not (self.trials and self.optimization and (outcome := self.optimization.summary.optimization)):
            return []
        scored = [(t, t.summary.scores) for t in figures.ranked(self.optimization, self.trials) if t.summary.scores]
        lines = [
            [
                trial.summary.name + " (returned)" * (trial.run_id == outcome.winner_run_id),
                qualified_score(scores.score, trial.summary.coverage, True, scores.score_without_near),
                span(scores.interval),
                ", ".join(f"{name}={shorten(value, 60)}" for name, value in trial.summary.choices.items()),
            ]
            for trial, scores in sorted(scored, key=lambda pair: -pair[1].score)[:_BEST_TRIALS]
        ]
        blocks: list[Block] = [
            f"{outcome.optimizer} ran {plural(len(outcome.trials), 'trial')} on {self.optimization.dataset}."
        ]
        blocks += [Table(["best trials", "score", "95% interval", "choices"], lines)] if lines else []
        return [*blocks, *corrected(outcome), *list(evidence(_record(self.optimization)))[-1:]]

    def diffs(self) -> Iterator[tuple[str, list[str]]]:
        """Each with its title."""
        comparison, found = self.comparison, {}
        if comparison and self.run is not self.optimization:
            found["Prompts, from a to b"] = comparison.prompt_diff
        elif self.optimization and self.optimization.summary.optimization:
            found["Prompts, from the start of the optimization"] = self.optimization.summary.optimization.changes
        if comparison:
            found["Settings, from a to b"] = "\n".join(comparison.differences)
            found["Metric, from a to b"] = "\n".join(obstacle.detail for obstacle in comparison.obstacles).strip()
        for title, text in found.items():
            if text:
                yield title, text[:_LONGEST_DIFF].splitlines() + ["… and more"] * (len(text) > _LONGEST_DIFF)

    @functools.cached_property
    def groups(self) -> dict[str, list[tuple[RowResult, ...]]]:
        """The rows worth reading, by kind: those that changed, or else those that failed."""
        if not (paired := self.paired):
            return {"failed": [(row,) for row in self.run.failures]} if self.run.failures else {}
        others = [row for row in paired.changed if row.a.passed == row.b.passed]
        kinds = {"broken": paired.broken, "fixed": paired.fixed, "changed": others}
        return {kind: [(row.a, row.b) for row in rows] for kind, rows in kinds.items() if rows}

    @property
    def left_out(self) -> str:
        left = sum(map(len, self.groups.values())) - len(self.lines)
        return f"Left out to keep this file small: {plural(left, 'row')}." if left else ""

    @functools.cached_property
    def lines(self) -> list[Line]:
        """As many of each kind as fit its share of the room."""
        lines = []
        for kind, rows in self.groups.items():
            room = self.room / len(self.groups)
            for sides in rows:
                last = sides[-1]
                cells = fields(bare(last.encoded_inputs), _CELL), fields(bare(last.encoded_gold), _CELL)
                answers = [(answer(row, _CELL), number(row.score)) for row in sides]
                line = Line(kind, *cells, answers, shorten(last.feedback or "", _CELL))
                if (room := room - len(html.escape(str(list(line))).encode())) < 0:
                    break
                lines.append(line)
        return lines


def _record(run: Result) -> Record:
    """Without the rows, which would have to be fetched."""
    return Record(run.summary, run.program_record, run.metric, run.dataset)


def finding_details(finding: "Finding") -> list[Block]:
    """A finding's table, if it has one."""
    return replace(finding, examples=()).blocks()[2:]


def marked(case: "Case") -> Iterator[tuple[str, dict[str, list[tuple[str, bool]]]]]:
    """Each row's place, and its fields in pieces: those that the other row's field has too are True."""
    for row in case.rows:
        other = next((other for other in case.rows if other is not row), None)
        theirs = {**other.inputs, **other.labels} if other else {}
        texts = {name: shorten(value, 2000) for name, value in {**row.inputs, **row.labels}.items()}
        yield row.place, {name: _pieces(text, shorten(theirs.get(name, ""), 2000)) for name, text in texts.items()}


def _pieces(text: str, other: str) -> list[tuple[str, bool]]:
    ours, theirs = (re.findall(r"\w+\s*|\W\s*", each) for each in (text, other))
    left, right = ([word.strip().casefold() for word in words] for words in (ours, theirs))
    steps = difflib.SequenceMatcher(None, left, right, autojunk=False).get_opcodes()
    return [("".join(ours[start:end]), step == "equal") for step, start, end, _, _ in steps if end > start]
