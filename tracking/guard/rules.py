"""The guard's rules. Every way of scoring or optimizing a program comes through here, before any model call."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import dspy

from tracking.core.documents import plural
from tracking.core.errors import ConfigError
from tracking.core.failures import NOT_RUN
from tracking.core.folding import Match
from tracking.core.lineage import Lineage, all_marks
from tracking.core.matching import RowIndex
from tracking.core.programs import Contents, contents_of
from tracking.core.records import DatasetRecord, ProgramRecord, RowResult
from tracking.core.rows import Row, list_rows
from tracking.core.snapshots import snapshot
from tracking.guard.demos import rows_in_demos
from tracking.guard.nearness import near_training
from tracking.guard.refusals import refuse, train_allowance
from tracking.guard.roles import Home, Roles
from tracking.store.entries import Budget, DatasetVersion, UseOfTest
from tracking.store.experiment import Experiment
from tracking.store.writer import Run

_WAYS_OUT = (
    "Evaluate on val or test, keep the safe rows with tracker.without_leaks(rows, program), "
    "or run a diagnostic under `with tracker.allow_train(reason):`."
)


@dataclass(frozen=True)
class Subject:
    """A program as the guard sees it."""

    record: ProgramRecord
    contents: Contents
    marks: frozenset[str]

    @classmethod
    def of(cls, program: Any) -> "Subject":
        if isinstance(program, type) and issubclass(program, dspy.Module | dspy.Signature):
            built = "{}()" if issubclass(program, dspy.Module) else "dspy.Predict({})"
            raise ConfigError(f"{program.__name__} is a class, not a program. Pass {built.format(program.__name__)}.")
        contents = contents_of(program)
        record = snapshot(program, contents)
        return cls(record, contents, all_marks(record, contents))

    def origins(self, lineage: Lineage) -> tuple[str, ...] | None:
        """The optimizations behind it, or None where it doesn't show what it has seen."""
        visible = self.contents.parameters and not self.contents.loads
        return tuple(sorted(lineage.optimizations)) if visible or lineage.optimizations else None


@dataclass(frozen=True)
class Placement:
    """Where some rows stand in the registry."""

    rows: Sequence[Row]
    homes: Sequence[Home | None]
    dataset: DatasetRecord
    version: DatasetVersion | None

    @property
    def identity(self) -> tuple[Sequence[str], Match]:
        """The fields that identify these rows, and how they are compared."""
        version = self.version or next((home.version for home in self.homes if home), None)
        return (version.key, version.match) if version else ((), "folded")


@dataclass(frozen=True)
class Admission:
    """Rows that may be scored, as results that are yet to be run. `allow_train` is set where they are a leak."""

    dataset: DatasetRecord
    results: list[RowResult]
    lineage: Lineage
    allow_train: str | None


class Guard:
    """Reads the registry once, when it is made. That serves the whole call."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self._registry = experiment.registry
        self._registry.refresh()
        self.roles = Roles(self._registry, experiment.id)

    def place(self, rows: Sequence[Row]) -> Placement:
        homes = [self.roles.home(row) for row in rows]
        return Placement(rows, homes, *self.roles.describe(rows, homes))

    def lineage(self, marks: Iterable[str]) -> Lineage:
        return self._registry.lineage(marks, self.experiment.id)

    def leaks(self, placement: Placement, lineage: Lineage, contents: Contents | None) -> dict[int, tuple[str, str]]:
        """The rule that each unsafe row breaks, and how, by position."""
        rows, homes = placement.rows, placement.homes
        found = {
            at: ("selected on test rows", "helped to select this program, so it can't test it")
            for at in self.among(rows, lineage.selected)
            if (home := homes[at]) and home.split == "test"
        }
        if contents:
            demos = rows_in_demos(contents, rows, *placement.identity)
            pool = ", or of the examples that it holds and may draw them from" if contents.examples else ""
            found |= dict.fromkeys(demos, ("learned rows", f"is one of the program's demos{pool}"))
        found |= dict.fromkeys(self.among(rows, lineage.learned), ("learned rows", "was used to optimize this program"))
        found |= {at: ("train rows", f"is {home}") for at, home in enumerate(homes) if home and home.split == "train"}
        return dict(sorted(found.items()))

    def among(self, rows: Sequence[Row], row_sets: Iterable[str]) -> set[int]:
        """The positions of the rows that are in any of these stored row sets."""
        indexes = [self._registry.identities(row_set) for row_set in row_sets]
        return {at for index in indexes for at, row in enumerate(rows) if row in index}

    def admit(self, run: Run, subject: Subject, rows: Sequence[Row], *, resumed: bool = False) -> Admission:
        """Let a program be evaluated on these rows, and record any use of a test split as part of `run`."""
        placement, lineage = self.place(rows), self.lineage(subject.marks)
        leaks = self.leaks(placement, lineage, subject.contents)
        reason = train_allowance(self.experiment) if leaks else None
        if leaks and reason is None:
            raise self._refuse("evaluate", placement, leaks, f"Refused to evaluate {subject.record.name}", _WAYS_OUT)
        dataset = placement.dataset.model_copy(update={"split": "train"}) if leaks else placement.dataset
        results = self.blank_results(placement, lineage, self.among(rows, lineage.selected), near=not leaks)
        if not resumed:  # Its first attempt counted as the use.
            self._use_test(run, placement, subject.record.hash)
        return Admission(dataset, results, lineage, reason)

    def blank_results(
        self, placement: Placement, lineage: Lineage, selection: Iterable[int], *, near: bool
    ) -> list[RowResult]:
        """A result for each row, not yet run. Its id is the same in every run, so that runs pair up by row."""
        rows, homes, selected = placement.rows, placement.homes, set(selection)
        close = near_training(self._registry, self.roles, rows, homes, lineage.learned) if near else set()
        seen: Counter[str] = Counter()
        results = []
        for at, (row, home) in enumerate(zip(rows, homes, strict=True)):
            seen[row.hash] += 1
            version = placement.version or (home.version if home else None)
            group_by = version.group_by if version else None
            results.append(
                RowResult(
                    id=row_id(row, seen[row.hash]),
                    encoded_inputs={name: value for name, value in row.data.items() if name in row.inputs},
                    encoded_gold={name: value for name, value in row.data.items() if name not in row.inputs},
                    error=NOT_RUN,
                    group=row.key(group_by, version.match) if version and group_by and group_by in row.values else None,
                    near=at in close,
                    selection=at in selected,
                )
            )
        return results

    def _use_test(self, run: Run, placement: Placement, program: str) -> None:
        used = [home.version for home in placement.homes if home and home.split == "test"]
        budgets = {entry.name: entry.uses for entry in self._registry.entries(Budget, self.experiment.id)}
        for name, count in Counter(version.name for version in used).items():
            own = placement.version and placement.version.name == name and "test" in placement.version.splits
            version = placement.version if own else next(version for version in used if version.name == name)
            split = self._registry.row_set(version.splits["test"])  # type: ignore[union-attr]
            use = UseOfTest(experiment=self.experiment.id, name=name, hash=split.hash, rows=count, program=program)
            if name in budgets:
                self._spend(use, budgets[name])
            else:
                self.experiment.writer.enter(run, use)

    def _spend(self, use: UseOfTest, budget: int) -> None:
        def within_budget() -> UseOfTest | None:
            earlier = self._registry.entries(UseOfTest, self.experiment.id)
            return use if sum(entry.name == use.name for entry in earlier) < budget else None

        if self._registry.decide(within_budget) is None:
            message = (
                f"The test split of {use.name!r} has had its budget of {plural(budget, 'evaluation')}. Compare "
                "programs on val, or raise the budget by registering again with a larger test_budget."
            )
            raise refuse(self.experiment, "evaluate", "test budget", message)

    def forbid_test(self, rows: Sequence[Row]) -> None:
        """An optimizer may see no test row, in any role."""
        lines = [f"{row} is {home}" for row in rows if (home := self.roles.as_test(row))]
        if lines:
            message = (
                f"Refused to optimize with {plural(len(lines), 'test row')}:{list_rows(lines)}\n"
                "Optimize on train and val, and keep test for the final evaluation."
            )
            raise refuse(self.experiment, "optimize", "test rows", message)

    def forbid_overlap(self, train: Placement, val: Placement) -> None:
        """A validation set shares no row with the training set."""
        index = RowIndex.build(train.rows, *train.identity)
        shared = {
            at: ("val overlaps train", "is also in the training set") for at, row in enumerate(val.rows) if row in index
        }
        if shared:
            advice = 'Register the splits with on_overlap="drop", or remove these rows from one of them.'
            raise self._refuse("optimize", val, shared, "Refused to optimize with this validation set", advice)

    def forbid_seen(self, val: Placement, lineage: Lineage, contents: Contents | None) -> None:
        """Nothing that goes into an optimization has learned from its validation set."""
        if leaks := self.leaks(val, lineage, contents):
            advice = "Validate on rows that the program and its teachers have not learned from."
            raise self._refuse("optimize", val, leaks, "Refused to optimize with this validation set", advice)

    def _refuse(
        self, action: str, placement: Placement, leaks: dict[int, tuple[str, str]], what: str, advice: str
    ) -> Exception:
        lines = [f"row {at + 1} ({placement.rows[at]}) {how}" for at, (_, how) in leaks.items()]
        message = (
            f"{what}: {len(leaks):,} of {plural(len(placement.rows), 'row')} would leak.{list_rows(lines)}\n{advice}"
        )
        return refuse(self.experiment, action, next(iter(leaks.values()))[0], message)


def row_id(row: Row, occurrence: int) -> str:
    return row.hash[:16] + (f"-{occurrence}" if occurrence > 1 else "")
