"""Rows of text that Python has parsed, as Arrow batches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import pyarrow as pa

from .. import arrays
from .raw import Reason, numbered

BATCH_ROWS = 5_000


def batches_of(
    rows: Iterable[Sequence[str]], width: int, unparsed: Counter[Reason]
) -> Iterator[pa.RecordBatch]:
    """Rows of the wrong width are counted in `unparsed`, unless the difference is only blanks."""
    remaining = iter(rows)
    while chunk := list(islice(remaining, BATCH_ROWS)):
        filled = [row for row in chunk if "".join(row).strip()]
        whole = [row for row in filled if len(row) >= width and not "".join(row[width:]).strip()]
        unparsed[Reason.RAGGED] += len(filled) - len(whole)
        columns = [arrays.texts([row[place] for row in whole]) for place in range(width)]
        yield numbered(columns, range(width))
