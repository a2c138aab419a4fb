"""The simple guesses at a series' next value, which the default method blends."""

from __future__ import annotations

import numpy as np

from ..arrays import Flags, Floats
from .levels import LAST, QUICK, RECENT, SLOW, SPEEDS, UNBROKEN, USUAL

# Two levels, and the share of the slope between them that goes on
TRENDS = (LAST, RECENT, 1.0), (QUICK, RECENT, 0.85), (RECENT, USUAL, 0.98)
OWN_PRIOR = np.array([0.05, 0.15, 0.25, 0.25, 0.15, 0.05, 0.01, 0.04, 0.05])
YARDSTICKS = [USUAL, SLOW, SLOW]  # the level by which each kind of signal is scaled
PLAIN, WITH_BACKLOG = 1, 2  # places among the signals
LARGEST_SIGNAL = 2.5  # times the level: a freak day at a small crossing must not flood a large one

_AGES = 1 / SPEEDS - 1  # how far each level lags behind a steady trend


def own_guesses(levels: Floats) -> Floats:
    """Each level, and three continued trends."""
    trends = [
        levels[..., [fast]]
        + (levels[..., [fast]] - levels[..., [slow]])
        * (damping * (_AGES[fast] + 1) / (_AGES[slow] - _AGES[fast]))
        for fast, slow, damping in TRENDS
    ]
    return np.concatenate([levels, *trends], axis=-1).clip(0)


def signals(values: Floats, levels: Floats, levels_before: Floats, has_broken: Flags) -> Floats:
    """What a series tells those downstream: its value as a multiple of each kind of level."""
    largest = np.full((*levels.shape[:-1], 1), LARGEST_SIGNAL)
    largest[has_broken, UNBROKEN] = np.inf  # a proven influx is no freak
    yardsticks = levels[..., YARDSTICKS] + 1
    sent: Floats = np.minimum((values[..., None, None] + 1) / yardsticks, largest)
    entered = (levels_before[..., RECENT] + 1) / yardsticks[..., WITH_BACKLOG]
    sent[..., WITH_BACKLOG] += np.minimum(entered, largest[..., 0])
    return sent


def route_guesses(received: Floats, levels: Floats) -> Floats:
    """The signals of a series' leads, scaled to its own level. They have an axis for the leads.

    The backlog is what lately passed upstream and has not yet passed here, as in a ferry strike.
    """
    guesses: Floats = received * levels[..., None, YARDSTICKS]
    guesses[..., WITH_BACKLOG] -= levels[..., None, RECENT]
    return guesses.reshape(*levels.shape[:-1], -1)
