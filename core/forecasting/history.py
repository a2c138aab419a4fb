"""Arithmetic along the time axis, which is the first. NaN is a gap."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats, Integers, share


def delayed(values: NDArray[Any], steps: int, before: float = np.nan) -> NDArray[Any]:
    """What was there so many steps earlier, or later if `steps` is negative."""
    result, kept = np.full_like(values, before), max(len(values) - abs(steps), 0)
    if steps >= 0:
        result[len(values) - kept :] = values[:kept]
    else:
        result[:kept] = values[len(values) - kept :]
    return result


def fading_sum(values: NDArray[Any], keep: float) -> Floats:
    """Each step keeps this share of the sum before it. scipy.signal takes a second to import."""
    sums = np.array(values, float)
    for step in range(1, len(sums)):
        sums[step] += keep * sums[step - 1]
    return sums


def fading_mean(values: Floats, keep: float) -> Floats:
    """0 until the first value."""
    is_known = np.isfinite(values)
    return share(fading_sum(np.where(is_known, values, 0), keep), fading_sum(is_known, keep))


def window_sum(values: NDArray[Any], steps: int) -> Floats:
    sums = np.cumsum(values, axis=0, dtype=float)
    sums -= delayed(sums, steps, 0)
    return sums


def window_mean(values: Floats, steps: int) -> Floats:
    """Of the values that are known."""
    known = window_sum(np.isfinite(values), steps)
    return share(window_sum(np.nan_to_num(values), steps).clip(0), known, np.nan)


def age(values: Floats) -> Integers:
    """The steps since the latest known value."""
    steps = np.arange(len(values))[:, None]
    return steps - np.maximum.accumulate(steps * np.isfinite(values))


def carried_on(values: Floats) -> Floats:
    """Each gap takes the latest value before it."""
    return np.take_along_axis(values, np.arange(len(values))[:, None] - age(values), axis=0)


def outcomes(values: Floats, horizon: int) -> Floats:
    """For each origin, the values of the steps after it."""
    return np.stack([delayed(values, -ahead) for ahead in range(1, horizon + 1)], axis=-1)
