"""Which columns of a table of counts hold the dates, the series and the numbers."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from ..errors import CrossingsError
from .days import parse_day
from .flow_columns import people_of, sides_of
from .headers import DAY_OR_TIME, Vocabulary, rank, simplified, words_of
from .post_plans import listing
from .raw import RawTable
from .sites import COORDINATES

FEWEST_DATED_COLUMNS = 3
REPEATED_DATES = 1.5  # rows for each date, from which a table is long

_SERIES = (
    "series site sites location camp centre center settlement crossing border point port route "
    "place town city district pcode adm admin region province state country countries unique name "
    "serie lieu localite pays sitio lugar ubicacion pais nombre nom ort land الموقع المكان البلد"
)
_CODES = {"id", "code", "pcode", "iso", "fid", "objectid"}
_NOT_COUNTS = set("capacity weekday dow index unnamed".split())
_COUNTERS = re.compile(r"(column|unnamed|field)\d+|no|nr|n|sn|row|line|")
_NUMBER = re.compile(r"[-+\d.,\s']*")
_WEEK = re.compile(r"\d{4}-?W\d\d", re.IGNORECASE)


@lru_cache(maxsize=4096)
def is_day(text: str) -> bool:
    if DAY_OR_TIME.fullmatch(text) or _WEEK.fullmatch(text):
        return True
    without_clock = re.sub(r"\d\d?:\d\d.*", "", text[:100])
    return not re.fullmatch(r"[-+]?[\d\s']*([.,]\d+)?", text) and any(parse_day(without_clock))


def _is_data(row: Sequence[str]) -> bool:
    days = sum(map(is_day, row))
    return 0 < days < FEWEST_DATED_COLUMNS and any(cell and _NUMBER.fullmatch(cell) for cell in row)


class _CountVocabulary(Vocabulary):
    def score(self, row: Sequence[str]) -> tuple[int, int]:
        """The header names or holds the dates, and has more names than any title has."""
        filled = [cell.strip() for cell in row if cell.strip()]
        days = sum(map(is_day, filled[:50]))
        if _is_data(filled[:50]):
            return 0, len(filled) > 1
        names_dates = not days and not {"time", "year"}.isdisjoint(self.recognise(filled))
        is_header = (names_dates and len(filled) > 1) or days >= FEWEST_DATED_COLUMNS
        words = sum(not _NUMBER.fullmatch(cell) for cell in filled)
        return int(is_header), len(filled) if is_header else words * (len(filled) > 1) * (not days)


VOCABULARY = _CountVocabulary(
    {
        "time": "date fecha datum data التاريخ ds day jour dia tag datetime timestamp time "
        "year_week week epi_week semaine semana woche start period year_month month mois mes monat "
        "*date date*",
        "year": "year annee ano jahr السنة",
        "month": "month mois mes monat الشهر",
        "week": "week epi_week semaine semana woche",
        **COORDINATES,
    },
    _is_data,
)


@dataclass(frozen=True)
class Column:
    """What the cells of one column look like, those that mean nothing aside."""

    name: str
    filled: int
    distinct: int
    numbers: int
    examples: Sequence[str]
    span: float | None  # from the smallest whole number to the largest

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
    dates: Mapping[str, str]  # the roles that make up a row's day; none if the dates run across
    series: str | None  # the column that names the series of a row
    values: Sequence[str]
    details: Sequence[str]  # other columns of text, by which a count may be broken down
    position: Sequence[str]  # longitude and latitude, if the table has them


def has_dates(table: RawTable) -> bool:
    roles = VOCABULARY.recognise(table.columns)
    cells = [*table.columns, *(cell for row in table.sample[:5] for cell in row)]
    return "time" in roles or "year" in roles or any(map(is_day, cells))


def find_layout(table: RawTable, columns: Sequence[Column], chosen: Mapping[str, str]) -> Layout:
    """`chosen` has the user's own `time`, `series` and `value`."""
    roles = VOCABULARY.recognise([each.name for each in columns if each.filled])
    across = [each.name for each in columns if is_day(each.name)]
    is_across = len(across) >= FEWEST_DATED_COLUMNS and "time" not in chosen
    dates = {} if is_across else _dates(table, columns, roles, chosen)
    others = [name for name in roles.values() if "date" not in name.lower()]  # "total to date"
    taken = {*across * is_across, *dates.values(), *others, *chosen.values()}
    free = [each for each in columns if each.filled and each.name not in taken]
    free = [each for each in free if not each.holds_days and not each.name.startswith("geometry:")]
    day = next((each for each in columns if each.name in dates.values()), None)
    by_name = {each.name: each for each in columns}
    days = math.prod(by_name[name].distinct for name in dates.values())
    is_long = day is None or day.filled >= REPEATED_DATES * days
    series = chosen.get("series") or _series(table, free, is_long, is_across)
    free = [each for each in free if each.name != series]
    ignored = _NOT_COUNTS | (
        {"x", "y"} if series and table.find("x") and table.find("y") else set()
    )
    numbers = [
        each.name
        for each in free
        if each.holds_numbers
        and not (each.is_code or each.counts_rows or simplified(each.name) in ignored)
    ]
    if is_across:
        numbers = across
    elif value := chosen.get("value") or (series and is_long and people_of(numbers)):
        numbers = [value]
    if not numbers:
        raise CrossingsError(
            f"{table.name} has no column of numbers.",
            f"Give the arrivals of each date, or choose VALUE_COLUMN. {listing(table)}",
        )
    details = [each.name for each in free if not each.holds_numbers]
    position = [roles["lon"], roles["lat"]] if {"lon", "lat"} <= roles.keys() else []
    return Layout(dates, series, numbers, details, position)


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


def _series(table: RawTable, free: Sequence[Column], is_long: bool, is_across: bool) -> str | None:
    """The finest column of places. In a table of flows, that of the destinations."""
    labels = [
        each
        for each in free
        if not each.holds_numbers
        or (is_long and (each.is_code or simplified(each.name) in _SERIES.split()))
        if is_across or 2 * each.distinct <= each.filled
    ]
    sides = sides_of([each.name for each in labels])
    known = [each for each in labels if rank(each.name, _SERIES) < 99]
    known = [each for each in known if each.name not in sides["origin"]] or known
    if all(sides.values()):
        known = [each for each in labels if each.name in sides["destination"]]
    if not is_long:  # one row a date: a column of text is a remark, unless it names the place
        known = [each for each in known if each.filled == max(other.filled for other in free)]
    elif not known:
        known = [each for each in labels if each.distinct > 1] or labels
        if len({each.distinct for each in known}) > 1 and not is_across:
            raise CrossingsError(
                f"It is unclear which column of {table.name} names the series.",
                f"Choose SERIES_COLUMN: {' or '.join(each.name for each in known[:10])}.",
            )
    best = max(known, key=lambda each: (each.distinct, not each.is_code), default=None)
    return best.name if best else None
