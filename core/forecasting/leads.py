"""Finding which series run ahead of which, and by how many steps."""

from __future__ import annotations

from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Integers, share

LEADS = 10  # for each series
NEAR_LAG, LONGEST_LAG = 4, 14
CLEAR_EVIDENCE = 3.0
FEW_SERIES = 12
SERIES_SEARCHED = 128  # at each refit. Larger tables take turns, which keeps the work linear.


class Leads(NamedTuple):
    """By series and lead. A series can lead itself."""

    series: Integers
    lags: Integers
    evidence: Floats  # in standard errors

    @classmethod
    def none(cls, series: int) -> Leads:
        shape = series, LEADS
        return cls(np.zeros(shape, int), np.ones(shape, int), np.full(shape, -np.inf))

    def of(self, which: slice) -> Leads:
        return Leads(self.series[which], self.lags[which], self.evidence[which])

    @property
    def is_clear(self) -> Flags:
        return self.evidence > CLEAR_EVIDENCE

    @property
    def doubt(self) -> Floats:
        """How many times harder than a clear lead each must work for its weight."""
        return 1 + (2 * (CLEAR_EVIDENCE - self.evidence).clip(0, 5)) ** 2

    def is_likely_among(self, series: int) -> Flags:
        """Among few series a weak lead is worth a try. Among many, some look strong by chance."""
        return self.evidence > (NormalDist().inv_cdf(1 - 1 / series) if series > FEW_SERIES else -1)


def whose_turn(refit: int, series: int) -> Integers:
    turns = -(-series // SERIES_SEARCHED)
    return np.arange(refit % turns, series, turns)


def likeliest_leads(signals: Floats, levels: Floats, guesses: Floats, errors: Floats) -> Leads:
    """The earlier signals that best explain what some series' own `guesses` got wrong.

    `signals` covers all series, and begins LONGEST_LAG steps before the other arrays.
    """
    steps, series = len(errors), signals.shape[1]
    lagged = np.concatenate(
        [signals[LONGEST_LAG - lag :][:steps] for lag in range(1, LONGEST_LAG + 1)], axis=1
    )
    # A lead's guess is level * signal. These are sums over its difference from the own guess.
    agreement = (errors * levels).T @ lagged - (errors * guesses).sum(0)[:, None]
    squares = (levels**2).T @ lagged**2 - (2 * levels * guesses).T @ lagged
    evidence = share(agreement, np.sqrt((squares + (guesses**2).sum(0)[:, None]).clip(0)))
    near, far = np.split(evidence, [NEAR_LAG * series], axis=1)
    # A long lag is mostly chance, or the sum of short ones that say the same more sharply.
    far[far < near.max(axis=1, keepdims=True).clip(CLEAR_EVIDENCE)] = -np.inf
    best = np.argpartition(-evidence, LEADS - 1, axis=1)[:, :LEADS]
    return Leads(best % series, best // series + 1, np.take_along_axis(evidence, best, axis=1))
