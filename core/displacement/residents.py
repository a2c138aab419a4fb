"""Who lived in the affected area, and where each of them was at the end of each day."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats, Integers
from ..geometry import EARTH_RADIUS_KM, unit_vectors
from ..readers.calls.sightings import Batch
from ..sorting import is_first, most_frequent, pair_key, runs, tally
from ..traces.visits import NIGHT_WEIGHT, is_night
from .event import Event
from .handover import Outages

FEWEST_HOME_DAYS = 2  # with one, a visitor cannot be told from a resident
UNSEEN, HOME, AWAY = range(3)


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

    def in_parts(self, size: int) -> Iterator[Residents]:
        """At least one."""
        for first in range(0, max(len(self), 1), size):
            tables = (getattr(self, each.name)[..., first : first + size] for each in fields(self))
            yield Residents(*map(np.ascontiguousarray, tables))

    @classmethod
    def first_of(cls, parts: Iterable[Residents], most: int) -> Residents:
        taken: list[Residents] = []
        for part in parts:
            taken.append(part)
            if sum(map(len, taken)) >= most:
                break
        tables = ([getattr(part, each.name) for part in taken] for each in fields(cls))
        return cls(*(np.concatenate(table, axis=-1)[..., :most].copy() for table in tables))


def _is_last(person: Integers, day: Integers, second: Integers) -> Flags:
    """Several sightings of a day are last where the records give only the date."""
    firsts, lasts = runs(person, day)
    is_last: Flags = second == np.repeat(np.maximum.reduceat(second, firsts), lasts - firsts + 1)
    return is_last


class Evenings:
    """The sightings of a batch within an event's days, and everyone's home before it.

    Home is the commonest last place of the day, with more weight at night. A zone is a region's
    part inside the affected area, or its part outside.
    """

    def __init__(self, batch: Batch, event: Event) -> None:
        self._spots, self._event = batch.spots, event
        rows = np.flatnonzero((batch.day >= event.first_day) & (batch.day <= event.last_day))
        self.person, self.spot = batch.person[rows], batch.spot[rows]
        self.day, self.second = batch.day[rows] - event.first_day, batch.second[rows]
        self.zone = batch.region[rows] * 2 + event.is_affected[self.spot]
        before = _is_last(self.person, self.day, self.second) & (self.day < event.baseline_days)
        weight = np.where(is_night(self.second[before]), NIGHT_WEIGHT, 1)
        person, zone, _, weight, _ = tally(
            self.person[before], self.zone[before], self.day[before], weight
        )
        people, homes = most_frequent(person, zone, weights=weight)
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

    def residents(self, outages: Outages) -> Residents:
        rows = np.flatnonzero(self.is_resident[self.person])
        rows = rows[~self._is_daytime_outing(rows, outages)]
        person = (np.cumsum(self.is_resident) - 1)[self.person[rows]]
        day, spot, zone = self.day[rows], self.spot[rows], self.zone[rows]
        is_last = _is_last(person, day, self.second[rows])
        home = self.home[self.is_resident]
        is_home = zone == home[person]
        slept = is_home & is_last & (day < self._event.baseline_days)
        _, home_spot = most_frequent(person[slept], spot[slept])
        reach = outages.reach_km[self._spots.tower[home_spot]].T
        is_cut_off = ~np.isnan(reach)
        # A silent tower's calls go to the next one, which may stand across a border.
        doubtful = np.flatnonzero(~is_home & is_cut_off[day, person])
        apart_km = self._apart_km(spot[doubtful], home_spot[person[doubtful]])
        is_home[doubtful] = apart_km <= reach[day[doubtful], person[doubtful]]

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

    def _is_daytime_outing(self, rows: Integers, outages: Outages) -> Flags:
        """At work, or on a tower that stands in for another: neither says where they sleep."""
        person, zone, day = self.person[rows], self.zone[rows], self.day[rows]
        is_out = (zone != self.home[person]) & ~is_night(self.second[rows])
        before = is_out & (day < self._event.baseline_days)
        # A trip is in one week, and work in most.
        workers, zones, weeks = tally(*tally(person[before], zone[before], day[before] // 7)[:2])
        is_work = weeks >= max(self._event.baseline_days // 14, 2)
        jobs = pair_key(workers[is_work], zones[is_work])
        is_at_work = np.isin(pair_key(person, zone), jobs)
        is_handed_over = outages.is_standing_in[self._spots.tower[self.spot[rows]], day]
        return np.asarray(is_out & (is_at_work | is_handed_over))

    def _apart_km(self, spot: Integers, home_spot: Integers) -> Floats:
        here, home = (
            unit_vectors(self._spots.lon[s], self._spots.lat[s]) for s in (spot, home_spot)
        )
        apart: Floats = np.linalg.norm(here - home, axis=1) * EARTH_RADIUS_KM
        return apart
