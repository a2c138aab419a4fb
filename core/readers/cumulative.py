"""Telling running totals from new arrivals, and turning the one into the other."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Flags, Floats
from ..errors import CrossingsError
from .headers import simplified

FEWEST_RISES = 6
CORRECTIONS_SHARE, DOUBTFUL_SHARE = 0.04, 0.1  # of the changes, those that are falls
RESTART_SHARE = 0.2  # a total that falls below this share and stays there has begun again
_WORDS = ("cumul", "kumul", "todate", "ytd", "sofar", "running", "تراكم")


def are_cumulative(values: Floats, names: Sequence[str], headings: Sequence[str]) -> Flags:
    """A series that hardly changes tells nothing, and is taken to be like most of the others."""
    verdicts = [
        _verdict(own[np.isfinite(own)], name, f"{name} {' '.join(headings)}")
        for own, name in zip(values.T, names, strict=True)
    ]
    usual = verdicts.count(True) > verdicts.count(False)
    return np.array([usual if each is None else each for each in verdicts])


def _verdict(values: Floats, name: str, title: str) -> bool | None:
    changes = np.diff(values)
    rises, falls = int((changes > 0).sum()), int((changes < 0).sum())
    is_called_so = any(word in simplified(title) for word in _WORDS)
    if is_called_so and falls <= 2 * DOUBTFUL_SHARE * len(changes):
        return True
    if rises < FEWEST_RISES:
        return False if falls else None
    if falls > DOUBTFUL_SHARE * (rises + falls) or _is_steady_trend(changes):
        return False
    if falls <= max(CORRECTIONS_SHARE * rises, rises >= 3 * FEWEST_RISES):
        return True
    raise CrossingsError(
        f'It is unclear whether "{name[:60]}" is cumulative: it rises {rises} times and falls '
        f"{falls} times.",
        "Set VALUES to cumulative if the numbers are all arrivals so far, or else to as_given.",
    )


def _is_steady_trend(changes: Floats) -> bool:
    """Real arrivals are never this even. Noise about a line shows as a rise undone next day."""
    bends = np.diff(changes)
    if abs(bends).max() <= 1:
        return True
    typical = changes.clip(*np.quantile(changes, [0.05, 0.95]))  # without typing mistakes
    typical -= typical.mean()
    echo = typical[1:] @ typical[:-1] / max(typical @ typical, 1e-9)
    return bool(echo < -max(0.3, 2.3 / np.sqrt(len(changes))))


def new_arrivals(totals: Floats) -> tuple[Floats, int]:
    """Of one series, and how often its total fell.

    After a gap, the day of the report gets the mean of the days it covers and the others stay
    unknown. So no day's value comes from a later report.
    """
    steps = np.flatnonzero(np.isfinite(totals))
    known = totals[steps]
    changes = np.diff(known)
    falls = np.flatnonzero(changes < 0)
    for fall in falls:
        before, after = known[fall], known[fall + 1 : fall + 3]
        has_restarted = after.max() < RESTART_SHARE * before and after[0] <= after[-1]
        was_typo = fall and after[0] >= known[fall - 1] and after[-1] < before
        if was_typo:
            changes[fall - 1] = np.nan
        elif after[-1] >= before:  # or the low one was, and the next makes up for it
            changes[fall + 1] = np.nan
        changes[fall] = after[0] if has_restarted and not was_typo else np.nan
    arrivals = np.full(len(totals), np.nan)
    arrivals[steps[1:]] = changes / np.diff(steps)
    return arrivals, len(falls)
