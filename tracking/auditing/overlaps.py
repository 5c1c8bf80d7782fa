"""What two splits share: same rows, near rows, groups and passages."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

from tracking.auditing.splits import AuditedSplit, Settings, first_positions
from tracking.core.findings import Case, Finding, Overlap
from tracking.core.near import Key, near_keys

PASSAGE_CHARACTERS = 100
_NUMBER = re.compile(r"\d+")
_INDEXED_AT_ONCE = 200_000

Partners = dict[int, tuple[float, int]]
"""For a target row: its similarity to a source row, and that row's position."""


def overlap(source: AuditedSplit, target: AuditedSplit) -> tuple[Overlap, list[Finding]]:
    same = {index: source.first[key] for index, key in enumerate(target.keys) if key in source.first}
    others = {index: texts for index, texts in enumerate(target.inputs) if index not in same}
    near = _search(
        source.first if source.inputs is source.keys else first_positions(source.inputs), others, target.settings
    )
    copies = _copies(source, target, near)
    near |= copies
    templates = len(near) - len(copies)

    advice = f"Drop them from {source.name}, as --write-clean does."
    findings = target.paired("same", source, same, f"that are the same as a {source.name} row", advice)
    shown = sorted(near, key=lambda index: (index not in copies, -near[index][0], index))[: target.settings.examples]
    examples = [
        Case((source.excerpt(near[index][1]), target.excerpt(index)), near[index][0], index not in copies)
        for index in shown
    ]
    advice = f"Likely copies: {len(copies):,}. Likely templates, whose numbers or labels differ: {templates:,}."
    findings += target.finding("near", list(near), f"near a {source.name} row", advice, examples, source.name)
    for kind, name in shared_fields([source, target]):
        first = first_positions(source.column(name))
        partners = {index: first[text] for index, text in enumerate(target.column(name)) if text and text in first}
        advice = f"A score on them says little about a new {name!r}. Split with group_by={name!r}."
        findings += target.paired(kind, source, partners, f"that share their {name!r} with {source.name}", advice)
    return Overlap(source.name, target.name, len(same), len(near), templates, len(target)), findings


def shared_fields(splits: Sequence[AuditedSplit]) -> Iterator[tuple[str, str]]:
    """The kind and name of each field whose values belong in one split alone: the group, and long inputs."""
    settings = splits[0].settings
    if settings.group_by:
        yield "group", settings.group_by
    for name in settings.inputs:
        if name != settings.group_by and (name,) != settings.key:
            texts = {text for split in splits for text in split.column(name) if text}
            # A single text in every row is an instruction, not a passage.
            if len(texts) > 1 and sum(map(len, texts)) >= PASSAGE_CHARACTERS * len(texts):
                yield "passage", name


def _search(source: Mapping[Key, int], target: Mapping[int, Key], settings: Settings) -> Partners:
    """One partner for each target row that has any. Stopping there keeps the work linear when rows are all alike."""
    # Equal inputs get here only where a separate key tells the rows apart.
    best = {key: (1.0, source[key]) for key in target.values() if key in source}
    for partner, key, similarity in near_keys(
        list(source),
        [key for key in target.values() if key not in best],
        threshold=settings.threshold,
        match=settings.match,
        limit=1,
        progress=settings.progress,
    ):
        if key not in best or similarity > best[key][0]:
            best[key] = similarity, source[partner]
    return {index: best[key] for index, key in target.items() if key in best}


def _copies(source: AuditedSplit, target: AuditedSplit, near: Partners) -> Partners:
    """The near rows that have a partner with the same numbers and labels."""
    if not near:
        return {}
    labels = [name for name in target.settings.labels if name in source.found.rows[0] and name in target.found.rows[0]]

    def facts(split: AuditedSplit, index: int) -> tuple[str, ...]:
        return *_NUMBER.findall(" ".join(split.inputs[index])), *[split.label(index, name) for name in labels]

    ours = {index: facts(target, index) for index in near}
    copies = {index: found for index, found in near.items() if facts(source, found[1]) == ours[index]}
    if len(copies) == len(near):
        return copies
    # The partner at hand may be a template while another is a copy. So the rest is searched again, with the facts as
    # one more field: a code short enough to be a single gram, which is near nothing but itself.
    codes: dict[tuple[str, ...], str] = {}
    rest = {
        index: (*target.inputs[index], codes.setdefault(ours[index], f"{len(codes):x}"))
        for index in near
        if index not in copies
    }
    coded = {
        (*key, code): index for index, key in enumerate(source.inputs) if (code := codes.get(facts(source, index)))
    }
    return copies | _search(coded, rest, target.settings)


def without_leaks(splits: Sequence[AuditedSplit], kinds: frozenset[str]) -> dict[str, list[int]]:
    """The rows of each split that stay, once those with a leak of these kinds leave the less protected side."""
    kept = {split.name: list(range(len(split))) for split in splits}
    for source, target in reversed(list(combinations(splits, 2))):
        same = {target.keys[index] for index in kept[target.name]}
        rows = [index for index in kept[source.name] if source.keys[index] not in same]
        for kind, name in shared_fields([source, target]):
            if kind in kinds:
                ours, theirs = source.column(name), target.column(name)
                taken = {theirs[index] for index in kept[target.name]} - {""}
                rows = [index for index in rows if ours[index] not in taken]
        if "near" in kinds:
            protected = {target.inputs[index]: index for index in kept[target.name]}
            near: Partners = {}
            # Here the large split is the one that is indexed, so it goes in parts.
            for start in range(0, len(rows), _INDEXED_AT_ONCE):
                part = {index: source.inputs[index] for index in rows[start : start + _INDEXED_AT_ONCE]}
                near |= _search(protected, part, source.settings)
            rows = [index for index in rows if index not in near]
        kept[source.name] = rows
    return kept
