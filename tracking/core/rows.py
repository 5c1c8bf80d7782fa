"""Rows, splits and datasets, and their hashes."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from tracking.core.documents import Block, Displayable, Table, shorten
from tracking.core.errors import DataError
from tracking.core.folding import Match, fold
from tracking.core.values import Json, digest, encode

SplitName = Literal["train", "val", "test"]
SPLITS: tuple[SplitName, ...] = ("train", "val", "test")  # From the least protected to the most.


class Row:
    """An example as it stood when we first saw it, so that a program or metric that edits it changes no record."""

    __slots__ = ("_data", "_hash", "_keys", "example", "inputs", "values")

    def __init__(self, values: Mapping[str, Any], inputs: Iterable[str], example: Any = None) -> None:
        self.values = values
        self.inputs = tuple(sorted(name for name in inputs if name in values))
        self.example = example
        self._data: Json = None
        self._hash = ""
        self._keys: dict[tuple[str, Match], str] = {}

    @property
    def data(self) -> dict[str, Json]:
        """Every field, encoded."""
        if self._data is None:
            self._data = {name: encode(value) for name, value in self.values.items()}
        return self._data

    @property
    def hash(self) -> str:
        self._hash = self._hash or digest([self.data, list(self.inputs)])
        return self._hash

    def key(self, name: str, match: Match) -> str:
        """A short digest of one field, equal wherever the values count as the same."""
        if (name, match) not in self._keys:
            text = fold(self.values[name], match).encode(errors="surrogatepass")
            self._keys[name, match] = hashlib.blake2b(text, digest_size=8).hexdigest()
        return self._keys[name, match]

    def __str__(self) -> str:
        return ", ".join(f"{name}={shorten(self.values[name], 100)!r}" for name in self.inputs)


def rows_of(examples: Iterable[Any]) -> list[Row]:
    """A row for each `dspy.Example`."""
    if isinstance(examples, Dataset | str | Mapping) or not isinstance(examples, Iterable) or hasattr(examples, "iloc"):
        raise DataError(
            f"Expected a split such as data.test, or a list of dspy.Example; got a {type(examples).__name__}."
        )
    rows = []
    for number, example in enumerate(examples, 1):
        if not hasattr(example, "with_inputs"):
            raise DataError(
                f"Row {number} is a {type(example).__name__}, not a dspy.Example. Register the data, "
                "or pass dspy.Example(...).with_inputs(...)."
            )
        row = Row(dict(example.items()), getattr(example, "_input_keys", None) or (), example)
        if not row.inputs:
            raise DataError(f"Row {number} has no input fields. Name them with example.with_inputs(...).")
        rows.append(row)
    return rows


def training_rows(examples: Iterable[Any], inputs: Iterable[str]) -> list[Row]:
    """Rows from a trainset, in which DSPy also allows dicts and examples that name no inputs."""
    inputs = set(inputs)
    rows = []
    for example in examples:
        if not hasattr(example, "items"):
            raise DataError(f"An optimizer's rows are dspy.Example or dicts; got a {type(example).__name__}.")
        values = dict(example.items())
        rows.append(Row(values, getattr(example, "_input_keys", None) or inputs & values.keys() or values, example))
    return rows


def hash_rows(rows: Iterable[Row]) -> str:
    """The dataset hash: every field of every row and which are inputs, in any order."""
    return hashlib.sha256("".join(sorted(row.hash for row in rows)).encode()).hexdigest()


def list_rows(lines: Sequence[str], most: int = 10) -> str:
    """Indented lines for a message that names rows."""
    more = [f"and {len(lines) - most} more"] if len(lines) > most else []
    return "".join(f"\n  {line}" for line in [*lines[:most], *more])


class Split(list[Any]):
    """A list of `dspy.Example` that works wherever DSPy takes a list."""

    @property
    def hash(self) -> str:
        """The hash of the rows that it holds now."""
        return hash_rows(rows_of(self))


@dataclass(frozen=True, repr=False)
class Dataset(Displayable):
    """One version of a registered dataset. A split that was left out is empty."""

    name: str
    version: int
    hash: str
    inputs: tuple[str, ...]
    key: tuple[str, ...]
    match: Match = "folded"
    group_by: str | None = None
    train: Split = field(default_factory=Split)
    val: Split = field(default_factory=Split)
    test: Split = field(default_factory=Split)

    @property
    def splits(self) -> dict[SplitName, Split]:
        """The splits that hold rows."""
        return {name: split for name in SPLITS if (split := getattr(self, name))}

    def to_json(self) -> Json:
        splits = {name: {"rows": len(split), "hash": split.hash} for name, split in self.splits.items()}
        return {"name": self.name, "version": self.version, "hash": self.hash, "inputs": self.inputs, "splits": splits}

    def blocks(self) -> Sequence[Block]:
        sizes = [[name, str(len(split)), split.hash[:12]] for name, split in self.splits.items()]
        title = f"Dataset {self.name}, version {self.version} (inputs: {', '.join(self.inputs)})"
        return [title, Table(["split", "rows", "hash"], sizes)]
