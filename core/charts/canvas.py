"""The look that all charts share, and saving them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from .colours import INK, MUTED, OTHER_COLOUR

_STYLE: dict[Any, Any] = {
    "text.parse_math": False,  # a $ in the data is a dollar
    "svg.fonttype": "none",  # text stays text, so the viewer shapes Arabic
    "font.size": 9.5,
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": OTHER_COLOUR,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
}


@contextmanager
def sheet(path: Path, title: str, inches: tuple[float, float]) -> Iterator[Figure]:
    """A figure that is saved to `path` afterwards. Nothing touches pyplot, which needs a window."""
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=inches, layout="constrained")
        figure.suptitle(title, x=0.01, ha="left", fontsize=13, fontweight="bold")
        yield figure
        figure.savefig(path, dpi=150)


@contextmanager
def chart(path: Path, title: str, inches: tuple[float, float]) -> Iterator[Axes]:
    with sheet(path, title, inches) as figure:
        yield figure.add_subplot()


def label_days(axes: Axes) -> None:
    days = np.ptp(axes.get_xlim())
    ticks: dates.DateLocator = dates.AutoDateLocator()
    if days < 130:  # automatic ticks would be hours, or collide at the turn of a month
        mondays = dates.WeekdayLocator(dates.MO, 1 + int(days > 70))
        ticks = mondays if days > 20 else dates.DayLocator(interval=1 + int(days > 10))
    axes.xaxis.set_major_locator(ticks)
    axes.xaxis.set_major_formatter(dates.DateFormatter("%d %b\n%Y"))


def label_counts(axes: Axes, most_ticks: int = 10) -> None:
    axes.yaxis.set_major_locator(MaxNLocator(most_ticks, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.set_ylim(bottom=0)
    axes.grid(axis="y", color="#e4e7eb")


def cut_short(name: str, characters: int) -> str:
    name = " ".join(name.split())
    end = characters // 3  # which often tells sites apart
    return name if len(name) <= characters else f"{name[: characters - end - 1]}…{name[-end:]}"


def say_nothing_to_show(axes: Axes, why: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, why, ha="center", color=MUTED, transform=axes.transAxes)
