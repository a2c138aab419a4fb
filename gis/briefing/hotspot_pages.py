"""The pages of hot spots and of emerging hot spots."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
import shapely
from qgis.core import (
    QgsCoordinateTransform,
    QgsFeature,
    QgsGeometry,
    QgsPointXY,
    QgsVectorLayer,
)

from ...core.about import About, Kind
from ...core.errors import CrossingsError
from ...core.feedback import counted
from ...core.hotspots.findings import clusters
from ...core.readers.regions import VOCABULARY as REGION_COLUMNS
from ..basemap import PlaceNames
from ..styles import CLASSES, PATTERNS, is_gated
from .numbering import numbered
from .page import Line, Page, corners, day_filter, degrees_from, features, number
from .periods import periods_shown, subtitle

PLACES_LISTED = 6

_BASELINES = {
    "posts": "Hot means a higher share of posts on the topic than elsewhere.",
    "history": "Hot means more posts than this place usually has.",
    "places": "Hot means more posts than other places have, so large towns may stand out.",
}
_SURGE = " The topic also rose sharply all over the area."


@dataclass(frozen=True)
class Place(Line):
    spot: QgsPointXY  # inside its main cell, in the layer's CRS


def hotspot_pages(layer: QgsVectorLayer, about: About, day: date | None) -> list[Page]:
    periods: list[tuple[date | None, str]] = [(None, "")]
    if about.kind is Kind.HOTSPOTS:
        periods = periods_shown(layer, about, day, '"gi_bin" > 0', "value")
    names = PlaceNames()
    return [_page(layer, about, start, remark, names) for start, remark in periods]


def _page(
    layer: QgsVectorLayer, about: About, start: date | None, remark: str, names: PlaceNames
) -> Page:
    cells = [cell for cell in features(layer, day_filter("start", start)) if cell.hasGeometry()]
    if not cells:
        raise CrossingsError(f"{layer.name()} is empty.", "Check the layer's filter.")
    field, looks = CLASSES[about.kind]
    hot = [cell for cell in cells if _strength(cell, about.kind) > 0]
    shapes = shapely.from_wkb([bytes(cell.geometry().asWkb()) for cell in hot])
    found = clusters(shapes, np.array([_strength(cell, about.kind) for cell in hot]))
    if about.kind is Kind.EMERGING:  # the newest first
        found.sort(key=lambda cluster: list(PATTERNS).index(hot[cluster.strongest][field]))
    places = [
        _place(hot[cluster.strongest], cluster.cells, about.kind, degrees_from(layer), names)
        for cluster in found[:PLACES_LISTED]
    ]
    baseline = cells[0]["baseline"] if "baseline" in layer.fields().names() else None
    meaning = _BASELINES.get(str(baseline), "")
    # The legend has the classes that occur, and every hot one, since its absence is news too.
    classes = {cell[field] for cell in cells if cell[field] or cell[field] == 0}
    classes |= {0, 1, 2, 3} if about.kind is Kind.HOTSPOTS else set()
    rows = [row for row, value in enumerate(looks) if value in classes]
    if is_gated(layer):
        meaning, rows = meaning.replace("posts", about.unit), [*rows, len(looks)]
    return Page(
        layer,
        about,
        day_filter("start", start),
        subtitle(about, start, cells, remark),
        _finding(len(found), places, about.kind, start in about.surges),
        meaning + _SURGE * (start in about.surges and bool(found)),
        places,
        rows,
        corners(hot or cells, layer),
        numbered([place.spot for place in places], about.kind),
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
    return Place(str(name), f"{_coordinates(position)}  ·  {verdict}", spot)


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
        return max(number(cell, "value"), 1e-9) if number(cell, "gi_bin") > 0 else 0
    is_hot = str(cell["pattern"]).endswith("hot spot") and cell["pattern"] != "historical hot spot"
    return is_hot * (1 + number(cell, "hot_periods"))


def _coordinates(point: QgsPointXY) -> str:
    return f"{abs(point.y()):.2f}°{'NS'[point.y() < 0]} {abs(point.x()):.2f}°{'EW'[point.x() < 0]}"
