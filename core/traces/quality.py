"""The quality of call records, in figures and sentences that have been through the gate."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np

from .. import arrays
from ..about import About, Kind
from ..arrays import Flags, Floats, Integers
from ..feedback import counted, listed
from ..gate import FEW, LARGEST_SUPPRESSED, RULE, gate, in_words, status_sql
from ..periods import date_sql, day_of, span
from ..readers.calls.places import HARMLESS_ID
from ..readers.calls.sightings import Sightings
from ..readers.raw import Reason
from ..results import Result
from ..session import Session
from ..sorting import runs
from .activity import Activity, Counts
from .turnover import describe_change

DAYS_NAMED = 5
NOTABLE_SHARE = 0.005  # of the rows; fewer rejected for one reason are left to the log

_SILENT = "silent"


class Quality:
    """Made after a full pass. It logs what is wrong."""

    def __init__(self, session: Session, sightings: Sightings, activity: Activity) -> None:
        self._session, self._activity, self._sightings = session, activity, sightings
        self.account, self.noun, self.unit = sightings.account, sightings.spots.noun, sightings.unit
        counts = activity.counts
        is_large = counts["tower"].people > LARGEST_SUPPRESSED
        self._is_silent: Flags = activity.is_silent & is_large[:, None]
        self.days = [day_of(activity.first_day + day) for day in range(activity.days)]
        self.has_data = counts["day"].records > 0
        self.people = gate(counts["day"].people)
        self.records, self.repeats, self.unplaced = (
            _gated(counts[name]) for name in ("day", "repeats", "unplaced")
        )
        # The towers of a few people would count their movements.
        self.live, self.silent = (
            np.where(np.isnan(self.people), np.nan, towers.sum(axis=0))
            for towers in (activity.by_tower > 0, self._is_silent)
        )
        self.is_missing, self.is_partial = (
            flags & (activity.usual > 2 * LARGEST_SUPPRESSED) | ~self.has_data
            for flags in (activity.is_missing, activity.is_partial)
        )
        self.is_partial &= self.has_data
        found = [*self._gaps(), *self._outages(), *map(describe_change, activity.id_changes)]
        self.faults = [*self._rejections(), *found]
        session.feedback.info(self.summary)
        for fault in found:  # the account has logged the rejections
            session.feedback.warn(fault)

    @property
    def summary(self) -> str:
        everyone = in_words(self.everyone)
        return (
            f"The records are of {everyone} {self.unit}, from {span(self.days[0], self.days[-1])}."
        )

    @property
    def about(self) -> About:
        days = self.days[0], self.days[-1]
        return About(Kind.TABLE, "Quality of the records", self.account.sources, (), RULE, days)

    def daily(self) -> Result:
        figures = {
            "records": self.records,
            "people": self.people,
            "live_towers": self.live,
            "silent_towers": self.silent,
            "repeats": self.repeats,
            "unplaced": self.unplaced,
        }
        flags = {"has_data": self.has_data, "missing": self.is_missing, "partial": self.is_partial}
        self._session.store(
            "daily",
            {"day": self._activity.first_day + np.arange(len(self.days)), **figures}
            | {name: each.view(np.int8) for name, each in flags.items()},
        )
        counts = ", ".join(f"CASE WHEN has_data THEN {n}::BIGINT END AS {n}" for n in figures)
        query = f"""SELECT {date_sql("day")} AS date, {counts}, {status_sql("people", "has_data")},
            CASE WHEN missing THEN 'missing' WHEN partial THEN 'partial' END AS fault FROM daily"""
        return Result(self.about, query)

    def towers(self) -> Result:
        """A row for each tower that could not be placed, and for each outage."""
        spots, lost = self._sightings.spots, self._activity.counts["faulty spot"]
        names = self._tower_names()
        is_nameable = (lost.people > LARGEST_SUPPRESSED) | (
            spots.problem[: len(lost.people)] != Reason.UNKNOWN_TOWER.number
        )
        faulty = [
            spot
            for spot, name in enumerate(names[: len(lost.records)])
            if name and lost.records[spot] and (is_nameable[spot] or len(name) <= HARMLESS_ID)
        ]
        tower, first, last = self._silences()
        spot_of = np.zeros(len(self._is_silent), int)
        spot_of[spots.tower[spots.tower >= 0]] = np.flatnonzero(spots.tower >= 0)
        rows, nothing = [*faulty, *spot_of[tower]], np.full(len(faulty), np.nan)
        faults = [Reason.numbered(spots.problem[spot]).value for spot in faulty]
        codes = [spots.regions.codes[r] if r >= 0 else None for r in spots.region[rows]]
        columns: dict[str, Any] = {
            "cell": arrays.texts([names[spot] for spot in rows]),
            "region": arrays.texts(codes),
            "fault": arrays.texts([*faults, *[_SILENT] * len(tower)]),
            "first": np.r_[nothing, first + self._activity.first_day],
            "last": np.r_[nothing, last + self._activity.first_day],
            "records": np.r_[_gated(lost)[faulty], np.zeros(len(tower))],
            "lon": spots.lon[rows],
            "lat": spots.lat[rows],
        }
        self._session.store("faulty_towers", columns)
        query = f"""SELECT cell, region, fault, {date_sql("first")} AS first_day,
            {date_sql("last")} AS last_day, records::BIGINT AS records,
            {status_sql("records")}, lon, lat
            FROM faulty_towers ORDER BY fault, records DESC, first, cell"""
        return Result(About(Kind.TABLE, "Towers at fault", self.account.sources, (), RULE), query)

    def _rejections(self) -> list[str]:
        return [
            f"Left out: {_percent(rows / self.account.rows_read)} of the rows, for {reason.value}."
            for reason, rows in sorted(self.account.rejected.items(), key=lambda pair: -pair[1])
            if rows >= NOTABLE_SHARE * self.account.rows_read and not np.isnan(self.everyone)
        ]

    @property
    def everyone(self) -> float:
        return float(gate(self._activity.counts["all"].people)[0])

    def _gaps(self) -> list[str]:
        if np.isnan(self.everyone):
            return [f"The records are of {FEW} {self.unit}, so their days are not judged."]
        sentences = []
        if self.is_missing.any():
            sentences.append(
                f"There are no records, or hardly any, on {self._spans(self.is_missing)}."
            )
        usual = gate(self._activity.usual)
        shares = [
            f"{span(self.days[day], self.days[day])} ({_percent(self.records[day] / usual[day])})"
            for day in np.flatnonzero(self.is_partial & (self.records > 0))
        ]
        if shares:
            sentences.append(
                f"Only part of the usual records are there on {listed(shares, DAYS_NAMED)}."
            )
        return sentences

    def _outages(self) -> list[str]:
        tower, first, last = self._silences()
        if not len(tower):
            return []
        still = int((last == np.flatnonzero(~self._activity.is_missing)[-1]).sum())
        day = int(np.bincount(first).argmax())
        share = f", {(first == day).sum():,} of them" * bool((first != day).any())
        return [
            f"{counted(len(set(tower)), self.noun)} went silent{share} on "
            f"{span(self.days[day], self.days[day])}. "
            f"Still silent on the last day: {still:,}."
        ]

    def _silences(self) -> tuple[Integers, Integers, Integers]:
        """Each tower, first day and last day. A missing day does not end a silence."""
        days = np.flatnonzero(~self._activity.is_missing)
        tower, place = np.nonzero(self._is_silent[:, days])
        firsts, lasts = runs(tower, place - np.arange(len(place)))
        return tower[firsts], days[place[firsts]], days[place[lasts]]

    def _tower_names(self) -> Sequence[str | None]:
        return [cell for (cell,) in self._session.rows("SELECT cell FROM spots ORDER BY spot")]

    def _spans(self, flags: Flags) -> str:
        days = np.flatnonzero(flags)
        pairs: list[tuple[date, date]] = [
            (self.days[days[first]], self.days[days[last]])
            for first, last in zip(*runs(days - np.arange(len(days))), strict=True)
        ]
        return listed([span(*pair) for pair in pairs], DAYS_NAMED)


def _gated(counts: Counts) -> Floats:
    return gate(counts.records, counts.people)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.1 else f"{share:.1%}"
