"""The A4 page of a briefing, as an editable QGIS layout."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import datetime, timezone
from itertools import chain, count

from qgis.core import (
    Qgis,
    QgsFillSymbol,
    QgsLayerTreeGroup,
    QgsLayoutItemMap,
    QgsLayoutItemMapOverview,
    QgsLayoutItemPage,
    QgsLayoutItemScaleBar,
    QgsPrintLayout,
    QgsProject,
    QgsRectangle,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import Qt
from qgis.PyQt.QtGui import QColor

from ...core.about import Kind
from ...core.readers.world import CREDIT
from ...core.settings.hotspots import BriefingSettings
from .. import basemap
from ..basemap import text_format
from ..styles import CLASSES
from .fans import draw_forecast
from .framing import Frame, frame
from .page import Page
from .sheet import ACCENT, INK, MUTED, Box, Sheet
from .shown_layer import shown_period
from .side import add_legend, add_table, fill_side

# A4 landscape is 297 by 210 mm.
LEFT, WIDTH = 10, 277
MAP = Box(LEFT, 31, 203, 149)
SIDE = Box(219, MAP.y, 68, MAP.height)
LOCATOR = Box(SIDE.x, 152, SIDE.width, 28)
# A forecast has its finding across the page, and charts beside a smaller map.
BODY = MAP._replace(width=WIDTH)
BELOW_FINDING = Box(LEFT, 48, WIDTH, 132)
SMALL_MAP = BELOW_FINDING._replace(width=88, height=116)
FANS = BELOW_FINDING._replace(x=103, width=184)
PAIR = [Box(x, 50, 136.5, 99) for x in (LEFT, 150.5)]
BELOW_PAIR = Box(LEFT, 151.5, WIDTH, 29)
SOURCES_LISTED = 4


def add_briefing(
    project: QgsProject, pages: Sequence[Page], settings: BriefingSettings
) -> QgsPrintLayout:
    """Add the layout to a project, and its layers in a group that is switched off."""
    manager, title = project.layoutManager(), settings.title or pages[0].about.title
    # Adding a layout under a name that is taken would destroy one of them.
    names = chain([title], (f"{title} ({number})" for number in count(2)))
    name = next(name for name in names if manager.layoutByName(name) is None)
    layout = QgsPrintLayout(project)
    layout.setName(name)
    group = project.layerTreeRoot().addGroup(f"Briefing: {name}")
    group.setItemVisibilityChecked(False)
    group.setExpanded(False)

    for number, page in enumerate(pages):
        paper = QgsLayoutItemPage(layout)
        paper.setPageSize("A4", QgsLayoutItemPage.Orientation.Landscape)
        layout.pageCollection().addPage(paper)
        sheet, view = Sheet(layout, number), None
        _header(sheet, page, settings)
        if page.outline:
            folder = group.addGroup(f"Page {number + 1}")
            folder.setItemVisibilityChecked(len(group.children()) == 1)
            view = _maps(sheet, page, folder)
        if page.fans or page.sides:
            sheet.text("Finding", page.finding, BODY._replace(height=6), 11, bold=True)
            sheet.text("Meaning", page.meaning, BODY._replace(y=37.5, height=9), 8.5, MUTED)
        if page.fans:
            draw_forecast(sheet, page, FANS if page.outline else BELOW_FINDING)
        _footer(sheet, page, settings, view)
    if not group.children():
        project.layerTreeRoot().removeChildNode(group)
    manager.addLayout(layout)
    return layout


def _maps(sheet: Sheet, page: Page, folder: QgsLayerTreeGroup) -> Frame:
    """The map, or the two, and all that explains them. Their layers go into the folder."""
    boxes = PAIR if page.sides else [SMALL_MAP if page.fans else MAP]
    view = frame(
        page.outline, boxes[0].width / boxes[0].height, are_cells=page.about.kind in CLASSES
    )
    *borders, provinces, land = basemap.layers_for(view.crs)
    results = [shown_period(page) for _ in boxes]
    above, below = borders, [provinces, land]
    if page.about.kind is Kind.DISPLACEMENT:  # it has outlines and names of its own
        above, below = [], [*borders, land]
    elif page.about.kind not in CLASSES:
        provinces.setLabelsEnabled(False)
        above, below = [], [*borders, provinces, land]
    for layer in sheet.layout.project().addMapLayers([*above, *results, *below], False):
        folder.addLayer(layer).setExpanded(False)
    for number, (box, result) in enumerate(zip(boxes, results, strict=True)):
        name = "Second map" if number else "Map"
        main = sheet.map(name, box, [*above, result, *below], view.crs, view.extent)
        _scale_bar(sheet, main, box, view)
    if page.sides:
        _explain_pair(sheet, page, results)
        add_legend(sheet, page, main, result, BELOW_PAIR._replace(x=186, width=101))
    elif page.fans:
        add_legend(sheet, page, main, result, box._replace(y=box.y + box.height + 1))
    elif fill_side(sheet, page, main, result, SIDE) < LOCATOR.y and not view.is_world:
        _locator(sheet, main, land, view)
    return view


def _explain_pair(sheet: Sheet, page: Page, results: Sequence[QgsVectorLayer]) -> None:
    for side, box, result in zip(page.sides, PAIR, results, strict=True):
        side.dress(result)
        result.setName(side.heading)
        sheet.text(
            side.heading, side.heading, box._replace(y=box.y - 5, height=5), 10, ACCENT, bold=True
        )
    for number, (heading, lines) in enumerate(page.tables.items()):
        add_table(sheet, heading, lines, BELOW_PAIR._replace(x=LEFT + 58 * number, width=52))


def _header(sheet: Sheet, page: Page, settings: BriefingSettings) -> None:
    sheet.bar("Top bar", Box(LEFT, 8, WIDTH, 1.2), ACCENT)
    title = settings.title or page.about.title
    sheet.text("Title", title, Box(LEFT, 11.5, WIDTH, 10), 19, ACCENT, bold=True)
    subject = page.about.title if settings.title else ""
    subtitle = "  ·  ".join(filter(None, [subject, page.subtitle]))
    sheet.text("Period", subtitle, Box(LEFT, 22, WIDTH, 6.5), 11.5)


def _scale_bar(sheet: Sheet, main: QgsLayoutItemMap, box: Box, view: Frame) -> None:
    bar = QgsLayoutItemScaleBar(sheet.layout)
    bar.setLinkedMap(main)
    bar.setStyle("Line Ticks Up")
    bar.setUnits(Qgis.DistanceUnit.Kilometers)
    bar.setUnitLabel("km")
    bar.setNumberOfSegments(2)
    bar.setNumberOfSegmentsLeft(0)
    eighth_km = view.extent.width() / 8_000
    decade = 10 ** math.floor(math.log10(eighth_km))
    bar.setUnitsPerSegment(max(step * decade for step in (1, 2, 5) if step * decade <= eighth_km))
    bar.setHeight(1.5)
    bar.setLabelBarSpace(1)
    bar.setTextFormat(text_format(7, INK))
    bar.setBackgroundEnabled(True)
    bar.setBackgroundColor(QColor(255, 255, 255, 200))
    bar.update()
    sheet.add(bar, "Scale bar", Box(box.x + 3, box.y + box.height - 11, 20, 7))
    bar.resizeToMinimumWidth()
    if not view.is_world:
        corner = Box(box.x + box.width - 10, box.y + 2.5, 8, 10)
        north = sheet.text("North", "▲\nN", corner, 9, INK, bold=True)
        north.setHAlign(Qt.AlignmentFlag.AlignHCenter)


def _locator(sheet: Sheet, main: QgsLayoutItemMap, land: QgsVectorLayer, view: Frame) -> None:
    height = max(4 * view.extent.height(), 2.5e6)
    if height > 7e6:
        return  # the map itself shows a continent
    around = QgsRectangle.fromCenterAndSize(
        view.extent.center(), height * LOCATOR.width / LOCATOR.height, height
    )
    locator = sheet.map("Locator", LOCATOR, [land], view.crs, around)
    overview = QgsLayoutItemMapOverview("Area shown", locator)
    overview.setLinkedMap(main)
    outline = {"color": "#331f3a52", "outline_color": ACCENT, "outline_width": "0.4"}
    overview.setFrameSymbol(QgsFillSymbol.createSimple(outline))
    locator.overviews().addOverview(overview)


def _footer(sheet: Sheet, page: Page, settings: BriefingSettings, view: Frame | None) -> None:
    # The marks keep a right-to-left name from turning the sentence around.
    sources = [f"\u200e{name}\u200e" for name in page.about.sources[:SOURCES_LISTED]]
    if more := len(page.about.sources) - len(sources):
        sources.append(f"and {more:,} more")
    caveat = "Posts show who is writing, not how many people are there."
    is_of_posts = any(each.startswith("TOPIC=") for each in page.about.settings)
    keywords = [f"Keywords: {s[9:]}." for s in page.about.settings if s.startswith("KEYWORDS=")]
    method = [page.about.method, *keywords, caveat * is_of_posts]
    made = datetime.now(timezone.utc).strftime("%Y-%m-%d %H:%M UTC")
    projection = "Equal Earth" if view and view.is_world else "Lambert azimuthal equal-area"
    of_map = f"Base map: {CREDIT}. Projection: {projection}. " if view else ""
    notes = " ".join(page.about.notes)
    widths = (88, 80, 55, 36) if notes else (122, 0, 75, SIDE.width)
    columns = {
        "Method": " ".join(filter(None, method)),
        "Limits of the data": notes,
        "Sources": f"{', '.join(sources)}. {of_map}Made with Crossings, {made}.",
        "Disclaimer": settings.disclaimer,
    }
    x = float(LEFT)
    for (heading, text), width in zip(columns.items(), widths, strict=True):
        if text:
            sheet.text(f"{heading} heading", heading, Box(x, 183, width, 4), 7, ACCENT, bold=True)
            sheet.text(heading, text[:900], Box(x, 186.8, width, 17.5), 7, MUTED)
            x += width + 6
