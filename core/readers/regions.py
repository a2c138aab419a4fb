"""Any polygon layer as the standard table of regions."""

from __future__ import annotations

import re
from collections.abc import Sequence

import shapely

from ..arrays import Floats
from ..crs import WGS84
from ..errors import CrossingsError
from ..geometry import reproject, wkb_from
from ..regions import Regions
from ..session import Session
from ..tables import REGIONS
from .features import only_table, read_features, settle_numbers
from .headers import Vocabulary, simplified
from .raw import Reason, Source
from .scan import Cells, Scan
from .sources import open_tables

_LEVELS = range(5, -1, -1)
P_CODES = " ".join(f"adm{n}_pcode admin{n}pcode" for n in _LEVELS)
_CODES = (
    f"nuts_id {P_CODES} pcode code region_code region geoid iso_3166_2 iso_a2 id shape_id",
    *(f"gid_{n}" for n in _LEVELS),
)
_NAMES = (
    "name_latn nuts_name",
    *(f"adm{n}_en adm{n}_name admin{n}name_en admin{n}name adm{n}_fr adm{n}_es" for n in _LEVELS),
    "name name_en nom nombre shape_name",
    *(f"name_{n}" for n in _LEVELS),
    "region_name district province",
)
VOCABULARY = Vocabulary(
    {"code": " ".join(_CODES), "name": " ".join(_NAMES), "population": "population pop pop_total"}
)
_LABELS = re.compile(r"name|nom|code|iso|^adm|^gid|region|district|province")
MOST_LABELS = 60
OWN_LABEL_SHARE = 0.8  # a column with fewer distinct values names the regions' parents


def read_regions(session: Session, source: Source, fields: Sequence[str] = ()) -> Regions:
    """`fields` are numeric ones to keep, if they are there.

    Also makes the session's table `regions`, in the same order.
    """
    table = only_table(open_tables(session, source, VOCABULARY), lambda each: each.crs is not None)
    cells, columns = Cells(table), VOCABULARY.recognise(table.columns)
    roles = {role: cells(columns.get(role, "")) for role in VOCABULARY.spellings}
    roles["code"] = f"coalesce(exact_id({roles['code']}), {roles['code']})"
    roles["population"] = f"decimal_number({roles['population']})"
    english_first = sorted(table.columns, key=lambda name: not name.lower().endswith("_en"))
    labels = [cells(name) for name in english_first if _LABELS.search(simplified(name))]
    roles["labels"] = f"[{', '.join([roles['code'], *labels[:MOST_LABELS]])}]"
    roles |= field_roles(cells, fields, columns.get("population", ""))
    no_shape = f"CASE WHEN geometry IS NULL THEN {Reason.NO_POSITION.sql} END"
    found = read_features(session, "outlines", cells, roles, no_shape)
    shapes = found.shapes(session)
    if not len(shapes) or (shapely.get_dimensions(shapes) < 2).any():
        raise CrossingsError(
            f"{table.name} is not a layer of polygons.", "Choose boundaries, such as districts."
        )
    found.scan.account("polygon")
    shapes = reproject(shapes, found.crs, WGS84)
    if not abs(shapely.total_bounds(shapes)[[1, 3]]).max() <= 90.001:
        raise CrossingsError(
            f"The coordinates of {table.name} do not fit its CRS.", "Set the layer's CRS in QGIS."
        )
    broken = ~shapely.is_valid(shapes)
    shapes[broken] = shapely.buffer(shapely.make_valid(shapes[broken]), 0)  # polygons only
    session.store("repaired", {"geometry": wkb_from(shapes, "MultiPolygon")})
    # Where the codes do not tell the regions apart, their numbers must.
    given, distinct = session.row(
        "SELECT count(code), count(DISTINCT code) FROM outlines WHERE problem IS NULL"
    )
    if distinct < given:
        session.feedback.warn(
            f'"{columns["code"]}" in {table.name} has repeats, so regions are named by row number.'
        )
    rows = f"""(
        SELECT name, population, repaired.geometry, CASE
            WHEN {0 < distinct == given} THEN coalesce(code, 'row ' || (repaired.rowid + 1))
            ELSE (repaired.rowid + 1)::VARCHAR END AS code
        FROM (FROM outlines WHERE problem IS NULL) POSITIONAL JOIN repaired
        ORDER BY repaired.rowid)"""
    session.run(f"CREATE OR REPLACE TABLE regions AS {REGIONS.select(rows, REGIONS.columns)}")
    codes, names = zip(*session.rows("SELECT code, coalesce(name, code) FROM regions"), strict=True)
    rows_of_labels = session.rows("SELECT labels FROM outlines WHERE problem IS NULL")
    aliases, parents = own_and_parents([row for (row,) in rows_of_labels])
    return Regions(
        table.name, codes, names, shapes, aliases, parents, values_of(found.scan, fields)
    )


def field_roles(cells: Cells, fields: Sequence[str], population: str) -> dict[str, str]:
    columns = (population if name == "population" else name for name in fields)
    return {f"field{number}": cells(name) for number, name in enumerate(columns)}


def values_of(found: Scan, fields: Sequence[str]) -> dict[str, Floats]:
    """Of the rows in use. NaN where a cell holds no number."""
    session, values = found.session, {}
    for number, name in enumerate(fields):
        session.run(f"""CREATE OR REPLACE TABLE field AS
            SELECT problem, field{number} AS value FROM {found.name} WHERE problem IS NULL""")
        are_counts = found.tables[0].is_text and name in ("population", "capacity")
        settle_numbers(Scan(session, "field", found.tables), "value", are_counts=are_counts)
        query = "SELECT CASE WHEN problem IS NULL THEN value ELSE 'NaN' END AS n FROM field"
        values[name] = session.arrays(query)["n"]
    return values


def own_and_parents(
    rows: Sequence[Sequence[str | None]],
) -> tuple[list[list[str]], list[list[str]]]:
    filled = [list(filter(None, column)) for column in zip(*rows, strict=True)]
    is_own = [len(set(column)) >= OWN_LABEL_SHARE * len(column) for column in filled]

    def labels(wanted: bool) -> list[list[str]]:
        return [
            [
                name.strip()
                for label, own in zip(row, is_own, strict=True)
                if label and own == wanted
                for name in (label, *label.split(","))  # a cell may list several spellings
            ]
            for row in rows
        ]

    return labels(True), labels(False)
