"""Which towers and positions an event affected, from the regions or area that the user gives."""

from __future__ import annotations

import re

import numpy as np
import shapely

from ..arrays import Flags
from ..errors import CrossingsError
from ..feedback import listed
from ..geometry import Shapes
from ..locating import Locator
from ..readers.calls.places import Spots
from ..readers.raw import Source
from ..readers.regions import read_regions
from ..regions import Directory
from ..session import Session
from ..settings.traces import EventSettings


def drawn_area(session: Session, area: Source | None, settings: EventSettings) -> Shapes:
    """The polygons, if any. Call this first: without any area there is no need to read records."""
    shapes = [*read_regions(session, area).shapes] if area else []
    if settings.affected_extent:
        shapes.append(shapely.box(*settings.affected_extent))
    if not shapes and not settings.affected.strip(" ,;"):
        raise CrossingsError(
            "No affected area is given.",
            "Name its regions in AFFECTED, or draw it as AFFECTED_EXTENT or AFFECTED_AREA.",
        )
    return np.array(shapes, object)


def affected_spots(session: Session, spots: Spots, drawn: Shapes, named: str) -> Flags:
    is_affected = np.isin(spots.region, _regions_named(session, spots, named))
    if len(drawn):
        lon, lat = spots.lon.copy(), spots.lat.copy()
        vague = np.isnan(lon) & (spots.region >= 0)
        lon[vague], lat[vague] = spots.regions.centres(spots.region[vague]).T
        if np.isnan(lon[spots.region >= 0]).all():
            raise CrossingsError(
                "The records have regions but no positions, so a drawn area cannot be used.",
                "Give REGIONS, or name the regions in AFFECTED.",
            )
        is_affected |= (Locator(drawn).locate(lon, lat) >= 0) & (spots.region >= 0)
    if not is_affected.any():
        raise CrossingsError(
            "No record lies in the affected area.",
            f"Check it against the regions that have records: {_with_records(spots)}.",
        )
    return is_affected


def _regions_named(session: Session, spots: Spots, text: str) -> list[int]:
    regions, used = spots.regions, spots.regions_used
    names = [name.strip() for name in re.split("[,;،\n]", text) if name.strip()]
    if not names:
        return []
    directory, found = Directory(session, regions, names), []
    for name in names:
        fitting = directory.candidates(name)
        fitting = [number for number in fitting if number in used] or fitting
        if len(fitting) > 1:
            raise CrossingsError(
                f'AFFECTED has "{name}", which fits several regions: {directory.suggest(name)}.',
                "Give its code.",
            )
        if not (members := fitting or directory.children(name)):
            close = directory.suggest_parent(name) or directory.suggest(name)
            raise CrossingsError(
                f'AFFECTED has "{name}", which is not a region.',
                f"Did you mean {close}?" if close else f"Choose from {_with_records(spots)}.",
            )
        if fitting and fitting[0] not in used:  # a larger region of the same layer, as in NUTS
            inside = shapely.contains_xy(regions.shapes[fitting[0]], *regions.centres(used).T)
            members = used[inside].tolist()
        if not np.isin(members, used).any():
            session.feedback.warn(f'No record lies in "{name}", so its residents are not counted.')
        found += members
    return found


def _with_records(spots: Spots) -> str:
    return listed(sorted(spots.regions.codes[number] for number in spots.regions_used), 20)
