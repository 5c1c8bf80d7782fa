"""Exact search for near rows.

Two rows are near when they are not the same, and every field has a Jaccard similarity of at least the threshold over
character 5-grams, after folding, deleting punctuation and folding whitespace again.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, count
from typing import Any, NamedTuple

from tracking.core.column_folding import fold_column
from tracking.core.errors import ConfigError, DataError
from tracking.core.folding import Match

Row = Mapping[str, Any]
Key = tuple[str, ...]
"""A row's folded fields. Rows with equal keys are the same."""

THRESHOLD = 0.8


class NearPair(NamedTuple):
    """The indices of two near rows, and the similarity of their least similar field."""

    source: int
    target: int
    similarity: float


def near_pairs(
    source: Sequence[Row],
    target: Sequence[Row],
    *,
    fields: Sequence[str],
    threshold: float = THRESHOLD,
    match: Match = "folded",
    progress: bool = False,
) -> list[NearPair]:
    """Every near pair, ordered by target and then source.

    Rows that are all alike have quadratically many pairs; `near_rows` stays linear on them.
    """
    sources, targets = row_keys(source, fields, match), row_keys(target, fields, match)
    found = list(near_keys(sources, targets, threshold=threshold, match=match, progress=progress))
    source_rows = _positions(sources, {key for key, _, _ in found})
    target_rows = _positions(targets, {key for _, key, _ in found})
    pairs = [NearPair(i, j, score) for a, b, score in found for i in source_rows[a] for j in target_rows[b]]
    return sorted(pairs, key=lambda pair: (pair.target, pair.source))


def near_rows(
    source: Sequence[Row],
    target: Sequence[Row],
    *,
    fields: Sequence[str],
    threshold: float = THRESHOLD,
    match: Match = "folded",
    progress: bool = False,
) -> list[int]:
    """The indices of the target rows that are near some source row, and not the same as any."""
    sources, targets = row_keys(source, fields, match), row_keys(target, fields, match)
    same = set(targets).intersection(sources)
    others = [key for key in targets if key not in same]
    near = {
        key for _, key, _ in near_keys(sources, others, threshold=threshold, match=match, limit=1, progress=progress)
    }
    return [index for index, key in enumerate(targets) if key in near]


def row_keys(rows: Sequence[Row], fields: Sequence[str], match: Match = "folded") -> list[Key]:
    if not fields or isinstance(fields, str):
        raise ConfigError(f"Rows are compared on a list of one or more field names, not on {fields!r}.")
    if match not in ("folded", "exact"):
        raise ConfigError(f'match is {match!r}. Use "folded" or "exact".')
    try:
        return list(zip(*(fold_column([row[name] for row in rows], match) for name in fields), strict=True))
    except KeyError as error:
        raise DataError(f"A row has no field {error}. Every row needs {list(fields)}.") from None


def near_keys(
    source: Sequence[Key],
    target: Sequence[Key],
    *,
    threshold: float = THRESHOLD,
    match: Match = "folded",
    limit: int | None = None,
    progress: bool = False,
) -> Iterator[tuple[Key, Key, float]]:
    """Each distinct source key and target key that are near, with their similarity.

    With a `limit`, the search for a target may stop once it has that many partners, an equal key included.
    """
    if isinstance(threshold, bool) or not isinstance(threshold, int | float) or not 0 < threshold <= 1:
        raise ConfigError(f"The similarity threshold is {threshold!r}. Use a number above 0 and at most 1, like 0.8.")
    if not source or not target:
        return
    # Imported here so that importing this module doesn't load NumPy.
    from tracking.core.gram_join import join

    sources, targets = list(dict.fromkeys(source)), list(dict.fromkeys(target))
    for i, j, score in join(_columns(sources, match), _columns(targets, match), threshold, limit, progress):
        if sources[i] != targets[j]:
            yield sources[i], targets[j], score


def _columns(keys: Sequence[Key], match: Match) -> list[list[str]]:
    columns = [[key[field] for key in keys] for field in range(len(keys[0]))]
    # Exact keys keep their whitespace, and so do the keys of nested values, which are JSON.
    return [
        [" ".join(text.split()) if match == "exact" or text[:1] in "[{" else text for text in column]
        for column in columns
    ]


def _positions(keys: Sequence[Key], wanted: set[Key]) -> dict[Key, list[int]]:
    positions: dict[Key, list[int]] = {key: [] for key in wanted}
    for index in compress(count(), map(wanted.__contains__, keys)):
        positions[keys[index]].append(index)
    return positions
