"""Settings for hot spots and their briefing."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import Enum

from .declare import Bounds, Settings, setting
from .posts import TopicSettings


class Method(Enum):
    BEST = "Best: independent voices against what is usual"
    PAPER = "As published: Gi* on counts (Havas et al. 2021)"


class Shape(Enum):
    SQUARES = "Squares"
    HEXAGONS = "Hexagons"


class Baseline(Enum):
    AUTOMATIC = "Automatic"
    POSTS = "The other posts in the same place"
    HISTORY = "The same place in the other periods"
    PLACES = "The other places in the same period"


@dataclass(frozen=True)
class HotspotSettings(TopicSettings):
    cell_size_km: float = setting(
        0.0,
        "Cell size, in km (0 is automatic)",
        "The side of a square. A hexagon has the same area.",
        limits=(0, 5_000),
    )
    shape: Shape = setting(Shape.SQUARES, "Shape of the cells")
    method: Method = setting(Method.BEST, "Method")
    field: str = setting(
        "",
        "Numeric field to analyse instead of posts",
        "Runs Gi* on this field of the input's own points or polygons.",
        advanced=True,
    )
    distance_band_km: float = setting(
        0.0,
        "Distance band, in km (0 takes the touching cells)",
        "Cells whose centres are at most this far apart are neighbours.",
        limits=(0, 20_000),
        advanced=True,
    )
    baseline: Baseline = setting(
        Baseline.AUTOMATIC,
        "What counts as usual",
        "Automatic takes the other posts, unless the file is already filtered.",
        advanced=True,
    )
    start_date: date | None = setting(
        None,
        "First day (YYYY-MM-DD)",
        "The first period starts on this day.",
        kind=date,
        advanced=True,
    )
    end_date: date | None = setting(None, "Last day (YYYY-MM-DD)", kind=date, advanced=True)
    extent: Bounds | None = setting(None, "Area of interest", kind=Bounds, advanced=True)


@dataclass(frozen=True)
class BriefingSettings(Settings):
    title: str = setting("", "Title", "By default the result's own title.")
    day: date | None = setting(
        None,
        "A day in the period to show (YYYY-MM-DD)",
        "By default the latest period, and on a second page the strongest one.",
        kind=date,
    )
    disclaimer: str = setting(
        "The boundaries and names on this map imply no endorsement or acceptance by its producer.",
        "Disclaimer",
        advanced=True,
    )
