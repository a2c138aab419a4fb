"""Numbering the distinct places, hours or people of a stream, so that each is cleaned only once."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from threading import Lock

import numpy as np
import pyarrow as pa

from ... import arrays
from ...arrays import Integers
from ...session import Session


class Distinct:
    def __init__(self, *columns: str) -> None:
        self._columns = columns
        self._keys: Integers = np.empty(0, np.uint64)  # sorted
        self._numbers: Integers = np.empty(0, np.int32)
        self._values: list[pa.RecordBatch] = []
        self._in_use = Lock()

    def __len__(self) -> int:
        return len(self._keys)

    def number(self, keys: Integers, values: Mapping[str, pa.Array]) -> Integers:
        """Each row's number, from 1. `keys` are the hashes of `values`, which may lack columns."""
        local, distinct = arrays.ranked(keys)
        with self._in_use:
            places = np.searchsorted(self._keys, distinct)
            is_new = places == len(self._keys)
            is_new[~is_new] = self._keys[places[~is_new]] != distinct[~is_new]
            if is_new.any():
                row_of = np.empty(len(distinct), np.int64)
                row_of[local] = np.arange(len(local))
                new = np.flatnonzero(is_new)[np.argsort(distinct[is_new])]
                self._add(distinct[new], places[new], values, row_of[new])
                places = np.searchsorted(self._keys, distinct)
            numbers = self._numbers[places]
        return numbers.take(local)

    def store(self, session: Session, name: str) -> None:
        """Make a table with the columns `number`, `key` and the values as text."""
        nothing = self._batch(self._keys[:0], self._numbers[:0], {})
        session.consume(f"CREATE TABLE {name} AS FROM batches", [nothing, *self._values])
        self._values.clear()

    def _add(
        self, keys: Integers, places: Integers, values: Mapping[str, pa.Array], rows: Integers
    ) -> None:
        numbers = np.arange(len(self) + 1, len(self) + 1 + len(keys), dtype=np.int32)
        self._keys = np.insert(self._keys, places, keys)
        self._numbers = np.insert(self._numbers, places, numbers)
        wanted = values.keys() & self._columns
        taken = {name: values[name].take(arrays.numbers(rows)) for name in wanted}
        self._values.append(self._batch(keys, numbers, taken))

    def _batch(
        self, keys: Integers, numbers: Integers, values: Mapping[str, pa.Array]
    ) -> pa.RecordBatch:
        texts: Sequence[pa.Array] = [
            values.get(name, pa.nulls(len(keys))).cast(pa.large_string()) for name in self._columns
        ]
        named = dict(zip(self._columns, texts, strict=True))
        return arrays.batch({"number": numbers, "key": keys, **named})
