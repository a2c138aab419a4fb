"""Any polygon layer as the standard table of regions."""

from __future__ import annotations

from dataclasses import dataclass

import shapely

from ..crs import WGS84
from ..errors import CrossingsError
from ..geometry import Shapes, reproject, wkb_from
from ..session import Session
from ..tables import REGIONS
from .features import only_table, read_features
from .headers import Vocabulary
from .raw import Reason, Source
from .scan import Cells
from .sources import open_tables

_LEVELS = range(5, -1, -1)
_CODES = (
    "nuts_id",
    *(f"adm{n}_pcode admin{n}pcode" for n in _LEVELS),
    "pcode code region_code region geoid iso_3166_2 iso_a2 id",
)
_NAMES = (
    "name_latn nuts_name",
    *(f"adm{n}_en adm{n}_name admin{n}name_en admin{n}name adm{n}_fr adm{n}_es" for n in _LEVELS),
    "name name_en nom nombre",
)
VOCABULARY = Vocabulary(
    {"code": " ".join(_CODES), "name": " ".join(_NAMES), "population": "population pop pop_total"}
)


@dataclass(frozen=True)
class Regions:
    """Valid shapes in degrees, in the order of the session's table `regions`."""

    source: str
    shapes: Shapes


def read_regions(session: Session, source: Source) -> Regions:
    table = only_table(open_tables(session, source, VOCABULARY), lambda each: each.crs is not None)
    cells, columns = Cells(table), VOCABULARY.recognise(table.columns)
    roles = {role: cells(columns.get(role, "")) for role in VOCABULARY.spellings}
    roles["population"] = f"decimal_number({roles['population']})"
    no_shape = f"CASE WHEN geometry IS NULL THEN {Reason.NO_POSITION.sql} END"
    found = read_features(session, "outlines", cells, roles, no_shape)
    shapes = found.shapes(session)
    if not len(shapes) or (shapely.get_dimensions(shapes) < 2).any():
        raise CrossingsError(
            f"{table.name} is not a layer of polygons.", "Choose boundaries, such as districts."
        )
    found.scan.account()
    shapes = reproject(shapes, found.crs, WGS84)
    if not abs(shapely.total_bounds(shapes)[[1, 3]]).max() <= 90.001:
        raise CrossingsError(
            f"The coordinates of {table.name} do not fit its CRS.", "Set the layer's CRS in QGIS."
        )
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.buffer(shapely.make_valid(shapes[broken]), 0)  # polygons only
    session.store("repaired", {"geometry": wkb_from(shapes, "MultiPolygon")})
    # Where the codes do not tell the regions apart, their numbers must.
    rows = """(
        SELECT name, population, repaired.geometry, CASE
            WHEN (SELECT count(DISTINCT code) = count(*) FROM outlines WHERE problem IS NULL)
            THEN code ELSE (repaired.rowid + 1)::VARCHAR END AS code
        FROM (FROM outlines WHERE problem IS NULL) POSITIONAL JOIN repaired
        ORDER BY repaired.rowid)"""
    session.run(f"CREATE OR REPLACE TABLE regions AS {REGIONS.select(rows, REGIONS.columns)}")
    return Regions(table.name, shapes)
