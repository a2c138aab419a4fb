"""Settings for call records, migration and displacement."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import Enum

from .declare import Bounds, Settings, setting
from .flows import Period
from .reading import PrivacySettings, ReadingSettings, column_of


class Method(Enum):
    BEST = "Best: the likeliest sequence of homes"
    PAPER = "As published: segments (Chi et al. 2020)"
    MOST_ACTIVITY = "Frequency 1: the month's most records"
    MOST_DAYS = "Frequency 2: the month's most days"
    MOST_NIGHTS = "Frequency 3: the month's most records at night"
    MOST_NEARBY = "Frequency 4: the most records within 1 km of a tower"
    MOST_NIGHTS_NEARBY = "Frequency 5: the most records at night within 1 km of a tower"
    HIERARCHICAL = "Frequency 6: the commonest region by hour, then day, then month"


@dataclass(frozen=True)
class CallSettings(ReadingSettings):
    place_column: str = column_of("towers, or of regions if there is no tower sheet")


@dataclass(frozen=True)
class ImportCallSettings(PrivacySettings, CallSettings):
    pass


@dataclass(frozen=True)
class MoveRules(Settings):
    method: Method = setting(Method.BEST, "Method")
    min_stay_days: int = setting(
        90,
        "Shortest stay that is a home, in days",
        "A move needs this long both before and after it.",
        limits=(1, 3_650),
    )
    switch_penalty: float = setting(
        2.5,
        "Best method: days of sightings that a change of home must explain",
        limits=(0.5, 100),
        advanced=True,
    )
    min_contrast: float = setting(
        0.6,
        "Best method: least rise in the destination's share of sightings",
        "Lower values find more moves, and take more border dwellers for migrants.",
        limits=(0, 1),
        advanced=True,
    )
    max_gap_days: int = setting(
        7, "Segments: most days between two sightings", limits=(1, 365), advanced=True
    )
    min_segment_days: int = setting(
        30, "Segments: fewest days in a segment", limits=(1, 3_650), advanced=True
    )
    min_share: float = setting(
        0.6, "Segments: least share of days with a sighting", limits=(0, 1), advanced=True
    )
    max_days_between: int = setting(
        30, "Segments: most days between home and destination", limits=(1, 3_650), advanced=True
    )


@dataclass(frozen=True)
class MigrationSettings(PrivacySettings, CallSettings, MoveRules):
    period: Period = setting(Period.MONTH, "Count the moves by")
    person: str = setting(
        "",
        "Person to chart",
        "An id or a pseudonym. By default the first person who moved.",
        advanced=True,
        private=True,
    )


@dataclass(frozen=True)
class TuningSettings(CallSettings, MoveRules):
    tolerance_days: int = setting(
        14, "Days by which a date may be off and still be right", limits=(0, 3_650)
    )
    others_stayed: bool = setting(
        False,
        "People who are not in the labels did not move",
        "Otherwise only the labelled people are scored.",
    )


@dataclass(frozen=True)
class EventSettings(Settings):
    event_date: date | None = setting(
        None, "Day of the event (YYYY-MM-DD)", kind=date, required=True
    )
    affected: str = setting(
        "",
        "Affected regions",
        "Codes or names, separated by commas. A parent region stands for all that lie in it.",
    )
    affected_extent: Bounds | None = setting(None, "Or an affected rectangle", kind=Bounds)
    baseline_days: int = setting(
        28, "Days before the event that show normal movement", limits=(7, 365), advanced=True
    )
    tower_reach_km: float = setting(
        10.0,
        "Reach of a tower, in km",
        "While someone's own tower is silent, a tower this close to it counts as home.",
        limits=(0, 100),
        advanced=True,
    )
    people_per_subscriber: float = setting(
        0.0,
        "People for each subscriber (0 does not scale)",
        "Adds estimates of people beside the counts of subscribers.",
        limits=(0, 10_000),
        advanced=True,
    )
    affected_population: int = setting(
        0,
        "Or the population of the affected area (0 does not scale)",
        "Divided by its resident subscribers, this gives the people for each subscriber.",
        limits=(0, 2_000_000_000),
        advanced=True,
    )


@dataclass(frozen=True)
class DisplacementSettings(CallSettings, EventSettings):
    pass
