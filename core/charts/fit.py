"""What was observed beside what a fitted network gives."""

from __future__ import annotations

import math
import textwrap
from datetime import timedelta
from pathlib import Path

import numpy as np
from matplotlib import dates

from ..network.fitting import Fit
from ..periods import short_day
from .canvas import cut_short, label_counts, sheet
from .colours import FORECAST, INK, MUTED

SERIES_SHOWN = 16


def draw_fit(fit: Fit, path: Path) -> None:
    shown = np.argsort(-np.nansum(fit.observed, axis=0))[:SERIES_SHOWN]
    columns = math.ceil(math.sqrt(len(shown)))
    rows, width = math.ceil(len(shown) / columns), max(4 * columns, 9)
    days = [fit.problem.inflows.first_day + timedelta(day) for day in range(len(fit.observed))]
    across, ticks = dates.date2num(days), [days[0], days[len(days) // 2], days[-1]]
    title = "People present" if fit.problem.seen.are_stocks else "Arrivals a day"
    with sheet(path, title, (width, max(2.3 * rows, 3.8) + 1)) as figure:
        for place, number in enumerate(shown, 1):
            axes = figure.add_subplot(rows, columns, place)
            axes.plot(across, fit.observed[:, number], color=INK, linewidth=0.9, label="Observed")
            axes.plot(
                across, fit.simulated[:, number], color=FORECAST, linewidth=1.6, label="Simulated"
            )
            axes.axvspan(
                across[fit.fitted_days - 1],
                across[-1],
                color="#f1ead8",
                linewidth=0,
                zorder=0,
                label="Not fitted",
            )
            name = cut_short(fit.problem.seen.names[number], 40)
            axes.set_title(name, loc="left", fontsize=10, fontweight="bold")
            axes.set_xlim(across[0], across[-1])
            axes.set_xticks(
                dates.date2num(ticks), [short_day(d, with_year=True) for d in ticks], fontsize=8
            )
            label_counts(axes, 4)
        figure.legend(*axes.get_legend_handles_labels(), loc="upper right", ncols=3)
        footnote = textwrap.fill(fit.about.verdict, width * 16)
        figure.supxlabel(footnote, x=0.01, ha="left", fontsize=8, color=MUTED)
