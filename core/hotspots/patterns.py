"""The 17 classes of emerging hot spots, and the trend test behind three of them."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers
from ..feedback import Feedback
from .significance import two_sided_p

KINDS = (
    "new",
    "consecutive",
    "intensifying",
    "persistent",
    "diminishing",
    "sporadic",
    "oscillating",
    "historical",
)
NO_PATTERN = "no pattern"
PATTERNS = (NO_PATTERN, *(f"{kind} {side} spot" for side in ("hot", "cold") for kind in KINDS))
TREND_LEVEL = 0.05


def mann_kendall(
    cell: Integers, step: Integers, z: Floats, steps: int, feedback: Feedback
) -> Floats:
    """The trend z of each cell's series, with corrections for ties and continuity.

    Rows are sorted by cell and step. A step that has no row counts as 0, and the work grows only
    with the values that are not 0.
    """
    cells = int(cell.max()) + 1
    cell, step, z = cell[z != 0], step[z != 0], z[z != 0]
    filled = np.bincount(cell, minlength=cells)
    rank = np.arange(len(cell)) - (np.cumsum(filled) - filled)[cell]
    zeros = steps - filled
    zeros_before = step - rank
    score = np.bincount(cell, np.sign(z) * (2 * zeros_before - zeros[cell]), cells).astype(float)
    for length in np.unique(filled[filled > 1]):
        feedback.check()
        series = z[(filled == length)[cell]].reshape(-1, length)
        score[filled == length] += sum(
            np.sign(series[:, lag:] - series[:, :-lag]).sum(axis=1) for lag in range(1, length)
        )

    def spread(count: Integers | int) -> Floats:
        return np.asarray(count * (count - 1.0) * (2 * count + 5) / 18)

    order = np.lexsort((z, cell))
    changes = (np.diff(cell[order], prepend=-1) != 0) | (np.diff(z[order], prepend=np.nan) != 0)
    ties = np.diff(np.flatnonzero(changes), append=len(cell))
    variance = (
        spread(steps) - spread(zeros) - np.bincount(cell[order][changes], spread(ties), cells)
    )
    return np.asarray((score - np.sign(score)) / np.sqrt(np.maximum(variance, 1e-9)))


def classify(
    cell: Integers, step: Integers, gi_bin: Integers, trend_z: Floats, steps: int
) -> Integers:
    """Each cell's index in PATTERNS. A step with no row is neither hot nor cold."""
    cells = len(trend_z)
    trend = np.sign(trend_z) * (two_sided_p(trend_z) <= TREND_LEVEL)
    pattern = np.zeros(cells, np.int32)
    for side, sign in enumerate((1, -1)):
        on = sign * gi_bin > 0
        count = np.bincount(cell[on], minlength=cells)
        now = np.bincount(cell[on & (step == steps - 1)], minlength=cells) > 0
        in_last_run = np.bincount(cell[on & (step >= steps - count[cell])], minlength=cells)
        opposite = np.bincount(cell[sign * gi_bin < 0], minlength=cells) > 0
        mostly = 10 * count >= 9 * steps
        rules = {  # the first that holds applies
            "new": now & (count == 1),
            "intensifying": now & mostly & (sign * trend > 0),
            "diminishing": now & mostly & (sign * trend < 0),
            "persistent": now & mostly,
            "consecutive": now & (in_last_run == count),
            "oscillating": now & opposite,
            "sporadic": now,
            "historical": mostly,
        }
        indices = [1 + side * len(KINDS) + KINDS.index(kind) for kind in rules]
        found = np.select(list(rules.values()), indices)
        # Where a long past meets its opposite in the last step, the news is what counts.
        pattern = np.where(now | (pattern == 0), found, pattern)
    return pattern
