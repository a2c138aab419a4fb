"""What a result is and where it came from, which travels with it in the layer's metadata."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import date
from enum import Enum

CROSSINGS = "crossings"  # the unit of flows in which one person counts at each edge


class Kind(Enum):
    TABLE = "table"
    POSTS = "posts"
    HOTSPOTS = "hotspots"
    EMERGING = "emerging"
    SIGHTINGS = "sightings"
    FLOWS = "flows"
    DISPLACEMENT = "displacement"
    FORECAST = "forecast"
    NETWORK = "network"
    SIMULATION = "simulation"
    COMPARISON = "comparison"


@dataclass(frozen=True)
class About:
    kind: Kind
    title: str
    sources: tuple[str, ...] = ()  # names of files and layers, never paths
    settings: tuple[str, ...] = ()
    method: str = ""
    days: tuple[date, date] | None = None  # the first and last day of the data
    surges: tuple[date, ...] = ()  # the periods in which the topic rose all over the area
    notes: tuple[str, ...] = ()  # what a reader must know of the data, in sentences
    largest: float = 0  # of the values that the style classes
    unshown: float = 0  # the people known to be in suppressed groups, on the last day
    unit: str = "people"  # or subscribers, or crossings
    verdict: str = ""  # how a model did in its test, or when camps fill
    past: tuple[tuple[str, date, float | None], ...] = ()  # the latest values of its main series
