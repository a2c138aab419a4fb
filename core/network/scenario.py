"""What stands in people's way: closures, daily limits and capacities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..errors import CrossingsError
from ..periods import span
from ..readers.count_headers import is_day
from ..readers.flee import Flee
from ..readers.headers import Vocabulary, simplified
from ..readers.raw import Source
from ..readers.records import Records, read_records
from ..readers.sources import open_tables
from ..session import Session
from ..settings.declare import pairs_in, people_in
from ..settings.networks import Blocked, FitSettings, Method, SimulateSettings
from .edge_reading import EDGES
from .graph import Network
from .naming import Finder

ANYWHERE = ("", "*", "any", "all")
CLOSURES = Vocabulary(
    {
        **{role: EDGES.spellings[role] for role in ("origin", "destination")},
        "start": "start start_date from_date date_from since closed from date debut inicio",
        "end": "end end_date to_date date_to until to fin",
        "limit": f"{EDGES.spellings['limit']} capacity",
    }
)


@dataclass(frozen=True)
class Closure:
    edges: Flags
    start: date
    end: date  # included
    limit: float  # people a day over all these edges together; 0 closes them
    words: str
    source: str


@dataclass(frozen=True)
class Scenario:
    closures: Sequence[Closure]
    capacities: Floats  # by place; NaN where there is none
    reroutes: bool
    avoids_dead_ends: bool

    @property
    def sources(self) -> list[str]:
        return [each.source for each in self.closures[:1]]

    @property
    def camps(self) -> Integers:
        """The places that have a capacity."""
        return np.flatnonzero(np.isfinite(self.capacities))

    def in_force(self, first: date, last: date) -> list[Closure]:
        """On any of these days."""
        return [each for each in self.closures if each.start <= last and each.end >= first]


def read_scenario(
    session: Session,
    network: Network,
    source: Source | None,
    settings: SimulateSettings | FitSettings,
) -> Scenario:
    if flee := Flee.at(session, source):
        source = flee.closures()
    closures = _closures(session, network, source, settings) if source else []
    capacities = network.by_place(network.column("capacity"))
    given = pairs_in(settings.capacity, "CAPACITY", "Adré=5000, Tiné=800")
    finder = Finder(session, network.places, given, settings.rename)
    for name, people in given.items():
        capacities[finder.insist(name, "CAPACITY")] = people_in(people, "CAPACITY")
    reroutes = settings.blocked is Blocked.REROUTE
    return Scenario(closures, capacities, reroutes, reroutes and settings.method is Method.BEST)


def _closures(
    session: Session, network: Network, source: Source, settings: SimulateSettings | FitSettings
) -> list[Closure]:
    tables = open_tables(session, source, CLOSURES, settings.encoding)
    if all(table.is_text and not any(map(any, table.sample)) for table in tables):
        return []  # a header alone: nothing closes
    records = read_records(session, tables, CLOSURES, ["origin", "destination"], settings)
    _refuse_unread_columns(records)
    ways = list(zip(records.texts("origin"), records.texts("destination"), strict=True))
    (starts, ends), limits = records.days("start", "end"), records.numbers("limit", are_counts=True)
    finder = Finder(session, network.places, [end for way in ways for end in way], settings.rename)
    closures, everywhere = [], np.ones(len(network.places), bool)
    for row, way in enumerate(ways):
        start, end, limit = (
            starts[row] or date.min,
            ends[row] or date.max,
            np.nan_to_num(limits[row]),
        )
        if all(name.lower() in ANYWHERE for name in way):
            raise records.fault(row, "names no place", "Give an origin, a destination or both.")
        if end < start:
            raise records.fault(row, "ends before it starts", "Correct its dates.")
        if limit < 0:
            raise records.fault(row, "has a negative limit", "Leave it empty to close the way.")
        where = f"Record {row + 1:,} of {records.table.name}"
        leaving, entering = (
            everywhere if name.lower() in ANYWHERE else finder.insist(name, where) for name in way
        )
        # A way into a country does not include the ways within it.
        inner = leaving if leaving.sum() <= entering.sum() else entering
        is_inside = inner[network.origin] & inner[network.destination]
        edges = leaving[network.origin] & entering[network.destination] & ~is_inside
        words = _in_words(network, way, start, end, limit)
        if not edges.any():
            session.feedback.warn(f"No edge runs in that direction, so this does nothing: {words}.")
        else:
            closures.append(Closure(edges, start, end, float(limit), words, records.table.name))
    return closures


def _refuse_unread_columns(records: Records) -> None:
    """A limit or an end under another name would leave a border shut for good."""
    for name in records.others:
        could_be_limit = "limit" not in records.roles and records.holds_numbers(name)
        could_be_date = {"start", "end"} - records.roles.keys() and any(
            map(is_day, records.texts(name))
        )
        if (could_be_limit or could_be_date) and simplified(name) not in ("id", "fid", "no"):
            raise CrossingsError(
                f'{records.table.name} has a column "{name}" of numbers or dates that is not read.',
                "Rename it start, end (the last closed day) or limit (people a day), or remove it.",
            )


def _in_words(network: Network, way: Sequence[str], start: date, end: date, limit: float) -> str:
    called = dict(zip(network.places.codes, network.places.names, strict=True))
    names = ["" if name.lower() in ANYWHERE else called.get(name, name) for name in way]
    place = (
        " to ".join(names)
        if all(names)
        else f"Out of {names[0]}"
        if names[0]
        else f"Into {names[1]}"
    )
    when = f", {span(start, end)}"
    if end == date.max or start == date.min:
        when = (
            f" from {span(start, start)}"
            if start > date.min
            else f" to {span(end, end)}" * (end < date.max)
        )
    return f"{place}: {f'{limit:,.0f} a day' if limit else 'closed'}{when}"
