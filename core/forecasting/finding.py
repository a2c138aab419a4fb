"""The forecast from start to finish."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date
from itertools import compress

import numpy as np

from ..about import About, Kind
from ..feedback import counted, listed
from ..periods import span
from ..readers.counts import Counts, read_counts
from ..readers.raw import Source
from ..results import Result
from ..session import Session
from ..settings.forecasts import ForecastSettings
from . import tables
from .backtest import FEWEST_VALUES, Backtest
from .fan import Fan, fans_of
from .methods import DESCRIPTIONS, predict
from .naming import capacities
from .places import place_series
from .usable import usable_series

FEWEST_TESTED = 12  # steps, for a table of months
SERIES_SHOWN, PAST_SHOWN = 24, 28  # the past is longer where the horizon is

CAVEAT = "It cannot foresee a new closure, conflict or storm."


@dataclass(frozen=True)
class Forecast:
    session: Session
    counts: Counts
    test: Backtest
    result: Result
    fans: list[Fan]  # of the main series

    def backtest(self) -> Result:
        return self._table("Back-test", tables.backtest_table(self.session, self.counts, self.test))

    def scores(self) -> Result:
        query = tables.scores_table(self.session, self.counts, self.test)
        return self._table("Back-test by series", query)

    def _table(self, title: str, query: str) -> Result:
        return Result(replace(self.result.about, kind=Kind.TABLE, title=title, past=()), query)


def make_forecast(
    session: Session, source: Source, regions: Source | None, settings: ForecastSettings
) -> Forecast:
    feedback, given = session.feedback, read_counts(session, source, settings)
    horizon = given.steps.covering(settings.horizon_days)
    tested = given.steps.covering(settings.backtest_days)
    tested = tested if given.steps.is_daily else max(tested, FEWEST_TESTED)
    counts, notes = usable_series(given, horizon, tested, feedback)
    steps, names = len(counts.values), counts.names
    days = counts.day(0), counts.day(steps - 1)
    feedback.info(f"{len(names):,} series, by {counts.steps.noun}, from {span(*days)}.")
    limits = {
        name: capacities(getattr(settings, name), name.upper(), given.names)[
            np.isin(given.names, names)
        ]
        for name in ("capacity", "daily_capacity")
    }
    places = place_series(session, counts, regions, settings.rename)
    if places and (lost := list(compress(names, np.isnan(places.positions[:, 0])))):
        notes.append(f"Not on the map: {listed(lost, 5)}.")

    first_origin = max(steps - 1 - tested, FEWEST_VALUES - 1)
    prediction = predict(
        counts.values,
        names,
        counts.steps,
        settings.method,
        horizon,
        first_origin,
        feedback.part(0.15, 1),
    )
    test = Backtest(counts.values, prediction, counts.steps)
    query = tables.forecast_table(session, counts, test, limits, places)
    about = About(
        Kind.FORECAST,
        f"Forecast for the next {counted(horizon, counts.steps.noun).removeprefix('1 ')}",
        counts.account.sources,
        settings.describe(),
        f"{DESCRIPTIONS[settings.method]} {CAVEAT}",
        days,
        notes=(*counts.notes, *notes),
        largest=float(prediction.mean[-1].max()),
        verdict=test.verdict(),
    )
    columns = list(session.types(query))
    rows = [dict(zip(columns, row, strict=True)) for row in session.rows(query)]
    main = [fan.name for fan in fans_of(rows, about)[:SERIES_SHOWN]]
    about = replace(
        about,
        past=_past(
            counts, main, max(PAST_SHOWN if counts.steps.is_daily else PAST_SHOWN // 2, 2 * horizon)
        ),
    )
    forecast = Forecast(
        session, counts, test, Result(about, query), fans_of(rows, about)[:SERIES_SHOWN]
    )
    _tell(forecast)
    return forecast


def _past(
    counts: Counts, names: list[str], latest: int
) -> tuple[tuple[str, date, float | None], ...]:
    rows = range(len(counts.values))[-latest:]
    return tuple(
        (name, counts.day(row), None if np.isnan(value) else round(float(value), 1))
        for name in names
        for row, value in zip(rows, counts.values[rows, counts.names.index(name)], strict=True)
    )


def _tell(forecast: Forecast) -> None:
    feedback, about = forecast.session.feedback, forecast.result.about
    remarks = dict(zip(forecast.counts.names, forecast.test.prediction.remarks, strict=True))
    last = forecast.fans[0].dated(forecast.fans[0].last["date"])
    feedback.info(f"{about.title}, to {last}, with 95% ranges:")
    for fan in forecast.fans:
        said = ". ".join(fan.captions)
        feedback.info(f"{fan.name}: {said}." + f" {remarks[fan.name]}." * bool(remarks[fan.name]))
    has_lost = forecast.test.scores.result()[0] == "lost to"
    (feedback.warn if has_lost else feedback.info)(about.verdict)
