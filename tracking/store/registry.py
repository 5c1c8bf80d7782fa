"""The registry: datasets, lineage and events, shared by everyone who shares the store."""

import contextlib
import functools
import json
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TypeVar

from tracking.core.errors import StoreError
from tracking.core.folding import Match
from tracking.core.lineage import Lineage, explain
from tracking.core.matching import RowIndex
from tracking.core.rows import Row, hash_rows
from tracking.core.secrets import redactor
from tracking.core.values import Json
from tracking.store.backlog import Backlog
from tracking.store.connection import Connection, OutageError
from tracking.store.entries import Cleaning, DatasetVersion, Entry, Learning, MetricVersion, Refusal, Retirement, RowSet
from tracking.store.ledger import Ledger, pack, unpack
from tracking.store.local import local_folder

E = TypeVar("E", bound=Entry)


class Opening(Entry):
    """The experiment that has this id from now on. SQLite gives the id of a purged experiment to the next new one."""

    name: str
    created: int | None


_MAY_WAIT = (RowSet, MetricVersion, Refusal, Cleaning)
"""Entries that come up in the midst of paid work, and whose place in the order means nothing."""


class Registry:
    """Queries answer from what was last read, so that one `refresh` serves a whole call, through an outage.

    Entries that wait on this machine for delivery count as well.
    """

    def __init__(self, connection: Connection) -> None:
        self._ledger = Ledger(connection)
        self.folder = local_folder(connection.database, self.id)
        self.backlog = Backlog(self.folder / "registry")
        self._talking = threading.RLock()  # Held while the store answers, which `hold` must never wait for.
        self._noting = threading.RLock()
        self._seen: set[str] = set()
        self._unsent: set[str] = set()
        self._unread: list[str] = []
        self._entries: dict[tuple[type[Entry], str], list[Entry]] = defaultdict(list)
        self._row_sets: dict[str, RowSet] = {}
        self._lineages: dict[str, Lineage] = {}
        self._homes: dict[str, str] = {}
        self._writers: dict[str, set[str]] = {}
        self.openings: list[Opening] = []
        self.index = functools.cache(self._load_index)
        self.refresh()

    @property
    def id(self) -> str:
        return self._ledger.root

    def refresh(self) -> None:
        with self._talking:
            # In this order, since an entry leaves the backlog only when it is in the ledger.
            waiting = self.backlog.read_others()
            self._read()
            for name, content in waiting.items():
                if name.endswith(".json"):
                    self._note(_parse(content, self.folder / "registry" / name), stored=False)

    def _read(self) -> None:
        self._unread += self._ledger.read_new()
        # One that can't be understood must stop every later call too, or the guard would go on without it.
        for entry in [_parse(text) for text in self._unread]:
            self._note(entry, stored=True)
        self._unread = []

    def _note(self, entry: Entry, *, stored: bool) -> None:
        with self._noting:
            if stored:
                self._unsent.discard(entry.id)
            if entry.id not in self._seen:
                self._seen.add(entry.id)
                self._apply(entry)
                if not stored:
                    self._unsent.add(entry.id)

    def _apply(self, entry: Entry) -> None:
        if isinstance(entry, Opening):
            if any(earlier.experiment == entry.experiment for earlier in self.openings):
                for kind in Entry.types.values():
                    self._entries.pop((kind, entry.experiment), None)
            self.openings.append(entry)
        self._entries[type(entry), entry.experiment].append(entry)
        if isinstance(entry, RowSet):
            self._row_sets[entry.id] = entry
        elif isinstance(entry, Learning):
            names = frozenset((entry.optimization, *entry.ancestors))
            lineage = Lineage(names, frozenset(entry.learned), frozenset(entry.selected))
            known = self._lineages.get(entry.optimization)
            self._lineages[entry.optimization] = lineage | known if known else lineage
            self._homes[entry.optimization] = entry.experiment
            for mark in entry.marks:
                self._writers.setdefault(mark, set()).add(entry.optimization)

    def hold(self, entry: Entry) -> None:
        """Count an entry from now on, and leave its delivery to `flush`."""
        self._note(entry, stored=False)
        self.backlog.add(f"{entry.id}.json", _text(entry).encode())

    def flush(self) -> None:
        """Deliver the backlog. An append succeeds only with every earlier entry in view, so none is added twice."""
        with self._talking if self.backlog.items else contextlib.nullcontext():
            for name, content in list(self.backlog.items.items()):
                key, _, extension = name.partition("-")[2].partition(".")
                if extension != "json":
                    self._ledger.save(key, content)
                while key in self._unsent:
                    if self._ledger.append(content.decode()):
                        self._unsent.discard(key)
                    else:
                        self._read()
                self.backlog.remove(name)

    def add(self, entry: E) -> E:
        try:
            self.decide(lambda: entry)
        except OutageError:
            if not isinstance(entry, _MAY_WAIT):
                raise
            self.hold(entry)
        return entry

    def decide(self, decision: Callable[[], E | None]) -> E | None:
        """Add the entry that `decision` returns, if any, on the condition that nothing was added since it looked.

        Otherwise it is asked again, with the newer entries in view.
        """
        with self._talking:
            while (entry := decision()) is not None and (entry.id not in self._seen):
                if self.backlog.items:  # The entry may refer to them.
                    self.flush()
                elif self._ledger.append(_text(entry)):
                    self._note(entry, stored=True)
                    break
                else:
                    self._read()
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
        """Store a file, and give its name."""
        name, packed = pack(data)
        try:
            self._ledger.save(name, packed)
        except OutageError:
            self.backlog.add(f"{name}.json.gz", packed)
        return name

    def load(self, name: str) -> Json:
        packed = self.backlog.find(f"{name}.json.gz")
        return unpack(name, packed) if packed else self._ledger.load(name)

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


def _text(entry: Entry) -> str:
    return redactor()(json.dumps({"type": type(entry).__name__, **entry.model_dump(mode="json")}).encode()).decode()


def _parse(text: str | bytes, file: Path | None = None) -> Entry:
    try:
        fields = json.loads(text)
        if fields["type"] not in Entry.types:
            raise StoreError(f"The registry holds a {fields['type']} from a newer version. Upgrade dspy-tracking.")
        return Entry.types[fields["type"]].model_validate(fields)
    except (ValueError, KeyError, TypeError) as error:
        what = f"The outbox file {file}" if file else "An entry of the registry"
        advice = "Delete it to go on without it" if file else "Restore the store from a backup"
        raise StoreError(f"{what} is damaged, so the guard can't tell what programs have seen. {advice}.") from error
