"""The rows that an optimization works with."""

import dataclasses
import threading
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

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
        self._indexes = [(part, RowIndex.build(part.rows, *part.identity)) for part in (self.val, self.train) if part]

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
            return [self._by_object[id(example)] for example in examples]

    def _admit(self, rows: Sequence[Row], scored: bool) -> None:
        self.guard.forbid_test(rows)
        parts: dict[bool, list[Row]] = {True: [], False: []}
        for row in rows:
            part = next((part for part, index in self._indexes if row in index), None)
            parts[part is self.val if part else scored and self.guard.roles.of(row) == "val"].append(row)
        for held_out, part_rows in parts.items():
            if part_rows:
                placement = self.guard.place(part_rows)
                (self.selected if held_out else self.learned).add(self._store(placement))
                self._held_out.update(row.hash for row in part_rows if held_out)
                self._add_blanks(placement, Lineage(), held_out=held_out)

    def row_called(self, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Row | None:
        """The row whose inputs a module is being called with, if any."""
        values = {**{f"#{position}": value for position, value in enumerate(args)}, **kwargs}
        if self._indexes and all(
            type(value) in (str, int, float, bool) or name in self._inputs for name, value in values.items()
        ):
            called = Row(values, values)
            for part, index in self._indexes:
                if (position := index.find(called)) is not None:
                    return part.rows[position]
        return None

    def sample(self, rows: Sequence[Row], *, selecting: bool = True) -> Sample:
        """An evaluation is classified by its rows alone, since what optimizers say of it can mislead."""
        whole = hash_rows(rows)
        held_out = all(row.hash in self._held_out for row in rows)
        if not held_out:
            self.use_train()
        if selecting and any(row.hash in self._held_out for row in rows):
            self.use_val()
        source = self.val if held_out else self.train
        dataset = (source or self.guard.place(rows)).dataset
        split = "train" if not held_out else dataset.split
        coverage: Coverage = "train" if not held_out else "full" if whole == dataset.hash else "minibatch"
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
