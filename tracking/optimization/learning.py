"""Recording what an optimization writes into programs, and from which rows."""

import threading
from collections.abc import Iterable
from typing import Any

from tracking.core.lineage import LIVE_MARK, Lineage, model_marks
from tracking.guard.rules import Subject
from tracking.optimization.material import Material
from tracking.store.entries import Learning
from tracking.store.writer import Run


class Learner:
    """Tells the marks that this optimization wrote from those that its inputs came with."""

    def __init__(self, run: Run, optimizer: str, material: Material) -> None:
        self._run, self._optimizer, self._material = run, optimizer, material
        self._lock = threading.RLock()
        self._given: set[str] = set()
        self._written: set[str] = set()
        self._recorded = Lineage()
        self.inherited = Lineage()

    def inherit(self, subject: Subject) -> None:
        """Take in a starting program or a teacher. It is refused if it learned from the validation rows."""
        guard, val = self._material.guard, self._material.val
        with self._lock:
            marks = subject.marks - self._written
            lineage = guard.lineage(marks)
            if val:
                guard.forbid_seen(val, lineage, subject.contents)
            self._given |= marks
            self.inherited |= lineage

    def claim(self, subject: Subject, *, weights: bool = False) -> bool:
        """Record the marks that this optimization put into a program, and say whether it has any.

        A model's name counts only with `weights`: choosing an existing model teaches it nothing.
        """
        ignored = frozenset() if weights else model_marks(subject.record)
        with self._lock:
            self._record(subject.marks - ignored - self._given - self._written)
            return bool(subject.marks & self._written)

    def claim_object(self, program: Any) -> None:
        """Mark the live object, where the optimizer's work shows in no prompt."""
        if hasattr(program, "named_predictors"):
            mark = self._run.id[:16]
            vars(program)[LIVE_MARK] = (*vars(program).get(LIVE_MARK, ()), mark)
            with self._lock:
                self._record({mark})

    def origins(self, subject: Subject) -> tuple[str, ...] | None:
        own = Lineage(frozenset([self._run.id] if subject.marks & self._written else []))
        return subject.origins(self.inherited | own)

    def _record(self, marks: Iterable[str]) -> None:
        marks = sorted(marks)
        material = self._material
        lineage = self.inherited | Lineage(frozenset(), frozenset(material.learned), frozenset(material.selected))
        if marks or (self._written and lineage != self._recorded):
            self._written.update(marks)
            self._recorded = lineage
            experiment = material.guard.experiment
            entry = Learning(
                experiment=experiment.id,
                optimization=self._run.id,
                optimizer=self._optimizer,
                marks=tuple(marks),
                learned=tuple(sorted(lineage.learned)),
                selected=tuple(sorted(lineage.selected)),
                ancestors=tuple(sorted(lineage.optimizations)),
            )
            experiment.writer.enter(self._run, entry)
