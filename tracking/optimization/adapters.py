"""What particular optimizers know about their trials."""

import contextlib
import itertools
import sys
import types
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Any

import dspy

from tracking.core.values import Json
from tracking.optimization.arguments import Arguments
from tracking.optimization.direct import Candidate
from tracking.optimization.session import Session, Trial

# DSPy has no hook for a trial. Its choices are in the locals of the function that is evaluating it.
_LOCALS: dict[tuple[str, str], Callable[[Mapping[str, Any]], Mapping[str, Json]]] = {
    ("mipro_optimizer_v2", "objective"): lambda names: names["raw_chosen_params"],
    ("mipro_optimizer_v2", "_perform_full_evaluation"): lambda names: names["params"],
    ("random_search", "compile"): lambda names: {"seed": names["seed"]},
    ("teleprompt_optuna", "objective"): lambda names: names["trial"].params,
    ("copro_optimizer", "compile"): lambda names: {
        "depth": names["d"],
        "predictor": names["p_i"],
        "candidate": names["c_i"],
    },
    ("infer_rules", "compile"): lambda names: {"candidate": names["candidate_idx"]},
    ("bettertogether", "_run_and_evaluate_step"): lambda names: {"strategy": names["current_strategy"]},
}


def local_choices() -> dict[str, Json]:
    """The choices of the optimizer that is calling, from the nearest frame that has them."""
    frame: types.FrameType | None = sys._getframe(2)
    while frame and frame.f_code.co_name != "on_compile":
        read = _LOCALS.get((frame.f_globals.get("__name__", "").removeprefix("dspy.teleprompt."), frame.f_code.co_name))
        if read:
            with contextlib.suppress(KeyError):  # It has not reached its first candidate.
                return dict(read(frame.f_locals))
        frame = frame.f_back
    return {}


class Adapter:
    """Serves any optimizer that needs nothing special."""

    scores_candidates = True
    """False while the optimizer runs programs only to collect their traces."""

    def __init__(self, session: Session) -> None:
        self.session = session

    def attached(self, given: Arguments) -> AbstractContextManager[None]:
        """Entered for the whole of `compile`."""
        return contextlib.nullcontext()

    def batch_starts(self) -> None:
        """Told of each parallel batch that is no `dspy.Evaluate`."""

    def choices(self, candidate: Candidate) -> dict[str, Json]:
        """Asked for each candidate that was scored without `dspy.Evaluate`, in order."""
        return {}

    def began(self, trial: Trial) -> None:
        pass

    def ended(self, trial: Trial) -> None:
        self.session.write(trial)


class _Bootstrapping(Adapter):
    scores_candidates = False


class _ReAnchor(Adapter):
    def choices(self, candidate: Candidate) -> dict[str, Json]:
        return {
            f"{path}.{field}.{name}".removeprefix("self."): value
            for path, predictor in candidate.subject.record.predictors.items()
            for field, decision in predictor.settings.get("decisions", {}).items()
            for name, value in decision.items()
            if name in ("threshold", "cuts", "weights")
        }


class _Simba(Adapter):
    """Each step has two batches: rollouts of one row each, then the new candidates. A last batch ranks finalists."""

    def attached(self, given: Arguments) -> AbstractContextManager[None]:
        self._batches, self._last = 0, 2 * given.optimizer.max_steps + 1
        self._candidates = itertools.count(1)
        return contextlib.nullcontext()

    def batch_starts(self) -> None:
        self._batches += 1
        self.scores_candidates = self._batches % 2 == 0 or self._batches == self._last

    def choices(self, candidate: Candidate) -> dict[str, Json]:
        if self._batches == self._last:
            return {"finalist": True}
        # A candidate is a copy of its parent, and gets an index of its own only after it is scored.
        parent = candidate.module.simba_idx
        return {"step": self._batches // 2, "candidate": next(self._candidates), "parent_candidate": parent}


def adapter_for(owner: type | None, session: Session) -> Adapter:
    from dspy.teleprompt.reanchor import ReAnchor

    from tracking.optimization.gepa import Gepa

    kinds: dict[type | None, type[Adapter]] = {
        dspy.BootstrapFewShot: _Bootstrapping,
        dspy.BootstrapFinetune: _Bootstrapping,
        dspy.GEPA: Gepa,
        dspy.SIMBA: _Simba,
        ReAnchor: _ReAnchor,
    }
    return kinds.get(owner, Adapter)(session)
