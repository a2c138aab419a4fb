"""A network as the table or line layer that users keep and edit, and back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import networkx as nx
import numpy as np
import shapely

from .. import arrays
from ..about import About
from ..arrays import Floats, Integers
from ..errors import CrossingsError
from ..flows.lines import arcs
from ..geometry import wkb_from
from ..readers.headers import Vocabulary
from ..readers.raw import Source
from ..readers.records import Records, read_records
from ..readers.scan import Account
from ..regions import Regions
from ..results import GEOMETRY, Result
from ..session import Session
from ..settings.reading import TextSettings
from ..tables import FORMAT_COLUMN
from .graph import Network

FORMAT = "network-1"
SOURCES_SAMPLED, CHOKE_SHARE = 150, 0.5  # of the most central edge's centrality
LOOP_SIZE = 0.04  # of a usual edge

EDGES = Vocabulary(
    {
        "origin": "origin from source name1 origine de origen",
        "destination": "destination to target name2 vers destino",
        "weight": "weight share probability poids peso",
        "distance_km": "distance_km distance km length",
        "limit": "limit daily_limit",
        "capacity": "capacity",
    }
)
STANDARD_COLUMNS = {
    *EDGES.spellings,
    *f"origin_name destination_name part_of centrality choke_point fid id {FORMAT_COLUMN}".split(),
} - {"distance"}
_EARLIER = re.compile(r"weight_until_(\d{4})_(\d\d)_(\d\d)")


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
    centres = network.places.centres(np.arange(len(network.places)))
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


def read_network(
    session: Session, source: Source, settings: TextSettings
) -> tuple[Network, Account]:
    """Weights need not add up to one. A place with no edge to itself is left by everyone."""
    records = read_records(session, source, EDGES, ["origin", "destination", "weight"], settings)
    if newer := set(records.texts(FORMAT_COLUMN)) - {"", FORMAT}:
        raise CrossingsError(
            f"{records.table.name} has the format {min(newer)[:30]}, not {FORMAT}.",
            "Choose a network, or update Crossings.",
        )
    places, origin, destination = _places(session, records)
    given = {"weight": records.numbers("weight")}
    given |= {
        name: records.numbers(name, are_counts=name != "distance_km")
        for name in ("distance_km", "limit", "capacity")
    }
    earlier = {name: match for name in records.others if (match := _EARLIER.fullmatch(name))}
    given |= {name: records.numbers(name) for name in earlier}
    _check(records, origin, destination, given)
    given |= {
        name: records.numbers(name)
        for name in records.others
        if name.lower() not in STANDARD_COLUMNS
        and name not in given
        and records.holds_numbers(name)
    }
    lacking = np.setdiff1d(np.arange(len(places)), origin[origin == destination])
    columns = {name: np.r_[values, np.full(len(lacking), np.nan)] for name, values in given.items()}
    weights = np.nan_to_num(columns.pop("weight"))
    is_line = shapely.get_type_id(records.shapes) == shapely.GeometryType.LINESTRING
    lines = np.full(len(weights), None)
    lines[np.flatnonzero(is_line)] = records.shapes[is_line]
    network = Network(
        places, np.r_[origin, lacking], np.r_[destination, lacking], weights, columns, lines
    )
    before = {}
    for name, match in earlier.items():  # an edge drawn later has only its present weight
        own = columns.pop(name)
        before[date(*map(int, match.groups()))] = network.normalised(
            np.where(np.isnan(own), weights, own)
        )
    return replace(network, weights=network.normalised(weights), earlier=before), records.account


def _places(session: Session, records: Records) -> tuple[Regions, Integers, Integers]:
    """Codes that differ only in case are one place. Its point is where its lines end."""
    ends = [records.texts(side) for side in ("origin", "destination")]
    spelt: dict[str, str] = {}
    for row, way in enumerate(zip(*ends, strict=True)):
        if not all(way):
            raise records.fault(row, "has no origin or no destination", "Type the codes of both.")
        spelt |= {code.casefold(): code for code in way if code.casefold() not in spelt}
    numbers = {key: number for number, key in enumerate(spelt)}
    origin, destination = (np.array([numbers[code.casefold()] for code in side]) for side in ends)
    codes = list(spelt.values())
    names, points = list(codes), np.full(len(codes), None)
    parents: list[Sequence[str]] = [()] * len(codes)
    lines = (
        shapely.line_merge(records.shapes, directed=True)
        if (shapely.get_type_id(records.shapes) == 5).any()
        else records.shapes
    )
    last = np.argsort(origin == destination, kind="stable")  # so that a place's own row counts
    for side, own, end in (("destination", destination, -1), ("origin", origin, 0)):
        labels, at = records.texts(f"{side}_name"), shapely.get_point(lines, end)
        for row in last:
            names[own[row]] = labels[row] or names[own[row]]
            points[own[row]] = at[row] or points[own[row]]
    for row, labels_of_row in enumerate(records.texts("part_of")):
        if labels_of_row and origin[row] == destination[row]:
            parents[origin[row]] = labels_of_row.split(";")
    return (
        Regions(records.table.name, codes, names, points, [()] * len(codes), parents),
        origin,
        destination,
    )


def _check(
    records: Records, origin: Integers, destination: Integers, given: dict[str, Floats]
) -> None:
    pairs = origin * (max(origin.max(), destination.max()) + 1) + destination
    is_repeat = np.ones(len(pairs), bool)
    is_repeat[np.unique(pairs, return_index=True)[1]] = False
    for is_wrong, what, remedy in (
        (np.isnan(given["weight"]), "has no weight", "Give one; 0 switches an edge off."),
        (
            np.any([each < 0 for each in given.values()], axis=0),
            "has a negative number",
            "Correct it.",
        ),
        (is_repeat, "repeats an earlier edge", "Keep one row for each direction of an edge."),
        (
            np.isfinite(given["capacity"]) & (origin != destination),
            "has a capacity, but joins two places",
            "Put a camp's capacity on its row to itself, and people a day in the column limit.",
        ),
    ):
        if is_wrong.any():
            raise records.fault(int(is_wrong.argmax()), what, remedy)
