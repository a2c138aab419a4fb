"""The pairs of places that are joined, and how far apart they are."""

from __future__ import annotations

import numpy as np
import shapely

from ..arrays import Floats
from ..errors import CrossingsError
from ..feedback import counted
from ..readers.raw import Source
from ..readers.records import read_records
from ..regions import Regions
from ..session import Session
from ..settings.networks import BuildSettings
from . import links
from .edge_reading import EDGES
from .naming import Finder, names_in
from .roads import road_km

Lengths = dict[tuple[int, int], float]  # by pair of places, the lower first


def joined_pairs(session: Session, places: Regions, text: str) -> set[tuple[int, int]]:
    """Where an end stands for several places, the two that are nearest."""
    ways = [[end.strip() for end in way.split(">")] for way in names_in(text)]
    if any(len(way) != 2 for way in ways):
        raise CrossingsError(f'JOIN is "{text[:60]}".', "Write crossings such as EL41>EL30, HR>HU.")
    finder, joined = Finder(session, places, [end for way in ways for end in way]), set()
    for way in ways:
        starts, ends = (np.flatnonzero(finder.insist(end, "JOIN")) for end in way)
        pairs = np.array(
            [(one, other) for one in starts for other in ends if one != other]
        ).reshape(-1, 2)
        gaps = shapely.distance(*places.shapes[pairs.T.astype(int)])
        joined |= {(int(one), int(other)) for one, other in pairs[gaps.argsort()[:1]]}
    return joined


def lengths_of(
    session: Session,
    route_table: Source | None,
    roads: Source | None,
    places: Regions,
    centres: Floats,
    joined: set[tuple[int, int]],
    settings: BuildSettings,
) -> Lengths:
    are_sites, limit = not shapely.area(places.shapes).any(), settings.max_distance_km
    routes = _routes(session, route_table, places, settings) if route_table else {}
    certain = {(min(way), max(way)) for way in joined}
    near = (
        links.within(centres, limit)
        if limit and not (are_sites and routes)
        else np.empty((0, 2), int)
    )
    if not are_sites:
        certain |= {*map(tuple, links.bordering(places.shapes).tolist()), *routes}
    elif not limit:
        near = near if routes else links.neighbouring(centres)
    pairs = np.array(sorted({*certain, *routes, *map(tuple, near.tolist())}), int).reshape(-1, 2)
    straight = links.straight_km(centres, pairs)
    measured = road_km(session, roads, centres, pairs, straight) if roads else straight
    lengths, roadless = {}, 0
    for (one, other), direct, km in zip(pairs.tolist(), straight, measured, strict=True):
        is_certain, given = (one, other) in certain, routes.get((one, other), np.nan)
        is_needed = is_certain or (one, other) in routes
        roadless += bool(is_needed and np.isinf(km) and np.isnan(given))
        length = given if np.isfinite(given) else direct if is_needed and np.isinf(km) else km
        if is_certain or length <= (limit or np.finfo(float).max):
            lengths[one, other] = float(length)
    if roadless:
        session.feedback.warn(
            f"Without a road, at their straight distance: {counted(roadless, 'pair')} of places."
        )
    if settings.join_islands or (are_sites and not (limit or routes or roads)):
        added = links.crossings(np.array(list(lengths), int).reshape(-1, 2), centres)
        lengths |= dict(
            zip(map(tuple, added.tolist()), links.straight_km(centres, added), strict=True)
        )
    return lengths


def _routes(session: Session, source: Source, places: Regions, settings: BuildSettings) -> Lengths:
    """NaN where a route has no length."""
    records = read_records(session, source, EDGES, ["origin", "destination"], settings)
    ends, km = (
        [records.texts(side) for side in ("origin", "destination")],
        records.numbers("distance_km"),
    )
    finder, routes = Finder(session, places, [*ends[0], *ends[1]]), Lengths()
    for row, way in enumerate(zip(*ends, strict=True)):
        found = [
            np.flatnonzero(finder.insist(end, f"Record {row + 1:,} of {records.table.name}"))
            for end in way
        ]
        if max(map(len, found)) > 1 or km[row] < 0:
            raise records.fault(
                row, "has an end with several places, or a negative length", "Correct it."
            )
        one, other = sorted(int(each[0]) for each in found)
        if one != other:
            routes[one, other] = float(np.fmin(km[row], routes.get((one, other), np.nan)))
    return routes
