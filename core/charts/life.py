"""One person's days by region, with their homes and moves, as in Chi et al. (2020), figure 4."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Patch, Rectangle

from ..feedback import counted
from ..periods import day_of
from ..privacy import RESTRICTED_MARK
from ..traces.migrations import Life
from .canvas import chart, label_days
from .colours import INK

MOST_REGIONS = 25
HOME, MOVE = "#cc3311", "#ee9944"


def draw_life(life: Life, path: Path) -> None:
    """Matplotlib counts days from 1970, as the arrays do."""
    visits = life.visits
    regions, days = np.unique(visits.region, return_counts=True)
    ranked = regions[np.lexsort((-days, ~np.isin(regions, life.stays.region)))][:MOST_REGIONS]
    row = {region: number for number, region in enumerate(ranked)}
    title = f"{RESTRICTED_MARK}: where {life.person[:40]} was seen"
    with chart(path, title, (10, 2.1 + 0.24 * len(row))) as axes:
        for region, number in row.items():
            seen = [(day - 0.5, 1) for day in visits.day[visits.region == region]]
            axes.broken_barh(seen, (number - 0.28, 0.56), color=INK, linewidth=0)
        for _, region, first, last in zip(*life.stays, strict=True):
            corner, width = (first - 0.5, row.get(region, -9) - 0.42), last - first + 1
            axes.add_patch(Rectangle(corner, width, 0.84, fill=False, color=HOME, linewidth=1.3))
        for day, doubt in zip(life.moves.day, life.moves.uncertainty_days, strict=True):
            axes.axvline(day, color=MOVE, linewidth=1.8)
            text = f"{day_of(day)}" + f" ({counted(int(doubt), 'day')} unsure)" * int(doubt > 0)
            axes.text(
                day, 1.01, text, ha="center", fontsize=8.5, transform=axes.get_xaxis_transform()
            )
        axes.set_yticks(range(len(row)), [life.names[region][:30] for region in row])
        axes.set_ylim(len(row) - 0.4, -0.6)
        axes.set_xlim(visits.day.min() - 2, visits.day.max() + 2)
        if hidden := len(regions) - len(row):
            axes.set_xlabel(f"Not shown: the {hidden} regions with the fewest days")
        label_days(axes)
        keys = [
            Patch(color=INK, label="Seen that day"),
            Patch(color=HOME, fill=False, label="Home"),
            Line2D([], [], color=MOVE, label="Move"),
        ]
        axes.figure.legend(handles=keys, loc="outside lower center", ncols=3)
