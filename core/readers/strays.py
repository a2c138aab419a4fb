"""Stray times. One mistyped year would otherwise become the latest period of a briefing."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from itertools import accumulate, pairwise

from ..session import Session

GAP_DAYS = 180
FEWEST_ROWS = 100  # among fewer, nothing counts as stray
STRAY_SHARE = 0.002


def is_plausible(session: Session, table: str) -> str:
    """SQL for whether `time` lies within the bulk of a scan's times."""
    days = session.rows(f"""
        SELECT time::DATE, count(*) FROM {table}
        WHERE problem IS NULL AND time IS NOT NULL GROUP BY ALL ORDER BY 1""")
    return "(time::DATE BETWEEN '{}' AND '{}')".format(*bulk_of(days)) if days else "true"


def bulk_of(days: Sequence[tuple[date, int]], few: float = 0) -> tuple[date, date]:
    """The first and last day that are not stray, from the rows on each day, in order.

    `few` is the most rows that can be stray at either end.
    """
    total = sum(rows for _, rows in days)
    few = few or (max(1, total * STRAY_SHARE) if total >= FEWEST_ROWS else 0)
    return _edge(days, few), _edge(days[::-1], few)


def _edge(days: Sequence[tuple[date, int]], few: float) -> date:
    """The day after the last long gap that has only a few rows beyond it."""
    edge = days[0][0]
    passed = accumulate(rows for _, rows in days)
    for beyond, ((outer, _), (inner, _)) in zip(passed, pairwise(days), strict=False):
        if beyond <= few and abs((inner - outer).days) >= GAP_DAYS:
            edge = inner
    return edge
