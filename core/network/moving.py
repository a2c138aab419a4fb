"""People moving over a network, a day at a time, in all runs at once.

The runs' transition matrices are the blocks of one sparse matrix, so a day is a single product.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import dijkstra

from ..arrays import Flags, Floats, share
from .bottlenecks import Bottlenecks
from .graph import END_SHARE, Network, summed
from .inflows import Inflows
from .scenario import Closure, Scenario

FULL = 1e-6  # of a capacity: with less room than this, a place is full

Weights = Callable[[int], Floats]  # by day: the very same array for as long as they hold


@dataclass(frozen=True)
class Day:
    present: Floats  # in the evening
    arrivals: Floats  # along edges, and from outside the network
    is_full: Flags  # for the places that have a capacity
    crossings: Callable[[slice], Floats]  # of some runs, by edge; worked out only if asked for


def move(
    network: Network,
    scenario: Scenario,
    inflows: Inflows,
    weights: Weights,
    days: range,
    present: Floats,
) -> Iterator[Day]:
    """Each day those who were present move one edge, and then the day's inflow enters."""
    ways, in_force, held = _Ways(network, len(present)), None, None
    stretch: _Stretch | None = None
    for day in days:
        today, shares = inflows.first_day + timedelta(day), weights(day)
        closures = scenario.in_force(today, today)
        if stretch is None or shares is not held or list(map(id, closures)) != in_force:
            # Let go of the last large arrays before making the next.
            stretch, held, in_force = None, shares, list(map(id, closures))
            stretch = _Stretch(ways, scenario, closures, shares)
        result = stretch.advance(present, inflows.on(day, len(present)))
        present = result.present
        yield result


class _Ways:
    """The edges between places, in the order of a sparse matrix's rows."""

    def __init__(self, network: Network, runs: int) -> None:
        moves, places = np.flatnonzero(~network.is_stay), len(network.places)
        self.network, self.places = network, places
        self.edges = moves[np.argsort(network.destination[moves], kind="stable")]
        self.stays = network.by_place(np.arange(len(network.origin), dtype=float)).astype(int)
        self.origin, self.destination = network.origin[self.edges], network.destination[self.edges]
        blocks = np.arange(runs, dtype=np.int32)[:, None]
        self._columns = (blocks * places + self.origin.astype(np.int32)).ravel()
        counts = np.tile(np.bincount(self.destination, minlength=places), runs)
        self._rows = np.r_[0, counts.cumsum()].astype(np.int32)

    def matrix(self, shares: Floats) -> sparse.csr_array:
        size = len(self._rows) - 1
        return sparse.csr_array((shares.ravel(), self._columns, self._rows), (size, size))


class _Stretch:
    """Days on which neither the weights nor the closures change."""

    def __init__(
        self, ways: _Ways, scenario: Scenario, closures: list[Closure], weights: Floats
    ) -> None:
        self._ways, network = ways, ways.network
        self._moving, self._staying = weights.take(ways.edges, 1), weights.take(ways.stays, 1)
        own_limits = network.column("limit")
        is_closed = np.any([own_limits == 0, *(c.edges for c in closures if not c.limit)], axis=0)
        if is_closed.any() and scenario.avoids_dead_ends:
            is_closed |= _into_dead_ends(network, is_closed)
        self._close(is_closed[ways.edges], scenario.reroutes)

        self._camps = scenario.camps
        self._capacities = scenario.capacities[self._camps]
        limited = np.flatnonzero(own_limits[ways.edges] > 0)
        shared = [each for each in closures if each.limit]
        self._limits = np.r_[own_limits[ways.edges][limited], [each.limit for each in shared]]
        members = [
            *(
                np.arange(*np.searchsorted(ways.destination, [camp, camp + 1]))
                for camp in self._camps
            ),
            *limited[:, None],
            *(np.flatnonzero(each.edges[ways.edges]) for each in shared),
        ]
        self._bottlenecks = Bottlenecks(ways.origin, members, ways.places, scenario.reroutes)
        self._rationed = self._moving[:, self._bottlenecks.edges]
        self._moving[:, self._bottlenecks.edges] = 0
        self._matrix = ways.matrix(self._moving)
        # Room is freed only by those who are sure to leave.
        is_rationed = np.isin(self._camps, ways.origin[self._bottlenecks.edges])
        self._remaining = np.where(is_rationed, 1, self._staying[:, self._camps])

    def _close(self, is_closed: Flags, reroutes: bool) -> None:
        if not is_closed.any():
            return
        ways = self._ways
        near = np.flatnonzero(np.isin(ways.origin, ways.origin[is_closed]))
        origin, shares = ways.origin[near], self._moving[:, near]
        left = shares * ~is_closed[near]
        blocked, free = (summed(each, origin, ways.places) for each in (shares - left, left))
        has_way = reroutes & (free > 0)
        self._moving[:, near] = left + share(left, (free * has_way)[:, origin]) * blocked[:, origin]
        self._staying += blocked * ~has_way

    def advance(self, before: Floats, inflow: Floats) -> Day:
        ways, narrow = self._ways, self._bottlenecks.edges
        arrivals = (self._matrix @ before.ravel()).reshape(before.shape)
        arrivals += inflow
        present = self._staying * before
        free = self._capacities - (
            before[:, self._camps] * self._remaining + inflow[:, self._camps]
        )
        room = np.column_stack([free.clip(0), np.tile(self._limits, (len(before), 1))])
        crossed = np.empty((len(before), 0))
        if len(narrow):
            crossed, waiting = self._bottlenecks.ration(before, self._rationed, room)
            arrivals += summed(crossed, ways.destination[narrow], ways.places)
            present += waiting
        present += arrivals

        def crossings(runs: slice) -> Floats:
            people = np.zeros((len(before[runs]), len(ways.network.origin)))
            people[:, ways.edges] = before[runs].take(ways.origin, 1) * self._moving[runs]
            people[:, ways.edges[narrow]] = crossed[runs]
            return people

        return Day(
            present, arrivals, room[:, : len(self._camps)] <= FULL * self._capacities, crossings
        )


def _into_dead_ends(network: Network, is_closed: Flags) -> Flags:
    """Edges from places that still have a way to a journey's end, to those that lost theirs."""
    ends = np.flatnonzero(network.by_place(network.weights) >= END_SHARE)
    if not len(ends):
        return np.zeros(len(is_closed), bool)
    had_way, has_way = (
        np.isfinite(dijkstra(network.matrix(edges).T, indices=ends, min_only=True))
        for edges in (network.weights > 0, (network.weights > 0) & ~is_closed)
    )
    into: Flags = has_way[network.origin] & (had_way & ~has_way)[network.destination]
    return into
