"""Cutting time into periods of whole UTC days."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta

from .sql import literal


@dataclass(frozen=True)
class Periods:
    first_day: date
    days: int

    @classmethod
    def covering(cls, earliest: date, days: int) -> Periods:
        """Whole weeks start on Monday, so that tomorrow's update has the same weeks as today's."""
        return cls(earliest - timedelta(earliest.weekday() if days % 7 == 0 else 0), days)

    def start(self, index: int) -> date:
        return self.first_day + timedelta(index * self.days)

    def index_sql(self, time: str) -> str:
        return f"(({time}::DATE - {self._origin}) // {self.days})::INTEGER"

    def bounds_sql(self, index: str) -> str:
        """The columns `start` and `end`, which is the day after the period's last."""
        start = f"{self._origin} + ({index} * {self.days})::INTEGER"
        return f'{start} AS start, {start} + {self.days} AS "end"'

    @property
    def _origin(self) -> str:
        return f"DATE {literal(self.first_day.isoformat())}"


EPOCH = date(1970, 1, 1)


def day_of(number: int) -> date:
    """Arrays hold days as their number since 1970."""
    return EPOCH + timedelta(int(number))


def number_of(day: date) -> int:
    return (day - EPOCH).days


def date_sql(number: str) -> str:
    return f"(DATE '{EPOCH}' + ({number})::INTEGER)"


def bounds_of_sql(day: str, period: str) -> tuple[str, str]:
    """The first day of a day's week, month, quarter or year, and the first of the next."""
    start = f"date_trunc('{period}', {day})::DATE"
    return start, f"({start} + INTERVAL 1 {period})::DATE"


def span(first: date, last: date) -> str:
    """'18 to 24 August 2014', with both days included."""

    def spelt(day: date) -> list[str]:
        return [str(day.day), _MONTHS[day.month - 1], str(day.year)]

    if first == last:
        return " ".join(spelt(last))
    shared = 0 if first.year != last.year else 1 if first.month != last.month else 2
    return " ".join([*spelt(first)[: 3 - shared], "to", *spelt(last)])


def short_day(day: date, *, with_year: bool) -> str:
    """'18 Aug', for an axis."""
    return f"{day.day} {_MONTHS[day.month - 1][:3]}" + f" {day.year}" * with_year


# strftime would follow the machine's language, which the sentence around it does not.
_MONTHS = (
    "January February March April May June July August September October November December"
).split()
