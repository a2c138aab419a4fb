"""A made-up border closure on a route through real towns."""

from __future__ import annotations

from datetime import timedelta
from itertools import pairwise
from pathlib import Path

from .arrivals import FIRST_DAY, simulate_route, write_arrivals

DAYS = 40
SITES = """name,country,lon,lat,capacity
Thessaloniki,Greece,22.94,40.64,
Skopje,North Macedonia,21.43,42.0,
Niš,Serbia,21.9,43.32,
Belgrade,Serbia,20.46,44.82,
Szeged,Hungary,20.15,46.25,
Budapest,Hungary,19.04,47.5,
Slavonski Brod,Croatia,18.02,45.16,
Zagreb,Croatia,15.98,45.81,6000
Maribor,Slovenia,15.65,46.56,
Graz,Austria,15.44,47.07,
Vienna,Austria,16.37,48.21,
"""
WAYS = (
    ("Thessaloniki", "Skopje", "Niš", "Belgrade", "Szeged", "Budapest", "Vienna"),
    ("Belgrade", "Slavonski Brod", "Zagreb", "Maribor", "Graz", "Vienna"),
)


def write_scenario(folder: Path) -> None:
    """Writes sites.csv, routes.csv, inflows.csv and closures.csv."""
    folder.mkdir(parents=True, exist_ok=True)
    routes = (f"{one},{other}" for way in WAYS for one, other in pairwise(way))
    shut = FIRST_DAY + timedelta(11)
    tables = {
        "sites": SITES,
        "routes": "\n".join(["origin,destination", *routes]),
        "closures": f"origin,destination,start,end,limit\n,Hungary,{shut},,\n,Slovenia,{shut},,900",
    }
    for name, text in tables.items():
        (folder / f"{name}.csv").write_text(text, encoding="utf-8")
    write_arrivals(folder / "inflows.csv", simulate_route(1, DAYS, 1), ["Thessaloniki"])
