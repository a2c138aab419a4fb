"""The pages of flows and of displacement. They show only figures of the layer, and their sums."""

from __future__ import annotations

from bisect import bisect
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import accumulate

from qgis.core import (
    Qgis,
    QgsExpression,
    QgsFeature,
    QgsFeatureRequest,
    QgsPalLayerSettings,
    QgsRuleBasedLabeling,
    QgsVectorLayer,
)

from ...core.about import CROSSINGS, About
from ...core.errors import CrossingsError
from ...core.feedback import counted
from ...core.gate import FEW, NO_DATA, SUPPRESSED
from ...core.periods import span
from ...core.scales import class_limits
from ..basemap import text_format
from ..count_styles import region_labels
from .page import Line, Page, as_date, corners, day_filter, features, number
from .periods import periods_shown, subtitle
from .sheet import INK

HOSTS_LISTED, FLOWS_LISTED, PLACES_NAMED = 7, 10, 10
AFFECTED_NAMED = 4  # more would crowd out the hosts
FRAMED_SHARE = 0.9  # of the people; the smallest flows may run off the map


def displacement_pages(layer: QgsVectorLayer, about: About, day: date | None) -> list[Page]:
    totals: dict[date, float | None] = {}
    for row in layer.getFeatures(QgsFeatureRequest().setFlags(Qgis.FeatureRequestFlag.NoGeometry)):
        if when := as_date(row["date"]):
            totals.setdefault(when, None)
            if row["status"] != NO_DATA:
                totals[when] = (totals[when] or 0) + number(row, "displaced")
    days = sorted(when for when, total in totals.items() if total is not None)
    if not days or (day and day not in days):
        raise CrossingsError(
            f"{layer.name()} has no data" + f" for {day}" * bool(day) + ".",
            f"Choose a day from {days[0]} to {days[-1]}." if days else "Check the layer's filter.",
        )
    day = day or days[-1]
    regions = features(layer, day_filter("date", day))
    hosts = _largest(regions, "displaced")
    new, back, people = (
        sum(number(region, field) for region in regions)
        for field in ("newly_displaced", "returned", "estimated_people")
    )
    hidden = sum(region["status"] == SUPPRESSED for region in regions)
    unshown = about.unshown * (day == days[-1])
    finding = f"{totals[day]:,.0f} {about.unit} are displaced, beyond normal movement."
    left_out = f"Not in these totals: {counted(hidden, 'region')} with {FEW}." * bool(hidden)
    if unshown:
        finding = f"At least {finding}"
        left_out = f"About {unshown:,.0f} more are in {counted(hidden, 'region')} with {FEW} each."
    meaning = [
        left_out,
        f"The {totals[day]:,.0f} stand for an estimated {people:,.0f} people." * bool(people),
        f"New on this day: at least {new:,.0f}."
        if new
        else f"New on this day: {FEW} in each region.",
        f"Returned so far: at least {back:,.0f}." if back else "",
    ]
    affected = [region for region in regions if number(region, "affected")]
    named = [*hosts[:HOSTS_LISTED], *(affected if len(affected) <= AFFECTED_NAMED else [])]
    codes = ", ".join(QgsExpression.quotedString(str(region["region"])) for region in named)
    page = Page(
        layer,
        about,
        day_filter("date", day),
        f"{span(day, day)}, day {(day - min(totals)).days} after the event",
        finding if hosts else f"No region hosts more than a few displaced {about.unit}.",
        " ".join(filter(None, meaning)),
        [
            Line(_with_code(host), f"{number(host, 'displaced'):,.0f}")
            for host in hosts[:HOSTS_LISTED]
        ],
        range(len(class_limits(about)) + 5),
        corners([*hosts, *affected], layer) or corners(regions, layer),
        region_labels(f'"region" IN ({codes or "NULL"})', about),
        heading=f"Displaced {about.unit}, by host region",
        series=[(when, totals[when]) for when in sorted(totals) if when <= day],
    )
    return [page]


def flow_pages(layer: QgsVectorLayer, about: About, day: date | None) -> list[Page]:
    periods = periods_shown(layer, about, day, '"people" > 0', "people")
    pages = [_flow_page(layer, about, *period) for period in periods]
    # A move needs a stay after it, so the latest period is often bare.
    return [page for page in pages if page.lines] or pages[:1]


def _flow_page(layer: QgsVectorLayer, about: About, start: date | None, remark: str) -> Page:
    flows = features(layer, day_filter("start", start))
    if not any(map(QgsFeature.hasGeometry, flows)):
        raise CrossingsError(
            f"{layer.name()} has no flow to draw.",
            f"If all flows are of {FEW}, use larger regions. Otherwise check the layer's filter.",
        )
    largest = _largest(flows, "people")
    sizes = [number(flow, "people") for flow in largest]
    total, about = sum(sizes), replace(about, largest=max(sizes, default=0))
    framed = largest[: max(bisect(list(accumulate(sizes)), FRAMED_SHARE * total) + 1, FLOWS_LISTED)]
    arrived: dict[str, float] = defaultdict(float)
    for flow, size in zip(largest, sizes, strict=True):
        arrived[_name(flow, "destination")] += size
    hidden = sum(flow["status"] == SUPPRESSED for flow in flows)
    finding, meaning = f"Every flow is of {FEW} {about.unit}.", ""
    if arrived:
        finding = (
            f"{total:,.0f} {about.unit} moved, in {counted(len(largest), 'flow')} between regions."
        )
        if about.unit == CROSSINGS:
            finding = f"{total:,.0f} crossings between places. One person can make several."
        meaning = f"The main destination is {max(arrived, key=arrived.__getitem__)}."
        meaning += f" Not in these totals: {counted(hidden, 'flow')} of {FEW}." * bool(hidden)
    if about.unshown > total / 10:
        finding = f"Only {total:,.0f} of the displaced are in flows large enough to show."
        meaning = f"About {about.unshown:,.0f} more are in flows of {FEW}."
    return Page(
        layer,
        about,
        day_filter("start", start),
        subtitle(about, start, flows, remark),
        finding,
        meaning,
        [
            Line(
                f"\u200e{_name(flow, 'origin')}\u200e → \u200e{_name(flow, 'destination')}\u200e",
                f"{number(flow, 'people'):,.0f}",
            )
            for flow in largest[:FLOWS_LISTED]
        ],
        range(len(class_limits(about)) + 1 + bool(hidden)),
        corners(framed, layer) or corners(flows, layer),
        _names_of_ends(largest),
        heading=f"The largest flows, in {about.unit}",
    )


def _names_of_ends(flows: Sequence[QgsFeature]) -> QgsRuleBasedLabeling:
    """Each of the main regions is named once, at an end of its largest flow."""
    root, named = QgsRuleBasedLabeling.Rule(None), set[str]()
    for flow in flows:
        for side, point in (("destination", "end_point"), ("origin", "start_point")):
            if flow[side] in named or len(named) == PLACES_NAMED:
                continue
            named.add(flow[side])
            labels = QgsPalLayerSettings()
            labels.fieldName, labels.isExpression = (
                QgsExpression.quotedString(_name(flow, side)),
                True,
            )
            labels.geometryGenerator, labels.geometryGeneratorEnabled = f"{point}($geometry)", True
            labels.geometryGeneratorType = Qgis.GeometryType.Point
            labels.placement, labels.dist = Qgis.LabelPlacement.AroundPoint, 2.5
            labels.priority = 10 - len(named) // 4
            labels.obstacleSettings().setIsObstacle(False)
            labels.setFormat(text_format(7.5, INK, bold=True, halo="#ffffff"))
            ends = (
                QgsExpression.createFieldEqualityExpression(s, flow[s])
                for s in ("origin", "destination")
            )
            root.appendChild(QgsRuleBasedLabeling.Rule(labels, 0, 0, " AND ".join(ends)))
    return QgsRuleBasedLabeling(root)


def _largest(rows: Sequence[QgsFeature], field: str) -> list[QgsFeature]:
    return sorted((row for row in rows if number(row, field) > 0), key=lambda row: -row[field])


def _name(flow: QgsFeature, side: str) -> str:
    return str(flow[f"{side}_name"] or flow[side])


def _with_code(region: QgsFeature) -> str:
    name, code = str(region["name"]), str(region["region"])
    return name if name in code else f"\u200e{name}\u200e ({code})"
