"""The privacy gate, which every count of people that we derive from their positions goes through.

Whatever is shared, totals included, is worked out from what the gate returns and nothing else. So
no sum or difference of shared figures gives the size of a small group.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Floats

LARGEST_SUPPRESSED = 15
ROUNDING = 10
PUBLISHED, SUPPRESSED, NO_DATA = "published", "suppressed", "no data"
FEW = f"{LARGEST_SUPPRESSED} or fewer"
RULE = f"Groups of {FEW} are suppressed and other counts are rounded to {ROUNDING}."


def gate(counts: ArrayLike, people: ArrayLike | None = None) -> Floats:
    """Counts rounded to 10, with NaN for those that are suppressed.

    A count of records, or an estimate, also needs the number of distinct `people` behind it.
    """
    counts = np.round(np.asarray(counts, float))
    is_small = _is_small(counts) | _is_small(counts if people is None else np.asarray(people))
    return np.where(is_small, np.nan, np.floor(counts / ROUNDING + 0.5) * ROUNDING)


def _is_small(counts: NDArray[Any]) -> NDArray[np.bool_]:
    return (counts > 0) & (counts <= LARGEST_SUPPRESSED)


def total(published: ArrayLike) -> int:
    return int(np.nansum(np.asarray(published, float)))


def pooled(counts: ArrayLike, published: ArrayLike) -> int:
    """All suppressed groups as one, through the gate; 0 where that would tell of any of them.

    It is given only if each group could still have any size, made up for by the others.
    """
    hidden = np.asarray(counts, float)[np.isnan(np.asarray(published, float))]
    together, others = total(gate(hidden.sum())), len(hidden) - 1
    is_vague = (
        others + LARGEST_SUPPRESSED + ROUNDING <= together <= LARGEST_SUPPRESSED * others - ROUNDING
    )
    return together * is_vague


def is_mostly_suppressed(counts: ArrayLike) -> bool:
    """Whether the gate would hide more than half of these people."""
    counts = np.round(np.asarray(counts, float))
    return bool(counts[_is_small(counts)].sum() > counts.sum() / 2)


def in_words(published: float | None) -> str:
    return FEW if published is None or np.isnan(published) else f"{published:,.0f}"


def status_sql(published: str, has_data: str = "true") -> str:
    return f"""CASE WHEN NOT {has_data} THEN '{NO_DATA}'
        WHEN {published} IS NULL THEN '{SUPPRESSED}' ELSE '{PUBLISHED}' END AS status"""
