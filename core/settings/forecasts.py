"""Settings for reading counts and forecasting them."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import Enum

from .declare import Settings, setting
from .reading import TextSettings, column_of


class Method(Enum):
    BEST = "Best: follow the route, and each series' own past"
    PAPER = "As published: ARIMA(1,1,1) (Havas et al. 2021)"
    AR = "AR, order by AIC"
    ARMA = "ARMA, order by AIC"
    ARIMA = "ARIMA, order by AIC"
    SARIMA = "SARIMA, order by AIC"
    PAPER_SARIMA = "SARIMA(1,1,1)(1,1,1), as published"
    DLM = "Dynamic linear model"


class Values(Enum):
    AUTOMATIC = "Work it out from the numbers"
    AS_GIVEN = "New arrivals"
    CUMULATIVE = "Cumulative: all arrivals so far, or a population"


class Repeats(Enum):
    ASK = "Stop and ask"
    ADD = "Add them up"
    LAST = "Take the last"


@dataclass(frozen=True)
class CountChoice(Settings):
    values: Values = setting(Values.AUTOMATIC, "The numbers are")
    end_date: date | None = setting(
        None, "Last day to use (YYYY-MM-DD)", "To forecast as of an earlier day.", kind=date
    )
    missing_is_zero: bool = setting(
        False,
        "A date without a row means that nobody arrived",
        "For lists of boats or reports. An empty cell is still unknown.",
        advanced=True,
    )
    repeats: Repeats = setting(
        Repeats.ASK, "Rows that give several numbers for one series and date", advanced=True
    )
    time_column: str = column_of("dates")
    series_column: str = column_of("series, such as sites")
    value_column: str = column_of("numbers")


@dataclass(frozen=True)
class CountSettings(TextSettings, CountChoice):
    pass


_EACH = "One number for all series, or one for each: Serbia=3000, Austria=5000"


@dataclass(frozen=True)
class Question(Settings):
    horizon_days: int = setting(
        7, "Days ahead", "Weekly and monthly tables get whole weeks or months.", limits=(1, 1_100)
    )
    method: Method = setting(Method.BEST, "Method")
    capacity: str = setting("", "Capacity: free places, for all who arrive from now on", _EACH)
    daily_capacity: str = setting("", "Capacity: people a day (or week, or month)", _EACH)
    backtest_days: int = setting(120, "Days to back-test on", limits=(7, 3_660), advanced=True)
    rename: str = setting(
        "",
        "Places of series",
        "For series that match no region or site: Series=Place, Other series=Code",
        advanced=True,
    )


@dataclass(frozen=True)
class ForecastSettings(CountSettings, Question):
    pass
