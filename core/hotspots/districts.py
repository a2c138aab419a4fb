"""The user's own polygons in place of a grid."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import Columns, Floats, Integers
from ..crs import WGS84
from ..geometry import reproject
from ..locating import Locator
from ..regions import Regions
from .grid import EQUAL_EARTH
from .neighbours import Neighbours, touching, within_on_earth


class Districts:
    """A key is a row of the session's table `regions`."""

    crs = WGS84
    geometry_type = "MultiPolygon"

    def __init__(self, regions: Regions) -> None:
        self._shapes = regions.shapes
        self.label = f"the areas of {regions.source}"
        # Each as the side of a square of the same area
        self._sizes_km: Floats = (
            np.sqrt(shapely.area(reproject(self._shapes, WGS84, EQUAL_EARTH))) / 1e3
        )
        self.locate = Locator(self._shapes).locate

    def sizes_km(self, keys: Integers) -> Floats | float:
        return self._sizes_km[keys]

    def neighbours(self, keys: Integers, band_km: float) -> Neighbours:
        if band_km:
            return within_on_earth(*self._centres(keys), band_km)
        return touching(self._shapes[keys])

    def describe(self, keys: Integers) -> Columns:
        lon, lat = self._centres(keys)
        return {"region_row": keys, "lon": np.round(lon, 6), "lat": np.round(lat, 6)}

    def _centres(self, keys: Integers) -> tuple[Floats, Floats]:
        centres = shapely.centroid(self._shapes[keys])
        return shapely.get_x(centres), shapely.get_y(centres)
