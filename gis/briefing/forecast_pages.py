"""The page of a forecast."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from datetime import date
from typing import Any

from qgis.core import QgsFeature, QgsVectorLayer

from ...core.about import About
from ...core.errors import CrossingsError
from ...core.forecasting.fan import LIKELY, Fan, fans_of
from ..forecast_style import HEADINGS, series_labels
from .page import Page, as_date, corners, day_filter, features

FANS_SHOWN = 9


def forecast_pages(layer: QgsVectorLayer, about: About, day: date | None) -> list[Page]:
    """Up to the chosen day if the forecast has it, since DAY may be meant for another result."""
    needed = {"forecast", "low", "high", "total", "total_low", "total_high", "chance_of_rise"}
    rows = [row for row in map(_row, features(layer, "")) if row["date"] and needed <= row.keys()]
    days = sorted({row["date"] for row in rows})
    if not days:
        raise CrossingsError(f"{layer.name()} has no forecast in it.", "Check the layer's filter.")
    last = day if day and day in days else days[-1]
    fans = fans_of((row for row in rows if row["date"] <= last), about)
    on_map = features(layer, day_filter("date", last)) if layer.crs().isValid() else []
    counted_to = f", from counts up to {fans[0].dated(about.days[1])}" if about.days else ""
    left_out = f"The charts show {FANS_SHOWN} of {len(fans):,} series." * (len(fans) > FANS_SHOWN)
    about = replace(about, largest=max(fan.last["total"] for fan in fans))
    page = Page(
        layer,
        about,
        day_filter("date", last),
        f"Up to {fans[0].dated(last)}{counted_to}",
        _finding(fans),
        f"{about.verdict} {left_out}".strip(),
        [],
        range(len(HEADINGS)),
        corners(on_map, layer),
        series_labels([fan.name for fan in fans[:FANS_SHOWN]], about),
        fans=fans[:FANS_SHOWN],
    )
    return [page]


def _row(feature: QgsFeature) -> dict[str, Any]:
    """A spreadsheet's numbers may come as text, and an empty cell as QGIS's own null."""
    row: dict[str, Any] = {"series": str(feature["series"]), "date": as_date(feature["date"])}
    for name in set(feature.fields().names()) - row.keys():
        with suppress(TypeError, ValueError):
            row[name] = float(feature[name])
    return row


def _finding(fans: list[Fan]) -> str:
    """The marks keep a right-to-left name from turning the sentence around."""
    largest = max(fans, key=lambda fan: fan.last["total"])
    finding = f"Expect {largest.total}."
    outlook = f"The chance of a rise is {largest.last['chance_of_rise']:.0%}."
    if len(fans) > 1:
        rising = sum(fan.last["chance_of_rise"] >= LIKELY for fan in fans)
        finding = f"Highest: \u200e{largest.name}\u200e, {largest.total}."
        outlook = f"A rise is likely in {rising or 'none'} of the {len(fans):,} series."
    if day := fans[0].full_by:
        first, full = fans[0], sum(bool(fan.full_by) for fan in fans)
        outlook = f"Probably over capacity by {first.dated(day)}"
        outlook += f": \u200e{first.name}\u200e." if len(fans) > 1 else "."
        if full > 1:
            outlook = f"{full:,} of {len(fans):,} will probably pass their capacity, "
            outlook += f"the first by {first.dated(day)}."
    return f"{finding} {outlook}"
