"""The rows that an optimization works with."""

import dataclasses
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from tracking.core.errors import DataError
from tracking.core.lineage import Lineage
from tracking.core.matching import RowIndex
from tracking.core.records import Coverage, DatasetRecord, RowResult
from tracking.core.rows import Row, hash_rows, training_rows
from tracking.guard.rules import Guard, Placement, row_id


class Sample(NamedTuple):
    """The rows of one trial, yet to be run."""

    rows: Sequence[Row]
    results: list[RowResult]
    dataset: DatasetRecord
    coverage: Coverage


class Found(NamedTuple):
    """A row of the training or validation set, and how many rows of that set have its inputs."""

    split: Placement
    row: Row
    copies: int


class Material:
    """The training and validation rows, past the guard, and any others that the optimizer turns out to use.

    `learned` and `selected` are the stored row sets that an optimizer has used so far, in each role.
    """

    def __init__(self, guard: Guard, train: Sequence[Row], val: Sequence[Row]) -> None:
        guard.forbid_test([*train, *val])
        self.guard = guard
        self.train = guard.place(train) if train else None
        self.val = guard.place(val) if val else None
        if self.train and self.val:
            guard.forbid_overlap(self.train, self.val)
        self.learned: set[str] = set()
        self.selected: set[str] = set()
        self._lock = threading.RLock()
        self._inputs = {name for row in [*train, *val] for name in row.inputs}
        self._by_object = {id(row.example): row for row in [*train, *val]}
        self._blanks: dict[str, RowResult] = {}
        self._held_out = {row.hash for row in val}
        self._stored: dict[str, str] = {}
        self._strays: dict[str, str] = {}
        self._indexes = [(part, RowIndex.build(part.rows, *part.identity)) for part in (self.val, self.train) if part]
        self._copies: dict[int, Counter[int | None]] = {}

    def prepare(self, lineage: Lineage) -> None:
        """Do all that needs the store or a search now, once, so that no trial waits for it."""
        if self.train:
            lineage |= Lineage(learned=frozenset([self._store(self.train)]))
            self._add_blanks(self.train, lineage, held_out=False)
        if self.val:
            self._store(self.val)
            self._add_blanks(self.val, lineage, held_out=True)

    def _store(self, part: Placement) -> str:
        if part.dataset.hash not in self._stored:
            experiment = self.guard.experiment
            self._stored[part.dataset.hash] = experiment.registry.store_rows(
                experiment.id, part.rows, *part.identity
            ).id
        return self._stored[part.dataset.hash]

    def _add_blanks(self, part: Placement, lineage: Lineage, *, held_out: bool) -> None:
        results = self.guard.blank_results(part, lineage, self.guard.among(part.rows, lineage.selected), near=held_out)
        self._blanks |= {row.hash: result for row, result in zip(part.rows, results, strict=True)}

    def use_train(self) -> None:
        if self.train:
            self.learned.add(self._store(self.train))

    def use_val(self) -> None:
        if self.val:
            self.selected.add(self._store(self.val))

    def learn_from(self, examples: Iterable[Any]) -> None:
        """These rows are handed to an optimizer as its training set."""
        rows = self.rows(examples, scored=False)
        if self.val and (shared := [row for row in rows if row.hash in self._held_out]):
            self.guard.forbid_overlap(self.guard.place(shared), self.val)
        if rows:
            self.use_train()

    def rows(self, examples: Iterable[Any], *, scored: bool = True) -> list[Row]:
        """The rows of these examples. Any that are new pass the guard first, and join the lineage."""
        examples = list(examples)
        with self._lock:
            fresh = training_rows((item for item in examples if id(item) not in self._by_object), self._inputs)
            if strangers := [row for row in fresh if row.hash not in self._blanks]:
                self._admit(strangers, scored)
            self._by_object |= {id(row.example): row for row in fresh}
            rows = [self._by_object[id(example)] for example in examples]
            for row in rows:
                if row.hash in self._strays:
                    (self.selected if row.hash in self._held_out else self.learned).add(self._strays[row.hash])
            return rows

    def admit_later(self, example: Any) -> Row:
        """Guard one example at once. It joins the lineage through `rows`, which stores many in one write."""
        if row := self._by_object.get(id(example)):
            return row
        rows = training_rows([example], self._inputs)
        self.guard.forbid_test(rows)
        return rows[0]

    def _admit(self, rows: Sequence[Row], scored: bool) -> None:
        self.guard.forbid_test(rows)
        parts: dict[bool, list[Row]] = {True: [], False: []}
        for row in rows:
            part = next((part for part, index in self._indexes if row in index), None)
            parts[part is self.val if part else scored and self.guard.roles.of(row) == "val"].append(row)
        for held_out, part_rows in parts.items():
            if part_rows:
                placement = self.guard.place(part_rows)
                self._strays |= dict.fromkeys((row.hash for row in part_rows), self._store(placement))
                self._held_out.update(row.hash for row in part_rows if held_out)
                self._add_blanks(placement, Lineage(), held_out=held_out)

    def row_called(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> tuple[Row, Found | None] | None:
        """The inputs of a module's call and our row that has them, or None for a call such as a proposer's.

        Raises:
            LeakageError: If they are a test row's.
        """
        values = {**{f"#{position}": value for position, value in enumerate(args)}, **kwargs}
        if not values or not kwargs.keys() <= self._inputs:
            return None
        called = Row(values, values)
        try:
            for part, index in self._indexes:
                if (position := index.find(called)) is not None and len(part.rows[position].inputs) == len(values):
                    if id(part) not in self._copies:
                        self._copies[id(part)] = Counter(index.find(_inputs_of(row)) for row in part.rows)
                    return called, Found(part, part.rows[position], self._copies[id(part)][position])
            self.guard.forbid_test([called])
        except DataError:  # No row holds such a value.
            return None
        return None if args else (called, None)

    def sample(self, rows: Sequence[Row], *, selecting: bool = True) -> Sample:
        """An evaluation is classified by its rows alone, since what optimizers say of it can mislead."""
        whole = hash_rows(rows)
        held_out = all(row.hash in self._held_out for row in rows)
        if not held_out:
            self.use_train()
        if selecting and any(row.hash in self._held_out for row in rows):
            self.use_val()
        source = self.val if held_out else self.train
        source = source or self.guard.place(rows)
        dataset, full = source.dataset, self.val.dataset.hash if self.val else self._registered_val(source)
        split = "train" if not held_out else dataset.split
        coverage: Coverage = "train" if not held_out else "full" if whole == full else "minibatch"
        seen: Counter[str] = Counter()
        results = []
        for row in rows:
            seen[row.hash] += 1
            blank = self._blanks[row.hash]
            selection = blank.selection or (selecting and row.hash in self._held_out)
            results.append(dataclasses.replace(blank, id=row_id(row, seen[row.hash]), selection=selection))
        return Sample(
            rows, results, dataset.model_copy(update={"hash": whole, "size": len(rows), "split": split}), coverage
        )

    def _registered_val(self, rows: Placement) -> str | None:
        row_set = rows.version and rows.version.splits.get("val")
        return self.guard.experiment.registry.row_set(row_set).hash if row_set else None


def _inputs_of(row: Row) -> Row:
    return Row({name: row.values[name] for name in row.inputs}, row.inputs)
