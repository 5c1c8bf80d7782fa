"""Carrying a baseline, and the guard's knowledge, to a store that has neither."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tracking.baselines.format import BaselineFile, read_baseline, write_baseline
from tracking.baselines.lookup import as_file, in_force, named
from tracking.baselines.naming import check_name, pin
from tracking.core.errors import ConfigError, NotFoundError, suggest
from tracking.core.results import Result
from tracking.store.entries import Baseline, DatasetVersion, Learning, MetricVersion
from tracking.store.experiment import Experiment, tracked
from tracking.store.tables import rows_to_table
from tracking.store.writer import Run

_IMPORTED = " (imported)"
# A row set without its content must never be taken for the real one, when that is registered later.
_HASHES_ONLY = "hashes:"


def export_baseline(experiment: Experiment, name: str, path: str | os.PathLike[str]) -> Path:
    """Write a baseline to one `.json` file, to commit for CI that has no server.

    The file holds the run with its rows, predictions and prompts, the program's lineage, and the hashes of every
    registered row. Of training rows it holds no content but the program's own demos.
    """
    if not as_file(os.fspath(path)):
        raise ConfigError(f"A baseline's file ends in .json, which tells it from a baseline's name; got {path}.")
    if not (entry := named(experiment, name)):
        raise NotFoundError(f"There is no baseline {name!r}. {suggest(str(name), list(in_force(experiment)))}")
    run, registry = experiment.result(entry.run_id), experiment.registry
    assert run.metric and run.dataset
    datasets = registry.datasets(experiment.id)[::-1]
    lineage = _merged(entry for entry in _learning(experiment) if entry.optimization in (run.summary.lineage or ()))
    ids = {row_set for version in datasets for row_set in version.splits.values()}
    ids |= {row_set for learning in lineage for row_set in (*learning.learned, *learning.selected)}
    row_sets = tuple(map(registry.row_set, sorted(ids)))
    indexes = {row_set.index for row_set in row_sets}
    indexes |= {index for version in datasets for index in (version.near, *version.groups.values())}
    baseline = BaselineFile(
        name=name,
        run_id=run.run_id,
        summary=run.summary.model_copy(update={"kind": "evaluation", "optimization": None}),
        metric=run.metric,
        dataset=run.dataset,
        program=run.program_record,
        rows=rows_to_table(run.rows),
        datasets=tuple(datasets),
        lineage=lineage,
        row_sets=row_sets,
        indexes={index: registry.load(index) for index in sorted(indexes)},
    )
    write_baseline(baseline, Path(path))
    return Path(path)


def import_baseline(experiment: Experiment, path: str | os.PathLike[str], name: str | None = None) -> Result:
    """Log an exported baseline here, under its own name or `name`, and give the run. Importing it again is harmless.

    From then on the guard refuses the training rows and knows the lineage, as it did where the file was written.
    """
    baseline = read_baseline(Path(path))
    name = baseline.name if name is None else name
    check_name(name)
    import_knowledge(experiment, baseline)
    checksum, entries = baseline.checksum, experiment.registry.entries(Baseline, experiment.id)
    if earlier := [entry for entry in entries if entry.imported == checksum]:
        result = experiment.result(earlier[-1].run_id)
    else:
        run, record = Run(experiment.id), baseline.result.record
        record = replace(record, summary=record.summary.model_copy(update={"name": f"{name}{_IMPORTED}"}))
        experiment.writer.write(run, record)
        experiment.writer.wait(run)
        result = Result(run.run_id, record)
    pin(experiment, name, result, f"imported from {Path(path).name}", checksum)
    return result


def import_knowledge(experiment: Experiment, baseline: BaselineFile) -> None:
    """Add whatever the registry lacks of the file's splits, lineage and metric version."""
    registry, here = experiment.registry, {"experiment": experiment.id}
    registry.refresh()
    own = registry.entries(DatasetVersion, experiment.id)
    held = {_identity(version) for version in own}
    datasets = [version for version in baseline.datasets if _identity(version) not in held]
    learned = {entry.optimization for entry in _learning(experiment)}
    lineage = [entry for entry in baseline.lineage if entry.optimization not in learned]
    if datasets or lineage:
        for index in baseline.indexes.values():
            registry.save(index)  # Files are named by their content, so the entries' references hold.
        _add_row_sets(experiment, baseline)
    for version in datasets:
        name = version.name.removesuffix(_IMPORTED) + _IMPORTED
        number = 1 + sum(entry.name == name for entry in registry.entries(DatasetVersion, experiment.id))
        fields = version.model_dump(exclude={"id"}) | {**here, "name": name, "version": number}
        registry.add(DatasetVersion.model_validate(fields))
    for entry in lineage:
        registry.add(entry.model_copy(update=here))
    metric = baseline.metric
    if all(entry.version != metric.version for entry in registry.entries(MetricVersion, experiment.id)):
        content = metric.model_dump(mode="json")
        registry.add(MetricVersion.model_validate({**content, **here, "record": registry.save(content)}))


def _add_row_sets(experiment: Experiment, baseline: BaselineFile) -> None:
    """They keep their ids, which the other entries name. The registry passes over an id that it has."""
    registry = experiment.registry
    for row_set in baseline.row_sets:
        if row_set.hash == baseline.dataset.hash:
            content = {"rows": registry.save([row.encoded_inputs | row.encoded_gold for row in baseline.result.rows])}
        else:
            content = {"rows": registry.save([]), "hash": _HASHES_ONLY + row_set.hash.removeprefix(_HASHES_ONLY)}
        registry.add(row_set.model_copy(update={"experiment": experiment.id, **content}))


def _identity(version: DatasetVersion) -> tuple[object, ...]:
    return version.hash, version.key, version.match, version.group_by


def _learning(experiment: Experiment) -> list[Learning]:
    """A program may have been optimized in any experiment of the store."""
    homes = sorted({experiment.id, *tracked(experiment.connection).values()})
    return [entry for home in homes for entry in experiment.registry.entries(Learning, home)]


def _merged(entries: Iterable[Learning]) -> tuple[Learning, ...]:
    """One entry for each optimization, which wrote one for each new candidate."""
    merged: dict[str, Learning] = {}
    for entry in entries:
        first = merged.get(entry.optimization, entry)
        parts = ("marks", "learned", "selected", "ancestors")
        joined = {part: tuple(sorted({*getattr(first, part), *getattr(entry, part)})) for part in parts}
        merged[entry.optimization] = first.model_copy(update=joined)
    return tuple(merged.values())
