"""The session's `count_cells` on regular dates."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date

import numpy as np

from ..arrays import Flags, Floats
from ..errors import CrossingsError
from ..periods import EPOCH, day_of
from ..session import Session
from ..steps import Steps
from .raw import Reason

MOST_VALUES = 20_000_000
LONE_GAP, LONE_FACTOR = 20, 5  # in steps, and times the longest gap of late


@dataclass(frozen=True)
class Grid:
    steps: Steps
    first: int
    values: Floats  # by step and series
    is_absent: Flags  # without even an empty cell
    clash: tuple[str, date, date] | None  # two dates of one step, for which days had to be used

    def insist_on_rhythm(self, source: str) -> None:
        """Running totals can be reported at any time, but new arrivals belong to their step."""
        if self.clash:
            noun, one, other = self.clash
            raise CrossingsError(
                f"{source} ends with one number a {noun}, but has both {one} and {other}.",
                f"Give one number for each {noun}, or one for each day.",
            )
        *earlier, last = [0, *np.diff(np.flatnonzero(~self.is_absent.all(axis=1))[-30:])]
        if len(earlier) > 10 and last > max(LONE_GAP, LONE_FACTOR * max(earlier)):
            end = self.first + len(self.values) - 1
            raise CrossingsError(
                f"The last date in {source}, {self.steps.day(end)}, comes long after the one "
                f"before it, {self.steps.day(end - int(last))}.",
                "Correct it if it is mistyped, or leave it out with END_DATE.",
            )


def grid_of(session: Session, series: int) -> Grid:
    cells = session.arrays(f"""
        SELECT number, day - DATE '{EPOCH}' AS day,
            coalesce(sum(value) FILTER (problem IS NULL), 'NaN') AS value
        FROM count_cells WHERE problem IS NULL OR problem = {Reason.NO_VALUE.sql} AND day NOT NULL
        GROUP BY ALL ORDER BY day""")
    is_known = np.isfinite(cells["value"])
    known = list(map(day_of, np.unique(cells["day"][is_known])))
    days, which = np.unique(cells["day"], return_inverse=True)
    clash = None
    for steps in (Steps.of(known), Steps(known[-1])):
        first = steps.number(known[0])
        rows = np.array([steps.number(day_of(day)) - first for day in days])[which]
        places = (rows * series + cells["number"])[is_known]
        ordered = np.sort(places)
        if not len(twice := ordered[1:][np.diff(ordered) == 0]):
            break
        one, other, *_ = map(day_of, cells["day"][is_known][places == twice[-1]])
        clash = steps.noun, one, other
    shape = steps.number(known[-1]) - first + 1, series
    if shape[0] * series > MOST_VALUES:
        raise CrossingsError(
            f"{series:,} series from {known[0]} to {known[-1]} make over {MOST_VALUES:,} values.",
            "Look for mistyped years, or split the table.",
        )
    values, is_absent = np.full(shape, np.nan), np.ones(shape, bool)
    values.flat[places] = cells["value"][is_known]
    is_inside = (rows >= 0) & (rows < len(values))
    is_absent[rows[is_inside], cells["number"][is_inside]] = False
    return Grid(steps, first, values, is_absent, clash)
