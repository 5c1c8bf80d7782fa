"""What a job found, as text and as JSON."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from tracking.core.documents import Block, Displayable, Heading
from tracking.core.rows import Dataset
from tracking.core.secrets import scrub
from tracking.core.views import number, rows_view
from tracking.store.links import where_to_see


@dataclasses.dataclass(frozen=True, repr=False)
class Outcome(Displayable):
    """Without an optimizer there is only `before`, and where another worker ended a search only `optimization`.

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
        parts = (self.dataset, self.before, self.optimization, self.after, self.comparison)
        blocks = [block for part in parts if part is not None for block in part.blocks()]
        if self.before is None:
            return [*blocks, "Another worker ended the search, and it scores the winner on test."]
        if self.table_rows:
            blocks += [Heading("Rows"), *rows_view((self.after or self.before).rows, most=self.table_rows)]
        scores = " -> ".join(number(result.score) for result in (self.before, self.after) if result is not None)
        verdict = f", {self.comparison.verdict}" if self.comparison else ""
        # A search may have chosen another model.
        chosen = [model["model"] for model in self.after.program_record.models] if self.after else []
        models = " -> ".join(dict.fromkeys([self.model, ", ".join(dict.fromkeys(chosen)) or self.model]))
        return [*blocks, Heading(f"Test score with {models}: {scores}{verdict}")]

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
