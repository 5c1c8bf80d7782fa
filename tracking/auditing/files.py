"""The audit of bare files. It needs no store, and imports neither MLflow nor DSPy."""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from tracking.auditing.hygiene import examine
from tracking.auditing.overlaps import without_leaks
from tracking.auditing.splits import AuditedSplit, Settings, likely_labels
from tracking.core.documents import plural
from tracking.core.errors import ConfigError, DataError
from tracking.core.findings import EXAMPLES, Audit, CleanFile, failing_kinds
from tracking.core.folding import Match
from tracking.core.near import THRESHOLD
from tracking.core.reading import Rows, read_rows
from tracking.core.writing import render

Names = str | Iterable[str]

_LARGE_BYTES = 10_000_000


def audit(
    *,
    train: Any = None,
    val: Any = None,
    test: Any = None,
    inputs: Names = (),
    labels: Names | None = None,
    key: Names = (),
    group_by: str | None = None,
    types: Mapping[str, Any] | None = None,
    match: Match = "folded",
    threshold: float = THRESHOLD,
    examples: int = EXAMPLES,
    fail_on: Names = (),
    write_clean: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Audit:
    """Look for leaks and other flaws in two or three splits, each a path or rows in memory.

    `labels` are by default the other columns, except ids. `fail_on` names severities or kinds of finding that fail the
    audit, as same rows across splits always do. `write_clean` is a folder for copies of the splits, without the train
    and val rows behind the leaks that fail the audit.
    """
    sources = {name: source for name, source in (("train", train), ("val", val), ("test", test)) if source is not None}
    if len(sources) < 2:
        raise ConfigError("An audit compares splits. Give two or three of train, val and test.")
    if type(examples) is not int or examples < 0:
        raise ConfigError(f"examples is {examples!r}. Give how many to show for each finding: 0 or more.")
    failing = failing_kinds(fail_on)
    paths = {name: Path(path).expanduser() for name, path in sources.items() if isinstance(path, str | os.PathLike)}
    folder = None if write_clean is None else _free_folder(Path(write_clean).expanduser(), sources, paths)

    inputs, key, labels = _names(inputs), _names(key), None if labels is None else _names(labels)
    fields = list(dict.fromkeys([*inputs, *key, *(labels or ()), *([group_by] if group_by else [])]))
    found = {}
    for name, source in sources.items():
        if progress and name in paths and os.path.isfile(paths[name]) and paths[name].stat().st_size > _LARGE_BYTES:
            print(f"Reading {name}", file=sys.stderr)
        found[name] = read_rows(source, types=types, fields=fields)
        if not found[name].rows:
            raise DataError(f"{found[name].origin or name} has no rows. Leave that split out, or fill it.")
    inputs = inputs or _carried_inputs(list(found.values()))
    if labels is None:
        labels = likely_labels(list(found.values()), [*inputs, *key, group_by])
    settings = Settings(inputs, key or inputs, labels, group_by, match, threshold, examples, progress)
    splits = [AuditedSplit(name, rows, settings) for name, rows in found.items()]
    findings, overlaps = examine(splits)

    written = []
    if folder is not None:
        # A copy holds the cells as they were typed, not as `types` converted them.
        found |= {name: read_rows(path, fields=fields) for name, path in paths.items() if types}
        written = _write(folder, found, paths, without_leaks(splits, failing))
    sizes = "; ".join(
        f"{name}: {plural(len(rows.rows), 'row')}" + (f" in {paths[name]}" if name in paths else "")
        for name, rows in found.items()
    )
    return Audit((f"Audit of {sizes}.", str(settings)), tuple(findings), tuple(overlaps), failing, tuple(written))


def _names(names: Names) -> tuple[str, ...]:
    return (names,) if isinstance(names, str) else tuple(dict.fromkeys(names))


def _carried_inputs(splits: Sequence[Rows]) -> tuple[str, ...]:
    carried = {split.inputs for split in splits if split.inputs}
    if len(carried) != 1:
        columns = ", ".join(splits[0].rows[0])
        raise ConfigError(f"Name the columns that the program reads, with --inputs or inputs=. There are: {columns}.")
    return carried.pop()


def _free_folder(folder: Path, names: Iterable[str], paths: Mapping[str, Path]) -> Path:
    """Nothing is ever overwritten, so no spelling of a path and no link can lead to an original."""
    for name in names:
        for suffix in (paths[name].suffix.lower() if name in paths else ".jsonl", ".jsonl"):
            if os.path.lexists(taken := folder / f"{name}{suffix}"):
                raise ConfigError(f"{taken} exists, and an audit overwrites nothing. Name a new or empty folder.")
    return folder


def _write(
    folder: Path, found: Mapping[str, Rows], paths: Mapping[str, Path], kept: Mapping[str, Sequence[int]]
) -> list[CleanFile]:
    # All are rendered first, so that rows which can't be written leave no half of a dataset behind.
    files = {name: render(rows, kept[name], paths.get(name)) for name, rows in found.items()}
    written = []
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, (suffix, content) in files.items():
            with (path := folder / f"{name}{suffix}").open("xb") as file:
                file.write(content)
            written.append(CleanFile(name, str(path), len(kept[name]), len(found[name].rows) - len(kept[name])))
    except OSError as error:
        raise ConfigError(f"Can't write to {folder}: {error.strerror or error}. Name another folder.") from None
    return written
