"""The segments of Chi et al. (2020), by the exact rules of the authors' own code."""

from __future__ import annotations

import numpy as np

from ..arrays import Integers
from ..settings.traces import MoveRules
from ..sorting import is_first, runs, sort_rows, spread
from .visits import Moves, Stays, Visits, day_key


def find_segments(visits: Visits, rules: MoveRules) -> tuple[Stays, Moves]:
    stays = _without_overlap(_joined(_dense_runs(visits, rules)))
    stays = stays.where(stays.last - stays.first + 1 >= rules.min_stay_days)
    homes, nexts = stays.changes()
    is_soon = nexts.first - homes.last <= rules.max_days_between
    homes, nexts = homes.where(is_soon), nexts.where(is_soon)
    return stays, Moves.of(homes, nexts, _best_days(visits, homes, nexts))


def _dense_runs(visits: Visits, rules: MoveRules) -> Stays:
    """Step 1. These are by person, region and time."""
    person, region, day = sort_rows(visits.person, visits.region, visits.day)
    is_new = is_first(person, region)
    is_new[1:] |= np.diff(day) > rules.max_gap_days
    firsts, lasts = runs(np.cumsum(is_new, dtype=np.int32))
    span = day[lasts] - day[firsts] + 1
    is_dense = (lasts - firsts + 1 >= rules.min_share * span - 1e-9) & (
        span >= rules.min_segment_days
    )
    return Stays(person[firsts], region[firsts], day[firsts], day[lasts]).where(is_dense)


def _joined(found: Stays) -> Stays:
    """Step 2: a gap is closed unless another region's run touches it."""
    starts, ends = (np.sort(day_key(found.person, day)) for day in (found.first, found.last))
    person = found.person[1:]
    begun = np.searchsorted(starts, day_key(person, found.first[1:]))
    over = np.searchsorted(ends, day_key(person, found.last[:-1]), "right")
    is_new = is_first(found.person, found.region)
    is_new[1:] |= begun > over
    firsts, lasts = runs(np.cumsum(is_new))
    return found.where(firsts)._replace(last=found.last[lasts])


def _without_overlap(found: Stays) -> Stays:
    """Step 3: the stretches that exactly one run covers."""
    sign = np.repeat([1, -1], len(found.person))
    person, day, sign, region = sort_rows(
        np.tile(found.person, 2), np.r_[found.first, found.last + 1], sign, np.tile(found.region, 2)
    )
    covering, owner = np.cumsum(sign)[:-1], np.cumsum(sign * region)[:-1]
    alone = np.flatnonzero((covering == 1) & (np.diff(day) > 0))
    return Stays(person[alone], owner[alone], day[alone], day[alone + 1] - 1)


def _best_days(visits: Visits, homes: Stays, nexts: Stays) -> Integers:
    """The last day that leaves the fewest sightings on the wrong side."""
    if not len(homes.person):
        return homes.last
    movers = visits.among(homes.person)
    move, step = spread(nexts.first - homes.last + 1)
    person, opens, closes = homes.person[move], homes.last[move], nexts.first[move]
    day = opens + step
    early = movers.between(person, nexts.region[move], opens, day - 1, weighted=False)
    late = movers.between(person, homes.region[move], day + 1, closes, weighted=False)
    move, _, latest = sort_rows(move, early + late, -day)
    return -latest[is_first(move)]
