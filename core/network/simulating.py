"""A simulation from start to finish."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date, timedelta
from itertools import compress

import numpy as np
import shapely

from ..about import About, Kind
from ..errors import CrossingsError
from ..feedback import counted, listed
from ..periods import span
from ..readers.raw import Source
from ..readers.sites import read_places
from ..regions import Directory
from ..session import Session
from ..settings.networks import SimulateSettings
from .edge_reading import read_network
from .ensemble import Outcome, run_ensemble
from .graph import Network
from .inflows import read_inflows
from .scenario import Scenario, read_scenario
from .simulation import Simulation, filling_days

SHORTEST_DEFAULT = 30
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
    is_compared = compared or inputs.baseline_closures is not None
    usual = (
        read_scenario(session, network, inputs.baseline_closures, settings) if is_compared else None
    )
    days = settings.days or max(len(inflows.people), SHORTEST_DEFAULT)
    _check_size(network, days, settings.runs)
    first, last = inflows.first_day, inflows.first_day + timedelta(days - 1)

    def run(own: Scenario, start: float, end: float) -> Outcome:
        part = session.feedback.part(start, end)
        return run_ensemble(network, own, inflows, days, settings, with_flows or is_compared, part)

    outcome, baseline = run(scenario, 0.1, 0.55 if usual else 1), None
    notes = [_closures_in_words("Scenario", scenario, first, last)]
    sources = [network.places.source, *account.sources, *scenario.sources]
    if usual:
        baseline = run(usual, 0.55, 1)
        notes.append(_closures_in_words("Baseline", usual, first, last))
        sources += usual.sources
    if late := inflows.people[days:].sum():
        session.feedback.warn(f"{late:,.0f} people of the inflows come after the last day, {last}.")
    about = About(
        Kind.SIMULATION,
        "Simulated movement",
        tuple(sources),
        settings.describe(),
        f"The mean of {counted(settings.runs, 'run')}, after Havas et al. (2021). {CAVEAT}",
        (first, last),
        notes=tuple(notes),
        verdict=_filling_in_words(network, scenario, outcome, first),
    )
    entered = f"{inflows.people[:days].sum():,.0f} people enter. Simulated: {span(first, last)}."
    if network.earlier and first <= max(network.earlier):
        entered += f" Up to {max(network.earlier)}, the weights are the columns weight_until."
    for line in filter(None, [entered, *notes, about.verdict]):
        session.feedback.info(line)
    return Simulation(session, network, scenario, outcome, baseline, first, account, about)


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
    in_force = [each.words for each in scenario.in_force(first, last)]
    more = f"; and {len(in_force) - 4:,} more" * (len(in_force) > 4)
    return f"{name}: {'; '.join(in_force[:4]) or 'nothing is closed on these days'}{more}."


def _filling_in_words(network: Network, scenario: Scenario, outcome: Outcome, first: date) -> str:
    camps = scenario.camps
    days = sorted(zip(filling_days(outcome.full_on)[0], camps.tolist(), strict=True))
    full = [
        (network.places.names[camp], first + timedelta(day))
        for day, camp in days
        if np.isfinite(day)
    ]
    if not full:
        return "No camp fills in most runs." * bool(len(camps))
    return f"Full in most runs: {listed([f'{name} on {span(day, day)}' for name, day in full], 4)}."
