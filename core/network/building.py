"""A network from regions or sites."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import shapely

from ..about import About, Kind
from ..arrays import Flags, Floats, Integers
from ..errors import CrossingsError
from ..feedback import counted, listed
from ..readers.flee import Flee
from ..readers.headers import Vocabulary, simplified
from ..readers.raw import Source
from ..readers.records import read_records
from ..readers.regions import P_CODES
from ..readers.sites import read_places
from ..regions import Directory, Regions
from ..session import Session
from ..settings.declare import pairs_in
from ..settings.networks import BuildSettings
from . import direction, links
from .areas import choose_areas
from .edge_table import EDGES, STANDARD_COLUMNS
from .graph import Network, as_log
from .naming import Finder, names_in
from .roads import road_km

MOST_PLACES = 20_000
SHORTEST_KM = 0.01
CAMP_STAY = 0.999
JOINED_PROGRESS = 0.5

_POPULATIONS = Vocabulary({"code": f"nuts_id {P_CODES} pcode code region geo name id"})
_OF_PLACES = ("population", "density", "capacity", "stay")
_CAMPS = {"camp", "idpcamp"}
_OF_EDGES = ("distance", "progress")

Lengths = dict[tuple[int, int], float]  # by pair of places, the lower first


@dataclass(frozen=True)
class Inputs:
    places: Source
    routes: Source | None = None
    roads: Source | None = None
    population: Source | None = None


def build_network(
    session: Session, inputs: Inputs, settings: BuildSettings
) -> tuple[Network, About]:
    if flee := Flee.at(session, inputs.places):
        inputs = replace(inputs, places=flee.sites(), routes=inputs.routes or flee.routes())
    pulls, holds = (
        _powers(settings.factors, "FACTORS"),
        _powers(settings.stay_factors, "STAY_FACTORS"),
    )
    fields = [name for name in pulls | holds if name not in (*_OF_EDGES, "density")]
    places = _places(session, inputs, fields, settings)
    centres = places.centres(np.arange(len(places)))
    session.feedback.progress(0.3)

    joined = _joined(session, places, settings.join)
    lengths = _lengths(session, inputs, places, centres, joined, settings)
    pairs = np.array(list(lengths), int).reshape(-1, 2)
    edges = np.concatenate([pairs, pairs[:, ::-1]])
    km = np.tile(np.array(list(lengths.values())).clip(SHORTEST_KM), 2)
    session.feedback.progress(0.6)

    progress, is_end = _progress(session, places, centres, edges, km, settings)
    is_joined = np.array([tuple(edge) in joined for edge in edges.tolist()], bool)
    is_camp = np.array([bool(_CAMPS & set(map(str.casefold, own))) for own in places.parents])
    kept = is_joined | ~(progress <= 1e-9) & ~(is_camp[edges[:, 0]] & ~is_camp[edges[:, 1]])
    progress = np.where(is_joined, np.maximum(progress, JOINED_PROGRESS), progress)
    if not kept.any():
        raise CrossingsError(
            f"No two places of {places.source} are joined.",
            "Raise MAX_DISTANCE_KM, set JOIN_ISLANDS, or check the direction.",
        )
    stays = np.arange(len(places)).repeat(2).reshape(-1, 2)
    origin, destination = np.concatenate([edges[kept], stays]).T
    columns = {
        "distance_km": np.r_[km[kept], np.zeros(len(places))],
        "progress": np.r_[progress[kept], np.full(len(places), np.nan)],
        **{name: places.values[name][destination] for name in ("density", *fields)},
    }
    capacities = places.values["capacity"][destination]
    columns["capacity"] = np.where(
        settings.keep_capacities & (origin == destination), capacities, np.nan
    )
    points = replace(places, shapes=shapely.points(centres))
    network = Network(
        points, origin, destination, np.ones(len(origin)), columns, np.full(len(origin), None)
    )
    staying = _staying(places, holds, settings.stay, is_camp)
    network = replace(
        network, weights=_weights(network, pulls, np.where(is_end & ~is_camp, 1, staying))
    )
    _tell(session, network, pairs, pulls | holds)
    method = "Weights follow the factors and have not been fitted to any observation."
    return network, About(Kind.NETWORK, "Network", (places.source,), settings.describe(), method)


def _powers(text: str, setting: str) -> dict[str, float]:
    powers = {}
    for name, power in pairs_in(text, setting, "distance=-1, density=0.5").items():
        if not re.fullmatch(r"[-+]?\d(\.\d+)?", power) or name.lower() in STANDARD_COLUMNS:
            raise CrossingsError(
                f'{setting} has "{name}={power}".',
                "Give each factor a power between -9 and 9, and rename a field that is called like "
                "a column of the result.",
            )
        powers[name.lower() if name.lower() in (*_OF_EDGES, "density") else name] = float(power)
    return powers


def _places(
    session: Session, inputs: Inputs, fields: list[str], settings: BuildSettings
) -> Regions:
    regions = read_places(session, inputs.places, [*_OF_PLACES, *fields], settings.encoding)
    if empty := [name for name in fields if np.isnan(regions.values[name]).all()]:
        raise CrossingsError(
            f'{regions.source} has no numeric field "{empty[0]}".',
            "As factors, name distance, density, progress or a field of numbers.",
        )
    if inputs.population:
        people = _population(session, inputs.population, regions, settings)
        regions = replace(regions, values={**regions.values, "population": people})
    places = choose_areas(session, regions, settings.areas)
    if not 2 <= len(places) <= MOST_PLACES:
        raise CrossingsError(
            f"{places.source} gives {counted(len(places), 'place')}.",
            f"A network needs from 2 to {MOST_PLACES:,}. Choose other levels with AREAS.",
        )
    return places


def _population(
    session: Session, source: Source, regions: Regions, settings: BuildSettings
) -> Floats:
    """Of several columns of population, such as one for each year, the last."""
    records = read_records(session, source, _POPULATIONS, ["code"], settings)
    columns = [
        name for name in records.others if simplified(name).startswith(("pop", "ttl", "total"))
    ]
    codes = records.texts("code")
    finder = Directory(session, regions, codes)
    found = np.array([finder.find(code) for code in codes])
    if not columns or (found < 0).all():
        raise CrossingsError(
            f"{records.table.name} gives no population for the regions of {regions.source}.",
            "Give it a column of their codes, and one named population.",
        )
    column = records.table.find("population") or columns[-1]
    session.feedback.info(f'Population from "{column}" for {(found >= 0).sum():,} regions.')
    people = np.full(len(regions), np.nan)
    people[found[found >= 0]] = records.numbers(column, are_counts=True)[found >= 0]
    return people


def _joined(session: Session, places: Regions, text: str) -> set[tuple[int, int]]:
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


def _lengths(
    session: Session,
    inputs: Inputs,
    places: Regions,
    centres: Floats,
    joined: set[tuple[int, int]],
    settings: BuildSettings,
) -> Lengths:
    are_sites, limit = not shapely.area(places.shapes).any(), settings.max_distance_km
    routes = _routes(session, inputs.routes, places, settings) if inputs.routes else {}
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
    measured = road_km(session, inputs.roads, centres, pairs) if inputs.roads else straight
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
    if settings.join_islands or (are_sites and not (limit or routes or inputs.roads)):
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


def _progress(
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
        return direction.towards(is_end, edges, km), is_end
    if settings.direction:
        return direction.along(session, settings.direction, places, centres, edges), is_end
    return np.full(len(edges), np.nan), is_end


def _staying(places: Regions, powers: Mapping[str, float], usual: float, is_camp: Flags) -> Floats:
    """The factors change the odds of staying. A field `stay` overrides them."""
    own = places.values["stay"]
    if ((own < 0) | (own > 1)).any() or powers.keys() & set(_OF_EDGES):
        raise CrossingsError(
            f"The field stay of {places.source} is no share, or STAY_FACTORS has an edge's factor.",
            "Give shares from 0 to 1, and only density or fields as STAY_FACTORS.",
        )
    odds = usual * np.exp(
        sum(
            (power * as_log(places.values[name]) for name, power in powers.items()),
            np.zeros(len(own)),
        )
    )
    return np.where(np.isfinite(own), own, np.where(is_camp, CAMP_STAY, odds / (odds + 1 - usual)))


def _weights(network: Network, powers: Mapping[str, float], staying: Floats) -> Floats:
    moves, pull = ~network.is_stay, np.zeros(len(network.origin))
    logs = np.zeros(moves.sum())
    for name, power in powers.items():
        logs += power * as_log(network.column("distance_km" if name == "distance" else name)[moves])
    pull[moves] = np.exp(logs.clip(-300, 300))
    leaving = network.normalised(pull) * (1 - staying[network.origin])
    return network.normalised(leaving + network.is_stay * staying[network.origin])


def _tell(session: Session, network: Network, pairs: Integers, powers: Mapping[str, float]) -> None:
    places, moves, feedback = network.places, ~network.is_stay, session.feedback
    feedback.info(
        f"{counted(len(places), 'place')}, with {counted(int(moves.sum()), 'edge')} between them."
    )
    for name in powers.keys() - set(_OF_EDGES):
        if unknown := int(np.isnan(places.values[name]).sum()):
            feedback.info(
                f"The {name} of {counted(unknown, 'place')} is unknown, and counts as usual."
            )
    parts = links.parts_of(pairs, len(places))
    if apart := [places.names[number] for part in parts[1:] for number in sorted(part)]:
        feedback.warn(
            f"Not joined to the rest: {listed(apart)}. Set JOIN_ISLANDS, or name crossings in JOIN."
        )
