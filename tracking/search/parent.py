"""The run above a study's trials."""

import dataclasses
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import optuna
from optuna.trial import FrozenTrial

from tracking.core.errors import ConfigError, DataError, StoreError, warn
from tracking.core.lineage import Lineage
from tracking.core.results import Optimization, Result
from tracking.core.rows import Dataset, training_rows
from tracking.core.usage import Usage
from tracking.core.values import Json
from tracking.guard.rules import Guard
from tracking.optimization.material import Material
from tracking.optimization.session import Session, Trial
from tracking.search.plots import plots
from tracking.search.trials import OPTIMIZER, stored
from tracking.store import studies
from tracking.store.experiment import Experiment
from tracking.store.writer import Run


def material_of(experiment: Experiment, data: Dataset) -> Material:
    """The dataset's train and val rows, past the guard."""
    if not isinstance(data, Dataset):
        raise ConfigError(f"Expected the dataset that tracker.register gives; got a {type(data).__name__}.")
    if not data.val:
        raise DataError(
            f"A search scores its trials on a validation split. Register {data.name!r} with val=, or carve one out of "
            "train with fractions=(0.8, 0.2)."
        )
    train, val = (training_rows(split, data.inputs) for split in (data.train, data.val))
    material = Material(Guard(experiment), train, val)
    material.prepare(Lineage())
    return material


def ranked_front(study: optuna.Study) -> list[FrozenTrial]:
    """The Pareto front, best on the first objective first. With one objective, the trials that tie for best."""
    signs = [-1 if direction == optuna.study.StudyDirection.MAXIMIZE else 1 for direction in study.directions]
    return sorted(
        study.best_trials,
        key=lambda trial: ([sign * value for sign, value in zip(signs, trial.values, strict=True)], trial.number),
    )


class Parent:
    """`settings` become its params."""

    def __init__(
        self,
        material: Material,
        metric: Callable[..., Any],
        settings: Mapping[str, Json],
        run: Run,
        started: float | None = None,
    ) -> None:
        self.run, self._experiment = run, material.guard.experiment
        self._session = Session(material, OPTIMIZER, settings, {id(self): stored()}, metric, run=run)
        self.started = started or time.time()
        record = self._session.record
        summary = record.summary.model_copy(update={"started": self.started})
        self._session.record = dataclasses.replace(record, summary=summary)

    def begin(self) -> None:
        self._experiment.writer.begin(self.run, self._session.record)
        self._experiment.writer.wait(self.run)

    def decorate(self, study: optuna.Study, objectives: Sequence[str], trials: Mapping[int, Result]) -> None:
        """Add the plots, and mark the Pareto front. The record is whole without them."""
        front = {trial.number for trial in ranked_front(study)}
        try:
            studies.annotate(self._experiment, self.run, {}, plots(study, objectives))
            for number, trial in trials.items():
                if len(objectives) > 1 and trial.status == "FINISHED":
                    studies.mark_pareto(
                        self._experiment, Run(self._experiment.id, run_id=trial.run_id), number in front
                    )
        except StoreError as error:
            warn(f"The search's plots and Pareto tags were not stored. {error}")

    def close(self, trials: Mapping[int, Result], winner: Result | None, **fields: Any) -> Optimization:
        """End it with the winner's rows. What changed is measured from the first complete trial."""
        session = self._session
        session.trials = [
            Trial(number, Run(self._experiment.id, run_id=trial.run_id), trial.record)
            for number, trial in trials.items()
        ]
        summaries = [trial.summary for trial in trials.values()]
        fields |= {
            name: Usage.total(getattr(summary, name) for summary in summaries) for name in ("usage", "judge_usage")
        }
        if winner is None:
            return session.close(None, None, [], **fields)
        first = next(trial for trial in trials.values() if trial.status == "FINISHED")
        ours = session.record = dataclasses.replace(session.record, program=first.program_record)
        # A user's own objective may have scored its winner on other rows, or with another metric.
        theirs = winner.dataset and winner.dataset.hash, winner.metric and winner.metric.version
        rows = (
            winner.rows if theirs == (ours.dataset and ours.dataset.hash, ours.metric and ours.metric.version) else []
        )
        own = {"lineage": winner.summary.lineage, "failure_score": winner.summary.failure_score}
        return session.close(None, stored(winner.program_record), rows, **(own | fields))
