"""From a setting to a prediction."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..feedback import Feedback, counted
from ..settings.forecasts import Method
from ..steps import Steps
from .levels import NO_BREAK
from .prediction import Prediction
from .route import RouteForecasts, route_forecasts
from .spread import calibrated

NOTABLE_WEIGHT, NOTABLE_BREAK = 0.25, 30

DESCRIPTIONS = {
    Method.BEST: "Each series is a blend of its own past and of the series that run ahead of it. "
    "Ranges come from the errors made so far.",
    **{
        method: f"{name} for each series alone, after Havas et al. (2021), cut off at zero."
        for method, name in {
            Method.PAPER: "ARIMA(1,1,1)",
            Method.AR: "AR by AIC",
            Method.ARMA: "ARMA by AIC",
            Method.ARIMA: "ARIMA by AIC",
            Method.SARIMA: "SARIMA by AIC",
            Method.PAPER_SARIMA: "SARIMA(1,1,1)(1,1,1)",
            Method.DLM: "A dynamic linear model",
        }.items()
    },
}


def predict(
    values: Floats,
    names: Sequence[str],
    steps: Steps,
    method: Method,
    horizon: int,
    first_origin: int,
    feedback: Feedback,
) -> Prediction:
    """From `first_origin` and from each step after it, with nothing that came later."""
    if method is not Method.BEST:
        from .published import published_prediction

        return published_prediction(
            values, horizon, first_origin, method, steps.season, feedback
        ).in_people()
    found = route_forecasts(values, horizon, steps.is_daily, feedback.part(0, 0.7))
    remarks = [
        _break(own, found.breaks[-1, number], steps.noun)
        or _leads(found, number, names, steps.noun)
        for number, own in enumerate(values.T)
    ]
    spreading = feedback.part(0.7, 1)
    return calibrated(
        found.means, values, found.breaks, first_origin, remarks, spreading
    ).in_people()


def _break(values: Floats, start: int, noun: str) -> str:
    """Not the return to normal after a spike, which is a break to the levels too."""
    if start == NO_BREAK or len(values) - start > NOTABLE_BREAK:
        return ""
    before, since = values[:start], values[start:]
    usual, now = np.median(before[np.isfinite(before)][-NOTABLE_BREAK:]), np.nanmean(since)
    if usual / 1.4 <= now <= 1.4 * usual:
        return ""
    side, lasted = "above" if now > usual else "below", counted(len(since), noun)
    return f"Far {side} its usual level for {lasted}, and taken to stay there"


def _leads(found: RouteForecasts, number: int, names: Sequence[str], noun: str) -> str:
    leads, lags = found.leads.series[number], found.leads.lags[number]
    weights, clear = found.weights[number], leads[found.leads.is_clear[number] & (leads != number)]
    shares = {lead: weights[leads == lead].sum() for lead in clear}
    followed = [
        f"{names[lead]} by {counted(lags[np.argmax(weights * (leads == lead))], noun)}"
        for lead in sorted(shares, key=shares.__getitem__, reverse=True)
        if shares[lead] >= NOTABLE_WEIGHT
    ]
    return f"Follows {' and '.join(followed)}" if followed else ""
