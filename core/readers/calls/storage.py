"""Records shelved by a hash of the person, on disk once they would take too much memory."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

SHELVES = 256
BYTES_IN_MEMORY = 600_000_000

Columns = dict[str, NDArray[Any]]


def shelf_of(key: int) -> range:
    return range(key >> 56, (key >> 56) + 1)


@dataclass(frozen=True)
class _Delivery:
    ends: NDArray[np.int64]  # of each shelf's rows, after a leading 0
    held: Columns
    written: Mapping[str, int]  # or where each column starts in the file


class Shelves:
    def __init__(self, path: Path) -> None:
        self._path, self._writing = path, Lock()
        self._deliveries: list[_Delivery] = []
        self._types: dict[str, np.dtype[Any]] = {}
        self._bytes = 0

    def add(self, columns: Columns) -> None:
        """`person` is a 64-bit hash. A column that only some deliveries have is 0 in the others."""
        shelf = columns["person"].view(np.uint8)[7::8].copy()
        order = np.argsort(shelf, kind="stable")
        ends = np.searchsorted(shelf.take(order), np.arange(SHELVES, dtype=np.uint8), "right")
        ordered = {name: column.take(order) for name, column in columns.items()}
        written = {}
        with self._writing:
            self._types |= {name: column.dtype for name, column in ordered.items()}
            self._bytes += sum(column.nbytes for column in ordered.values())
            with self._path.open("ab") as file:
                while ordered and self._bytes > BYTES_IN_MEMORY:
                    name, column = ordered.popitem()
                    written[name] = file.tell()
                    file.write(column.data)
            self._deliveries.append(_Delivery(np.r_[0, ends], ordered, written))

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
                for name, column in delivery.held.items():
                    columns[name][done : done + end - start] = column[start:end]
                for name, offset in delivery.written.items():
                    file.seek(offset + start * columns[name].itemsize)
                    file.readinto(columns[name][done : done + end - start].data)
                done += end - start
        return columns
