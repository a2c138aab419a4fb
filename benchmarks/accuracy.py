"""How often each method finds a planted burst, and how often it marks something else."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

from ..core.hotspots.finding import find_hotspots
from ..core.session import open_session
from ..core.settings.hotspots import HotspotSettings, Method
from .scene import CITY, MONDAY, Scene, near

SEEDS = range(1_000, 1_020)  # the tests use none of these
BURSTS = (4, 6, 10, 20)


def cells_of(path: Path, method: Method) -> pd.DataFrame:
    with open_session(path.parent) as session:
        result, _ = find_hotspots(
            session, path, None, HotspotSettings(cell_size_km=25, method=method)
        )
        return session.run(result.query).df()


def report(folder: Path) -> None:
    print("\nNo cluster: 400,000 posts over 10 weeks, 2% matching, mean of 5 files")
    counts: list[tuple[int, int, int]] = []
    for seed in SEEDS[:5]:
        path = Scene(seed, weeks=10).add(400_000, 0.02, box=(8, 35, 30, 47)).save(folder)
        paper, best = cells_of(path, Method.PAPER), cells_of(path, Method.BEST)
        counts.append((len(paper), (paper.gi_z > 1.96).sum(), (best.gi_bin != 0).sum()))
    print(
        "{:,.0f} cells; plain z > 1.96 marks {:,.0f}; the default marks {:.1f}".format(
            *np.mean(counts, 0)
        )
    )

    print(f"\nOne burst among 28,000 posts over 4 weeks, 3% matching, {len(SEEDS)} files each")
    print("| Witnesses | Method | Burst found | City marked | Other cells marked, a file |")
    for witnesses in BURSTS:
        outcomes: dict[Method, list[tuple[bool, bool, int]]] = {method: [] for method in Method}
        for seed in SEEDS:
            scene = Scene(seed).usual()
            place = scene.rng.uniform(20, 25), scene.rng.uniform(40, 45)
            path = scene.add(witnesses, 1, place, week=2).save(folder)
            for method, seen in outcomes.items():
                hot = cells_of(path, method).query("gi_bin > 0")
                found = len(near(hot[hot.start == MONDAY + pd.Timedelta(weeks=2)], place, km=70))
                city = len(near(hot, CITY, km=70))
                seen.append((found > 0, city > 0, len(hot) - found - city))
        for method, seen in outcomes.items():
            found_share, city_share, others = np.mean(seen, axis=0)
            name = method.name.lower()
            print(f"| {witnesses} | {name} | {found_share:.0%} | {city_share:.0%} | {others:.1f} |")
