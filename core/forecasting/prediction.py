"""What every method hands back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats

TAIL = 0.025  # on each side of a 95% range
SINGLE, TOTAL = 0, 1


@dataclass(frozen=True)
class Prediction:
    """Arrays run over origins, series, SINGLE or TOTAL, and steps ahead."""

    mean: Floats
    low: Floats
    high: Floats
    chance_above: Callable[[Floats], Floats]  # takes an array of the same shape
    remarks: Sequence[str]  # on each series: what the method learned or chose

    def in_people(self) -> Prediction:
        """Rounded as published, so that the back-test judges what the reader sees."""
        mean = self.mean.round(1)
        low = np.minimum(self.low.round(), np.floor(mean))
        return replace(
            self, mean=mean, low=low, high=np.maximum(np.floor(self.high.round(6)), np.ceil(mean))
        )


def with_totals(values: Floats) -> Floats:
    """Each step ahead, and the running total up to it."""
    return np.stack([values, values.cumsum(-1)], axis=-2)
