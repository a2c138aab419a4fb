"""Numbers on the map for the hot spots that a page lists."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import (
    Qgis,
    QgsCallout,
    QgsExpression,
    QgsLabelObstacleSettings,
    QgsPalLayerSettings,
    QgsPointXY,
    QgsProperty,
    QgsSimpleLineCallout,
    QgsTextBackgroundSettings,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QSizeF
from qgis.PyQt.QtGui import QColor

from ...core.about import Kind
from ..basemap import text_format
from ..styles import CLASSES
from .sheet import ACCENT


def numbered(spots: Sequence[QgsPointXY], kind: Kind) -> QgsVectorLayerSimpleLabeling:
    """Number the listed places, and keep the base map's names off the hot and cold cells."""
    cases = " ".join(
        f"WHEN intersects($geometry, make_point({spot.x()}, {spot.y()})) THEN {number}"
        for number, spot in enumerate(spots, 1)
    )
    field, looks = CLASSES[kind]
    quiet = [QgsExpression.quotedValue(v) for v, look in looks.items() if not look.is_notable]
    is_notable = f'"{field}" NOT IN ({", ".join(quiet)})'

    style = text_format(8, "#ffffff", bold=True)
    disc = style.background()
    disc.setEnabled(True)
    disc.setType(QgsTextBackgroundSettings.ShapeType.ShapeCircle)
    disc.setSizeType(QgsTextBackgroundSettings.SizeType.SizeFixed)
    disc.setSize(QSizeF(4.6, 4.6))
    disc.setFillColor(QColor(ACCENT))
    callout = QgsSimpleLineCallout()
    callout.setEnabled(True)
    callout.lineSymbol().setColor(QColor(ACCENT))
    callout.setAnchorPoint(QgsCallout.AnchorPoint.Centroid)
    labels = QgsPalLayerSettings()
    labels.fieldName = f"CASE WHEN NOT {is_notable} THEN NULL {cases} END"
    labels.isExpression, labels.centroidInside, labels.priority, labels.dist = True, True, 10, 7
    labels.placement = Qgis.LabelPlacement.AroundPoint
    labels.placementSettings().setOverlapHandling(Qgis.LabelOverlapHandling.AllowOverlapIfRequired)
    labels.obstacleSettings().setFactor(1.5)
    labels.obstacleSettings().setType(QgsLabelObstacleSettings.ObstacleType.PolygonWhole)
    labels.dataDefinedProperties().setProperty(
        QgsPalLayerSettings.Property.IsObstacle, QgsProperty.fromExpression(is_notable)
    )
    labels.setFormat(style)
    labels.setCallout(callout)
    return QgsVectorLayerSimpleLabeling(labels)
