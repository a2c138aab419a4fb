"""Which places are joined. Pairs have the lower number first."""

from __future__ import annotations

import networkx as nx
import numpy as np
import shapely
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..crs import geodesic
from ..errors import CrossingsError
from ..geometry import EARTH_RADIUS_KM, Shapes, unit_vectors

MOST_PAIRS = 250_000
SLIVER = 1e-4  # degrees: a gap of ten metres between two outlines is an error of drawing
NEIGHBOURS_TRIED = 12


def bordering(shapes: Shapes) -> Integers:
    """Along a line: regions that only meet at a corner do not count."""
    wider = shapely.buffer(shapes, SLIVER, quad_segs=1)
    pairs = shapely.STRtree(shapes).query(wider, "intersects").T
    pairs = pairs[pairs[:, 0] < pairs[:, 1]]
    shared = shapely.area(shapely.intersection(wider[pairs[:, 0]], wider[pairs[:, 1]]))
    long_enough: Integers = pairs[shared > 20 * SLIVER**2]
    return long_enough


def within(centres: Floats, km: float) -> Integers:
    """On a sphere, and a little too many: the geodesic or the road then decides."""
    tree, reach = KDTree(unit_vectors(*centres.T)), 1.01 * km / EARTH_RADIUS_KM
    if (count := (tree.count_neighbors(tree, reach) - len(centres)) // 2) > MOST_PAIRS:
        raise CrossingsError(
            f"{count:,} pairs of places lie within {km:,g} km; the limit is {MOST_PAIRS:,}.",
            "Lower MAX_DISTANCE_KM, or choose larger regions with AREAS.",
        )
    pairs: Integers = tree.query_pairs(reach, output_type="ndarray")
    return pairs


def neighbouring(centres: Floats) -> Integers:
    """Gabriel's rule: two sites are neighbours if no third lies in the circle between them."""
    points = unit_vectors(*centres.T)
    tree, count = KDTree(points), min(NEIGHBOURS_TRIED + 1, len(points))
    near = tree.query(points, range(1, count + 1))[1]
    pairs = np.column_stack([np.arange(len(points)).repeat(count), near.ravel()])
    pairs = np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]]), axis=0)
    one, other = points[pairs[:, 0]], points[pairs[:, 1]]
    radius = np.linalg.norm(one - other, axis=1) / 2
    kept: Integers = pairs[tree.query((one + other) / 2)[0] >= radius * (1 - 1e-6)]
    return kept


def parts_of(pairs: Integers, places: int) -> list[set[int]]:
    """The groups of places that are joined, the largest first."""
    graph = nx.empty_graph(places)
    graph.add_edges_from(pairs.tolist())
    return sorted(nx.connected_components(graph), key=len, reverse=True)


def crossings(pairs: Integers, centres: Floats) -> Integers:
    """The further pairs that join all islands, each to the nearest other place."""
    added = np.empty((0, 2), int)
    points = unit_vectors(*centres.T)
    while len(parts := parts_of(np.concatenate([pairs, added]), len(points))) > 1:
        for part in parts[1:]:
            own = np.array(sorted(part))
            others = np.delete(np.arange(len(points)), own)
            gaps, nearest = KDTree(points[others]).query(points[own])
            added = np.vstack([added, sorted([own[gaps.argmin()], others[nearest[gaps.argmin()]]])])
    return np.unique(added, axis=0)


def straight_km(centres: Floats, pairs: Integers) -> Floats:
    return geodesic(centres[pairs[:, 0]], centres[pairs[:, 1]])
