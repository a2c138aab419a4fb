"""The column beside the map: the finding, the list, the course over time and the legend."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import (
    Qgis,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLegendRenderer,
    QgsLegendStyle,
    QgsMapLayerLegendUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt

from ...core.about import Kind
from ...core.periods import span
from ..basemap import text_format
from ..count_styles import SHADES
from ..styles import CLASSES
from .page import Line, Page
from .sheet import ACCENT, INK, MUTED, RULE, Box, Sheet

PLACE_HEIGHT, ROW_HEIGHT, LEGEND_ROW_HEIGHT = 8.6, 4.7, 4.3
FIGURE_WIDTH = 15
BARS_HEIGHT, MOST_BARS = 19, 60
LEGEND_PARTS = getattr(Qgis, "LegendComponent", None) or QgsLegendStyle.Style  # moved in 3.42


def fill_side(
    sheet: Sheet, page: Page, main: QgsLayoutItemMap, result: QgsVectorLayer, room: Box
) -> float:
    """Returns where it ends."""
    sheet.text("Finding", page.finding, room._replace(height=14), 10, bold=True)
    top = room.y + (10.5 if page.heading else 14.5)
    if page.meaning:
        sheet.text("Meaning", page.meaning, Box(room.x, top, room.width, 12), 7.5, MUTED)
        top += 13.5 if page.heading else 10.5
    height = room.y + room.height - top - 12 - LEGEND_ROW_HEIGHT * len(page.legend_rows)
    box = Box(room.x, top, room.width, height)
    top = (
        add_table(sheet, page.heading, page.lines, box)
        if page.heading
        else _places(sheet, page, box)
    )
    if len(page.series) > 1:
        top = _bars(sheet, page, room._replace(y=top + 2))
    sheet.bar("Rule", Box(room.x, top + 0.5, room.width, 0.15), RULE)
    return add_legend(sheet, page, main, result, room._replace(y=top + 2.5))


def _places(sheet: Sheet, page: Page, room: Box) -> float:
    top, x, width = room.y, room.x + 5, room.width - 5
    for number, line in enumerate(page.lines[: int(room.height // PLACE_HEIGHT)], 1):
        sheet.text(f"Number {number}", str(number), Box(room.x, top, 5, 5), 9, ACCENT, bold=True)
        sheet.text(f"Place {number}", line.name, Box(x, top, width, 4.4), 8.5)
        sheet.text(f"Position {number}", line.detail, Box(x, top + 3.9, width, 4), 7, MUTED)
        top += PLACE_HEIGHT
    return top


def add_table(sheet: Sheet, heading: str, lines: Sequence[Line], room: Box) -> float:
    if not lines:
        return room.y
    sheet.text("List heading", heading, room._replace(height=4), 7.5, ACCENT, bold=True)
    top, width = room.y + ROW_HEIGHT, room.width - FIGURE_WIDTH
    for number, line in enumerate(lines, 1):
        sheet.text(f"Place {number}", line.name, Box(room.x, top, width, 4.4), 8.5)
        box = Box(room.x + width, top, FIGURE_WIDTH, 4.4)
        sheet.text(f"Figure {number}", line.detail, box, 8.5).setHAlign(Qt.AlignmentFlag.AlignRight)
        top += ROW_HEIGHT
    return top


def _bars(sheet: Sheet, page: Page, room: Box) -> float:
    """Over a long time, every so-manyth day back from the last. A day with no data is a gap."""
    series = page.series[:: -(len(page.series) // (MOST_BARS + 1) + 1)][::-1]
    peak = max(value or 0 for _, value in series)
    heading = f"Displaced by day, at most {max(value or 0 for _, value in page.series):,.0f}"
    sheet.text("Chart heading", heading, room._replace(height=4), 7.5, ACCENT, bold=True)
    step, floor = room.width / len(series), room.y + ROW_HEIGHT + BARS_HEIGHT
    for place, (day, value) in enumerate(series):
        if value is not None:
            height = max(BARS_HEIGHT * value / max(peak, 1), 0.2)
            box = Box(room.x + (place + 0.08) * step, floor - height, 0.84 * step, height)
            sheet.bar(f"Bar of {day}", box, SHADES[-1 if place == len(series) - 1 else 2])
    below = Box(room.x, floor + 0.5, room.width, 3.6)
    for name, day, side in (
        ("First day", series[0][0], Qt.AlignmentFlag.AlignLeft),
        ("Last day", series[-1][0], Qt.AlignmentFlag.AlignRight),
    ):
        sheet.text(name, span(day, day), below, 6.5, MUTED).setHAlign(side)
    return below.y + below.height + 1


def add_legend(
    sheet: Sheet, page: Page, main: QgsLayoutItemMap, result: QgsVectorLayer, room: Box
) -> float:
    legend = QgsLayoutItemLegend(sheet.layout)
    legend.setLinkedMap(main)
    legend.setAutoUpdateModel(False)
    legend.model().rootGroup().clear()
    node = legend.model().rootGroup().addLayer(result)
    QgsMapLayerLegendUtils.setLegendNodeOrder(node, list(page.legend_rows))
    QgsLegendRenderer.setNodeLegendStyle(node, LEGEND_PARTS.Hidden)
    legend.model().refreshLayerLegend(node)
    legend.rstyle(LEGEND_PARTS.SymbolLabel).setTextFormat(text_format(8, INK))
    legend.rstyle(LEGEND_PARTS.Symbol).setMargin(QgsLegendStyle.Side.Top, 1.1)
    is_arrows = page.about.kind in (Kind.FLOWS, Kind.COMPARISON)
    legend.setSymbolWidth(14 if is_arrows else 5.5)
    legend.setSymbolHeight(5 if is_arrows else 3.2)
    legend.setColumnCount(2 if page.sides else 1)
    legend.setSplitLayer(True)
    legend.setColumnSpace(7)
    legend.setBoxSpace(0)
    legend.setBackgroundEnabled(False)
    height = (LEGEND_ROW_HEIGHT + 1.8 * is_arrows) * len(page.legend_rows) / (1 + bool(page.sides))
    sheet.add(legend, "Legend", room._replace(height=height))
    if page.about.kind not in CLASSES:
        return room.y + height + 4
    note = Box(room.x, room.y + height + 4, room.width, 4)
    sheet.text("Legend note", "Blank: no data, which is not the same as calm.", note, 7, MUTED)
    return note.y + note.height
