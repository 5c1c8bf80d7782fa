"""`fold` for a whole column at once."""

from collections.abc import Sequence
from typing import Any

from tracking.core.folding import Match, fold

_CHUNK = 1000
_FEW = 50


def fold_column(values: Sequence[Any], match: Match) -> list[str]:
    """The same as folding each value, and several times as fast on long columns of ordinary text."""
    folded: list[str] = []
    for start in range(0, len(values), _CHUNK):
        chunk = values[start : start + _CHUNK]
        if match == "folded" and len(chunk) > _FEW and set(map(type, chunk)) == {str}:
            folded += _fold_texts(chunk)
        else:
            folded += [fold(value, match) for value in chunk]
    return folded


def _fold_texts(texts: Sequence[str]) -> list[str]:
    """Printable ASCII with single spaces only needs lower case, so `fold` is called on the other texts alone."""
    import numpy as np

    codes = np.frombuffer(" ".join(["", *texts, ""]).encode("ascii", "replace"), np.uint8)
    ends = np.cumsum(np.fromiter(map(len, texts), np.int64, len(texts)) + 1)
    unusual = ~np.fromiter(map(str.isascii, texts), bool, len(texts))
    spaces = codes == ord(" ")
    unusual[ends.searchsorted(np.flatnonzero((spaces[:-1] & spaces[1:]) | (codes[1:] < ord(" "))), "right")] = True
    unusual |= (codes[ends - 1] == ord("0")) & (codes[ends - 2] == ord("."))
    folded = list(map(str.lower, texts))
    for index in np.flatnonzero(unusual).tolist():
        folded[index] = fold(texts[index])
    return folded
