"""A network: places, and weighted edges between them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property

import numpy as np
from scipy import sparse

from ..arrays import Flags, Floats, Integers, share
from ..geometry import Shapes
from ..regions import Regions

END_SHARE = 0.99  # a place where this share stays is the end of a journey


@dataclass(frozen=True)
class Network:
    """Every place has an edge to itself, whose weight is the share that stays."""

    places: Regions  # as points
    origin: Integers
    destination: Integers
    weights: Floats  # those from one place add up to 1
    columns: Mapping[str, Floats]  # by edge: `distance_km`, `limit`, `capacity` and the factors
    lines: Shapes  # as drawn by the user; None where they are to be made
    earlier: Mapping[date, Floats] = field(default_factory=dict)  # weights up to and on a day

    @cached_property
    def is_stay(self) -> Flags:
        stays: Flags = self.origin == self.destination
        return stays

    def by_place(self, values: Floats) -> Floats:
        """From the staying edges."""
        own = np.empty(len(self.places))
        own[self.origin[self.is_stay]] = values[self.is_stay]
        return own

    def column(self, name: str) -> Floats:
        return self.columns.get(name, np.full(len(self.origin), np.nan))

    def weights_on(self, day: date) -> Floats:
        return next((self.earlier[d] for d in sorted(self.earlier) if day <= d), self.weights)

    def normalised(self, weights: Floats) -> Floats:
        """Where nothing leads on, everyone stays. `weights` may have an axis for runs."""
        totals = summed(np.atleast_2d(weights), self.origin, len(self.places))[:, self.origin]
        return share(weights, totals, self.is_stay).reshape(weights.shape)

    def matrix(self, edges: Flags) -> sparse.csr_array:
        """For searches along these edges."""
        size, ends = len(self.places), (self.origin[edges], self.destination[edges])
        return sparse.csr_array((np.ones(len(ends[0])), ends), shape=(size, size))


def summed(values: Floats, groups: Integers, size: int) -> Floats:
    """Adds up the columns of each group."""
    count = len(groups)
    members = sparse.csc_array((np.ones(count), groups, np.arange(count + 1)), (size, count))
    totals: Floats = (members @ values.T).T
    return totals


def as_log(values: Floats) -> Floats:
    """A factor on a scale on which its power is a slope. What is unknown counts as usual."""
    is_known = np.isfinite(values)
    if not is_known.any():
        return np.zeros(len(values))
    least = values[is_known].min()
    logs = np.log(values) if least > 0 else np.log1p(values - least)
    return np.where(is_known, logs - logs[is_known].mean(), 0)
