"""What an analysis hands back: a query over its session, and how to present it."""

from __future__ import annotations

from collections.abc import Iterator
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

    def batches(self, session: Session) -> Iterator[pa.RecordBatch]:
        """The rows, with their geometry if they have a place. There is always one batch."""
        (total,) = session.row(f"SELECT count(*) FROM ({self.query})")
        reader = session.batches(self.query)
        nothing = [pa.nulls(0, column.type) for column in reader.schema]
        done = 0
        for batch in (
            reader if total else [pa.RecordBatch.from_arrays(nothing, schema=reader.schema)]
        ):
            names = batch.schema.names
            if GEOMETRY not in names and {"lon", "lat"} <= set(names):
                points = point_wkb(arrays.floats(batch["lon"]), arrays.floats(batch["lat"]))
                yield pa.RecordBatch.from_arrays([*batch.columns, points], [*names, GEOMETRY])
            else:
                yield batch
            done += len(batch)
            session.feedback.progress(done / max(total, 1))
