"""Choosing how moves are found. A finder is a pure function of a batch of people."""

from __future__ import annotations

from collections.abc import Callable

from ..readers.calls.sightings import Batch, Sightings
from ..settings.traces import Method, MoveRules
from .frequency import DAYS_A_MONTH, home_finder, monthly_moves
from .homes import find_homes
from .segments import find_segments
from .visits import Moves, Stays, Visits

MoveFinder = Callable[[Batch], tuple[Stays, Moves]]


def move_finder(sightings: Sightings, rules: MoveRules) -> MoveFinder:
    if rules.method is Method.BEST:
        days = sightings.first_day, sightings.last_day
        return lambda batch: find_homes(Visits.of(batch), rules, days)
    if rules.method is Method.PAPER:
        return lambda batch: find_segments(Visits.of(batch), rules)
    homes = home_finder(rules.method, sightings.spots)
    return lambda batch: monthly_moves(homes(batch), rules.min_stay_days)


def describe_method(rules: MoveRules) -> str:
    stay = f"{rules.min_stay_days} days"
    if rules.method is Method.BEST:
        how = "Homes are the likeliest sequence of regions, without trips."
    elif rules.method is Method.PAPER:
        how = "Homes are the location segments of Chi et al. (2020)."
    else:
        how = f"Homes are found month by month, by {rules.method.value.partition(': ')[2]}."
        stay = f"{max(round(rules.min_stay_days / DAYS_A_MONTH), 1)} calendar months"
    return f"A move is a change of home region, with at least {stay} in each. {how}"
