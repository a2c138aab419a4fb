"""Settings for building a network, simulating on it and fitting it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import Enum

from .declare import Settings, setting
from .forecasts import Values
from .reading import TextSettings

LONGEST_DAYS = 3_660

_PLACES = "Names or codes. A country or province stands for all of its parts."


class Method(Enum):
    BEST = "Best: lasting differences between runs, and dead ends are avoided"
    PAPER = "As published: new weights every day (Havas et al. 2021)"


class Blocked(Enum):
    REROUTE = "Take another open way, or else wait"
    QUEUE = "Wait"


class Observed(Enum):
    AUTOMATIC = "Work it out from the numbers"
    ARRIVALS = "New arrivals"
    STOCKS = "People present"


@dataclass(frozen=True)
class Building(Settings):
    areas: str = setting(
        "",
        "Areas and their levels",
        "For NUTS and P-codes: DE=1, AT=1, HU, HR. By default all regions of the finest level.",
    )
    max_distance_km: float = setting(
        0.0,
        "Also join places within this distance, in km",
        "From centre to centre. At 0, regions are joined to those they border, and sites to their "
        "neighbours.",
        limits=(0, 20_000),
    )
    destinations: str = setting("", "Destinations", _PLACES)
    direction: str = setting(
        "",
        "Or one direction for all",
        "From one place to another: EL>DE, or 26,39>11,48 in degrees.",
    )
    join: str = setting("", "Further crossings", "Such as ferries: EL41>EL30, EL42>EL30")
    join_islands: bool = setting(False, "Join each island to the nearest other place")
    stay: float = setting(0.3, "Share of the people who stay in a place each day", limits=(0, 1))
    factors: str = setting(
        "distance=-1, density=0.25, progress=1",
        "What draws people along an edge",
        "Powers of its length, of its progress in the direction, and of the destination's "
        "population density or any numeric field.",
        advanced=True,
    )
    stay_factors: str = setting(
        "", "What makes people stay", "Likewise: density=0.5", advanced=True
    )
    keep_capacities: bool = setting(True, "Keep the capacities of the input", advanced=True)


@dataclass(frozen=True)
class BuildSettings(TextSettings, Building):
    pass


@dataclass(frozen=True)
class Movement(Settings):
    blocked: Blocked = setting(Blocked.REROUTE, "People who are blocked")
    method: Method = setting(Method.BEST, "Method")
    capacity: str = setting(
        "", "Capacities of camps", "In place of the network's own: Adré=5000, Tiné=800"
    )
    entries: str = setting(
        "",
        "Series of the inflows that enter",
        "For a table with counts all along a route: Greek Islands, Italy. * is all of them.",
        advanced=True,
    )
    inflow_values: Values = setting(Values.AUTOMATIC, "The inflows are", advanced=True)
    rename: str = setting(
        "", "Names to replace", "For names that match no place: Old=New, Other=Code", advanced=True
    )


@dataclass(frozen=True)
class Ensemble(Settings):
    days: int = setting(
        0,
        "Days to simulate",
        "At 0: as long as the inflows, and at least 30.",
        limits=(0, LONGEST_DAYS),
    )
    runs: int = setting(200, "Runs", limits=(1, 10_000))
    certainty: float = setting(
        30.0,
        "Certainty of the weights",
        "The Dirichlet concentration: as if each place's weights came from so many journeys.",
        limits=(0.5, 1e9),
        advanced=True,
    )
    seed: int = setting(0, "Seed", limits=(0, 2**31 - 1), advanced=True)


@dataclass(frozen=True)
class SimulateSettings(TextSettings, Movement, Ensemble):
    pass


@dataclass(frozen=True)
class Fitting(Settings):
    values: Observed = setting(Observed.AUTOMATIC, "The observed numbers are")
    fit_until: date | None = setting(
        None,
        "Last day to fit on (YYYY-MM-DD)",
        "Later days are only tested on. By default the last quarter is, and is then fitted too.",
        kind=date,
    )
    period_days: int = setting(
        45,
        "Days for which one set of weights holds",
        "At 0, one set holds throughout.",
        limits=(0, LONGEST_DAYS),
        advanced=True,
    )


@dataclass(frozen=True)
class FitSettings(TextSettings, Movement, Fitting):
    pass
