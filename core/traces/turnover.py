"""Noticing that the operator changed everyone's id, after which nobody can be followed."""

from __future__ import annotations

import numpy as np

from ..arrays import Integers
from ..periods import day_of, span
from ..readers.calls.sightings import Batch, Sightings
from ..sorting import runs

FEWEST_PEOPLE = 50
SEEN_ACROSS, NEWCOMERS = 0.2, 0.3  # as shares of the people around in the week before
REMEDY = "Ask the operator for records with the same ids throughout."


def lifespans(batch: Batch, sightings: Sightings) -> Integers:
    """For each day, how many were first seen on it and how many last. These add up over batches."""
    days = sightings.last_day - sightings.first_day + 1
    ends = (batch.day[rows] - sightings.first_day for rows in runs(batch.person))
    return np.array([np.bincount(each, minlength=days) for each in ends])


def id_changes(spans: Integers, first_day: int) -> list[int]:
    """The days across which hardly anyone is seen, while many appear."""
    firsts, lasts = spans
    across = np.r_[0, np.cumsum(firsts - lasts)[:-1]]

    def is_break(day: int) -> bool:
        around = (across + firsts)[max(day - 7, 0) : day].max()
        is_new = (
            firsts[day] >= firsts[day - 1] and firsts[day : day + 3].sum() >= NEWCOMERS * around
        )
        was_followed = across[max(day - 7, 0) : day].max() >= FEWEST_PEOPLE
        return bool(was_followed and is_new and firsts[day] and across[day] < SEEN_ACROSS * around)

    days = [day for day in range(1, len(firsts)) if is_break(day)]
    return [first_day + day for day in days if day - 1 not in days]


def describe_change(day: int) -> str:
    when = span(day_of(day), day_of(day))
    return f"Nearly all ids change on {when}, so nobody can be followed across that day."
