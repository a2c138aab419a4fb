"""From coordinates, place boxes and geometries to longitude, latitude and a precision."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np
import pyarrow as pa

from .. import arrays
from ..crs import WGS84, project
from ..errors import CrossingsError
from ..geometry import KM_PER_DEGREE, boxes
from ..results import GEOMETRY
from .raw import Progress, RawTable, Reason, numbered
from .scan import Scan

FROM_GEOMETRY = ("geometry:lon", "geometry:lat", "geometry:radius_km")
ANTARCTIC = -60


def with_centres(table: RawTable) -> RawTable:
    """Add the columns FROM_GEOMETRY to a layer: the middle of each geometry, and its reach."""
    if table.crs is None:
        return table
    own = len(table.columns)
    shapes = table.columns.index(GEOMETRY)
    to_degrees = partial(project, source=table.crs or WGS84, target=WGS84)

    def read(places: Sequence[int], progress: Progress) -> Iterator[pa.RecordBatch]:
        for batch in table.read(sorted({*(p for p in places if p < own), shapes}), progress):
            west, south, east, north = boxes(batch[f"f{shapes}"])
            lon, lat = to_degrees((west + east) / 2, (south + north) / 2)
            reach = np.zeros(len(batch))
            if (east > west).any() or (north > south).any():
                corner_lon, corner_lat = to_degrees(east, north)
                reach = np.hypot((corner_lon - lon) * np.cos(np.radians(lat)), corner_lat - lat)
            added = [arrays.numbers(each) for each in (lon, lat, reach * KM_PER_DEGREE)]
            columns = [added[p - own] if p >= own else batch[f"f{p}"] for p in places]
            yield numbered(columns, places)

    return replace(table, columns=(*table.columns, *FROM_GEOMETRY), read=read)


def parsed(query: str) -> str:
    """Replace the roles `lon`, `lat`, `box` and `precision_km` by a checked position.

    A box is a list of longitude, latitude pairs. It counts where there are no coordinates: its
    middle is the position, and half its diagonal the precision. 0, 0 is no position.
    """
    return f"""
    WITH numeric AS (
        SELECT *, longitude(lon) AS x, latitude(lat) AS y, numbers_in(box) AS corners
        FROM ({query})
    ), judged AS (
        SELECT *, abs(x) + abs(y) BETWEEN 1e-9 AND 1e300 AS is_point,
            corners[1] AS x1, corners[2] AS y1,
            CASE WHEN len(corners) > 4 THEN corners[5] ELSE corners[3] END AS x2,
            CASE WHEN len(corners) > 4 THEN corners[6] ELSE corners[4] END AS y2
        FROM numeric
    ), measured AS (
        SELECT *, CASE WHEN is_point THEN NULL WHEN x1 - x2 > 180 THEN x2 + 360 - x1
                ELSE x2 - x1 END AS width,
            CASE WHEN is_point THEN false ELSE x IS NULL AND NOT means_nothing(lon::VARCHAR)
                OR y IS NULL AND NOT means_nothing(lat::VARCHAR) END AS is_unreadable
        FROM judged
    ), placed AS (
        SELECT * REPLACE (
            CASE WHEN is_point THEN x WHEN x1 + width / 2 > 180 THEN x1 + width / 2 - 360
                ELSE x1 + width / 2 END AS lon,
            CASE WHEN is_point THEN y ELSE (y1 + y2) / 2 END AS lat,
            CASE WHEN is_point THEN coalesce(abs(precision_km), 0)
                ELSE round({KM_PER_DEGREE} / 2 * sqrt(
                    (width * cos(radians(least(abs(y1 + y2) / 2, 90)))) ** 2 + (y2 - y1) ** 2), 3)
                END AS precision_km)
        FROM measured
    )
    SELECT * EXCLUDE (box, x, y, corners, is_point, is_unreadable, x1, y1, x2, y2, width) REPLACE (
        CASE WHEN problem IS NULL AND (is_unreadable OR abs(lon) > 180 OR abs(lat) > 90)
            THEN {Reason.BAD_POSITION.sql} ELSE problem END AS problem)
    FROM placed"""


def check(scan: Scan, columns_were_chosen: bool = False) -> None:
    """Stop where a file's positions are wrong as a whole, since the rest would be wrong too."""
    southmost = -90 if columns_were_chosen else ANTARCTIC
    for file, placed, swappable, far_east_or_west, huge in scan.session.rows(f"""
        SELECT file, count(*),
            count_if(abs(lon) <= 90 AND abs(lat) <= 180 AND NOT lat BETWEEN {southmost} AND 90),
            count_if(abs(lon) BETWEEN 90 AND 180), count_if(greatest(abs(lon), abs(lat)) > 180)
        FROM {scan.name} WHERE lat IS NOT NULL AND lon IS NOT NULL GROUP BY file ORDER BY file"""):
        name = scan.tables[file].name
        many = swappable >= max(10, placed / 20) and not far_east_or_west
        if many or swappable > placed / 2:
            raise CrossingsError(
                f"Latitude and longitude look swapped in {name}: {swappable:,} of {placed:,} "
                "latitudes are beyond 90° or in Antarctica.",
                "Swap the two column names, or choose the columns in the import tool "
                "(LAT_COLUMN and LON_COLUMN).",
            )
        if huge > placed / 2:
            raise CrossingsError(
                f"The coordinates in {name} are not degrees of latitude and longitude.",
                "If they are metres, load the file as a layer, set its CRS, and choose the layer.",
            )
