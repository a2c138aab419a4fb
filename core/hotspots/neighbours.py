"""Which places lie around which."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from ..arrays import Flags, Floats, Integers
from ..errors import CrossingsError
from ..geometry import EARTH_RADIUS_KM, Shapes, unit_vectors

MAX_PAIRS = 50_000_000
NEAREST = 8


@dataclass(frozen=True)
class Neighbours:
    """Binary weights: each place's neighbours, one place after another, and how many each has.

    Every place is its own neighbour.
    """

    other: Integers
    sizes: Integers

    @classmethod
    def of(cls, place: Integers, other: Integers, count: int) -> Neighbours:
        return cls(other[np.argsort(place, kind="stable")], np.bincount(place, minlength=count))

    @property
    def count(self) -> int:
        return len(self.sizes)

    def around(self, values: Floats | Flags) -> Floats:
        """The sum over each place's neighbourhood."""
        sums: Floats = np.add.reduceat(values.take(self.other), self._firsts, dtype=float)
        return sums

    @cached_property
    def _firsts(self) -> Integers:
        return np.cumsum(self.sizes) - self.sizes

    def of_each(self, places: Integers) -> tuple[Integers, Integers]:
        """The neighbours of some places: an index into `places`, and the neighbour."""
        first, sizes = self._firsts[places], self.sizes[places]
        which = np.repeat(np.arange(len(places)), sizes)
        skipped = np.repeat(first - (np.cumsum(sizes) - sizes), sizes)
        return which, self.other.take(np.arange(len(which)) + skipped)

    def among(self, places: Integers) -> Neighbours:
        """The pairs between these places, renumbered in their order."""
        number = np.full(self.count, -1, np.int32)
        number[places] = np.arange(len(places))
        which, other = self.of_each(places)
        other = number.take(other)
        return Neighbours(other[other >= 0], np.bincount(which[other >= 0]))


def touching(shapes: Shapes) -> Neighbours:
    """Polygons that share an edge or a corner."""
    place, other = shapely.STRtree(shapes).query(shapes, predicate="intersects")
    apart, itself = place != other, np.arange(len(shapes))  # a collapsed shape meets nothing
    return Neighbours.of(np.r_[itself, place[apart]], np.r_[itself, other[apart]], len(shapes))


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
    return Neighbours(found.ravel(), np.full(count, others + 1))
