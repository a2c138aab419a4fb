"""What a page of a briefing shows and says, and what all kinds of page read from a layer."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date

from qgis.core import (
    QgsAbstractVectorLayerLabeling,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsCsException,
    QgsExpression,
    QgsFeature,
    QgsFeatureRequest,
    QgsPointXY,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime

from ...core.about import About
from ...core.forecasting.fan import Fan
from ..basemap import DEGREES


@dataclass(frozen=True)
class Line:
    """An entry of the page's list."""

    name: str
    detail: str  # below the name, or beside it where the list has a heading


@dataclass(frozen=True)
class Side:
    """One of two maps of the same layer."""

    heading: str
    dress: Callable[[QgsVectorLayer], None]


@dataclass(frozen=True)
class Page:
    layer: QgsVectorLayer
    about: About
    shown: str  # the filter of the features on the map, if not all are
    subtitle: str
    finding: str
    meaning: str
    lines: Sequence[Line]
    legend_rows: Sequence[int]
    outline: Sequence[QgsPointXY]  # opposite corners, in degrees, of all that the map must show
    labels: QgsAbstractVectorLayerLabeling | None = None  # in place of the result's own
    heading: str = ""  # of the list, which makes it a table
    series: Sequence[tuple[date, float | None]] = ()
    fans: Sequence[Fan] = ()  # which take the place of the list, and of most of the map
    sides: Sequence[Side] = ()
    tables: Mapping[str, Sequence[Line]] = field(default_factory=dict)  # below those


def day_filter(field: str, day: date | None) -> str:
    """Valid as an expression, and as the filter of a GeoPackage or Parquet layer."""
    return f'"{field}" = {QgsExpression.quotedString(day.isoformat())}' if day else ""


def features(layer: QgsVectorLayer, test: str, limit: int = -1) -> list[QgsFeature]:
    request = QgsFeatureRequest().setLimit(limit)
    return list(layer.getFeatures(request.setFilterExpression(test) if test else request))


def days_in(layer: QgsVectorLayer, field: str) -> list[date]:
    place = layer.fields().indexOf(field)
    return sorted(filter(None, map(as_date, layer.uniqueValues(place)))) if place >= 0 else []


def degrees_from(layer: QgsVectorLayer) -> QgsCoordinateTransform:
    return QgsCoordinateTransform(layer.crs(), DEGREES, QgsCoordinateTransformContext())


def corners(shown: Iterable[QgsFeature], layer: QgsVectorLayer) -> list[QgsPointXY]:
    to_degrees, points = degrees_from(layer), []
    for feature in filter(QgsFeature.hasGeometry, shown):
        box = feature.geometry().boundingBox()
        for x, y in ((box.xMinimum(), box.yMinimum()), (box.xMaximum(), box.yMaximum())):
            with suppress(QgsCsException):  # a cell on the rim of a world map
                points.append(to_degrees.transform(x, y))
    return points


def number(feature: QgsFeature, field: str) -> float:
    return float(feature[field] or 0) if feature.fieldNameIndex(field) >= 0 else 0.0


def as_date(value: object) -> date | None:
    if isinstance(value, str):
        value = QDate.fromString(value[:10], "yyyy-MM-dd")
    if isinstance(value, QDateTime):
        value = value.date()
    return value.toPyDate() if isinstance(value, QDate) and value.isValid() else None
