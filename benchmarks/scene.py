"""Simulated posts with a known truth, for tests and for measuring accuracy."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pandas as pd

Place = tuple[float, float]

MONDAY = pd.Timestamp("2015-09-07")
CITY, CROSSING = (19.04, 47.5), (22.5, 41.1)
WEEK_SECONDS = 604_800


class Scene:
    """A seeded file of posts, built up crowd by crowd. Every post has its own author and text."""

    def __init__(self, seed: int = 0, weeks: int = 4) -> None:
        self.rng, self.weeks = np.random.default_rng(seed), weeks
        self.crowds: list[pd.DataFrame] = []

    def add(
        self,
        posts: int,
        share: float,
        at: Place | None = None,
        spread: float = 0.05,
        week: int | None = None,
        box: tuple[float, float, float, float] = (14, 39, 26, 49),
        **columns: object,
    ) -> Scene:
        """Posts around a place or all over a box, of which `share` are about refugees."""
        rng, numbers = self.rng, sum(map(len, self.crowds)) + np.arange(posts)
        if at is None:
            lon, lat = rng.uniform(box[:2], box[2:], (posts, 2)).T
        else:
            lon, lat = rng.normal(at, spread, (posts, 2)).T
        weeks = rng.integers(self.weeks, size=posts) if week is None else week
        seconds = weeks * WEEK_SECONDS + rng.integers(WEEK_SECONDS, size=posts)
        topic = np.where(rng.random(posts) < share, "Refugees are waiting, ", "Coffee again, ")
        crowd = {
            "id": numbers,
            "user": numbers,
            "time": MONDAY + pd.to_timedelta(seconds, "s"),
            "lon": lon.round(5),
            "lat": lat.round(5),
            "precision_km": 0,
            "text": np.char.add(topic, numbers.astype(str)),
        }
        self.crowds.append(pd.DataFrame(crowd | columns))
        return self

    def usual(self) -> Scene:
        """Countryside and one large city, all with the same share of matching posts."""
        return self.add(3_000 * self.weeks, 0.03).add(4_000 * self.weeks, 0.03, CITY)

    @property
    def frame(self) -> pd.DataFrame:
        return pd.concat(self.crowds, ignore_index=True)

    def save(self, folder: Path, name: str = "scene.csv") -> Path:
        self.frame.to_csv(folder / name, index=False)
        return folder / name


def near(cells: pd.DataFrame, place: Place, km: float = 45) -> pd.DataFrame:
    east = (cells.lon - place[0]) * np.cos(np.radians(place[1]))
    return cells[np.hypot(east, cells.lat - place[1]) * 111.2 <= km]
