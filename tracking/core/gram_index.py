"""An index of one field of the target rows, which finds every text that could be near a given one.

Jaccard similarity is at least t exactly when two sets differ in at most c(|A| + |B|) grams, where c = (1-t)/(1+t).
That is: they overlap in at least w(A) + w(B) grams, where a set's weight w is half of its length less c|A|.

With grams ordered from the rarest, sets that overlap so far must share k grams among the first few of each (the
prefix filter of Bayardo et al., extended as by Wang, Li and Feng). So only those prefixes are indexed and probed.

A template would fill the prefixes with grams that every text has. So the grams that most texts have are flipped: a
set holds one when its text lacks it. That leaves every difference, and the rule above, as it was. Weights can then be
negative, and texts whose weights sum to zero or less are near without any overlap.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tracking.core.grams import Array, GramSets, Vocabulary, batches, offsets, ranges, run_starts

_MARGIN = 1e-6
"""Keeps rounding on the safe side in the filters. The last check is on whole counts."""
_TEMPLATE_SHARE = 0.2
_SHORT_LIST = 8
_CROWDED = 20_000
_MIDDLE = 1 << 31


@dataclass(frozen=True)
class Probe:
    """Source texts, and the stretches of the index that each must visit."""

    sets: GramSets
    weights: Array
    least: Array
    """The fewest prefix grams that each text shares with any text near it."""
    edges: Array
    """Text `i` visits the stretches from `edges[i]` up to `edges[i + 1]`."""
    starts: Array
    lengths: Array
    costs: Array


class GramIndex:
    def __init__(self, texts: Sequence[str], others: Iterable[str], threshold: float) -> None:
        self._threshold = threshold
        self._vocabulary = Vocabulary(texts, others)
        parts = list(self._vocabulary.own_sets())
        holders = np.zeros(len(self._vocabulary), np.int64)
        for part in parts:
            np.add.at(holders, part.grams, 1)
        self._template = np.flatnonzero(holders * 2 > len(texts))
        if holders[self._template].sum() < _TEMPLATE_SHARE * holders.sum():
            self._template = self._template[:0]
        else:
            self._template_places = np.full(len(holders), -1, np.int32)
            self._template_places[self._template] = np.arange(len(self._template))
            parts = [self._flip(part) for part in parts]
        self._sets = GramSets.joined(parts)
        del parts
        self._lengths = self._sets.lengths
        self._weights = self._weigh(self._sets)
        self._shared = _shared(self._sets.sizes)
        self._row_bits = len(texts).bit_length()
        self._build()

    def sets(self, texts: Sequence[str]) -> GramSets:
        sets = self._vocabulary.sets(texts)
        return self._flip(sets) if len(self._template) else sets

    def _flip(self, sets: GramSets) -> GramSets:
        count = len(sets.sizes)
        rows = np.repeat(np.arange(count), sets.lengths)
        places = self._template_places.take(sets.grams)
        # The last column takes the grams outside the template.
        lacking = np.ones((count, len(self._template) + 1), bool)
        lacking[rows, places] = False
        lacking_rows, lacking_places = np.nonzero(lacking[:, :-1])
        own = places < 0
        keys = np.concatenate([rows[own] << 32 | sets.grams[own], lacking_rows << 32 | self._template[lacking_places]])
        keys.sort()
        return GramSets(keys.astype(np.int32), keys.searchsorted(np.arange(count + 1) << 32), sets.sizes, sets.unknown)

    def _weigh(self, sets: GramSets) -> Array:
        spare = (1 - self._threshold) / (1 + self._threshold)
        return (sets.lengths + sets.unknown - spare * sets.sizes) / 2 - _MARGIN

    def _least_overlap(self, sets: GramSets) -> Array:
        """A lower bound on each set's overlap with any set near it."""
        if len(self._template):
            return sets.lengths + sets.unknown - (1 / self._threshold - 1) * sets.sizes - _MARGIN
        return self._threshold * sets.sizes - _MARGIN

    def _build(self) -> None:
        sets, everyone = self._sets, np.arange(len(self._lengths), dtype=np.int32)
        prefixes = _prefixes(self._lengths, np.ceil(self._least_overlap(sets)), self._shared)
        places = ranges(sets.starts[:-1], prefixes)
        keys = sets.grams.take(places).astype(np.int64) << 32
        # A gram's list is sorted by the heaviest source text for which the gram is still within the prefix.
        heaviest = np.ceil(self._lengths - self._weights).astype(np.int64) + self._shared - 1
        places += np.repeat(_MIDDLE - heaviest - sets.starts[:-1], prefixes)
        keys |= places
        rows = np.repeat(everyone, prefixes)
        if len(self._template):
            # One more gram, which every text has, lists the pairs that need no overlap.
            free = (len(self._vocabulary) << 32) + _MIDDLE - np.ceil(-self._weights).astype(np.int64)
            keys, rows = np.concatenate([keys, free]), np.concatenate([rows, everyone])
        order = np.argsort(keys)
        self._store(keys.take(order), rows.take(order), self._weights.min())

    def _store(self, keys: Array, rows: Array, lightest: float) -> None:
        self._keys, self._rows, self._lightest = keys, rows, lightest
        self._list_lengths = np.bincount(keys >> 32, minlength=len(self._vocabulary) + 1)
        self._list_starts = offsets(self._list_lengths)

    def __len__(self) -> int:
        return len(self._keys) + len(self._vocabulary)

    def keep(self, wanted: Array) -> None:
        """Take the targets that aren't `wanted` out of the index."""
        kept = wanted.take(self._rows)
        self._store(self._keys[kept], self._rows[kept], self._weights[wanted].min())

    def probe(self, sets: GramSets) -> Probe:
        weights, lengths = self._weigh(sets), sets.lengths
        needed = np.ceil(np.maximum(self._least_overlap(sets), weights + self._lightest))
        prefixes = _prefixes(lengths, needed, _shared(sets.sizes))
        grams = sets.grams.take(ranges(sets.starts[:-1], prefixes)).astype(np.int64)
        if len(self._template):
            free = np.flatnonzero(needed <= 0)
            grams = np.insert(grams, offsets(prefixes)[free], len(self._vocabulary))
            prefixes[free] += 1
        starts, counts = self._list_starts.take(grams), self._list_lengths.take(grams)
        long = np.flatnonzero(counts > _SHORT_LIST)
        limits = np.repeat(_MIDDLE - np.ceil(weights).astype(np.int64), prefixes).take(long)
        counts[long] = self._keys.searchsorted(grams.take(long) << 32 | limits, "right") - starts.take(long)
        edges = offsets(prefixes)
        least = np.minimum(needed, _shared(self._threshold * sets.sizes - _MARGIN)).astype(np.int64)
        return Probe(sets, weights, least, edges, starts, counts, np.diff(offsets(counts).take(edges)))

    def candidates(self, probe: Probe, rows: Array) -> tuple[Array, Array]:
        """The pairs of one of `rows` and a target that the filters can't rule out."""
        crowded = probe.costs[rows].mean() > max(_CROWDED, len(self._lengths) / 2)
        sources, targets, counts = (self._tally_each if crowded else self._tally_together)(probe, rows)
        needed = np.ceil(probe.weights[sources] + self._weights[targets])
        shared = np.minimum(_shared(probe.sets.sizes[sources]), self._shared[targets])
        possible = needed <= np.minimum(probe.sets.lengths[sources], self._lengths[targets])
        possible &= counts >= np.minimum(needed, shared)
        return sources[possible], targets[possible]

    def _tally_together(self, probe: Probe, rows: Array) -> tuple[Array, Array, Array]:
        """The pairs that share enough prefix grams, and how many they share."""
        stretches = ranges(probe.edges[rows], probe.edges[rows + 1] - probe.edges[rows])
        kind: type = np.int32 if len(rows) << self._row_bits < _MIDDLE else np.int64
        pairs: Array = np.repeat(np.arange(len(rows), dtype=kind) << self._row_bits, probe.costs[rows])
        pairs |= self._rows.take(ranges(probe.starts.take(stretches), probe.lengths.take(stretches)))
        pairs.sort()
        firsts = np.flatnonzero(run_starts(pairs))
        counts, pairs = np.diff(firsts, append=len(pairs)), pairs.take(firsts)
        enough = np.flatnonzero(counts >= probe.least[rows].take(pairs >> self._row_bits))
        counts, pairs = counts.take(enough), pairs.take(enough)
        return rows.take(pairs >> self._row_bits), pairs & ((1 << self._row_bits) - 1), counts

    def _tally_each(self, probe: Probe, rows: Array) -> tuple[Array, Array, Array]:
        """The same without sorting, which is quicker where each row meets most of the targets."""
        parts = []
        for row in rows.tolist():
            own = slice(probe.edges[row], probe.edges[row + 1])
            stretches = zip(probe.starts[own].tolist(), probe.lengths[own].tolist(), strict=True)
            met = [self._rows[start : start + length] for start, length in stretches]
            counts = np.bincount(np.concatenate([self._rows[:0], *met], dtype=np.intp))
            targets = np.flatnonzero(counts >= max(probe.least[row], 1))
            parts.append((np.full(len(targets), row), targets, counts.take(targets)))
        sources, targets, counts = map(np.concatenate, zip(*parts, strict=True))
        return sources, targets, counts

    def similarities(self, sets: GramSets, sources: Array, targets: Array) -> Array:
        """The Jaccard similarity of each pair."""
        ours, theirs = self._lengths[targets], sets.lengths[sources]
        overlaps = np.empty(len(sources), np.int64)
        bits = len(self._vocabulary).bit_length()
        for part in batches(ours + theirs + 1, 1 << 16):
            count = part.stop - part.start
            firsts = np.arange(count + 1, dtype=np.int32 if count << bits < _MIDDLE else np.int64) << bits
            keys = np.concatenate(
                [
                    np.repeat(firsts[:-1], lengths) | side.grams.take(ranges(side.starts[rows], lengths))
                    for side, rows, lengths in (
                        (self._sets, targets[part], ours[part]),
                        (sets, sources[part], theirs[part]),
                    )
                ]
            )
            keys.sort()
            overlaps[part] = np.diff(np.flatnonzero(keys[1:] == keys[:-1]).searchsorted(keys.searchsorted(firsts)))
        different = ours + theirs + sets.unknown[sources] - 2 * overlaps
        total = sets.sizes[sources] + self._sets.sizes[targets]
        return (total - different) / (total + different)


def _shared(sizes: Array) -> Array:
    """k: how many prefix grams a pair must share. One rare word gives several, so longer texts ask for more."""
    return (4 + sizes * 0.06).astype(np.int64)


def _prefixes(lengths: Array, overlaps: Array, shared: Array) -> Array:
    return np.where(overlaps > lengths, 0, np.minimum(lengths, lengths - overlaps + shared)).astype(np.int64)
