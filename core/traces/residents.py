"""Who lived in the affected area, and where each of them was at the end of each day."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Integers
from ..geometry import EARTH_RADIUS_KM, unit_vectors
from ..readers.calls.sightings import Batch
from ..sorting import is_first, most_frequent, runs, tally

FEWEST_HOME_DAYS = 2  # with one, a visitor cannot be told from a resident
UNSEEN, HOME, AWAY = range(3)


@dataclass(frozen=True)
class Event:
    first_day: int  # of the baseline
    day: int
    last_day: int
    is_affected: Flags  # for each spot
    reach_km: float

    @property
    def baseline_days(self) -> int:
        return self.day - self.first_day

    @property
    def days(self) -> int:
        return self.last_day - self.first_day + 1


@dataclass(frozen=True)
class Residents:
    """Tables of days by people."""

    home: Integers  # a region, for each person
    seen: Integers  # UNSEEN, HOME or AWAY, at the day's last sighting
    host: Integers  # the region, where that is AWAY
    strayed: Flags  # seen away at any time of the day
    is_cut_off: Flags  # their home tower was silent

    def __len__(self) -> int:
        return len(self.home)

    @classmethod
    def first_of(cls, parts: Iterable[Residents], most: int) -> Residents:
        taken: list[Residents] = []
        for part in parts:
            taken.append(part)
            if sum(map(len, taken)) >= most:
                break
        tables = ([getattr(part, each.name) for part in taken] for each in fields(cls))
        return cls(*(np.concatenate(table, axis=-1)[..., :most].copy() for table in tables))


class Evenings:
    """The sightings of a batch within an event's days, and everyone's home before it.

    Home is the commonest last place of the day. A zone is a region's part inside the affected
    area, or its part outside.
    """

    def __init__(self, batch: Batch, event: Event) -> None:
        self._spots, self._event = batch.spots, event
        rows = np.flatnonzero((batch.day >= event.first_day) & (batch.day <= event.last_day))
        self.person, self.spot = batch.person[rows], batch.spot[rows]
        self.day, second = batch.day[rows] - event.first_day, batch.second[rows]
        self.zone = batch.region[rows] * 2 + event.is_affected[self.spot]
        firsts, lasts = runs(self.person, self.day)
        # Several sightings are last where the records give only the date.
        self.is_last = second == np.repeat(np.maximum.reduceat(second, firsts), lasts - firsts + 1)
        before = self.is_last & (self.day < event.baseline_days)
        person, zone, _, _ = tally(self.person[before], self.zone[before], self.day[before])
        people, homes = most_frequent(person, zone)
        self.home = np.full(len(batch.keys), -1)
        self.home[people] = homes
        days_at_home = np.bincount(person[zone == self.home[person]], minlength=len(self.home))
        self.home[days_at_home < FEWEST_HOME_DAYS] = -1
        self.is_resident = (self.home >= 0) & (self.home % 2 == 1)

    def others_seen(self) -> Integers:
        """How many of those who live elsewhere were seen on each day."""
        is_other = (self.home >= 0) & ~self.is_resident
        counted = is_first(self.person, self.day) & is_other[self.person]
        return np.bincount(self.day[counted], minlength=self._event.days)

    def residents(self, is_silent: Flags) -> Residents:
        """`is_silent` is for each tower and each of the event's days."""
        rows = np.flatnonzero(self.is_resident[self.person])
        person = (np.cumsum(self.is_resident) - 1)[self.person[rows]]
        day, spot, zone, is_last = (a[rows] for a in (self.day, self.spot, self.zone, self.is_last))
        home = self.home[self.is_resident]
        is_home = zone == home[person]
        slept = is_home & is_last & (day < self._event.baseline_days)
        _, home_spot = most_frequent(person[slept], spot[slept])
        never = np.zeros((1, self._event.days), bool)  # for the tower -1
        is_cut_off = np.concatenate([is_silent, never])[self._spots.tower[home_spot]].T
        # A silent tower's calls go to the next one, which may stand across a border.
        doubtful = np.flatnonzero(~is_home & is_cut_off[day, person])
        is_home[doubtful] = self._within_reach(spot[doubtful], home_spot[person[doubtful]])

        def table(kind: type, *layers: tuple[Flags, Any]) -> NDArray[Any]:
            cells: NDArray[Any] = np.zeros((self._event.days, len(home)), kind)
            for where, value in layers:
                cells[day[where], person[where]] = value
            return cells

        left = is_last & ~is_home
        return Residents(
            home // 2,
            table(np.int8, (left, AWAY), (is_last & is_home, HOME)),
            table(np.int32, (left, zone[left] // 2)),
            table(bool, (~is_home, True)),
            np.ascontiguousarray(is_cut_off),
        )

    def _within_reach(self, spot: Integers, home_spot: Integers) -> Flags:
        here, home = (
            unit_vectors(self._spots.lon[s], self._spots.lat[s]) for s in (spot, home_spot)
        )
        near: Flags = np.linalg.norm(here - home, axis=1) * EARTH_RADIUS_KM <= self._event.reach_km
        return near
