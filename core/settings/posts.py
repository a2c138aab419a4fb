"""Settings for importing and filtering posts."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .declare import Settings, setting


class DateOrder(Enum):
    AUTOMATIC = "Work it out from the dates"
    DAY_FIRST = "Day first (31/01/2024)"
    MONTH_FIRST = "Month first (01/31/2024)"


class Topic(Enum):
    REFUGEES = "Refugees and displacement"
    FLOODS = "Floods"
    EARTHQUAKES = "Earthquakes"
    ALL = "All posts"


def _column(holds: str) -> str:
    name: str = setting(
        "", f"Column of {holds}", "Only needed where the column is not recognised.", advanced=True
    )
    return name


@dataclass(frozen=True)
class PrivacySettings(Settings):
    keep_ids: bool = setting(
        False,
        "Keep real account ids instead of pseudonyms",
        "For example so that a rescue team can reply.",
        advanced=True,
    )


@dataclass(frozen=True)
class ImportSettings(PrivacySettings):
    time_zone: str = setting(
        "UTC",
        "Time zone of times that name none",
        "A name such as Africa/Ndjamena, or an offset such as +03:00.",
    )
    date_order: DateOrder = setting(DateOrder.AUTOMATIC, "Order of day and month")
    encoding: str = setting(
        "",
        "Text encoding",
        "For files that are neither UTF-8 nor UTF-16: windows-1252, windows-1256 and so on.",
        advanced=True,
    )
    text_column: str = _column("text")
    time_column: str = _column("times")
    lat_column: str = _column("latitudes")
    lon_column: str = _column("longitudes")
    person_column: str = _column("authors")
    id_column: str = _column("post ids")

    def chosen_columns(self) -> dict[str, str]:
        chosen = {
            "text": self.text_column,
            "time": self.time_column,
            "lat": self.lat_column,
            "lon": self.lon_column,
            "person": self.person_column,
            "post_id": self.id_column,
        }
        return {role: column for role, column in chosen.items() if column}


@dataclass(frozen=True)
class TopicSettings(Settings):
    topic: Topic = setting(Topic.REFUGEES, "Topic")
    keywords: str = setting(
        "",
        "Your own keywords, used instead of the topic",
        "Words separated by commas, or the path of a keyword list. stem* allows any ending, "
        '"word" allows none, and -word is never a match.',
    )
    add_to_topic: bool = setting(
        False, "Add my keywords to the topic instead of replacing it", advanced=True
    )
    period_days: int = setting(
        7, "Length of a period, in days", "Whole weeks start on Monday.", limits=(1, 36_500)
    )


@dataclass(frozen=True)
class FilterSettings(PrivacySettings, TopicSettings):
    reference_column: str = setting(
        "", "Column of the reference series", "By default the one after the dates.", advanced=True
    )
