"""Forecasts 1 to 4 steps ahead from every origin after day 45, against ARIMA(1,1,1)."""

from __future__ import annotations

import warnings
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
from statsmodels.tsa.arima.model import ARIMA

from ..core.arrays import Floats
from ..core.feedback import Feedback
from ..core.forecasting.backtest import Backtest
from ..core.forecasting.history import carried_on
from ..core.forecasting.methods import predict
from ..core.forecasting.prediction import SINGLE
from ..core.readers.counts import read_counts
from ..core.sample.arrivals import simulate_route
from ..core.session import open_session
from ..core.settings.forecasts import CountSettings, Method
from ..core.steps import Steps
from .timing import Targets, real_data

HORIZON, FIRST_ORIGIN = 4, 44
FRESH_SEEDS = range(900, 903)
DAILY = Steps(date.min)
REAL = {
    "Balkans": ("unhcr_balkans.xlsx", date(2016, 3, 10), 0.8),
    "Ukraine": ("ukraine_daily.csv", None, 0.9),
    "Italy": ("italy_daily.csv", None, 0.9),
}


def report(folder: Path) -> Targets:
    print("\nForecasts: RMSE, ARIMA's, their ratio, last week's, coverage, of totals, directions")
    targets = {}
    for name, values, target in _sets(folder):
        test = _tested(values, Method.BEST)
        actual, means = (
            test.actual[:-HORIZON, :, SINGLE],
            test.prediction.mean[:-HORIZON, :, SINGLE],
        )
        ours, arima, naive = (
            np.sqrt(np.nanmean((each - actual) ** 2, axis=(0, 2))).mean()
            for each in (means, _arima(values), test.baseline[:-HORIZON])
        )
        scores, latest = test.scores, carried_on(values)[FIRST_ORIGIN:-HORIZON, :, None]
        rises = test.prediction.chance_above(carried_on(values)[FIRST_ORIGIN:, :, None, None]) > 0.5
        called = (rises[:-HORIZON, :, SINGLE] == (actual > latest))[abs(actual - latest) > 0]
        print(
            f"| {name} | {ours:,.0f} | {arima:,.0f} | {ours / arima:.3f} | {naive:,.0f} "
            f"| {scores.overall('coverage'):.1%} ({scores.coverage.min():.1%} to "
            f"{scores.coverage.max():.1%}) | {scores.overall('total_coverage'):.1%} "
            f"| {scores.overall('direction'):.0%}; of single days {called.mean():.0%} |",
            flush=True,
        )
        if target:
            text = f"{name}: {ours / arima:.3f} of ARIMA's RMSE; at most {target}"
            targets[text] = bool(ours <= target * arima)
        if name == "Balkans":
            for method in list(Method)[1:]:
                own = _tested(values, method).scores
                rmse, coverage, direction = map(own.overall, ("rmse", "coverage", "direction"))
                print(f"|   {method.name} | {rmse:,.0f} | {coverage:.1%} | {direction:.0%} |")
    return targets


def _sets(folder: Path) -> Iterator[tuple[str, Floats, float]]:
    for name, (file, end, target) in REAL.items():
        if (path := real_data() / "counts" / file).exists():
            with open_session(folder) as session:
                yield name, read_counts(session, path, CountSettings(end_date=end)).values, target
    for seed in FRESH_SEEDS:
        yield f"Simulated route {seed}", simulate_route(seed, 160, 7), 0
    rng = np.random.default_rng(FRESH_SEEDS[0])
    yield "Simulated, 85% zeros", (rng.random((250, 3)) < 0.15) * rng.gamma(2, 50, (250, 3)) // 1, 0


def _tested(values: Floats, method: Method) -> Backtest:
    names = [""] * values.shape[1]
    found = predict(values, names, DAILY, method, HORIZON, FIRST_ORIGIN, Feedback())
    return Backtest(values, found, DAILY)


def _arima(values: Floats) -> Floats:
    """statsmodels alone, fitted anew at every origin."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return np.array(
            [
                [
                    ARIMA(own[: origin + 1], order=(1, 1, 1)).fit(cov_type="none").forecast(HORIZON)
                    for own in values.T
                ]
                for origin in range(FIRST_ORIGIN, len(values) - HORIZON)
            ]
        )
