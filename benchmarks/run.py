"""Times whole runs against their peers, then measures accuracy. Fails if a target is missed.

Usage: run.py FOLDER [POSTS]
"""

from __future__ import annotations

import os
import subprocess  # nosec B404
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import NamedTuple

HERE = Path(__file__).parent
USUAL_POSTS = 5_000_000
ROUNDS = 3

Command = Sequence[object]

_LOAD_PLUGIN = """
import time, qgis.core, qgis.utils
application = qgis.core.QgsApplication([], False)
started = time.perf_counter()
import crossings
plugin = crossings.classFactory(None)
plugin.initProcessing()
print(time.perf_counter() - started)
plugin.unload()
"""


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def measure(command: Command) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(  # nosec B603
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - started, usage.ru_maxrss * unit / 1e9)


def _printed(command: Sequence[str]) -> bytes:
    return subprocess.check_output(command, stderr=subprocess.DEVNULL)  # nosec B603


def race(commands: Mapping[str, Command], rounds: int) -> dict[str, Cost]:
    """Takes turns, so that a busy spell of the machine falls on all alike."""
    runs = [{name: measure(command) for name, command in commands.items()} for _ in range(rounds)]
    costs = {
        name: Cost(median(r[name].seconds for r in runs), max(r[name].gigabytes for r in runs))
        for name in commands
    }
    for name, cost in costs.items():
        print(f"| {name} | {cost.seconds:.2f} s | {cost.gigabytes:.2f} GB |", flush=True)
    return costs


def tool(name: str, **parameters: object) -> Command:
    return ["qgis_process", "run", name, "--", *(f"{k}={v}" for k, v in parameters.items())]


def python(code: str, *arguments: object) -> Command:
    return [sys.executable, "-c", code, *arguments]


def make_input(path: Path, posts: int, weeks: int) -> Path:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    if not path.exists():
        measure([sys.executable, HERE / "inputs.py", path, posts, weeks])
    return path


def main(folder: Path, posts: int) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    large = make_input(folder / f"posts_{posts}.csv", posts, 104)
    small = make_input(folder / "posts_5000.csv", 5_000, 4)
    spots, stored, other = (folder / f"{name}.gpkg" for name in ("spots", "stored", "other"))
    peer = [sys.executable, HERE / "peer_hotspots.py", large, folder / "peer.gpkg"]
    scan = (
        "import duckdb, sys; duckdb.read_csv(sys.argv[1]).aggregate('max(columns(*))').fetchall()"
    )

    print(f"{posts:,} posts over 104 weeks, {large.stat().st_size / 1e6:,.0f} MB")
    hotspots = {"CELL_SIZE_KM": 25, "OUTPUT": spots}
    main_job = {"hotspots": tool("crossings:hotspots", INPUT=large, **hotspots)}
    if posts > USUAL_POSTS:  # the peers would not fit in memory
        race(main_job, 1)
        return
    peers = {"peer, same job": [*peer, "same"], "peer, bare": [*peer, "bare"]}
    costs = race(main_job | peers | {"DuckDB scan": python(scan, large)}, ROUNDS)
    others = {
        "hotspots, METHOD=1": tool("crossings:hotspots", INPUT=large, METHOD=1, **hotspots),
        "hotspots, TOPIC=all": tool("crossings:hotspots", INPUT=large, TOPIC="all", **hotspots),
        "importposts": tool("crossings:importposts", INPUT=large, OUTPUT=stored),
        "hotspots of the import": tool("crossings:hotspots", INPUT=stored, **hotspots),
        "filterposts": tool("crossings:filterposts", INPUT=large, OUTPUT=other),
        "emerginghotspots": tool("crossings:emerginghotspots", INPUT=spots, OUTPUT=other),
        "briefing": tool("crossings:briefing", INPUT=spots, OUTPUT=folder / "briefing.pdf"),
    }
    race(others, 1)
    print("\n5,000 posts")
    small_jobs = {
        "small hotspots": tool("crossings:hotspots", INPUT=small, OUTPUT=other),
        "qgis_process doing nothing": tool("native:raisewarning", MESSAGE="nothing"),
    }
    costs |= race(small_jobs, 3 * ROUNDS)
    loading = [sys.executable, "-c", _LOAD_PLUGIN]
    loads = [_printed(loading) for _ in range(ROUNDS)]
    load_ms = 1000 * median(map(float, loads))

    ours = costs["hotspots"]
    same, bare = (costs[name].seconds / ours.seconds for name in peers)
    small_s = costs["small hotspots"].seconds
    targets = {
        f"{same:.1f}x the peer doing the same ({bare:.1f}x the bare one); at least 3": same >= 3,
        f"{ours.gigabytes:.2f} GB; at most 1.5": ours.gigabytes <= 1.5,
        f"a small file in {small_s:.2f} s; under 2": small_s < 2,
        f"the plugin loads in {load_ms:.0f} ms; under 100": load_ms < 100,
    }
    print("", *(f"{'met' if met else 'MISSED'}: {text}" for text, met in targets.items()), sep="\n")
    from .accuracy import report

    report(folder)
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), int(sys.argv[2]) if len(sys.argv) > 2 else USUAL_POSTS)
