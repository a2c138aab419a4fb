"""Putting text, rules and maps on one page of a layout, in millimetres."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFillSymbol,
    QgsLayoutItem,
    QgsLayoutItemLabel,
    QgsLayoutItemMap,
    QgsLayoutItemPolygon,
    QgsLayoutItemPolyline,
    QgsLayoutItemShape,
    QgsLayoutMeasurement,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsLineSymbol,
    QgsMapLayer,
    QgsPrintLayout,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QPointF, QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFont, QFontMetricsF, QPolygonF

from ..basemap import SEA, text_format

INK, MUTED, ACCENT, RULE = "#1f2933", "#5a6570", "#1f3a52", "#9aa5b1"
MM_PER_POINT = 25.4 / 72
SMALLEST_POINTS = 5.0

Points = Sequence[tuple[float, float]]
Item = TypeVar("Item", bound=QgsLayoutItem)


class Box(NamedTuple):
    x: float
    y: float
    width: float
    height: float


@dataclass(frozen=True)
class Sheet:
    layout: QgsPrintLayout
    page: int

    def add(self, item: Item, name: str, box: Box) -> Item:
        self._named(item, name)
        item.attemptResize(QgsLayoutSize(box.width, box.height))
        item.attemptMove(QgsLayoutPoint(box.x, box.y), page=self.page)
        return item

    def text(
        self,
        name: str,
        text: str,
        box: Box,
        points: float,
        colour: str = INK,
        *,
        bold: bool = False,
    ) -> QgsLayoutItemLabel:
        """Text that would overflow its box is set smaller."""
        label = QgsLayoutItemLabel(self.layout)
        style = text_format(points, colour, bold=bold)
        while style.size() > SMALLEST_POINTS and not _fits(text, style.font(), style.size(), box):
            style.setSize(style.size() - 0.5)
        label.setTextFormat(style)
        label.setText(_inert(text))
        label.setMargin(0)
        label.setHAlign(Qt.AlignmentFlag.AlignLeft)
        return self.add(label, name, box)

    def bar(self, name: str, box: Box, colour: str) -> None:
        shape = QgsLayoutItemShape(self.layout)
        shape.setShapeType(QgsLayoutItemShape.Shape.Rectangle)
        shape.setSymbol(QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"}))
        self.add(shape, name, box)

    def line(
        self, name: str, points: Points, colour: str, width: float, dash: str = "solid"
    ) -> None:
        item = QgsLayoutItemPolyline(self._on_page(points), self.layout)
        look = {"color": colour, "width": str(width), "line_style": dash, "joinstyle": "round"}
        item.setSymbol(QgsLineSymbol.createSimple(look | {"capstyle": "round"}))
        self._named(item, name)

    def area(self, name: str, points: Points, colour: str) -> None:
        item = QgsLayoutItemPolygon(self._on_page(points), self.layout)
        item.setSymbol(QgsFillSymbol.createSimple({"color": colour, "outline_style": "no"}))
        self._named(item, name)

    def _on_page(self, points: Points) -> QPolygonF:
        corner = self.layout.pageCollection().page(self.page).pos()
        return QPolygonF([corner + QPointF(x, y) for x, y in points])

    def _named(self, item: QgsLayoutItem, name: str) -> None:
        self.layout.addLayoutItem(item)
        item.setId(f"{name}, page {self.page + 1}")

    def map(
        self,
        name: str,
        box: Box,
        layers: Sequence[QgsMapLayer],
        crs: QgsCoordinateReferenceSystem,
        extent: QgsRectangle,
    ) -> QgsLayoutItemMap:
        item = self.add(QgsLayoutItemMap(self.layout), name, box)
        item.setCrs(crs)
        item.zoomToExtent(extent)
        item.setLayers(list(layers))
        item.setKeepLayerSet(True)
        item.setMapFlags(QgsLayoutItemMap.MapItemFlags())  # no labels cut by the frame
        item.setBackgroundColor(QColor(SEA))
        item.setFrameEnabled(True)
        item.setFrameStrokeColor(QColor(RULE))
        item.setFrameStrokeWidth(QgsLayoutMeasurement(0.2, Qgis.LayoutUnit.Millimeters))
        return item


def _inert(text: str) -> str:
    """A label would evaluate [% ... %] and $CURRENT_DATE, so their first characters are quoted."""
    return re.sub(r"\[(?=%)|\$(?=CURRENT_DATE)", r"[% '\g<0>' %]", text)


def _fits(text: str, font: QFont, points: float, box: Box) -> bool:
    font.setPixelSize(100)
    metrics, scale = QFontMetricsF(font), 100 / (points * MM_PER_POINT)
    room = QRectF(0, 0, box.width * scale * 0.97, box.height * scale)
    needed = metrics.boundingRect(room, int(Qt.TextFlag.TextWordWrap), text)
    return bool(needed.height() <= room.height() and needed.width() <= room.width())
