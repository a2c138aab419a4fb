"""Running levels of each series at several speeds, which start afresh when a border closes."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats
from .history import fading_sum, share

SPEEDS = np.array([1, 0.5, 0.25, 0.1, 0.03, 0.005])  # the weight of the newest value
QUICK, RECENT, USUAL, SLOW = 1, 2, 3, 4  # places among the speeds
UNBROKEN, CURRENT = 0, 1  # the first runs on through a closure
CLOSED_SHARE = 0.25  # of the usual level
MOST_SURPRISE, CLOSING_SURPRISE = 3.0, 7.0  # in log odds: one low day alone proves little
KEEP = 0.99  # of the evidence on how common low values are, at each step
LONGEST_LULL = 7  # counts no more than this, so that a second closure is noticed as fast


class Levels(NamedTuple):
    values: Floats  # by origin, series, UNBROKEN or CURRENT, and speed
    closed_steps: Floats  # how long a closure has lasted; 0 where there is none


def running_levels(values: Floats, weights: Floats) -> Levels:
    """`weights` say how much each value tells: little on a weekday that is always quiet."""
    weights = np.where(np.isfinite(values), weights, 0)
    values = np.nan_to_num(values)
    levels = _smoothed(values, weights, np.zeros(values.shape, bool))
    lull, is_closed = _lulls(values, weights > 0, levels[..., USUAL])
    since = _smoothed(values, weights, (lull == 1) & (weights > 0))
    current = np.where(is_closed[..., None], since, levels)
    return Levels(np.stack([levels, current], axis=2), lull * is_closed)


def _smoothed(values: Floats, weights: Floats, is_restart: Flags) -> Floats:
    keep = (1 - SPEEDS).clip(1e-9) ** weights.clip(max=1)[..., None] * ~is_restart[..., None]
    sums = np.stack([values * weights, weights], axis=1)[..., None].repeat(len(SPEEDS), -1)
    for step in range(1, len(sums)):
        sums[step] += keep[step] * sums[step - 1]
    return share(sums[:, 0], sums[:, 1])


def _lulls(values: Floats, is_known: Flags, usual: Floats) -> tuple[Floats, Flags]:
    """The length of each run of very low values, and whether it is too long to be chance.

    What is chance is learned for each series: calm weeks are common at sea, and mean nothing.
    """
    lengths, is_closed = np.zeros(values.shape), np.zeros(values.shape, bool)
    before, low_steps, surprise = np.zeros((3, values.shape[1]))
    steps = fading_sum(is_known, KEEP)
    for step in range(1, len(values)):
        length, is_running = lengths[step - 1], lengths[step - 1] > 0
        before = np.where(is_running, before, usual[step - 1])
        chance = ((low_steps + 0.15) / (steps[step - 1] + 3)).clip(max=1)
        surprise = np.where(is_running, surprise, (-np.log(chance)).clip(max=MOST_SURPRISE))
        limit = CLOSED_SHARE * (before - 2 * np.sqrt(before))  # small counts vary by chance
        is_low = np.where(is_known[step], values[step] < limit, is_running)
        low_steps = KEEP * low_steps + ~is_low * length.clip(max=LONGEST_LULL)
        lengths[step] = is_low * (length + is_known[step])
        is_closed[step] = lengths[step] * surprise > CLOSING_SURPRISE
    return lengths, is_closed
