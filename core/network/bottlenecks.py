"""Edges on which not everyone gets through: a daily limit, or a camp with little room."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Integers, share
from .graph import summed

TRIES = 3  # of other ways in one day


class Bottlenecks:
    """Each is a set of edges with one allowance. All edges of their origins are rationed."""

    def __init__(
        self, origin: Integers, members: Sequence[Integers], places: int, reroutes: bool
    ) -> None:
        narrow = np.concatenate([np.empty(0, int), *members])
        self.edges = np.flatnonzero(np.isin(origin, origin[narrow]))
        self._origin, self._places, self._tries = (
            origin[self.edges],
            places,
            TRIES if reroutes else 1,
        )
        order = np.argsort(narrow, kind="stable")
        self._group = np.repeat(np.arange(len(members)), list(map(len, members)))[order]
        self._member = np.searchsorted(self.edges, narrow[order])
        self._narrow, self._firsts = np.unique(self._member, return_index=True)

    def ration(self, present: Floats, shares: Floats, room: Floats) -> tuple[Floats, Floats]:
        """Who crosses each of `edges`, and who is left waiting at each place. Uses up `room`."""
        wanting = present[:, self._origin] * shares
        leaving = self._at_origins(wanting)
        crossed, is_free = np.zeros(wanting.shape), np.ones(wanting.shape, bool)
        for tries_left in reversed(range(self._tries)):
            demand = self._by_group(wanting, room.shape[1])
            fitting = np.divide(room, demand, out=np.ones(room.shape), where=demand > room)
            admitted = np.ones(wanting.shape)
            admitted[:, self._narrow] = np.minimum.reduceat(
                fitting[:, self._group], self._firsts, 1
            )
            sent = wanting * admitted
            crossed += sent
            np.maximum(room - self._by_group(sent, room.shape[1]), 0, out=room)
            is_free &= admitted == 1
            if not tries_left or (admitted == 1).all():
                break
            others = shares * is_free
            totals = self._at_origins(others)[:, self._origin]
            blocked = self._at_origins(wanting - sent)[:, self._origin]
            wanting = blocked * share(others, totals)
        return crossed, (leaving - self._at_origins(crossed)).clip(0)

    def _at_origins(self, values: Floats) -> Floats:
        return summed(values, self._origin, self._places)

    def _by_group(self, values: Floats, groups: int) -> Floats:
        return summed(values[:, self._member], self._group, groups)
