"""Which series of a table enter a network. Counts along a route are of the same people."""

from __future__ import annotations

import numpy as np
from scipy.sparse.csgraph import dijkstra

from ..arrays import Flags
from ..errors import CrossingsError
from ..feedback import listed
from ..forecasting.naming import by_series
from ..session import Session
from .graph import Network
from .naming import names_in

SAME_PEOPLE_SHARE, FEWEST_DAYS = 0.5, 14


def passing_through(
    session: Session, network: Network, places: dict[str, Flags], entries: str, kind: str
) -> list[str]:
    """The series of `count_cells` that do not enter. `kind` is the column of their numbers."""
    if entries.strip() == "*" or len(places) < 2 or (kind == "people" and not entries):
        return []
    if entries:
        pairs = ";".join(f"{name}=yes" for name in names_in(entries))
        chosen = by_series(pairs, "ENTRIES", "Greek Islands, Italy", list(places))
        return [name for name, is_chosen in zip(places, chosen, strict=True) if not is_chosen]
    later = _downstream(network, places)
    if kind == "forecast":
        return later
    totals = dict(
        session.rows(f"""SELECT series, sum(value) FROM count_cells WHERE problem IS NULL
            GROUP BY series HAVING count(*) >= {FEWEST_DAYS}""")
    )
    first = max(
        (totals.get(name, 0) for name in places if name not in later and places[name].any()),
        default=0,
    )
    if echoes := [name for name in later if 0 < SAME_PEOPLE_SHARE * first < totals.get(name, 0)]:
        raise CrossingsError(
            f"{listed(echoes, 5)}: further along the route, these may count the same people again.",
            "Name the series that enter the network in ENTRIES, or set it to * if all do.",
        )
    return []


def _downstream(network: Network, places: dict[str, Flags]) -> list[str]:
    """The series that another leads to, and that do not lead back: they are the same people."""
    matrix, placed = (
        network.matrix(network.weights > 0),
        {n: p for n, p in places.items() if p.any()},
    )
    reach = {
        name: np.isfinite(dijkstra(matrix, indices=np.flatnonzero(own), min_only=True))
        for name, own in placed.items()
    }
    return [
        name
        for name, own in placed.items()
        if any(
            reach[other][own].any() and not reach[name][theirs].any()
            for other, theirs in placed.items()
        )
    ]
