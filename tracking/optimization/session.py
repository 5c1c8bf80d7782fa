"""An optimization's run, and the trials under it."""

import contextlib
import dataclasses
import itertools
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any

import dspy
from dspy.teleprompt.bootstrap_finetune import FinetuneTeleprompter

from tracking.core import hooks
from tracking.core.changes import program_changes
from tracking.core.errors import LeakageError, OptimizationError, StoreError
from tracking.core.failures import RowError
from tracking.core.metrics import as_metric
from tracking.core.records import MetricRecord, OptimizationSummary, Record, RowResult, TrialOutline
from tracking.core.results import Optimization, Result
from tracking.core.selection import corrected_best
from tracking.core.summaries import begin_summary, complete, groups_of
from tracking.core.usage import Meter, Usage
from tracking.core.values import Json
from tracking.evaluation.checks import note_metric
from tracking.guard.rules import Subject
from tracking.optimization.arguments import is_dspy, lasting
from tracking.optimization.learning import Learner
from tracking.optimization.material import Material, Sample
from tracking.store.traces import trace_link
from tracking.store.writer import Run


@dataclass
class Trial:
    number: int
    run: Run
    record: Record

    @property
    def score(self) -> float | None:
        return self.record.summary.scores.score if self.record.summary.scores else None

    def choose(self, choices: Mapping[str, Json]) -> None:
        """Add to what the optimizer chose, before the trial is written."""
        summary = self.record.summary.model_copy(update={"choices": {**self.record.summary.choices, **choices}})
        self.record = dataclasses.replace(self.record, summary=summary)


class Session:
    """Starts the parent run. `programs` are those that go in, by `id`, the starting program first. Thread-safe.

    With a `run` of its own, the caller starts it: by `start`, or in a way of its own.
    """

    def __init__(
        self,
        material: Material,
        optimizer: str,
        settings: Mapping[str, Json],
        programs: Mapping[int, Subject],
        metric: Callable[..., Any] | None,
        *,
        run: Run | None = None,
    ) -> None:
        self.material = material
        self.experiment = experiment = material.guard.experiment
        self.run = run or Run(experiment.id)
        self.learner = Learner(self.run, optimizer, material)
        self.function = metric
        self._subjects = dict(programs)
        self._alive: list[Any] = []  # Keeps each `id` unique.
        for subject in programs.values():
            self.learner.inherit(subject)
        self.meter = hooks.nested_meter()
        self.judge_meter = Meter()
        self.trials: list[Trial] = []
        self.problem: Exception | None = None
        """Why this optimization can't be trusted. Optimizers swallow exceptions, so it is kept here."""
        self.notices: set[str] = set()
        """Warnings that wait for the run's end, where one that is raised as an error can't disturb the optimizer."""
        self.row_errors: list[RowError] = []
        self.rows_without_error = 0
        self._numbers = itertools.count(1)
        self._lock = threading.Lock()
        train = material.train.dataset.model_copy(update={"split": "train"}) if material.train else None
        summary = begin_summary(
            "optimization",
            optimizer,
            coverage="full" if material.val else "train",
            optimization=OptimizationSummary(optimizer=optimizer, settings=dict(settings), train=train),
        )
        self.record = Record(
            summary,
            next(iter(programs.values())).record,
            note_metric(experiment, as_metric(metric)) if metric else None,
            material.val.dataset if material.val else train,
        )
        if run is None:
            self.start()

    def start(self) -> None:
        self.material.prepare(self.learner.inherited)
        self.experiment.writer.begin(self.run, self.record)

    @property
    def identity(self) -> dict[str, Json]:
        """What must be the same, in any process, for one attempt to go on from another."""
        programs, outcome = [subject.record for subject in self._subjects.values()], self.record.summary.optimization
        assert outcome
        return {
            "program": [[program.hash, program.behaviour] for program in programs],
            "model": [list(program.models) for program in programs],
            "data": [part and part.dataset.hash for part in (self.material.train, self.material.val)],
            "metric": self.record.metric and self.record.metric.version,
            "optimizer": [outcome.optimizer, lasting(outcome.settings)],
        }

    def fail(self, problem: Exception) -> None:
        self.problem = self.problem or problem

    @contextlib.contextmanager
    def shielded(self) -> Iterator[None]:
        """For our own work inside an optimizer. Only a refusal may interrupt it; any other fault fails just the run."""
        try:
            yield
        except LeakageError as error:
            self.problem = error
            raise
        except Exception as error:
            problem = OptimizationError(f"A part of the optimization went unrecorded ({RowError.of(error).message}).")
            problem.__cause__ = error
            self.fail(problem)

    def uphold_refusal(self) -> None:
        """An optimizer that swallowed a refusal gets it again at every step, before any model call."""
        if isinstance(self.problem, LeakageError):
            raise self.problem

    def forbid_seen(self, subject: Subject) -> None:
        """Refuse a program that holds validation rows as demos."""
        if val := self.material.val:
            self.material.guard.forbid_seen(val, self.learner.inherited, subject.contents)

    def link(self) -> AbstractContextManager[Any]:
        """Links the traces of calls that belong to no trial of `dspy.Evaluate` to the parent run."""
        return trace_link(self.experiment.writer, self.run, self.record)()

    def inherit(self, program: Any) -> None:
        """Take in another program, such as a teacher that an inner optimizer was given."""
        if id(program) not in self._subjects:
            self._alive.append(program)
            self._subjects[id(program)] = subject = Subject.of(program)
            self.learner.inherit(subject)

    def claim_returned(self, optimizer: Any, given: Sequence[Any], program: Any) -> None:
        """Attach the lineage to what an optimizer returned, unless it changed nothing."""
        subject, weights = Subject.of(program), isinstance(optimizer, FinetuneTeleprompter)
        before = [self._subjects[key].record.behaviour for key in map(id, given) if key in self._subjects]
        unchanged = subject.record.behaviour is not None and subject.record.behaviour in before
        hidden = weights or isinstance(optimizer, dspy.KNNFewShot) or not (is_dspy(type(optimizer)) or unchanged)
        if not self.learner.claim(subject, weights=weights) and hidden:
            self.learner.claim_object(program)
        if not is_dspy(type(optimizer)):
            self.forbid_seen(subject)

    def begin_trial(
        self, subject: Subject, sample: Sample, metric: MetricRecord, choices: Mapping[str, Json], **fields: Any
    ) -> Trial:
        """`fields` are the summary's."""
        self.learner.claim(subject)
        number = next(self._numbers)
        demos = sum(len(predictor.demos) for predictor in subject.record.predictors.values())
        summary = begin_summary(
            "trial",
            f"trial-{number:04d}",
            coverage=sample.coverage,
            lineage=self.learner.origins(subject),
            choices={"demos": demos, **choices},
            **fields,
        )
        record = Record(summary, subject.record, metric, sample.dataset, sample.results)
        return Trial(number, Run(self.experiment.id, self.run), record)

    def end_trial(self, trial: Trial, results: Sequence[RowResult], **fields: Any) -> None:
        """Give a trial its rows. `write` then logs it."""
        trial.record = complete(trial.record, list(results), **fields)
        self.count(results)
        with self._lock:
            self.trials.append(trial)

    def write(self, trial: Trial) -> None:
        self.experiment.writer.write(trial.run, trial.record)

    def count(self, results: Sequence[RowResult]) -> None:
        """Note rows that ran, in a trial or outside one."""
        errors = [row.error for row in results if row.error]
        self.judge_meter.add(Usage.total(row.judge_usage for row in results))
        with self._lock:
            self.rows_without_error += len(results) - len(errors)
            self.row_errors += [error for error in errors if error.cause != "not run"]

    def reusable(self, subject: Subject) -> Trial | None:
        """A trial that has already scored this very program on all of the parent's rows, with the parent's metric."""
        same = [trial for trial in self._ranked() if trial.record.program.behaviour == subject.record.behaviour]
        return same[0] if same and subject.record.behaviour else None

    def _ranked(self) -> list[Trial]:
        """The complete trials on the parent's rows and metric, best first."""
        ours = self.record

        def comparable(record: Record) -> bool:
            if not (ours.dataset and ours.metric and record.dataset and record.metric and record.summary.scores):
                return False
            return (record.dataset.hash, record.metric.version) == (ours.dataset.hash, ours.metric.version)

        trials = [trial for trial in self.trials if comparable(trial.record)]
        return sorted(trials, key=lambda trial: (-(trial.score or 0), trial.number))

    def close(self, program: Any, subject: Subject | None, results: Sequence[RowResult], **fields: Any) -> Optimization:
        """End the parent run with the returned program and its rows, if any. `fields` override the summary's."""
        writer, start = self.experiment.writer, self.record
        with contextlib.suppress(StoreError):  # For the trials' ids. The next wait reports a failure.
            writer.wait(self.run)
        trials = sorted(self.trials, key=lambda trial: trial.number)
        returned = subject.record if subject else start.program
        ranked = self._ranked() if self.material.val else []
        alike = [t for t in [*self._ranked(), *reversed(trials)] if subject and t.record.program.hash == returned.hash]
        winner = (subject and self.reusable(subject)) or next(iter(alike), None)
        curve = sorted((trial.number, trial.score or 0) for trial in ranked)
        best = itertools.accumulate((score for _, score in curve), max)
        assert start.summary.optimization
        outcome = start.summary.optimization.model_copy(
            update={
                "trials": tuple(TrialOutline.of(t.run.run_id, t.record.summary) for t in trials),
                "winner_run_id": winner.run.run_id if winner else None,
                "best_so_far": tuple(zip((number for number, _ in curve), best, strict=True)),
                "corrected_score": corrected(ranked, winner),
                "selected_on_train": bool(trials) and all(t.record.summary.coverage == "train" for t in trials),
                "changes": program_changes(start.program, returned),
            }
        )
        own = {"optimization": outcome, "usage": self.meter.usage, "judge_usage": self.judge_meter.usage}
        own |= {"lineage": self.learner.origins(subject)} if subject else {}
        own |= {} if results else {"status": "FINISHED"}
        record = complete(dataclasses.replace(start, program=returned), results, **(own | fields))
        result = Optimization(self.run.run_id, record, program, [Result(t.run.run_id, t.record) for t in trials])
        writer.finish(self.run, dataclasses.replace(record, files=self.experiment.attachments(result)))
        try:
            writer.wait(self.run)
        except StoreError as error:
            error.result = result
            raise
        return result


def corrected(trials: Sequence[Trial], winner: Trial | None) -> float | None:
    position = next((at for at, trial in enumerate(trials) if trial is winner), None)
    if position is None or len(trials) < 2:
        return None
    tables = [sorted(trial.record.rows, key=lambda row: row.id) for trial in trials]
    return corrected_best([[row.score or 0.0 for row in rows] for rows in tables], position, groups_of(tables[0]))
