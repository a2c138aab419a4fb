"""The counts of the displaced as results, through the gate."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from .. import arrays
from ..about import About, Kind
from ..arrays import Flags, Floats, Integers
from ..flows.lines import flow_lines
from ..gate import FEW, gate, status_sql, total
from ..geometry import wkb_from
from ..periods import date_sql, day_of, span
from ..readers.calls.places import Spots
from ..readers.world import CREDIT
from ..results import GEOMETRY, Result
from ..session import Session
from .counting import Displaced, Estimate
from .event import Event

OUTLINE_DETAIL = 2_000  # an outline is repeated for each day, so it keeps this share of the map


def published(estimate: Estimate, has_data: Flags | bool = True) -> Floats:
    return np.where(has_data, gate(estimate.expected, estimate.people), np.nan)


def by_region(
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


def fled(
    session: Session, spots: Spots, event: Event, found: Displaced, about: About, displaced: int
) -> Result:
    """Only the published ones: the number of suppressed flows could narrow down their sizes."""
    used = spots.regions_used
    counts = published(found.flows)
    counts[np.arange(len(found.homes)), found.homes] = 0  # out of a drawn area, within a region
    home, host = np.nonzero(counts > 0)
    columns = {
        "origin": used[found.homes[home]],
        "destination": used[host],
        "people": counts[home, host],
    }
    session.store("moved", columns)
    session.run(f"""CREATE TABLE fled AS SELECT *, {date_sql(str(event.day))} AS start,
        {date_sql(str(event.last_day + 1))} AS "end" FROM moved""")
    title = f"Where the displaced were on {span(day_of(event.last_day), day_of(event.last_day))}"
    unshown = max(displaced + about.unshown - total(counts), 0)
    if unshown > total(counts):
        session.feedback.warn(f"FLOWS leaves out most of the displaced, who are in flows of {FEW}.")
    about = replace(about, kind=Kind.FLOWS, title=title, unshown=unshown)
    return flow_lines(session, "fled", spots.regions, about)
