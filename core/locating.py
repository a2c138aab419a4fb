"""Which polygon each position lies in."""

from __future__ import annotations

from threading import Lock

import numpy as np
import shapely

from .arrays import Floats, Integers
from .geometry import KM_PER_DEGREE, Shapes


class Locator:
    """For shapes in degrees."""

    def __init__(self, shapes: Shapes) -> None:
        self._shapes = shapes
        self._bounds = shapely.bounds(shapes)
        self._smallest_first = np.argsort(shapely.area(shapes), kind="stable")
        self._in_use = Lock()  # GEOS corrupts a prepared shape that two threads test at once

    def locate(self, lon: Floats, lat: Floats, within_km: float = 0) -> Integers:
        """Each position's shape, or -1. Where polygons overlap, the smallest takes it.

        A position up to `within_km` outside all shapes, as on a coarse coast, takes the nearest.
        """
        order = np.argsort(lon)
        found = np.empty(len(lon), np.int64)
        found[order] = self._containing(lon[order], lat[order])
        outside = np.flatnonzero((found < 0) & np.isfinite(lon) & np.isfinite(lat))
        if within_km and len(outside):
            with self._in_use:
                points, nearest = shapely.STRtree(self._shapes[self._smallest_first]).query_nearest(
                    shapely.points(lon[outside], lat[outside]), within_km / KM_PER_DEGREE
                )
            order = np.argsort(-nearest)  # among equally near shapes the smallest is written last
            found[outside[points[order]]] = self._smallest_first[nearest[order]]
        return found

    def _containing(self, lon: Floats, lat: Floats) -> Integers:
        """For positions sorted by longitude."""
        found, bounds = np.full(len(lon), -1), self._bounds
        firsts = np.searchsorted(lon, bounds[:, 0])
        ends = np.searchsorted(lon, bounds[:, 2], "right")
        for key in self._smallest_first[(ends > firsts)[self._smallest_first]]:
            strip = slice(firsts[key], ends[key])
            near = (lat[strip] >= bounds[key, 1]) & (lat[strip] <= bounds[key, 3])
            near = np.flatnonzero(near & (found[strip] < 0)) + strip.start
            if len(near):
                with self._in_use:
                    shapely.prepare(self._shapes[key])
                    inside = shapely.intersects_xy(self._shapes[key], lon[near], lat[near])
                found[near[inside]] = key
        return found
