"""Which series can be forecast, and why the others cannot."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from ..arrays import Floats
from ..errors import CrossingsError
from ..feedback import Feedback, counted, listed
from ..readers.counts import Counts
from ..steps import Steps
from .history import age

FEWEST_DAYS, FEWEST_LONGER_STEPS = 14, 10
SILENT_STEPS = 30
MOST_STEPS_AHEAD, MOST_FORECASTS = 92, 50_000
LEARNING_STEPS = 600  # before the back-test. Older values would have no weight left.


def usable_series(
    counts: Counts, horizon: int, tested: int, feedback: Feedback
) -> tuple[Counts, list[str]]:
    """Also what was left out, in sentences."""
    noun, source = counts.steps.noun, counts.account.sources[0]
    fewest = FEWEST_DAYS if counts.steps.is_daily else FEWEST_LONGER_STEPS
    latest = counts.values[-(tested + LEARNING_STEPS) :]
    faults = [
        _fault(own, fewest, noun) or ("" if is_cumulative else _other_rhythm(own, counts.steps))
        for own, is_cumulative in zip(latest.T, counts.is_cumulative, strict=True)
    ]
    by_fault = defaultdict(list)
    for name, fault in zip(counts.names, faults, strict=True):
        by_fault[fault].append(name)
    if "" not in by_fault:
        known = int(np.isfinite(latest).sum(axis=0).max())
        raise CrossingsError(
            f"{source} is too short to forecast: its longest series has numbers for "
            f"{counted(known, noun)}."
            if known < fewest
            else f"No series of {source} can be forecast: {'; '.join(by_fault)}.",
            f"Give at least {fewest} {noun}s, one number each, up to the latest. If a date without "
            "a row means that nobody arrived, set MISSING_IS_ZERO.",
        )
    notes = [
        f"Not forecast, with {fault}: {listed(names)}."
        for fault, names in by_fault.items()
        if fault
    ]
    for note in notes:
        feedback.warn(note)
    kept = counts.only(np.array(faults) == "", len(latest))
    _check_horizon(kept, horizon)
    return kept, notes + _tell_silent(kept, feedback) + _tell_gaps(kept, feedback)


def _fault(values: Floats, fewest: int, noun: str) -> str:
    steps = np.flatnonzero(np.isfinite(values))
    if len(steps) < fewest:
        return f"too short a history (under {fewest} {noun}s)"
    if len(values) - steps[-1] > SILENT_STEPS:
        return f"no number in the last {SILENT_STEPS} {noun}s"
    return ""


def _other_rhythm(values: Floats, steps: Steps) -> str:
    """A week's sum must not be taken for one day's."""
    gaps = set(np.diff(np.flatnonzero(np.isfinite(values))[-3:]))
    if steps.is_daily and (gaps == {7} or gaps <= {28, 29, 30, 31}):
        return f"one number a {'week' if 7 in gaps else 'month'} at the end of a daily table"
    return ""


def _check_horizon(counts: Counts, horizon: int) -> None:
    steps, series = counts.values.shape
    most = min(MOST_STEPS_AHEAD, steps, MOST_FORECASTS // series)
    if horizon > most:
        noun = counts.steps.noun
        raise CrossingsError(
            f"{series:,} series of {counted(steps, noun)} cannot be forecast {horizon:,} {noun}s "
            "ahead.",
            f"Set HORIZON_DAYS to at most {(counts.day(most) - counts.day(0)).days}.",
        )


def _tell_silent(counts: Counts, feedback: Feedback) -> list[str]:
    silent = [
        f"{name} ({counted(steps, counts.steps.noun)})"
        for name, steps in zip(counts.names, age(counts.values)[-1], strict=True)
        if steps > 1
    ]
    notes = [f"Without a recent number: {listed(silent, 5)}."] * bool(silent)
    for note in notes:
        feedback.warn(note)
    return notes


def _tell_gaps(counts: Counts, feedback: Feedback) -> list[str]:
    is_known = np.isfinite(counts.values)
    spanned = (is_known.cumsum(axis=0) > 0).sum()
    gaps = int(spanned - is_known.sum())
    if not gaps:
        return []
    note = f"{gaps:,} of {spanned:,} numbers are missing, and are taken as unknown, not as zero."
    is_suspect = (
        gaps > spanned / 10 and not (counts.values == 0).any() and not counts.is_cumulative.all()
    )
    if is_suspect:
        feedback.warn(f"{note} If nobody arrived on those dates, set MISSING_IS_ZERO.")
    else:
        feedback.info(note)
    return [note]
