"""The registry: datasets, lineage and events, shared by everyone who shares the store."""

import functools
import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

from tracking.core.errors import StoreError
from tracking.core.folding import Match
from tracking.core.lineage import Lineage, explain
from tracking.core.matching import RowIndex
from tracking.core.rows import Row, hash_rows
from tracking.core.values import Json
from tracking.store.connection import Connection
from tracking.store.entries import DatasetVersion, Entry, Learning, Retirement, RowSet
from tracking.store.ledger import Ledger

E = TypeVar("E", bound=Entry)


class Registry:
    """Queries answer from what was last read, so that one `refresh` serves a whole call, through an outage."""

    def __init__(self, connection: Connection) -> None:
        self._ledger = Ledger(connection)
        self._lock = threading.RLock()
        self._entries: dict[tuple[type[Entry], str], list[Entry]] = defaultdict(list)
        self._row_sets: dict[str, RowSet] = {}
        self._lineages: dict[str, Lineage] = {}
        self._homes: dict[str, str] = {}
        self._writers: dict[str, set[str]] = {}
        self.index = functools.cache(self._load_index)
        self.refresh()

    @property
    def id(self) -> str:
        return self._ledger.root

    def refresh(self) -> None:
        with self._lock:
            for text in self._ledger.read_new():
                fields = json.loads(text)
                if fields["type"] not in Entry.types:
                    raise StoreError(
                        f"The registry holds a {fields['type']} from a newer version. Upgrade dspy-tracking."
                    )
                self._apply(Entry.types[fields["type"]].model_validate(fields))

    def _apply(self, entry: Entry) -> None:
        self._entries[type(entry), entry.experiment].append(entry)
        if isinstance(entry, RowSet):
            self._row_sets[entry.id] = entry
        elif isinstance(entry, Learning):
            names = frozenset((entry.optimization, *entry.ancestors))
            lineage = Lineage(names, frozenset(entry.learned), frozenset(entry.selected))
            self._lineages[entry.optimization] = lineage | self._lineages.get(entry.optimization, Lineage())
            self._homes[entry.optimization] = entry.experiment
            for mark in entry.marks:
                self._writers.setdefault(mark, set()).add(entry.optimization)

    def add(self, entry: E) -> E:
        self.decide(lambda: entry)
        return entry

    def decide(self, decision: Callable[[], E | None]) -> E | None:
        """Add the entry that `decision` returns, if any, on the condition that nothing was added since it looked.

        Otherwise it is asked again, with the newer entries in view.
        """
        with self._lock:
            while (entry := decision()) is not None:
                if self._ledger.append(json.dumps({"type": type(entry).__name__, **entry.model_dump(mode="json")})):
                    self._apply(entry)
                    break
                self.refresh()
            return entry

    def entries(self, kind: type[E], experiment: str) -> list[E]:
        """An experiment's entries of one type, oldest first."""
        return list(self._entries.get((kind, experiment), ()))  # type: ignore[arg-type]

    def datasets(self, experiment: str) -> list[DatasetVersion]:
        """The dataset versions that are in force, newest first."""
        retired = {
            (entry.name, version) for entry in self.entries(Retirement, experiment) for version in entry.versions
        }
        versions = reversed(self.entries(DatasetVersion, experiment))
        return [entry for entry in versions if (entry.name, entry.version) not in retired]

    def lineage(self, marks: Iterable[str], experiment: str) -> Lineage:
        """What a program with these marks has seen."""
        writers = {mark: tuple(self._writers[mark]) for mark in marks if mark in self._writers}
        local = [name for names in writers.values() for name in names if self._homes[name] == experiment]
        return functools.reduce(Lineage.__or__, map(self._lineages.__getitem__, explain(writers, local)), Lineage())

    def save(self, data: Json) -> str:
        return self._ledger.save(data)

    def load(self, name: str) -> Json:
        return self._ledger.load(name)

    def _load_index(self, name: str) -> RowIndex:
        return RowIndex.from_json(self.load(name))

    def row_set(self, row_set_id: str) -> RowSet:
        return self._row_sets[row_set_id]

    def identities(self, row_set_id: str) -> RowIndex:
        return self.index(self._row_sets[row_set_id].index)

    def store_rows(self, experiment: str, rows: Sequence[Row], key: Sequence[str], match: Match) -> RowSet:
        """The row set of this content, added unless the store has it already. Its order may differ from `rows`."""
        inputs = tuple(sorted({name for row in rows for name in row.inputs}))
        identity = hash_rows(rows), tuple(sorted(key)) or inputs, match
        for known in list(self._row_sets.values()):
            if (known.hash, known.key, known.match) == identity:
                return known
        return self.add(
            RowSet(
                experiment=experiment,
                hash=identity[0],
                size=len(rows),
                inputs=inputs,
                key=identity[1],
                match=match,
                rows=self.save([row.data for row in rows]),
                index=self.save(RowIndex.build(rows, key, match).to_json()),
            )
        )
