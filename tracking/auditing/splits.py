"""A split made ready for an audit."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from tracking.core.column_folding import fold_column
from tracking.core.findings import EXAMPLES, Case, Excerpt, Finding
from tracking.core.folding import Match, fold
from tracking.core.near import THRESHOLD, Key, row_keys
from tracking.core.reading import Rows

T = TypeVar("T")

_IDENTIFIER = re.compile(r"(.*[_ -])?(id|idx|index|uid|uuid|guid)|split", re.IGNORECASE)


@dataclass(frozen=True)
class Settings:
    """What the columns mean, and how rows are compared. `key` names the fields that identify a row."""

    inputs: tuple[str, ...]
    key: tuple[str, ...]
    labels: tuple[str, ...]
    group_by: str | None = None
    match: Match = "folded"
    threshold: float = THRESHOLD
    examples: int = EXAMPLES
    progress: bool = False

    def __str__(self) -> str:
        roles = {
            "Inputs": self.inputs,
            "Key": () if set(self.key) == set(self.inputs) else self.key,
            "Labels": self.labels,
            "Groups": (self.group_by,) if self.group_by else (),
        }
        named = "".join(f"{role}: {', '.join(names)}. " for role, names in roles.items() if names)
        return f"{named}Near means a similarity of at least {self.threshold:g}."


def likely_labels(splits: Sequence[Rows], taken: Sequence[str | None]) -> tuple[str, ...]:
    """The columns that are not `taken`, nor named like an id."""
    names = dict.fromkeys(name for split in splits for row in split.rows[:1000] for name in row)
    return tuple(name for name in names if name not in taken and not _IDENTIFIER.fullmatch(name))


class AuditedSplit:
    """Rows are the same by their `keys`, and near by their `inputs`. Both are folded."""

    def __init__(self, name: str, found: Rows, settings: Settings) -> None:
        self.name = name
        self.found = found
        self.settings = settings
        self.keys = row_keys(found.rows, settings.key, settings.match)
        self.inputs = (
            self.keys if settings.key == settings.inputs else row_keys(found.rows, settings.inputs, settings.match)
        )

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def first(self) -> dict[Key, int]:
        """The position of the first row with each key."""
        return first_positions(self.keys)

    def column(self, name: str) -> list[str]:
        """One field of every row, folded."""
        if name in self.settings.inputs:
            at = self.settings.inputs.index(name)
            return [texts[at] for texts in self.inputs]
        return fold_column([row.get(name) for row in self.found.rows], self.settings.match)

    def label(self, index: int, name: str) -> str:
        """Labels aren't folded: to a metric, "Billing" is seldom "billing"."""
        return fold(self.found.rows[index].get(name), "exact")

    def excerpt(self, index: int) -> Excerpt:
        row, settings = self.found.rows[index], self.settings
        shown = [*settings.key, *settings.inputs, settings.group_by]
        inputs = {name: row[name] for name in shown if name and name in row}
        labels = {name: row[name] for name in settings.labels if name in row}
        return Excerpt(self.name, self.found.origin, self.found.line(index), self.found.where(index), inputs, labels)

    def finding(
        self,
        kind: str,
        rows: Sequence[int],
        what: str,
        advice: str,
        examples: Sequence[Case],
        source: str | None = None,
    ) -> list[Finding]:
        """A finding on these rows, if there are any. `what` goes on from "Test rows"."""
        if not rows:
            return []
        message = f"{self.name.capitalize()} rows {what}: {len(rows):,} of {len(self):,}. {advice}"
        lines = tuple(sorted(map(self.found.line, rows)))
        return [Finding(kind, len(rows), message, None, source, self.name, lines, tuple(examples))]

    def paired(
        self, kind: str, source: "AuditedSplit", partners: dict[int, int], what: str, advice: str
    ) -> list[Finding]:
        """A finding on the rows that have a partner in `source`, with each example beside its partner."""
        shown = list(partners)[: self.settings.examples]
        examples = [Case((source.excerpt(partners[index]), self.excerpt(index))) for index in shown]
        return self.finding(kind, list(partners), what, advice, examples, source.name)


def first_positions(values: Sequence[T]) -> dict[T, int]:
    return dict(zip(reversed(values), range(len(values) - 1, -1, -1), strict=True))
