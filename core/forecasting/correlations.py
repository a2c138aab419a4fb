"""Autocorrelations of a series with gaps. The default method must not need statsmodels."""

from __future__ import annotations

import numpy as np
from scipy.linalg import solve_toeplitz

from ..arrays import Floats


def autocorrelations(values: Floats, lags: int) -> Floats:
    """From lag 0. A gap adds to no product."""
    centred = np.nan_to_num(values - np.nanmean(values))
    products = np.correlate(centred, centred, "full")[len(values) - 1 :][: lags + 1]
    correlations: Floats = products / products[0]
    return correlations


def partial_autocorrelations(correlations: Floats) -> Floats:
    """By the Yule-Walker equations, from lag 1."""
    orders = range(1, len(correlations))
    return np.array([solve_toeplitz(correlations[:n], correlations[1 : n + 1])[-1] for n in orders])
