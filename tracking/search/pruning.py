"""Deciding, as a trial's rows come in, whether to go on with it."""

from collections.abc import Callable, Sequence
from statistics import fmean

import optuna
from optuna.pruners import WilcoxonPruner

from tracking.core.records import RowResult
from tracking.search.objectives import Objective

# On fewer rows the paired test says little, and SciPy takes its slow exact path.
FIRST_CHECK = 20
CHECK_EVERY = 10


def _pairs_rows(study: optuna.Study) -> bool:
    """Wilcoxon pairs each row with the best trial's. The other pruners compare learning curves."""
    return isinstance(getattr(study.pruner, "_wrapped_pruner", study.pruner), WilcoxonPruner)


def row_reports(study: optuna.Study, objectives: Sequence[Objective], rows: Sequence[RowResult]) -> dict[int, float]:
    """What a trial with these rows would have reported for the paired test."""
    if len(objectives) > 1 or not _pairs_rows(study):
        return {}
    return {step: value for step, row in enumerate(rows, 1) if (value := objectives[0].of_row(row)) is not None}


class Referee:
    """Reads `results` in their order, whichever thread finishes first, so that quick rows don't decide alone.

    `spent` names a budget that has run out, and `checked` is called at each check.
    """

    def __init__(
        self,
        trial: optuna.Trial,
        objectives: Sequence[Objective],
        results: Sequence[RowResult],
        spent: Callable[[], str | None],
        checked: Callable[[], None],
    ) -> None:
        self._trial, self._objectives, self._results = trial, objectives, results
        self._spent, self._checked = spent, checked
        self._paired = _pairs_rows(trial.study)
        self._values: list[float] = []
        self._read = 0
        self.reason: str | None = None
        """What stopped the trial: "pruner", or the name of a budget."""

    def stops(self, newest: RowResult | None = None) -> bool:
        """Whether to start no more rows. A trial with an unscored row can't win, so that stops it too."""
        while self._read < len(self._results) and self._results[self._read].score is not None:
            values = [objective.of_row(self._results[self._read]) for objective in self._objectives]
            self._read += 1
            due = FIRST_CHECK <= self._read < len(self._results) and self._read % CHECK_EVERY == 0
            if len(values) == 1 and self._loses(values[0], due):  # Optuna prunes on one objective only.
                self.reason = self.reason or "pruner"
            if due:
                self._checked()
        self.reason = self.reason or self._spent()
        return bool(self.reason) or (newest is not None and newest.score is None)

    def _loses(self, value: float | None, due: bool) -> bool:
        if value is not None:
            self._values.append(value)
            if self._paired:
                self._trial.report(value, self._read)
        if not (due and self._values):
            return False
        if not self._paired:
            self._trial.report(fmean(self._values), self._read)
        return not self.reason and self._trial.should_prune()
