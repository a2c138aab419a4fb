"""The speed of `forecast`, against AutoARIMA and against itself on more series."""

from __future__ import annotations

import sys
from pathlib import Path

from .timing import HERE, ROUNDS, Command, Targets, measure, python, race, real_data, tool

PEER = "statsforecast~=2.1"
DAYS, ORIGINS = 357, 120
SERIES = 5, 50, 500

_SIMULATE = """
import sys, pathlib, numpy
from crossings.core.sample.arrivals import simulate_route, write_arrivals
path, days, series = pathlib.Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
routes = numpy.hstack([simulate_route(500 + seed, days, 9) for seed in range(series // 9 + 1)])
write_arrivals(path, routes[:, :series], [f"Site {number}" for number in range(series)])
"""


def _simulated(folder: Path, series: int, days: int = DAYS) -> Path:
    path = folder / f"arrivals_{series}_{days}.csv"
    measure(python(_SIMULATE, path, days, series))
    return path


def _peer_python(folder: Path) -> Path:
    """The peer needs an older pandas than QGIS has, so it gets an environment of its own."""
    executable = folder / "statsforecast" / "bin" / "python"
    measure([sys.executable, "-m", "venv", executable.parents[1]])
    measure([executable, "-m", "pip", "install", PEER])
    return executable


def time_forecasts(folder: Path) -> Targets:
    def ours(path: Path, **parameters: object) -> Command:
        return tool("crossings:forecast", INPUT=path, OUTPUT=folder / "forecast.gpkg", **parameters)

    real = real_data() / "counts" / "unhcr_balkans.csv"
    nine = real if real.exists() else _simulated(folder, 9)
    print(f"\nForecasts of {nine.name}: nine series, {ORIGINS} origins")
    usual = {
        "forecast": ours(nine, BACKTEST=folder / "backtest.csv"),
        "forecast with CHART": ours(nine, CHART=folder / "fans.pdf"),
        "forecast, METHOD=1": ours(nine, METHOD=1),
        "qgis_process, doing nothing": ["qgis_process", "help", "crossings:forecast"],
    }
    if real.exists():
        usual["forecast of the workbook"] = ours(real.with_suffix(".xlsx"))
    seconds = race(usual, ROUNDS)["forecast"].seconds
    peer = [_peer_python(folder), HERE / "peer_forecast.py", nine, ORIGINS]
    peers = {
        "AutoARIMA, fitted at each origin": [*peer, 1],
        "AutoARIMA, at every fifth": [*peer, 5],
    }
    ratio = next(iter(race(peers, 1).values())).seconds / seconds
    sized = {f"{series} series": ours(_simulated(folder, series)) for series in SERIES}
    _, more, many = (cost.seconds for cost in race(sized, ROUNDS).values())
    larger = {
        "4,500 series": ours(_simulated(folder, 4_500)),
        "9 series of ten years": ours(_simulated(folder, 9, 3_650)),
    }
    race(larger, 1)
    return {
        f"forecast takes {seconds:.1f} s; under 3": seconds < 3,
        f"forecast is {ratio:.0f}x as fast as AutoARIMA; at least 10": ratio >= 10,
        f"500 series take {many / more:.1f}x as long as 50; at most 10": many <= 10 * more,
    }
