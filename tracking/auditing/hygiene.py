"""Every finding on a dataset's splits."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from tracking.auditing.overlaps import overlap
from tracking.auditing.splits import AuditedSplit
from tracking.core.documents import plural, shorten
from tracking.core.findings import Case, Finding, Overlap
from tracking.core.near import Key

ENOUGH_ROWS = 100
_NOTHING = {"", "[]", "{}"}
_FRACTION = re.compile(r"-?\d*\.\d*[1-9]\d*")
_SINGLETON_SHARE = 0.2


def examine(splits: Sequence[AuditedSplit]) -> tuple[list[Finding], list[Overlap]]:
    """`splits` run from the least protected to the most."""
    findings, overlaps = [], []
    for source, target in combinations(splits, 2):
        counts, found = overlap(source, target)
        overlaps.append(counts)
        findings += found + _conflicts(source, target)
        if source.name == "train":
            findings += _unseen_labels(source, target)
    for split in splits:
        findings += _conflicts(split, split) + _empty(split) + _small(split) + _repeats(split)
    return findings, overlaps


def _repeats(split: AuditedSplit) -> list[Finding]:
    partners = {index: first for index, key in enumerate(split.keys) if (first := split.first[key]) != index}
    return split.paired("repeat", split, partners, "that repeat an earlier one", "Each repeat adds weight.")


def _conflicts(source: AuditedSplit, target: AuditedSplit) -> list[Finding]:
    """Rows with a label that differs from that of the same row in `source`; within a split, an earlier row."""
    if source is target:
        rows = [index for index, key in enumerate(target.keys) if target.first[key] != index]
    else:
        rows = [index for index, key in enumerate(target.keys) if key in source.first]
    wanted = {target.keys[index] for index in rows}
    twins = [index for index, key in enumerate(source.keys) if key in wanted]
    partners: dict[int, int] = {}
    for name in target.settings.labels:
        seen: dict[Key, dict[str, int]] = {key: {} for key in wanted}
        for index in twins:
            # Any label differs from one of two, so no more are kept.
            if len(labels := seen[source.keys[index]]) < 2 and (label := source.label(index, name)):
                labels.setdefault(label, index)
        for index in rows:
            if label := target.label(index, name):
                for other, partner in seen[target.keys[index]].items():
                    if other != label and (source is not target or partner < index):
                        partners.setdefault(index, partner)
    where = "an earlier one" if source is target else f"a {source.name} row"
    what, advice = f"that match {where} but have another label", "No program can get both right. Correct the labels."
    return target.paired("conflict", source, dict(sorted(partners.items())), what, advice)


def _unseen_labels(train: AuditedSplit, target: AuditedSplit) -> list[Finding]:
    findings = []
    for name in target.settings.labels:
        known = Counter(train.label(index, name) for index in range(len(train)))
        del known[""]
        # Where many values occur once, the column holds free answers, and new ones are to be expected.
        if not known or list(known.values()).count(1) > _SINGLETON_SHARE * known.total():
            continue
        if any(_FRACTION.fullmatch(label) for label in known):  # A measure, such as a confidence, has no classes.
            continue
        unseen: dict[str, list[int]] = {}
        for index in range(len(target)):
            if (label := target.label(index, name)) and label not in known:
                unseen.setdefault(label, []).append(index)
        listed = ", ".join(repr(shorten(label, 40)) for label in list(unseen)[:10]) + ", …" * (len(unseen) > 10)
        advice = f"Check the spelling of {listed}, or stratify the split."
        examples = [Case((target.excerpt(rows[0]),)) for rows in list(unseen.values())[: target.settings.examples]]
        everyone = [index for rows in unseen.values() for index in rows]
        findings += target.finding(
            "unseen-label", everyone, f"whose {name!r} train lacks", advice, examples, train.name
        )
    return findings


def _empty(split: AuditedSplit) -> list[Finding]:
    findings = []
    for name in split.settings.inputs:
        rows = [index for index, text in enumerate(split.column(name)) if text.strip() in _NOTHING]
        examples = [Case((split.excerpt(index),)) for index in rows[: split.settings.examples]]
        findings += split.finding("empty", rows, f"with an empty {name!r}", "Fill it in, or drop them.", examples)
    return findings


def _small(split: AuditedSplit) -> list[Finding]:
    if split.name == "train":
        return []
    group_by = split.settings.group_by
    draws = len(set(split.column(group_by))) if group_by else len(split.first)
    if draws >= ENOUGH_ROWS:
        return []
    # Imported here, as SciPy takes longer to load than most audits take to run.
    from tracking.core.statistics import mean_interval

    low, high = mean_interval([number % 2 for number in range(draws)]) or (0, 1)
    message = (
        f"With {plural(draws, 'group' if group_by else 'distinct row')} in {split.name}, a score near 0.5 is known to "
        f"about ±{(high - low) / 2:.2f}, so only large differences between programs will show. Aim for {ENOUGH_ROWS}."
    )
    return [Finding("small", draws, message, target=split.name)]
