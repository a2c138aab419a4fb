"""The projection and extent in which a page shows its places."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from qgis.core import QgsCoordinateReferenceSystem, QgsPointXY, QgsRectangle

from ...core.crs import WGS84, project
from ...core.hotspots.grid import EQUAL_EARTH, equal_area_crs

MARGIN, TIGHT_MARGIN = 1.35, 1.15
LONE_POINT = 600e3  # metres across a map of one point
NARROWEST_CELLS = 26  # a map is at least this many cells across, to show what lies around


@dataclass(frozen=True)
class Frame:
    crs: QgsCoordinateReferenceSystem
    extent: QgsRectangle
    is_world: bool


def frame(corners: Sequence[QgsPointXY], aspect: float, *, are_cells: bool) -> Frame:
    """`corners` are two opposite ones of each feature, in degrees. `aspect` is width by height."""
    lon, lat = np.array([(point.x(), point.y()) for point in corners]).T
    crs = equal_area_crs(lon, lat, step_degrees=1)  # centred, so that north is up
    points = np.column_stack(project(lon, lat, WGS84, crs))
    points = points[np.isfinite(points).all(axis=1)]
    low, high = points.min(axis=0), points.max(axis=0)
    cell = np.median(np.abs(points[1::2] - points[: len(points) - 1 : 2]))
    context = min(max(NARROWEST_CELLS * cell * are_cells, 20e3), 900e3)
    margin = MARGIN if are_cells or not cell else TIGHT_MARGIN  # points need room for symbols
    width = max(*(high - low) * (1, aspect) * margin, context if (high > low).any() else LONE_POINT)
    extent = QgsRectangle.fromCenterAndSize(QgsPointXY(*(low + high) / 2), width, width / aspect)
    return Frame(QgsCoordinateReferenceSystem(crs), extent, is_world=crs == EQUAL_EARTH)
