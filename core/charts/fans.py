"""Fan charts as small multiples."""

from __future__ import annotations

import math
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from ..about import About
from ..forecasting.fan import Fan
from .canvas import cut_short, label_counts, sheet
from .colours import BAND, FORECAST, INK, LIMIT, MUTED

PANEL_INCHES = 4.0, 2.35
CHARACTERS_AN_INCH = 14


def draw_fans(fans: Sequence[Fan], about: About, series: int, path: Path) -> None:
    """`series` is how many there are in all."""
    columns = min(math.ceil(math.sqrt(len(fans))), 4)
    rows = math.ceil(len(fans) / columns)
    width = max(columns * PANEL_INCHES[0], 9)
    height = max(rows * PANEL_INCHES[1], 3.8) + 1.3
    caption_lines = max(len(fan.captions) for fan in fans)
    title = about.title + f": the main {len(fans)} of {series:,} series" * (series > len(fans))
    with sheet(path, title, (width, height)) as figure:
        for number, fan in enumerate(fans, 1):
            _draw(figure.add_subplot(rows, columns, number), fan, width / columns, caption_lines)
        keys = [
            Line2D([], [], color=INK, linewidth=1, marker=".", label=f"People a {fans[0].noun}"),
            Line2D([], [], color=FORECAST, linewidth=2, label="Forecast"),
            Patch(color=BAND, label="95% range"),
        ]
        if any(fan.last.get("daily_capacity") is not None for fan in fans):
            keys.append(Line2D([], [], color=LIMIT, linestyle="--", label="Capacity"))
        figure.legend(handles=keys, loc="upper right", ncols=len(keys))
        footnote = f"{about.verdict} {about.method} Source: {', '.join(about.sources)[:200]}."
        wrapped = textwrap.fill(footnote, int(width * 16))
        figure.supxlabel(wrapped, x=0.01, ha="left", fontsize=8, color=MUTED)


def _draw(axes: Axes, fan: Fan, inches: float, caption_lines: int) -> None:
    past_days, past = zip(*fan.past, strict=True)
    look: dict[str, Any] = {
        "color": INK,
        "linewidth": 1,
        "marker": ".",
        "markersize": 3,
        "clip_on": False,
    }
    axes.plot(dates.date2num(past_days), np.array(past, float), **look)
    days, mean, low, high = fan.opened()
    axes.fill_between(dates.date2num(days), low, high, color=BAND, linewidth=0)
    axes.plot(dates.date2num(days), mean, color=FORECAST, linewidth=2, clip_on=False)
    if (limit := fan.last.get("daily_capacity")) is not None:
        axes.axhline(limit, color=LIMIT, linestyle="--", linewidth=1)
    fits = int(inches * CHARACTERS_AN_INCH)
    lines = [*fan.captions, "", ""][:caption_lines]
    name = cut_short(fan.name, fits - 16)
    axes.set_title(name, loc="left", fontsize=10, fontweight="bold", pad=6 + 11 * len(lines))
    axes.text(
        0, 1.03, "\n".join(lines), transform=axes.transAxes, va="bottom", fontsize=8, color=MUTED
    )
    ticks = fan.ticks()
    axes.set_xlim(*dates.date2num([min(ticks), max(ticks)]))
    axes.set_xticks(dates.date2num(list(ticks)), list(ticks.values()), fontsize=8)
    label_counts(axes, 4)
    axes.set_ylim(top=fan.top * 1.05)
