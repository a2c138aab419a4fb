"""Any table of counts by date, as regular series in which a gap is not a zero."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress

import numpy as np

from .. import arrays
from ..arrays import Flags, Floats
from ..errors import CrossingsError
from ..feedback import Feedback, counted, listed
from ..privacy import without_numbers
from ..session import Session
from ..settings.forecasts import CountSettings
from ..steps import Steps
from ..text.folding import define_fold, fold_all
from .count_cells import CountCells, read_count_cells
from .count_grid import Grid, grid_of
from .count_repeats import settle_repeats
from .cumulative import are_cumulative, new_arrivals
from .raw import Reason, Source
from .scan import Account
from .strays import bulk_of

MOST_SERIES, LARGEST_COUNT = 5_000, 1e12
LIVELY_STEPS = 14
STRAY_SHARE = 0.03  # of the dates


@dataclass(frozen=True)
class Counts:
    names: Sequence[str]
    values: Floats  # by step and series
    steps: Steps
    first_step: int
    is_cumulative: Flags  # as the series was given
    positions: Floats  # of each series, if the table has coordinates; otherwise NaN
    account: Account
    notes: Sequence[str]

    def day(self, row: int) -> date:
        """Of a row of `values`, or of one beyond them."""
        return self.steps.day(self.first_step + row)

    def only(self, kept: Flags, latest: int) -> Counts:
        """Some of the series, and at most so many steps from the first that has a value."""
        values = self.values[:, kept]
        start = max(len(values) - latest, int(np.isfinite(values).any(axis=1).argmax()))
        return replace(
            self,
            names=list(compress(self.names, kept)),
            values=values[start:],
            first_step=self.first_step + start,
            is_cumulative=self.is_cumulative[kept],
            positions=self.positions[kept],
        )


def read_counts(session: Session, source: Source, settings: CountSettings) -> Counts:
    found = read_count_cells(session, source, settings)
    names = _number_series(session)
    _reject_cells(session, settings)
    settle_repeats(found, settings)
    account, notes = account_of(found), tell_unreadable(session)
    grid = grid_of(session, len(names))
    is_cumulative = are_cumulative(
        grid.values, names, found.layout.values, settings.values, "VALUES"
    )
    notes += _undo_totals(session, grid.values, names, is_cumulative)
    if settings.missing_is_zero:
        grid.values[grid.is_absent & ~is_cumulative] = 0
    elif not is_cumulative.all():
        grid.insist_on_rhythm(account.sources[0])
    values = _without_empty_end(grid, session.feedback)
    positions = _positions(session, len(names))
    return Counts(names, values, grid.steps, grid.first, is_cumulative, positions, account, notes)


def _number_series(session: Session) -> list[str]:
    """Add `number` to the cells. Spellings of one name are one series."""
    written = [
        name
        for (name,) in session.rows(f"""
        SELECT series FROM count_cells WHERE series IS NOT NULL AND day IS NOT NULL
        GROUP BY ALL ORDER BY min(rowid) LIMIT {MOST_SERIES + 1}""")
    ]
    if len(written) > MOST_SERIES:
        raise CrossingsError(
            f"The table has more than {MOST_SERIES:,} series.",
            "Choose the right SERIES_COLUMN, or split the table.",
        )
    define_fold(session)
    keys = {name: " ".join(folded.split()) for name, folded in fold_all(session, written).items()}
    names: dict[str, str] = {}
    for name in written:
        names.setdefault(keys[name], name)
    numbers = {key: number for number, key in enumerate(names)}
    own = np.array([numbers[keys[name]] for name in written], np.int32)
    session.store("spellings", {"series": arrays.texts(written), "number": own})
    session.run("""CREATE OR REPLACE TABLE count_cells AS
        FROM count_cells LEFT JOIN spellings USING (series)""")
    return list(names.values())


def _reject_cells(session: Session, settings: CountSettings) -> None:
    days = session.rows(
        "SELECT DISTINCT day, 1 FROM count_cells WHERE problem IS NULL ORDER BY day"
    )
    first, last = date.min, date.max
    if len(days) > 2 and Steps.of([day for day, _ in days]).months < 3:
        first, last = bulk_of(days, max(1, STRAY_SHARE * len(days)))
    session.run(f"""UPDATE count_cells SET problem = CASE
        WHEN day NOT BETWEEN '{first}' AND '{last}' THEN {Reason.STRAY_TIME.sql}
        WHEN day > '{settings.end_date or date.max}' THEN {Reason.OTHER_DAYS.sql}
        WHEN value < 0 THEN {Reason.NEGATIVE.sql}
        WHEN value > {LARGEST_COUNT} THEN {Reason.NO_VALUE.sql} END WHERE problem IS NULL""")


def account_of(found: CountCells) -> Account:
    """A row is used if any of its numbers is."""
    found.rows.session.run("""UPDATE count_rows SET problem = fate.problem FROM (
            SELECT line, max(problem) AS problem FROM count_cells
            GROUP BY line HAVING count(problem) = count(*)) AS fate
        WHERE count_rows.rowid = line""")
    return found.rows.account()


def tell_unreadable(session: Session) -> list[str]:
    """Of the cells that are left out though they hold something."""
    cells, example = session.row(f"""
        SELECT count(*), first((series, day, written) ORDER BY rowid) FROM count_cells
        WHERE problem IN ({Reason.NO_VALUE.sql}, {Reason.NEGATIVE.sql})
            AND NOT means_nothing(written)
            AND NOT coalesce(value BETWEEN 0 AND {LARGEST_COUNT}, false)""")
    if not cells:
        return []
    series, day, written = example
    note = f"Taken as unknown: {counted(cells, 'cell')} with no readable count."
    session.feedback.warn(
        f'{note} The first is "{without_numbers(written)[:30]}", for {series[:60]} on {day}.'
    )
    return [note]


def _undo_totals(
    session: Session, values: Floats, names: Sequence[str], is_cumulative: Flags
) -> list[str]:
    """Replace cumulative series by their new arrivals."""
    falls = 0
    for number in np.flatnonzero(is_cumulative):
        values[:, number], own_falls = new_arrivals(values[:, number])
        falls += own_falls
    if not is_cumulative.any():
        return []
    which = "all series" if is_cumulative.all() else listed(list(compress(names, is_cumulative)))
    notes = [f"New arrivals are worked out from the cumulative numbers of {which}."]
    session.feedback.info(f"{notes[0]} If they are not cumulative, set VALUES to as_given.")
    if falls:
        notes.append(f"Left out as corrections or slips: {counted(falls, 'change')} of a total.")
        session.feedback.warn(notes[-1])
    return notes


def _positions(session: Session, series: int) -> Floats:
    positions = np.full((series, 2), np.nan)
    for number, *position in session.rows("""
        SELECT number, arg_max(lon, line), arg_max(lat, line) FROM count_cells
        WHERE abs(lon) <= 180 AND abs(lat) <= 90 AND (lon, lat) <> (0, 0) AND problem IS NULL
        GROUP BY number"""):
        positions[number] = position
    return positions


def _without_empty_end(grid: Grid, feedback: Feedback) -> Floats:
    """A sheet that is prepared for the days to come shows zeros, if only in its totals."""
    known, has_arrivals = np.isfinite(grid.values).sum(axis=1), (grid.values > 0).any(axis=1)
    is_past = np.arange(len(known)) + grid.first < grid.steps.number(date.today())
    is_past |= has_arrivals[~is_past].any()  # an exercise, or a wrong clock
    is_reported = has_arrivals | (is_past & (2 * known > known.max()))
    end = len(known) - int(is_reported[::-1].argmax())
    zeros = int(has_arrivals[:end][::-1].argmax())
    if zeros > 2 and has_arrivals[: end - zeros][-LIVELY_STEPS:].all():
        since = grid.steps.day(grid.first + end - zeros)
        feedback.warn(
            f"Every number from {since} on is 0, which is taken as true. If those rows are not yet "
            "filled in, empty them or set END_DATE."
        )
    return grid.values[:end]
