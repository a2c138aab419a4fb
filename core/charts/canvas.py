"""The look that all charts share, and saving them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
from matplotlib.axes import Axes
from matplotlib.figure import Figure

INK, MUTED = "#1f2933", "#616e7c"
# From Paul Tol's schemes, which are safe for colour-blind readers
SERIES_COLOURS = ("#4477aa", "#ee6677", "#228833", "#ccbb44", "#66ccee", "#aa3377")
OTHER_COLOUR = "#bbbbbb"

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
def chart(path: Path, title: str, inches: tuple[float, float]) -> Iterator[Axes]:
    """Axes to draw on, saved to `path` afterwards. Nothing touches pyplot, which needs a window."""
    with mpl.rc_context(_STYLE):
        figure = Figure(figsize=inches, layout="constrained")
        figure.suptitle(title, x=0.01, ha="left", fontsize=13, fontweight="bold")
        yield figure.add_subplot()
        figure.savefig(path, dpi=150)


def say_nothing_to_show(axes: Axes, why: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, why, ha="center", color=MUTED, transform=axes.transAxes)
