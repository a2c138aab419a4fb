"""From a table of flows to one figure for each pair of regions and period."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import timedelta

import numpy as np
import shapely

from ..about import About, Kind
from ..crs import WGS84
from ..errors import CrossingsError
from ..geometry import reproject, shapes_from
from ..periods import bounds_of_sql, span
from ..readers import world
from ..readers.flow_columns import SIDES
from ..readers.flows import FlowRows, read_flow_rows
from ..readers.raw import Reason, Source
from ..readers.regions import read_regions
from ..readers.scan import Account
from ..regions import Regions
from ..results import GEOMETRY, Result
from ..session import Session
from ..settings.flows import FlowSettings, Grouping
from ..tables import FLOWS
from .matching import match_ends, tell_unmatched, unmatched_table


@dataclass(frozen=True)
class Flows:
    """The session's table `flows` has the numbers of the regions. Suppressed `people` are null."""

    regions: Regions
    about: About
    account: Account
    unmatched: Result


def sum_flows(
    session: Session,
    source: Source,
    polygons: Source | None,
    settings: FlowSettings,
    period: Grouping,
    *,
    for_map: bool,
    within: bool = False,
) -> Flows:
    """A map leaves out the names that match no region, and a chart keeps them."""
    regions = read_regions(session, polygons) if polygons else None
    rows = read_flow_rows(session, source, settings)
    known = regions or _regions_of(session, rows, for_map)
    known, unmatched = match_ends(session, rows, known, settings.rename, keep_unmatched=not for_map)
    _reject(session, rows, settings, within)
    if unmatched and (for_map or regions):
        warning = tell_unmatched(session, unmatched, known.source)
        if not session.row("SELECT count_if(problem IS NULL) FROM flow_rows")[0]:
            raise CrossingsError(
                warning, "Give the REGIONS that the table's codes or names are of."
            )
    account = rows.features.scan.account()
    _sum(session, settings, period)
    about = _about(session, rows, settings, account)
    return Flows(known, about, account, unmatched_table(session, unmatched, about))


def _regions_of(session: Session, rows: FlowRows, for_map: bool) -> Regions:
    """Without polygons: those that a result of ours names or draws, or else the world's."""
    is_ours = all(list(rows.columns[side]) == [side, f"{side}_name"] for side in SIDES)
    if not is_ours or (for_map and rows.table.crs is None):
        if for_map:
            return world.countries(session) + world.provinces(session)
        codes = session.rows("SELECT DISTINCT origin[1] FROM flow_rows WHERE origin[1] IS NOT NULL")
        countries = world.countries(session) if session.world_map else Regions.unmapped([])
        is_of_countries = 2 * sum(code in countries.codes for (code,) in codes) > len(codes)
        return countries if is_of_countries else Regions.unmapped([])
    found = session.batches(f"""
        SELECT code, coalesce(min(name), code) AS name, arg_min(place, line) AS place,
            min(line) AS line
        FROM (SELECT unnest([origin[1], destination[1]]) AS code, unnest([0, -1]) AS place,
                unnest([origin[2], destination[2]]) AS name, {GEOMETRY} AS line FROM flow_rows)
        WHERE code IS NOT NULL GROUP BY code ORDER BY code""").read_all()
    places = np.array([place or 0 for place in found["place"].to_pylist()], int)
    points = shapely.get_point(shapes_from(found["line"]), places)
    return replace(
        Regions.unmapped(found["code"].to_pylist()),
        source=rows.table.name,
        names=found["name"].to_pylist(),
        shapes=reproject(points, rows.features.crs, WGS84),
    )


def _reject(session: Session, rows: FlowRows, settings: FlowSettings, within: bool) -> None:
    limits = [
        *[f"start < '{settings.start_date}'"] * bool(settings.start_date),
        *[f"start > '{settings.end_date}'"] * bool(settings.end_date),
    ]
    if limits and not rows.is_dated:
        raise CrossingsError(
            f"{rows.table.name} has no column of dates that Crossings recognises.",
            "Choose TIME_COLUMN, or leave START_DATE and END_DATE empty.",
        )
    session.run(f"""
        ALTER TABLE flow_rows ADD home INTEGER; ALTER TABLE flow_rows ADD host INTEGER;
        UPDATE flow_rows SET home = region FROM origins WHERE flow_rows.origin = origins.origin;
        UPDATE flow_rows SET host = region FROM destinations
            WHERE flow_rows.destination = destinations.destination;
        UPDATE flow_rows SET problem = CASE
            WHEN {" OR ".join(limits) or "false"} THEN {Reason.OTHER_DAYS.sql}
            WHEN least(home, host) = -2 THEN {Reason.NO_REGION.sql}
            WHEN least(home, host) = -1 THEN {Reason.UNKNOWN_REGION.sql}
            WHEN home = host AND NOT {within} THEN {Reason.SAME_REGION.sql} END
        WHERE problem IS NULL""")


def _sum(session: Session, settings: FlowSettings, period: Grouping) -> None:
    start, end = "start", '"end"'
    if period is Grouping.ALL:
        start, end = "min(start) OVER ()", 'max("end") OVER ()'
    elif period is not Grouping.AS_GIVEN:
        start, end = bounds_of_sql("start", period.name)
    flows = f"""
        SELECT origin, destination, start, "end",
            CASE WHEN sum(people) > 0 OR NOT bool_or(is_hidden) THEN sum(people) END AS people
        FROM (SELECT home AS origin, host AS destination, {start} AS start, {end} AS "end", people,
            is_hidden FROM flow_rows WHERE problem IS NULL) GROUP BY ALL"""
    if settings.net:
        flows = f"""
            SELECT * REPLACE (2 * people - sum(people) OVER (PARTITION BY
                least(origin, destination), greatest(origin, destination), start) AS people)
            FROM ({flows}) WHERE origin <> destination AND people IS NOT NULL"""
    rank = "row_number() OVER (PARTITION BY start ORDER BY people DESC, origin, destination)"
    session.run(f"""
        CREATE OR REPLACE TABLE flows AS
        SELECT {", ".join(f'"{name}"' for name in FLOWS.columns)} FROM ({flows})
        WHERE coalesce(people > 1e-9, true) QUALIFY {rank} <= {settings.top or 2**62}""")


def _about(session: Session, rows: FlowRows, settings: FlowSettings, account: Account) -> About:
    given = rows.table.about or About(Kind.FLOWS, "Flows of people", account.sources)
    first, end, *left_out = session.row(f"""
        SELECT min(start) FILTER (problem IS NULL), max("end") FILTER (problem IS NULL),
            sum(people) FILTER (problem = {Reason.SAME_REGION.sql}),
            sum(people) FILTER (problem IN ({Reason.UNKNOWN_REGION.sql}, {Reason.NO_REGION.sql}))
        FROM flow_rows""")
    reasons = (
        "who moved within a region",
        "whose origin or destination is unknown or matches no region",
    )
    when = f", from {span(first, end - timedelta(1))}" if first else ""
    notes = [
        f"Not drawn{when}: {people:,.0f} {given.unit} {reason}."
        for people, reason in zip(left_out, reasons, strict=True)
        if people
    ]
    for note in notes:
        session.feedback.warn(note)
    choices = [
        "Each flow is net of the one in the opposite direction." * settings.net,
        f"Only the {settings.top:,} largest flows are drawn." * bool(settings.top),
    ]
    return replace(
        given,
        kind=Kind.FLOWS,
        title=given.title + " (net)" * settings.net,
        settings=settings.describe(),
        method=" ".join(filter(None, [given.method, *choices])),
        days=first and (first, end - timedelta(1)),
        unshown=0 if settings.top or settings.net else given.unshown,
        notes=(*given.notes, *notes),
    )
