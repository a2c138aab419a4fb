"""Simulated years of sightings whose true moves are known."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

KINDS = (
    *("settled", "mover", "returner", "two moves", "long trip"),
    *("border", "border mover", "commuter", "commuting mover"),
)
DAYS, REGIONS = 365, 25

Move = tuple[int, int, int, int]  # person, origin, destination and day


@dataclass(frozen=True)
class Lives:
    """Person `n` is of the kind `KINDS[n % len(KINDS)]`. Day 0 is 1 January 2021."""

    people: int = 900
    seed: int = 0
    rates: tuple[float, float] = (0.1, 0.95)  # the share of days on which a person is seen
    noise: float = 0.06  # the share of days on a one-day trip

    def write(self, path: Path) -> list[Move]:
        rng, rows, moves = np.random.default_rng(self.seed), [], []
        for person in range(self.people):
            kind = KINDS[person % len(KINDS)]
            home, seen, hours, days = self._life(kind, rng)
            moves += [(person, int(home[d - 1]), int(home[d]), d) for d in _changes(home)]
            rows.append([np.full(len(days), person), days * 24 + hours, seen])
        person, hour, region = np.concatenate(rows, axis=1)
        with duckdb.connect() as database:
            database.register("rows", pa.table({"person": person, "hour": hour, "region": region}))
            database.sql("""SELECT person AS user_id, TIMESTAMP '2021-01-01' + to_hours(hour)
                AS datetime, 'R' || region AS location FROM rows""").write_csv(str(path))
        return moves

    def _life(self, kind: str, rng: np.random.Generator) -> list[np.ndarray]:
        first, second, third, other = rng.choice(REGIONS, 4, replace=False)
        home = np.full(DAYS, first)
        if kind in ("returner", "two moves"):
            leaves = rng.integers(100, 150)
            home[leaves:] = second
            home[rng.integers(leaves + 100, 265) :] = first if kind == "returner" else third
        elif "mover" in kind:
            home[rng.integers(100, 265) :] = second
        where = home.copy()
        if "border" in kind:  # in spells of a few days on each side
            spells = np.cumsum(rng.random(DAYS) < rng.uniform(0.15, 1))
            where[(rng.random(DAYS + 1) < rng.uniform(0.25, 0.45))[spells] & (home == first)] = (
                other
            )
        for _ in range(rng.poisson(1.5)):
            start = rng.integers(DAYS)
            where[start : start + rng.integers(2, 12)] = rng.integers(REGIONS)
        if kind == "long trip":
            start = rng.integers(20, 280)
            where[start : start + rng.integers(25, 70)] = third
        on_trip = rng.random(DAYS) < self.noise
        where[on_trip] = rng.integers(REGIONS, size=on_trip.sum())
        days = np.flatnonzero(rng.random(DAYS) < rng.uniform(*self.rates))
        days = np.repeat(days, 1 + rng.poisson(0.6, len(days)))
        hours, seen = rng.integers(6, 24, len(days)), where[days]
        if "commut" in kind:
            seen[(hours >= 9) & (hours < 18) & (days % 7 < 5)] = second
        return [home, seen, hours, days]


def _changes(home: np.ndarray) -> list[int]:
    return [int(day) + 1 for day in np.flatnonzero(np.diff(home))]
