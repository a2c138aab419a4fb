"""Distances along the user's roads."""

from __future__ import annotations

import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.csgraph import connected_components, dijkstra
from scipy.spatial import KDTree

from ..arrays import Floats, Integers
from ..crs import WGS84, geodesic
from ..errors import CrossingsError
from ..geometry import reproject, unit_vectors
from ..readers.features import only_table, read_features
from ..readers.headers import Vocabulary
from ..readers.raw import Source
from ..readers.scan import Cells
from ..readers.sources import open_tables
from ..session import Session

MOST_VERTICES = 5_000_000
LONGEST_STEP = 0.01  # degrees, so that a place can join a long straight road near by
DECIMALS = 5  # ends within about a metre meet
DETOUR = 6  # times the straight line, beyond which a road is no way there


def road_km(
    session: Session, source: Source, centres: Floats, pairs: Integers, straight: Floats
) -> Floats:
    """For each pair of places, with the walk to the road; infinite where no road joins them."""
    vertices, roads = _read_roads(session, source)
    _, parts = connected_components(roads, directed=False)
    sizes = np.bincount(parts)
    usable = np.flatnonzero(sizes[parts] >= sizes.max() / 100)  # not a stray piece of track
    nearest = usable[KDTree(unit_vectors(*vertices[usable].T)).query(unit_vectors(*centres.T))[1]]
    walks = geodesic(centres, vertices[nearest])
    lengths = np.empty(len(pairs))
    for start in np.unique(pairs[:, 0]):
        session.feedback.check()
        own = pairs[:, 0] == start
        reached = dijkstra(roads, indices=nearest[start], limit=DETOUR * straight[own].max())
        lengths[own] = reached[nearest[pairs[own, 1]]]
    whole: Floats = np.maximum(lengths + walks[pairs].sum(axis=1), straight)
    return whole


def _read_roads(session: Session, source: Source) -> tuple[Floats, sparse.csr_array]:
    table = only_table(open_tables(session, source, Vocabulary({})), lambda t: t.crs is not None)
    found = read_features(session, "roads", Cells(table), {})
    shapes = found.shapes(session)
    shapes = reproject(shapes[shapely.get_dimensions(shapes) == 1], found.crs, WGS84)
    steps = shapely.length(shapes).sum() / LONGEST_STEP + shapely.get_num_coordinates(shapes).sum()
    if not 0 < steps <= MOST_VERTICES:
        raise CrossingsError(
            f"{table.name} is not a layer of lines with up to {MOST_VERTICES:,} vertices.",
            "Choose a layer of roads, and filter it to the main ones.",
        )
    crossing = shapely.union_all(shapes, grid_size=10**-DECIMALS)  # cut where they meet
    lines = shapely.segmentize(shapely.get_parts(crossing), LONGEST_STEP)
    points, line = shapely.get_coordinates(lines, return_index=True)
    vertices, numbers = np.unique(points.round(DECIMALS), axis=0, return_inverse=True)
    ends = np.column_stack([numbers.ravel()[:-1], numbers.ravel()[1:]])[line[:-1] == line[1:]]
    ends = np.unique(np.concatenate([ends, ends[:, ::-1]]), axis=0)
    km = geodesic(vertices[ends[:, 0]], vertices[ends[:, 1]])
    return vertices, sparse.csr_array((km, tuple(ends.T.astype(np.int32))), (len(vertices),) * 2)
