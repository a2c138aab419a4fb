"""The rhythm of the week, such as a border post that is busy on Saturdays."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, share
from .history import delayed, fading_sum, window_mean, window_sum

WEEK = 7
KEEP = 0.9  # of the evidence, from one week to the next
DOUBT = 2.0  # a rhythm must be this many times as strong as chance would make it
SMALLEST_FACTOR = 0.02


def weekday_factors(values: Floats) -> Floats:
    """At each origin, how the next seven days compare with a usual one; all 1 if in doubt."""
    days = window_sum(np.isfinite(values), WEEK)
    week = window_mean(values, WEEK)
    ratios = share(delayed(values, WEEK // 2), week, np.nan)  # the middle day, to cancel trends
    is_used = np.isfinite(ratios) & (days > WEEK // 2)
    excess = np.where(is_used, ratios - 1, 0)
    count, total, squares = map(_by_weekday, (is_used, excess, excess**2))
    means, freedom = share(total, count), (count - 1).clip(0).sum(-1)
    between = (means * total).sum(-1)
    within = share((squares.sum(-1) - between) * (freedom + 4), freedom**2, np.inf)
    trust = (1 - share(DOUBT * WEEK * within, between, 1)).clip(0, 1)  # after James and Stein
    factors = (1 + trust[..., None] * means).clip(SMALLEST_FACTOR)
    return share(factors, factors.mean(-1, keepdims=True))


def _by_weekday(values: NDArray[Any]) -> Floats:
    """Fading sums for the weekday of tomorrow, the day after, and so on."""
    sums = np.empty(values.shape)
    for day in range(WEEK):
        sums[day::WEEK] = fading_sum(values[day::WEEK], KEEP)
    ages = ((-ahead - WEEK // 2) % WEEK for ahead in range(1, WEEK + 1))
    return np.stack([delayed(sums, age, 0) for age in ages], axis=-1)
