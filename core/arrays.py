"""NumPy to Arrow and back.

`pyarrow.array` and `to_numpy` import pandas, which takes longer than a small run's whole work.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]
Columns = Mapping[str, "NDArray[Any] | pa.Array"]


def batch(columns: Columns) -> pa.RecordBatch:
    arrays = [each if isinstance(each, pa.Array) else numbers(each) for each in columns.values()]
    return pa.RecordBatch.from_arrays(arrays, list(columns))


def numbers(values: NDArray[Any]) -> pa.Array:
    """NaN becomes null."""
    present = _bitmap(~np.isnan(values)) if values.dtype.kind == "f" else None
    data = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [present, data])


def integers(array: pa.Array) -> Integers:
    """A column of whole numbers that holds no nulls."""
    size = array.type.byte_width
    kind = f"{'u' if pa.types.is_unsigned_integer(array.type) else 'i'}{size}"
    return np.frombuffer(array.buffers()[1], kind, len(array), array.offset * size)


def ranked(values: Integers) -> tuple[Integers, Integers]:
    """Each value's number among the distinct ones, and those. Faster than `numpy.unique`."""
    encoded = numbers(values).dictionary_encode()
    return integers(encoded.indices), integers(encoded.dictionary)


def share(part: NDArray[Any], whole: NDArray[Any], otherwise: float | NDArray[Any] = 0) -> Floats:
    """`part / whole`, and `otherwise` where the whole is not positive."""
    result = np.full(np.broadcast_shapes(np.shape(part), np.shape(whole)), otherwise, float)
    np.divide(part, whole, out=result, where=whole > 0)
    return result


def floats(array: pa.Array) -> Floats:
    """A column of doubles, with NaN for null."""
    values = np.frombuffer(array.buffers()[1], np.float64, len(array), array.offset * 8)
    return np.where(is_filled(array), values, np.nan) if array.null_count else values


def is_filled(array: pa.Array) -> Flags:
    if not array.null_count:
        return np.ones(len(array), bool)
    bits = np.unpackbits(np.frombuffer(array.buffers()[0], np.uint8), bitorder="little")
    return bits[array.offset : array.offset + len(array)].view(bool)


def texts(values: Sequence[str | None]) -> pa.Array:
    """Empty text becomes null."""
    encoded = [value.encode(errors="replace") if value else b"" for value in values]
    return blobs(encoded).view(pa.large_string())


def blobs(values: Sequence[bytes]) -> pa.Array:
    lengths = np.fromiter(map(len, values), np.int64, len(values))
    return packed(b"".join(values), lengths)


def packed(data: bytes, lengths: Integers) -> pa.Array:
    """Binary values that lie end to end in `data`. A length of 0 is null."""
    offsets = np.concatenate([[0], np.cumsum(lengths)]).astype(np.int64)
    buffers = [_bitmap(lengths > 0), pa.py_buffer(offsets), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.large_binary(), len(lengths), buffers)


def _bitmap(flags: Flags) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
