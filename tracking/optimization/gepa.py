"""GEPA: each trial's parent and fate, and a guard on resuming from `log_dir`."""

import contextlib
import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tracking.core.errors import OptimizationError
from tracking.core.values import Json, digest
from tracking.guard.refusals import refuse
from tracking.optimization.adapters import Adapter
from tracking.optimization.session import Session, Trial

_STATE = "gepa_state.bin"
_MARKER = "tracking.json"


class Gepa(Adapter):
    """Also one of GEPA's callbacks. It holds each iteration's trials until GEPA has accepted or rejected them."""

    def __init__(self, session: Session, optimizer: Any) -> None:
        super().__init__(session, optimizer)
        self._held: list[Trial] = []
        self._after_proposal: set[int] = set()
        self._iteration = 0
        self._candidates: list[Mapping[str, str]] = []
        self._parents: list[int] = []
        self._proposed = False
        self._asked = self._answered = 0

    @contextlib.contextmanager
    def attached(self) -> Iterator[None]:
        if self.optimizer.log_dir:
            self._guard_folder(Path(self.optimizer.log_dir))
        given = self.optimizer.gepa_kwargs
        self.optimizer.gepa_kwargs = {**given, "callbacks": [*(given.get("callbacks") or ()), self]}
        try:
            yield
        finally:
            self.optimizer.gepa_kwargs = given
            self._release(None)
        # GEPA only logs a failed reflection, and returns the starting program as if nothing beat it.
        if self._asked and not self._answered:
            message = f"GEPA's reflection model gave no usable answer, in {self._asked} tries. Check `reflection_lm`."
            self.session.fail(OptimizationError(message))

    def _guard_folder(self, folder: Path) -> None:
        """GEPA resumes any state in `log_dir`, whatever rows it came from."""
        material, record = self.session.material, self.session.record
        parts = {"training rows": material.train, "validation rows": material.val}
        ours = {name: digest([row.hash for row in part.rows] if part else []) for name, part in parts.items()}
        ours |= {"starting program": record.program.hash, "metric": record.metric.version if record.metric else ""}
        marker = folder / _MARKER
        if (folder / _STATE).exists():
            theirs = json.loads(marker.read_bytes()) if marker.exists() else None
            if theirs != ours:
                changed = " and ".join(name for name in ours if theirs and theirs.get(name) != ours[name])
                cause = f"it was made with other {changed}" if theirs else "it was not tracked, so its rows are unknown"
                message = f"Refused to resume GEPA from the state in {folder}: {cause}. Use a new log_dir."
                raise refuse(self.session.experiment, "optimize", "unknown state", message)
        else:
            folder.mkdir(parents=True, exist_ok=True)
            marker.write_text(json.dumps(ours, indent=2))

    def began(self, trial: Trial) -> None:
        if self._proposed:
            self._after_proposal.add(trial.number)

    def ended(self, trial: Trial) -> None:
        self._held.append(trial)

    def on_iteration_start(self, event: Mapping[str, Any]) -> None:
        self._release(event["state"])
        self._iteration, self._candidates = event["iteration"], list(event["state"].program_candidates)
        self._parents, self._proposed = [], False

    def on_candidate_selected(self, event: Mapping[str, Any]) -> None:
        self._parents.append(event["candidate_idx"])

    def on_merge_attempted(self, event: Mapping[str, Any]) -> None:
        self._parents = list(event["parent_ids"])

    def on_proposal_start(self, event: Mapping[str, Any]) -> None:
        self._asked += 1

    def on_proposal_end(self, event: Mapping[str, Any]) -> None:
        self._answered += bool(event["new_instructions"])
        self._proposed = True

    def on_iteration_end(self, event: Mapping[str, Any]) -> None:
        self._release(event["state"])

    def _release(self, state: Any) -> None:
        held, self._held = self._held, []
        for trial in sorted(held, key=lambda trial: trial.number):
            trial.choose({"iteration": self._iteration, **self._fate(trial, state)})
            self.session.write(trial)

    def _fate(self, trial: Trial, state: Any) -> dict[str, Json]:
        if not self._iteration:
            return {"candidate": 0}
        candidates = state.program_candidates if state else self._candidates
        matches = [index for index, texts in enumerate(candidates) if _is(trial, texts)]
        if matches and matches[-1] >= len(self._candidates):
            parents = state.parent_program_for_candidate[matches[-1]]
            return {"candidate": matches[-1], "parent_candidate": _joined(parents), "decision": "accepted"}
        if matches and trial.number not in self._after_proposal:  # A parent, scored on the iteration's minibatch.
            return {"candidate": next((index for index in matches if index in self._parents), matches[0])}
        return {"parent_candidate": _joined(self._parents), **({"decision": "rejected"} if state else {})}


def _is(trial: Trial, texts: Mapping[str, str]) -> bool:
    predictors = trial.record.program.predictors
    return all(
        name in predictors and predictors[name].instructions.split() == text.split() for name, text in texts.items()
    )


def _joined(parents: list[int]) -> Json:
    return parents[0] if len(parents) == 1 else ",".join(map(str, parents))
