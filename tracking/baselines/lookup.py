"""Finding the run that a caller means: a result, a run id, a baseline's name or an exported file."""

import contextlib
import os
import re
from pathlib import Path

from tracking.core.errors import NotFoundError, suggest
from tracking.core.results import Result
from tracking.store.entries import Baseline, Rescoring
from tracking.store.experiment import Experiment

Reference = Result | str | os.PathLike[str]
_RUN_ID = re.compile(r"[0-9a-f]{4,32}")


def find(experiment: Experiment, run: Reference) -> Result:
    """A result as given, or the run with this id, this baseline name or in this `.json` file."""
    if path := as_file(run):
        from tracking.baselines.format import read_baseline

        return read_baseline(path).result
    assert not isinstance(run, os.PathLike)
    if entry := named(experiment, run):
        return experiment.result(entry.run_id)
    if isinstance(run, str) and not _RUN_ID.fullmatch(run):
        raise NotFoundError(f"There is no run or baseline {run!r}. {suggest(run, list(in_force(experiment)))}")
    return experiment.result(run)


def as_file(run: object) -> Path | None:
    is_file = isinstance(run, os.PathLike) or (isinstance(run, str) and run.lower().endswith(".json"))
    return Path(run) if is_file else None  # type: ignore[arg-type]


def named(experiment: Experiment, run: object) -> Baseline | None:
    """The baseline of this name, as the store has it now."""
    if not isinstance(run, str) or as_file(run):
        return None
    experiment.registry.refresh()
    return in_force(experiment).get(run)


def in_force(experiment: Experiment) -> dict[str, Baseline]:
    """Each name's latest entry, as last read."""
    return {entry.name: entry for entry in experiment.registry.entries(Baseline, experiment.id)}


def original_of(run: Result) -> str:
    """The id of the run that made these predictions."""
    return run.summary.rescored_from or run.run_id


def under_version(experiment: Experiment, run: Result, version: str, since: float = 0.0) -> Result | None:
    """These predictions as this metric version last scored them, if it ever has, with this run's `failure_score`.

    A run that has the version already gives way only to a re-score made after `since`.
    """
    original, has_it = original_of(run), run.metric and run.metric.version == version and run.score is not None
    ids = [
        entry.run_id
        for entry in reversed(experiment.registry.entries(Rescoring, experiment.id))
        if (entry.original, entry.metric_version) == (original, version) and not (has_it and entry.time < since)
    ]
    for run_id in [*ids, run.run_id, original]:
        with contextlib.suppress(NotFoundError):  # It was deleted, or it stayed in the store that exported a file.
            found = run if run_id == run.run_id else experiment.result(run_id)
            scored = found.metric and found.metric.version == version and found.score is not None
            if scored and fail_alike(found, run):
                return found
    return None


def fail_alike(a: Result, b: Result) -> bool:
    """Whether the rows on which a program failed, if there are any, have the same score in both runs."""
    first, second = a.summary, b.summary
    failed = first.counts.program_errors or second.counts.program_errors
    return not failed or first.failure_score == second.failure_score
