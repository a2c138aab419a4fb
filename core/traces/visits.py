"""What the methods of finding moves take and give, for a batch of people."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Integers
from ..readers.calls.sightings import Batch
from ..sorting import is_first, sort_rows

NIGHT_FROM, NIGHT_UNTIL = 19 * 3600, 9 * 3600  # as in Chi et al.; a bare date counts as night
NIGHT_WEIGHT = 3  # where someone sleeps says more of their home than where they work

DAY_BITS = 18  # a key packs a number and a day; negative days borrow from the number


def day_key(number: Integers, day: Integers) -> Integers:
    """Sorts by the number, such as a person, and then by the day."""
    return (number.astype(np.int64) << DAY_BITS) + day


def is_night(second: Integers) -> Flags:
    return (second >= NIGHT_FROM) | (second < NIGHT_UNTIL)


@dataclass(frozen=True)
class Visits:
    """One for each person, day and region with a sighting, in that order."""

    person: Integers
    day: Integers
    region: Integers
    weight: Integers

    @classmethod
    def of(cls, batch: Batch) -> Visits:
        is_new = is_first(batch.day, batch.region, batch.person)
        firsts, night = np.flatnonzero(is_new), is_night(batch.second)
        at_night, later = night.take(firsts), np.flatnonzero(night & ~is_new)
        at_night[later - np.cumsum(~is_new, dtype=np.int32).take(later)] = True
        weight = at_night.view(np.int8) * np.int8(NIGHT_WEIGHT - 1) + np.int8(1)
        person, day, region = (
            each.take(firsts) for each in (batch.person, batch.day, batch.region)
        )
        return cls(person, day, region, weight)

    def among(self, people: Integers) -> Visits:
        wanted = np.zeros(self.person[-1] + 1, bool)
        wanted[people] = True
        rows = np.flatnonzero(wanted.take(self.person))
        return Visits(
            *(each.take(rows) for each in (self.person, self.day, self.region, self.weight))
        )

    def between(
        self, person: Integers, region: Integers, first: Integers, last: Integers, *, weighted: bool
    ) -> Integers:
        """The visits of each person to that region from one day to another, both included."""
        keys, running = self._by_region
        pair = person.astype(np.int64) * self._regions + region
        start = np.searchsorted(keys, day_key(pair, first))
        end = np.maximum(np.searchsorted(keys, day_key(pair, last), "right"), start)
        return running[end] - running[start] if weighted else end - start

    @cached_property
    def _regions(self) -> int:
        return int(self.region.max(initial=0)) + 1

    @cached_property
    def _by_region(self) -> tuple[Integers, Integers]:
        person, region, day, weight = sort_rows(self.person, self.region, self.day, self.weight)
        pair = person.astype(np.int64) * self._regions + region
        return day_key(pair, day), np.r_[0, np.cumsum(weight)]


class Stays(NamedTuple):
    """By person and time. Both days are included."""

    person: Integers
    region: Integers
    first: Integers
    last: Integers

    def where(self, rows: Flags | Integers) -> Stays:
        return Stays(*(column[rows] for column in self))

    def changes(self) -> tuple[Stays, Stays]:
        """Each stay whose person next stays in another region, and that next stay."""
        is_change = (self.person[1:] == self.person[:-1]) & (self.region[1:] != self.region[:-1])
        rows = np.flatnonzero(is_change)
        return self.where(rows), self.where(rows + 1)


class Moves(NamedTuple):
    person: Integers
    origin: Integers
    destination: Integers
    day: Integers
    uncertainty_days: Integers  # -1 where the method gives none

    @classmethod
    def of(cls, homes: Stays, nexts: Stays, day: Integers) -> Moves:
        gap = np.maximum(nexts.first - homes.last - 1, 0)
        return cls(homes.person, homes.region, nexts.region, day, gap)
