"""Tracking a script's own `dspy.Evaluate` and `optimizer.compile` calls."""

from functools import partial
from typing import Any

import dspy

from tracking.core import hooks
from tracking.core.rows import rows_of
from tracking.core.signals import terminable
from tracking.evaluation.watching import EvaluateCall, reported_score, sparing_the_script, unpatched
from tracking.evaluation.workflow import begin, ending, finish
from tracking.optimization.workflow import observe
from tracking.store.experiment import Experiment
from tracking.store.traces import trace_link

_UNFINISHED = "The run of this dspy.Evaluate could not be completed"


def start(experiment: Experiment) -> None:
    hooks.install_for_optimizers()
    hooks.Scope.ambient = _Autolog(experiment)


def stop() -> None:
    hooks.Scope.ambient = None


class _Autolog(hooks.Scope):
    """Calls from inside a running module are part of its inference, as when KNNFewShot compiles, and pass through."""

    def __init__(self, experiment: Experiment) -> None:
        super().__init__()
        self._experiment = experiment

    def on_evaluate(self, original: hooks.Call, evaluator: Any, /, *args: Any, **kwargs: Any) -> Any:
        experiment, link = self._experiment, None
        if not dspy.settings.caller_modules:
            with sparing_the_script("This dspy.Evaluate is neither logged nor guarded", before=True):
                call = EvaluateCall(evaluator, args, kwargs)
                if call.scores:
                    rows, metric = rows_of(call.examples), call.metric
                    with unpatched(call.program):
                        run, record = begin(
                            experiment, call.program, rows, metric, None, call.failure_score, strict=False
                        )
                    link = trace_link(experiment.writer, run, record)
        if link is None:
            return original(evaluator, *args, **kwargs)
        results = list(record.rows)
        with terminable():
            try:
                returned = call.run(original, results, None, link, partial(experiment.writer.note_row, run))
            except BaseException as error:
                with sparing_the_script(_UNFINISHED):
                    finish(experiment, run, record, results, **ending(error))
                raise
            with sparing_the_script(_UNFINISHED):
                finish(experiment, run, record, results, optimizer_score=reported_score(returned))
        return returned

    def on_compile(self, original: hooks.Call, owner: type, optimizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        if dspy.settings.caller_modules:
            return original(optimizer, *args, **kwargs)
        return observe(self._experiment, original, owner, optimizer, args, kwargs)
