"""The job of `tracking run`: register, evaluate, optimize, evaluate again, compare."""

import sys
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import dspy

import tracking
from tracking.config.crew import Crew
from tracking.config.data import Data
from tracking.config.optimizers import Plan
from tracking.config.outcome import Outcome
from tracking.config.progress import on_one_line
from tracking.config.schema import EvaluationSettings
from tracking.config.search import SearchPlan
from tracking.core.documents import printable
from tracking.core.errors import ConfigError, IncompleteEvaluationError
from tracking.core.snapshots import snapshot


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
    adapter: Any = None
    search: SearchPlan | None = None

    def run(
        self, uri: str | None = None, *, resume: bool = False, save: Path | None = None, crew: Crew | None = None
    ) -> Outcome:
        """Do the job. `uri` replaces the file's, `resume` reuses what earlier runs paid for, `save` is a file for the
        optimized program, and `crew` are more processes for a search.
        """
        if save:
            self._check_saving(save)
        if crew and not self.search:
            raise ConfigError("--workers is for a file with a `search`. For more threads, set num_threads.")
        again = {"resume": True} if resume else {}
        with self._opened(uri) as (tracker, data):
            outcome = Outcome(tracker, self.model.model, data, self.settings.display_table)
            if self.search:
                options = self.search.options()
                _announce(f"Searching, as the study {options['study']}")
                with (crew or Crew()).at_work(options["study"]) as others:
                    tuned = self._search(tracker, data, options)
                    # Each look at the test split counts, so it is left to the worker that ended the search.
                    evaluates = not tuned.joined or others.ended_search()
                before = self._evaluate(tracker, self.program, data, "starting program", again) if evaluates else None
            elif self.plan:
                optimizer, student = self.plan.optimizer(data), self.plan.student(self.program, self.model)
                # First, because some optimizers change the program that they are given.
                before = self._evaluate(tracker, self.program, data, "starting program", again)
                options = {"metric": self.plan.metric, **again, **self.plan.compile}
                _announce(f"Optimizing with {type(optimizer).__name__}")
                with self._commentary():
                    tuned = tracker.optimize(optimizer, student, data, **options)
            else:
                return replace(outcome, before=self._evaluate(tracker, self.program, data, None, again))
            if save:
                tuned.program.save(save)
            if before is None:
                return replace(outcome, optimization=tuned)
            # Scoring the same program again would cost as much again, and be one more look at the test split.
            behaviour = snapshot(tuned.program).behaviour
            unchanged = behaviour is not None and behaviour == before.program_record.behaviour
            after = before if unchanged else self._evaluate(tracker, tuned.program, data, "optimized program", again)
        comparison = tracker.compare(before, after)
        return replace(outcome, before=before, optimization=tuned, after=after, comparison=comparison)

    def assist(self, uri: str | None, study: str) -> bool:
        """Take part in the search alone, and say whether this process was the one to end it."""
        assert self.search
        with self._opened(uri) as (tracker, data):
            return not self._search(tracker, data, self.search.options(study)).joined

    def configured(self) -> AbstractContextManager[Any]:
        """DSPy's settings as the file has them."""
        shared = self.settings.model_dump(include={"num_threads", "provide_traceback"}, exclude_none=True)
        return dspy.context(lm=self.model, **shared, **({"adapter": self.adapter} if self.adapter else {}))

    @contextmanager
    def _opened(self, uri: str | None) -> Iterator[tuple[Any, Any]]:
        tracker = tracking.Tracker(self.experiment, uri=uri or self.uri)
        data = tracker.register(self.data.section.name or self.experiment, **self.data.registration())
        with self.configured():
            yield tracker, data

    def _search(self, tracker: Any, data: Any, options: dict[str, Any]) -> Any:
        assert self.search
        with self._commentary():
            return tracker.search(self.search.build(data, self.metric), data, self.metric, **options, **self._options)

    def _commentary(self) -> AbstractContextManager[None]:
        return nullcontext() if self.settings.display_progress else on_one_line()

    @property
    def _options(self) -> dict[str, Any]:
        options = self.settings.model_dump(include={"num_threads", "max_errors", "failure_score"}, exclude_none=True)
        return options | (
            {} if self.settings.display_progress is None else {"progress": self.settings.display_progress}
        )

    def _check_saving(self, path: Path) -> None:
        if not (self.plan or self.search):
            raise ConfigError("--save writes the optimized program, and the file has no optimizer or search.")
        if self.plan and issubclass(self.plan.kind, dspy.KNNFewShot | dspy.Ensemble):
            raise ConfigError(f"DSPy can't load what {self.plan.kind.__name__} returns from JSON. Leave out --save.")
        if not isinstance(self.program, dspy.Module):
            raise ConfigError("--save writes a DSPy module, and this program is a plain function.")
        if path.suffix != ".json" or not path.parent.is_dir():
            raise ConfigError(f"--save takes a .json file in a folder that exists; got {path}.")

    def _evaluate(self, tracker: Any, program: Any, data: Any, name: str | None, again: dict[str, bool]) -> Any:
        _announce(f"Scoring the {name or 'program'} on test")
        try:
            result = tracker.evaluate(program, data.test, self.metric, name=name, **again, **self._options)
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


def _announce(step: str) -> None:
    print(printable(f"{step}..."), file=sys.stderr)
