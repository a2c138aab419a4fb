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
    QgsLayoutItemShape,
    QgsLayoutMeasurement,
    QgsLayoutPoint,
    QgsLayoutSize,
    QgsMapLayer,
    QgsPrintLayout,
    QgsRectangle,
)
from qgis.PyQt.QtCore import QRectF, Qt
from qgis.PyQt.QtGui import QColor, QFont, QFontMetricsF

from ..basemap import SEA, text_format

INK, MUTED, ACCENT, RULE = "#1f2933", "#5a6570", "#1f3a52", "#9aa5b1"
MM_PER_POINT = 25.4 / 72
SMALLEST_POINTS = 5.0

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
        self.layout.addLayoutItem(item)
        item.setId(f"{name}, page {self.page + 1}")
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
