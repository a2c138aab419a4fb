"""Simulated daily arrivals along a route, with weather at sea and queues at the borders."""

from __future__ import annotations

import csv
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from ..arrays import Floats

ROUTE = ("Greece", "North Macedonia", "Serbia", "Croatia", "Slovenia", "Austria")
FIRST_DAY = date(2031, 3, 3)
RUN_UP = 30  # days, to fill the route


def simulate_route(seed: int, days: int, stops: int, size: float = 1500) -> Floats:
    """By day and stop. Each border passes a changing share of its queue, up to three days later."""
    rng, steps = np.random.default_rng(seed), days + RUN_UP

    def drift(memory: float, spread: float) -> Floats:
        values = rng.normal(0, spread * np.sqrt(1 - memory**2), steps)
        for step in range(1, steps):
            values[step] += memory * values[step - 1]
        return values

    flows = [size * np.exp(drift(0.985, 0.5) + drift(0.6, rng.uniform(0.25, 0.5)))]
    for _ in range(stops - 1):
        lag, going_on = int(rng.choice([1, 1, 2, 3])), rng.uniform(0.8, 1)
        shares = 1 / (1 + np.exp(-rng.normal(rng.uniform(0.3, 2.5), 0.7, steps)))
        passed, queue = np.zeros(steps), 0.0
        for step in range(steps):
            queue += going_on * flows[-1][max(step - lag, 0)]
            passed[step] = queue * shares[step]
            queue -= passed[step]
        flows.append(passed)
    counted = np.array(flows).T[RUN_UP:] * np.exp(rng.normal(0, 0.07, (days, stops)))
    return rng.poisson(counted).astype(float)


def write_arrivals(path: Path, values: Floats, names: Sequence[str]) -> None:
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["Date", *names])
        for step, row in enumerate(values):
            cells = ["N/A" if np.isnan(value) else int(value) for value in row]
            rows.writerow([FIRST_DAY + timedelta(step), *cells])
