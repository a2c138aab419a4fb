"""Fan charts as items of a layout, which stay editable and have their text shaped by Qt."""

from __future__ import annotations

import math
from collections.abc import Sequence
from datetime import date
from itertools import groupby

from qgis.PyQt.QtCore import Qt

from ...core.charts.colours import BAND, FORECAST, LIMIT
from ...core.forecasting.fan import Fan
from ...core.scales import round_step, short_number
from .page import Page
from .sheet import ACCENT, INK, MUTED, Box, Points, Sheet

GAP, AXIS_WIDTH, AXIS_HEIGHT, KEY_HEIGHT = 4, 8, 4, 4.5
NAME_HEIGHT, CAPTION_HEIGHT = 4.2, 3.2
LARGE_TEXT = 1.3
GRID = "#e4e7eb"


def draw_forecast(sheet: Sheet, page: Page, room: Box) -> None:
    columns = math.ceil(math.sqrt(len(page.fans)))
    rows = math.ceil(len(page.fans) / columns)
    width, height = (room.width + GAP) / columns, (room.height - KEY_HEIGHT) / rows
    for number, fan in enumerate(page.fans):
        row, column = divmod(number, columns)
        box = Box(room.x + column * width, room.y + row * height, width - GAP, height - GAP / 2)
        _panel(sheet, f"Chart {number + 1}", fan, box, max(len(f.captions) for f in page.fans))
    key = f"Black: people a {page.fans[0].noun}. Blue: forecast and 95% range."
    key += " Red: capacity." * any("daily_capacity" in fan.last for fan in page.fans)
    key += " A rise compares with the period before."
    key += " Circles: the totals." * bool(page.outline)
    sheet.text("Key", key, room._replace(y=room.y + room.height - 3.5, height=3.5), 7, MUTED)


def _panel(sheet: Sheet, name: str, fan: Fan, box: Box, caption_lines: int) -> None:
    size = LARGE_TEXT if box.width > 80 else 1
    top, line_height = box.y + NAME_HEIGHT * size, CAPTION_HEIGHT * size
    sheet.text(name, fan.name, box._replace(height=top - box.y), 8.5 * size, ACCENT, bold=True)
    for line, caption in enumerate(fan.captions):
        place = box._replace(y=top + line * line_height, height=line_height)
        sheet.text(f"{name} caption {line + 1}", caption, place, 6.5 * size, bold=line > 0)
    top, left = top + caption_lines * line_height + 2, AXIS_WIDTH * size
    height = box.y + box.height - top - AXIS_HEIGHT * size
    _plot(sheet, name, fan, Box(box.x + left, top, box.width - left, height), size)


def _plot(sheet: Sheet, name: str, fan: Fan, box: Box, size: float) -> None:
    ticks, step = fan.ticks(), max(round_step(fan.top / max(box.height / 12, 4)), 1)
    first, last = min(ticks), max(ticks)

    def points(days: Sequence[date], values: Sequence[float]) -> Points:
        across = [(day - first).days / max((last - first).days, 1) for day in days]
        return [
            (box.x + box.width * share, box.y + box.height * (1 - value / fan.top))
            for share, value in zip(across, values, strict=True)
        ]

    for level in (step * number for number in range(int(fan.top // step) + 1)):
        ends = points([first, last], [level, level])
        sheet.line(f"{name} grid {level:g}", ends, GRID if level else MUTED, 0.15)
        place = Box(box.x - AXIS_WIDTH * size, ends[0][1] - 1.4 * size, AXIS_WIDTH * size - 1, 4)
        label = sheet.text(f"{name} axis {level:g}", short_number(level), place, 6 * size, MUTED)
        label.setHAlign(Qt.AlignmentFlag.AlignRight)
    days, mean, low, high = fan.opened()
    sheet.area(f"{name} range", [*points(days, low), *points(days, high)[::-1]], BAND)
    for is_gap, run in groupby(fan.past, lambda pair: pair[1] is None):
        if not is_gap:
            stretch = points(*zip(*run, strict=True))
            x, y = stretch[-1]  # a lone count is a dot
            width = 0.25 if len(stretch) > 1 else 0.6
            sheet.line(f"{name} counts", [*stretch, (x + 0.01, y)], INK, width)
    sheet.line(f"{name} forecast", points(days, mean), FORECAST, 0.55)
    if (limit := fan.last.get("daily_capacity")) is not None:
        sheet.line(f"{name} capacity", points([first, last], [limit] * 2), LIMIT, 0.25, "dash")
    for day, text in ticks.items():
        [(x, y)] = points([day], [0])
        sheet.line(f"{name} tick {day}", [(x, y), (x, y + 0.7)], MUTED, 0.15)
        place = Box(x if day == first else x - 20, y + 0.7, 20, 4)
        label = sheet.text(f"{name} date {day}", text, place, 6 * size, MUTED)
        if day != first:
            label.setHAlign(Qt.AlignmentFlag.AlignRight)
