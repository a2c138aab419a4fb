"""The weights of each run on each day, drawn from a Dirichlet distribution at every place."""

from __future__ import annotations

from datetime import date, timedelta

import numpy as np

from ..arrays import Floats
from ..settings.networks import Method, SimulateSettings
from ..threads import in_turn
from .graph import Network

REDRAW_DAYS = 7
FEWEST_DRAWS, DRAWS_AT_ONCE = 64, 32


class Draws:
    """By default a run's weights are half a draw of its own, and half one that changes each week.

    Weights that are wrong stay wrong, so ranges from daily draws alone would be far too narrow.
    The weekly halves are the other runs' own, which spares most of the drawing.
    """

    def __init__(self, network: Network, first_day: date, settings: SimulateSettings) -> None:
        self._network, self._first_day, self._settings = network, first_day, settings
        self._means: Floats | None = None
        self._stretch, self._pool, self._weights = -1, np.empty(0), np.empty(0)

    def __call__(self, day: int) -> Floats:
        means, runs = (
            self._network.weights_on(self._first_day + timedelta(day)),
            self._settings.runs,
        )
        if self._settings.method is Method.PAPER:
            return self._drawn(means, runs, day)
        if means is not self._means:
            self._means, self._stretch = means, -1
            self._pool = self._drawn(means, max(runs, FEWEST_DRAWS), 0)
            self._pool /= 2
        if day // REDRAW_DAYS != self._stretch:
            self._stretch, size = day // REDRAW_DAYS, len(self._pool)
            shift = np.random.default_rng([self._settings.seed, self._stretch]).integers(1, size)
            self._weights = self._pool.take((np.arange(runs) + shift) % size, 0)
            self._weights += self._pool[:runs]
        return self._weights

    def _drawn(self, means: Floats, count: int, day: int) -> Floats:
        drawn = np.empty((count, len(means)))

        def draw(start: int) -> None:
            rng, own = (
                np.random.default_rng([self._settings.seed, day, start]),
                drawn[start:][:DRAWS_AT_ONCE],
            )
            rng.standard_gamma(self._settings.certainty * means, out=own)
            own[:] = self._network.normalised(own)

        list(in_turn(draw, range(0, count, DRAWS_AT_ONCE)))
        return drawn
