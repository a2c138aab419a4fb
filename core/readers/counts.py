"""Any table of counts by date, as regular series in which a gap is not a zero."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import arrays
from ..arrays import Flags, Floats
from ..errors import CrossingsError
from ..feedback import counted, listed
from ..periods import day_of
from ..privacy import without_numbers
from ..session import Session
from ..settings.forecasts import CountSettings, Values
from ..steps import Steps
from ..text.folding import define_fold, fold_all
from .count_cells import CountCells, read_count_cells
from .count_repeats import settle_repeats
from .cumulative import are_cumulative, new_arrivals
from .raw import Reason, Source
from .scan import Account
from .strays import bulk_of

MOST_SERIES, MOST_VALUES, LARGEST_COUNT = 5_000, 20_000_000, 1e12
STRAY_SHARE = 0.03  # of the dates


@dataclass(frozen=True)
class Counts:
    names: Sequence[str]
    values: Floats  # by step and series
    steps: Steps
    first_step: int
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
            positions=self.positions[kept],
        )


def read_counts(session: Session, source: Source, settings: CountSettings) -> Counts:
    found = read_count_cells(session, source, settings)
    names = _number_series(session)
    _reject_cells(session, settings)
    settle_repeats(found, settings)
    account, notes = _account(found), _tell_unreadable(session)
    cells = session.arrays("""
        SELECT number, day - DATE '1970-01-01' AS day, sum(value) AS value, bool_or(problem IS NULL)
            AS is_known
        FROM (SELECT * REPLACE (CASE WHEN problem IS NULL THEN value ELSE 0 END AS value)
            FROM count_cells WHERE problem IS NULL OR problem = 'NO_VALUE' AND day IS NOT NULL)
        GROUP BY ALL""")
    steps, first, values = _on_grid(cells, len(names), settings.missing_is_zero, account.sources[0])
    notes += _undo_totals(session, values, names, found, settings.values)
    counts = Counts(names, values, steps, first, _positions(session, len(names)), account, notes)
    return _without_empty_end(counts)


def _number_series(session: Session) -> list[str]:
    """Add `number` and `day` to the cells. Spellings of one name are one series."""
    written = [
        name
        for (name,) in session.rows(f"""
        SELECT series FROM count_cells WHERE series IS NOT NULL AND time IS NOT NULL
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
        SELECT *, (time + to_minutes(coalesce(zone_min, 0)))::DATE AS day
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


def _account(found: CountCells) -> Account:
    """A row is used if any of its numbers is."""
    found.rows.session.run("""UPDATE count_rows SET problem = fate.problem FROM (
            SELECT line, max(problem) AS problem FROM count_cells
            GROUP BY line HAVING count(problem) = count(*)) AS fate
        WHERE count_rows.rowid = line""")
    return found.rows.account()


def _tell_unreadable(session: Session) -> list[str]:
    """Of the cells that are left out though they hold something."""
    cells, example = session.row(f"""
        SELECT count(*), first((series, day, written) ORDER BY line, number) FROM count_cells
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


def _on_grid(
    cells: Mapping[str, NDArray[Any]], series: int, missing_is_zero: bool, source: str
) -> tuple[Steps, int, Floats]:
    is_known = cells["is_known"]
    known_days = np.unique(cells["day"][is_known])
    dates = list(map(day_of, known_days))
    steps = Steps.of(dates)
    numbers = np.array([steps.number(day) for day in dates])
    first, count = int(numbers[0]), int(numbers[-1] - numbers[0]) + 1
    if count * series > MOST_VALUES:
        raise CrossingsError(
            f"{series:,} series from {dates[0]} to {dates[-1]} make over {MOST_VALUES:,} values.",
            "Look for mistyped years, or split the table.",
        )
    rows = numbers[np.searchsorted(known_days, cells["day"][is_known])] - first
    places = rows * series + cells["number"][is_known]
    ordered = np.sort(places)
    for clash in ordered[1:][np.diff(ordered) == 0][-1:]:
        one, other, *_ = map(day_of, np.sort(cells["day"][is_known][places == clash]))
        raise CrossingsError(
            f"{source} ends with one number a {steps.noun}, but has both {one} and {other}.",
            f"Give one number for each {steps.noun}, or one for each day.",
        )
    values = np.full((count, series), 0.0 if missing_is_zero else np.nan)
    if missing_is_zero:
        blank = np.array([steps.number(day_of(day)) for day in cells["day"][~is_known]]) - first
        is_inside = (blank >= 0) & (blank < count)
        values[blank[is_inside].astype(int), cells["number"][~is_known][is_inside]] = np.nan
    values.flat[places] = cells["value"][is_known]
    return steps, first, values


def _undo_totals(
    session: Session, values: Floats, names: Sequence[str], found: CountCells, told: Values
) -> list[str]:
    """Replace cumulative series by their new arrivals."""
    is_cumulative = np.full(len(names), told is Values.CUMULATIVE)
    if told is Values.AUTOMATIC:
        headings = found.layout.values if len(found.layout.values) == 1 else []
        is_cumulative = are_cumulative(values, names, headings)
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
        notes.append(f"A total fell {counted(falls, 'time')}; corrections are not arrivals.")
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


def _without_empty_end(counts: Counts) -> Counts:
    """A sheet that is prepared for the days to come shows 0 in its column of totals."""
    known = np.isfinite(counts.values).sum(axis=1)
    is_reported = (np.nan_to_num(counts.values) > 0).any(axis=1) | (2 * known > known.max())
    return replace(counts, values=counts.values[: len(known) - is_reported[::-1].argmax()])
