"""Sorting and grouping rows that are held as columns of whole numbers."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .arrays import Flags, Floats, Integers


def sort_rows(*columns: NDArray[Any]) -> list[Integers]:
    """Sort by the first column, then the second, and so on. Values must fit in 32 bits.

    Rows that fit into one 64-bit number are packed, which sorts ten times as fast.
    """
    size = len(columns[0])
    lows = [int(column.min()) if size else 0 for column in columns]
    widths = [
        (int(column.max()) - low).bit_length() if size else 0
        for column, low in zip(columns, lows, strict=True)
    ]
    if sum(widths) > 62:
        order = np.lexsort(columns[::-1])
        return [column[order].astype(np.int32) for column in columns]
    keys, base = np.zeros(size, np.int64), 0
    for column, low, width in zip(columns, lows, widths, strict=True):
        if width:
            keys <<= width
            keys += column
            base = (base << width) + low
    keys -= np.uint64(base % 2**64).astype(np.int64)
    keys.sort()
    unpacked: list[Integers] = []
    for low, width in zip(lows[::-1], widths[::-1], strict=True):
        if not width:
            unpacked.append(np.full(size, low, np.int32))
            continue
        values = keys.astype(np.int32)
        values &= np.uint32(2**width - 1).astype(np.int32)
        values += low
        keys >>= width
        unpacked.append(values)
    return unpacked[::-1]


def pair_key(first: Integers, second: Integers) -> Integers:
    """One number for each pair of 32-bit numbers."""
    return (first.astype(np.int64) << 32) + second


def is_first(*columns: NDArray[Any]) -> Flags:
    """Whether each row differs from the one before it."""
    differs = np.zeros(len(columns[0]), bool)
    differs[:1] = True
    for column in columns:
        differs[1:] |= column[1:] != column[:-1]
    return differs


def runs(*columns: NDArray[Any]) -> tuple[Integers, Integers]:
    """The first and the last row of each run of equal rows."""
    firsts = np.flatnonzero(is_first(*columns))
    return firsts, np.r_[firsts[1:], len(columns[0])][: len(firsts)] - 1


def tally(*columns: NDArray[Any], weights: Integers | None = None) -> list[Integers]:
    """The distinct rows in order, and last how often each occurs, or its total weight."""
    ordered = sort_rows(*columns) if weights is None else sort_rows(*columns, weights)
    firsts, lasts = runs(*ordered[: len(columns)])
    totals = lasts - firsts + 1 if weights is None else sums(ordered[-1], firsts)
    return [*(column[firsts] for column in ordered[: len(columns)]), totals]


def sums(values: Integers, firsts: Integers) -> Integers:
    """Of each run, where the runs cover all the values."""
    totals: Integers = np.add.reduceat(values, firsts, dtype=np.int64)
    return totals


def most_frequent(*columns: NDArray[Any], weights: Integers | None = None) -> list[Integers]:
    """The last column's commonest value for each distinct row of the others; ties go low."""
    *groups, values, totals = tally(*columns, weights=weights)
    *groups, _, values = sort_rows(*groups, -totals, values)
    top = is_first(*groups)
    return [column[top] for column in (*groups, values)]


def spread(sizes: Integers) -> tuple[Integers, Integers]:
    """For groups of these sizes laid end to end: each item's group, and its place in it."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    return group, np.arange(len(group)) - (np.cumsum(sizes) - sizes)[group]


def is_local_minimum(values: Floats, group: Integers) -> Flags:
    """Whether each value is below its neighbours in the group. Of two equal ones, the first is."""
    apart = group[1:] != group[:-1]
    result = np.isfinite(values)
    result[1:] &= apart | (values[1:] < values[:-1])
    result[:-1] &= apart | (values[:-1] <= values[1:])
    return result
