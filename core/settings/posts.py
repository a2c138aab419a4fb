"""Settings for importing and filtering posts."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .declare import Settings, setting
from .reading import PrivacySettings, ReadingSettings, column_of


class Topic(Enum):
    REFUGEES = "Refugees and displacement"
    FLOODS = "Floods"
    EARTHQUAKES = "Earthquakes"
    ALL = "All posts"


@dataclass(frozen=True)
class ImportSettings(PrivacySettings, ReadingSettings):
    text_column: str = column_of("text")
    id_column: str = column_of("post ids")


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
