"""Coordinates and well-known binary (WKB), in bulk."""

from __future__ import annotations

from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from numpy.typing import NDArray

from . import arrays
from .arrays import Floats
from .crs import project

EARTH_RADIUS_KM = 6371.0088
KM_PER_DEGREE = EARTH_RADIUS_KM * np.pi / 180

Shapes = NDArray[np.object_]

_LAYER_TYPES = {  # and Shapely's ids of what each holds
    "Point": {0},
    "MultiPoint": {0, 4},
    "MultiLineString": {1, 5},
    "Polygon": {3},
    "MultiPolygon": {3, 6},
}
_POINT = np.dtype([("order", "u1"), ("type", "<u4"), ("x", "<f8"), ("y", "<f8")])


def reproject(shapes: Shapes, source: str, target: str) -> Shapes:
    moved: Shapes = shapely.transform(
        shapes, lambda xy: np.column_stack(project(xy[:, 0], xy[:, 1], source, target))
    )
    return moved


def unit_vectors(lon: Floats, lat: Floats) -> Floats:
    lon, lat = np.radians(lon), np.radians(lat)
    return np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])


def shapes_from(wkb: pa.Array | pa.ChunkedArray) -> Shapes:
    """What is missing or unreadable becomes None."""
    shapes: Shapes = shapely.from_wkb(np.array(wkb.to_pylist(), object), on_invalid="ignore")
    return shapes


def geometry_type(shapes: Shapes) -> str:
    """The narrowest layer type that holds all these shapes."""
    kinds = set(np.unique(shapely.get_type_id(shapes))) - {-1}
    return next((name for name, held in _LAYER_TYPES.items() if kinds <= held), "Unknown")


def wkb_from(shapes: Shapes, layer_type: str) -> pa.Array:
    """A layer of multi-part shapes takes single ones only as collections of one."""
    if layer_type.startswith("Multi"):
        shapes, single = shapes.copy(), np.isin(shapely.get_type_id(shapes), (0, 1, 3))
        if single.any():
            shapes[single] = getattr(shapely, f"{layer_type.lower()}s")(shapes[single, None])
    return arrays.blobs([each or b"" for each in shapely.to_wkb(shapes, output_dimension=2)])


def point_wkb(x: Floats, y: Floats) -> pa.Array:
    present = np.isfinite(x) & np.isfinite(y)
    points = np.ones(present.sum(), _POINT)  # little-endian and Point are both 1
    points["x"], points["y"] = x[present], y[present]
    return arrays.packed(points.tobytes(), present * _POINT.itemsize)


def polygon_wkb(rings: Floats) -> pa.Array:
    """Polygons from closed rings of equal length, shaped (polygons, corners, 2)."""
    corners = rings.shape[1]
    layout: list[Any] = [("order", "u1"), ("header", "<u4", 3), ("ring", "<f8", (corners, 2))]
    polygons = np.ones(len(rings), layout)
    polygons["header"], polygons["ring"] = (3, 1, corners), rings
    return arrays.packed(polygons.tobytes(), np.full(len(rings), polygons.itemsize))


def boxes(wkb: pa.Array) -> Floats:
    """West, south, east and north of each geometry. Plain points skip Shapely, for speed."""
    offsets = np.frombuffer(wkb.buffers()[1], np.int64 if wkb.type == pa.large_binary() else "i4")
    offsets = offsets[wkb.offset : wkb.offset + len(wkb) + 1]
    lengths = np.diff(offsets)
    present = lengths == _POINT.itemsize
    if present.any() and (present | (lengths == 0)).all():
        points = np.frombuffer(wkb.buffers()[2], _POINT, present.sum(), offsets[0])
        if (points["order"] == 1).all():
            result = np.full((4, len(wkb)), np.nan)
            result[:, present] = points["x"], points["y"], points["x"], points["y"]
            return result
    bounds: Floats = shapely.bounds(shapes_from(wkb)).T
    return bounds
