"""The job of `tracking run`: register, evaluate, optimize, evaluate again, compare."""

import sys
from dataclasses import dataclass
from typing import Any

import dspy

import tracking
from tracking.config.data import Data
from tracking.config.optimizers import Plan
from tracking.config.outcome import Outcome
from tracking.config.schema import EvaluationSettings
from tracking.core.documents import printable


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

    def run(self, uri: str | None = None) -> Outcome:
        """Do the job. `uri` replaces the file's."""
        tracker = tracking.Tracker(self.experiment, uri=uri or self.uri)
        data = tracker.register(self.data.section.name or self.experiment, **self.data.registration())
        shared = self.settings.model_dump(include={"num_threads", "provide_traceback"}, exclude_none=True)
        with dspy.context(lm=self.model, **shared):
            optimizer = self.plan and self.plan.optimizer(data)
            # First, because some optimizers change the program that they are given.
            before = self._evaluate(tracker, self.program, data, "starting program" if self.plan else None)
            outcome = Outcome(self.experiment, tracker.uri, self.model.model, data, self.settings.display_table, before)
            if self.plan is None:
                return outcome
            student = self.plan.members or self.program
            tuned = tracker.optimize(optimizer, student, data, metric=self.plan.metric, **self.plan.compile)
            after = self._evaluate(tracker, tuned.program, data, "optimized program")
        return outcome.optimized(tuned, after, tracker.compare(before, after))

    def _evaluate(self, tracker: Any, program: Any, data: Any, name: str | None) -> Any:
        options = self.settings.model_dump(include={"num_threads", "max_errors", "failure_score"}, exclude_none=True)
        if self.settings.display_progress is not None:
            options["progress"] = self.settings.display_progress
        try:
            result = tracker.evaluate(program, data.test, self.metric, name=name, **options)
        except tracking.IncompleteEvaluationError as error:
            self._show_tracebacks(error.result)
            raise
        self._show_tracebacks(result)
        return result

    def _show_tracebacks(self, result: Any) -> None:
        if self.settings.provide_traceback and result is not None:
            for row in result.rows:
                if row.error:
                    print(printable(f"Row {row.id}:\n{row.error.traceback}"), file=sys.stderr)
