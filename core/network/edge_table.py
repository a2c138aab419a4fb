"""A network as the table or line layer that users keep and edit."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
import shapely

from .. import arrays
from ..about import About
from ..arrays import Floats
from ..flows.lines import arcs
from ..geometry import wkb_from
from ..results import GEOMETRY, Result
from ..session import Session
from ..tables import FORMAT_COLUMN
from .edge_reading import FORMAT
from .graph import Network

SOURCES_SAMPLED, CHOKE_SHARE = 150, 0.5  # of the most central edge's centrality
LOOP_SIZE = 0.04  # of a usual edge


def network_result(session: Session, network: Network, about: About) -> Result:
    places, origin, destination = network.places, network.origin, network.destination
    centrality = _centrality(network)
    numbers = {name: network.column(name) for name in ("capacity", "limit")}
    numbers |= {
        name: values.round(4)
        for name, values in network.columns.items()
        if name != "distance_km" and np.isfinite(values).any()
    }
    numbers |= {f"weight_until_{day:%Y_%m_%d}": own for day, own in sorted(network.earlier.items())}
    part_of = [
        ";".join(places.parents[n]) if n == m else ""
        for n, m in zip(origin, destination, strict=True)
    ]
    columns: dict[str, Any] = {
        **named_ends(network),
        "distance_km": network.column("distance_km").round(2),
        "weight": network.weights,
        "centrality": centrality.round(4),
        "choke_point": (centrality > CHOKE_SHARE * centrality.max()).astype(np.int32),
        **numbers,
        "part_of": arrays.texts(part_of),
        FORMAT_COLUMN: arrays.texts([FORMAT] * len(origin)),
        **drawn(network),
    }
    session.store("network", columns)
    first = "origin, destination, distance_km, weight"
    query = f"SELECT {first}, * EXCLUDE ({first}) FROM network ORDER BY origin, destination"
    return Result(
        replace(about, largest=float(centrality.max())), query, geometry_type="LineString"
    )


def named_ends(network: Network) -> dict[str, Any]:
    ends = {"origin": network.origin, "destination": network.destination}
    labels = {"": network.places.codes, "_name": network.places.names}
    return {
        f"{side}{suffix}": arrays.texts([own[number] for number in numbers])
        for suffix, own in labels.items()
        for side, numbers in ends.items()
    }


def drawn(network: Network) -> dict[str, Any]:
    """The column of geometries, if the places have any. A staying edge is a small loop."""
    if not network.places.is_mapped:
        return {}
    centres = network.places.centres()
    lines, is_stay = arcs(centres[network.origin], centres[network.destination]), network.is_stay
    lengths = shapely.length(lines[~is_stay])
    size = LOOP_SIZE * np.median(lengths[np.isfinite(lengths)] if np.isfinite(lengths).any() else 1)
    turn = np.linspace(0, 2 * np.pi, 9)
    loops = centres[network.origin[is_stay], None] + size * np.column_stack(
        [np.sin(turn), 1 - np.cos(turn)]
    ).round(9)
    is_placed = np.isfinite(loops).all(axis=(1, 2))
    lines[np.flatnonzero(is_stay)[is_placed]] = shapely.linestrings(loops[is_placed])
    return {
        GEOMETRY: wkb_from(
            np.where(shapely.is_geometry(network.lines), network.lines, lines), "LineString"
        )
    }


def _centrality(network: Network) -> Floats:
    """The share of the shortest ways between places that use each edge."""
    km, places = np.nan_to_num(network.column("distance_km"), nan=1), len(network.places)
    edges = list(zip(network.origin.tolist(), network.destination.tolist(), strict=True))
    graph = nx.empty_graph(places, nx.DiGraph)
    is_way = ~network.is_stay & (network.weights > 0)
    graph.add_weighted_edges_from((*edges[n], max(km[n], 1e-3)) for n in np.flatnonzero(is_way))
    sample = max(min(SOURCES_SAMPLED, 2_000_000 // len(edges)), 5)
    shares = nx.edge_betweenness_centrality(
        graph, sample if sample < places else None, weight="weight", seed=0
    )
    return np.array([shares.get(edge, 0.0) for edge in edges])
