"""The six frequency-based methods that Chi et al. (2020) compare their segments with."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from ..arrays import Integers
from ..errors import CrossingsError
from ..geometry import EARTH_RADIUS_KM, unit_vectors
from ..readers.calls.places import Spots
from ..readers.calls.sightings import Batch
from ..settings.traces import Method
from ..sorting import most_frequent, runs, spread, tally
from .visits import Moves, Stays, Visits, is_night

PERIMETER_KM = 1
MOST_NEARBY_PAIRS = 20_000_000
DAYS_A_MONTH = 30

HomeFinder = Callable[[Batch], list[Integers]]  # person, month and region, in order

_AT_NIGHT = Method.MOST_NIGHTS, Method.MOST_NIGHTS_NEARBY


def home_finder(method: Method, spots: Spots) -> HomeFinder:
    if method is Method.MOST_DAYS:
        return _by_days
    if method is Method.HIERARCHICAL:
        return _by_hours_then_days
    nearby = None if method in (Method.MOST_ACTIVITY, Method.MOST_NIGHTS) else _nearby(spots)

    def by_records(batch: Batch) -> list[Integers]:
        rows = is_night(batch.second) if method in _AT_NIGHT else slice(None)
        person, month = batch.person[rows], _month(batch.day[rows])
        if nearby is None:
            return most_frequent(person, month, batch.region[rows])
        person, month, spot, records = tally(person, month, batch.spot[rows])
        row, step = spread(np.diff(nearby.indptr)[spot])
        credited = nearby.indices[nearby.indptr[spot[row]] + step]
        person, month, spot = most_frequent(person[row], month[row], credited, weights=records[row])
        return [person, month, spots.region[spot]]

    return by_records


def monthly_moves(homes: list[Integers], min_stay_days: int) -> tuple[Stays, Moves]:
    """A move needs the same home in so many months in a row, and another in as many after them."""
    person, month, region = homes
    firsts, lasts = runs(person, region, month - np.arange(len(month)))
    stays = Stays(
        person[firsts], region[firsts], _first_day(month[firsts]), _first_day(month[lasts] + 1) - 1
    ).where(lasts - firsts + 1 >= round(min_stay_days / DAYS_A_MONTH))
    before, after = stays.changes()
    follows = after.first == before.last + 1
    moves = Moves.of(before.where(follows), after.where(follows), after.first[follows])
    return stays, moves._replace(uncertainty_days=np.full(len(moves.day), -1))


def _by_days(batch: Batch) -> list[Integers]:
    visits = Visits.of(batch)
    return most_frequent(visits.person, _month(visits.day), visits.region)


def _by_hours_then_days(batch: Batch) -> list[Integers]:
    person, day, _, region = most_frequent(
        batch.person, batch.day, batch.second // 3600, batch.region
    )
    person, day, region = most_frequent(person, day, region)
    return most_frequent(person, _month(day), region)


def _nearby(spots: Spots) -> Any:
    """A sparse matrix of the usable spots within the perimeter of each, itself included."""
    from scipy.sparse import csr_matrix
    from scipy.spatial import cKDTree

    usable = np.flatnonzero(spots.problem == 0)
    if np.isnan(spots.lon[usable]).any():
        raise CrossingsError(
            "This method needs the position of every tower, and some have only a region.",
            "Give TOWERS with coordinates, or choose another METHOD.",
        )
    tree = cKDTree(unit_vectors(spots.lon[usable], spots.lat[usable]) * EARTH_RADIUS_KM)
    if tree.count_neighbors(tree, PERIMETER_KM) > MOST_NEARBY_PAIRS:
        raise CrossingsError(
            f"Over {MOST_NEARBY_PAIRS:,} pairs of positions lie within {PERIMETER_KM} km.",
            "This method is meant for towers. Choose another METHOD.",
        )
    one, other = usable[tree.query_pairs(PERIMETER_KM, output_type="ndarray")].T
    pairs = np.r_[one, other, usable], np.r_[other, one, usable]
    return csr_matrix((np.ones(len(pairs[0]), bool), pairs), shape=(len(spots.lon),) * 2)


def _month(day: Integers) -> Integers:
    first = day.min(initial=0)
    days = np.arange(first, day.max(initial=0) + 1).astype("datetime64[D]")
    return days.astype("datetime64[M]").astype(np.int32).take(day - first)


def _first_day(month: Integers) -> Integers:
    return month.astype("datetime64[M]").astype("datetime64[D]").astype(np.int32)
