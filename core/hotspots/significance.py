"""From z-scores to p-values and confidence bins."""

from __future__ import annotations

import math

import numpy as np

from ..arrays import Floats, Integers

LEVELS = (0.10, 0.05, 0.01)  # for the bins 1, 2 and 3

# Importing scipy.special takes longer than calling this on a million values.
_erfc = np.frompyfunc(math.erfc, 1, 1)


def two_sided_p(z: Floats) -> Floats:
    p = np.ones(len(z))
    p[z != 0] = _erfc(np.abs(z[z != 0]) / math.sqrt(2))
    return p


def false_discovery_rates(p: Floats) -> Floats:
    """Benjamini and Hochberg's adjusted p-values."""
    below_one = np.flatnonzero(p < 1)  # usually few
    order = below_one[np.argsort(p[below_one])[::-1]]
    adjusted = np.ones(len(p))
    adjusted[order] = np.minimum.accumulate(p[order] * len(p) / np.arange(len(order), 0, -1))
    adjusted[adjusted > 1] = 1
    return adjusted


def bins(z: Floats, p: Floats) -> Integers:
    """±3, ±2 and ±1 for 99, 95 and 90% confidence, as in ArcGIS."""
    levels_met = sum(p <= level for level in LEVELS)
    return np.asarray(np.sign(z) * levels_met, np.int32)
