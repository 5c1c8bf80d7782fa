"""Registering datasets."""

import hashlib
import itertools
import numbers
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tracking.core.documents import plural
from tracking.core.errors import ConfigError, DataError, LeakageError, warn
from tracking.core.folding import Match
from tracking.core.matching import RowIndex
from tracking.core.near import THRESHOLD, near_rows
from tracking.core.reading import read_rows
from tracking.core.rows import SPLITS, Dataset, Row, SplitName, hash_rows, list_rows
from tracking.core.splitting import shares, split_rows
from tracking.core.values import decode
from tracking.datasets import as_dataset
from tracking.guard.refusals import refuse
from tracking.guard.roles import Roles
from tracking.store.entries import Budget, DatasetVersion
from tracking.store.experiment import Experiment

Splits = dict[SplitName, list[Row]]
_DEFAULT_FRACTIONS = (0.6, 0.2, 0.2)


@dataclass(frozen=True)
class Options:
    """The arguments of `Tracker.register`, other than the rows."""

    inputs: Sequence[str] | None = None
    types: Mapping[str, Any] | None = None
    key: Sequence[str] | None = None
    match: Match = "folded"
    on_overlap: Literal["refuse", "drop"] = "refuse"
    fractions: Sequence[float] | None = None
    group_by: str | None = None
    stratify: str | None = None
    seed: int = 0
    near_threshold: float = THRESHOLD
    test_budget: int | None = None

    def __post_init__(self) -> None:
        for name in ("inputs", "key"):
            value = getattr(self, name)
            names = [value] if isinstance(value, str) else _items(name, value, str, "a list of field names")
            object.__setattr__(self, name, list(dict.fromkeys(names)))
        if self.fractions is not None:
            fractions = _items("fractions", self.fractions, numbers.Real, "a number for each split, as (0.6, 0.2, 0.2)")
            object.__setattr__(self, "fractions", tuple(map(float, fractions)))
        for name in ("group_by", "stratify"):
            if not isinstance(value := getattr(self, name), str | None):
                raise ConfigError(f"{name} is {value!r}. Name one field; to use several, add a column that joins them.")
        if not isinstance(self.types, Mapping | None):
            raise ConfigError(f'types is {self.types!r}. Use a dict by column, such as {{"count": int}}.')
        if self.match not in ("folded", "exact"):
            raise ConfigError(f'match is {self.match!r}. Use "folded" or "exact".')
        if self.on_overlap not in ("refuse", "drop"):
            raise ConfigError(f'on_overlap is {self.on_overlap!r}. Use "refuse" or "drop".')
        if not isinstance(self.near_threshold, int | float) or not 0 < self.near_threshold <= 1:
            raise ConfigError(f"near_threshold is {self.near_threshold!r}. Use a number above 0 and at most 1.")
        if self.test_budget is not None and (type(self.test_budget) is not int or self.test_budget < 0):
            raise ConfigError(f"test_budget is {self.test_budget!r}. Use a whole number of evaluations.")


def _items(name: str, value: Any, kind: type, wanted: str) -> list[Any]:
    items = [] if value is None else list(value) if isinstance(value, Iterable) else None
    if items is None or not all(isinstance(item, kind) for item in items):
        raise ConfigError(f"{name} is {value!r}. Use {wanted}.")
    return items


def register(experiment: Experiment, name: str, sources: Mapping[str, Any], options: Options) -> Dataset:
    """`sources` holds what was given of train, val, test and rows."""
    if not isinstance(name, str) or not name.strip():
        raise ConfigError(f"A dataset needs a name; got {name!r}.")
    if not sources or ("rows" in sources and len(sources) > 1):
        raise ConfigError("Pass either train=, val= and test= (any of them), or rows= to have them split.")
    registration = _Registration(experiment, name, sources, options)
    experiment.registry.refresh()
    experiment.registry.decide(registration.decide)
    budgets = [entry.uses for entry in experiment.registry.entries(Budget, experiment.id) if entry.name == name]
    if options.test_budget is not None and budgets[-1:] != [options.test_budget]:
        experiment.registry.add(Budget(experiment=experiment.id, name=name, uses=options.test_budget))
    for note in registration.notes:
        warn(note)
    return as_dataset(
        registration.entry, {split: [row.values for row in rows] for split, rows in registration.splits.items()}
    )


class _Registration:
    """One call of `register`. `decide` runs again whenever another process changed the registry meanwhile."""

    entry: DatasetVersion
    splits: Splits

    def __init__(self, experiment: Experiment, name: str, sources: Mapping[str, Any], options: Options) -> None:
        self.experiment, self.name, self.options = experiment, name, options
        self.notes: list[str] = []
        columns = [*(options.inputs or ()), *(options.key or ()), *filter(None, (options.group_by, options.stratify))]
        read = {part: read_rows(source, types=options.types, fields=columns) for part, source in sources.items()}
        if empty := [part for part, found in read.items() if not found.rows]:
            raise DataError(f"{empty[0]}= holds no rows. Leave it out, or check its source.")
        carried = {found.inputs for found in read.values() if found.inputs}
        if not options.inputs and len(carried) != 1:
            problem = "The splits' examples have different inputs" if carried else "Which fields are the inputs?"
            raise ConfigError(f"{problem} Name them with inputs=[...].")
        self.inputs = tuple(sorted(options.inputs or carried.pop() or ()))
        self.key = tuple(sorted(options.key or self.inputs))
        self.given: dict[Any, list[Row]] = {}
        self._places: dict[int, Any] = {}
        for part, found in read.items():
            self.given[part] = rows = [Row(values, self.inputs) for values in found.rows]
            self._places.update((id(row), (part, found, index)) for index, row in enumerate(rows))
            if bare := next((row for row in rows if row.inputs != self.inputs), None):
                raise DataError(f"{self._where(bare)} lacks one of the inputs {list(self.inputs)}. Add it.")

    def _where(self, row: Row) -> str:
        part, found, index = self._places[id(row)]
        return found.where(index) if found.origin or part == "rows" else f"{part} {found.where(index)}"

    def decide(self) -> DatasetVersion | None:
        registry, options = self.experiment.registry, self.options
        roles = Roles(registry, self.experiment.id)
        self.notes = []
        self.splits = self._without_overlaps(self._split(roles))
        self._check_history(roles)
        self._check_groups()
        self._check_readable()
        hashes = {split: hash_rows(rows) for split, rows in self.splits.items()}
        whole = hashlib.sha256(repr(sorted(hashes.items())).encode()).hexdigest()
        identity = whole, self.key, options.match, options.group_by, options.near_threshold
        for known in roles.versions:
            if (known.name, known.hash, known.key, known.match, known.group_by, known.near_threshold) == (
                self.name,
                *identity,
            ):
                self.entry = known
                return None
        sets = {
            split: registry.store_rows(self.experiment.id, rows, self.key, options.match)
            for split, rows in self.splits.items()
        }
        if Roles(registry, self.experiment.id).versions != roles.versions:  # Storing rows also reads newer entries.
            return self.decide()
        versions = [
            entry.version for entry in registry.entries(DatasetVersion, self.experiment.id) if entry.name == self.name
        ]
        self.entry = DatasetVersion(
            experiment=self.experiment.id,
            name=self.name,
            version=max(versions, default=0) + 1,
            hash=whole,
            splits={split: row_set.id for split, row_set in sets.items()},
            inputs=self.inputs,
            key=self.key,
            match=options.match,
            group_by=options.group_by,
            groups={
                split: self._save_index(self._groups(rows), ())
                for split, rows in self.splits.items()
                if options.group_by
            },
            near_threshold=options.near_threshold,
            near=self._save_index(self._near(), self.key),
        )
        return self.entry

    def _split(self, roles: Roles) -> Splits:
        options = self.options
        names: Sequence[SplitName]
        if "rows" in self.given:
            whole, names, kept = self.given["rows"], SPLITS, {}
            fractions = options.fractions or _DEFAULT_FRACTIONS
            if len(fractions) == 2:
                raise ConfigError("With rows=, fractions has three numbers: train, val and test. Any may be 0.")
        elif options.fractions is None:
            if options.stratify:
                raise ConfigError("stratify= applies only where rows are split for you: pass rows= or fractions=.")
            return dict(self.given)
        elif "train" in self.given and "val" not in self.given:
            kept = self._without_overlaps(self.given)
            whole, names, fractions = kept.pop("train"), ("train", "val"), options.fractions
        else:
            raise ConfigError(
                "fractions= divides rows=, or carves a validation split out of train= where val= is left out."
            )

        def earlier(row: Row) -> SplitName | None:
            home = roles.of(row) or roles.of_group(row, options.group_by)
            return home if home in names else None

        wanted = shares(names, fractions)
        settings: dict[str, Any] = {name: getattr(options, name) for name in ("match", "group_by", "stratify", "seed")}
        splits = split_rows(whole, wanted, earlier=earlier, key=self.key, **settings)
        if all(map(earlier, whole)) and not options.group_by:
            sizes = [len(splits.get(name, ())) for name in names]
            if any(
                abs(size - wanted[name] * len(whole)) > max(2, len(whole) / 20)
                for name, size in zip(names, sizes, strict=True)
            ):
                self.notes.append(
                    f"These rows keep the splits that they were first given ({', '.join(map(str, sizes))} rows), not "
                    f"the fractions {tuple(fractions)}. To split them anew, retire the earlier registration."
                )
        return {**splits, **kept}

    def _without_overlaps(self, splits: Splits) -> Splits:
        """Each row goes to the most protected split that holds it."""
        kept: Splits = {}
        indexes: dict[SplitName, RowIndex] = {}
        shared: dict[int, str] = {}
        for split in (name for name in reversed(SPLITS) if name in splits):
            kept[split] = []
            for row in splits[split]:
                twins = [kept[other][at] for other, index in indexes.items() if (at := index.find(row)) is not None]
                if twins:
                    shared.setdefault(id(twins[0]), f"{self._where(row)} and {self._where(twins[0])}: {twins[0]}")
                else:
                    kept[split].append(row)
            if split != "train":
                indexes[split] = RowIndex.build(kept[split], self.key, self.options.match)
        if shared and self.options.on_overlap == "refuse":
            raise self._refuse(
                f"The splits of {self.name!r} share {plural(len(shared), 'row')}:{list_rows(list(shared.values()))}\n"
                'Remove them, or pass on_overlap="drop" to drop them from the less protected split.'
            )
        if empty := [split for split, rows in kept.items() if not rows]:
            raise DataError(f"Every row of {empty[0]} is also in a more protected split, so dropping them leaves none.")
        return {split: kept[split] for split in SPLITS if split in kept}

    def _check_history(self, roles: Roles) -> None:
        promoted, demoted = [], []
        for split, rows in self.splits.items():
            for row in rows if roles.versions else ():
                if (home := roles.home(row)) and SPLITS.index(home.split) < SPLITS.index(split):
                    promoted.append(f"{self._where(row)}, now {split}, was {home}: {row}")
                elif home and split == "train" != home.split and home.version.name != self.name:
                    demoted.append(home.version.name)
        if promoted:
            raise self._refuse(
                f"{plural(len(promoted), 'row')} of {self.name!r} would become more protected than before, though "
                f"programs may have seen them:{list_rows(promoted)}\nKeep them where they were. If the earlier "
                "registration was a mistake, withdraw it with tracker.retire(name, reason)."
            )
        if demoted:
            self.notes.append(
                f"{plural(len(demoted), 'training row')} of {self.name!r} are held out in {demoted[0]!r}. "
                "From now on, evaluating on them is refused in this experiment."
            )

    def _check_groups(self) -> None:
        """Rows that we split keep their groups whole, but splits that were given may not."""
        if field := self.options.group_by:
            groups = [{row.key(field, self.options.match) for row in rows} for rows in self.splits.values()]
            if shared := sum(count > 1 for count in Counter(itertools.chain(*groups)).values()):
                self.notes.append(
                    f"The splits of {self.name!r} share {plural(shared, 'value')} of {field!r}, so held-out scores may "
                    "be too high. tracker.audit() lists them. Pass the data as rows= to keep each group in one split."
                )

    def _check_readable(self) -> None:
        rows = itertools.chain(*self.splits.values())
        samples = {(name, type(value)): row for row in rows for name, value in row.values.items()}
        for (name, _), row in samples.items():
            try:
                decode(row.data[name])
            except DataError as error:
                self.notes.append(f"tracker.dataset({self.name!r}) won't be able to read {name!r} back. {error}")

    def _refuse(self, message: str) -> LeakageError:
        if self.key != self.inputs:
            message += f" Rows are matched on key={list(self.key)}, which must be unique over the whole experiment."
        return refuse(self.experiment, "register", "overlapping splits", message)

    def _groups(self, rows: Sequence[Row]) -> list[Row]:
        return [Row(row.values, [self.options.group_by or ""]) for row in rows]

    def _near(self) -> list[Row]:
        held_out = [row for split, rows in self.splits.items() if split != "train" for row in rows]
        train = self.splits.get("train", [])
        # With a key such as an id, equal inputs don't make the same row, but they do make a near one.
        equal = RowIndex.build(train if self.key != self.inputs else [], (), self.options.match)
        found = near_rows(
            [row.values for row in train],
            [row.values for row in held_out],
            fields=self.inputs,
            threshold=self.options.near_threshold,
            match=self.options.match,
        )
        return [*(held_out[index] for index in found), *(row for row in held_out if row in equal)]

    def _save_index(self, rows: Sequence[Row], key: Sequence[str]) -> str:
        return self.experiment.registry.save(RowIndex.build(rows, key, self.options.match).to_json())
