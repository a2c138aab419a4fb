"""What each page of a briefing shows and says."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

import numpy as np
import shapely
from qgis.core import (
    Qgis,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsExpression,
    QgsFeature,
    QgsFeatureRequest,
    QgsGeometry,
    QgsPointXY,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime

from ...core.about import About, Kind
from ...core.errors import CrossingsError
from ...core.feedback import Feedback, counted
from ...core.hotspots.findings import clusters
from ...core.periods import span
from ...core.privacy import is_restricted
from ...core.readers.regions import VOCABULARY as REGION_COLUMNS
from ..basemap import DEGREES, PlaceNames
from ..layers import stored_table
from ..styles import CLASSES, PATTERNS, kind_of

PLACES_LISTED = 6

_BASELINES = {
    "posts": "Hot means a higher share of posts on the topic than elsewhere.",
    "history": "Hot means more posts than this place usually has.",
    "places": "Hot means more posts than other places have, so large towns may stand out.",
}
_SURGE = " The topic also rose sharply all over the area."


@dataclass(frozen=True)
class Place:
    name: str
    spot: QgsPointXY  # inside its main cell, in the layer's CRS
    detail: str


@dataclass(frozen=True)
class Page:
    layer: QgsVectorLayer
    about: About
    start: date | None  # of the period shown
    subtitle: str
    finding: str
    meaning: str
    places: Sequence[Place]
    classes: set[Any]  # those that occur
    outline: Sequence[QgsPointXY]  # points in degrees that the map must show


def plan_pages(
    layers: Sequence[QgsVectorLayer], day: date | None, feedback: Feedback
) -> list[Page]:
    if not layers:
        raise CrossingsError("No result could be opened.", "Choose the output of Hot spots.")
    abouts = [_about(layer) for layer in layers]
    names, pages = PlaceNames(), []
    for done, (layer, about) in enumerate(zip(layers, abouts, strict=True)):
        for start, remark in _periods(layer, about, day):
            feedback.progress(done / len(layers) / 2)
            pages.append(_page(layer, about, start, remark, names))
    return pages


def period_filter(start: date) -> str:
    """Valid as an expression, and as the filter of a GeoPackage or Parquet layer."""
    return f'"start" = {QgsExpression.quotedString(start.isoformat())}'


def _about(layer: QgsVectorLayer) -> About:
    if is_restricted(layer.fields().names()):
        raise CrossingsError(
            f"{layer.name()} is restricted: it has rows about single people (person or post_id), "
            "so it cannot go into a briefing.",
            "Run Hot spots on it, and brief that result.",
        )
    kind = kind_of(layer)
    if kind is None:
        raise CrossingsError(
            f"{layer.name()} is not a result of Hot spots or Emerging hot spots.",
            "Run one of them first. Other layers can be added by editing the layout.",
        )
    if not layer.isSpatial() or not layer.crs().isValid():
        raise CrossingsError(
            f"{layer.name()} has no geometry or no CRS, so it cannot be put on a map.",
            "Save the result as .gpkg, from an input that has a CRS.",
        )
    stored = stored_table(layer)
    title = "Hot spots" if kind is Kind.HOTSPOTS else "Emerging hot spots"
    return (stored and stored.about) or About(kind, title, (layer.name(),))


def _periods(
    layer: QgsVectorLayer, about: About, day: date | None
) -> list[tuple[date | None, str]]:
    """The period with that day; by default the latest, and the strongest if that is another."""
    if about.kind is not Kind.HOTSPOTS or "start" not in layer.fields().names():
        return [(None, "")]
    starts = sorted(
        filter(None, map(_as_date, layer.uniqueValues(layer.fields().indexOf("start"))))
    )
    if not starts:
        return [(None, "")]
    if day:
        start = max((each for each in starts if each <= day), default=starts[0])
        if not start <= day <= _last_day(_features(layer, start, limit=1), date.max):
            raise CrossingsError(
                f"{layer.name()} has no period that includes {day}.",
                f"Choose a day with posts. Its periods start from {starts[0]} to {starts[-1]}.",
            )
        return [(start, "")]
    strength: dict[date | None, float] = defaultdict(float)
    request = QgsFeatureRequest().setFilterExpression('"gi_bin" > 0')
    for cell in layer.getFeatures(request.setFlags(Qgis.FeatureRequestFlag.NoGeometry)):
        strength[_as_date(cell["start"])] += _number(cell, "value")
    strongest = max(strength, key=strength.__getitem__, default=starts[-1])
    if not strength and about.surges:
        strongest = about.surges[-1]
    if strongest == starts[-1]:
        return [(strongest, "")]
    return [(starts[-1], "the latest period"), (strongest, "the strongest period")]


def _page(
    layer: QgsVectorLayer, about: About, start: date | None, remark: str, names: PlaceNames
) -> Page:
    cells = _features(layer, start)
    if not cells:
        raise CrossingsError(f"{layer.name()} is empty.", "Check the layer's filter.")
    field, _ = CLASSES[about.kind]
    to_degrees = QgsCoordinateTransform(layer.crs(), DEGREES, QgsCoordinateTransformContext())
    hot = [cell for cell in cells if _strength(cell, about.kind) > 0]
    shapes = shapely.from_wkb([bytes(cell.geometry().asWkb()) for cell in hot])
    found = clusters(shapes, np.array([_strength(cell, about.kind) for cell in hot]))
    if about.kind is Kind.EMERGING:  # the newest first
        found.sort(key=lambda cluster: list(PATTERNS).index(hot[cluster.strongest][field]))
    places = [
        _place(hot[cluster.strongest], cluster.cells, about.kind, to_degrees, names)
        for cluster in found[:PLACES_LISTED]
    ]

    days = about.days
    if start:
        last = _last_day(cells, start)
        days = start, last
        if about.days and about.days[1] < last:
            remark = ", ".join(filter(None, [remark, f"with data to {span(*about.days[1:] * 2)}"]))
    baseline = cells[0]["baseline"] if "baseline" in layer.fields().names() else None
    return Page(
        layer,
        about,
        start,
        ", ".join(filter(None, [days and span(*days), remark])),
        _finding(len(found), places, about.kind, start in about.surges),
        _BASELINES.get(str(baseline), "") + _SURGE * (start in about.surges and bool(found)),
        places,
        {cell[field] for cell in cells if cell[field] or cell[field] == 0},
        list(_corners(hot or cells, to_degrees)),
    )


def _place(
    cell: QgsFeature, cells: int, kind: Kind, to_degrees: QgsCoordinateTransform, names: PlaceNames
) -> Place:
    spot, area = cell.geometry().pointOnSurface().asPoint(), cell.geometry()
    position = to_degrees.transform(spot)
    area.transform(to_degrees)
    if area.boundingBox().width() > 180:  # across the date line
        area = QgsGeometry.fromPointXY(position)
    columns = cell.fields().names()
    name_column = REGION_COLUMNS.recognise(columns).get("name")
    size = counted(cells, "cell" if "col" in columns and not name_column else "area")
    verdict = cell["pattern"].removesuffix(" hot spot") if kind is Kind.EMERGING else size
    name = (name_column and cell[name_column]) or names.of(area)
    return Place(str(name), spot, f"{_coordinates(position)}  ·  {verdict}")


def _finding(count: int, places: Sequence[Place], kind: Kind, is_surge: bool) -> str:
    if not count and is_surge:
        return "The topic rose sharply all over the area. No single place stands out."
    if not count:
        return "No place stands out" + (" in the last period." if kind is Kind.EMERGING else ".")
    if kind is Kind.EMERGING:
        return f"{counted(count, 'hot spot')} in the last period, the newest first."
    if count == 1:
        return f"One hot spot, in {places[0].name}."
    return f"{count:,} hot spots. The strongest is in {places[0].name}."


def _strength(cell: QgsFeature, kind: Kind) -> float:
    """Above 0 for a cell that is hot now."""
    if kind is Kind.HOTSPOTS:
        # Neighbours share a z, so the cell with the most in it names the place.
        return max(_number(cell, "value"), 1e-9) if _number(cell, "gi_bin") > 0 else 0
    is_hot = str(cell["pattern"]).endswith("hot spot") and cell["pattern"] != "historical hot spot"
    return is_hot * (1 + _number(cell, "hot_periods"))


def _features(layer: QgsVectorLayer, start: date | None, limit: int = -1) -> list[QgsFeature]:
    request = QgsFeatureRequest().setLimit(limit)
    if start:
        request.setFilterExpression(period_filter(start))
    return [cell for cell in layer.getFeatures(request) if cell.hasGeometry()]


def _corners(
    cells: Sequence[QgsFeature], to_degrees: QgsCoordinateTransform
) -> Iterable[QgsPointXY]:
    for cell in cells:
        box = cell.geometry().boundingBox()
        for x, y in ((box.xMinimum(), box.yMinimum()), (box.xMaximum(), box.yMaximum())):
            with suppress(QgsCsException):  # a cell on the rim of a world map
                yield to_degrees.transform(x, y)


def _last_day(cells: Sequence[QgsFeature], otherwise: date) -> date:
    end = _as_date(cells[0]["end"]) if cells and "end" in cells[0].fields().names() else None
    return end - timedelta(1) if end else otherwise


def _number(cell: QgsFeature, field: str) -> float:
    return float(cell[field] or 0) if cell.fieldNameIndex(field) >= 0 else 0.0


def _as_date(value: object) -> date | None:
    if isinstance(value, str):
        value = QDate.fromString(value[:10], "yyyy-MM-dd")
    if isinstance(value, QDateTime):
        value = value.date()
    return value.toPyDate() if isinstance(value, QDate) and value.isValid() else None


def _coordinates(point: QgsPointXY) -> str:
    return f"{abs(point.y()):.2f}°{'NS'[point.y() < 0]} {abs(point.x()):.2f}°{'EW'[point.x() < 0]}"
