"""Which split a row belongs to, over everything that an experiment has registered."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracking.core.records import DatasetRecord, SplitTag
from tracking.core.rows import SPLITS, Row, SplitName, hash_rows
from tracking.store.entries import DatasetVersion
from tracking.store.registry import Registry


class Home(NamedTuple):
    version: DatasetVersion
    split: SplitName

    def __str__(self) -> str:
        return f"{self.split} in {self.version.name} v{self.version.version}"


class Roles:
    """The dataset versions in force when this was made. Their indexes are loaded now, so an outage can't matter."""

    def __init__(self, registry: Registry, experiment: str) -> None:
        self._registry = registry
        self.versions = registry.datasets(experiment)
        self.latest = list({version.name: version for version in reversed(self.versions)}.values())
        homes = [Home(version, split) for split in SPLITS for version in self.versions if split in version.splits]
        self._indexes = [(home, registry.identities(home.version.splits[home.split])) for home in homes]

    def homes(self, row: Row) -> Iterator[Home]:
        """Every place where the row is registered: the least protected first, and then the newest."""
        return (home for home, index in self._indexes if row in index)

    def home(self, row: Row) -> Home | None:
        """A row that was ever train stays train, since programs may have learned from it."""
        return next(self.homes(row), None)

    def of(self, row: Row) -> SplitName | None:
        home = self.home(row)
        return home.split if home else None

    def of_group(self, row: Row, group_by: str | None) -> SplitName | None:
        """The split that the row's group is in."""
        if group_by is None:
            return None
        group = Row(row.values, [group_by])
        for split in SPLITS:
            names = (known.groups.get(split) for known in self.versions if known.group_by == group_by)
            if any(name and group in self._registry.index(name) for name in names):
                return split
        return None

    def as_test(self, row: Row) -> Home | None:
        """Where the row is a test row: it never was anything else, or some dataset's newest version holds it out."""
        homes = list(self.homes(row))
        tests = (home for home in homes if home.split == "test")
        return next((home for home in tests if homes[0].split == "test" or home.version in self.latest), None)

    def describe(
        self, rows: Sequence[Row], homes: Sequence[Home | None]
    ) -> tuple[DatasetRecord, DatasetVersion | None]:
        """The record of these rows, and the dataset version that holds them all, if any."""
        whole = hash_rows(rows)
        splits: set[SplitTag] = {home.split if home else "unregistered" for home in homes}
        version = None if "unregistered" in splits else self._holding(rows, whole)
        record = DatasetRecord(
            hash=whole,
            size=len(rows),
            split=splits.pop() if len(splits) == 1 else "mixed",
            inputs=tuple(sorted({name for row in rows for name in row.inputs})),
            name=version.name if version else None,
            version=version.version if version else None,
        )
        return record, version

    def _holding(self, rows: Sequence[Row], whole: str) -> DatasetVersion | None:
        for version in self.versions:
            if any(self._registry.row_set(row_set).hash == whole for row_set in version.splits.values()):
                return version
        for version in self.versions:
            indexes = [index for home, index in self._indexes if home.version is version]
            if all(any(row in index for index in indexes) for row in rows):
                return version
        return None
