"""Flows as a result: named by their regions' codes, and drawn as arcs between them."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
import shapely

from .. import arrays
from ..about import About
from ..arrays import Floats, Integers
from ..gate import status_sql
from ..geometry import Shapes, wkb_from
from ..regions import Regions
from ..results import GEOMETRY, Result
from ..session import Session

BEND = 0.14  # of an arc's length, to the right, so that the two directions lie apart
ARC_POINTS = 17


def flow_lines(session: Session, flows: str, regions: Regions, about: About) -> Result:
    """`flows` is a table with `start`, `end`, `people`, and two numbers among the regions."""
    pairs = session.arrays(f"SELECT DISTINCT origin, destination FROM {flows}")
    ends: list[Integers] = [pairs[name].astype(int) for name in ("origin", "destination")]
    columns: dict[str, Any] = dict(pairs)
    for name, numbers in zip(("origin", "destination"), ends, strict=True):
        columns[f"{name}_code"] = arrays.texts([regions.codes[n] for n in numbers])
        columns[f"{name}_name"] = arrays.texts([regions.names[n] for n in numbers])
    drawn = ""
    if regions.is_mapped:
        used, places = np.unique(np.concatenate(ends), return_inverse=True)
        centres = regions.centres(used)[places]
        columns[GEOMETRY] = wkb_from(arcs(*np.split(centres, 2)), "LineString")
        drawn = f", {GEOMETRY}"
    session.store(f"{flows}_pairs", columns)
    (largest,) = session.row(f"SELECT coalesce(max(people), 0) FROM {flows}")
    (is_whole,) = session.row(f"SELECT coalesce(bool_and(people % 1 = 0), true) FROM {flows}")
    query = f"""
        SELECT origin_code AS origin, destination_code AS destination, start, "end",
            people::{"BIGINT" if is_whole else "DOUBLE"} AS people, {status_sql("people")},
            origin_name, destination_name{drawn}
        FROM {flows} JOIN {flows}_pairs USING (origin, destination)
        ORDER BY start, people DESC, origin_code, destination_code"""
    return Result(replace(about, largest=float(largest)), query, geometry_type="LineString")


def arcs(origins: Floats, destinations: Floats) -> Shapes:
    """The short way round, so an arc over the date line runs past 180°."""
    step = destinations - origins
    step[:, 0] = (step[:, 0] + 180) % 360 - 180
    stretch = np.cos(np.radians(origins[:, 1] + step[:, 1] / 2)).clip(0.2)
    right = np.column_stack([step[:, 1] / stretch, -step[:, 0] * stretch])
    along = np.linspace(0, 1, ARC_POINTS)[:, None]
    bulge = 4 * BEND * along * (1 - along)
    points = origins[:, None] + step[:, None] * along + right[:, None] * bulge
    points[..., 1] = points[..., 1].clip(-89.9, 89.9)
    is_placed = np.isfinite(points).all(axis=(1, 2))
    lines = np.full(len(points), None)
    lines[is_placed] = shapely.linestrings(points[is_placed])
    return lines
