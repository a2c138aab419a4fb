"""Which way the edges run. An edge's progress is 1 straight ahead, and up to 0 backwards."""

from __future__ import annotations

import re

import networkx as nx
import numpy as np

from ..arrays import Flags, Floats, Integers
from ..errors import CrossingsError
from ..regions import Regions
from ..session import Session
from ..settings.networks import BuildSettings
from .naming import Finder, names_in


def towards(is_destination: Flags, edges: Integers, km: Floats) -> Floats:
    """How much nearer each edge leads to the nearest destination, for each of its kilometres."""
    graph = nx.empty_graph(len(is_destination))
    graph.add_weighted_edges_from(zip(*edges.T.tolist(), km.tolist(), strict=True))
    reached = nx.multi_source_dijkstra_path_length(
        graph, set(np.flatnonzero(is_destination).tolist())
    )
    remaining = np.array([reached.get(place, 0.0) for place in graph])
    progress: Floats = (remaining[edges[:, 0]] - remaining[edges[:, 1]]) / km
    return progress


def _along(
    session: Session, vector: str, places: Regions, centres: Floats, edges: Integers
) -> Floats:
    """The cosine of the angle between each edge and the paper's global vector."""
    ends = [end.strip() for end in vector.split(">")]
    finder = Finder(session, places, ends)
    points = np.array([_point(end, finder, centres) for end in ends])
    if len(ends) != 2 or (points[0] == points[1]).all():
        raise CrossingsError(
            f'DIRECTION is "{vector[:60]}".', "Give two places, as in EL>DE or 26,39>11,48."
        )
    heading = _bearings(points[:1], points[1:])
    return np.cos(_bearings(centres[edges[:, 0]], centres[edges[:, 1]]) - heading)


def _point(text: str, finder: Finder, centres: Floats) -> Floats:
    if match := re.fullmatch(r"(-?\d{1,3}(?:\.\d+)?)[, ]+(-?[0-8]?\d(?:\.\d+)?)", text):
        return np.array(match.groups(), float)
    middle: Floats = centres[finder.insist(text, "DIRECTION")].mean(axis=0)
    return middle


def _bearings(starts: Floats, ends: Floats) -> Floats:
    """As on a map, so that the two directions of an edge are exactly opposite."""
    east = (ends[:, 0] - starts[:, 0] + 180) % 360 - 180
    middle = np.radians(ends[:, 1] + starts[:, 1]) / 2
    bearings: Floats = np.arctan2(east * np.cos(middle), ends[:, 1] - starts[:, 1])
    return bearings


def progress_of(
    session: Session,
    places: Regions,
    centres: Floats,
    edges: Integers,
    km: Floats,
    settings: BuildSettings,
) -> tuple[Floats, Flags]:
    """NaN where edges run both ways. Also which places are destinations."""
    is_end, names = np.zeros(len(places), bool), names_in(settings.destinations)
    if names and settings.direction:
        raise CrossingsError("Both DESTINATIONS and DIRECTION are given.", "Leave one empty.")
    if names:
        finder = Finder(session, places, names)
        is_end = np.any([finder.insist(name, "DESTINATIONS") for name in names], axis=0)
        return towards(is_end, edges, km), is_end
    if settings.direction:
        return _along(session, settings.direction, places, centres, edges), is_end
    return np.full(len(edges), np.nan), is_end
