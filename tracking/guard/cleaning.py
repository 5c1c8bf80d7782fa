"""Keeping the rows that are safe for a program."""

from collections.abc import Iterable
from typing import Any

from tracking.core.lineage import Lineage
from tracking.core.rows import Split, rows_of
from tracking.guard.rules import Guard, Subject
from tracking.store.entries import Cleaning
from tracking.store.experiment import Experiment


def without_leaks(experiment: Experiment, examples: Iterable[Any], program: Any = None) -> Split:
    guard = Guard(experiment)
    placement = guard.place(rows_of(examples))
    subject = None if program is None else Subject.of(program)
    lineage = guard.lineage(subject.marks) if subject else Lineage()
    leaks = guard.leaks(placement, lineage, subject.contents if subject else None)
    if leaks:
        entry = Cleaning(
            experiment=experiment.id,
            hash=placement.dataset.hash,
            rows=len(placement.rows),
            dropped=len(leaks),
            program=subject.record.hash if subject else None,
        )
        experiment.registry.add(entry)
    return Split(row.example for at, row in enumerate(placement.rows) if at not in leaks)
