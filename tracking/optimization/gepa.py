"""GEPA: each trial's parent and fate, and a guard on resuming from `log_dir`."""

import contextlib
import hashlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tracking.core.errors import OptimizationError, warn
from tracking.core.metrics import as_metric
from tracking.core.rows import hash_rows
from tracking.core.values import Json, digest
from tracking.guard.refusals import refuse
from tracking.guard.rules import Subject
from tracking.optimization.adapters import Adapter
from tracking.optimization.arguments import Arguments
from tracking.optimization.session import Session, Trial

Event = Mapping[str, Any]
_STATE = "gepa_state.bin"
_MARKER = "tracking.json"


class Gepa(Adapter):
    """Also one of GEPA's callbacks. It holds each iteration's trials until GEPA has accepted or rejected them."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._folder: _Folder | None = None
        self._held: list[Trial] = []
        self._asked = self._answered = 0
        self._start(0, [])

    def _start(self, iteration: int, candidates: list[Mapping[str, str]]) -> None:
        self._iteration, self._candidates = iteration, candidates
        self._selected: list[int] = []
        self._merged: list[int] = []
        # An iteration can make several proposals. GEPA announces their texts, and then their parents in that order.
        self._proposals: list[Mapping[str, str]] = []
        self._parents: list[list[int]] = []
        self._children: set[int] = set()

    @contextlib.contextmanager
    def attached(self, given: Arguments) -> Iterator[None]:
        optimizer = given.optimizer
        if optimizer.log_dir:
            with self.session.shielded():
                self._folder = _Folder(Path(optimizer.log_dir), self.session, given)
        options = optimizer.gepa_kwargs
        optimizer.gepa_kwargs = {**options, "callbacks": [self, *(options.get("callbacks") or ())]}
        try:
            yield
        finally:
            optimizer.gepa_kwargs = options
            self._release(None)
        # GEPA only logs a failed reflection, and returns the starting program as if nothing beat it.
        if self._asked and not self._answered:
            message = (
                f"GEPA's reflection gave no usable proposal, in {self._asked} tries. Check `reflection_lm`, and that "
                "the metric works when GEPA passes it a trace and a predictor's name."
            )
            self.session.fail(OptimizationError(message))

    def began(self, trial: Trial) -> None:
        if self._proposals:
            self._children.add(trial.number)

    def ended(self, trial: Trial) -> None:
        self._held.append(trial)

    def on_state_saved(self, event: Event) -> None:
        if self._folder:
            self._folder.mark()

    on_optimization_end = on_state_saved

    def on_iteration_start(self, event: Event) -> None:
        self._release(event["state"])
        self._start(event["iteration"], list(event["state"].program_candidates))

    def on_candidate_selected(self, event: Event) -> None:
        self._selected.append(event["candidate_idx"])
        self._asked += 1

    def on_evaluation_skipped(self, event: Event) -> None:
        self._asked -= 1

    def on_proposal_end(self, event: Event) -> None:
        self._proposals.append(event["new_instructions"])
        self._answered += 1

    def on_evaluation_start(self, event: Event) -> None:
        if self._proposals:
            self._parents.append(list(event["parent_ids"]))

    def on_merge_attempted(self, event: Event) -> None:
        self._merged = list(event["parent_ids"])

    def on_iteration_end(self, event: Event) -> None:
        self._release(event["state"])

    def _release(self, state: Any) -> None:
        held, self._held = self._held, []
        for trial in sorted(held, key=lambda trial: trial.number):
            with self.session.shielded():
                trial.choose({"iteration": self._iteration, **self._fate(trial, state)})
                self.session.write(trial)

    def _fate(self, trial: Trial, state: Any) -> dict[str, Json]:
        if not self._iteration:
            return {"candidate": 0}
        if not self._merged and trial.number not in self._children:  # A parent, on the iteration's minibatch.
            return next(({"candidate": at} for at in self._selected if _is(trial, self._candidates[at])), {})
        candidates = state.program_candidates if state else ()
        for index in range(len(self._candidates), len(candidates)):
            if _is(trial, candidates[index]):
                parents = state.parent_program_for_candidate[index]
                return {"candidate": index, "parent_candidate": _joined(parents), "decision": "accepted"}
        proposals = zip(self._proposals, self._parents, strict=False)
        made = (parents for texts, parents in proposals if _is(trial, {**self._candidates[parents[0]], **texts}))
        return {"parent_candidate": _joined(next(made, self._merged)), **({"decision": "rejected"} if state else {})}


class _Folder:
    """GEPA resumes any state in `log_dir`, whatever rows it came from. So a marker beside the state says which."""

    def __init__(self, path: Path, session: Session, given: Arguments) -> None:
        self._state, self._marker = path / _STATE, path / _MARKER
        origin = {
            "training rows": hash_rows(session.material.rows(given.train)),
            # The state knows validation rows by their positions.
            "validation rows": digest([row.hash for row in session.material.rows(given.val)]),
            "starting program": Subject.of(given.programs[0]).record.hash,
        }
        self._origin = origin | {"metric": as_metric(given.metric).version if given.metric else ""}
        if not self._state.exists():
            return
        theirs = self._read()
        if theirs.get("state") != self._digest():
            cause = "it was written while GEPA was not tracked, so its rows are unknown"
        elif changed := [name for name in origin if theirs.get(name) != origin[name]]:
            cause = f"it differs in its {' and '.join(changed)}"
        else:
            if theirs.get("metric") != self._origin["metric"]:
                warn(f"GEPA resumes from {path}, whose scores are from another version of the metric, and mixes them.")
            return
        message = f"Refused to resume GEPA from the state in {path}: {cause}. Use a new log_dir."
        raise refuse(session.experiment, "optimize", "unknown state", message)

    def _read(self) -> dict[str, Json]:
        try:
            return dict(json.loads(self._marker.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    def _digest(self) -> str:
        with self._state.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def mark(self) -> None:
        self._marker.write_text(json.dumps({**self._origin, "state": self._digest()}, indent=2))


def _is(trial: Trial, texts: Mapping[str, str]) -> bool:
    predictors = trial.record.program.predictors
    return all(
        name in predictors and predictors[name].instructions.split() == text.split() for name, text in texts.items()
    )


def _joined(parents: list[int]) -> Json:
    return parents[0] if len(parents) == 1 else ",".join(map(str, parents))
