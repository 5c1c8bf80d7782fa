"""Gathering what a report shows."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tracking.baselines.lookup import Reference, find, in_force, original_of, under_version
from tracking.comparing.pairing import compare_pair
from tracking.core.changes import program_changes
from tracking.core.documents import Block, Displayable, Heading, shorten
from tracking.core.errors import ConfigError, NotFoundError, warn
from tracking.core.listings import RunOutline
from tracking.core.results import Optimization, Result
from tracking.core.values import Json
from tracking.reports.figures import ranked
from tracking.reports.page import Page
from tracking.reports.rendering import render
from tracking.store.experiment import Experiment
from tracking.store.trials import Brief, read_trials

_ROOM, _ROOM_WHEN_LOGGED = 5_000_000, 60_000


@dataclass(frozen=True, repr=False)
class Report(Displayable):
    """A report that was written to `path`. `verdict` is None where the run had nothing to be compared with."""

    path: Path
    run_id: str
    against: str | None
    verdict: str | None
    headline: str
    lead: str
    warnings: Sequence[str]

    def blocks(self) -> Sequence[Block]:
        return [
            Heading(self.headline),
            self.lead,
            *(f"Warning: {text}" for text in self.warnings),
            f"Wrote {self.path}",
        ]

    def to_json(self) -> Json:
        return {**vars(self), "path": str(self.path), "warnings": list(self.warnings)}


def report(
    experiment: Experiment,
    run: Reference | None = None,
    *,
    against: Reference | None = None,
    path: str | os.PathLike[str] = "report.html",
) -> Report:
    """Write one self-contained HTML file: the verdict, warnings, plots, the prompt diff, changed rows and the audit.

    Args:
        run: A result, a run id or a baseline's name. By default the newest evaluation or optimization. An
            optimization is reported by its program's test result, once it has one.
        against: What to compare it with. By default a baseline on the same rows, else the latest earlier
            evaluation on them; for an untested optimization, its first trial.
        path: The `.html` file. One that exists is replaced.
    """
    from tracking.auditing.experiment import audit_experiment
    from tracking.baselines.history import baseline_history

    target = Path(path)
    if target.suffix.lower() not in (".html", ".htm") or not target.parent.is_dir():
        raise ConfigError(f"A report goes in a .html file, in a folder that exists; got {target}.")
    experiment.registry.refresh()
    kinds = ({"tracking.kind": kind} for kind in ("evaluation", "optimization"))
    found = (each for tags in kinds for each in experiment.reader.outlines([experiment.id], tags))
    runs = sorted((each for each in found if each.status != "RUNNING"), key=lambda each: -each.started)
    if run is None and not runs:
        raise NotFoundError(f"The experiment {experiment.name!r} has no finished run to report on.")
    subject, optimization = _subjects(experiment, find(experiment, runs[0].run_id if run is None else run), runs)
    trials = read_trials(experiment, optimization) if optimization else []

    other, reference = None, ""
    if against is not None:
        other = find(experiment, against)
        reference = f"“{shorten(other.name)}”"
    elif subject is optimization:
        if first := _first_trial(subject, trials):
            other = experiment.result(first.run_id)
            reference = _name_of_first(subject, other)
    else:
        other, reference = next(_references(experiment, subject, runs), (None, ""))

    page = Page(
        subject,
        compare_pair(other, subject) if other else None,
        reference,
        optimization,
        trials,
        experiment.name,
        baseline_history(experiment),
        audit_experiment(experiment),
        _ROOM,
    )
    content = render(page)
    try:
        target.write_bytes(content)
    except OSError as error:
        raise ConfigError(f"Could not write the report to {target}: {error.strerror}.") from error
    lead = " ".join(page.lead())
    return Report(
        target, subject.run_id, other.run_id if other else None, page.verdict, page.headline, lead, page.warnings
    )


def attachments(optimization: Optimization) -> dict[str, bytes]:
    """The report that is logged with an optimization, from what is in memory. It never costs the run."""
    try:
        trials = [Brief.of(trial) for trial in optimization.trials]
        brief = _first_trial(optimization, trials)
        first = brief and optimization.trials[trials.index(brief)]
        comparison, name = (
            (compare_pair(first, optimization), _name_of_first(optimization, first)) if first else (None, "")
        )
        return {
            "report.html": render(Page(optimization, comparison, name, optimization, trials, room=_ROOM_WHEN_LOGGED))
        }
    except Exception as error:
        warn(f"The optimization is logged without its report, which failed with {type(error).__name__}: {error}")
        return {}


def _subjects(experiment: Experiment, run: Result, runs: Sequence[RunOutline]) -> tuple[Result, Result | None]:
    """The run whose score leads the report, and the optimization behind it."""
    kin = [each for each in runs if each.program_hash == run.program_record.hash]
    if run.summary.optimization:
        tests = (each for each in kin if (each.kind, each.split) == ("evaluation", "test") and each.score is not None)
        tested = (experiment.result(each.run_id) for each in tests)
        return next((each for each in tested if _returned(run, each)), run), run
    makers = (experiment.result(each.run_id) for each in kin if each.kind == "optimization")
    return run, next((each for each in makers if _returned(each, run)), None)


def _returned(optimization: Result, run: Result) -> bool:
    """Whether `run`, which has the same prompts, scored the very program that this optimization had returned."""
    ours, theirs = optimization.program_record, run.program_record
    same = (ours.behaviour, ours.models) == (theirs.behaviour, theirs.models)
    return same and optimization.summary.started < run.summary.started


def _first_trial(optimization: Result, trials: Sequence[Brief]) -> Brief | None:
    comparable = optimization.score is not None and optimization.summary.coverage == "full"
    return next(iter(ranked(optimization, trials)), None) if comparable else None


def _name_of_first(optimization: Result, trial: Result) -> str:
    outcome = optimization.summary.optimization
    start = outcome and program_changes(trial.program_record, optimization.program_record) == outcome.changes
    return f"{'the starting prompt' if start else 'the first complete trial'} ({trial.name})"


def _references(experiment: Experiment, run: Result, runs: Sequence[RunOutline]) -> Iterator[tuple[Result, str]]:
    """What `run` might be compared with, the most telling first."""
    if not (run.dataset and run.metric):
        return
    for entry in sorted(in_force(experiment).values(), key=lambda entry: -entry.time):
        if entry.dataset_hash == run.dataset.hash and (entry.original or entry.run_id) != original_of(run):
            with contextlib.suppress(NotFoundError):  # Its run was deleted.
                pinned = experiment.result(entry.run_id)
                yield under_version(experiment, pinned, run.metric.version) or pinned, f"the baseline “{entry.name}”"
    earlier = [
        each
        for each in runs
        if (each.kind, each.coverage, each.dataset_hash) == ("evaluation", "full", run.dataset.hash)
        and each.score is not None
        and each.started < run.summary.started
        and each.run_id not in (run.run_id, original_of(run))
    ]
    version, program = run.metric.version, run.program_record.hash
    for each in sorted(earlier, key=lambda each: (each.metric_version != version, each.program_hash == program)):
        yield experiment.result(each.run_id), f"the earlier run “{shorten(each.name)}”"
