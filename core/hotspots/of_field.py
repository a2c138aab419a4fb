"""Hot spots of a numeric field, on the table's own points or polygons."""

from __future__ import annotations

import numpy as np
import shapely

from ..about import About, Kind
from ..crs import WGS84, km_per_unit, project
from ..errors import CrossingsError
from ..feedback import counted
from ..geometry import Shapes, geometry_type, unit_vectors, wkb_from
from ..readers.features import only_table, read_features, settle_numbers
from ..readers.headers import Vocabulary, simplified
from ..readers.plain_posts import LATITUDES, LONGITUDES
from ..readers.raw import RawTable, Reason, Source
from ..readers.scan import Account, Cells
from ..readers.sources import open_tables
from ..results import GEOMETRY, Result
from ..session import Session
from ..settings.hotspots import HotspotSettings, Method
from ..sql import identifier
from . import neighbours
from .getis_ord import as_published, corrected

_VOCABULARY = Vocabulary({"x": f"{LONGITUDES} x easting", "y": f"{LATITUDES} y northing"})
_WRITTEN = ("value", "gi_z", "gi_p", "gi_bin", "expected", "baseline", GEOMETRY)


def hotspots_of_field(
    session: Session, source: Source, settings: HotspotSettings
) -> tuple[Result, Account]:
    """Where places recur, a column `start` splits them into periods. Attributes are kept."""
    field = settings.field
    tables = open_tables(session, source, _VOCABULARY.including({"value": field}))
    table = only_table(tables, lambda each: each.find(field) in each.columns)
    axes = _check_columns(table, field)
    kept = [name for name in table.columns if name.lower() not in _WRITTEN]
    cells = Cells(table)
    start = cells("start") if table.find("start") in table.columns else "NULL::VARCHAR"
    roles = {
        "value": cells(field),
        "period": start,
        "x": f"longitude({cells.typed(axes.get('x', ''))})",
        "y": f"latitude({cells.typed(axes.get('y', ''))})",
        **{f"kept{n}": cells.typed(name) for n, name in enumerate(kept)},
    }
    placed = "isfinite(x + y)" if table.crs is None else f"{GEOMETRY} IS NOT NULL"
    reject = f"CASE WHEN ({placed}) IS NOT TRUE THEN {Reason.NO_POSITION.sql} END"
    found = read_features(session, "features", cells, roles, reject)
    settle_numbers(found.scan, "value")
    account = found.scan.account()
    session.run("DELETE FROM features WHERE problem IS NOT NULL")

    (has_periods,) = session.row(
        f"SELECT 3 * count(DISTINCT hash(x, y, {GEOMETRY})) <= 2 * count(*) FROM features"
    )
    if not has_periods:  # or a briefing would take it for periods
        kept = [f"{name}_" if name.lower() == "start" else name for name in kept]
    rows = session.arrays(f"""
        SELECT value, coalesce(x, 0) AS x, coalesce(y, 0) AS y,
            hash(CASE WHEN {has_periods} THEN period END) AS period
        FROM features""")
    if table.crs is None:
        shapes = shapely.points(rows["x"], rows["y"])
        crs = "" if simplified(axes["x"]) in ("x", "easting") else WGS84
    else:
        shapes, crs = found.shapes(session), table.crs
    if not crs:
        session.feedback.warn(f"{table.name} has no CRS, so its coordinates are taken as metres.")
    if shapely.is_empty(shapes).any() or shapely.is_missing(shapes).any():
        raise CrossingsError(
            f"{table.name} has empty or curved geometries.",
            'Run "Remove null geometries" or "Segmentize" on it first.',
        )
    score = as_published if settings.method is Method.PAPER else corrected
    scores = {name: np.zeros(len(shapes)) for name in ("gi_z", "gi_p", "gi_bin")}
    periods = np.unique(rows["period"])
    for done, period in enumerate(periods):
        session.feedback.progress(0.1 + 0.9 * done / len(periods))
        members = np.flatnonzero(rows["period"] == period)
        near, rule = _neighbours(shapes[members], crs, settings.distance_band_km)
        for name, values in score(rows["value"][members], near).items():
            scores[name][members] = values
    layer_type = geometry_type(shapes)
    session.store("scores", scores | {GEOMETRY: wkb_from(shapes, layer_type)})

    attributes = "".join(f"kept{n} AS {identifier(name)}, " for n, name in enumerate(kept))
    how = (
        "" if settings.method is Method.PAPER else " Confidence is corrected for false discoveries."
    )
    about = About(
        Kind.HOTSPOTS,
        f"Hot spots of {field}",
        account.sources,
        tuple(each for each in settings.describe() if each.startswith(("FIELD", "METHOD", "DIST"))),
        f"Getis-Ord Gi* on {field}. Each feature is judged with {rule}.{how}",
    )
    hot, cold = (int((sign * scores["gi_bin"] > 0).sum()) for sign in (1, -1))
    session.feedback.info(
        f"{about.method} {hot:,} are hot and {cold:,} cold, in {counted(len(periods), 'period')}."
    )
    query = f"""SELECT {attributes} value, gi_z, gi_p, gi_bin::INTEGER AS gi_bin, scores.{GEOMETRY}
        FROM features POSITIONAL JOIN scores"""
    return Result(about, query, crs, layer_type), account


def _check_columns(table: RawTable, field: str) -> dict[str, str]:
    if table.find(field) not in table.columns:
        raise CrossingsError(
            f'{table.name} has no field "{field}".',
            f"Choose one of: {', '.join(table.columns[:40])}.",
        )
    axes = _VOCABULARY.recognise(table.columns)
    if table.crs is None and len(axes) < 2:
        raise CrossingsError(
            f"{table.name} has no geometry and no columns of coordinates.",
            "Name them lon and lat, or join the table to a layer of points or polygons.",
        )
    return axes


def _neighbours(shapes: Shapes, crs: str, band_km: float) -> tuple[neighbours.Neighbours, str]:
    if not band_km and (shapely.get_dimensions(shapes) == 2).all():
        return neighbours.touching(shapely.make_valid(shapes)), "those that touch it"
    points = shapely.get_coordinates(shapely.centroid(shapes))
    rule = f"those within {band_km:g} km" if band_km else "its nearest neighbours"
    if unit_km := km_per_unit(crs, points) if crs else 1e-3:
        points = points * unit_km
        return neighbours.within(points, band_km) if band_km else neighbours.nearest(points), rule
    lon, lat = project(points[:, 0], points[:, 1], crs, WGS84)
    if not (np.abs(lat) <= 90).all():
        raise CrossingsError(
            "Some latitudes are beyond 90°: they are swapped with the longitudes, or not degrees.",
            "Correct the column names, or the layer's CRS.",
        )
    if band_km:
        return neighbours.within_on_earth(lon, lat, band_km), rule
    return neighbours.nearest(unit_vectors(lon, lat)), rule
