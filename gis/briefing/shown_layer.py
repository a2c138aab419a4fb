"""The result as a page draws it. The user's own layer is left as it is."""

from __future__ import annotations

from qgis.core import (
    Qgis,
    QgsCallout,
    QgsExpression,
    QgsLabelObstacleSettings,
    QgsPalLayerSettings,
    QgsProperty,
    QgsSimpleLineCallout,
    QgsTextBackgroundSettings,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtCore import QSizeF
from qgis.PyQt.QtGui import QColor

from ..basemap import read_only, text_format
from ..styles import CLASSES, dress
from .pages import Page, period_filter
from .sheet import ACCENT


def shown_period(page: Page) -> QgsVectorLayer:
    """A copy of the result that shows classes only, whatever the user has styled or labelled."""
    original = page.layer
    if original.providerType() == "ogr":  # a clone would open the file for writing
        layer = read_only(original.source(), "")
        layer.setCrs(original.crs())
    else:
        layer = original.clone()
    dress(layer, page.about)
    layer.setName(", ".join(filter(None, [page.about.title, page.subtitle])))
    layer.setLabeling(QgsVectorLayerSimpleLabeling(_numbers(page)))
    layer.setLabelsEnabled(True)
    layer.setDiagramRenderer(None)
    layer.setScaleBasedVisibility(False)
    layer.temporalProperties().setIsActive(False)
    if page.start:
        conditions = filter(None, [layer.subsetString(), period_filter(page.start)])
        layer.setSubsetString(" AND ".join(f"({condition})" for condition in conditions))
    return layer


def _numbers(page: Page) -> QgsPalLayerSettings:
    """Number the listed places, and keep the base map's names off the hot and cold cells."""
    cases = " ".join(
        f"WHEN intersects($geometry, make_point({place.spot.x()}, {place.spot.y()})) THEN {number}"
        for number, place in enumerate(page.places, 1)
    )
    field, looks = CLASSES[page.about.kind]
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
    return labels
