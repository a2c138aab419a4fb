"""Running levels of each series at several speeds, which start afresh at a break.

A break is a closure or an influx: a run of values far from the usual level that is too long to be
chance. What is chance is learned for each series, since calm weeks and busy days are common at sea.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, share
from .history import fading_sum

SPEEDS = np.array([1, 0.5, 0.25, 0.1, 0.03, 0.005])  # the weight of the newest value
LAST, QUICK, RECENT, USUAL, SLOW = range(5)  # places among the speeds
UNBROKEN, CURRENT = 0, 1  # the first runs on through the latest break
FAR = 4  # times a series' noise
LOW, HIGH = (0.25, 0.65), (1.5, 3)  # the limits of that, as multiples of the level
FIRST_NOISE, NOISE_SPEED = 0.3, 0.05
MOST_SURPRISE, BREAKING_SURPRISE = 3.0, 7.0  # in log odds, of a step and a run: three days at least
SETTLING_STEPS = 7  # a break that ends sooner is undone
KEEP = 0.99  # of the evidence on how common such values are, at each step
STICKINESS = np.array([0, 4, 2])  # for no side, high (1) and low (-1): they come in clusters
NO_BREAK = -1

_SETTLED, _OF_RUN = 1, 2  # kept beside the unbroken levels


class Levels(NamedTuple):
    values: Floats  # by origin, series, UNBROKEN or CURRENT, and speed
    breaks: Integers  # by origin and series: the step at which the latest one began


def running_levels(values: Floats, weights: Floats) -> Levels:
    """`weights` say how much each value tells: little on a weekday that is always quiet."""
    steps, series = values.shape
    weights, values = np.where(np.isfinite(values), weights, 0), np.nan_to_num(values)
    news = np.stack([values * weights, weights], axis=-1)
    found = Levels(np.empty((steps, series, 2, len(SPEEDS))), np.empty((steps, series), int))
    sums, runs = np.zeros((series, 3, len(SPEEDS), 2)), _Runs(weights)
    usual, settled_break = np.zeros(series), np.full(series, NO_BREAK)
    for step in range(steps):
        was_break = runs.is_break
        sums[runs.advance(step, values[step], usual), _OF_RUN] = 0
        sums *= ((1 - SPEEDS).clip(1e-9) ** weights[step, :, None].clip(max=1))[:, None, :, None]
        sums += news[step, :, None, None]
        is_break = runs.is_break
        is_new, is_settled = is_break & ~was_break, is_break & (runs.length >= SETTLING_STEPS)
        sums[is_new, UNBROKEN] = sums[is_new, _SETTLED]
        sums[is_settled, _SETTLED] = sums[is_settled, _OF_RUN]
        levels = share(sums[..., 0], sums[..., 1])
        usual = levels[:, _SETTLED, USUAL].copy()
        levels[is_break, CURRENT] = levels[is_break, _OF_RUN]
        found.values[step] = levels[:, :2]
        found.breaks[step] = np.where(is_break, runs.start, settled_break)
        settled_break = np.where(is_settled, runs.start, settled_break)
        runs.end(is_settled)
    return found


class _Runs:
    """Each series' present run of very low or very high values."""

    def __init__(self, weights: Floats) -> None:
        series = weights.shape[1]
        self._is_known, self._known = weights > 0, fading_sum(weights > 0, KEEP)
        self._before, self._surprise = np.zeros((2, series))
        self._noise = np.full(series, FIRST_NOISE)  # the mean distance from the level, as a share
        self._seen = np.zeros((3, series))  # steps in earlier runs that came to nothing, by side
        self._side, self.start, self.length = np.zeros((3, series), int)  # a side is -1, 0 or 1

    @property
    def is_break(self) -> Flags:
        return self.length * self._surprise > BREAKING_SURPRISE

    def advance(self, step: int, values: Floats, usual: Floats) -> Flags:
        """Take in the next values. Returns where a run begins."""
        is_known, each = self._is_known[step], np.arange(len(values))
        has_ended = is_known & (self._side_of(values, self._before) != self._side)
        self._seen[self._side, each] += self.length * has_ended
        self.end(has_ended)
        side = self._side_of(values, usual)
        begins: Flags = is_known & (self._side == 0) & (side != 0) & (self._known[step] > 3)
        chance = (STICKINESS[side] * self._seen[side, each] + 0.15) / (self._known[step] + 2)
        surprise = (-np.log(chance)).clip(0, MOST_SURPRISE)
        states = self._side, self.start, self._before, self._surprise
        for state, new in zip(states, (side, step, usual, surprise), strict=True):
            np.copyto(state, new, where=begins)
        self.length += is_known & (self._side != 0)
        self._seen *= KEEP
        distance = (abs(values - usual) / (usual + 1)).clip(max=1)
        self._noise += NOISE_SPEED * (is_known & (self.length <= 1)) * (distance - self._noise)
        return begins

    def end(self, which: Flags) -> None:
        self._side[which] = self.length[which] = 0

    def _side_of(self, values: Floats, usual: Floats) -> Integers:
        chance, far = 2 * np.sqrt(usual), FAR * self._noise  # small counts vary more by chance
        is_low = values < (1 - far).clip(*LOW) * (usual - chance)
        is_high = values > np.exp(far).clip(*HIGH) * (usual + chance + 1)
        sides: Integers = is_high.astype(int) - is_low
        return sides
