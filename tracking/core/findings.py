"""What an audit found, and how it prints."""

import os.path
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, Literal

from tracking.core.documents import Block, Displayable, Heading, Table, plural, shorten
from tracking.core.errors import ConfigError, suggest
from tracking.core.values import Json, encode

Severity = Literal["error", "warning", "note"]
SEVERITIES: tuple[Severity, ...] = ("error", "warning", "note")

KINDS: dict[str, Severity] = {
    "same": "error",
    "near": "warning",
    "group": "warning",
    "passage": "warning",
    "conflict": "warning",
    "unseen-label": "warning",
    "empty": "warning",
    "small": "warning",
    "repeat": "note",
    "test-reuse": "warning",
    "selected-on-train": "warning",
    "stale-baseline": "warning",
    "unregistered": "warning",
    "allow-train": "note",
    "refusal": "note",
    "cleaning": "note",
    "retirement": "note",
    "test-use": "note",
    "learning": "note",
}
"""Every kind of finding, with its severity: first those on data, then those on an experiment."""

EXAMPLES = 5
_WIDTH = 110
_LEAD_IN = 40


@dataclass(frozen=True)
class Excerpt:
    """One row, and where to find it: `line` in `file`, or its number from 1 where the rows have no lines."""

    split: str
    file: str
    line: int
    place: str
    inputs: Mapping[str, Any]
    labels: Mapping[str, Any]


@dataclass(frozen=True)
class Case:
    """An example of a finding: one row, or two side by side."""

    rows: tuple[Excerpt, ...]
    similarity: float | None = None
    likely_template: bool = False


@dataclass(frozen=True)
class Finding:
    """One thing worth knowing. On data, `count` and `lines` are of rows in the split `target`.

    A finding on data has `examples`. One on an experiment has `details`, a table with one mapping for each line.
    """

    kind: str
    count: int
    message: str
    dataset: str | None = None
    source: str | None = None
    target: str | None = None
    lines: tuple[int, ...] = field(default=(), repr=False)
    examples: tuple[Case, ...] = field(default=(), repr=False)
    details: tuple[Mapping[str, Json], ...] = field(default=(), repr=False)

    @property
    def severity(self) -> Severity:
        return KINDS[self.kind]

    def blocks(self) -> list[Block]:
        title = f"{self.severity.capitalize()}: {self.kind}" + (f" ({self.dataset})" if self.dataset else "")
        blocks: list[Block] = [Heading(title), self.message]
        if self.examples:
            splits = [row.split for row in self.examples[0].rows]
            header = [*splits, "similarity"] if self.examples[0].similarity else splits
            blocks.append(Table(header, [_side_by_side(case) for case in self.examples]))
        if self.details:
            header = [name.replace("_", " ") for name in self.details[0]]
            blocks.append(Table(header, [list(map(_cell, line.values())) for line in self.details[:10]]))
            if len(self.details) > 10:
                blocks.append(f"The JSON has {len(self.details) - 10:,} more.")
        return blocks


@dataclass(frozen=True)
class Overlap:
    """How many rows of `target` are the same as a row of `source`, and how many others are near one."""

    source: str
    target: str
    same: int
    near: int
    likely_templates: int
    """The near rows that differ in numbers or labels from every row that they are near."""
    target_rows: int
    dataset: str | None = None


@dataclass(frozen=True)
class CleanFile:
    """A split as it was written without its leaks."""

    split: str
    path: str
    kept: int
    dropped: int


@dataclass(frozen=True, repr=False)
class Audit(Displayable):
    """Findings, the most severe first. It has `passed` unless one is an error or is named in `fail_on`."""

    scope: tuple[str, ...]
    """Sentences that say what was examined."""
    findings: tuple[Finding, ...]
    overlaps: tuple[Overlap, ...]
    fail_on: frozenset[str] = frozenset()
    written: tuple[CleanFile, ...] = ()

    def __post_init__(self) -> None:
        ordered = sorted(self.findings, key=lambda finding: SEVERITIES.index(finding.severity))
        object.__setattr__(self, "findings", tuple(ordered))

    @property
    def failures(self) -> list[Finding]:
        failing = failing_kinds(self.fail_on)
        return [finding for finding in self.findings if finding.kind in failing]

    @property
    def passed(self) -> bool:
        return not self.failures

    def blocks(self) -> Sequence[Block]:
        blocks: list[Block] = list(self.scope)
        if self.overlaps:
            header = ["source", "target", "target rows", "same", "near", "of which likely templates"]
            blocks += [Heading("Overlaps"), Table(header, [_overlap_cells(overlap) for overlap in self.overlaps])]
        for finding in self.findings:
            blocks += finding.blocks()
        if self.written:
            files = [[file.split, file.path, f"{file.kept:,}", f"{file.dropped:,}"] for file in self.written]
            blocks += [Heading("Clean copies"), Table(["split", "file", "kept", "dropped"], files)]
            if any(overlap.near for overlap in self.overlaps) and "near" not in failing_kinds(self.fail_on):
                blocks.append('Near rows were kept. To drop them too, add --fail-on near (fail_on="near").')
        severities = [finding.severity for finding in self.findings]
        tally = ", ".join(plural(severities.count(name), name) for name in SEVERITIES)
        failed = ", ".join(dict.fromkeys(finding.kind for finding in self.failures))
        return [*blocks, Heading(f"Failed on {failed}: {tally}." if failed else f"Passed: {tally}.")]

    def to_json(self) -> Json:
        return {
            "passed": self.passed,
            "scope": list(self.scope),
            "overlaps": list(map(asdict, self.overlaps)),
            "findings": [{"severity": finding.severity, **_json(finding)} for finding in self.findings],
            "written": list(map(asdict, self.written)),
        }


def failing_kinds(fail_on: str | Iterable[str]) -> frozenset[str]:
    """The kinds of finding that fail an audit: errors, the kinds named, and those of a named severity or worse."""
    names = {fail_on} if isinstance(fail_on, str) else set(fail_on)
    for name in sorted(names - {*KINDS, *SEVERITIES}):
        raise ConfigError(f"An audit can't fail on {name!r}. {suggest(name, [*SEVERITIES, *KINDS])}")
    mildest = max(at for at, name in enumerate(SEVERITIES) if name in {"error", *names})
    return frozenset(kind for kind, severity in KINDS.items() if kind in names or severity in SEVERITIES[: mildest + 1])


def _json(value: Any) -> Json:
    if isinstance(value, Finding | Case | Excerpt):
        return {part.name: _json(getattr(value, part.name)) for part in fields(value)}
    return list(map(_json, value)) if isinstance(value, tuple) else encode(value)


def _overlap_cells(overlap: Overlap) -> list[str]:
    counts = overlap.target_rows, overlap.same, overlap.near, overlap.likely_templates
    return [f"{overlap.dataset or ''} {overlap.source}".lstrip(), overlap.target, *(f"{count:,}" for count in counts)]


def _cell(value: Json) -> str:
    return shorten(", ".join(map(str, value)) if isinstance(value, list) else "" if value is None else value, 160)


def _side_by_side(case: Case) -> list[str]:
    cells = []
    for row in case.rows:
        lines = [row.place]
        for name, value in {**row.inputs, **row.labels}.items():
            others = [str({**other.inputs, **other.labels}.get(name)) for other in case.rows]
            lines.append(f"{name}: {_from_difference(str(value), others)}")
        cells.append("\n".join(lines))
    if case.similarity:
        cells.append(f"{case.similarity:.2f}" + "\nlikely template" * case.likely_template)
    return cells


def _from_difference(text: str, versions: Sequence[str]) -> str:
    """`text` on one line. Long texts that begin alike are shown from just before they part."""
    shared = len(os.path.commonprefix(versions))  # noqa: RUF071 (these are texts, not paths)
    if len(set(versions)) == 1 or shared < _WIDTH - _LEAD_IN // 2:
        return shorten(text, _WIDTH)
    return "…" + shorten(text[shared - _LEAD_IN :], _WIDTH)
