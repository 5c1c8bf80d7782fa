"""What a job found, as text and as JSON."""

import dataclasses
import shlex
from collections.abc import Sequence
from typing import Any

from tracking.core.documents import Block, Displayable, Heading
from tracking.core.rows import Dataset
from tracking.core.secrets import scrub
from tracking.core.views import number, rows_view


@dataclasses.dataclass(frozen=True, repr=False)
class Outcome(Displayable):
    """Without an optimizer there is only `before`. `table_rows` is how many rows of the last evaluation to show."""

    experiment: str
    uri: str
    model: str
    dataset: Dataset
    table_rows: int
    before: Any
    optimization: Any = None
    after: Any = None
    comparison: Any = None

    def optimized(self, optimization: Any, after: Any, comparison: Any) -> "Outcome":
        return dataclasses.replace(self, optimization=optimization, after=after, comparison=comparison)

    @property
    def ui_command(self) -> str:
        return f"mlflow ui --backend-store-uri {shlex.quote(scrub(self.uri))}"

    def blocks(self) -> Sequence[Block]:
        blocks = [*self.dataset.blocks(), *self.before.blocks()]
        if self.optimization:
            blocks += [*self.optimization.blocks(), *self.after.blocks(), *self.comparison.blocks()]
        if self.table_rows:
            blocks += [Heading("Rows"), *rows_view((self.after or self.before).rows[: self.table_rows])]
        scores = " -> ".join(number(result.score) for result in (self.before, self.after) if result is not None)
        verdict = f", {self.comparison.verdict}" if self.comparison else ""
        blocks.append(Heading(f"Test score with {self.model}: {scores}{verdict}"))
        if self.uri.startswith(("http://", "https://")):
            return [*blocks, f"To see the runs, open {scrub(self.uri)}"]
        return [*blocks, f"To see the runs: {self.ui_command}"]

    def to_json(self) -> dict[str, Any]:
        sizes = {name: len(split) for name, split in self.dataset.splits.items()}
        parts = {name: getattr(self, name) for name in ("before", "optimization", "after", "comparison")}
        return {
            "experiment": self.experiment,
            "uri": scrub(self.uri),
            "model": self.model,
            "dataset": {"name": self.dataset.name, "version": self.dataset.version, "rows": sizes},
            **{name: None if part is None else part.to_json() for name, part in parts.items()},
        }
