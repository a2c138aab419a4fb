"""A simulation from start to finish, and its tables."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import compress
from typing import Any

import numpy as np
import shapely

from .. import arrays
from ..about import CROSSINGS, About, Kind
from ..arrays import Floats
from ..errors import CrossingsError
from ..feedback import counted, listed
from ..flows.lines import flow_lines
from ..periods import date_sql, number_of, span
from ..readers.raw import Source
from ..readers.scan import Account
from ..readers.sites import read_places
from ..regions import Directory
from ..results import Result
from ..session import Session
from ..settings.networks import SimulateSettings
from .edge_reading import read_network
from .edge_table import drawn, named_ends
from .ensemble import TAIL, WEEK, Outcome, run_ensemble
from .graph import Network
from .inflows import read_inflows
from .scenario import Scenario, read_scenario

SHORTEST_DEFAULT = 30
CLOSED, LIMITED = 1, 2
MOST_WEIGHTS, MOST_ROWS = 60_000_000, 10_000_000  # runs by edges; days by places
CAVEAT = (
    "A model of what could happen, not a forecast. Ranges leave out errors in the network itself."
)


@dataclass(frozen=True)
class Inputs:
    network: Source
    inflows: Source
    closures: Source | None = None
    baseline_closures: Source | None = None
    regions: Source | None = None


@dataclass(frozen=True)
class Simulation:
    session: Session
    network: Network
    scenario: Scenario
    outcome: Outcome
    baseline: Outcome | None
    first_day: date
    account: Account
    about: About

    def by_place(self) -> Result:
        present, arrivals = self.outcome.present, self.outcome.arrivals
        days, places = np.indices(present[:, 0].shape)
        columns = {"present": present[:, 0], "arrivals": arrivals[:, 0]}
        for prefix, own in (("", present), ("arrivals_", arrivals)):
            columns[f"{prefix}low"] = np.minimum(own[:, 1].round(2), own[:, 0])
            columns[f"{prefix}high"] = np.maximum(own[:, 2].round(2), own[:, 0])
        if self.baseline:
            before = self.baseline.present[:, 0]
            columns |= {
                "baseline_present": before,
                "baseline_arrivals": self.baseline.arrivals[:, 0],
            }
            columns["difference"] = present[:, 0] - before
        keys = {"day": days + number_of(self.first_day), "place": places}
        self.session.store(
            "simulated", {name: own.ravel() for name, own in (keys | columns).items()}
        )
        query = f"""SELECT {date_sql("day")} AS date, region, {", ".join(columns)},
                own.* EXCLUDE (region)
            FROM simulated JOIN {self._places()} AS own ON place = own.rowid ORDER BY day, region"""
        return Result(replace(self.about, largest=float(present[:, 0].max())), query)

    def flows(self) -> Result:
        """By week, in whole people."""
        people = self.outcome.crossings.round()
        weeks, edges = np.nonzero(people)
        first, days = number_of(self.first_day), len(self.outcome.present)
        self.session.store(
            "crossed",
            {
                "origin": self.network.origin[edges],
                "destination": self.network.destination[edges],
                "since": first + WEEK * weeks,
                "until": first + np.minimum(WEEK * weeks + WEEK, days),
                "people": people[weeks, edges],
            },
        )
        self.session.run(f"""CREATE OR REPLACE TABLE flows AS
            SELECT *, {date_sql("since")} AS start, {date_sql("until")} AS "end" FROM crossed""")
        about = replace(self.about, kind=Kind.FLOWS, title="Simulated flows", unit=CROSSINGS)
        return flow_lines(self.session, "flows", self.network.places, about)

    def filling(self) -> Result:
        camps, full_on = np.flatnonzero(np.isfinite(self.scenario.capacities)), self.outcome.full_on
        days = {
            name: np.where(np.isfinite(own), own + number_of(self.first_day), np.nan)
            for name, own in zip(
                ("full_on", "earliest", "latest"), filling_days(full_on), strict=True
            )
        }
        chance = np.isfinite(full_on).mean(axis=0).round(2)
        self.session.store("filling", {"place": camps, "chance": chance, **days})
        dates = ", ".join(f"{date_sql(name)} AS {name}" for name in days)
        query = f"""SELECT region, {dates}, chance, own.* EXCLUDE (region)
            FROM filling JOIN {self._places()} AS own ON place = own.rowid ORDER BY 2, region"""
        return Result(replace(self.about, kind=Kind.TABLE, title="When the camps fill"), query)

    def comparison(self) -> Result:
        """On an edge, all who crossed it. On a place's own, those present on the last day."""
        network, last = self.network, self.first_day + timedelta(len(self.outcome.present) - 1)
        before, after = (
            np.where(network.is_stay, own.present[-1, 0, network.origin], own.crossings.sum(axis=0))
            for own in (self.baseline or self.outcome, self.outcome)
        )
        restricted = np.zeros(len(before), np.int32)
        for closure in sorted(self.scenario.closures, key=lambda each: -each.limit):
            if closure.start <= last and closure.end >= self.first_day:
                restricted[closure.edges] = LIMITED if closure.limit else CLOSED
        columns = {"baseline": before.round(1), "scenario": after.round(1)}
        columns["difference"] = (after - before).round(1)
        self.session.store(
            "compared",
            {**named_ends(network), **columns, "restricted": restricted, **drawn(network)},
        )
        largest = float(np.maximum(before, after).max())
        about = replace(self.about, kind=Kind.COMPARISON, title="Two scenarios", largest=largest)
        return Result(
            about, "FROM compared ORDER BY origin, destination", geometry_type="LineString"
        )

    def _places(self) -> str:
        places = self.network.places
        columns: dict[str, Any] = {
            "region": arrays.texts(places.codes),
            "name": arrays.texts(places.names),
        }
        columns["capacity"] = self.scenario.capacities
        if places.is_mapped:
            columns["lon"], columns["lat"] = places.centres(np.arange(len(places))).round(5).T
        self.session.store("simulated_places", columns)
        return "simulated_places"


def filling_days(full_on: Floats) -> Floats:
    """The middle, the earliest and the latest of 95% of the runs."""
    ordered, outside = np.sort(full_on, axis=0), int(TAIL * len(full_on))
    return ordered[[(len(ordered) - 1) // 2, outside, -1 - outside]]


def simulate(
    session: Session,
    inputs: Inputs,
    settings: SimulateSettings,
    *,
    with_flows: bool = False,
    compared: bool = False,
) -> Simulation:
    network, _ = read_network(session, inputs.network, settings)
    network = _placed(session, network, inputs.regions) if inputs.regions else network
    inflows, account = read_inflows(session, network, inputs.inflows, settings)
    scenario = read_scenario(session, network, inputs.closures, settings)
    usual = read_scenario(session, network, inputs.baseline_closures, settings)
    compared = compared or inputs.baseline_closures is not None
    days = settings.days or max(len(inflows.people), SHORTEST_DEFAULT)
    _check_size(network, days, settings.runs)
    first, last = inflows.first_day, inflows.first_day + timedelta(days - 1)

    outcomes = [
        run_ensemble(
            network,
            own,
            inflows,
            days,
            settings,
            with_flows or compared,
            session.feedback.part(start, end),
        )
        for own, start, end in (
            [(scenario, 0.1, 0.55), (usual, 0.55, 1)] if compared else [(scenario, 0.1, 1)]
        )
    ]
    notes = [_closures_in_words("Scenario", scenario, first, last)]
    notes += [_closures_in_words("Baseline", usual, first, last)] * compared
    if late := inflows.people[days:].sum():
        session.feedback.warn(f"{late:,.0f} people of the inflows come after the last day, {last}.")
    about = About(
        Kind.SIMULATION,
        "Simulated movement",
        (network.places.source, *account.sources, *scenario.sources, *usual.sources),
        settings.describe(),
        f"The mean of {counted(settings.runs, 'run')}, after Havas et al. (2021). {CAVEAT}",
        (first, last),
        notes=tuple(notes),
        verdict=_filling_in_words(network, scenario, outcomes[0], first),
    )
    entered = f"{inflows.people[:days].sum():,.0f} people enter. Simulated: {span(first, last)}."
    if network.earlier and first <= max(network.earlier):
        entered += f" Up to {max(network.earlier)}, the weights are the columns weight_until."
    for line in filter(None, [entered, *notes, about.verdict]):
        session.feedback.info(line)
    baseline = outcomes[1] if compared else None
    return Simulation(session, network, scenario, outcomes[0], baseline, first, account, about)


def _placed(session: Session, network: Network, source: Source) -> Network:
    """For a network that was typed, or saved without its lines."""
    regions, places = read_places(session, source), network.places
    directory = Directory(session, regions, places.codes)
    numbers = np.array([directory.find(code) for code in places.codes])
    is_found, points = numbers >= 0, places.shapes.copy()
    points[is_found] = shapely.points(regions.centres(numbers[is_found]))
    if lost := list(compress(places.codes, ~shapely.is_geometry(points))):
        session.feedback.warn(
            f"Not on the map, as no single place of {regions.source} fits: {listed(lost)}."
        )
    names = [
        regions.names[number] if number >= 0 and name == code else name
        for number, code, name in zip(numbers.tolist(), places.codes, places.names, strict=True)
    ]
    return replace(network, places=replace(places, shapes=points, names=names))


def _check_size(network: Network, days: int, runs: int) -> None:
    edges, places = len(network.origin), len(network.places)
    if runs * edges > MOST_WEIGHTS or days * places > MOST_ROWS:
        raise CrossingsError(
            f"{runs:,} runs of {days:,} days on {edges:,} edges are too many.",
            f"Use at most {MOST_WEIGHTS // edges:,} RUNS and {MOST_ROWS // places:,} DAYS.",
        )


def _closures_in_words(name: str, scenario: Scenario, first: date, last: date) -> str:
    in_force = [
        each.words for each in scenario.closures if each.start <= last and each.end >= first
    ]
    more = f"; and {len(in_force) - 4:,} more" * (len(in_force) > 4)
    return f"{name}: {'; '.join(in_force[:4]) or 'nothing is closed on these days'}{more}."


def _filling_in_words(network: Network, scenario: Scenario, outcome: Outcome, first: date) -> str:
    camps = np.flatnonzero(np.isfinite(scenario.capacities))
    days = sorted(zip(filling_days(outcome.full_on)[0], camps.tolist(), strict=True))
    full = [
        (network.places.names[camp], first + timedelta(day))
        for day, camp in days
        if np.isfinite(day)
    ]
    if not full:
        return "No camp fills in most runs." * bool(len(camps))
    return f"Full in most runs: {listed([f'{name} on {span(day, day)}' for name, day in full], 4)}."
