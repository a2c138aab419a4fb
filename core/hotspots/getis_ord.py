"""The Getis-Ord Gi* statistic (Ord and Getis 1995), with binary weights."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers, share
from .neighbours import Neighbours
from .significance import bins, false_discovery_rates, two_sided_p

Scores = dict[str, Floats | Integers]

_TILTS = np.sinh(np.linspace(-5, 5, 201))  # dense around 0


def gi_star(values: Floats, neighbours: Neighbours) -> Floats:
    """The z of each place. It is 0 where nothing varies, or a neighbourhood holds every place."""
    count, sizes = len(values), neighbours.sizes
    if values.min() == values.max():
        return np.zeros(count)
    spread = values.std() * np.sqrt(sizes * (count - sizes) / (count - 1))
    excess = neighbours.around(values - values.mean())
    return share(excess, spread)


def as_published(values: Floats, neighbours: Neighbours) -> Scores:
    """Each place is tested on its own against the normal distribution."""
    z = gi_star(values, neighbours)
    p = two_sided_p(z)
    return {"gi_z": z, "gi_p": p, "gi_bin": bins(z, p)}


def corrected(values: Floats, neighbours: Neighbours) -> Scores:
    """The same z, with p allowing for skewed values and bins allowing for many tests."""
    z = gi_star(values, neighbours)
    p = two_sided_p(_without_skew(z, values, neighbours))
    return {"gi_z": z, "gi_p": p, "gi_bin": bins(z, false_discovery_rates(p))}


def _without_skew(z: Floats, values: Floats, neighbours: Neighbours) -> Floats:
    """Shrink each z to what the values' own distribution supports, where that is less.

    This is the saddlepoint approximation to shuffling the values. For normal values it is z itself.
    """
    if not z.any():
        return z
    standard = (values - values.mean()) / values.std()
    distinct, repeats = np.unique(standard, return_counts=True)
    means, roots = [], []
    for tilt in _TILTS:
        peak = tilt * distinct[0 if tilt < 0 else -1]
        weights = repeats * np.exp(tilt * distinct - peak)
        mean = weights @ distinct / weights.sum()
        surprise = tilt * mean - peak - np.log(weights.sum() / len(values))
        means.append(mean)
        roots.append(np.sqrt(2 * max(surprise, 0)))
    inside, outside = neighbours.sizes, np.maximum(len(values) - neighbours.sizes, 1)
    sums = neighbours.around(standard)
    supported = np.sqrt(
        inside * np.interp(sums / inside, means, roots) ** 2
        + outside * np.interp(-sums / outside, means, roots) ** 2
    )
    return np.asarray(np.sign(z) * np.minimum(np.abs(z), supported))
