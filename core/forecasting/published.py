"""The models of Havas et al. (2021), section 4.4, on statsmodels.

Fitting anew at every origin of the back-test would take minutes. So a model is fitted every
REFIT_STEPS on the values up to then, and between fits its Kalman filter takes in the new values.
The forecast itself always comes from a fit to all values.
"""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.statespace.structural import UnobservedComponents

from ..arrays import Floats
from ..errors import CrossingsError
from ..feedback import Feedback
from ..settings.forecasts import Method
from .prediction import SINGLE, TAIL, TOTAL, Prediction, with_totals

REFIT_STEPS = 30
VALUES_PER_PARAMETER = 2

Order = tuple[int, int, int]
_NO_SEASON = (0, 0, 0)
# AIC compares only models of the same differences, so each method fixes those.
_ORDERS: dict[Method, list[tuple[Order, Order]]] = {
    Method.PAPER: [((1, 1, 1), _NO_SEASON)],
    Method.AR: [((p, 0, 0), _NO_SEASON) for p in range(1, 8)],
    Method.ARMA: [((p, 0, q), _NO_SEASON) for p, q in product((1, 2, 3), (1, 2))],
    Method.ARIMA: [((p, 1, q), _NO_SEASON) for p, q in product(range(3), repeat=2)],
    Method.SARIMA: [
        ((p, 1, q), (seasonal_p, 1, 1)) for p, q, seasonal_p in product(range(2), repeat=3)
    ],
    Method.PAPER_SARIMA: [((1, 1, 1), (1, 1, 1))],
}

Model = Callable[[Floats], Any]


def published_prediction(
    values: Floats, horizon: int, first_origin: int, method: Method, season: int, feedback: Feedback
) -> Prediction:
    steps, series = values.shape
    mean, variance = np.full((2, steps - first_origin, series, 2, horizon), np.nan)
    stretches = list(pairwise([*range(first_origin, steps - 1, REFIT_STEPS), steps - 1, steps]))
    remarks = [""] * series
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of fits that are poor, which the back-test shows better
        for done, (number, (start, stop)) in enumerate(product(range(series), stretches)):
            feedback.progress(done / (series * len(stretches)))
            begin = int(np.isfinite(values[:, number]).argmax())
            start = max(start, begin + 1)  # noqa: PLW2901 - a series may begin after the others
            if start < stop:
                own = values[begin:stop, number]
                models = _models(method, season)
                remarks[number], filtered = _fitted(own, start + 1 - begin, models, feedback)
                rows = slice(start - first_origin, stop - first_origin), number
                mean[rows], variance[rows] = _ahead(filtered, stop - start, horizon)
    return _normal(mean, np.sqrt(variance.clip(1e-12)), remarks)


def _models(method: Method, season: int) -> Iterator[tuple[str, Model]]:
    if method is Method.DLM:
        yield "Local linear trend", lambda y: UnobservedComponents(y, "local linear trend")
        return
    for order, seasonal in _ORDERS[method]:
        name, cycle = f"ARIMA{order}", (*seasonal, season * any(seasonal))
        if any(seasonal):
            if not season:
                raise CrossingsError(
                    "SARIMA needs daily or monthly values, for a weekly or a yearly rhythm.",
                    "Choose another METHOD.",
                )
            name = f"S{name}{seasonal}[{season}]"
        yield name.replace(" ", ""), partial(ARIMA, order=order, seasonal_order=cycle)


def _fitted(
    values: Floats, known: int, models: Iterator[tuple[str, Model]], feedback: Feedback
) -> tuple[str, Any]:
    """The model with the lowest AIC on the first `known` values, and its filter over them all."""
    past, fits = values[:known], []
    usable = np.isfinite(past).sum() * (np.nanmax(past) > np.nanmin(past))
    for name, model in models:
        feedback.check()
        own = model(past)
        if usable - own.loglikelihood_burn > VALUES_PER_PARAMETER * len(own.param_names):
            quiet = {} if isinstance(own, ARIMA) else {"disp": False}
            with suppress(np.linalg.LinAlgError, ValueError):
                fit = own.fit(cov_type="none", **quiet)
                if np.isfinite(fit.aic) and fit.llf != 0:  # 0 is a likelihood that broke down
                    fits.append((fit.aic, name, model, fit.params))
    if not fits:
        steps = np.diff(past[np.isfinite(past)])
        noise = (steps**2).sum() / max(len(steps), 1) + 1e-6
        name = "The last value, as the model could not be fitted"
        fits = [(0, name, partial(ARIMA, order=(0, 1, 0)), [noise])]
    _, name, model, parameters = min(fits, key=lambda fit: fit[0])
    return name, model(values).filter(parameters, cov_type="none").filter_results


def _ahead(filtered: Any, origins: int, horizon: int) -> tuple[Floats, Floats]:
    """Means and variances from the last origins. The running total is one more state."""
    design, selection = filtered.design[0, :, 0], filtered.selection[..., 0]
    size, noise = len(design), filtered.obs_cov[0, 0, 0]
    move, shocks = np.eye(size + 1), np.zeros((size + 1, size + 1))
    move[:size, :size], move[size, :size] = filtered.transition[..., 0], design
    shocks[:size, :size] = selection @ filtered.state_cov[..., 0] @ selection.T
    shocks[size, size] = noise
    state = np.pad(filtered.predicted_state[:, -origins:].T, [(0, 0), (0, 1)])
    spread = np.pad(filtered.predicted_state_cov[..., -origins:].T, [(0, 0), (0, 1), (0, 1)])
    means, variances = np.empty((origins, horizon)), np.empty((origins, 2, horizon))
    for step in range(horizon):
        means[:, step] = state[:, :size] @ design + filtered.obs_intercept[0, -1]
        variances[:, SINGLE, step] = spread[:, :size, :size] @ design @ design + noise
        state, spread = state @ move.T, move @ spread @ move.T + shocks
        variances[:, TOTAL, step] = spread[:, size, size]
    return with_totals(means), variances


def _normal(centre: Floats, deviation: Floats, remarks: list[str]) -> Prediction:
    """The paper's intervals, cut off at zero."""
    mean, reach = with_totals(centre[..., SINGLE, :].clip(0)), ndtri(1 - TAIL) * deviation

    def chance_above(limits: Floats) -> Floats:
        chances: Floats = ndtr((centre - np.floor(limits) - 0.5) / deviation)
        return chances

    high = np.maximum(centre + reach, mean)
    return Prediction(mean, (centre - reach).clip(0), high, chance_above, remarks)
