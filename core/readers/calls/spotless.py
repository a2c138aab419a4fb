"""Noticing records that need no cleaning, as most of an operator's are, to save the time."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ...arrays import Flags, Integers
from ..scan import Plan

_LAYOUTS = {"person", "time", "plain", "cell"}, {"person", "time", "plain", "region"}


def are_spotless(plan: Plan, batches: Sequence[pa.RecordBatch]) -> bool:
    """Whether every row has a plain time and an id that cleaning would keep, and is one line."""
    if not plan.cells.table.is_text or set(plan.roles) not in _LAYOUTS:
        return False
    if plan.column_of("person") is None:
        return False
    texts = [f"f{place}" for place in range(len(plan.cells.table.columns))]
    return all(
        not batch["plain"].null_count
        and _are_bare(batch[plan.place_of("person")])
        and not any((_bytes(batch[name])[0] == ord("\n")).any() for name in texts)
        for batch in batches
    )


def _are_bare(ids: pa.Array) -> bool:
    """Hexadecimal, or letters and digits that end in a digit: never a word such as withheld."""
    if ids.null_count:
        return False
    data, ends = _bytes(ids)
    is_digit = _within(data, "0", "9")
    if is_digit.all() or (is_digit | _within(data | 32, "a", "f")).all():
        return True
    is_plain = is_digit | _within(data | 32, "a", "z") | (data == ord("_")) | (data == ord("-"))
    return bool(is_plain.all() and is_digit[ends - 1].all())


def has_capitals(ids: pa.Array) -> bool:
    return bool(_within(_bytes(ids)[0], "A", "Z").any())


def _within(data: Integers, first: str, last: str) -> Flags:
    return (data >= ord(first)) & (data <= ord(last))


def _bytes(texts: pa.Array) -> tuple[Integers, Integers]:
    """Those of all the cells, and where each cell ends among them."""
    _, offsets, data = texts.buffers()
    ends = np.frombuffer(offsets, np.int64, len(texts) + 1, texts.offset * 8)
    return np.frombuffer(data or b"", np.uint8)[ends[0] : ends[-1]], ends[1:] - ends[0]
