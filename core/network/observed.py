"""What was counted on the ground, for single places or whole countries of a network."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..arrays import Flags, Floats
from ..errors import CrossingsError
from ..feedback import listed
from ..periods import day_of, number_of
from ..readers.count_headers import VOCABULARY
from ..readers.counts import read_counts
from ..readers.cumulative import POPULATION
from ..readers.flee import Flee
from ..readers.headers import simplified, words_of
from ..readers.raw import Source
from ..readers.scan import Account
from ..readers.sources import open_tables
from ..session import Session
from ..settings.forecasts import Values
from ..settings.networks import FitSettings, Observed
from .graph import Network
from .inflows import Inflows, reading_of
from .naming import Finder


@dataclass(frozen=True)
class Observations:
    names: Sequence[str]
    members: Flags  # by series and place
    days: Floats  # the number of each row's date; arrivals are of the days from there to the next
    values: Floats  # by row and series
    are_stocks: bool
    account: Account
    period: range  # the days to simulate, as numbers

    @property
    def shares(self) -> Floats:
        """A series' people, evenly among its places."""
        shares: Floats = self.members / self.members.sum(axis=1, keepdims=True)
        return shares

    def only(self, kept: Flags) -> Observations:
        names = list(compress(self.names, kept))
        return replace(self, names=names, members=self.members[kept], values=self.values[:, kept])

    def as_counted(self, simulated: Floats, days: range) -> Floats:
        """By day first. A week's arrivals are compared as a whole, as `daily` spreads them."""
        if self.are_stocks:
            return simulated
        rows = np.searchsorted(self.days, days, "right")
        _, starts, lengths = np.unique(rows, return_index=True, return_counts=True)
        means: Floats = np.add.reduceat(simulated, starts) / lengths[:, None, None]
        return means.repeat(lengths, axis=0)

    def daily(self, days: range, known_until: float = np.inf) -> Floats:
        """Stocks are joined by straight lines, and a week's arrivals shared among its days."""
        wanted, result = np.array(days), np.full((len(days), len(self.names)), np.nan)
        lengths = np.diff(self.days, append=2 * self.days[-1] - self.days[-2:][0]).clip(1)
        rows = np.searchsorted(self.days, wanted, "right") - 1
        for number, own in enumerate(self.values.T):
            is_known = np.isfinite(own) & (self.days <= known_until)
            if not self.are_stocks:
                is_inside = (rows >= 0) & (wanted < self.days[-1] + lengths[-1]) & is_known[rows]
                result[is_inside, number] = (own / lengths)[rows[is_inside]]
            elif is_known.any():
                after = np.nan if np.isfinite(known_until) else None
                result[:, number] = np.interp(
                    wanted, self.days[is_known], own[is_known], np.nan, after
                )
        return result


def read_observations(
    session: Session, network: Network, source: Source, settings: FitSettings
) -> Observations:
    found = (
        _of_flee(flee)
        if (flee := Flee.at(session, source))
        else _of_table(session, source, settings)
    )
    finder = Finder(session, network.places, found.names, settings.rename)
    members = np.array([finder.find(name) for name in found.names])
    is_placed = members.any(axis=1)
    if not is_placed.any():
        finder.insist(found.names[0], found.account.sources[0])
    if lost := [
        f'"{name[:60]}"{finder.hint(name)}'
        for name, own in zip(found.names, is_placed, strict=True)
        if not own
    ]:
        session.feedback.warn(
            f"No place of the network fits {'; '.join(lost[:10])}. Put that right with RENAME."
        )
    kind = "people present" if found.are_stocks else "new arrivals"
    session.feedback.info(f"The observed numbers are taken as {kind}. If they are not, set VALUES.")
    return replace(found, members=members).only(is_placed)


def _of_flee(flee: Flee) -> Observations:
    camps, (first, length) = flee.camps(), flee.period()
    days = np.unique(np.concatenate([[number_of(first)], *(own for own, _ in camps.values())]))
    values = np.full((len(days), len(camps)), np.nan)
    for number, (own, counts) in enumerate(camps.values()):
        values[days == number_of(first), number] = np.interp(number_of(first), own, counts)
        values[np.searchsorted(days, own), number] = counts
    account = Account((flee.folder.name,), int(np.isfinite(values).sum()), {})
    period = range(number_of(first), number_of(first) + length)
    return Observations(list(camps), np.empty(0, bool), days, values, True, account, period)


def _of_table(session: Session, source: Source, settings: FitSettings) -> Observations:
    tables = open_tables(session, source, VOCABULARY, settings.encoding)
    is_told_arrivals = settings.values is Observed.ARRIVALS
    reading = reading_of(
        tables[0], settings, ("arrivals" if is_told_arrivals else "present", "people")
    )
    titles = " ".join([reading.value_column] if reading.value_column else tables[0].columns)
    is_cumulative = "cumul" in titles.lower() and settings.values is not Observed.STOCKS
    values = Values.CUMULATIVE if is_cumulative else Values.AS_GIVEN
    counts = read_counts(session, tables, replace(reading, values=values))
    are_stocks = settings.values is Observed.STOCKS
    if settings.values is Observed.AUTOMATIC and not is_cumulative:
        are_stocks = bool(words_of(titles) & POPULATION) or (
            "arrivals" not in map(simplified, tables[0].columns) and _mostly_rise(counts.values)
        )
    days = [number_of(counts.day(row)) for row in range(len(counts.values) + 1)]
    period = range(days[0], days[-2] + 1 if are_stocks else days[-1])
    return Observations(
        counts.names,
        np.empty(0, bool),
        np.array(days[:-1], float),
        counts.values,
        are_stocks,
        counts.account,
        period,
    )


def _mostly_rise(values: Floats) -> bool:
    changes = np.concatenate([np.diff(own[np.isfinite(own)]) for own in values.T])
    return bool((changes > 0).sum() > 2 * (changes < 0).sum())


def inflows_from(session: Session, network: Network, seen: Observations) -> Inflows:
    """Where none are given: the arrivals at the start of the route, or the growth of all stocks."""
    values, first = seen.daily(seen.period), day_of(seen.period[0])
    shares = seen.shares
    is_way = ~network.is_stay & (network.weights > 0)
    if not seen.are_stocks:
        is_entry = ~entering(network, seen.members)[:, is_way].any(axis=1)
        if not is_entry.any():
            raise CrossingsError(
                "No observed place is the start of the route, so it is unknown where people enter.",
                "Give INFLOWS.",
            )
        session.feedback.info(f"People enter as observed at {listed(seen.only(is_entry).names)}.")
        return Inflows(
            first, np.column_stack([_bridged(own) for own in values.T[is_entry]]), shares[is_entry]
        )
    is_free = ~seen.members.any(axis=0)
    is_start = ~np.isin(np.arange(len(is_free)), network.destination[is_way]) & np.isin(
        np.arange(len(is_free)), network.origin[is_way]
    )
    starts = is_start if is_start.any() else is_free if is_free.any() else ~is_free
    named = list(compress(network.places.names, starts))
    session.feedback.info(f"The growth of the total enters at {listed(named)}.")
    people = np.zeros((len(values), len(shares) + 1))
    people[0, :-1] = np.nan_to_num(values[0])
    people[1:, -1] = np.diff(np.maximum.accumulate(np.nansum(values, axis=1)))
    return Inflows(first, people, np.vstack([shares, starts / starts.sum()]))


def with_first_stocks(inflows: Inflows, seen: Observations) -> Inflows:
    """Those who were counted on the first day are there, whether or not the inflows have them."""
    first = number_of(inflows.first_day)
    entered = seen.members @ (inflows.people[0] @ inflows.shares)
    there = np.zeros((len(inflows.people), len(seen.names)))
    there[0] = np.nan_to_num(seen.daily(range(first, first + 1))[0] - entered).clip(0)
    people, shares = np.hstack([inflows.people, there]), np.vstack([inflows.shares, seen.shares])
    return replace(inflows, people=people, shares=shares)


def entering(network: Network, members: Flags) -> Flags:
    """By series and edge: those that lead into it from outside."""
    return members[:, network.destination] & ~members[:, network.origin]


def _bridged(values: Floats) -> Floats:
    known = np.flatnonzero(np.isfinite(values))
    return np.interp(np.arange(len(values)), known, values[known])
