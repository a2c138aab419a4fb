"""The speed of the tools for call records and flows."""

from __future__ import annotations

import sys
from pathlib import Path

from .timing import HERE, ROUNDS, Command, Targets, measure, python, race, tool

USUAL_RECORDS, FEW_RECORDS = 33_000_000, 100_000

_SCAN = (
    "import duckdb, sys; duckdb.read_csv(sys.argv[1] + '/*.csv'{})"
    ".aggregate('max(columns(*))').fetchall()"
)
_TYPES = "{'msisdn': 'BIGINT', 'time': 'TIMESTAMP', 'cell': 'VARCHAR'}"
_LEANEST_SCAN = _SCAN.format(f", header=True, auto_detect=False, columns={_TYPES}")


def _input(folder: Path, records: int) -> Path:
    path = folder / f"calls_{records}"
    if not path.exists():
        measure([sys.executable, HERE / "call_inputs.py", path, records])
    return path


def _on(path: Path, name: str, **parameters: object) -> Command:
    inputs = {"INPUT": path / "calls", "TOWERS": path / "towers.csv"}
    return tool(f"crossings:{name}", **inputs | parameters)


def time_calls(folder: Path, records: int) -> Targets:
    path, flows, other = _input(folder, records), folder / "flows.gpkg", folder / "other.gpkg"
    print(f"\n{records:,} call records in 365 files")
    main_job = {
        "migrations": _on(path, "migrations", OUTPUT=flows),
        "DuckDB scan, told the columns": python(_LEANEST_SCAN, path / "calls"),
    }
    costs = race(main_job, 1 if records > USUAL_RECORDS else 2 * ROUNDS + 1)
    ours, scan = costs.values()
    ratio = ours.seconds / scan.seconds
    targets = {
        f"migrations take {ratio:.1f}x the leanest scan; at most 3": ratio <= 3,
        f"migrations take {ours.gigabytes:.2f} GB; at most 2": ours.gigabytes <= 2,
    }
    event = {"EVENT_DATE": "2015-12-25", "AFFECTED": "RW10,RW11,RW12,RW13"}
    race({"displacement": _on(path, "displacement", **event, OUTPUT=other)}, 1)
    if records > USUAL_RECORDS:
        return targets
    stored, few = folder / "sightings.parquet", _input(folder, FEW_RECORDS)
    others = {
        "DuckDB scan, finding the columns": python(_SCAN.format(""), path / "calls"),
        "migrations, METHOD=1": _on(path, "migrations", METHOD=1, OUTPUT=other),
        "migrations, METHOD=7": _on(path, "migrations", METHOD=7, OUTPUT=other),
        "migrations with PEOPLE": _on(
            path, "migrations", PEOPLE=folder / "people.csv", OUTPUT=other
        ),
        "hotspots": _on(path, "hotspots", CELL_SIZE_KM=10, OUTPUT=other),
        "importcalls": _on(path, "importcalls", REPORT=folder / "report.pdf", OUTPUT=stored),
        "migrations of the import": tool("crossings:migrations", INPUT=stored, OUTPUT=other),
        "chord": tool("crossings:chord", INPUT=flows, OUTPUT=folder / "chord.pdf"),
        f"migrations, {FEW_RECORDS:,} records": _on(few, "migrations", OUTPUT=other),
    }
    race(others, 1)
    return targets
