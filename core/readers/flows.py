"""Any table of origins, destinations and people, as the session's table `flow_rows`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import CrossingsError
from ..privacy import is_restricted
from ..session import Session
from ..settings.flows import FlowSettings
from . import times
from .day_cells import day_sql
from .features import Features, only_table, read_features, settle_numbers
from .flow_columns import SIDES, VOCABULARY, as_long, people_of, sides_of
from .headers import simplified
from .post_plans import found_columns, listing
from .raw import RawTable, Reason, Source
from .scan import Cells, Scan
from .sources import open_tables

_LAST_OF_MONTH = "day(time + INTERVAL 1 DAY) = 1"


@dataclass(frozen=True)
class FlowRows:
    """`origin` and `destination` are lists, with a value for each column that may hold them."""

    table: RawTable
    features: Features
    columns: dict[str, Sequence[str]]  # those, by side
    is_dated: bool


def read_flow_rows(session: Session, source: Source, settings: FlowSettings) -> FlowRows:
    chosen = settings.chosen_columns()
    tables = open_tables(session, source, VOCABULARY, settings.encoding)
    table = only_table(tables, lambda each: all(sides_of(each.columns).values()))
    if is_restricted(table.columns):
        raise CrossingsError(
            f"{table.name} is restricted: it has rows about single people (person or post_id).",
            "Use flows that are counted already, such as the OUTPUT of Migrations.",
        )
    table, reshaping = as_long(table) if not chosen else (table, "")
    chosen = found_columns(table, chosen)
    columns = VOCABULARY.recognise(table.columns)
    taken = [*columns.values(), *chosen.values()]
    if people := people_of([name for name in table.columns if name not in taken]):
        columns["people"] = people
    columns |= chosen
    sides = sides_of([name for name in table.columns if name != columns.get("people")])
    sides |= {side: [chosen[side]] for side in SIDES if side in chosen}
    for role, found in {**sides, "people": columns.get("people")}.items():
        if not found:
            raise CrossingsError(
                f"{table.name} has no column of {role} that Crossings recognises.",
                f"Give one row a flow, with the columns origin, destination and people, or choose "
                f"{role.upper()}_COLUMN. {listing(table)}",
            )
    cells = Cells(table)
    day = day_sql(cells, columns)
    roles = {side: f"[{', '.join(map(cells, sides[side]))}]" for side in SIDES}
    count, status = cells(columns["people"]), cells(columns.get("status", ""))
    is_hidden = rf"""coalesce(
        {count} SIMILAR TO '(<=?|≤) ?\d\d?', lower({status}) = 'suppressed', false)"""
    roles |= {
        "is_hidden": is_hidden,
        "people": f"CASE WHEN {is_hidden} THEN '0' ELSE {count} END",
        "time": day,
        "last": cells(columns.get("end", "")),
    }
    features = read_features(session, "flow_rows", cells, roles, order=settings.date_order)
    (are_countries,) = session.row("""SELECT are_countries(name)
        FROM (SELECT unnest([origin[1], destination[1]]) AS name FROM flow_rows)""")
    for side in SIDES:
        names = (f"region_code({side}[{n + 1}], {are_countries})" for n in range(len(sides[side])))
        session.run(f"ALTER TABLE flow_rows ALTER {side} TYPE VARCHAR[] USING [{', '.join(names)}]")
    settle_numbers(features.scan, "people", are_counts=True)
    (is_dated,) = session.row(f"SELECT NOT bool_and({times.MISSING}) FROM flow_rows")
    session.run(f"""UPDATE flow_rows SET problem = CASE WHEN people < 0 THEN {Reason.NEGATIVE.sql}
        WHEN {is_dated} AND time IS NULL THEN {Reason.NO_TIME.sql} END WHERE problem IS NULL""")
    _add_periods(session, features, columns, settings)
    session.feedback.info(
        f'{table.name}: people from "{columns["people"]}"'
        + f', dates from "{columns.get("time") or columns.get("year")}"' * is_dated
        + f". {reshaping}".rstrip()
    )
    return FlowRows(table, features, sides, is_dated)


def _add_periods(
    session: Session, features: Features, columns: dict[str, str], settings: FlowSettings
) -> None:
    """Add `start` and `end`, which is the day after the last. The dates show their own step."""
    session.run("UPDATE flow_rows SET time = (time + to_minutes(coalesce(zone_min, 0)))::DATE")
    days, firsts, lasts, years, quarters, weekdays = session.row(f"""
        SELECT count(DISTINCT time), bool_and(day(time) = 1), bool_and({_LAST_OF_MONTH}),
            count(DISTINCT month(time)), count(DISTINCT month(time) % 3),
            count(DISTINCT dayofweek(time))
        FROM flow_rows WHERE problem IS NULL""")
    name = simplified(columns.get("time", "year"))
    start, step = (
        "time::DATE",
        "7 DAY" if weekdays == 1 and (days > 1 or "week" in name) else "1 DAY",
    )
    if (firsts or lasts) and (days > 1 or re.search("month|year|mois|mes", name)):
        months = (
            12
            if name == "year" or (days > 1 and years == 1)
            else 3
            if days > 1 and quarters == 1
            else 1
        )
        step = f"{months} MONTH"
        start = start if firsts else f"(time + INTERVAL 1 DAY - INTERVAL {step})::DATE"
    session.run(f"""
        ALTER TABLE flow_rows ADD start DATE; ALTER TABLE flow_rows ADD "end" DATE;
        UPDATE flow_rows SET start = {start}, "end" = {start} + INTERVAL {step}""")
    if "end" in columns:
        _use_own_ends(session, features, settings, is_ours="status" in columns)


def _use_own_ends(
    session: Session, features: Features, settings: FlowSettings, *, is_ours: bool
) -> None:
    """People give the last day of a period, and our results the day after it."""
    ends = "SELECT file, problem, last AS time, rowid AS line FROM flow_rows"
    session.run(f"CREATE TABLE flow_ends AS {times.parsed(ends)}")
    times.settle(Scan(session, "flow_ends", features.scan.tables), settings.date_order)
    (is_after,) = session.row("""
        SELECT coalesce(bool_and(own.time > given.time AND (day(own.time) + day(given.time) = 2
            OR (own.time::DATE - given.time::DATE) % 7 = 0)), true)
        FROM flow_ends AS own JOIN flow_rows AS given ON line = given.rowid""")
    session.run(f"""
        UPDATE flow_rows SET start = flow_rows.time,
            "end" = own.time::DATE + {0 if is_ours or is_after else 1}
        FROM flow_ends AS own WHERE line = flow_rows.rowid AND own.time >= flow_rows.time""")
