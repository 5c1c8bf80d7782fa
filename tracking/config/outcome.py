"""What a job found, as text and as JSON."""

import dataclasses
import shlex
from collections.abc import Sequence
from typing import Any

from tracking.core.documents import Block, Code, Displayable, Heading, Table, shorten
from tracking.core.rows import Dataset
from tracking.core.secrets import scrub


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
        blocks = [*self.dataset.blocks(), Heading("Starting program" if self.optimization else "Program")]
        blocks.append(Code(str(self.before)))
        if self.optimization:
            blocks += [Heading("Optimization"), Code(str(self.optimization))]
            blocks += [Heading("Optimized program"), Code(str(self.after))]
            blocks += [Heading("Comparison"), Code(str(self.comparison))]
        if self.table_rows:
            blocks += [Heading("Rows"), _rows((self.after or self.before).rows[: self.table_rows])]
        scores = " -> ".join(f"{result.score:.3f}" for result in (self.before, self.after) if result is not None)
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


def _rows(rows: Sequence[Any]) -> Table:
    def cell(value: Any) -> str:
        return shorten(", ".join(f"{k}={v}" for k, v in value.items()) if hasattr(value, "items") else value, 60)

    lines = [[cell(row.inputs), cell(row.gold), cell(row.prediction), f"{row.score:.3f}"] for row in rows]
    return Table(["inputs", "gold", "prediction", "score"], lines)
