"""Displacement after an event, as tables that may be shared."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import partial
from typing import Any

import numpy as np
import shapely

from .. import arrays
from ..about import About, Kind
from ..arrays import Flags, Floats, Integers
from ..errors import CrossingsError
from ..feedback import listed
from ..flows.lines import flow_lines
from ..gate import FEW, RULE, gate, is_mostly_suppressed, pooled, status_sql, total
from ..geometry import wkb_from
from ..periods import date_sql, day_of, number_of, span
from ..readers.calls.places import Spots
from ..readers.calls.reader import Inputs, read_sightings
from ..readers.calls.sightings import Sightings
from ..readers.raw import Source
from ..readers.world import CREDIT
from ..results import GEOMETRY, Result
from ..session import Session
from ..settings.traces import DisplacementSettings
from .activity import Activity
from .affected import affected_spots, drawn_area
from .coarser import MOST_SUPPRESSED, NOTHING_HELPS, coarser_regions
from .displaced import Displaced, Estimate, count_displaced, survey
from .quality import Quality
from .residents import Event
from .turnover import REMEDY, describe_change

FEWEST_BASELINE_DAYS, ADVISED_BASELINE_DAYS = 7, 14
MOST_DAYS_AFTER = 730
NOISE = 0.02  # of the residents; so many can seem displaced, a few in each region, by chance
OUTLINE_DETAIL = 2_000  # an outline is repeated for each day, so it keeps this share of the map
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
    event = _event(sightings, settings.event_date, settings, session, drawn)
    activity, others = survey(sightings, event, feedback.part(0.55, 0.75))
    quality = Quality(session, sightings, activity)
    event = _with_data(event, activity, session)
    found = count_displaced(sightings, event, activity, others, feedback.part(0.75, 1))

    has_data = ~activity.is_missing[event.day - activity.first_day :][: len(found.staying.expected)]
    figures = {
        name: _published(estimate, has_data[:, None])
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
        _by_region(session, spots, event, figures, has_data, about),
        partial(_flows, session, spots, event, found.flows, about, totals["displaced"]),
        totals,
        quality,
    )


def _event(
    sightings: Sightings, day: date, settings: DisplacementSettings, session: Session, drawn: Any
) -> Event:
    first, last, number = sightings.first_day, sightings.last_day, number_of(day)
    if not first + FEWEST_BASELINE_DAYS <= number <= last:
        raise CrossingsError(
            f"EVENT_DATE is {day}, and the records run from {day_of(first)} to {day_of(last)}.",
            f"They must include that day and at least {FEWEST_BASELINE_DAYS} days before it.",
        )
    if last >= number + MOST_DAYS_AFTER:
        session.feedback.warn(f"Only the first {MOST_DAYS_AFTER} days from the event are followed.")
    return Event(
        max(first, number - settings.baseline_days),
        number,
        min(last, number + MOST_DAYS_AFTER - 1),
        affected_spots(session, sightings.spots, drawn, settings.affected),
        settings.tower_reach_km,
    )


def _with_data(event: Event, activity: Activity, session: Session) -> Event:
    """Ends the event on the last day that has records, and checks that there is a baseline."""
    days = np.flatnonzero(~activity.is_missing) + activity.first_day
    before = int(((days >= event.first_day) & (days < event.day)).sum())
    after = days[(days >= event.day) & (days <= event.last_day)]
    if before < FEWEST_BASELINE_DAYS or not len(after):
        raise CrossingsError(
            f"The baseline has {before} days with records, and there are {len(after)} from "
            "EVENT_DATE on.",
            f"At least {FEWEST_BASELINE_DAYS} and 1 are needed. Add files, or raise BASELINE_DAYS.",
        )
    for day in activity.id_changes:
        if event.first_day < day <= after[-1]:
            shorter = f" Or lower BASELINE_DAYS to {event.day - day}."
            raise CrossingsError(
                describe_change(day), REMEDY + shorter * (event.day - day >= FEWEST_BASELINE_DAYS)
            )
    if before < ADVISED_BASELINE_DAYS:
        session.feedback.warn(f"A baseline of {before} days shows normal movement only roughly.")
    return replace(event, last_day=int(after[-1]))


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


def _published(estimate: Estimate, has_data: Flags | bool = True) -> Floats:
    return np.where(has_data, gate(estimate.expected, estimate.people), np.nan)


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


def _by_region(
    session: Session,
    spots: Spots,
    event: Event,
    figures: dict[str, Floats],
    has_data: Flags,
    about: About,
) -> Result:
    regions, used = spots.regions, spots.regions_used
    shown = np.r_[used, _without_records(spots)]
    columns: dict[str, Any] = {
        "region": arrays.texts([regions.codes[number] for number in shown]),
        "name": arrays.texts([regions.names[number] for number in shown]),
        "affected": np.isin(shown, spots.region[event.is_affected]).astype(np.int32),
    }
    if regions.is_mapped:
        west, south, east, north = shapely.total_bounds(regions.shapes[shown])
        tolerance = min(max(east - west, north - south), 20) / OUTLINE_DETAIL
        columns[GEOMETRY] = wkb_from(
            shapely.simplify(regions.shapes[shown], tolerance), "MultiPolygon"
        )
    session.store("hosts", columns)
    day, host = np.indices((len(has_data), len(shown)))
    blank = (0, 0), (0, len(shown) - len(used))
    session.store(
        "hosted",
        {
            "day": event.day + day.ravel(),
            "host": host.ravel(),
            "has_data": (has_data[day] & (host < len(used))).ravel().view(np.int8),
            **{n: np.pad(t, blank, constant_values=np.nan).ravel() for n, t in figures.items()},
        },
    )
    query = f"""
        SELECT region, name, {date_sql("day")} AS date,
            {", ".join(f"{n}::BIGINT AS {n}" for n in figures)},
            {status_sql("displaced", "has_data")}, hosts.* EXCLUDE (region, name)
        FROM hosted JOIN hosts ON host = hosts.rowid ORDER BY day, region"""
    largest = float(np.nan_to_num(figures["displaced"]).max())
    return Result(replace(about, largest=largest), query, geometry_type="MultiPolygon")


def _without_records(spots: Spots) -> Integers:
    """The regions among the others that have no records, which a map must tell from calm ones."""
    shapes, used = spots.regions.shapes, spots.regions_used
    mapped = used[shapely.is_geometry(shapes[used])]
    if not len(mapped) or spots.regions.source == CREDIT:
        return used[:0]
    tree = shapely.STRtree(shapes)
    near = tree.query(shapely.box(*shapely.total_bounds(shapes[mapped])))
    _, around = tree.query(shapely.points(spots.regions.centres(mapped)), "within")
    return np.setdiff1d(near, np.r_[used, around])


def _flows(
    session: Session, spots: Spots, event: Event, estimate: Estimate, about: About, displaced: int
) -> Result:
    """Only the published ones: the number of suppressed flows could narrow down their sizes."""
    published, used = _published(estimate), spots.regions_used
    np.fill_diagonal(published, 0)
    home, host = np.nonzero(published > 0)
    columns = {"origin": used[home], "destination": used[host], "people": published[home, host]}
    session.store("moved", columns)
    session.run(f"""CREATE TABLE fled AS SELECT *, {date_sql(str(event.day))} AS start,
        {date_sql(str(event.last_day + 1))} AS "end" FROM moved""")
    title = f"Where the displaced were on {span(day_of(event.last_day), day_of(event.last_day))}"
    unshown = max(displaced + about.unshown - total(published), 0)
    if unshown > total(published):
        session.feedback.warn(f"FLOWS leaves out most of the displaced, who are in flows of {FEW}.")
    about = replace(about, kind=Kind.FLOWS, title=title, unshown=unshown)
    return flow_lines(session, "fled", spots.regions, about)
