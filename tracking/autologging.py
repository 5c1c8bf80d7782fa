"""Tracking a script's own `dspy.Evaluate` and `optimizer.compile` calls."""

from typing import Any

import dspy

from tracking.core import hooks
from tracking.core.rows import rows_of
from tracking.evaluation.watching import EvaluateCall, reported_score
from tracking.evaluation.workflow import begin, ending, finish
from tracking.optimization.workflow import observe
from tracking.store.experiment import Experiment
from tracking.store.traces import trace_link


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
        call, experiment = EvaluateCall(evaluator, args, kwargs), self._experiment
        if dspy.settings.caller_modules or not call.scores:
            return original(evaluator, *args, **kwargs)
        with call.unpatched() as program:
            rows = rows_of(call.examples)
            run, record = begin(experiment, program, rows, call.metric, None, call.failure_score, strict=False)
        results = list(record.rows)
        try:
            returned = call.run(original, results, None, trace_link(experiment.writer, run, record))
        except BaseException as error:
            finish(experiment, run, record, results, **ending(error))
            raise
        finish(experiment, run, record, results, optimizer_score=reported_score(returned))
        return returned

    def on_compile(self, original: hooks.Call, owner: type, optimizer: Any, /, *args: Any, **kwargs: Any) -> Any:
        if dspy.settings.caller_modules:
            return original(optimizer, *args, **kwargs)
        return observe(self._experiment, original, owner, optimizer, args, kwargs)
