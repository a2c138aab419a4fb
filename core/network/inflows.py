"""Who enters a network, where and when: from a table, a forecast, flows or a Flee scenario."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy.sparse.csgraph import dijkstra
from scipy.special import ndtri

from ..arrays import Flags, Floats
from ..errors import CrossingsError
from ..feedback import listed
from ..readers.count_cells import read_count_cells
from ..readers.count_headers import VOCABULARY
from ..readers.counts import account_of, tell_unreadable
from ..readers.flee import Flee
from ..readers.raw import RawTable, Reason, Source
from ..readers.scan import Account
from ..readers.sources import open_tables
from ..session import Session
from ..settings.forecasts import CountSettings
from ..settings.networks import FitSettings, SimulateSettings
from ..settings.reading import TextSettings
from ..sql import literals
from .graph import Network
from .naming import Finder

LONGEST_DAYS = 3_660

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
        source = flee.inflows()
    tables = open_tables(session, source, VOCABULARY, settings.encoding)
    reading = reading_of(tables[0], settings, ("forecast", "people"))
    found = read_count_cells(session, tables, reading)
    names = [name for (name,) in session.rows(f"SELECT DISTINCT series FROM {_USED} ORDER BY 1")]
    finder = Finder(session, network.places, names, settings.rename)
    places = {name: finder.find(name) for name in names}
    if lost := [name for name, own in places.items() if not own.any()]:
        if len(lost) == len(names):
            finder.insist(lost[0], tables[0].name)
        hints = [f'"{name[:60]}"{finder.hint(name)}' for name in lost[:10]]
        session.feedback.warn(
            f"No place of the network fits {'; '.join(hints)}. Put that right with RENAME."
        )
    later = _downstream(network, places) if reading.value_column == "forecast" else []
    if later:
        session.feedback.info(f"Not entered again, being further along the route: {listed(later)}.")
    session.run(f"""UPDATE count_cells SET problem = CASE WHEN value < 0 THEN {Reason.NEGATIVE.sql}
        WHEN list_contains({literals(lost)}, series) THEN {Reason.UNKNOWN_REGION.sql}
        WHEN list_contains({literals(later)}, series) THEN {Reason.DOWNSTREAM.sql} END
        WHERE problem IS NULL""")
    account = account_of(found)
    tell_unreadable(session)
    rows = session.rows(f"SELECT day, series, sum(value) FROM {_USED} GROUP BY ALL ORDER BY ALL")
    first, last = rows[0][0], rows[-1][0]
    if (last - first).days >= LONGEST_DAYS:
        raise CrossingsError(
            f"The inflows run from {first} to {last}, which is over {LONGEST_DAYS:,} days.",
            "Look for a mistyped year.",
        )
    used = {name: number for number, name in enumerate(sorted({name for _, name, _ in rows}))}
    people = np.zeros(((last - first).days + 1, len(used)))
    for day, name, value in rows:
        people[(day - first).days, used[name]] = value
    if split := [name for name in used if places[name].sum() > 1]:
        session.feedback.info(f"Shared evenly among their places: {listed(split)}.")
    shares = np.array([places[name] / places[name].sum() for name in used])
    spread = _spread(session, tables[0]) if reading.value_column == "forecast" else 0
    return Inflows(first, people, shares, spread), account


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


def _downstream(network: Network, places: dict[str, Flags]) -> list[str]:
    """The series that another leads to, and that do not lead back: they are the same people."""
    matrix, placed = (
        network.matrix(network.weights > 0),
        {n: p for n, p in places.items() if p.any()},
    )
    reach = {
        name: np.isfinite(dijkstra(matrix, indices=np.flatnonzero(own), min_only=True))
        for name, own in placed.items()
    }
    return [
        name
        for name, own in placed.items()
        if any(
            reach[other][own].any() and not reach[name][theirs].any()
            for other, theirs in placed.items()
        )
    ]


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
