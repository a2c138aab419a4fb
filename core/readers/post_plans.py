"""Deciding how each raw table is to be read as posts, or saying what it lacks."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence

from ..errors import CrossingsError
from ..feedback import Feedback
from ..privacy import without_numbers
from .plain_posts import plain_layout, recognise_columns
from .platforms import Roles, recognise_platform
from .positions import with_centres
from .raw import RawTable
from .scan import NOTHING, Cells, Plan

_ROLES = dict.fromkeys(
    "format post_id person handle time utc_offset_min lon lat box text lang platform client "
    "repost_of repost_of_person place profile_place profile_lang followers following".split(),
    NOTHING,
) | {"precision_km": "NULL::DOUBLE", "mentions": "NULL::VARCHAR[]", "is_post": "true"}

_NEEDS = {
    "text": ("text column", "text or message", "TEXT_COLUMN"),
    "time": ("time or date column", "time, date or created_at", "TIME_COLUMN"),
    "lat": ("latitude column", "lat or latitude", "LAT_COLUMN"),
    "lon": ("longitude column", "lon or longitude", "LON_COLUMN"),
}


def plan_posts(
    tables: Sequence[RawTable],
    needs: Collection[str],
    chosen: Mapping[str, str],
    feedback: Feedback,
) -> list[Plan]:
    """`needs` are the roles that a tool cannot do without; `chosen` is role to column."""
    for name in chosen.values():
        if not any(table.find(name) for table in tables):
            raise no_such_column(tables[0], name)
    plans, strangers, explained = [], [], set()
    for table in tables:
        cells = Cells(with_centres(table))
        roles, explanation = post_roles(cells, chosen)
        plan = Plan(cells, _ROLES | roles)
        # Among several tables, one that has nothing of a post is a note or an earlier result.
        if (
            len(tables) > 1
            and not {"text", "person", "post_id"} & set(roles)
            and (_lacking(plan, needs) or table.find("gi_z") in table.columns)
        ):
            strangers.append(plan)
            continue
        _require(plan, {"text"} & set(needs))
        plans.append(plan)
        if explanation not in explained:
            explained.add(explanation)
            feedback.info(f"{table.name}: {explanation}")
    if all(_lacking(plan, needs) for plan in plans):
        _require((plans or strangers)[0], needs if plans else {"text", *needs})
    if all(_lacking(plan, ["time"]) for plan in plans):
        feedback.warn("No column of times was recognised. If there is one, give TIME_COLUMN.")
    for plan in strangers:
        feedback.warn(f"Skipped {plan.cells.table.name}: it has no column of text or authors.")
    return plans


def post_roles(cells: Cells, chosen: Mapping[str, str]) -> tuple[Roles, str]:
    table = cells.table
    found = {role: table.find(name) for role, name in chosen.items()}
    chosen = {role: column for role, column in found.items() if column}
    columns = recognise_columns(cells, chosen)
    platform = recognise_platform(table.columns)
    if platform is None:
        listed = ", ".join(f'{role} from "{column}"' for role, column in columns.items())
        return plain_layout(cells, columns), f"a table of messages, with {listed}."
    roles = platform.layout(cells) | {"platform": f"'{platform.name}'"}
    roles.setdefault("is_post", f"{roles['post_id']} IS NOT NULL")
    if table.crs is not None or {"lon", "lat"} <= {r for r, c in columns.items() if "." not in c}:
        plain = plain_layout(cells, columns)  # someone has geocoded the export
        for axis, read in (("lon", "longitude"), ("lat", "latitude")):
            roles[axis] = f"coalesce({read}({plain[axis]}), {read}({roles.get(axis, NOTHING)}))"
        roles["precision_km"] = plain["precision_km"]
    roles |= {role: cells(column) for role, column in chosen.items()}
    return roles, f"an export from {platform.name.title()}."


def _lacking(plan: Plan, needs: Collection[str]) -> list[str]:
    has_box = plan.roles["box"] != NOTHING
    return [
        role
        for role in _NEEDS
        if role in needs
        and plan.roles[role] == NOTHING
        and not (has_box and role in ("lon", "lat"))
    ]


def _require(plan: Plan, needs: Collection[str]) -> None:
    if not (lacking := _lacking(plan, needs)):
        return
    table = plan.cells.table
    if set(lacking) == {"lon", "lat"}:  # one of the two may well be there
        lacking = [r for r in lacking if r not in recognise_columns(plan.cells, {})] or lacking
    what, names, options = zip(*(_NEEDS[role] for role in lacking), strict=True)
    raise CrossingsError(
        f"{table.name} has no {' and no '.join(what)} that Crossings recognises.",
        f"Name it {', and '.join(names)}, or choose it in Import posts ({', '.join(options)}). "
        + 'For one column with "latitude, longitude", give its name for both. ' * ("lat" in lacking)
        + listing(table),
    )


def found_columns(table: RawTable, chosen: Mapping[str, str]) -> dict[str, str]:
    """The columns that the user chose for some roles, as the table spells them."""
    if unknown := [name for name in chosen.values() if not table.find(name)]:
        raise no_such_column(table, unknown[0])
    return {role: str(table.find(name)) for role, name in chosen.items()}


def no_such_column(table: RawTable, name: str) -> CrossingsError:
    return CrossingsError(f'{table.name} has no column "{name}".', listing(table))


def listing(table: RawTable) -> str:
    names = [
        without_numbers(name)[:30] for name in table.columns if not name.startswith("geometry:")
    ]
    return f"Its columns are: {', '.join(names[:25]) or 'none'}{', ...' * (len(names) > 25)}."
