"""A simulated earthquake in Albania, as a phone operator would record it. Nothing here is real."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import duckdb
import numpy as np

from .. import arrays
from ..arrays import Flags, Floats, Integers

FIRST_DAY = date(2030, 9, 23)
BASELINE_DAYS = 28
EVENT_DAY = FIRST_DAY + timedelta(BASELINE_DAYS)

# Longitude, latitude, share of the subscribers, and share of the displaced that it takes in
TOWNS = {
    "Durrës": (19.50, 41.36, 0.20, 0),
    "Lezhë": (19.70, 41.76, 0.08, 0),
    "Tiranë": (19.85, 41.28, 0.22, 0.42),
    "Elbasan": (20.10, 41.08, 0.09, 0.20),
    "Shkodër": (19.56, 42.10, 0.08, 0.16),
    "Fier": (19.58, 40.74, 0.08, 0.13),
    "Vlorë": (19.56, 40.44, 0.06, 0.06),
    "Berat": (20.02, 40.68, 0.04, 0.03),
    "Korçë": (20.76, 40.62, 0.05, 0),
    "Dibër": (20.30, 41.64, 0.04, 0),
    "Kukës": (20.40, 42.08, 0.03, 0),
    "Gjirokastër": (20.16, 40.16, 0.03, 0),
}
AFFECTED = ("Durrës", "Lezhë")
TOWERS_A_TOWN = 30

_LON, _LAT, _SIZE, _PULL = np.array(list(TOWNS.values())).T


@dataclass(frozen=True)
class Quake:
    subscribers: int = 20_000
    seed: int = 0
    days_after: int = 7
    displaced: float = 0.3  # of the residents
    days_to_leave: float = 1.0  # on average, after the day of the event
    returning: float = 0.03  # of the displaced, each day
    calling: tuple[float, float] = (0.2, 3.0)  # the range of people's calls a day
    calling_when_displaced: float = 1.0
    trips: float = 0.02  # begun each day
    commuters: float = 0.08
    silent_towers: float = 0.4  # of the affected ones, from the event on
    half_missing_day: int = BASELINE_DAYS + 1
    missing_day: int = -1
    unlisted_towers: int = 12
    repeats: float = 0.01

    def write(self, folder: Path, *, with_regions: bool = False) -> Integers:
        """Write `calls/` and `towers.csv`. Returns the truly displaced, by day and town."""
        rng, days = np.random.default_rng(self.seed), BASELINE_DAYS + self.days_after
        home = rng.choice(len(TOWNS), self.subscribers, p=_SIZE)
        host, is_displaced = self._flight(rng, home, days)
        trips, is_long_gone = self._trips(rng, len(home), days)
        is_displaced &= ~is_long_gone
        nights = np.where(trips >= 0, trips, np.where(is_displaced, host, home))
        is_displaced &= nights != home
        work = np.where(
            rng.random(len(home)) < self.commuters, rng.choice(len(TOWNS), len(home)), home
        )
        mast = rng.integers(TOWERS_A_TOWN, size=len(home))
        rate = self.calling[0] * (self.calling[1] / self.calling[0]) ** rng.random(len(home))
        is_silent = rng.random(len(TOWNS) * TOWERS_A_TOWN) < self.silent_towers
        is_silent[len(AFFECTED) * TOWERS_A_TOWN :] = False

        (folder / "calls").mkdir(parents=True, exist_ok=True)
        with duckdb.connect() as database:
            for day in set(range(days)) - {self.missing_day}:
                calls = rng.poisson(
                    rate * np.where(is_displaced[day], self.calling_when_displaced, 1)
                )
                person = np.repeat(np.arange(len(home)), calls)
                second = rng.integers(6 * 3600, 24 * 3600, len(person))
                at_work = (nights[day] == home)[person] & (abs(second - 13 * 3600) < 4 * 3600)
                town = np.where(at_work & (day % 7 < 5), work[person], nights[day, person])
                roaming = rng.integers(TOWERS_A_TOWN, size=len(person)) * (
                    rng.random(len(person)) < 0.2
                )
                tower = town * TOWERS_A_TOWN + (mast[person] + roaming) % TOWERS_A_TOWN
                kept = ~is_silent[tower] | (day < BASELINE_DAYS)
                kept &= (day != self.half_missing_day) | (second < 15 * 3600)
                rows = np.repeat(
                    np.arange(len(person)), kept * (1 + (rng.random(len(kept)) < self.repeats))
                )
                columns = {"person": person[rows], "second": second[rows], "tower": tower[rows]}
                _write_day(database, columns, FIRST_DAY + timedelta(day), folder / "calls")
        self._write_towers(rng, folder / "towers.csv", with_regions)
        return np.array([np.bincount(host[gone], minlength=len(TOWNS)) for gone in is_displaced])[
            BASELINE_DAYS:
        ]

    def _flight(
        self, rng: np.random.Generator, home: Integers, days: int
    ) -> tuple[Integers, Flags]:
        flees = (home < len(AFFECTED)) & (rng.random(len(home)) < self.displaced)
        leaves = BASELINE_DAYS + rng.geometric(1 / (1 + self.days_to_leave), len(home)) - 1
        returns = leaves + 1 + rng.geometric(max(self.returning, 1e-9), len(home))
        day = np.arange(days)[:, None]
        return rng.choice(len(TOWNS), len(home), p=_PULL), flees & (day >= leaves) & (day < returns)

    def _trips(self, rng: np.random.Generator, people: int, days: int) -> tuple[Integers, Flags]:
        """The town that each is visiting on each day or -1, and who is away for long at the event.

        More trips begin on Saturdays, and one in fifty lasts for months.
        """
        trips, is_long_gone = np.full((days, people), -1), np.zeros(people, bool)
        left, town = np.zeros(people, int), np.zeros(people, int)
        for day in range(-90, days):
            sets_off = (left <= 0) & (
                rng.random(people) < self.trips * (2.5 if day % 7 == 5 else 1)
            )
            ending: Floats = np.where(rng.random(sets_off.sum()) < 0.02, 0.02, 0.55)
            left[sets_off] = rng.geometric(ending)
            town[sets_off] = rng.choice(len(TOWNS), len(ending), p=_SIZE)
            if day >= 0:
                trips[day, left > 0] = town[left > 0]
            if day == BASELINE_DAYS:
                is_long_gone = left > 14
            left -= 1
        return trips, is_long_gone

    def _write_towers(self, rng: np.random.Generator, path: Path, with_regions: bool) -> None:
        lines = ["cell_id,lon,lat" + ",region" * with_regions]
        unaffected = np.arange(len(AFFECTED) * TOWERS_A_TOWN, len(TOWNS) * TOWERS_A_TOWN)
        unlisted = rng.choice(unaffected, self.unlisted_towers, replace=False)
        for tower in sorted(set(range(len(TOWNS) * TOWERS_A_TOWN)) - set(unlisted)):
            town = tower // TOWERS_A_TOWN
            lon, lat = np.array([_LON[town], _LAT[town]]) + rng.uniform(-0.025, 0.025, 2)
            lines.append(f"T{tower},{lon:.4f},{lat:.4f}" + f",{list(TOWNS)[town]}" * with_regions)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")


def _write_day(
    database: duckdb.DuckDBPyConnection, columns: arrays.Columns, day: date, folder: Path
) -> None:
    database.register("calls", arrays.batch(columns))
    database.sql(f"""
        SELECT 'SIM' || (100000 + person) AS msisdn,
            TIMESTAMP '{day}' + to_seconds(second) AS call_datetime, 'T' || tower AS location_id
        FROM calls ORDER BY second, person""").write_csv(str(folder / f"simulated_{day}.csv.gz"))
