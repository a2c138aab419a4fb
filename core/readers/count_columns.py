"""Which columns of a table of counts hold the dates, the series and the numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..errors import CrossingsError
from .count_headers import FEWEST_DATED_COLUMNS, VOCABULARY, is_day
from .flow_columns import people_of, sides_of
from .headers import rank, simplified, words_of
from .post_plans import listing
from .raw import RawTable

MERGED_SHARE = 0.6
REPEATED_DATES = 1.5  # rows for each date, from which a table is long

_SERIES = (
    "series site sites location camp centre center settlement crossing border point port route "
    "place town city district pcode adm admin region province state country countries unique name "
    "serie lieu localite pays sitio lugar ubicacion pais nombre nom ort land الموقع المكان البلد"
)
_CODES = {"id", "code", "pcode", "iso", "fid", "objectid"}
_NOT_COUNTS = set("capacity weekday dow index unnamed".split())
_COUNTERS = re.compile(r"(column|unnamed|field)\d+|no|nr|n|sn|row|line|")


@dataclass(frozen=True)
class Column:
    """What the cells of one column look like, those that mean nothing aside."""

    name: str
    numbered_rows: range  # as many as the table's fullest column has numbers, from its first
    filled: int
    distinct: int
    numbers: int
    examples: Sequence[str]
    span: float | None  # from the smallest whole number to the largest
    first_row: int

    @property
    def is_merged(self) -> bool:
        is_sparse = self.filled <= MERGED_SHARE * len(self.numbered_rows)
        return is_sparse and self.first_row <= self.numbered_rows.start

    @property
    def rows(self) -> int:
        return len(self.numbered_rows) if self.is_merged else self.filled

    @property
    def holds_days(self) -> bool:
        return 2 * sum(map(is_day, self.examples)) > len(self.examples)

    @property
    def holds_numbers(self) -> bool:
        return 2 * self.numbers > self.filled and not self.holds_days

    @property
    def is_code(self) -> bool:
        return bool(words_of(self.name) & _CODES) and self.name != "ID"  # Indonesia

    @property
    def counts_rows(self) -> bool:
        is_sequence = self.distinct == self.filled and self.span == self.filled - 1
        return is_sequence and bool(_COUNTERS.fullmatch(simplified(self.name)))


@dataclass(frozen=True)
class Layout:
    dates: Mapping[str, str]  # the roles that make up a row's day, besides its heading
    is_across: bool
    series: Sequence[str]  # the column that names a row's series, and any that tell namesakes apart
    values: Sequence[str]
    details: Sequence[str]  # other columns of text, by which a count may be broken down
    position: Sequence[str]  # longitude and latitude, if the table has them
    merged: Sequence[str]  # columns whose value is written once for several rows


def find_layout(table: RawTable, columns: Sequence[Column], chosen: Mapping[str, str]) -> Layout:
    """`chosen` has the user's own `time`, `series` and `value`."""
    roles = VOCABULARY.recognise([each.name for each in columns if each.filled])
    across, dates = _dated_columns(columns, roles) if "time" not in chosen else ([], {})
    dates = dates if across else _dates(table, columns, roles, chosen)
    others = [name for name in roles.values() if "date" not in name.lower()]  # "total to date"
    taken = {*across, *dates.values(), *others, *chosen.values()}
    free = [
        each
        for each in columns
        if each.filled and not (each.name in taken or each.holds_days or "geometry:" in each.name)
    ]
    dated = [each for each in columns if each.name in dates.values()]
    days = math.prod(each.distinct for each in dated)
    is_long = bool(across) or dated[0].rows >= REPEATED_DATES * days
    series = (
        [chosen["series"]] if "series" in chosen else _series(table, free, is_long, bool(across))
    )
    free = [each for each in free if each.name not in series]
    numbers = across or _numbers(table, free, chosen.get("value"), bool(series), is_long)
    details = [each.name for each in free if not each.holds_numbers]
    position = [roles["lon"], roles["lat"]] if {"lon", "lat"} <= roles.keys() else []
    merged = [each.name for each in columns if each.is_merged and is_long]
    merged = [name for name in merged if name in (*series, *dates.values())]
    return Layout(dates, bool(across), series, numbers, details, position, merged)


def _dated_columns(
    columns: Sequence[Column], roles: Mapping[str, str]
) -> tuple[list[str], dict[str, str]]:
    """Those named by a date, or by a month if a column gives the year; and that column."""
    days = [each.name for each in columns if is_day(each.name)]
    if len(days) >= FEWEST_DATED_COLUMNS:
        return days, {}
    months = [each.name for each in columns if each.name.isalpha() and is_day(f"{each.name} 2000")]
    return (months, {"year": roles["year"]}) if len(months) >= 6 and "year" in roles else ([], {})


def _numbers(
    table: RawTable, free: Sequence[Column], chosen: str | None, has_series: bool, is_long: bool
) -> list[str]:
    is_placed = has_series and table.find("x") and table.find("y")
    ignored = _NOT_COUNTS | ({"x", "y"} if is_placed else set())
    numbers = [
        each.name
        for each in free
        if each.holds_numbers
        and not (each.is_code or each.counts_rows or simplified(each.name) in ignored)
    ]
    if only := chosen or (has_series and is_long and people_of(numbers)):
        return [only]
    if not numbers:
        raise CrossingsError(
            f"{table.name} has no column of numbers.",
            f"Give the arrivals of each date, or choose VALUE_COLUMN. {listing(table)}",
        )
    return numbers


def _dates(
    table: RawTable, columns: Sequence[Column], roles: Mapping[str, str], chosen: Mapping[str, str]
) -> dict[str, str]:
    """A column called date; else the finest that holds dates; else those that make one up."""
    dated = [
        each
        for each in columns
        if each.holds_days
        or (
            each.name == roles.get("time") and all(re.fullmatch(r"\d{6}", c) for c in each.examples)
        )
    ]
    best = max(dated, key=lambda c: (simplified(c.name) == "date", c.distinct), default=None)
    if whole := chosen.get("time") or (best and best.name):
        return {"time": whole} | ({"year": roles["year"]} if "year" in roles and not best else {})
    parts = {role: roles[role] for role in ("time", "month", "year") if role in roles}
    if not parts.keys() & {"time", "year"}:
        raise CrossingsError(
            f"{table.name} has no column of dates that Crossings recognises.",
            f"Name it date, or choose TIME_COLUMN. {listing(table)}",
        )
    return parts


def _series(table: RawTable, free: Sequence[Column], is_long: bool, is_across: bool) -> list[str]:
    """The columns of places, the finest first. In a table of flows, that of the destinations."""
    labels = [
        each
        for each in free
        if not each.holds_numbers
        or (is_long and (each.is_code or simplified(each.name) in _SERIES.split()))
        if is_across or 2 * each.distinct <= each.rows
    ]
    sides = sides_of([each.name for each in labels])
    known = [each for each in labels if rank(each.name, _SERIES) < 99]
    known = [each for each in known if each.name not in sides["origin"]] or known
    if all(sides.values()):
        known = [each for each in labels if each.name in sides["destination"]]
    if not is_long:  # one row a date: a column of text is a remark, unless it names the place
        known = [each for each in known if each.filled == max(other.filled for other in free)][:1]
    elif not known:
        known = [each for each in labels if each.distinct > 1] or labels
        if len({each.distinct for each in known}) > 1 and not is_across:
            raise CrossingsError(
                f"It is unclear which column of {table.name} names the series.",
                f"Choose SERIES_COLUMN: {' or '.join(each.name for each in known[:10])}.",
            )
    finest = sorted(
        known, key=lambda each: (-each.distinct, each.is_code, rank(each.name, _SERIES))
    )
    parents = [each for each in finest[1:] if rank(each.name, _SERIES) < 99 and each.distinct > 1]
    return [each.name for each in finest[:1] + parents[:1]]
