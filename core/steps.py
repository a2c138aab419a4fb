"""The regular dates of a table of counts: days, weeks, months or several of those."""

from __future__ import annotations

from calendar import monthrange
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import pairwise
from statistics import median_low

RECENT_DATES, REGULAR_SHARE = 25, 0.8
MONTH_DAYS = 30.44
_NOUNS = {(1, 0): "day", (7, 0): "week", (0, 1): "month", (0, 3): "quarter", (0, 12): "year"}


@dataclass(frozen=True)
class Steps:
    """Step 0 is at `anchor`."""

    anchor: date
    days: int = 1
    months: int = 0  # in place of days
    day_of_month: int = 1  # 31 is the last of any month

    @classmethod
    def of(cls, dates: Sequence[date]) -> Steps:
        """From distinct dates in order. Those that show no rhythm are days with gaps."""
        recent = dates[-RECENT_DATES:]
        gaps = [(later - earlier).days for earlier, later in pairwise(recent)]
        usual = median_low(gaps or [1])
        if usual >= 28:
            ends = [31 if (day + timedelta(1)).day == 1 else day.day for day in recent]
            [(day_of_month, count)] = Counter(ends).most_common(1)
            months = round(usual / MONTH_DAYS)
            if count >= REGULAR_SHARE * len(recent) or (months == 1 and set(gaps) != {28}):
                return cls(dates[-1], 0, months, day_of_month)
        days, slack = (7, 1) if 6 <= usual <= 8 else (usual, 0)  # a report may be a day late
        [(phase, _)] = Counter(day.toordinal() % days for day in recent).most_common(1)
        misses = [(day.toordinal() - phase + slack) % days - slack for day in recent]
        if sum(miss <= slack for miss in misses) < REGULAR_SHARE * len(recent):
            return cls(dates[-1])
        return cls(recent[misses.index(0)], days)

    @property
    def noun(self) -> str:
        length = f"{self.months}-month" if self.months else f"{self.days}-day"
        return _NOUNS.get((self.days, self.months), f"{length} period")

    @property
    def is_daily(self) -> bool:
        return self.days == 1

    @property
    def season(self) -> int:
        """The steps in a week of days or a year of months; otherwise 0."""
        return 7 if self.is_daily else 12 * (self.months == 1)

    def covering(self, days: int) -> int:
        if self.months:
            return max(round(days / MONTH_DAYS / self.months), 1)
        return -(-days // self.days)

    def number(self, day: date) -> int:
        if self.months:
            return round((_month(day) - _month(self.anchor)) / self.months)
        return round((day - self.anchor).days / self.days)

    def day(self, number: int) -> date:
        if not self.months:
            return self.anchor + timedelta(number * self.days)
        year, month = divmod(_month(self.anchor) + number * self.months, 12)
        return date(year, month + 1, min(self.day_of_month, monthrange(year, month + 1)[1]))


def _month(day: date) -> int:
    return 12 * day.year + day.month - 1
