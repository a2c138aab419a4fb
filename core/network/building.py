"""A network from regions or sites."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import shapely

from ..about import About, Kind
from ..arrays import Floats, Integers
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
from ..settings.networks import BuildSettings
from . import direction, links
from .areas import choose_areas
from .factors import OF_EDGES, powers_in, staying_shares, weighted
from .graph import Network
from .lengths import joined_pairs, lengths_of

MOST_PLACES = 20_000
SHORTEST_KM = 0.01
JOINED_PROGRESS = 0.5

_POPULATIONS = Vocabulary({"code": f"nuts_id {P_CODES} pcode code region geo name id"})
_OF_PLACES = ("population", "density", "capacity", "stay")
_CAMP = re.compile(r"(refugee|idp|displacement)?[ _]?camp( de r.fugi.s)?|campamento", re.IGNORECASE)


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
        powers_in(settings.factors, "FACTORS"),
        powers_in(settings.stay_factors, "STAY_FACTORS"),
    )
    fields = [name for name in pulls | holds if name not in (*OF_EDGES, "density")]
    places = _places(session, inputs, fields, settings)
    centres = places.centres()
    session.feedback.progress(0.3)

    joined = joined_pairs(session, places, settings.join)
    lengths = lengths_of(session, inputs.routes, inputs.roads, places, centres, joined, settings)
    pairs = np.array(list(lengths), int).reshape(-1, 2)
    edges = np.concatenate([pairs, pairs[:, ::-1]])
    km = np.tile(np.array(list(lengths.values())).clip(SHORTEST_KM), 2)
    session.feedback.progress(0.6)

    progress, is_end = direction.progress_of(session, places, centres, edges, km, settings)
    is_joined = np.array([tuple(edge) in joined for edge in edges.tolist()], bool)
    is_camp = np.array([any(map(_CAMP.fullmatch, own)) for own in places.parents])
    leads_back, leaves_camps = progress <= 1e-9, is_camp[edges[:, 0]] & ~is_camp[edges[:, 1]]
    kept = is_joined | ~(leads_back | leaves_camps)
    progress = np.where(is_joined, np.maximum(progress, JOINED_PROGRESS), progress)
    if not kept.any():
        that_way = " in that direction" * bool(len(pairs))
        raise CrossingsError(
            f"No two places of {places.source} are joined{that_way}.",
            "Raise MAX_DISTANCE_KM, set JOIN_ISLANDS, or name crossings in JOIN.",
        )
    points = replace(places, shapes=shapely.points(centres))
    network = _unweighted(points, edges[kept], km[kept], progress[kept], fields, settings)
    staying = np.where(is_end & ~is_camp, 1, staying_shares(places, holds, settings.stay, is_camp))
    network = replace(network, weights=weighted(network, pulls, staying))
    if camps := listed(list(compress(places.names, is_camp))):
        session.feedback.info(f"Camps, where people stay: {camps}.")
    _tell(session, network, pairs, pulls | holds)
    method = "Weights follow the factors and have not been fitted to any observation."
    return network, About(Kind.NETWORK, "Network", (places.source,), settings.describe(), method)


def _unweighted(
    places: Regions,
    edges: Integers,
    km: Floats,
    progress: Floats,
    fields: list[str],
    settings: BuildSettings,
) -> Network:
    """With the staying edges, and the columns that the weights will come from."""
    stays = np.arange(len(places)).repeat(2).reshape(-1, 2)
    origin, destination = np.concatenate([edges, stays]).T
    columns = {
        "distance_km": np.r_[km, np.zeros(len(places))],
        "progress": np.r_[progress, np.full(len(places), np.nan)],
        **{name: places.values[name][destination] for name in ("density", *fields)},
    }
    capacities = places.values["capacity"][destination]
    columns["capacity"] = np.where(
        settings.keep_capacities & (origin == destination), capacities, np.nan
    )
    weights, lines = np.ones(len(origin)), np.full(len(origin), None)
    return Network(places, origin, destination, weights, columns, lines)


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


def _tell(session: Session, network: Network, pairs: Integers, powers: Mapping[str, float]) -> None:
    places, moves, feedback = network.places, ~network.is_stay, session.feedback
    feedback.info(
        f"{counted(len(places), 'place')}, with {counted(int(moves.sum()), 'edge')} between them."
    )
    for name in powers.keys() - set(OF_EDGES):
        if unknown := int(np.isnan(places.values[name]).sum()):
            feedback.info(
                f"The {name} of {counted(unknown, 'place')} is unknown, and counts as usual."
            )
    parts = links.parts_of(pairs, len(places))
    if apart := [places.names[number] for part in parts[1:] for number in sorted(part)]:
        feedback.warn(
            f"Not joined to the rest: {listed(apart)}. Set JOIN_ISLANDS, or name crossings in JOIN."
        )
