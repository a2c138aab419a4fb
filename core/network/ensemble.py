"""Many runs of one scenario, summed up."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..feedback import Feedback
from ..settings.networks import SimulateSettings
from ..threads import in_turn
from .draws import Draws
from .graph import Network
from .inflows import Inflows
from .moving import Day, move
from .scenario import Scenario

TAIL = 0.025
WEEK = 7
RUNS_AT_ONCE = 32


@dataclass(frozen=True)
class Outcome:
    present: Floats  # by day, then the mean, low and high, then place
    arrivals: Floats  # likewise
    crossings: Floats  # the mean by week and edge, if it was asked for
    full_on: Floats  # by run and place with a capacity: the first day, or infinite


def run_ensemble(
    network: Network,
    scenario: Scenario,
    inflows: Inflows,
    days: int,
    settings: SimulateSettings,
    with_crossings: bool,
    feedback: Feedback,
) -> Outcome:
    def summed_up(day: Day) -> tuple[Floats, Floats, Floats | float, Flags]:
        starts = range(0, runs * with_crossings, RUNS_AT_ONCE)
        crossings = (
            sum(day.crossings(slice(n, n + RUNS_AT_ONCE)).sum(axis=0) for n in starts) / runs
        )
        return _range_of(day.present), _range_of(day.arrivals), crossings, day.is_full

    places, runs = len(network.places), settings.runs
    present, arrivals = np.empty((2, days, 3, places))
    crossings = np.zeros((-(-days // WEEK), len(network.origin)))
    full_on = np.full((runs, len(scenario.camps)), np.inf)
    weights = Draws(network, inflows.first_day, settings)
    moves = move(network, scenario, inflows, weights, range(days), np.zeros((runs, places)))
    for day, (*ranges, crossed, is_full) in enumerate(in_turn(summed_up, moves)):
        feedback.progress(day / days)
        present[day], arrivals[day] = ranges
        crossings[day // WEEK] += crossed
        full_on[is_full & np.isinf(full_on)] = day
    return Outcome(present, arrivals, crossings, full_on)


def _range_of(values: Floats) -> Floats:
    mean, ordered = values.mean(axis=0), values.astype(np.float32).T.copy()
    ordered.sort(axis=1)
    outside = int(TAIL * len(values))
    return np.array(
        [mean, np.minimum(ordered[:, outside], mean), np.maximum(ordered[:, -1 - outside], mean)]
    )
