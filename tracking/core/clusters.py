"""Reduce rows to independent draws: one per group, or one per row where there are no groups."""

from collections.abc import Hashable, Sequence

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]


def group_codes(groups: Sequence[Hashable] | None, rows: int) -> NDArray[np.intp]:
    """Number each row's group from 0, in order of first appearance."""
    if groups is None:
        return np.arange(rows)
    if len(groups) != rows:
        raise ValueError(f"Got {len(groups)} group labels for {rows} rows. Pass one label per row.")
    codes: dict[Hashable, int] = {}
    return np.array([codes.setdefault(label, len(codes)) for label in groups], dtype=np.intp)


def group_totals(values: Floats, groups: Sequence[Hashable] | None) -> tuple[Floats, Floats]:
    """The sum and the size of each group."""
    codes = group_codes(groups, len(values))
    # Adding in order of value keeps even the rounding independent of the order of the rows.
    order = np.argsort(values)
    return np.bincount(codes[order], values[order]).astype(np.float64), np.bincount(codes).astype(np.float64)
