"""Settings for flow maps and chord diagrams."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import Enum

from .declare import Settings, setting
from .reading import TextSettings, column_of


class Period(Enum):
    MONTH = "Month"
    QUARTER = "Quarter"
    YEAR = "Year"
    ALL = "The whole time"
    WEEK = "Week"


class Grouping(Enum):
    AS_GIVEN = "The table's own periods"
    MONTH = Period.MONTH.value
    QUARTER = Period.QUARTER.value
    YEAR = Period.YEAR.value
    ALL = Period.ALL.value
    WEEK = Period.WEEK.value


@dataclass(frozen=True)
class FlowChoice(Settings):
    net: bool = setting(False, "Net flows: subtract the flow in the opposite direction")
    top: int = setting(0, "Keep only the largest flows (0 keeps all)", limits=(0, 1_000_000))
    rename: str = setting(
        "",
        "Names to replace",
        "For names that match no region: Old name=New name, Other name=Code",
    )
    start_date: date | None = setting(None, "First day (YYYY-MM-DD)", kind=date, advanced=True)
    end_date: date | None = setting(None, "Last day (YYYY-MM-DD)", kind=date, advanced=True)
    origin_column: str = column_of("origins")
    destination_column: str = column_of("destinations")
    people_column: str = column_of("numbers of people")
    time_column: str = column_of("dates")


@dataclass(frozen=True)
class FlowSettings(TextSettings, FlowChoice):
    pass


@dataclass(frozen=True)
class FlowMapSettings(FlowSettings):
    period: Grouping = setting(Grouping.AS_GIVEN, "Add the flows up by")


@dataclass(frozen=True)
class ChordSettings(FlowSettings):
    title: str = setting("", "Title")
    max_regions: int = setting(
        40, "Most regions to name", "The smaller ones are drawn as one.", limits=(2, 100)
    )
    within: bool = setting(False, "Also draw the moves within a region")
