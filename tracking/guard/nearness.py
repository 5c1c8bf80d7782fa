"""Which rows are near a training row."""

import functools
from collections.abc import Iterable, Sequence

from tracking.core.folding import Match
from tracking.core.near import THRESHOLD, Key, near_keys, row_keys
from tracking.core.rows import Row
from tracking.core.values import decode
from tracking.guard.roles import Home, Roles
from tracking.store.registry import Registry


def near_training(
    registry: Registry, roles: Roles, rows: Sequence[Row], homes: Sequence[Home | None], learned: Iterable[str]
) -> set[int]:
    """The positions of rows near their own dataset's train split, or near rows that the program learned from.

    Registration has searched each dataset already. An unregistered row is compared with every train split.
    """
    found = {at for at, home in enumerate(homes) if home and rows[at] in registry.index(home.version.near)}
    versions = {home.version.id: home.version for home in homes if home}
    trains = {version.splits["train"]: version for version in roles.latest if "train" in version.splits}
    searched = [{version.splits.get("train")} for version in versions.values()] + [set()] * (None in homes)
    wanted = {*learned, *(trains if None in homes else ())}
    for row_set in map(registry.row_set, sorted(wanted - set.intersection(*searched))):
        positions = [at for at, row in enumerate(rows) if all(name in row.values for name in row_set.inputs)]
        if positions:
            keys = row_keys([rows[at].values for at in positions], row_set.inputs, row_set.match)
            settings = trains.get(row_set.id) or next(iter(versions.values()), None)
            threshold = settings.near_threshold if settings else THRESHOLD
            near = _search(registry, row_set.rows, row_set.inputs, row_set.match, threshold, frozenset(keys))
            found.update(at for at, key in zip(positions, keys, strict=True) if key in near)
    return found


@functools.lru_cache(maxsize=16)
def _search(
    registry: Registry, stored: str, fields: tuple[str, ...], match: Match, threshold: float, keys: frozenset[Key]
) -> frozenset[Key]:
    rows = [{name: decode(row.get(name), strict=False) for name in fields} for row in registry.load(stored)]
    sources = row_keys(rows, fields, match)
    pairs = near_keys(sources, list(keys.difference(sources)), threshold=threshold, match=match, limit=1)
    return frozenset(key for _, key, _ in pairs)
