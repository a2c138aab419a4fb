"""The speed of `simulate` on Flee's Burundi and on all NUTS-3 regions, against a plain loop."""

from __future__ import annotations

import sys
from datetime import date, timedelta
from pathlib import Path

from .timing import HERE, ROUNDS, Command, Targets, measure, race, real_data, tool

RUNS = 1_000


def _inflows(path: Path, days: int, *places: str) -> Path:
    rows = (
        f"{date(2015, 5, 1) + timedelta(day)},{each},600" for day in range(days) for each in places
    )
    path.write_text("\n".join(["date,region,people", *rows]), encoding="utf-8")
    return path


def time_networks(folder: Path) -> Targets:
    burundi, nuts = real_data() / "camps" / "burundi", real_data() / "regions" / "nuts_2016.geojson"
    if not (burundi.exists() and nuts.exists()):
        print("\nThe networks are not measured, since the real data sets are not here.")
        return {}
    small, large, output = (folder / f"{name}.csv" for name in ("burundi", "nuts3", "simulated"))

    def ours(network: Path, inflows: Path, days: int, **more: object) -> Command:
        given = {"INPUT": network, "INFLOWS": inflows, "DAYS": days, "RUNS": RUNS, "OUTPUT": output}
        return tool("crossings:simulate", **given | more)

    def peer(network: Path, inflows: Path, days: int) -> Command:
        return [sys.executable, HERE / "peer_network.py", network, inflows, days, RUNS, output]

    print(f"\nNetworks, {RUNS:,} runs")
    measure(tool("crossings:buildnetwork", INPUT=burundi, OUTPUT=small))
    build = tool("crossings:buildnetwork", INPUT=nuts, JOIN_ISLANDS=True, OUTPUT=large)
    race({"buildnetwork, NUTS-3": build}, 1)
    fleeing = _inflows(folder / "fleeing.csv", 396, "Bujumbura")
    landing = _inflows(folder / "landing.csv", 60, "EL411", "ITG14", "ES612")
    jobs = {
        "Burundi, with closures and capacities": ours(small, burundi, 396, CLOSURES=burundi),
        "Burundi, plain loop": peer(small, fleeing, 396),
        "NUTS-3": ours(large, landing, 60),
        "NUTS-3, plain loop": peer(large, landing, 60),
    }
    camps, _, regions, _ = race(jobs, ROUNDS).values()
    others = {
        "NUTS-3, with FLOWS": ours(large, landing, 60, FLOWS=folder / "flows.csv"),
        "NUTS-3, METHOD=1": ours(large, landing, 60, METHOD=1),
        "NUTS-3, 600 days": ours(large, landing, 600),
        "fitnetwork, Burundi": tool(
            "crossings:fitnetwork", INPUT=small, OBSERVED=burundi, OUTPUT=output
        ),
    }
    race(others, 1)
    return {
        f"Burundi takes {camps.seconds:.1f} s; under 5": camps.seconds < 5,
        f"NUTS-3 takes {regions.seconds:.1f} s; under 15": regions.seconds < 15,
        f"NUTS-3 takes {regions.gigabytes:.2f} GB; under 1": regions.gigabytes < 1,
    }
