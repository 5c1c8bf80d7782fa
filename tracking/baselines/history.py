"""Every program that has been a baseline, under every version of the metric."""

import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from tracking.baselines.lookup import in_force, original_of
from tracking.baselines.naming import Baselines, data_of, pin
from tracking.baselines.table import Cell, History, Line, Reversal
from tracking.core.errors import MetricVersionWarning, NotFoundError, TrackingError, suggest, warn
from tracking.core.results import Result
from tracking.store.entries import Baseline, MetricVersion, Reranking, Rescoring
from tracking.store.experiment import Experiment


def baseline_history(experiment: Experiment, name: str | None = None) -> History:
    """The moves of one baseline or of all, and a table of their programs by metric versions.

    It shows the gaps, and flags a revision that reverses a ranking or changes an optimization's winner.
    """
    history = _history(experiment, name)
    if history.gaps:
        warn(
            f"These baselines span the metric versions {', '.join(history.versions)}, and scores of different "
            f"versions can't be ranked together. {history.advice}",
            MetricVersionWarning,
        )
    return history


def rescore_baselines(
    experiment: Experiment,
    metric: Callable[..., Any],
    name: str | None = None,
    *,
    trials: bool = False,
    num_threads: int | None = None,
    progress: bool | None = None,
) -> History:
    """Fill the history's column for `metric` from stored predictions, and give the history. No program is called.

    A name moves to its re-scored run, unless `metric` is an older version than the one that it has.

    Args:
        name: Only the programs that have held this name.
        trials: Also re-score the trials of the optimizations behind these programs, to see if a winner changes.

    Raises:
        TrackingError: If a program can't be re-scored, once all the others have been.
    """
    from tracking.evaluation.running import Settings
    from tracking.rescoring import Rescorer
    from tracking.rescoring.trials import rerank

    moves = _moves(experiment, name)
    if not moves:
        raise NotFoundError("There are no baselines to re-score. Name a run with set_baseline.")
    rescorer = Rescorer(experiment, metric, Settings(num_threads, progress=progress))
    version, order = rescorer.record.version, list(_versions(experiment))
    problems = []
    for original, latest in {entry.original: entry for entry in moves}.items():
        try:
            result = rescorer.current(experiment.result(latest.run_id))
            experiment.registry.refresh()  # Someone may have moved a name while the judge was at work.
            for held in in_force(experiment).values():
                chosen = held.original == original and name in (None, held.name)
                if chosen and held.metric_version not in order[order.index(version) :]:
                    pin(experiment, held.name, result, "re-scored")
            for optimization in _unranked(experiment, result, version) if trials else ():
                rerank(experiment, rescorer, optimization)
        except TrackingError as error:
            error.args = (f"The baseline {latest.name!r} was not re-scored. {error}",)
            problems.append(error)
    if problems:
        problems[0].args = ("\n".join(map(str, problems)),)
        raise problems[0]
    return _history(experiment, name)


def _unranked(experiment: Experiment, run: Result, version: str) -> Iterator[Result]:
    """The optimizations behind a program whose trials this version has yet to score."""
    for origin in run.summary.lineage or ():
        try:
            found = experiment.result(origin)
        except NotFoundError:  # It ran in another experiment or store.
            continue
        done = {(entry.original, entry.new_version) for entry in experiment.registry.entries(Reranking, experiment.id)}
        outcome = found.summary.optimization
        if outcome and outcome.trials and found.metric and found.metric.version != version:
            yield from [found] * ((original_of(found), version) not in done)


def _moves(experiment: Experiment, name: str | None) -> Baselines:
    experiment.registry.refresh()
    if name is not None and name not in (known := in_force(experiment)):
        raise NotFoundError(f"There is no baseline {name!r}. {suggest(name, list(known))}")
    entries = experiment.registry.entries(Baseline, experiment.id)
    return Baselines(entry for entry in entries if name in (None, entry.name))


def _versions(experiment: Experiment) -> dict[str, str]:
    """Each version's metric, oldest first."""
    return {entry.version: entry.name for entry in experiment.registry.entries(MetricVersion, experiment.id)}


def _history(experiment: Experiment, name: str | None) -> History:
    """It is made from the registry, so its cost doesn't grow with the number of runs."""
    moves, current = _moves(experiment, name), in_force(experiment)
    scorings: list[Baseline | Rescoring] = [*moves, *experiment.registry.entries(Rescoring, experiment.id)]
    cells: dict[str, dict[str, Cell]] = {entry.original: {} for entry in moves}
    used = {}
    for entry in sorted(scorings, key=lambda entry: entry.time):
        if entry.original in cells and entry.score is not None:
            cells[entry.original][entry.metric_version] = Cell(entry.run_id, entry.score, entry.score_without_near)
            used[entry.metric_version] = entry.metric_name
    for original in cells.keys() - {entry.run_id for entry in moves}:  # Only a re-score of it was ever named.
        with contextlib.suppress(NotFoundError):
            run = experiment.result(original)
            if run.metric and run.score is not None:
                cells[original].setdefault(run.metric.version, Cell(run.run_id, run.score, run.score_without_near))
                used[run.metric.version] = run.metric.name

    known = _versions(experiment)
    versions = {version: metric for version, metric in used.items() if version not in known}
    versions |= {version: metric for version, metric in known.items() if version in used or metric in used.values()}
    lines = []
    for original, latest in {entry.original: entry for entry in moves}.items():
        names = dict.fromkeys(entry.name for entry in moves if entry.original == original)
        held = tuple(each if current[each].original == original else f"{each} (former)" for each in names)
        lines.append(Line(original, held, latest.program, data_of(latest), latest.selection, cells[original]))
    rankings = {
        (entry.original, entry.old_version, entry.new_version): entry
        for entry in experiment.registry.entries(Reranking, experiment.id)
        if entry.new_version in versions
    }
    changed = [e for e in rankings.values() if e.old_winner and e.new_winner and e.old_winner != e.new_winner]
    return History(moves, versions, lines, list(_reversals(lines, list(versions))), changed)


def _reversals(lines: Sequence[Line], versions: Sequence[str]) -> Iterator[Reversal]:
    for first, second in itertools.combinations(lines, 2):
        shared = [version for version in versions if version in first.scores and version in second.scores]
        leads = [(version, round(first.scores[version].score - second.scores[version].score, 12)) for version in shared]
        for (old, before), (new, after) in itertools.pairwise(lead for lead in leads if lead[1]):
            if before * after < 0 and first.data == second.data:
                ahead, behind = (first, second) if before > 0 else (second, first)
                yield Reversal(old, new, ahead.run_id, behind.run_id)
