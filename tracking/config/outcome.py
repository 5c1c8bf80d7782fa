"""What a job found, as text and as JSON."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from tracking.comparing.views import changes_table, diff_view, remarks, score_of
from tracking.core.documents import Block, Displayable, Heading, plural
from tracking.core.rows import Dataset
from tracking.core.secrets import scrub
from tracking.core.usage import Usage
from tracking.core.views import cautions, corrected, rows_view, usage_of
from tracking.store.links import where_to_see

_DIFF_LINES, _DIFF_WIDTH = 8, 100


@dataclasses.dataclass(frozen=True, repr=False)
class Outcome(Displayable):
    """Without an optimizer there is only `before`, and where another worker ended a search only `optimization`.

    Where the starting program was chosen, `after` is `before`.
    `table_rows` is how many rows of the last evaluation to show.
    """

    tracker: Any
    model: str
    dataset: Dataset
    table_rows: int
    before: Any = None
    optimization: Any = None
    after: Any = None
    comparison: Any = None

    @property
    def where_to_see(self) -> str:
        return where_to_see(self.tracker.experiment, (self.optimization or self.before).run_id)

    def blocks(self) -> Sequence[Block]:
        if self.before is None:
            return [*self.optimization.blocks(), "Another worker ended the search, and it scores the winner on test."]
        blocks = [] if self.after is None else list(self._optimized())
        blocks += self.before.blocks() if self._scored_once else self._compared()
        if self.table_rows:
            blocks += [Heading("Rows"), *rows_view((self.after or self.before).rows, most=self.table_rows)]
        return [*blocks, Heading(self._verdict())]

    @property
    def _scored_once(self) -> bool:
        return self.after is None or self.after is self.before

    def _optimized(self) -> Iterator[Block]:
        tuned, data = self.optimization, self.dataset
        sizes = ", ".join(f"{len(split):,} {name}" for name, split in data.splits.items())
        yield Heading(f"Data: {data.name} v{data.version} ({sizes})")
        yield f"Metric: {self.after.metric.name} {self.after.metric.version}"
        yield Heading(f"{tuned.name}: {plural(len(tuned.trials), 'trial')} (run {tuned.run_id[:8]})")
        yield f"The chosen program scores {score_of(tuned)} on val."
        yield from corrected(tuned.summary.optimization)
        if hasattr(tuned, "study_blocks"):
            yield from tuned.study_blocks()
        yield Heading("What changed")
        if self._scored_once:
            yield "Nothing: the starting program was chosen, so it was scored on test only once."
            return
        yield from self.comparison.differences
        yield from diff_view(self.comparison.prompt_diff, _DIFF_LINES, _DIFF_WIDTH) or ["The prompts are unchanged."]

    def _compared(self) -> Iterator[Block]:
        comparison, ids = self.comparison, [run.run_id[:8] for run in (self.before, self.after)]
        yield Heading(f"On test: the starting program (run {ids[0]}) and the optimized one (run {ids[1]})")
        yield from map(str, comparison.obstacles)
        if not comparison.obstacles:
            yield changes_table(comparison, ("starting", "optimized"))
            yield from remarks(comparison)
            fixed, broken = plural(len(comparison.fixed), "row"), len(comparison.broken)
            yield f"It fixed {fixed} and broke {broken:,}. To see them: tracking compare {' '.join(ids)}"
        for run in (self.before, self.after):
            yield from (f"{run.name.capitalize()}: {caution}" for caution in cautions(run.record))
        usage = Usage.total(run.summary.usage for run in (self.before, self.optimization, self.after))
        yield f"These runs used {usage_of(usage)}."

    def _verdict(self) -> str:
        if self._scored_once:
            return f"Test score with {self.model}: {score_of(self.before)}" + ", unchanged" * (self.after is not None)
        # A search may have chosen another model.
        chosen = [model["model"] for model in self.after.program_record.models]
        models = " -> ".join(dict.fromkeys([self.model, ", ".join(dict.fromkeys(chosen)) or self.model]))
        return f"Test score with {models}: {score_of(self.before)} -> {score_of(self.after)}, {self.comparison.verdict}"

    def to_json(self) -> dict[str, Any]:
        sizes = {name: len(split) for name, split in self.dataset.splits.items()}
        parts = {name: getattr(self, name) for name in ("before", "optimization", "after", "comparison")}
        return {
            "experiment": self.tracker.name,
            "uri": scrub(self.tracker.uri),
            "model": self.model,
            "dataset": {"name": self.dataset.name, "version": self.dataset.version, "rows": sizes},
            **{name: None if part is None else part.to_json() for name, part in parts.items()},
        }
