"""Which places lie around which."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..errors import CrossingsError
from ..geometry import EARTH_RADIUS_KM, Shapes, unit_vectors

MAX_PAIRS = 50_000_000
NEAREST = 8


@dataclass(frozen=True)
class Neighbours:
    """Binary weights as pairs, in order of `place`. Every place is its own neighbour."""

    place: Integers
    other: Integers
    count: int

    @classmethod
    def of(cls, place: Integers, other: Integers, count: int) -> Neighbours:
        order = np.argsort(place, kind="stable")
        return cls(place[order], other[order], count)

    def around(self, values: Floats | Integers) -> Floats:
        """The sum over each place's neighbourhood."""
        return np.bincount(self.place, values[self.other], self.count).astype(float, copy=False)

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.place, minlength=self.count)

    def of_each(self, places: Integers) -> tuple[Integers, Integers]:
        """The neighbours of some places: an index into `places`, and the neighbour."""
        first = np.searchsorted(self.place, places)
        sizes = np.searchsorted(self.place, places, side="right") - first
        which = np.repeat(np.arange(len(places)), sizes)
        within = np.arange(len(which)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        return which, self.other[first[which] + within]

    def among(self, places: Integers) -> Neighbours:
        """The pairs between these places, renumbered in their order."""
        number = np.full(self.count, -1, np.int32)
        number[places] = np.arange(len(places))
        which, other = self.of_each(places)
        present = number[other] >= 0
        return Neighbours(which[present], number[other[present]], len(places))


def touching(shapes: Shapes) -> Neighbours:
    """Polygons that share an edge or a corner."""
    place, other = shapely.STRtree(shapes).query(shapes, predicate="intersects")
    return Neighbours.of(place, other, len(shapes))


def within(points_km: Floats, band_km: float) -> Neighbours:
    from scipy.spatial import cKDTree

    tree, reach = cKDTree(points_km), band_km * (1 + 1e-9)  # the band's edge is included
    if tree.count_neighbors(tree, reach) > MAX_PAIRS:
        raise CrossingsError(
            f"A distance band of {band_km:,.0f} km gives over {MAX_PAIRS:,} pairs of neighbours.",
            "Choose a shorter band or larger cells.",
        )
    one, other = tree.query_pairs(reach, output_type="ndarray").T
    itself = np.arange(len(points_km))
    return Neighbours.of(np.r_[itself, one, other], np.r_[itself, other, one], len(itself))


def within_on_earth(lon: Floats, lat: Floats, band_km: float) -> Neighbours:
    """By great-circle distance, which a straight line through the globe ranks the same way."""
    chord_km = 2 * EARTH_RADIUS_KM * np.sin(band_km / (2 * EARTH_RADIUS_KM))
    return within(unit_vectors(lon, lat) * EARTH_RADIUS_KM, chord_km)


def nearest(points: Floats) -> Neighbours:
    from scipy.spatial import cKDTree

    count = len(points)
    others = min(NEAREST, max(1, count // 2))
    itself = np.arange(count)
    _, found = cKDTree(points).query(points, others + 1)
    lost = ~(found == itself[:, None]).any(axis=1)  # among many points on one spot
    found[lost, -1] = itself[lost]
    return Neighbours(np.repeat(itself, others + 1), found.ravel(), count)
