"""Round numbers for axes and legends."""

from __future__ import annotations

import math

from .about import About
from .gate import LARGEST_SUPPRESSED, RULE, gate

CLASSES = 5


def round_step(at_least: float) -> float:
    """The next of 1, 2, 5, 10, 20 and so on."""
    decade = 10 ** math.floor(math.log10(at_least))
    return float(min(step * decade for step in (1, 2, 5, 10) if step * decade >= at_least))


def class_limits(about: About) -> list[float]:
    """Where classes of counts begin, after the first."""
    limits = [round_step(max(about.largest, 1) / 2.5)]
    while len(limits) < CLASSES - 1:
        limits.append(round_step(limits[-1] / 2.6))
    smallest = gate(LARGEST_SUPPRESSED + 1) if RULE in about.method else 1
    return sorted(limit for limit in limits if limit > smallest)


def roughly(value: float, digits: int = 3) -> str:
    """'12,300' for 12,345: more digits would claim more than a forecast knows."""
    unit = 10 ** max(len(f"{value:.0f}") - digits, 0)
    return f"{math.floor(value / unit + 0.5) * unit:,}"


def short_number(value: float) -> str:
    """'500', '2k', '1.5M'."""
    size, letter = next(pair for pair in ((1e6, "M"), (1e3, "k"), (0, "")) if value >= pair[0])
    return f"{value / max(size, 1):.4g}{letter}"
