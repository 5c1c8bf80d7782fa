"""Source rows streamed in blocks past an index of the target rows."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tracking.core.gram_index import GramIndex
from tracking.core.grams import BLOCK_CHARACTERS, GRAM, Array, GramSets, batches

Columns = Sequence[Sequence[str]]
"""One sequence of texts for each field."""

_VISITS = 1 << 17


def join(
    source: Columns, target: Columns, threshold: float, limit: int | None, progress: bool
) -> Iterator[tuple[int, int, float]]:
    """Each source row and target row that are similar in every field, with the lowest of their similarities.

    With a `limit`, a target row leaves the search once it has that many partners, so that rows which are all alike
    cost linear time.
    """
    count = len(source[0])
    search = _Search([GramIndex(*texts, threshold) for texts in zip(target, source, strict=True)], threshold)
    room = np.full(len(target[0]), count if limit is None else limit)
    # A flipped template can make a source text as large as a target text.
    width = GRAM + max(sum(map(len, texts)) / len(texts) for texts in (*source, *target))
    step = min(count, int(count * width / BLOCK_CHARACTERS) + 1)
    blocks: Iterable[int] = range(step)
    if progress:
        from tqdm import tqdm

        blocks = tqdm(blocks, "Near rows", delay=1, leave=False, bar_format="{l_bar}{bar}| {elapsed}<{remaining}")
    for first in blocks:
        # Every block samples the whole source, so targets find partners early even in a sorted file.
        for sources, targets, scores in search.block([texts[first::step] for texts in source], room):
            yield from zip((first + sources * step).tolist(), targets.tolist(), scores.tolist(), strict=True)
        if room.max() <= 0:
            return


class _Search:
    def __init__(self, indexes: Sequence[GramIndex], threshold: float) -> None:
        self._indexes = indexes
        self._threshold = threshold
        self._wasted = 0.0

    def block(self, texts: Columns, room: Array) -> Iterator[tuple[Array, Array, Array]]:
        """The block's pairs, which are counted against each target's `room`."""
        sets = [index.sets(column) for index, column in zip(self._indexes, texts, strict=True)]
        pending = np.ones(len(texts[0]), bool)
        while True:
            for index, sources, targets, visits in self._candidates(sets, pending):
                wanted = room[targets] > 0
                if len(targets):
                    self._wasted += visits * (1 - wanted.mean())
                    pairs = self._verify(sets, sources[wanted], targets[wanted])
                    np.subtract.at(room, pairs[1], 1)
                    yield pairs
                # Pruning takes a pass over the index, so it waits until finished targets have cost as much.
                if self._wasted > len(index):
                    break
            else:
                return
            if room.max() <= 0:
                return
            self._wasted = 0
            for index in self._indexes:
                index.keep(room > 0)

    def _candidates(self, sets: Sequence[GramSets], pending: Array) -> Iterator[tuple[GramIndex, Array, Array, int]]:
        probes = [index.probe(one) for index, one in zip(self._indexes, sets, strict=True)]
        # Every field must be near, so each row searches by whichever field is cheapest for it.
        cheapest = np.argmin([probe.costs for probe in probes], axis=0)
        for number, (index, probe) in enumerate(zip(self._indexes, probes, strict=True)):
            rows = np.flatnonzero(pending & (cheapest == number) & (probe.costs >= probe.least))
            for part in batches(probe.costs[rows], _VISITS):
                pending[rows[part]] = False
                yield index, *index.candidates(probe, rows[part]), int(probe.costs[rows[part]].sum())

    def _verify(self, sets: Sequence[GramSets], sources: Array, targets: Array) -> tuple[Array, Array, Array]:
        scores = np.ones(len(sources))
        for index, one in zip(self._indexes, sets, strict=True):
            scores = np.minimum(scores, index.similarities(one, sources, targets))
            near = scores >= self._threshold
            sources, targets, scores = sources[near], targets[near], scores[near]
        return sources, targets, scores
