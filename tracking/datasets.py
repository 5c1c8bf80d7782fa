"""Reading registered datasets back, and retiring them."""

from collections.abc import Mapping, Sequence
from typing import Any

import dspy

from tracking.core.errors import ConfigError, NotFoundError, suggest
from tracking.core.rows import Dataset, Split, SplitName
from tracking.core.values import decode
from tracking.store.entries import DatasetVersion, Retirement
from tracking.store.experiment import Experiment


def dataset(experiment: Experiment, name: str, version: int | None = None) -> Dataset:
    """The newest version in force, or the one that is named, even if it was retired."""
    registry = experiment.registry
    versions = _versions(experiment, name, version)
    usable = (
        versions if version is not None else [entry for entry in registry.datasets(experiment.id) if entry.name == name]
    )
    if not usable:
        raise NotFoundError(
            f"The dataset {name!r} was retired. Register it again, or read an old version with version=."
        )
    stored = {split: registry.load(registry.row_set(row_set).rows) for split, row_set in usable[0].splits.items()}
    return as_dataset(
        usable[0],
        {
            split: [{name: decode(value) for name, value in row.items()} for row in rows]
            for split, rows in stored.items()
        },
    )


def retire(experiment: Experiment, name: str, reason: str, version: int | None = None) -> None:
    if not isinstance(reason, str) or not reason.strip():
        raise ConfigError("Give the reason for retiring the dataset. It goes into the audit.")
    versions = tuple(entry.version for entry in _versions(experiment, name, version))
    experiment.registry.add(Retirement(experiment=experiment.id, name=name, versions=versions, reason=reason))


def _versions(experiment: Experiment, name: str, version: int | None) -> list[DatasetVersion]:
    experiment.registry.refresh()
    entries = experiment.registry.entries(DatasetVersion, experiment.id)
    named = [entry for entry in entries if entry.name == name]
    if not named:
        raise NotFoundError(f"There is no dataset {name!r}. {suggest(name, sorted({entry.name for entry in entries}))}")
    found = [entry for entry in named if version in (None, entry.version)]
    if not found:
        raise NotFoundError(f"The dataset {name!r} has no version {version!r}. Its versions are 1 to {len(named)}.")
    return found


def as_dataset(entry: DatasetVersion, splits: Mapping[SplitName, Sequence[Mapping[str, Any]]]) -> Dataset:
    def example(values: Mapping[str, Any]) -> Any:
        return dspy.Example(dict(values)).with_inputs(*entry.inputs)

    examples = {split: Split(map(example, rows)) for split, rows in splits.items()}
    return Dataset(
        entry.name, entry.version, entry.hash, entry.inputs, entry.key, entry.match, entry.group_by, **examples
    )
