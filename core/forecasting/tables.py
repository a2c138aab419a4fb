"""The columns of a forecast's three tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import arrays
from ..arrays import Floats
from ..periods import date_sql, number_of
from ..readers.counts import Counts
from ..session import Session
from .backtest import Backtest
from .places import Places
from .prediction import SINGLE, TOTAL

SURE = 0.99  # no chance is given as nearer to certainty than this

_CAPACITIES = {"capacity": TOTAL, "daily_capacity": SINGLE}


def forecast_table(
    session: Session,
    counts: Counts,
    test: Backtest,
    capacities: Mapping[str, Floats],
    places: Places | None,
) -> str:
    """Each of these functions returns the query for its table."""
    prediction, before = test.prediction, test.before[-1]
    mean, low, high = (each[-1] for each in (prediction.mean, prediction.low, prediction.high))
    columns = {
        "forecast": mean[:, SINGLE],
        "low": low[:, SINGLE],
        "high": high[:, SINGLE],
        "slope": np.diff(mean[:, SINGLE], prepend=before[:, :1]).round(1),
        "total": mean[:, TOTAL],
        "total_low": low[:, TOTAL],
        "total_high": high[:, TOTAL],
        "total_before": before.round(1),
        "trend": ((mean[:, TOTAL] - before) / np.arange(1, test.horizon + 1) ** 2).round(2),
        "chance_of_rise": _shown(test.chance_of_rise[-1]),
    }
    for name, limits in capacities.items():
        if np.isfinite(limits).any():
            chances = prediction.chance_above(limits[:, None, None])[-1, :, _CAPACITIES[name]]
            if _CAPACITIES[name] == TOTAL:  # what is full stays full
                chances = np.maximum.accumulate(chances, axis=-1)
            columns |= {name: limits[:, None], f"chance_over_{name}": _shown(chances)}
    about_series: dict[str, Any] = {}
    if places:
        lon, lat = places.positions.T.round(5)
        about_series = {"region": arrays.texts(places.codes), "lon": lon, "lat": lat}
    session.store("places", {"series": arrays.texts(counts.names), **about_series})
    series, ahead = np.indices(before.shape)
    days = _days(counts, test.horizon)[len(counts.values) + ahead]
    _store(session, "forecasts", {"number": series, "day": days, **columns})
    return f"""SELECT series, {date_sql("day")} AS date, {", ".join([*columns, *about_series])}
        FROM forecasts JOIN places ON number = places.rowid ORDER BY forecasts.rowid"""


def backtest_table(session: Session, counts: Counts, test: Backtest) -> str:
    actual, prediction = test.actual[..., SINGLE, :], test.prediction
    series, origins, ahead = np.nonzero(np.isfinite(actual).transpose(1, 0, 2))
    days = _days(counts, 0)[test.first_origin :]
    columns = {
        "actual": actual,
        "forecast": prediction.mean[..., SINGLE, :],
        "low": prediction.low[..., SINGLE, :],
        "high": prediction.high[..., SINGLE, :],
        "baseline": test.baseline,
    }
    keys = {"number": series, "since": days[origins], "day": days[origins + ahead + 1]}
    values = {name: each[origins, series, ahead] for name, each in columns.items()}
    _store(session, "backtest", {**keys, "horizon": ahead + 1, **values})
    return f"""SELECT series, {date_sql("since")} AS origin, {date_sql("day")} AS date, horizon,
            {", ".join(columns)}
        FROM backtest JOIN places ON number = places.rowid ORDER BY backtest.rowid"""


def scores_table(session: Session, counts: Counts, test: Backtest) -> str:
    scores = {name: each.round(3) for name, each in asdict(test.scores).items()}
    names, remarks = map(arrays.texts, (counts.names, test.prediction.remarks))
    session.store("scores", {"series": names, **scores, "model": remarks})
    return "SELECT * REPLACE (forecasts::INTEGER AS forecasts) FROM scores"


def _shown(chances: Floats) -> Floats:
    return chances.clip(1 - SURE, SURE).round(2)


def _days(counts: Counts, beyond: int) -> NDArray[np.int64]:
    return np.array([number_of(counts.day(row)) for row in range(len(counts.values) + beyond)])


def _store(session: Session, name: str, columns: Mapping[str, NDArray[Any]]) -> None:
    whole = np.broadcast_arrays(*columns.values())
    session.store(name, {name: each.ravel() for name, each in zip(columns, whole, strict=True)})
