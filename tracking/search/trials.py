"""One Optuna trial as a run: guarding what is compiled for it, and logging how it ended."""

import copy
import dataclasses
import re
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import optuna

from tracking.core import hooks
from tracking.core.programs import Contents
from tracking.core.records import ProgramRecord, Record, RowResult
from tracking.core.results import Result
from tracking.core.secrets import without_secrets
from tracking.core.summaries import begin_summary, complete
from tracking.core.values import Json
from tracking.evaluation.watching import EvaluateCall
from tracking.evaluation.workflow import ending
from tracking.guard.rules import Subject
from tracking.optimization.compiling import Compiling
from tracking.optimization.material import Material
from tracking.optimization.session import Session, Trial
from tracking.store.writer import Run

OPTIMIZER = "Optuna"
NO_PROGRAM = ProgramRecord(name="none", hash="none")
# The record has params of these names, which would hide a suggested value.
_TAKEN = re.compile(r"optimizer|model(\.\w+)?|(program|dataset|metric)\.(name|hash|version)")


def stored(program: ProgramRecord = NO_PROGRAM) -> Subject:
    """A program of which there is only the record."""
    return Subject(program, Contents(), frozenset())


def trial_name(number: int) -> str:
    return f"trial-{number:04d}"


def choices_of(params: Mapping[str, Any]) -> dict[str, Json]:
    return {
        f"trial.{name}" if _TAKEN.fullmatch(name) else name: without_secrets(
            value if isinstance(value, str | int | float | None) else str(value)
        )
        for name, value in params.items()
    }


class TrialSession(Session):
    """Each trial is an optimization of its own, so what one compiles is no part of another's lineage."""

    def __init__(self, material: Material, run: Run, metric: Callable[..., Any] | None) -> None:
        own = copy.copy(material)
        own.learned, own.selected = set(), set()
        own.use_val()
        super().__init__(own, OPTIMIZER, {}, {id(self): stored()}, metric, run=run)
        self.compiled = self.evaluated_last = False

    def name(self, number: int, started: float | None = None) -> None:
        optimization = self.record.summary.optimization
        summary = begin_summary("trial", trial_name(number), optimization=optimization, started=started or time.time())
        self.record = dataclasses.replace(self.record, summary=summary)

    def begin(self) -> None:
        """Show the run before its program is known. A param can't be changed, so none is logged that might."""
        self.experiment.writer.begin(self.run, dataclasses.replace(self.record, dataset=None))

    def log(
        self,
        record: Record,
        params: Mapping[str, Any],
        rows: Sequence[RowResult],
        error: BaseException | None,
        **fields: Any,
    ) -> Result:
        """End the run: FINISHED, or KILLED where `error` is a pruning, or else FAILED. `fields` are the summary's."""
        started = self.record.summary
        own = {"name": started.name, "started": started.started, "optimization": None, "choices": choices_of(params)}
        own |= {"usage": self.meter.usage, "judge_usage": self.judge_meter.usage}
        if isinstance(error, optuna.TrialPruned):
            coverage = "train" if record.summary.coverage == "train" else "minibatch"
            own |= {"status": "KILLED", "coverage": coverage, "choices": {**choices_of(params), "pruned": True}}
        elif error:
            own |= ending(error) | {"status": "FAILED"}
        record = dataclasses.replace(record, summary=record.summary.model_copy(update=own))
        record = complete(record, rows, **(own | fields))
        self.experiment.writer.write(self.run, record)
        self.experiment.writer.wait(self.run)
        return Result(self.run.run_id, record)


class Unlogged(TrialSession):
    """Guards and records lineage, but keeps the trials of inner optimizers to itself."""

    def write(self, trial: Trial) -> None:
        pass


class Building(hooks.Scope):
    """The scope of the user's code in a trial. What it compiles or evaluates is guarded, and nested under the trial."""

    def __init__(self, session: TrialSession) -> None:
        super().__init__(session.meter)
        self._session = session

    def on_compile(self, original: hooks.Call, owner: type, optimizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._session.compiled, self._session.evaluated_last = True, False
        return Compiling(self._session).on_compile(original, owner, optimizer, *args, **kwargs)

    def on_evaluate(self, original: hooks.Call, evaluator: Any, /, *args: Any, **kwargs: Any) -> Any:
        if callable(program := EvaluateCall(evaluator, args, kwargs).program):
            self._session.learner.inherit(Subject.of(program))
        self._session.evaluated_last = True
        return Compiling(self._session).on_evaluate(original, evaluator, *args, **kwargs)
