"""The speed of the tools for posts."""

from __future__ import annotations

import sys
from pathlib import Path
from statistics import median

from .timing import HERE, ROUNDS, Targets, measure, printed, python, race, tool

USUAL_POSTS = 5_000_000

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


def make_input(path: Path, posts: int, weeks: int) -> Path:
    """In a process of its own, since a child's peak memory starts from its parent's."""
    if not path.exists():
        measure([sys.executable, HERE / "inputs.py", path, posts, weeks])
    return path


def time_posts(folder: Path, posts: int) -> Targets:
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
        return {}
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
    loads = [printed(loading) for _ in range(ROUNDS)]
    load_ms = 1000 * median(map(float, loads))

    ours = costs["hotspots"]
    same, bare = (costs[name].seconds / ours.seconds for name in peers)
    small_s = costs["small hotspots"].seconds
    return {
        f"{same:.1f}x the peer doing the same ({bare:.1f}x the bare one); at least 3": same >= 3,
        f"{ours.gigabytes:.2f} GB; at most 1.5": ours.gigabytes <= 1.5,
        f"a small file in {small_s:.2f} s; under 2": small_s < 2,
        f"the plugin loads in {load_ms:.0f} ms; under 100": load_ms < 100,
    }
