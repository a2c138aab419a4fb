"""The paper's figures 3, 4 and 13 for each series: correlations, density and residuals."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from pathlib import Path

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from scipy.stats import gaussian_kde, norm

from ..arrays import Floats
from ..forecasting.correlations import autocorrelations, partial_autocorrelations
from ..forecasting.finding import Forecast
from ..forecasting.prediction import SINGLE
from ..periods import short_day
from ..scales import short_number
from .canvas import cut_short, say_nothing_to_show, sheet
from .colours import BAND, FORECAST, INK, MUTED

SERIES_SHOWN, MOST_LAGS = 12, 28
HEADINGS = (
    "Autocorrelation (ACF)",
    "Partial autocorrelation (PACF)",
    "Density of the counts",
    "Standardised residuals",
    "Their density, and the normal",
    "Their autocorrelation",
)


def draw_diagnostics(forecast: Forecast, path: Path) -> None:
    counts, test = forecast.counts, forecast.test
    names = [fan.name for fan in forecast.fans[:SERIES_SHOWN]]
    days = [counts.day(row) for row in range(test.first_origin + 1, len(counts.values))]
    residuals = (test.actual - test.prediction.mean)[:-1, :, SINGLE, 0]
    with sheet(path, "Diagnostics of the forecast", (15, 1.1 + 1.55 * len(names))) as figure:
        grid = figure.subplots(len(names), len(HEADINGS), squeeze=False)
        for name, row in zip(names, grid, strict=True):
            forecast.session.feedback.check()
            number = counts.names.index(name)
            row[0].annotate(
                cut_short(name, 34), (0, 1.06), xycoords="axes fraction", fontweight="bold"
            )
            _of_counts(row[:3], counts.values[:, number])
            _of_residuals(row[3:], residuals[:, number], days)
            for axes in row:
                axes.tick_params(labelsize=7.5)
        for axes, heading in zip(grid[0], HEADINGS, strict=True):
            axes.set_title(heading, loc="left", fontsize=9.5, color=MUTED, pad=20)
        figure.supxlabel(
            f"Lags are in {counts.steps.noun}s. Bars inside the band may be chance (95%). "
            f"Residuals are the back-test's errors one {counts.steps.noun} ahead. "
            + forecast.result.about.method,
            x=0.01,
            ha="left",
            fontsize=8,
            color=MUTED,
            wrap=True,
        )


def _of_counts(row: Sequence[Axes], values: Floats) -> None:
    if _varies(row, values):
        correlations, known = _correlations(values), values[np.isfinite(values)]
        _bars(row[0], correlations[1:], len(known))
        _bars(row[1], partial_autocorrelations(correlations), len(known))
        grid = np.linspace(0, known.max() * 1.15, 200)
        density = gaussian_kde(known)
        _density(row[2], grid, density(grid) + density(-grid))  # mirrored: no count is negative
        row[2].xaxis.set_major_formatter(lambda value, _: short_number(max(value, 0)))


def _of_residuals(row: Sequence[Axes], errors: Floats, days: Sequence[date]) -> None:
    if _varies(row, errors):
        errors = errors / np.sqrt(np.nanmean(errors**2))
        known = errors[np.isfinite(errors)]
        row[0].axhspan(-1.96, 1.96, color=BAND, linewidth=0)
        row[0].plot(dates.date2num(days), errors, color=FORECAST, linewidth=0.8)
        ends = days[0], days[-1]
        row[0].set_xticks(dates.date2num(ends), [short_day(day, with_year=True) for day in ends])
        grid = np.linspace(min(known.min(), -4), max(known.max(), 4), 200)
        row[1].plot(grid, norm.pdf(grid), color=INK, linewidth=0.8, linestyle="--")
        _density(row[1], grid, gaussian_kde(known)(grid))
        _bars(row[2], _correlations(errors)[1:], len(known))


def _varies(row: Sequence[Axes], values: Floats) -> bool:
    known = values[np.isfinite(values)]
    if len(known) > 3 and np.ptp(known) > 1e-6:
        return True
    for axes in row:
        say_nothing_to_show(axes, "Too few values" if len(known) <= 3 else "No variation")
    return False


def _correlations(values: Floats) -> Floats:
    return autocorrelations(values, min(MOST_LAGS, int(np.isfinite(values).sum()) // 2))


def _bars(axes: Axes, correlations: Floats, count: int) -> None:
    chance = 1.96 / np.sqrt(count)
    axes.axhspan(-chance, chance, color=BAND, linewidth=0)
    axes.vlines(range(1, len(correlations) + 1), 0, correlations, color=FORECAST, linewidth=2)
    axes.set_ylim(min(-0.5, correlations.min() - 0.05), 1)
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, steps=[1, 2, 7, 10]))


def _density(axes: Axes, grid: Floats, density: Floats) -> None:
    axes.fill_between(grid, density, facecolor=BAND, edgecolor=FORECAST)
    axes.set(xlim=(grid[0], grid[-1]), ylim=(0, None), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(4))
