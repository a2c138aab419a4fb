"""Named places: polygons, a layer of points, or a table with coordinates."""

from __future__ import annotations

import re
from collections.abc import Sequence

import shapely

from ..errors import CrossingsError
from ..regions import Regions
from ..session import Session
from . import positions
from .features import only_table
from .headers import Vocabulary, simplified
from .post_plans import listing
from .raw import RawTable, Reason, Source
from .regions import MOST_LABELS, field_roles, own_and_parents, read_regions, values_of
from .scan import NOTHING, Cells, Plan, scan
from .sources import open_tables

COORDINATES = {
    "lat": "lat latitude latitud geometry:lat",
    "lon": "lon lng long longitude longitud geometry:lon",
}
# Not a manager's name or a remark, which would travel on into results.
_LABELS = re.compile(
    r"(site|camp|location|place|settlement|alt|adm(in)?\d|region|district|province|state|country"
    r"|pays|pais|iso\d?|group)?(name|nom|nombre|p?code|id|type|kind)?(en|fr|es|ar)?"
)
VOCABULARY = Vocabulary(
    {
        "lat": f"geometry:lat {COORDINATES['lat']} y *latitude",
        "lon": f"geometry:lon {COORDINATES['lon']} x *longitude",
        "name": "name site_name site location camp place series nom nombre *name name*",
        "code": "pcode code site_code site_id id *code",
        "population": "population pop",
    }
)


def read_places(
    session: Session, source: Source, fields: Sequence[str] = (), encoding: str = ""
) -> Regions:
    """`fields` are numeric ones to keep, if they are there."""
    given = only_table(open_tables(session, source, VOCABULARY, encoding), _has_positions)
    table = positions.with_centres(given)
    if not _has_positions(table):
        raise CrossingsError(
            f"{table.name} has neither shapes nor coordinates.",
            f"Choose a layer, or a table with name, lon and lat. {listing(table)}",
        )
    cells, columns = Cells(table), VOCABULARY.recognise(table.columns)
    named = [columns[role] for role in ("name", "code") if role in columns] or table.columns[:1]
    others = [name for name in table.columns if _LABELS.fullmatch(simplified(name))]
    labels = [f"exact_id({cells(name)})" for name in dict.fromkeys([*named, *others])]
    roles = {role: cells(columns.get(role, "")) for role in VOCABULARY.spellings} | {
        "labels": f"[{', '.join(labels[:MOST_LABELS] or [NOTHING])}]",
        "box": NOTHING,
        "is_at_zero": " AND ".join(f"latitude({cells(columns[n])}) = 0" for n in COORDINATES),
        "precision_km": f"{cells.typed(positions.FROM_GEOMETRY[2])}::DOUBLE",
    }
    roles |= field_roles(cells, fields, columns.get("population", ""))
    found = scan(
        session, "sites", [Plan(cells, roles)], positions.parsed, session.feedback.part(0, 0)
    )
    if session.row("SELECT coalesce(median(precision_km), 0) > 0 FROM sites")[0]:
        return read_regions(session, given, fields)
    positions.check(found)
    # 0, 0 stands for an unknown position, except among others in the Gulf of Guinea.
    session.run(f"""UPDATE sites SET lon = 0, lat = 0
        WHERE is_at_zero AND (SELECT median(abs(lon) + abs(lat)) < 5 FROM sites);
        UPDATE sites SET problem = {Reason.NO_POSITION.sql}
        WHERE problem IS NULL AND lon + lat IS NULL""")
    found.account("site")
    codes, names, lon, lat, rows = zip(
        *session.rows("""
            SELECT CASE WHEN count(*) OVER same = 1 THEN code
                    ELSE code || ' ' || row_number() OVER same END, name, lon, lat, labels
            FROM (SELECT rowid AS line, * REPLACE (coalesce(name, labels[1], '') AS name,
                    coalesce(exact_id(code), name, labels[1], '') AS code)
                FROM sites WHERE problem IS NULL)
            WINDOW same AS (PARTITION BY code) ORDER BY line"""),
        strict=True,
    )
    return Regions(
        table.name,
        codes,
        names,
        shapely.points(lon, lat),
        *own_and_parents(rows),
        values_of(found, fields),
    )


def _has_positions(table: RawTable) -> bool:
    return table.crs is not None or {"lon", "lat"} <= VOCABULARY.recognise(table.columns).keys()
