"""Reading the data files that a file names, and selecting rows from them."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any

from tracking.config.document import Key
from tracking.config.problems import Problems
from tracking.config.schema import DataSection
from tracking.core.errors import ConfigError, DataError, suggest
from tracking.core.reading import column_name, read_rows
from tracking.core.splitting import shares
from tracking.core.values import digest, encode

Rows = Sequence[Mapping[str, Any]]

_KEY = ("data",)
_SOURCES = ("rows", "train", "val", "test")
_OWN = {"name", "folder", "where", "limit", "limit_per", *_SOURCES}


@dataclass(frozen=True)
class Data:
    """The selected rows of each file."""

    section: DataSection
    paths: dict[str, Path]
    rows: dict[str, Rows]

    @property
    def has_validation(self) -> bool:
        fractions = self.section.fractions
        if fractions and fractions[1:2] == (0,):
            return False
        return "rows" in self.rows or ("train" in self.rows and bool("val" in self.rows or fractions))

    def values_of(self, column: str) -> list[Any]:
        """A column's distinct values, sorted. A test file is left out, so that it tells the program nothing."""
        rows = [row for source, rows in self.rows.items() if source != "test" for row in rows]
        if not rows:
            raise ConfigError("There is only a test file, which is not read for values. List them here.")
        if not (values := {str(row[column]): row[column] for row in rows if column in row}):
            raise ConfigError(f"The data has no column {column!r}. {suggest(column, list(rows[0]))}")
        return [values[text] for text in sorted(values)]

    def registration(self) -> dict[str, Any]:
        """The keyword arguments of `Tracker.register`."""
        if self.section.where or self.section.limit:
            return {**self.rows, **self.section.model_dump(exclude={*_OWN, "types"}, exclude_none=True)}
        # Given a path, `register` can name the file and line in its messages.
        return {**self.paths, **self.section.model_dump(exclude=_OWN, exclude_none=True)}


def load_data(problems: Problems, value: Any) -> Data:
    section = problems.validate(DataSection, value, _KEY)
    paths: dict[str, Path] = {}
    rows: dict[str, Rows] = {}
    with problems.required(_KEY):
        _check_splits(problems, section)
        folder = None if section.folder is None else problems.document.locate(section.folder, (*_KEY, "folder"))
        if folder and not folder.is_dir():
            raise problems.stop((*_KEY, "folder"), f"There is no folder {folder}. Use --set data.folder=PATH.")
        for source in _SOURCES:
            if name := getattr(section, source):
                with problems.at((*_KEY, source)):
                    paths[source] = folder / name if folder else problems.document.locate(name, (*_KEY, source))
                    rows[source] = _read(problems, paths[source], section)
    with problems.required(_KEY):
        for column, wanted in (section.where or {}).items():
            present = sorted({_text(row.get(column)) for found in rows.values() for row in found})
            for index, label in enumerate(wanted):
                if label not in present:
                    advice = suggest(label, present)
                    problems.add((*_KEY, "where", column, index), f"No row has {label!r}. {advice[:300]}")
    selected = {source: _select(found, source, section) for source, found in rows.items()}
    if empty := [paths[source].name for source, found in selected.items() if not found]:
        raise problems.stop((*_KEY, "where"), f"No row of {' or '.join(empty)} is left.")
    return Data(section, paths, selected)


def _read(problems: Problems, path: Path, section: DataSection) -> Rows:
    problems.document.require_file(path)
    named = [*section.inputs, *(section.key or ()), *filter(None, [section.group_by, section.stratify])]
    try:
        rows = read_rows(path, types=section.types, fields=list(dict.fromkeys(named))).rows
    except DataError:
        # If the cause is a misspelt column, point at the key that names it.
        _check_columns(problems, path, section, read_rows(path).rows, column_name)
        raise
    if not rows:
        raise DataError(f"{path.name} has no rows.")
    _check_columns(problems, path, section, rows, str)
    return rows


def _check_columns(
    problems: Problems, path: Path, section: DataSection, rows: Rows, spelling: Callable[[str], str]
) -> None:
    columns = list({column: None for row in rows for column in row})
    with problems.required(_KEY):
        for key, column in _columns(section):
            if rows and spelling(column) not in columns:
                problems.add(key, f"{path.name} has no column {column!r}. {suggest(column, columns)}")


def _check_splits(problems: Problems, section: DataSection) -> None:
    if section.rows and (section.train or section.val or section.test):
        problems.add((*_KEY, "rows"), "Give either `rows` to be split, or `train`, `val` and `test`.")
    elif not (section.rows or section.test):
        problems.add((*_KEY, "test"), "Missing. The job is scored on test: give a `test` file, or `rows` to be split.")
    elif section.fractions is not None:
        with problems.at((*_KEY, "fractions")):
            if not section.rows and (section.val or not section.train):
                raise ConfigError("Fractions split `rows`, or `train` where there is no `val`.")
            if (
                shares(("train", "val", "test") if section.rows else ("train", "val"), section.fractions).get("test")
                == 0
            ):
                raise ConfigError("The job is scored on test, so its fraction must be above 0.")
    if section.limit_per and not section.limit:
        problems.add((*_KEY, "limit"), "Missing; `limit_per` needs it.")
    limits = section.limit.model_fields_set if section.limit else set()
    if len(limits) < len(_SOURCES):
        for source in sorted(limits):
            if not getattr(section, source):
                problems.add((*_KEY, "limit", source), f"Limits apply to files, and there is no `{source}` file.")


def _columns(section: DataSection) -> Iterator[tuple[Key, str]]:
    """Every column that the section names, with the key that names it."""
    for name in ("inputs", "key"):
        yield from (((*_KEY, name, index), column) for index, column in enumerate(getattr(section, name) or ()))
    for name in ("types", "where"):
        yield from (((*_KEY, name, column), column) for column in getattr(section, name) or ())
    for name in ("group_by", "stratify", "limit_per"):
        if column := getattr(section, name):
            yield (*_KEY, name), column


def _text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _select(rows: Rows, source: str, section: DataSection) -> Rows:
    """The rows that pass `where`, cut to `limit`. The choice follows content and seed, so a higher limit only adds."""
    conditions = (section.where or {}).items()
    rows = [row for row in rows if all(_text(row.get(column)) in wanted for column, wanted in conditions)]
    limit = getattr(section.limit, source, None)
    if limit is None:
        return rows
    groups = defaultdict(list)
    for row in sorted(rows, key=lambda row: digest([section.seed or 0, encode(dict(row))])):
        groups[_text(row.get(section.limit_per)) if section.limit_per else ""].append(row)
    # Interleaved, because bootstrapping takes its demos from the first rows.
    return [row for tier in zip_longest(*(group[:limit] for group in groups.values())) for row in tier if row]
