"""A table of edges, typed or edited by the user, as a network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..errors import CrossingsError
from ..feedback import listed
from ..readers.days import parse_day
from ..readers.headers import Vocabulary
from ..readers.raw import Source
from ..readers.records import Records, read_records
from ..readers.scan import Account
from ..regions import Regions
from ..session import Session
from ..settings.reading import TextSettings
from ..tables import FORMAT_COLUMN
from ..text.folding import define_fold, fold_all
from .graph import Network

FORMAT = "network-1"
EDGES = Vocabulary(
    {
        "origin": "origin from source name1 origine de origen",
        "destination": "destination to target name2 vers destino",
        "weight": "weight share probability poids peso",
        "distance_km": "distance_km distance km length length_km dist*",
        "limit": "limit daily_limit max_per_day per_day quota *limit",
        "capacity": "capacity *capacity",
    }
)
STANDARD_COLUMNS = {
    *EDGES.spellings,
    *f"origin_name destination_name part_of centrality choke_point fid id {FORMAT_COLUMN}".split(),
} - {"distance"}
_EARLIER = "weight_until_"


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
    dated = (name for name in records.others if name.startswith(_EARLIER))
    earlier = {name: day for name in dated if (day := parse_day(name[len(_EARLIER) :]).day_first)}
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
    if ends := [places.names[n] for n in np.setdiff1d(lacking, origin).tolist()]:
        session.feedback.info(f"No row leaves these, so all who arrive stay: {listed(ends)}.")
    columns = {name: np.r_[values, np.full(len(lacking), np.nan)] for name, values in given.items()}
    weights = np.nan_to_num(columns.pop("weight"))
    is_line = shapely.get_type_id(records.shapes) == shapely.GeometryType.LINESTRING
    lines = np.full(len(weights), None)
    lines[np.flatnonzero(is_line)] = records.shapes[is_line]
    network = Network(
        places, np.r_[origin, lacking], np.r_[destination, lacking], weights, columns, lines
    )
    before = {}
    for name, day in earlier.items():  # an edge drawn or switched off later is so throughout
        own = columns.pop(name)
        before[day] = network.normalised(np.where(np.isnan(own) | (weights == 0), weights, own))
    return replace(network, weights=network.normalised(weights), earlier=before), records.account


def _places(session: Session, records: Records) -> tuple[Regions, Integers, Integers]:
    """Codes that differ only in case or accents are one place. Its point is where its lines end."""
    ends = [records.texts(side) for side in ("origin", "destination")]
    define_fold(session)
    folded = fold_all(session, [*ends[0], *ends[1]])
    spelt: dict[str, str] = {}
    for row, way in enumerate(zip(*ends, strict=True)):
        if not all(way):
            raise records.fault(row, "has no origin or no destination", "Type the codes of both.")
        spelt |= {folded[code]: code for code in way if folded[code] not in spelt}
    numbers = {key: number for number, key in enumerate(spelt)}
    origin, destination = (np.array([numbers[folded[code]] for code in side]) for side in ends)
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
