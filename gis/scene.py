"""Making a result readable in the desktop: something to find one's way by, and a time step."""

from __future__ import annotations

from qgis import utils
from qgis.core import (
    Qgis,
    QgsDateTimeRange,
    QgsInterval,
    QgsMapLayer,
    QgsProject,
    QgsReferencedRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime, Qt, QTime, QTimer
from qgis.PyQt.QtGui import QColor

from . import basemap
from .styles import kind_of

LONE_POINT_DEGREES = 2


def set_the_scene(project: QgsProject, result: QgsVectorLayer) -> None:
    if not result.isSpatial() or not result.crs().isValid():
        return
    if not any(map(_gives_bearings, project.mapLayers().values())):
        _add_base_map(project, result)
    if result.temporalProperties().isActive():
        _step_by_period(result)


def _gives_bearings(layer: QgsMapLayer) -> bool:
    if not isinstance(layer, QgsVectorLayer):
        return True
    return bool(layer.geometryType() == Qgis.GeometryType.Polygon and kind_of(layer) is None)


def _add_base_map(project: QgsProject, result: QgsVectorLayer) -> None:
    extent = result.extent()
    if result.geometryType() == Qgis.GeometryType.Point and result.crs().isGeographic():
        extent.grow(max(extent.width(), extent.height()) / 8 or LONE_POINT_DEGREES)
    # Or Zoom Full would show the whole world.
    project.viewSettings().setPresetFullExtent(QgsReferencedRectangle(extent, result.crs()))
    project.setBackgroundColor(QColor(basemap.SEA))
    group = project.layerTreeRoot().addGroup("Base map")
    group.setExpanded(False)
    for layer in project.addMapLayers(basemap.layers_for(result.crs()), False):
        group.addLayer(layer)
    QTimer.singleShot(0, utils.iface.mapCanvas().zoomToProjectExtent)  # once QGIS has set the CRS


def _step_by_period(result: QgsVectorLayer) -> None:
    """QGIS would step by the hour. A controller that is in use is left alone."""
    controller = utils.iface.mapCanvas().temporalController()
    names = ("start", "end") if "end" in result.fields().names() else ("date", "date")
    start, end = map(result.fields().indexOf, names)
    if controller.navigationMode() != Qgis.TemporalNavigationMode.Disabled or min(start, end) < 0:
        return
    days = result.minimumValue(start), result.minimumValue(end), result.maximumValue(end)
    if not all(isinstance(day, QDate) for day in days):
        return
    first, second, last = (QDateTime(day, QTime(0, 0), Qt.TimeSpec.UTC) for day in days)
    if start == end:
        second, last = second.addDays(1), last.addDays(1)
    step = QgsInterval(first.daysTo(second), Qgis.TemporalUnit.Days)
    if days[0].day() == days[1].day() == 1 and start != end:
        step = QgsInterval(round(step.days() / 30.4), Qgis.TemporalUnit.Months)
    controller.setTemporalExtents(QgsDateTimeRange(first, last))
    controller.setFrameDuration(step)
    if start == end:  # the days would lie on top of each other, so show the latest
        controller.setNavigationMode(Qgis.TemporalNavigationMode.Animated)
        controller.setCurrentFrameNumber(controller.totalFrameCount() - 1)
