"""Sightings in batches of people, which is how every analysis of traces meets them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np

from ... import arrays
from ...arrays import Integers
from ...feedback import Feedback
from ...sorting import is_first, sort_rows
from ...threads import in_turn
from ..raw import Reason
from ..scan import Account
from .hours import SECONDS_A_DAY, Hours
from .places import Spots
from .storage import Columns, Shelves, shelf_of

BATCH_ROWS = 1_000_000

Outcome = TypeVar("Outcome")


class Unplaced(NamedTuple):
    """The records that were rejected for their place."""

    person: Integers
    day: Integers
    spot: Integers


@dataclass(frozen=True)
class Batch:
    """All that is known of some people, without repeats, by person, day, spot and second."""

    keys: Integers  # the hash of each person's id
    person: Integers  # an index into `keys`
    day: Integers  # local, since 1970
    spot: Integers
    second: Integers  # of the day
    offset_min: Integers  # 0 where the time is plain
    spots: Spots
    unplaced: Unplaced
    repeats: tuple[Integers, Integers]  # the person and day of each

    @cached_property
    def region(self) -> Integers:
        return self.spots.region.take(self.spot)

    def among(self, is_wanted: arrays.Flags) -> Batch:
        """Only the sightings of some of `keys`."""
        rows = np.flatnonzero(is_wanted[self.person])
        names = "person", "day", "spot", "second", "offset_min"
        return replace(self, **{name: getattr(self, name)[rows] for name in names})


@dataclass
class Sightings:
    spots: Spots
    first_day: int
    last_day: int
    sources: tuple[str, ...]
    unit: str  # subscribers, or people
    shelves: Shelves
    hours: Hours
    rejected_early: Counter[Reason]
    examples: Mapping[Reason, str]
    _account: Account | None = field(default=None, init=False)

    @property
    def account(self) -> Account:
        """Known once `each` has been through all batches."""
        if self._account is None:
            raise RuntimeError("no pass over the sightings has finished")
        return self._account

    def each(self, work: Callable[[Batch], Outcome], feedback: Feedback) -> Iterator[Outcome]:
        """Do some work on every batch, in threads. The batches are random samples of people."""

        def load_and_work(shelves: range) -> tuple[Integers, Outcome]:
            batch, fates = self._load(self.shelves.take(shelves))
            return fates, work(batch)

        ranges, total = self.shelves.ranges(BATCH_ROWS), np.zeros(len(Reason) + 1, np.int64)
        for done, (fates, outcome) in enumerate(in_turn(load_and_work, ranges), 1):
            total += fates
            feedback.progress(done / len(ranges))
            yield outcome
        if self._account is None:
            late = Counter({reason: int(total[reason.number]) for reason in Reason})
            account = Account(self.sources, int(total[0]), self.rejected_early + late)
            self._account = account.reported(feedback, self.examples)

    def batch_of(self, key: int) -> Batch:
        """The sightings of one person."""
        batch, _ = self._load(self.shelves.take(shelf_of(key)))
        return batch.among(batch.keys == np.uint64(key))

    def _load(self, columns: Columns) -> tuple[Batch, Integers]:
        """Also how many rows were used, and how many rejected for each reason."""
        person, keys = arrays.ranked(columns["person"])
        seconds = columns["second"]
        offset: Integers = np.zeros(len(person), np.int16)
        problem: Integers = np.zeros(len(person), np.uint8)
        if "hour" in columns:
            hour = columns["hour"]
            seconds, offset = (
                seconds + self.hours.start.take(hour),
                self.hours.offset_min.take(hour),
            )
            problem = self.hours.problem.take(hour)
        day = seconds // SECONDS_A_DAY
        second = seconds - day * SECONDS_A_DAY
        if len(day) and not self.first_day <= int(day.min()) <= int(day.max()) <= self.last_day:
            is_stray = (day < self.first_day) | (day > self.last_day)
            problem[is_stray & (problem == 0)] = Reason.STRAY_TIME.number
        spot = self.spots.of(columns["place"], day)
        lost = np.flatnonzero(spot < np.count_nonzero(self.spots.problem))
        lost = lost[problem[lost] == 0]
        unplaced = Unplaced(person[lost], day[lost].astype(np.int32), spot[lost])
        problem[lost] = self.spots.problem[unplaced.spot]
        is_extra = self._is_extra(columns, day)

        fates = np.zeros(len(Reason) + 1, np.int64)
        rows: list[Integers] = [person, day, spot, second, is_extra.view(np.int8), offset]
        if problem.any():
            fates += np.bincount(problem[(problem > 0) & ~is_extra], minlength=len(fates))
            rows = [column[problem == 0] for column in rows]
        person, day, spot, second, extra, offset = sort_rows(*rows)
        is_new = is_first(second, spot, day, person)
        repeated = np.flatnonzero(~is_new)
        repeated = repeated[extra[repeated] == 0]
        repeats = person[repeated], day[repeated]
        fates[Reason.REPEAT.number] = len(repeats[0])
        fates[0] = len(extra) - np.count_nonzero(extra) - len(repeats[0])
        rows = [person, day, spot, second, offset]
        if not is_new.all():
            rows = [column[is_new] for column in rows]
        person, day, spot, second, offset = rows
        return Batch(keys, person, day, spot, second, offset, self.spots, unplaced, repeats), fates

    def _is_extra(self, columns: Columns, day: Integers) -> arrays.Flags:
        """Of two parties on a row the caller stands for it, unless only the other can be used."""
        if "partner" not in columns:
            return np.zeros(len(day), bool)
        partner = columns["partner"]
        has_partner = (partner != 0) & (self.spots.problem[self.spots.of(abs(partner), day)] == 0)
        is_placed = self.spots.problem[self.spots.of(columns["place"], day)] == 0
        is_extra: arrays.Flags = np.where(
            partner < 0, has_partner | ~is_placed, has_partner & ~is_placed
        )
        return is_extra
