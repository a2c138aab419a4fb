"""The page of a simulation, and that of two scenarios side by side."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from functools import partial

from qgis.core import QgsFeature, QgsVectorLayer

from ...core.about import About
from ...core.errors import CrossingsError
from ...core.periods import span
from ...core.scales import class_limits, roughly
from ..circles import figure_labels, is_among
from ..network_styles import style_scenario
from .page import Line, Page, Side, corners, day_filter, days_in, features, number

PLACES_LISTED, CHANGES_LISTED = 10, 5
UNCROWDED_PLACES = 15
NOTABLE_SHARE = 0.02  # of the largest figure; smaller ones may run off the map


def simulation_pages(layer: QgsVectorLayer, about: About, day: date | None) -> list[Page]:
    """Of the chosen day if the simulation has it, since DAY may be meant for another result."""
    days = days_in(layer, "date")
    day = day if day in days else max(days, default=None)
    places = sorted(
        features(layer, day_filter("date", day)), key=lambda row: -number(row, "present")
    )
    if day is None or not any(map(QgsFeature.hasGeometry, places)):
        raise CrossingsError(f"{layer.name()} has no place to draw.", "Check the layer's filter.")
    sizes = [number(place, "present") for place in places]
    main = [place for place, size in zip(places, sizes, strict=True) if size >= 0.5][:PLACES_LISTED]
    framed = [
        place for place, size in zip(places, sizes, strict=True) if size > NOTABLE_SHARE * sizes[0]
    ]
    lines = [
        Line(
            str(place["name"]),
            "{} ({} to {})".format(
                *(roughly(number(place, f)) for f in ("present", "low", "high"))
            ),
        )
        for place in main
    ]
    page = Page(
        layer,
        replace(about, largest=sizes[0], notes=()),
        day_filter("date", day),
        f"{span(day, day)}, day {(day - (about.days or days)[0]).days + 1}",
        f"Of {roughly(sum(sizes))} people, the most would be in \u200e{places[0]['name']}\u200e.",
        " ".join(filter(None, [*about.notes[:1], about.verdict])),
        lines,
        range(1 + any(number(place, "capacity") for place in places)),
        corners(framed if len(framed) > 1 else places, layer),
        figure_labels(
            "name", "present", sizes[0], is_among("region", [str(p["region"]) for p in main])
        ),
    )
    return [page]


def comparison_pages(layer: QgsVectorLayer, about: About, _: date | None) -> list[Page]:
    rows = [row for row in features(layer, "") if row.hasGeometry()]
    edges = [row for row in rows if row["origin"] != row["destination"]]
    places = [row for row in rows if row["origin"] == row["destination"]]
    if not edges:
        raise CrossingsError(f"{layer.name()} has no edge to draw.", "Check the layer's filter.")
    about = replace(about, largest=max(map(_larger, edges)))
    most_present = max(map(_larger, places), default=0)
    arrivals, present = _by_name(edges), _by_name(places)
    framed = [row for row in edges if _larger(row) > NOTABLE_SHARE * about.largest]
    tables = {
        "More arrivals": _changes(arrivals, 1),
        "Fewer arrivals": _changes(arrivals, -1),
        "More present on the last day": _changes(present, 1),
    }
    named = [line.name for lines in tables.values() for line in lines[:2]]
    named += [str(row["origin_name"]) for row in sorted(places, key=_larger)[-2:]]
    crowd = sum(_larger(row) > most_present / 30 for row in places)
    most_present *= max(crowd / UNCROWDED_PLACES, 1)  # smaller circles, which leave the arrows free
    style = partial(style_scenario, about=about, most_present=most_present, named=named)
    sides = [Side(each.title(), partial(style, field=each)) for each in ("baseline", "scenario")]
    page = Page(
        layer,
        replace(about, notes=()),
        "",
        span(*about.days) if about.days else "",
        _finding(*(own[:1] for own in tables.values())),
        " ".join([*about.notes, about.verdict]).strip(),
        [],
        range(len(class_limits(about)) + 4),
        corners(framed or edges, layer),
        sides=sides,
        tables=tables,
    )
    return [page]


def _larger(row: QgsFeature) -> float:
    return max(number(row, "baseline"), number(row, "scenario"))


def _by_name(rows: Sequence[QgsFeature]) -> dict[tuple[str, str], float]:
    changes: dict[tuple[str, str], float] = defaultdict(float)
    for row in rows:
        changes[str(row["destination"]), str(row["destination_name"])] += number(row, "difference")
    return changes


def _changes(changes: Mapping[tuple[str, str], float], sign: int) -> list[Line]:
    largest = sorted(changes.items(), key=lambda pair: -sign * pair[1])[:CHANGES_LISTED]
    return [
        Line(name, f"{'+' if sign > 0 else '−'}{roughly(abs(change))}")
        for (_, name), change in largest
        if sign * change >= 1
    ]


def _finding(more: Sequence[Line], fewer: Sequence[Line], waiting: Sequence[Line]) -> str:
    parts = [
        f"{line.detail[1:]} {words} \u200e{line.name}\u200e"
        for lines, words in (
            (more, "more would reach"),
            (fewer, "fewer would reach"),
            (waiting, "more would end the period in"),
        )
        for line in lines
    ]
    return f"In the scenario, {'; '.join(parts)}." if parts else "The two scenarios do not differ."
