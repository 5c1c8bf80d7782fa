"""Texts as sets of character 5-grams, numbered exactly and in bulk."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import filterfalse, islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

GRAM = 5
BLOCK_CHARACTERS = 1 << 16
"""Small enough that a block's working arrays stay in the processor's cache."""

_END, _SPACE, _PUNCTUATION = 0, 1, 2
_ENDING = "\n" * GRAM


@dataclass(frozen=True)
class GramSets:
    """One set for each text. Text `i` has the known grams `grams[starts[i]:starts[i + 1]]`, rarest first."""

    grams: Array
    starts: Array
    sizes: Array
    """How many distinct grams each text has."""
    unknown: Array
    """How many of them the vocabulary lacks."""

    @property
    def lengths(self) -> Array:
        return self.starts[1:] - self.starts[:-1]

    @staticmethod
    def joined(parts: Sequence["GramSets"]) -> "GramSets":
        return GramSets(
            np.concatenate([part.grams for part in parts]),
            offsets(np.concatenate([part.lengths for part in parts])),
            np.concatenate([part.sizes for part in parts]),
            np.concatenate([part.unknown for part in parts]),
        )


def offsets(lengths: Array) -> Array:
    """Where each of several consecutive runs starts, and where the last one ends."""
    result = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=result[1:])
    return result


def ranges(starts: Array, lengths: Array) -> Array:
    """The concatenation of `arange(start, start + length)` for each pair."""
    edges = offsets(lengths)
    result = np.repeat(starts - edges[:-1], lengths)
    result += np.arange(len(result))
    return result


def batches(costs: Array, budget: int) -> Iterator[slice]:
    """Consecutive slices that cost at most `budget` each, or hold a single item."""
    edges = offsets(costs)
    start = 0
    while start < len(costs):
        stop = max(start + 1, int(edges.searchsorted(edges[start] + budget, "right")) - 1)
        yield slice(start, stop)
        start = stop


def run_starts(ordered: Array) -> Array:
    """A mask of the first item in each run of equal ones."""
    mask = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=mask[1:])
    return mask


class _Numbering:
    """A hash table from distinct 64-bit keys to their positions. Keys are compared, so a collision only costs time."""

    def __init__(self, keys: Array, level: int = 0) -> None:
        self.keys = keys
        bits = len(keys).bit_length() + 2
        self._shift = np.uint64(64 - bits)
        self._multiplier = np.uint64(pow(0x9E3779B97F4A7C15, level + 1, 1 << 64))
        slots, positions = self._slots(keys), np.arange(len(keys), dtype=np.int32)
        self._table = np.zeros(1 << bits, np.int32)
        self._table[slots] = positions
        self._displaced = np.flatnonzero(self._table[slots] != positions)
        self._contested = np.zeros(1 << bits, bool)
        self._contested[slots[self._displaced]] = True
        self._overflow = _Numbering(keys[self._displaced], level + 1) if len(self._displaced) else None

    def _slots(self, keys: Array) -> Array:
        slots = keys * self._multiplier
        slots >>= self._shift
        return slots.view(np.int64)

    def find(self, keys: Array) -> tuple[Array, Array]:
        """Each key's position, and the indices of the keys that have none."""
        slots = self._slots(keys)
        found = self._table.take(slots, mode="clip").astype(np.int64)
        missed = np.flatnonzero(self.keys.take(found, mode="clip") != keys)
        if self._overflow is None or not len(missed):
            return found, missed
        contested = self._contested.take(slots.take(missed))
        again = missed[contested]
        positions, absent = self._overflow.find(keys.take(again))
        found[again] = self._displaced.take(positions)
        return found, np.concatenate([missed[~contested], again.take(absent)])

    def extend(self, keys: Array) -> Array:
        """Each key's position. Unknown keys are numbered after the known ones, for this call only."""
        found, missed = self.find(keys)
        found[missed] = len(self.keys) + np.unique(keys[missed], return_inverse=True)[1]
        return found


class Vocabulary:
    """The grams of some texts, numbered from the rarest. Texts have single spaces as their only whitespace."""

    def __init__(self, texts: Sequence[str], others: Iterable[str]) -> None:
        """`others` are the further texts that `sets` will be asked about."""
        self._codes, self._base = _alphabet([texts, others])
        self._ascii_codes = bytes(self._codes[:128].tolist()).ljust(256)
        self._ascii_punctuation = bytes(point for point in range(128) if self._codes[point] == _PUNCTUATION)
        self._heads: _Numbering | None = None
        self._blocks = [texts[part] for part in batches(_widths(texts), BLOCK_CHARACTERS)]
        if self._base**GRAM >= 1 << 64:
            # Five characters of so large an alphabet overflow a key, so the first three are numbered on their own.
            heads = (self._windows(self._encode(block))[0] for block in self._blocks)
            self._heads = _Numbering(_count(heads)[0])
        keys, counts = _count(self._keys(block)[0] for block in self._blocks)
        self._numbering = _Numbering(keys[np.argsort(counts)])

    def __len__(self) -> int:
        return len(self._numbering.keys)

    def own_sets(self) -> Iterator[GramSets]:
        """The sets of the vocabulary's own texts, block by block."""
        return map(self.sets, self._blocks)

    def sets(self, texts: Sequence[str]) -> GramSets:
        keys, counts = self._keys(texts)
        span = len(self) + self._base**GRAM
        if (len(texts) << span.bit_length()) < 1 << 63:
            numbers, missed = self._numbering.find(keys)
            numbers[missed] = keys.view(np.int64)[missed] + len(self)
        else:
            numbers, span = self._numbering.extend(keys), len(self) + len(keys)
        # With its text's number in the high bits, one sort orders the grams of every text and brings repeats together.
        firsts = np.arange(len(texts) + 1) << span.bit_length()
        numbers |= np.repeat(firsts[:-1], counts)
        numbers.sort()
        numbers = numbers[run_starts(numbers)]
        edges = numbers.searchsorted(firsts)
        sizes = edges[1:] - edges[:-1]
        known = numbers.searchsorted(firsts[:-1] + len(self)) - edges[:-1]
        numbers &= (1 << span.bit_length()) - 1
        return GramSets(numbers[numbers < len(self)].astype(np.int32), offsets(known), sizes, sizes - known)

    def _encode(self, texts: Sequence[str]) -> Array:
        """The texts' character codes without punctuation, each text followed by five end marks."""
        text = _ENDING.join(texts) + _ENDING
        if text.isascii():
            codes: Array = np.frombuffer(text.encode().translate(self._ascii_codes, self._ascii_punctuation), np.uint8)
        else:
            codes = self._codes.take(_code_points(text), mode="clip")
            codes = codes[codes != _PUNCTUATION]
        stray = codes == _SPACE
        stray[1:] &= codes[:-1] <= _SPACE
        codes = codes[~stray]
        stray = codes == _SPACE
        stray[:-1] &= codes[1:] == _END
        return codes[~stray]

    def _windows(self, codes: Array) -> tuple[Array, Array]:
        """At each position, a key for the next three characters and one for the two after them."""
        wide: Array = codes.astype(np.uint32 if self._base**3 < 1 << 32 else np.uint64)
        pairs = wide[:-1] * self._base
        pairs += wide[1:]
        heads = pairs[:-3] * self._base
        heads += wide[2:-2]
        return heads.astype(np.uint64), pairs[3:]

    def _keys(self, texts: Sequence[str]) -> tuple[Array, Array]:
        """A key for each gram of each text, repeats included, and how many each text has."""
        codes = self._encode(texts)
        keys, tails = self._windows(codes)
        if self._heads is not None:
            keys = self._heads.extend(keys).view(np.uint64)
        keys *= np.uint64(self._base**2)
        keys += tails
        inside = codes != _END
        ends = np.flatnonzero(~inside)[::GRAM]
        starts = np.concatenate([[0], ends[:-1] + GRAM])
        whole = inside[: 1 - GRAM] & inside[GRAM - 1 :]
        # A text under five characters is one gram, filled up with end marks.
        whole[starts] = True
        return keys[whole], np.maximum(ends - starts - (GRAM - 1), 1)


def _widths(texts: Sequence[str]) -> Array:
    return np.fromiter(map(len, texts), np.int64, len(texts)) + GRAM


def _code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32)


def _alphabet(groups: Iterable[Iterable[str]]) -> tuple[Array, int]:
    """A table from each code point in use to a small code, and the number of codes."""
    points = set(range(128))
    for texts in groups:
        unusual = filterfalse(str.isascii, texts)
        while chunk := "".join(islice(unusual, 200)):
            codes = _code_points(chunk)
            points.update(np.flatnonzero(np.bincount(codes[codes >= 128])).tolist())
    letters = [point for point in sorted(points) if not unicodedata.category(chr(point)).startswith("P")]
    base = _PUNCTUATION + 1 + len(letters)
    codes = np.full(max(points) + 1, _PUNCTUATION, np.min_scalar_type(base))
    codes[letters] = np.arange(_PUNCTUATION + 1, base)
    codes[ord("\n")], codes[ord(" ")] = _END, _SPACE
    return codes, base


def _count(blocks: Iterator[Array]) -> tuple[Array, Array]:
    """The distinct keys of all blocks, and how often each occurs."""
    parts = []
    while group := list(islice(blocks, 32)):
        keys = np.concatenate(group)
        keys.sort()
        firsts = np.flatnonzero(run_starts(keys))
        parts.append((keys[firsts], np.diff(firsts, append=len(keys))))
    if len(parts) == 1:
        return parts[0]
    keys, positions = np.unique(np.concatenate([keys for keys, _ in parts]), return_inverse=True)
    return keys, np.bincount(positions, np.concatenate([counts for _, counts in parts]))
