"""What an analysis hands back: a query over its session, and how to present it."""

from __future__ import annotations

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pyarrow as pa

from . import arrays
from .about import About
from .crs import WGS84
from .geometry import point_wkb
from .session import Session

GEOMETRY = "geometry"


@dataclass(frozen=True)
class Result:
    about: About
    query: str  # shapes are WKB in a column `geometry`; without it, `lon` and `lat` make points
    crs: str = WGS84  # empty if unknown
    geometry_type: str = "Point"

    def count(self, session: Session) -> int:
        return int(session.row(f"SELECT count(*) FROM ({self.query})")[0])

    def batches(self, session: Session) -> Iterator[pa.RecordBatch]:
        """The rows, with their geometry if they have a place. There is always one batch.

        Each batch is made while the caller writes the one before it.
        """
        total, reader, done = self.count(session), session.batches(self.query), 0
        nothing = [pa.nulls(0, column.type) for column in reader.schema]
        empty = pa.RecordBatch.from_arrays(nothing, schema=reader.schema)
        remaining = map(_with_points, reader if total else [empty])
        with ThreadPoolExecutor(1) as ahead:
            coming = ahead.submit(next, remaining, None)
            while (batch := coming.result()) is not None:
                coming = ahead.submit(next, remaining, None)
                yield batch
                done += len(batch)
                session.feedback.progress(done / max(total, 1))


def _with_points(batch: pa.RecordBatch) -> pa.RecordBatch:
    names = batch.schema.names
    if GEOMETRY in names or not {"lon", "lat"} <= set(names):
        return batch
    points = point_wkb(arrays.floats(batch["lon"]), arrays.floats(batch["lat"]))
    return pa.RecordBatch.from_arrays([*batch.columns, points], [*names, GEOMETRY])
