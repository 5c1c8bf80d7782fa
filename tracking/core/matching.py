"""Finding the same row again, however it was copied, relabelled, extended or renamed."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tracking.core.folding import Match
from tracking.core.rows import Row
from tracking.core.values import Json

_WIDTH = 16  # Characters in one field's key.


def row_key(row: Row, fields: Sequence[str], match: Match) -> str:
    """Equal for two rows exactly when they agree on these fields."""
    return "".join([row.key(name, match) for name in fields])


@dataclass(frozen=True)
class _Table:
    """The keys of rows on one set of fields."""

    fields: list[str]
    positions: dict[str, int]
    are_inputs: bool
    unless: list[str]  # A row that has all of these fields is judged by another table.

    def find(self, row: Row, match: Match) -> int | None:
        if self.unless and all(name in row.values for name in self.unless):
            return None
        if all(name in row.values for name in self.fields):
            found = self.positions.get(row_key(row, self.fields, match))
            if found is not None or all(name in row.inputs for name in self.fields):
                return found
        return self._find_renamed(row, match) if self.are_inputs else None

    def _find_renamed(self, row: Row, match: Match) -> int | None:
        values = Counter(row.key(name, match) for name in row.inputs)
        for value in values:
            for key in self._by_rarest_value.get(value, ()):
                if Counter(_values_in(key)) <= values:
                    return self.positions[key]
        return None

    @cached_property
    def _by_rarest_value(self) -> dict[str, list[str]]:
        counts = Counter(value for key in self.positions for value in _values_in(key))
        keys = defaultdict(list)
        for key in self.positions:
            keys[min(_values_in(key), key=counts.__getitem__)].append(key)
        return keys


def _values_in(key: str) -> list[str]:
    return [key[start : start + _WIDTH] for start in range(0, len(key), _WIDTH)]


class RowIndex:
    """The identities of some rows. It holds digests only, so it is small and quick to load."""

    def __init__(self, tables: Sequence[_Table], match: Match) -> None:
        self._tables = tables
        self._match = match

    @classmethod
    def build(cls, rows: Sequence[Row], key: Sequence[str] = (), match: Match = "folded") -> "RowIndex":
        """Index rows on `key`, by default their inputs. A row that arrives without the key is matched on inputs."""
        key = sorted(key)
        tables: dict[tuple[str, ...], _Table] = {}
        for position, row in enumerate(rows):
            keyed = bool(key) and all(name in row.values for name in key)
            for fields in {row.inputs, tuple(key) if keyed else row.inputs}:
                if fields not in tables:
                    unless = key if keyed and list(fields) != key else []
                    tables[fields] = _Table(list(fields), {}, set(fields) <= set(row.inputs), unless)
                tables[fields].positions.setdefault(row_key(row, fields, match), position)
        return cls([tables[fields] for fields in sorted(tables) if fields], match)

    def find(self, row: Row) -> int | None:
        """The position of the first indexed row that is the same as `row`."""
        for table in self._tables:
            if (position := table.find(row, self._match)) is not None:
                return position
        return None

    def __contains__(self, row: Row) -> bool:
        return self.find(row) is not None

    def to_json(self) -> Json:
        tables = [[table.fields, table.positions, table.are_inputs, table.unless] for table in self._tables]
        return {"match": self._match, "tables": tables}

    @classmethod
    def from_json(cls, data: Json) -> "RowIndex":
        return cls([_Table(*table) for table in data["tables"]], data["match"])
