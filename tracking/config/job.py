"""The job of `tracking run`: register, evaluate, optimize, evaluate again, compare."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import dspy

import tracking
from tracking.config.data import Data
from tracking.config.optimizers import Plan
from tracking.config.outcome import Outcome
from tracking.config.schema import EvaluationSettings
from tracking.core.documents import printable
from tracking.core.errors import ConfigError, IncompleteEvaluationError


@dataclass(frozen=True)
class Job:
    experiment: str
    uri: str | None
    data: Data
    model: dspy.LM
    program: Any
    metric: Any
    plan: Plan | None
    settings: EvaluationSettings

    def run(self, uri: str | None = None, *, resume: bool = False, save: Path | None = None) -> Outcome:
        """Do the job. `uri` replaces the file's, `resume` reuses what earlier runs paid for, and `save` is a file
        for the optimized program.
        """
        if save:
            self._check_saving(save)
        again = {"resume": True} if resume else {}
        tracker = tracking.Tracker(self.experiment, uri=uri or self.uri)
        data = tracker.register(self.data.section.name or self.experiment, **self.data.registration())
        shared = self.settings.model_dump(include={"num_threads", "provide_traceback"}, exclude_none=True)
        with dspy.context(lm=self.model, **shared):
            optimizer = self.plan and self.plan.optimizer(data)
            # First, because some optimizers change the program that they are given.
            before = self._evaluate(tracker, self.program, data, "starting program" if self.plan else None, again)
            outcome = Outcome(self.experiment, tracker.uri, self.model.model, data, self.settings.display_table, before)
            if self.plan is None:
                return outcome
            student = self.plan.members or self.program
            tuned = tracker.optimize(optimizer, student, data, metric=self.plan.metric, **again, **self.plan.compile)
            if save:
                tuned.program.save(save)
            after = self._evaluate(tracker, tuned.program, data, "optimized program", again)
        return outcome.optimized(tuned, after, tracker.compare(before, after))

    def _check_saving(self, path: Path) -> None:
        if self.plan is None:
            raise ConfigError("--save writes the optimized program, and the file has no optimizer.")
        if issubclass(self.plan.kind, dspy.KNNFewShot | dspy.Ensemble):
            raise ConfigError(f"DSPy can't load what {self.plan.kind.__name__} returns from JSON. Leave out --save.")
        if path.suffix != ".json" or not path.parent.is_dir():
            raise ConfigError(f"--save takes a .json file in a folder that exists; got {path}.")

    def _evaluate(self, tracker: Any, program: Any, data: Any, name: str | None, again: dict[str, bool]) -> Any:
        options = self.settings.model_dump(include={"num_threads", "max_errors", "failure_score"}, exclude_none=True)
        if self.settings.display_progress is not None:
            options["progress"] = self.settings.display_progress
        try:
            result = tracker.evaluate(program, data.test, self.metric, name=name, **again, **options)
        except IncompleteEvaluationError as error:
            self._show_tracebacks(error.result)
            raise
        self._show_tracebacks(result)
        return result

    def _show_tracebacks(self, result: Any) -> None:
        if self.settings.provide_traceback and result is not None:
            for row in result.rows:
                if row.error:
                    print(printable(f"Row {row.id}:\n{row.error.traceback}"), file=sys.stderr)
