"""Recording that the validation rows chose a program."""

from collections.abc import Iterable
from typing import Any

from tracking.core.errors import StoreError
from tracking.core.lineage import LIVE_MARK, Lineage, prompt_marks
from tracking.core.results import Result
from tracking.optimization.material import Material
from tracking.search.trials import OPTIMIZER
from tracking.store.entries import Learning
from tracking.store.writer import Run


def record_selection(
    material: Material, parent: Run, winners: Iterable[tuple[str, Result]], candidates: Iterable[Result]
) -> None:
    """`winners` come with our ids of their runs.

    What every candidate has was not chosen. What was written by hand learned from no row, so it is entered apart from
    what an optimizer wrote: otherwise every program with that sentence would be refused on the training rows.
    """
    guard, experiment = material.guard, material.guard.experiment
    try:
        experiment.registry.refresh()  # For what other workers have compiled.
        current = True
    except StoreError:
        current = False
    material.use_val()
    marks = [prompt_marks(trial.program_record) for trial in candidates if trial.program_record.predictors]
    common = frozenset.intersection(*marks) if marks else frozenset()

    def enter(optimization: str, written: Iterable[str], lineage: Lineage) -> None:
        entry = Learning(
            experiment=experiment.id,
            optimization=optimization,
            optimizer=OPTIMIZER,
            marks=tuple(sorted(written)),
            learned=tuple(sorted(lineage.learned)),
            selected=tuple(sorted(lineage.selected | material.selected)),
            ancestors=tuple(sorted(lineage.optimizations)),
        )
        experiment.writer.enter(parent, entry)

    by_hand = {_live_mark(parent.id)}
    for run, winner in winners:
        own = prompt_marks(winner.program_record)
        if optimized := {mark for mark in own if guard.lineage([mark]).learned}:
            enter(run, optimized, guard.lineage(optimized))
        if current or not winner.summary.lineage:
            by_hand |= own - optimized - common
    enter(parent.id, by_hand, Lineage())


def mark_selected(program: Any, parent: str) -> None:
    """A choice of model or temperature shows in no prompt, so the object carries it too."""
    if hasattr(program, "named_predictors"):
        vars(program)[LIVE_MARK] = tuple(dict.fromkeys((*vars(program).get(LIVE_MARK, ()), _live_mark(parent))))


def _live_mark(parent: str) -> str:
    return parent[:16]
