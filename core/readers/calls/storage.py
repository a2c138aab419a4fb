"""Records on disk, shelved by a hash of the person, so that any number of them fit in memory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

SHELVES = 256

Columns = dict[str, NDArray[Any]]


def shelf_of(key: int) -> range:
    return range(key >> 56, (key >> 56) + 1)


@dataclass(frozen=True)
class _Delivery:
    ends: NDArray[np.int64]  # of each shelf's rows, after a leading 0
    starts: Mapping[str, int]  # of each column in the file, in bytes


class Shelves:
    def __init__(self, path: Path) -> None:
        self._path, self._writing = path, Lock()
        self._deliveries: list[_Delivery] = []
        self._types: dict[str, np.dtype[Any]] = {}

    def add(self, columns: Columns) -> None:
        """`person` is a 64-bit hash. A column that only some deliveries have is 0 in the others."""
        shelf = columns["person"].view(np.uint8)[7::8].copy()
        order = np.argsort(shelf, kind="stable")
        ends = np.searchsorted(shelf.take(order), np.arange(SHELVES, dtype=np.uint8), "right")
        ordered = {name: column.take(order) for name, column in columns.items()}
        with self._writing, self._path.open("ab") as file:
            starts = {}
            for name, column in ordered.items():
                starts[name], self._types[name] = file.tell(), column.dtype
                file.write(column.data)
            self._deliveries.append(_Delivery(np.r_[0, ends], starts))

    def ranges(self, rows: int) -> list[range]:
        """Runs of shelves that hold about this many rows each."""
        ends = np.sum([delivery.ends for delivery in self._deliveries], axis=0)
        firsts = np.flatnonzero(np.diff(ends[:-1] // rows, prepend=-1)).tolist()
        runs = map(range, firsts, [*firsts[1:], SHELVES])
        return [run for run in runs if ends[run.stop] > ends[run.start]]

    def take(self, shelves: range) -> Columns:
        spans = [(each.ends[shelves.start], each.ends[shelves.stop]) for each in self._deliveries]
        size = sum(end - start for start, end in spans)
        columns = {name: np.zeros(size, kind) for name, kind in self._types.items()}
        with self._path.open("rb", buffering=0) as file:
            done = 0
            for delivery, (start, end) in zip(self._deliveries, spans, strict=True):
                for name, offset in delivery.starts.items():
                    file.seek(offset + start * columns[name].itemsize)
                    file.readinto(columns[name][done : done + end - start].data)
                done += end - start
        return columns
