"""How sure the default method is, from the errors that it has made so far.

Errors are taken between square roots, which evens out large and small counts, and are divided by
their recent size. What is left has a shape of its own in each series, long-tailed at a harbour and
narrow at a busy road, and is kept as a histogram.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Flags, Floats, Integers, share
from ..feedback import Feedback
from .history import age, delayed, fading_mean, fading_sum, outcomes
from .levels import NO_BREAK
from .prediction import SINGLE, TAIL, TOTAL, Prediction, with_totals

QUICK_KEEP, SLOW_KEEP, SHAPE_KEEP, ZEROS_KEEP = 0.85, 0.97, 0.985, 0.95
PRIOR_ERROR, PRIOR_GROWTH = 0.12, 0.25  # as a share of the root; as a power of the steps ahead
PRIOR_STEPS, PRIOR_KEEP, SHAPE_PRIOR_STEPS = 3, 0.9, 40
MOST_AFTER_A_SHOCK = 2  # times what the latest errors suggest
LEAST_ERROR = 0.15  # between roots, even of a series that never changes
COMMON_ZEROS = 0.1
TAIL_ABOVE_ZERO = 0.04  # a range from zero cannot miss below, so it may miss more often above
CELLS_AT_ONCE = 500_000

_GRID = np.sinh(np.linspace(-4, 4.5, 69))
_STUDENT = _GRID / 1.1  # his t with 4 degrees of freedom has a mean size of 1
_PRIOR_SHAPE = 0.5 + _STUDENT * (_STUDENT**2 + 6) / (2 * (_STUDENT**2 + 4) ** 1.5)


def calibrated(
    means: Floats,
    values: Floats,
    breaks: Integers,
    first_origin: int,
    remarks: Sequence[str],
    feedback: Feedback,
) -> Prediction:
    """`means` come from every origin, and the result from `first_origin` on."""
    series, size = values.shape[1], max(CELLS_AT_ONCE // means[:, 0].size, 1)
    parts = []
    for start in range(0, series, size):
        feedback.progress(start / series)
        part = slice(start, start + size)
        parts.append(_spread(means[:, part], values[:, part], breaks[:, part], first_origin))
    scale, shape, may_be_zero = (np.concatenate(each, axis=1) for each in zip(*parts, strict=True))
    mean = with_totals(means[first_origin:])

    def bound(level: float) -> Floats:
        roots: Floats = np.sqrt(mean) + scale * _quantile(shape, level)[..., None]
        return roots.clip(0) ** 2

    def chance_above(limits: Floats) -> Floats:
        errors = (np.sqrt(np.floor(limits) + 0.5) - np.sqrt(mean)) / scale
        return 1 - _share_below(shape, errors)

    low = np.minimum(bound(TAIL), mean) * ~may_be_zero
    high = np.where(low < 1, bound(1 - TAIL_ABOVE_ZERO), bound(1 - TAIL))
    high = np.maximum(high, mean)
    for each in (low, high):  # a total starts as the first step, and can only grow
        each[..., TOTAL, 0] = each[..., SINGLE, 0]
        each[..., TOTAL, :] = np.maximum.accumulate(each[..., TOTAL, :], axis=-1)
    return Prediction(mean, low, high, chance_above, remarks)


def _spread(
    means: Floats, values: Floats, breaks: Integers, first_origin: int
) -> tuple[Floats, Floats, Flags]:
    """The size and the shape of the errors to come, and where nobody at all may arrive."""
    actual = with_totals(outcomes(values, means.shape[-1]))
    errors = np.sqrt(actual) - np.sqrt(with_totals(means))
    errors[np.isfinite(values).cumsum(0) == 0] = np.nan
    scale = _scale(_once_known(abs(errors)), means[..., 0])
    scale *= (1 + age(values)[..., None, None] / _ahead(scale)) ** PRIOR_GROWTH
    zeros = fading_mean(_once_known(1 - np.sign(actual)), ZEROS_KEEP)
    # The errors of a break widen the scale. In the shape as well, they would count twice.
    origins = np.arange(len(values))[:, None, None, None] - _ahead(scale)
    is_across = (origins <= breaks[..., None, None] + 1) & (breaks[..., None, None] != NO_BREAK)
    shape = _shape(np.where(is_across, np.nan, _once_known(errors / scale)), first_origin)
    return scale[first_origin:].copy(), shape, zeros[first_origin:] > COMMON_ZEROS


def _ahead(like: Floats) -> Floats:
    return np.arange(1.0, like.shape[-1] + 1)


def _once_known(by_origin: Floats) -> Floats:
    """Moves each entry from its origin to the step at which its outcome came in."""
    steps = range(by_origin.shape[-1])
    return np.stack([delayed(by_origin[..., step], step + 1) for step in steps], axis=-1)


def _scale(sizes: Floats, level: Floats) -> Floats:
    """Errors far ahead are known late, so the latest errors for one step move them too."""
    quick, slow = (
        _mean(sizes[..., SINGLE, 0], keep, PRIOR_ERROR * np.sqrt(level))[..., None, None]
        for keep in (QUICK_KEEP, SLOW_KEEP)
    )
    growth = _ahead(sizes) ** np.array([[PRIOR_GROWTH], [0.5]])
    usual = _mean(sizes, SLOW_KEEP, slow * growth)
    calming = np.minimum(np.sqrt(quick / slow), MOST_AFTER_A_SHOCK * quick / slow)
    scale: Floats = usual * calming
    return scale


def _mean(sizes: Floats, keep: float, prior: Floats) -> Floats:
    """Sizes, not squares, so that one shock is soon forgotten. The prior gives way to them."""
    is_known = np.isfinite(sizes)
    weight = PRIOR_STEPS * PRIOR_KEEP ** is_known.cumsum(0)
    total = fading_sum(np.nan_to_num(sizes), keep) + weight * prior
    return share(total, fading_sum(is_known, keep) + weight).clip(LEAST_ERROR)


def _shape(errors: Floats, first_origin: int) -> Floats:
    """The share of the errors below each point of the grid, for all steps ahead together."""
    is_known, bins = np.isfinite(errors), len(_GRID) + 1
    rows = np.arange(errors[..., 0].size).reshape(*errors.shape[:-1], 1) * bins
    places = (rows + np.searchsorted(_GRID, errors))[is_known]
    counts = np.bincount(places, minlength=rows.size * bins).reshape(*errors.shape[:-1], bins)
    below = fading_sum(counts, SHAPE_KEEP)[first_origin:].cumsum(-1) / errors.shape[-1]
    prior = SHAPE_PRIOR_STEPS * _PRIOR_SHAPE
    return share(below[..., :-1] + prior, below[..., -1:] + SHAPE_PRIOR_STEPS)


def _quantile(shape: Floats, level: float) -> Floats:
    above = (shape < level).sum(-1, keepdims=True).clip(1, len(_GRID) - 1)
    low, high = (np.take_along_axis(shape, place, -1) for place in (above - 1, above))
    return np.interp(above - 1 + share(level - low, high - low), range(len(_GRID)), _GRID)[..., 0]


def _share_below(shape: Floats, errors: Floats) -> Floats:
    place = np.interp(errors, _GRID, range(len(_GRID)))
    whole = np.nan_to_num(place).astype(int).clip(max=len(_GRID) - 2)
    low, high = (np.take_along_axis(shape, each, -1) for each in (whole, whole + 1))
    between: Floats = low + (place - whole) * (high - low)
    return between
