"""Networks fitted to the first half of three real crises, and scored on the second."""

from __future__ import annotations

import csv
from pathlib import Path
from typing import Any

from .timing import Targets, measure, real_data, results, tool

HALFWAY = {"burundi": "2015-11-14", "mali2012": "2012-07-27"}
BALKANS = {
    "AREAS": "EL, EL41, MK, RS, HR, HU, SI, SK, AT=2, DE=1",
    "DESTINATIONS": "DE",
    "JOIN": "EL41>EL, HR>HU",
}
HUNGARY = "origin,destination,start,end\nRS,HU,2015-09-15,\n,HU,2015-10-17,\n"
LAST_DAYS = "2016-02-17", "2016-03-10"  # before Austria's quota, and as the route shut


def validate_networks(folder: Path) -> Targets:
    if not (real_data() / "camps").exists():
        return {}
    print("\nErrors of the fitted network, of frozen shares and of the unfitted network")
    network, fitted, targets = folder / "network.csv", folder / "fitted.csv", {}

    def fit(name: str, **parameters: Any) -> float:
        found = results(tool("crossings:fitnetwork", INPUT=network, OUTPUT=fitted, **parameters))
        errors = (f"{found[f'{each}ERROR']:.3f}" for each in ("", "FROZEN_", "UNFITTED_"))
        print(f"| {name} | {' | '.join(errors)} |", flush=True)
        return float(found["ERROR"])

    for name, halfway in HALFWAY.items():
        scenario = real_data() / "camps" / name
        measure(
            tool("crossings:buildnetwork", INPUT=scenario, KEEP_CAPACITIES=False, OUTPUT=network)
        )
        error = fit(name, OBSERVED=scenario, FIT_UNTIL=halfway)
        targets[f"{name}: {error:.3f} on the second half; at most 0.25"] = error <= 0.25

    regions, closures, observed = (
        real_data() / "regions",
        folder / "hungary.csv",
        folder / "seen.csv",
    )
    places = {
        "INPUT": regions / "nuts_2016.geojson",
        "POPULATION": regions / "nuts3_2016_population.csv",
    }
    measure(tool("crossings:buildnetwork", **places, **BALKANS, OUTPUT=network))
    closures.write_text(HUNGARY)
    header, *rows = (real_data() / "counts" / "unhcr_balkans.csv").read_text().splitlines()
    for last in LAST_DAYS:
        observed.write_text("\n".join([header, *(row for row in rows if row[:10] <= last)]))
        given = {"OBSERVED": observed, "CLOSURES": closures, "RENAME": "Greek Islands=EL41"}
        fit(f"Balkans to {last}", **given, FIT_UNTIL="2015-12-20")
    return targets | _closing_hungary(folder, network, closures, rows)


def _closing_hungary(folder: Path, network: Path, closures: Path, rows: list[str]) -> Targets:
    """On the unfitted network, which has seen nothing of what followed."""
    inflows, output = folder / "islands.csv", folder / "closed.csv"
    landed = (f"{day},EL41,{people}" for day, _, people, *_ in csv.reader(rows[:47]))
    inflows.write_text("\n".join(["date,region,people", *landed]))
    given = {"INPUT": network, "INFLOWS": inflows, "CLOSURES": closures, "OUTPUT": output}
    measure(tool("crossings:simulate", **given, COMPARISON=folder / "compared.csv"))
    with output.open(encoding="utf-8") as file:
        days = [row for row in csv.DictReader(file) if row["date"] >= "2015-10-18"]
    moved = True
    for code, column in (("HU", 7), ("HR", 6), ("SI", 8)):
        own = [row for row in days if row["region"] == code]
        free, closed = (sum(float(r[c]) for r in own) for c in ("baseline_arrivals", "arrivals"))
        seen = sum(float(row[column]) for row in csv.reader(rows[17:47]))
        print(f"| {code}, 18 October to 16 November | {free:,.0f} | {closed:,.0f} | {seen:,.0f} |")
        moved &= closed == 0 if code == "HU" else closed > 1.5 * free
    return {"closing Hungary moves the flow through Croatia and Slovenia": moved}
