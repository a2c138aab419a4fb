"""Deciding how each raw table is to be read as sightings, or saying what it lacks."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath

from ...errors import CrossingsError
from ...feedback import Feedback
from ...sql import literals
from ..documents import JsonTable
from ..plain_posts import plain_layout
from ..platforms import Roles, recognise_platform
from ..positions import with_centres
from ..post_plans import listing, no_such_column, post_roles
from ..raw import RawTable
from ..scan import NOTHING, Cells, Plan
from .columns import CALLS
from .unlabelled import TowerCounter, guess_columns

PLACE_PARTS = ("cell", "area", "region", "lon", "lat", "box", "precision_km")
PERSON_OF_FILE = "file_people()[file + 1]"

_TEXTS = ("format", "utc_offset_min", "person", "other", "other_cell", "cell", "area", "region")
_ROUNDED = re.compile(r"\d[.,]\d+[eE]\+\d+")
_KEPT = (*_TEXTS, *PLACE_PARTS, "time", "plain", "is_post")


def plan_calls(
    tables: Sequence[RawTable],
    chosen: Mapping[str, str],
    count_towers: TowerCounter | None,
    feedback: Feedback,
) -> list[Plan]:
    """A plan has only the roles that its table has. `count_towers` is None without a sheet."""
    for name in chosen.values():
        if not any(_find(table, name) for table in tables):
            raise no_such_column(tables[0], name)
    plans, strangers, explained = [], [], set()
    for table in tables:
        feedback.check()
        own = {role: column for role, name in chosen.items() if (column := _find(table, name))}
        cells = Cells(with_centres(table))
        roles, explanation = _roles(cells, own, count_towers)
        plan = Plan(cells, {r: roles[r] for r in _KEPT if roles.get(r, NOTHING) != NOTHING})
        # Among several tables, one that names no people is a note or an earlier result.
        if len(tables) > 1 and not _is_about_people(plan):
            strangers.append(plan)
            continue
        _require(plan, has_towers=count_towers is not None)
        plans.append(plan)
        if explanation not in explained:
            explained.add(explanation)
            feedback.info(f"{table.name}: {explanation}")
    if not plans:
        _require(strangers[0], has_towers=count_towers is not None)
    for plan in strangers:
        feedback.warn(f"Skipped {plan.cells.table.name}: it does not hold records of people.")
    return plans


def file_people_sql(plans: Sequence[Plan]) -> str:
    """Defines what PERSON_OF_FILE reads: each file's name without its folder and extensions."""
    names = (PurePath(plan.cells.table.name).name for plan in plans)
    stems = [
        name[: name.lower().rfind(".csv")] if ".csv" in name.lower() else name for name in names
    ]
    return f"CREATE MACRO file_people() AS {literals(stems)}"


def _find(table: RawTable, name: str) -> str | None:
    """A column by its name, or by its number from 1."""
    is_number = name.isdecimal() and 0 < int(name) <= len(table.columns)
    return table.find(name) or (table.columns[int(name) - 1] if is_number else None)


def _roles(
    cells: Cells, chosen: Mapping[str, str], count_towers: TowerCounter | None
) -> tuple[Roles, str]:
    table = cells.table
    if recognise_platform(table.columns):
        return post_roles(cells, chosen)
    if not table.has_header:
        columns = guess_columns(table, chosen, count_towers)
    else:
        free = [name for name in table.columns if name not in chosen.values()]
        free = [name for name in free if not name.startswith("geometry") or table.crs is None]
        columns = CALLS.recognise(free) | dict(chosen)
    columns = _one_way_to_place(columns, table, "place" in chosen, count_towers is not None)
    roles = plain_layout(cells, columns, _TEXTS)
    if "clock" not in columns and "time" in columns:
        roles["time"] = cells.typed(columns["time"])
        if "format" not in columns and not isinstance(table, JsonTable):
            roles["plain"] = "plain"  # see hours.with_plain_times
    if "cell" in columns and "format" not in columns:  # cleaned later, once for each tower
        roles["cell"] = f"{cells.typed(columns['cell'])}::VARCHAR"
    if "person" in columns:
        _refuse_rounded_ids(table, columns["person"])
    if not {"precision_km", "precision_m", "place_type"} & set(columns):
        roles.pop("precision_km")
    if "cell" in columns and count_towers is not None:
        roles = {role: sql for role, sql in roles.items() if role not in ("lon", "lat")}
    listed = ", ".join(f'{role} from "{column}"' for role, column in columns.items())
    if "person" not in columns and table.find("correspondent_id"):  # bandicoot
        roles["person"], listed = PERSON_OF_FILE, f"person from the file's name, {listed}"
    return roles, f"records with {listed}."


def _one_way_to_place(
    columns: Mapping[str, str], table: RawTable, is_chosen: bool, has_towers: bool
) -> dict[str, str]:
    """Decide what a `place` is, and drop the columns that a tower sheet makes needless."""
    columns = dict(columns)
    has_position = table.crs is not None or bool({"lon", "lat_lon", "lon_lat"} & set(columns))
    place, role = columns.pop("place", None), "cell" if has_towers else "region"
    if place and (is_chosen or (role not in columns and not has_position)):
        columns[role] = place
        if not has_towers and columns.get("cell") == place:
            del columns["cell"]
    if "format" in columns and has_position:  # already placed, and maybe not all by towers
        has_towers = False
    dropped = {"area", "other", "other_cell"}
    if has_towers and "cell" in columns:
        dropped = set(columns) - {*_TEXTS, "time", "clock"} | {"region"}
        if not {"other", "other_cell"} <= set(columns):
            dropped |= {"other", "other_cell"}
    if "format" not in columns:
        dropped.add("utc_offset_min")
    return {role: column for role, column in columns.items() if role not in dropped}


def _refuse_rounded_ids(table: RawTable, column: str) -> None:
    if rounded := next(filter(_ROUNDED.fullmatch, table.first_cells(column)), None):
        raise CrossingsError(
            f"In {table.name}, a spreadsheet has rounded ids such as {rounded}, so different "
            "people look like one.",
            "Use the operator's original file, without saving it from a spreadsheet.",
        )


def _is_about_people(plan: Plan) -> bool:
    is_result = plan.cells.table.find("uncertainty_days") is not None
    has_calls = {"time", "cell"} <= set(plan.roles) and not plan.cells.table.find("status")
    return ("person" in plan.roles or has_calls) and not is_result


def _require(plan: Plan, has_towers: bool) -> None:
    table, roles = plan.cells.table, set(plan.roles)
    is_placed = {"region", "box"} & roles or {"lon", "lat"} <= roles
    if "person" not in roles:
        lacking = "column of subscribers", "person, user_id or msisdn", "PERSON_COLUMN"
    elif "time" not in roles:
        lacking = "time or date column", "datetime, time or date", "TIME_COLUMN"
    elif is_placed or (has_towers and "cell" in roles):
        return
    elif "cell" in roles:
        raise CrossingsError(
            f"{table.name} names towers, and there is no tower sheet to place them.",
            "Give TOWERS. If that column holds regions, give its name as PLACE_COLUMN.",
        )
    else:
        lacking = "column of places", "cell_id, region, or lon and lat", "PLACE_COLUMN"
    raise CrossingsError(
        f"{table.name} has no {lacking[0]} that Crossings recognises.",
        "Name it {}, or choose it with {}. {}".format(*lacking[1:], listing(table)),
    )
