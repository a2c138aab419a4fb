"""The days and the area that are followed."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date

import numpy as np

from ..arrays import Flags
from ..errors import CrossingsError
from ..geometry import Shapes
from ..periods import day_of, number_of
from ..readers.calls.sightings import Sightings
from ..session import Session
from ..settings.traces import DisplacementSettings
from ..traces.activity import Activity
from ..traces.turnover import REMEDY, describe_change
from .affected import affected_spots

FEWEST_BASELINE_DAYS, ADVISED_BASELINE_DAYS = 7, 14
MOST_DAYS_AFTER = 730


@dataclass(frozen=True)
class Event:
    first_day: int  # of the baseline
    day: int
    last_day: int
    is_affected: Flags  # for each spot
    reach_km: float

    @property
    def baseline_days(self) -> int:
        return self.day - self.first_day

    @property
    def days(self) -> int:
        return self.last_day - self.first_day + 1


def choose_event(
    sightings: Sightings, day: date, settings: DisplacementSettings, session: Session, drawn: Shapes
) -> Event:
    first, last, number = sightings.first_day, sightings.last_day, number_of(day)
    if not first + FEWEST_BASELINE_DAYS <= number <= last:
        raise CrossingsError(
            f"EVENT_DATE is {day}, and the records run from {day_of(first)} to {day_of(last)}.",
            f"They must include that day and at least {FEWEST_BASELINE_DAYS} days before it.",
        )
    if last >= number + MOST_DAYS_AFTER:
        session.feedback.warn(f"Only the first {MOST_DAYS_AFTER} days from the event are followed.")
    return Event(
        max(first, number - settings.baseline_days),
        number,
        min(last, number + MOST_DAYS_AFTER - 1),
        affected_spots(session, sightings.spots, drawn, settings.affected),
        settings.tower_reach_km,
    )


def with_data(event: Event, activity: Activity, session: Session) -> Event:
    """Ends the event on the last day that has records, and checks that there is a baseline."""
    days = np.flatnonzero(~activity.is_missing) + activity.first_day
    before = int(((days >= event.first_day) & (days < event.day)).sum())
    after = days[(days >= event.day) & (days <= event.last_day)]
    if before < FEWEST_BASELINE_DAYS or not len(after):
        raise CrossingsError(
            f"The baseline has {before} days with records, and there are {len(after)} from "
            "EVENT_DATE on.",
            f"At least {FEWEST_BASELINE_DAYS} and 1 are needed. Add files, or raise BASELINE_DAYS.",
        )
    for day in activity.id_changes:
        if event.first_day < day <= after[-1]:
            shorter = f" Or lower BASELINE_DAYS to {event.day - day}."
            raise CrossingsError(
                describe_change(day), REMEDY + shorter * (event.day - day >= FEWEST_BASELINE_DAYS)
            )
    if before < ADVISED_BASELINE_DAYS:
        session.feedback.warn(f"A baseline of {before} days shows normal movement only roughly.")
    return replace(event, last_day=int(after[-1]))
