"""Telling displacement from normal absence, with a hidden Markov model of each resident's days.

A resident is at home, on a trip, away for long, or displaced. The baseline gives the rates of the
first three. Displacement starts with the event and takes up only what they do not explain. A day
without a sighting is evidence too, and how much depends on how often that person calls, on how
complete the day's records are, and on whether their home tower works.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats

AT_HOME, ON_TRIP, LONG_AWAY, DISPLACED = range(4)

Table = NDArray[np.float32]  # days by people


@dataclass(frozen=True)
class Model:
    baseline_days: int
    coverage: Floats  # for each day, how often people are seen compared with the baseline
    home_coverage: Floats  # the same at home, where the tower works and where it is silent
    spells: Floats  # the factor on someone's calls after so many days of silence
    calling_change: float  # among the displaced
    straying: Floats  # for each day, the factor on a person's habit of ending the day elsewhere
    usual_habits: tuple[float, float]  # the shares of days with each kind of outing
    attraction: Floats  # for each region, its share of the displaced over its share of trips
    start: Floats  # of each state
    steps: Floats  # for each day, the chance of going from one state to another


class Beliefs(NamedTuple):
    states: Table  # days by states by people
    leaving: Table  # the chance of becoming displaced on that day
    steps: Floats  # for each day, the expected number who go from one state to another


def believe(model: Model, likelihoods: Table) -> Beliefs:
    """Forward and backward through the days. This uses up the likelihoods."""
    steps = model.steps.astype(np.float32)
    states = np.empty_like(likelihoods)
    belief = model.start.astype(np.float32)[:, None]
    for day, likelihood in enumerate(likelihoods):
        belief = (steps[day].T @ belief if day else belief) * likelihood
        scale = 1 / belief.sum(axis=0)
        likelihoods[day] *= scale
        states[day] = belief = belief * scale
    leaving, taken = np.zeros_like(states[:, 0]), np.zeros(steps.shape)
    later = np.ones_like(states[0])
    for day in range(len(states) - 1, 0, -1):
        earlier, onward = states[day - 1], likelihoods[day] * later
        taken[day] = steps[day] * (earlier @ onward.T)
        leaving[day] = steps[day, :DISPLACED, DISPLACED] @ earlier[:DISPLACED] * onward[DISPLACED]
        states[day] *= later
        later = steps[day] @ onward
    states[0] *= later
    return Beliefs(states, leaving, taken)
