"""The Getis-Ord Gi* statistic (Ord and Getis 1995), with binary weights."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers
from .neighbours import Neighbours
from .significance import bins, false_discovery_rates, two_sided_p

Scores = dict[str, Floats | Integers]


def gi_star(values: Floats, neighbours: Neighbours) -> Floats:
    """The z of each place. It is 0 where nothing varies, or a neighbourhood holds every place."""
    count, sizes = len(values), neighbours.sizes
    if values.min() == values.max():
        return np.zeros(count)
    spread = values.std() * np.sqrt(sizes * (count - sizes) / (count - 1))
    excess = neighbours.around(values - values.mean())
    z: Floats = np.divide(excess, spread, out=np.zeros(count), where=spread > 0)
    return z


def as_published(values: Floats, neighbours: Neighbours) -> Scores:
    """Each place is tested on its own against the normal distribution."""
    z = gi_star(values, neighbours)
    p = two_sided_p(z)
    return {"gi_z": z, "gi_p": p, "gi_bin": bins(z, p)}


def corrected(values: Floats, neighbours: Neighbours) -> Scores:
    """The same z, with p allowing for skewed values and bins allowing for many tests."""
    z = gi_star(values, neighbours)
    p = two_sided_p(_without_skew(z, values, neighbours.sizes))
    return {"gi_z": z, "gi_p": p, "gi_bin": bins(z, false_discovery_rates(p))}


def _without_skew(z: Floats, values: Floats, sizes: Integers) -> Floats:
    """Shrink each z on the long-tailed side to what a gamma distribution would give it.

    The gamma has the skewness that a neighbourhood's sum has when the values are shuffled.
    """
    count = len(values)
    if count < 3 or not z.any():
        return z
    skewness = np.mean(((values - values.mean()) / values.std()) ** 3)
    finite = (count - 2 * sizes) / (count - 2) * np.sqrt(count - 1)
    skew = skewness * finite / np.sqrt(np.maximum(sizes * (count - sizes), 1))
    stretch = z * skew / 2
    long = stretch > 1e-6
    shrunk = z.copy()
    shrunk[long] *= np.sqrt(2 * (stretch[long] - np.log1p(stretch[long]))) / stretch[long]
    return shrunk
