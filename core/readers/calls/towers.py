"""The tower sheet, as the session's table `towers`: one row for each name and date of a tower."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...errors import CrossingsError
from ...feedback import counted
from ...session import Session
from ...sql import literals
from .. import positions, times
from ..headers import simplified
from ..plain_posts import plain_layout
from ..post_plans import listing
from ..raw import RawTable, Reason
from ..scan import NOTHING, Cells, Plan, scan
from .columns import CALLS, OPENCELLID, TOWERS

SAME_MAST_DEGREES = 0.01  # sectors of one mast are often listed a little apart

_TEXTS = ("cell", "area", "mcc", "net", "region")
_ROLES = dict.fromkeys([*_TEXTS, "time", "lon", "lat", "box"], NOTHING)

# Spreadsheets drop leading zeros, and the parts of an id are joined in many ways.
_MACROS = r"""
    CREATE MACRO tower_name(id) AS lower(regexp_replace(exact_id(tidy(id)), '[-_:/ ]+', '-', 'g'));
    CREATE MACRO loose_name(name) AS regexp_replace(name, '(^|-)0+(\d)', '\1\2', 'g');"""


def is_tower_sheet(table: RawTable) -> bool:
    """It places towers, names no people, and is not our own list of faulty ones."""
    has_people = "person" in CALLS.recognise(table.columns)
    return not has_people and not table.find("fault") and _plan(table, "") is not None


def read_towers(session: Session, tables: Sequence[RawTable], id_column: str) -> None:
    """`id_column` is what the call records call the tower, which the sheet may call it too."""
    plans = [plan for table in tables if (plan := _plan(table, id_column))]
    if not plans:
        raise CrossingsError(
            f"The tower sheet {tables[0].name} needs a column of tower ids, and coordinates or a "
            "region for each.",
            f"Name them cell_id, lon and lat, or cell_id and region. {listing(tables[0])}",
        )
    found = scan(
        session,
        "tower_rows",
        plans,
        lambda query: positions.parsed(times.parsed(query)),
        session.feedback.part(0, 0.02),
    )
    positions.check(found)
    session.run(_MACROS)
    towers, rows, placed = session.row("""
        SELECT count(DISTINCT (area, cell)) FILTER (cell IS NOT NULL), count(cell),
            count_if(cell IS NOT NULL AND (problem IS NULL AND lon + lat IS NOT NULL
                OR NOT means_nothing(region)))
        FROM tower_rows""")
    if not placed:
        raise CrossingsError(
            f"No tower in {tables[0].name} has an id and a usable position or region.",
            "Check those columns.",
        )
    if towers < rows:  # only then do the dates matter
        times.settle(found)
    session.feedback.info(f"The tower sheet has {counted(towers, 'tower')}.")
    _name_towers(session)


def known_towers(session: Session, ids: Sequence[str]) -> int:
    """How many of these ids are in the sheet."""
    return int(
        session.row(f"""SELECT count(*) FROM unnest({literals(ids)}) AS each(id)
            WHERE loose_name(tower_name(id)) IN (SELECT loose_name(name) FROM towers)""")[0]
    )


def _plan(table: RawTable, id_column: str) -> Plan | None:
    if not table.has_header and TOWERS.is_data(table.sample[0]):
        table = replace(table, columns=(*OPENCELLID, *table.columns[len(OPENCELLID) :]))
    cells, columns = Cells(positions.with_centres(table)), TOWERS.recognise(table.columns)
    for name in table.columns:
        if simplified(name) == simplified(id_column) and name not in columns.values():
            columns["cell"] = name
    roles = _ROLES | plain_layout(cells, columns, _TEXTS)
    is_placing = roles["lon"] != NOTHING or roles["region"] != NOTHING
    return Plan(cells, roles) if "cell" in columns and is_placing else None


def _name_towers(session: Session) -> None:
    """A tower answers to its id, alone or after its area and network."""
    session.run(f"""
        CREATE TABLE towers AS
        WITH cleaned AS (
            SELECT tower_name(cell) AS own, tower_name(area) AS area, mcc, net,
                concat_ws('-', exact_id(area), exact_id(cell)) AS cell, exact_id(region) AS region,
                CASE WHEN problem IS NULL AND lat IS NOT NULL THEN lon END AS lon,
                CASE WHEN problem IS NULL AND lon IS NOT NULL THEN lat END AS lat,
                coalesce(time::DATE, DATE '1900-01-01') AS since
            FROM tower_rows
        ), named AS (
            SELECT *, unnest([own, area || '-' || own, concat_ws('-', mcc, net, area, own)]) AS name
            FROM cleaned WHERE own IS NOT NULL
        )
        SELECT name, since, min(cell) AS cell, min(region) AS region,
            arg_min(lon, (lon, lat)) AS lon, arg_min(lat, (lon, lat)) AS lat,
            CASE WHEN min(region) <> max(region)
                    OR max(lon) - min(lon) + max(lat) - min(lat) > {SAME_MAST_DEGREES}
                THEN {Reason.AMBIGUOUS_TOWER.sql} END AS problem,
            bool_or(area IS NOT NULL) AS has_area
        FROM named WHERE name IS NOT NULL GROUP BY name, since;
        DROP TABLE tower_rows""")
