"""Settings that say how a file is to be read."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from .declare import Settings, setting


class DateOrder(Enum):
    AUTOMATIC = "Work it out from the dates"
    DAY_FIRST = "Day first (31/01/2024)"
    MONTH_FIRST = "Month first (01/31/2024)"


def column_of(holds: str) -> str:
    name: str = setting(
        "", f"Column of {holds}", "Only needed where the column is not recognised.", advanced=True
    )
    return name


@dataclass(frozen=True)
class PrivacySettings(Settings):
    keep_ids: bool = setting(
        False,
        "Keep real ids instead of pseudonyms",
        "For example so that a rescue team can reply.",
        advanced=True,
    )


@dataclass(frozen=True)
class TextSettings(Settings):
    date_order: DateOrder = setting(DateOrder.AUTOMATIC, "Order of day and month", advanced=True)
    encoding: str = setting(
        "",
        "Text encoding",
        "For files that are neither UTF-8 nor UTF-16: windows-1252, windows-1256 and so on.",
        advanced=True,
    )

    def chosen_columns(self) -> dict[str, str]:
        """Role to column, from the settings such as `time_column`."""
        roles = {
            name.removesuffix("_column"): getattr(self, name)
            for name, _ in self.declared()
            if name.endswith("_column")
        }
        return {{"id": "post_id"}.get(role, role): name for role, name in roles.items() if name}


@dataclass(frozen=True)
class ReadingSettings(TextSettings):
    """What posts and call records have in common."""

    time_zone: str = setting(
        "",
        "Time zone",
        "For times that name none, and for the days of call records: a name such as "
        "Africa/Ndjamena, or an offset such as +03:00.",
    )
    person_column: str = column_of("authors or subscribers")
    time_column: str = column_of("times")
    lat_column: str = column_of("latitudes")
    lon_column: str = column_of("longitudes")
