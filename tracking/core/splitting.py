"""Dividing rows into splits so that same rows and groups stay together, and old rows stay put."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence

from tracking.core.errors import ConfigError, DataError, LeakageError
from tracking.core.folding import Match
from tracking.core.matching import row_key
from tracking.core.rows import Row, SplitName, list_rows


def shares(names: Sequence[SplitName], fractions: Sequence[float]) -> dict[SplitName, float]:
    """Each split's fraction, checked."""
    if len(fractions) != len(names) or min(fractions) < 0 or not math.isclose(sum(fractions), 1, abs_tol=1e-6):
        raise ConfigError(
            f"fractions must be {len(names)} numbers that add up to 1, for {', '.join(names)}; got {tuple(fractions)}."
        )
    return dict(zip(names, fractions, strict=True))


def split_rows(
    rows: Sequence[Row],
    fractions: Mapping[SplitName, float],
    *,
    earlier: Callable[[Row], SplitName | None],
    key: Sequence[str],
    match: Match,
    group_by: str | None,
    stratify: str | None,
    seed: int,
) -> dict[SplitName, list[Row]]:
    """Assign every row to a split. The outcome depends on the rows' content and the seed, never on their order.

    `earlier` gives the split that a row already belongs to, if any.
    """

    def shuffled(row: Row) -> tuple[bytes, str]:
        return hashlib.sha256(f"{seed}:{row_key(row, key, match)}".encode()).digest(), row.hash

    def stratum(row: Row) -> str:
        return row.key(stratify, match) if stratify else ""

    ordered = sorted(rows, key=shuffled)
    totals = Counter(map(stratum, ordered))
    filled: dict[SplitName, Counter[str]] = defaultdict(Counter)
    homes: dict[int, SplitName] = {}

    def place(unit: list[Row], name: SplitName) -> None:
        filled[name].update(map(stratum, unit))
        homes.update(dict.fromkeys(map(id, unit), name))

    def need(unit: list[Row], name: SplitName) -> tuple[float, float]:
        in_strata = sum(fractions[name] * totals[stratum(row)] - filled[name][stratum(row)] for row in unit)
        return round(in_strata, 9), fractions[name] * len(rows) - filled[name].total()

    fresh = []
    for unit in _units(ordered, key, match, group_by):
        known = {name: row for row in unit if (name := earlier(row))}
        if len(known) > 1:
            raise LeakageError(
                f"These rows belong together (same inputs or same {group_by or 'key'}) but are already in different "
                f"splits:{list_rows([f'{name}: {row}' for name, row in known.items()])}\n"
                "Remove the rows that join them, or retire the earlier registration."
            )
        if known:
            place(unit, next(iter(known)))
        else:
            fresh.append(unit)
    open_splits = [name for name, fraction in fractions.items() if fraction > 0]
    for left, unit in zip(range(len(fresh), 0, -1), fresh, strict=True):
        empty = [name for name in open_splits if not filled[name]]
        place(unit, max(empty if len(empty) >= left else open_splits, key=lambda name: need(unit, name)))
    if fresh and (empty := [name for name in open_splits if not filled[name]]):
        raise DataError(f"There are too few distinct rows or groups to fill {' and '.join(empty)}. Add data.")
    return {name: [row for row in ordered if homes[id(row)] == name] for name in filled if filled[name]}


def _units(rows: Sequence[Row], key: Sequence[str], match: Match, group_by: str | None) -> list[list[Row]]:
    """Rows that must share a split: those linked by any chain of same rows and groups."""
    from scipy.cluster.hierarchy import DisjointSet

    keys = [row_key(row, key, match) for row in rows]
    linked = DisjointSet(keys)
    if group_by:
        first: dict[str, str] = {}
        for row, identity in zip(rows, keys, strict=True):
            linked.merge(identity, first.setdefault(row.key(group_by, match), identity))
    units = defaultdict(list)
    for row, identity in zip(rows, keys, strict=True):
        units[linked[identity]].append(row)
    return list(units.values())
