"""One series' forecast as a chart or a page shows it, and in words."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from ..about import About
from ..periods import short_day, span
from ..scales import roughly
from ..steps import Steps

LIKELY = 0.65  # a chance from which a rise, or a fall, is called likely

Row = Mapping[str, Any]  # of the result, by column


@dataclass(frozen=True)
class Fan:
    name: str
    past: Sequence[tuple[date, float | None]]
    rows: Sequence[Row]  # by date

    def column(self, name: str) -> list[Any]:
        return [row[name] for row in self.rows]

    @property
    def last(self) -> Row:
        return self.rows[-1]

    @property
    def noun(self) -> str:
        return Steps.of([*(day for day, _ in self.past), *self.column("date")]).noun

    def dated(self, day: date) -> str:
        """A table may date its weeks by their first or their last day."""
        if self.noun == "month":
            return span(day, day).partition(" ")[2]
        return f"the {self.noun} dated " * (self.noun != "day") + span(day, day)

    @property
    def top(self) -> float:
        """The largest value that a chart has to show."""
        limit = self.last.get("daily_capacity") or 1
        return float(max(limit, *self.column("high"), *(value or 0 for _, value in self.past)))

    def opened(self) -> list[list[Any]]:
        """Dates, forecasts, lows and highs from the last count on, so that one step has a width."""
        columns = [self.column(name) for name in ("date", "forecast", "low", "high")]
        for day, value in self.past[-1:]:
            for number, column in enumerate(columns):
                column.insert(0, day if not number else column[0] if value is None else value)
        return columns

    def ticks(self) -> dict[date, str]:
        """The first, the last counted and the last forecast date, where there is room."""
        first, last = (self.past[0][0] if self.past else self.rows[0]["date"]), self.last["date"]
        now = self.past[-1][0] if self.past else first
        days = [first, *[now] * (5.5 * (last - now) > last - first), last]
        return {
            day: short_day(day, with_year=day == first or (last - first).days > 180) for day in days
        }

    @property
    def total(self) -> str:
        total, low, high = (roughly(self.last[f"total{end}"]) for end in ("", "_low", "_high"))
        return f"{total} in all ({low} to {high})"

    @property
    def rise(self) -> str:
        return f"chance of a rise {self.last['chance_of_rise']:.0%}"

    @property
    def captions(self) -> list[str]:
        """The total and the trend, then a line for each capacity that was given."""
        lines = [f"{self.total}; {self.rise}"]
        if (places := self.last.get("capacity")) is not None:
            when = f", likely by {short_day(self.full_by, with_year=False)}" if self.full_by else ""
            chance = self.last["chance_over_capacity"]
            lines.append(f"{places:,.0f} places: {chance:.0%} chance of filling{when}")
        if (limit := self.last.get("daily_capacity")) is not None:
            chance = max(self.column("chance_over_daily_capacity"))
            noun = self.noun
            lines.append(f"Over {limit:,.0f} a {noun}: {chance:.0%} chance on the worst {noun}")
        return lines

    @property
    def full_by(self) -> date | None:
        full = (row["date"] for row in self.rows if (row.get("chance_over_capacity") or 0) >= 0.5)
        return next(full, None)


def fans_of(rows: Iterable[Row], about: About) -> list[Fan]:
    """Those that will probably be full come first, then the largest."""
    by_name: dict[str, list[Row]] = {}
    for row in sorted(rows, key=lambda row: row["date"]):
        by_name.setdefault(row["series"], []).append(row)
    past: dict[str, list[tuple[date, float | None]]] = {}
    for name, day, value in about.past:
        past.setdefault(name, []).append((day, value))
    fans = [Fan(name, past.get(name, []), own) for name, own in by_name.items()]
    return sorted(fans, key=lambda fan: (fan.full_by or date.max, -fan.last["total"]))
