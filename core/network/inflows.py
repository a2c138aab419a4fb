"""Who enters a network, where and when: from a table, a forecast, flows or a Flee scenario."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress

import numpy as np
from scipy.special import ndtri

from ..arrays import Flags, Floats
from ..errors import CrossingsError
from ..feedback import listed
from ..readers.count_cells import read_count_cells
from ..readers.count_headers import VOCABULARY
from ..readers.counts import account_of, tell_unreadable
from ..readers.cumulative import are_cumulative
from ..readers.flee import Flee
from ..readers.raw import RawTable, Reason, Source
from ..readers.scan import Account
from ..readers.sources import open_tables
from ..session import Session
from ..settings.forecasts import CountSettings, Values
from ..settings.networks import LONGEST_DAYS, FitSettings, SimulateSettings
from ..settings.reading import TextSettings
from ..sql import literals
from ..steps import Steps
from .entries import passing_through
from .graph import Network
from .naming import Finder

_USED = "count_cells WHERE problem IS NULL"


@dataclass(frozen=True)
class Inflows:
    first_day: date
    people: Floats  # by day and source
    shares: Floats  # by source and place
    spread: float = 0  # of the logarithm of the whole, where it is a forecast

    def on(self, day: int, runs: int) -> Floats:
        """By run and place, or for all runs alike. The mean of the runs is the number given."""
        people = self.people[day : day + 1].sum(axis=0, keepdims=True) @ self.shares
        if not self.spread:
            return people
        sizes = np.exp(self.spread * ndtri((np.arange(runs) + 0.5) / runs))
        scaled: Floats = people * (sizes / sizes.mean())[:, None]
        return scaled


def read_inflows(
    session: Session, network: Network, source: Source, settings: SimulateSettings | FitSettings
) -> tuple[Inflows, Account]:
    if flee := Flee.at(session, source):
        source, settings = flee.inflows(), replace(settings, inflow_values=Values.AS_GIVEN)
    tables = open_tables(session, source, VOCABULARY, settings.encoding)
    reading = reading_of(tables[0], settings, ("forecast", "people"))
    is_forecast, found = (
        reading.value_column == "forecast",
        read_count_cells(session, tables, reading),
    )
    places = _places_of(session, network, tables[0].name, settings.rename)
    lost = [name for name, own in places.items() if not own.any()]
    later = passing_through(session, network, places, settings.entries, reading.value_column)
    if later:
        session.feedback.info(f"These do not enter (see ENTRIES): {listed(later)}.")
    session.run(f"""UPDATE count_cells SET problem = CASE WHEN value < 0 THEN {Reason.NEGATIVE.sql}
        WHEN list_contains({literals(later)}, series) THEN {Reason.NO_ENTRY.sql}
        WHEN list_contains({literals(lost)}, series) THEN {Reason.UNKNOWN_REGION.sql} END
        WHERE problem IS NULL""")
    account = account_of(found)
    tell_unreadable(session)
    dates, names, given = _by_day(session)
    # Our own columns hold new arrivals, however steadily a scenario makes them rise.
    if not reading.value_column or settings.inflow_values is Values.CUMULATIVE:
        _undo_totals(session, given, names, found.layout.values, settings.inflow_values)
    if split := [name for name in names if places[name].sum() > 1]:
        session.feedback.info(f"Shared evenly among their places: {listed(split)}.")
    shares = np.array([places[name] / places[name].sum() for name in names])
    people = _on_days(session, dates, np.nan_to_num(given), is_forecast)
    return Inflows(dates[0], people, shares, _spread(session, tables[0]) * is_forecast), account


def _places_of(session: Session, network: Network, source: str, renamed: str) -> dict[str, Flags]:
    totals = dict(
        session.rows(f"SELECT series, sum(value) FROM {_USED} GROUP BY 1 ORDER BY 2 DESC, 1")
    )
    finder = Finder(session, network.places, totals, renamed)
    places = {name: finder.find(name) for name in totals}
    lost = [name for name, own in places.items() if not own.any()]
    if lost and len(lost) == len(places):
        raise CrossingsError(
            f'{source} names "{lost[0][:60]}", which is no single place of the network.',
            f"Give the columns date, region and people, with its places{finder.hint(lost[0])}.",
        )
    if lost:
        hints = [f'"{n[:60]}" ({totals[n]:,.0f} people{finder.hint(n)})' for n in lost[:10]]
        session.feedback.warn(
            f"No place of the network fits {'; '.join(hints)}. Put that right with RENAME."
        )
    return places


def _by_day(session: Session) -> tuple[list[date], list[str], Floats]:
    rows = session.rows(f"SELECT day, series, sum(value) FROM {_USED} GROUP BY ALL")
    dates, names = (sorted({row[place] for row in rows}) for place in (0, 1))
    if (dates[-1] - dates[0]).days >= LONGEST_DAYS:
        raise CrossingsError(
            f"The inflows run from {dates[0]} to {dates[-1]}, which is over {LONGEST_DAYS:,} days.",
            "Look for a mistyped year.",
        )
    numbers = {key: number for keys in (dates, names) for number, key in enumerate(keys)}
    given = np.full((len(dates), len(names)), np.nan)
    for day, name, value in rows:
        given[numbers[day], numbers[name]] = value
    return dates, names, given


def _undo_totals(
    session: Session, given: Floats, names: list[str], headings: Sequence[str], told: Values
) -> None:
    """Those who had come by the first date enter on it, and then only the growth."""
    is_total = are_cumulative(given, names, headings, told, "INFLOW_VALUES")
    highest = np.maximum.accumulate(np.nan_to_num(given[:, is_total]), axis=0)
    given[:, is_total] = np.diff(highest, axis=0, prepend=0)
    if which := listed(list(compress(names, is_total))):
        session.feedback.info(
            f"Only the growth of these enters, as they look cumulative: {which}. "
            "If they are not, set INFLOW_VALUES to as_given."
        )


def _on_days(session: Session, dates: list[date], given: Floats, is_forecast: bool) -> Floats:
    """A forecast for a week or a month is shared among its days."""
    steps = Steps.of(dates)
    starts = [(day - dates[0]).days for day in dates]
    ends = [start + 1 for start in starts]
    if is_forecast:
        ends = [(steps.day(steps.number(day) + 1) - dates[0]).days for day in dates]
    elif not steps.is_daily and len(dates) > 2:
        session.feedback.warn(
            f"Each {steps.noun}'s inflow enters on one day. Give days to spread it."
        )
    people = np.zeros((max(ends), given.shape[1]))
    for start, end, row in zip(starts, ends, given, strict=True):
        people[start:end] += row / (end - start)
    return people


def reading_of(table: RawTable, settings: TextSettings, values: Sequence[str]) -> CountSettings:
    """Our own names of columns hold however few the rows are."""
    series = ("series", "region", "destination", "site", "camp", "place", "location")
    value = next((name for name in values if table.find(name)), "")
    return CountSettings(
        date_order=settings.date_order,
        encoding=settings.encoding,
        time_column=next((name for name in ("date", "start") if table.find(name)), ""),
        series_column=next((name for name in series if table.find(name)), ""),
        value_column=value,
    )


def _spread(session: Session, table: RawTable) -> float:
    """From the upper range of a forecast's totals."""
    if not all(map(table.find, ("series", "total", "total_high"))):
        return 0
    series, total, high = (
        f"cells[{table.columns.index(str(table.find(name))) + 1}]"
        for name in ("series", "total", "total_high")
    )
    (ratio,) = session.row(f"""SELECT sum(high) / nullif(sum(total), 0) FROM (
        SELECT max(decimal_number({total})) AS total, max(decimal_number({high})) AS high
        FROM count_rows WHERE problem IS NULL GROUP BY {series})""")
    return float(min(np.log(max(ratio or 1, 1)) / ndtri(0.975), 1))
