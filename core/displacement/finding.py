"""Displacement after an event, from the records to what may be shared."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from ..about import About, Kind
from ..arrays import Floats
from ..errors import CrossingsError
from ..feedback import listed
from ..gate import FEW, RULE, gate, is_mostly_suppressed, pooled, total
from ..periods import day_of, span
from ..readers.calls.places import Spots
from ..readers.calls.reader import Inputs, read_sightings
from ..readers.calls.sightings import Sightings
from ..readers.raw import Source
from ..results import Result
from ..session import Session
from ..settings.traces import DisplacementSettings
from ..traces.activity import Activity
from ..traces.coarser import MOST_SUPPRESSED, NOTHING_HELPS, coarser_regions
from ..traces.quality import Quality
from .affected import drawn_area
from .counting import Displaced, count_displaced, survey
from .event import Event, choose_event, with_data
from .tables import by_region, fled, published

NOISE = 0.02  # of the residents; so many can seem displaced, a few in each region, by chance
UNCOUNTED = (
    "Subscribers are not people: children, the old, the poorest and women are under-counted."
)


@dataclass(frozen=True)
class Displacement:
    by_region: Result
    flows: Callable[[], Result]
    totals: dict[str, int]  # on the last day, by the name of the column
    quality: Quality


def find_displacement(
    session: Session, inputs: Inputs, area: Source | None, settings: DisplacementSettings
) -> Displacement:
    feedback = session.feedback
    if settings.event_date is None:
        raise CrossingsError(
            "EVENT_DATE is not given.", "Give the day of the event, as YYYY-MM-DD."
        )
    if settings.people_per_subscriber and settings.affected_population:
        raise CrossingsError(
            "PEOPLE_PER_SUBSCRIBER and AFFECTED_POPULATION are both given.", "Give one of them."
        )
    drawn = drawn_area(session, area, settings)
    sightings = read_sightings(session, inputs, settings, feedback.part(0, 0.55))
    spots = sightings.spots
    event = choose_event(sightings, settings.event_date, settings, session, drawn)
    activity, others = survey(sightings, event, feedback.part(0.55, 0.75))
    quality = Quality(session, sightings, activity)
    event = with_data(event, activity, session)
    found = count_displaced(sightings, event, activity, others, feedback.part(0.75, 1))

    has_data = ~activity.is_missing[event.day - activity.first_day :][: len(found.staying.expected)]
    figures = {
        name: published(estimate, has_data[:, None])
        for name, estimate in (
            ("displaced", found.staying),
            ("newly_displaced", found.arriving),
            ("returned", found.returned),
        )
    }
    totals = {name: total(table[-1]) for name, table in figures.items()}
    residents = total(gate(found.residents))
    factor = settings.people_per_subscriber or settings.affected_population / residents
    if factor:  # from the published counts, so that it shows no more than they do
        figures["estimated_people"] = np.round(figures["displaced"] * factor, -1)
        totals["estimated_people"] = total(figures["estimated_people"][-1])
    scattered = pooled(found.staying.expected[-1], figures["displaced"][-1])
    totals["scattered"] = scattered if scattered > NOISE * residents else 0
    about = _about(sightings, event, settings, quality, residents, factor)
    dark = _dark_hosts(spots, activity, event, figures["displaced"][-1], session)
    about = replace(about, notes=(*dark, *about.notes), unshown=totals["scattered"])
    _log(session, about, totals, found, spots)
    return Displacement(
        by_region(session, spots, event, figures, has_data, about),
        partial(fled, session, spots, event, found, about, totals["displaced"]),
        totals,
        quality,
    )


def _dark_hosts(
    spots: Spots, activity: Activity, event: Event, hosted: Floats, session: Session
) -> list[str]:
    """A note on the host regions in which some of the displaced cannot be seen."""
    silent = np.flatnonzero(activity.is_silent[:, event.last_day - activity.first_day])
    hosts = spots.regions_used[np.argsort(-np.nan_to_num(hosted))][: (hosted > 0).sum()]
    dark = hosts[np.isin(hosts, spots.region[np.isin(spots.tower, silent)])]
    if not len(dark):
        return []
    names = listed([spots.regions.names[number] for number in dark], 4)
    session.feedback.warn(note := f"Counts may be too low where towers are silent: {names}.")
    return [note]


def _about(
    sightings: Sightings,
    event: Event,
    settings: DisplacementSettings,
    quality: Quality,
    residents: int,
    factor: float,
) -> About:
    unit, baseline = sightings.unit, span(day_of(event.first_day), day_of(event.day - 1))
    method = (
        f"Of the {residents:,} {unit} who lived in the affected area from {baseline}, those who "
        "now stay elsewhere, beyond the trips that were normal then. A silent tower or a missing "
        f"day does not count as leaving. {RULE} Totals leave out the suppressed groups."
    )
    scaling = f"Estimates of people take {factor:.3g} for each of the {unit}."
    notes = [*quality.faults, UNCOUNTED * (unit == "subscribers"), scaling * bool(factor)]
    return About(
        Kind.DISPLACEMENT,
        f"Displacement since {span(day_of(event.day), day_of(event.day))}",
        sightings.sources,
        settings.describe(),
        method,
        (day_of(event.day), day_of(event.last_day)),
        notes=tuple(filter(None, notes)),
        unit=unit,
    )


def _log(
    session: Session, about: About, totals: dict[str, int], found: Displaced, spots: Spots
) -> None:
    displaced, new, back = (
        f"{totals[name]:,}" if totals[name] else "too few to show"
        for name in ("displaced", "newly_displaced", "returned")
    )
    session.feedback.info(
        f"Displaced {about.unit} on the last day: {displaced}. New on that day: {new}. Returned so "
        f"far: {back}. These are sums of the published figures."
    )
    if about.unshown:
        session.feedback.warn(f"About {about.unshown:,.0f} more are in regions that host {FEW}.")
    staying, used = found.staying.expected[-1], spots.regions_used
    if is_mostly_suppressed(staying) and staying.sum() > NOISE * found.residents:
        helpful = (
            f"Most could be shown with {level}."
            for level, merged in coarser_regions(spots.regions.codes, used)
            if not is_mostly_suppressed(np.bincount(merged[used], staying))
        )
        session.feedback.warn(f"{MOST_SUPPRESSED} {next(helpful, NOTHING_HELPS)}")
    if not spots.regions.is_mapped:
        session.feedback.info("The result is a table. Give REGIONS to get a map.")
