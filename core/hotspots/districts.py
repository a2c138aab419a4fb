"""The user's own polygons in place of a grid."""

from __future__ import annotations

from threading import Lock

import numpy as np
import shapely

from ..arrays import Columns, Floats, Integers
from ..crs import WGS84
from ..geometry import reproject
from ..readers.regions import Regions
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
        shapely.prepare(self._shapes)
        self._in_use = Lock()  # GEOS corrupts a prepared shape that two threads test at once

    def locate(self, lon: Floats, lat: Floats) -> Integers:
        """Each position's key, or -1. Where polygons overlap, the smallest takes it."""
        order = np.argsort(lon)
        lon, lat = lon[order], lat[order]
        found = np.full(len(lon), -1)
        bounds = shapely.bounds(self._shapes)
        firsts, ends = (
            np.searchsorted(lon, bounds[:, 0]),
            np.searchsorted(lon, bounds[:, 2], "right"),
        )
        for key in np.argsort(self._sizes_km, kind="stable"):
            strip = slice(firsts[key], ends[key])
            near = (lat[strip] >= bounds[key, 1]) & (lat[strip] <= bounds[key, 3])
            near = np.flatnonzero(near & (found[strip] < 0)) + strip.start
            with self._in_use:
                inside = shapely.intersects_xy(self._shapes[key], lon[near], lat[near])
            found[near[inside]] = key
        keys = np.empty_like(found)
        keys[order] = found
        return keys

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
