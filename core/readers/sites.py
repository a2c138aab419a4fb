"""Named places: polygons, a layer of points, or a table with coordinates."""

from __future__ import annotations

import shapely

from ..errors import CrossingsError
from ..regions import Regions
from ..results import GEOMETRY
from ..session import Session
from . import positions
from .features import only_table
from .headers import Vocabulary
from .post_plans import listing
from .raw import RawTable, Reason, Source
from .regions import MOST_LABELS, own_and_parents, read_regions
from .scan import NOTHING, Cells, Plan, scan
from .sources import open_tables

COORDINATES = {
    "lat": "lat latitude latitud geometry:lat",
    "lon": "lon lng long longitude longitud geometry:lon",
}
VOCABULARY = Vocabulary(
    {
        "lat": f"geometry:lat {COORDINATES['lat']} y *latitude",
        "lon": f"geometry:lon {COORDINATES['lon']} x *longitude",
        "name": "name site_name site location camp place series nom nombre *name name*",
        "code": "pcode code site_code site_id id *code",
    }
)


def read_places(session: Session, source: Source) -> Regions:
    given = only_table(open_tables(session, source, VOCABULARY), _has_positions)
    table = positions.with_centres(given)
    if not _has_positions(table):
        raise CrossingsError(
            f"{table.name} has neither shapes nor coordinates.",
            f"Choose a layer, or a table with name, lon and lat. {listing(table)}",
        )
    cells, columns = Cells(table), VOCABULARY.recognise(table.columns)
    labels = [
        f"exact_id({cells(name)})"
        for name in table.columns
        if not name.startswith(GEOMETRY) and name not in (columns["lon"], columns["lat"])
    ]
    roles = {role: cells(columns.get(role, "")) for role in VOCABULARY.spellings} | {
        "labels": f"[{', '.join(labels[:MOST_LABELS] or [NOTHING])}]",
        "box": NOTHING,
        "precision_km": f"{cells.typed(positions.FROM_GEOMETRY[2])}::DOUBLE",
    }
    found = scan(
        session, "sites", [Plan(cells, roles)], positions.parsed, session.feedback.part(0, 0)
    )
    if session.row("SELECT coalesce(median(precision_km), 0) > 0 FROM sites")[0]:
        return read_regions(session, given)
    positions.check(found)
    session.run(f"""UPDATE sites SET problem = {Reason.NO_POSITION.sql}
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
    return Regions(table.name, codes, names, shapely.points(lon, lat), *own_and_parents(rows))


def _has_positions(table: RawTable) -> bool:
    return table.crs is not None or {"lon", "lat"} <= VOCABULARY.recognise(table.columns).keys()
