"""How busy the network was each day, and which towers were silent. None of this is gated yet."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..readers.calls.sightings import Batch, Sightings
from ..sorting import is_first, runs, sums, tally
from .turnover import id_changes, lifespans

USUAL_WEEKS = 4  # on each side of a day, for what is usual on that weekday
EMPTY_SHARE = 0.1  # of the usual records; with fewer, a day has no data and a tower is silent
PARTIAL_SHARE = 0.7
MISSED_RECORDS = 15  # a silence in which fewer were expected may be chance


@dataclass
class Counts:
    """Records, and the distinct people behind them, for each day or each spot."""

    records: Integers
    people: Integers

    @classmethod
    def of(cls, person: Integers, place: Integers, size: int) -> Counts:
        _, distinct, records = tally(person, place)
        return cls(
            np.bincount(distinct, records, size).astype(int), np.bincount(distinct, minlength=size)
        )

    def __add__(self, other: Counts) -> Counts:
        return Counts(self.records + other.records, self.people + other.people)


Share = tuple[dict[str, Counts], Integers, Integers]


class Activity:
    """Days count from the first of the sightings."""

    def __init__(self, sightings: Sightings) -> None:
        self.spots, self.first_day = sightings.spots, sightings.first_day
        self.days = sightings.last_day - sightings.first_day + 1
        self.by_tower = np.zeros((self.spots.tower.max() + 1, self.days), np.int32)
        self.counts: dict[str, Counts] = {}
        self._sightings, self._lifespans = sightings, np.zeros((2, self.days), int)

    def of(self, batch: Batch) -> Share:
        """A batch's share, to `add`. This part can run in a thread."""
        day, tower, lost = batch.day - self.first_day, self.spots.tower[batch.spot], batch.unplaced
        people = day[is_first(batch.person, day)]
        fixed = slice(None) if (tower >= 0).all() else tower >= 0
        faulty = int(np.count_nonzero(self.spots.problem))
        counts = {
            "all": Counts(np.array([len(day)]), np.array([is_first(batch.person).sum()])),
            "day": Counts(*(np.bincount(each, minlength=self.days) for each in (day, people))),
            "tower": Counts.of(batch.person[fixed], tower[fixed], len(self.by_tower)),
            "repeats": Counts.of(batch.repeats[0], batch.repeats[1] - self.first_day, self.days),
            "unplaced": Counts.of(lost.person, lost.day - self.first_day, self.days),
            "faulty spot": Counts.of(lost.person, lost.spot, faulty),
        }
        tower_days = tower[fixed].astype(np.int64) * self.days + day[fixed]
        return counts, tower_days, lifespans(batch, self._sightings)

    def add(self, share: Share) -> None:
        counts, tower_days, spans = share
        self._lifespans += spans
        self.counts = {n: self.counts[n] + c if self.counts else c for n, c in counts.items()}
        np.add.at(self.by_tower.reshape(-1), tower_days, np.int32(1))

    @cached_property
    def id_changes(self) -> list[int]:
        return id_changes(self._lifespans, self.first_day)

    @cached_property
    def usual(self) -> Floats:
        """The records expected on each day: the median of its weekday, or of the days around."""
        records = self.counts["day"].records
        step = 7 if self.days >= 21 else 1

        def around(day: int) -> float:
            near = records[day % step :: step][max(day // step - USUAL_WEEKS, 0) :]
            near = near[: 2 * USUAL_WEEKS + 1]
            return float(np.median(near[near > 0] if near.any() else records[records > 0]))

        return np.array([around(day) for day in range(self.days)])

    @cached_property
    def is_missing(self) -> Flags:
        records = self.counts["day"].records
        typical = np.median(records[records > 0])
        return records < EMPTY_SHARE * np.maximum(self.usual, typical)

    @cached_property
    def is_partial(self) -> Flags:
        records = self.counts["day"].records
        is_beyond_chance = self.usual - records > 5 * np.sqrt(self.usual)
        return (records < PARTIAL_SHARE * self.usual) & is_beyond_chance & ~self.is_missing

    @cached_property
    def is_silent(self) -> Flags:
        """For each tower and day. A tower is not silent before its first record."""
        days = np.flatnonzero(~self.is_missing)
        seen, volume = self.by_tower[:, days], self.counts["day"].records[days]
        exposure = np.maximum.accumulate(seen > 0, axis=1) * volume.astype(np.float32)
        expected = exposure * (seen.sum(axis=1) / exposure.sum(axis=1).clip(1))[:, None]
        tower, day = np.nonzero(seen < EMPTY_SHARE * expected)
        firsts, lasts = runs(tower, day - np.arange(len(day)))
        missed = sums((expected[tower, day] * 100).astype(int), firsts) / 100
        is_real = np.repeat(missed >= MISSED_RECORDS, lasts - firsts + 1)
        silent = np.zeros(self.by_tower.shape, bool)
        silent[tower[is_real], days[day[is_real]]] = True
        return silent
