"""The default method: the likeliest sequence of homes, cleared of trips and of border dwellers.

1. The Viterbi path gives each sighting a home. A change of home has a price, so a few sightings
   elsewhere do not make one, and days without any cost nothing.
2. Stays that are too short are trips. They go, the shortest first, and the stays around them join.
3. Two stays join unless the sightings in them differ clearly, as a border dweller's do not.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..settings.traces import MoveRules
from ..sorting import is_first, is_local_minimum, runs, sums
from .visits import Moves, Stays, Visits
from .viterbi import best_path, pairs_of, runs_of

# Twice the log-likelihood ratio that two stays need, for each sighting of the penalty.
EVIDENCE_PER_PENALTY = 4
CALM_RUNS = 4  # of sightings in one region; with more, the penalty grows by their logarithm


class _Timeline(NamedTuple):
    stays: Stays
    # When each stay probably began and ended, which for rare callers is outside its sightings
    began: Floats
    ended: Floats

    def where(self, rows: Flags) -> _Timeline:
        return _Timeline(self.stays.where(rows), self.began[rows], self.ended[rows])

    def joined(self) -> _Timeline:
        """With successive stays in one region made one."""
        firsts, lasts = runs(self.stays.person, self.stays.region)
        stays = self.stays.where(firsts)._replace(last=self.stays.last[lasts])
        return _Timeline(stays, self.began[firsts], self.ended[lasts])


def find_homes(visits: Visits, rules: MoveRules, days: tuple[int, int]) -> tuple[Stays, Moves]:
    """`days` are the first and last of all records."""
    firsts, lasts = runs(visits.person, visits.region)
    found = Stays(visits.person, visits.region, visits.day, visits.day).where(firsts)
    found, weight = found._replace(last=visits.day[lasts]), sums(visits.weight, firsts)
    seen = np.bincount(found.person, lasts - firsts + 1).clip(1)
    usual_weight, usual_gap = np.bincount(found.person, weight) / seen, np.zeros(len(seen))
    firsts, lasts = runs(found.person)
    usual_gap[found.person[firsts]] = found.last[lasts] - found.first[firsts] + 1
    usual_gap = np.maximum(usual_gap / seen - 1, 0)

    stays = _likeliest_stays(found, weight, rules.switch_penalty * usual_weight)
    timeline = _without_trips(_with_unseen_ends(stays, usual_gap, days), rules.min_stay_days)
    movers = timeline.stays.changes()[0].person
    if len(movers):
        timeline = _without_blur(timeline, visits.among(movers), usual_weight, rules)
    homes, nexts = timeline.stays.changes()
    return timeline.stays, Moves.of(homes, nexts, (homes.last + nexts.first + 2) // 2)


def _likeliest_stays(found: Stays, weight: Integers, penalty: Floats) -> Stays:
    # A region with less weight in all than one change costs is never on the path.
    pair = pairs_of(found)
    rivals = np.flatnonzero(np.bincount(pair, weight)[pair] > penalty[found.person])
    found, weight = runs_of(found.where(rivals), weight[rivals])
    # Someone who is often seen elsewhere must show more before it counts as a change.
    restlessness = np.log(1 + np.bincount(found.person, minlength=len(penalty))) / np.log(CALM_RUNS)
    return best_path(found, weight, penalty * np.maximum(restlessness, 1))


def _with_unseen_ends(stays: Stays, usual_gap: Floats, days: tuple[int, int]) -> _Timeline:
    """A stay gets half the silence beside it, but no more than is usual for that person."""
    is_start = is_first(stays.person)
    before = np.where(
        is_start, stays.first - days[0], (stays.first - np.roll(stays.last, 1) - 1) / 2
    )
    after = np.where(np.roll(is_start, -1), days[1] - stays.last, np.roll(before, -1))
    most = 2 * usual_gap[stays.person]
    began, ended = stays.first - np.clip(before, 0, most), stays.last + np.clip(after, 0, most)
    return _Timeline(stays, began.astype(float), ended.astype(float))


def _without_trips(timeline: _Timeline, min_stay_days: int) -> _Timeline:
    while True:
        length = timeline.ended - timeline.began + 1
        trips = is_local_minimum(
            np.where(length < min_stay_days, length, np.inf), timeline.stays.person
        )
        if not trips.any():
            return timeline
        timeline = timeline.where(~trips).joined()


def _without_blur(
    timeline: _Timeline, visits: Visits, usual_weight: Floats, rules: MoveRules
) -> _Timeline:
    while True:
        stays = timeline.stays
        rows = np.flatnonzero(~is_first(stays.person))
        one, other = stays.where(rows - 1), stays.where(rows)
        table = (
            np.array(
                [
                    [
                        visits.between(stay.person, region, stay.first, stay.last, weighted=True)
                        for region in (one.region, other.region)
                    ]
                    for stay in (one, other)
                ]
            )
            / usual_weight[one.person]
        )
        share = table[:, 1] / table.sum(axis=1)
        clarity = np.minimum(
            (share[1] - share[0]) / max(rules.min_contrast, 1e-9),
            _evidence(table) / (EVIDENCE_PER_PENALTY * rules.switch_penalty),
        )
        blurred = is_local_minimum(np.where(clarity < 1, clarity, np.inf), one.person)
        if not blurred.any():
            return timeline
        totals = table.sum(axis=0)
        home = np.where(totals[1] > totals[0], other.region, one.region)[blurred]
        stays.region[rows[blurred] - 1] = stays.region[rows[blurred]] = home
        timeline = timeline.joined()


def _evidence(table: Floats) -> Floats:
    """The G statistic of 2 by 2 tables, which lie along the last axis."""
    expected = table.sum(axis=0) * table.sum(axis=1, keepdims=True) / table.sum(axis=(0, 1))
    terms: Floats = table * np.log(np.maximum(table, 1e-9) / expected)
    return 2 * terms.sum(axis=(0, 1))
