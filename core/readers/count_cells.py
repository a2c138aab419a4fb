"""A wide or long table as the session's table `count_cells`, with one row for each number."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import CrossingsError
from ..feedback import listed
from ..privacy import is_restricted
from ..session import Session
from ..settings.forecasts import CountSettings, Repeats
from ..settings.reading import DateOrder
from ..sql import literal, literals
from . import times
from .count_columns import Layout, find_layout
from .count_headers import VOCABULARY
from .count_rows import PLAIN_NUMBER, alike, profile, scan_rows
from .day_cells import day_sql
from .features import settle_numbers
from .post_plans import found_columns
from .raw import Reason, Source
from .scan import NOTHING, Scan
from .sources import open_tables

DIFFERING_SHARE = 0.3


class CountCells(NamedTuple):
    """`rows` has the table as it was given, and a cell's `line` is its `rowid` there."""

    rows: Scan
    cells: Scan
    layout: Layout


def read_count_cells(session: Session, source: Source, settings: CountSettings) -> CountCells:
    chosen = settings.chosen_columns()
    vocabulary = VOCABULARY.including({"time": chosen["time"]} if "time" in chosen else {})
    tables = alike(open_tables(session, source, vocabulary, settings.encoding))
    table = tables[0]
    if is_restricted(table.columns):
        raise CrossingsError(
            f"{table.name} is restricted: it has rows about single people (person or post_id).",
            "Use counts by date, such as the OUTPUT of Migrations or Displacement.",
        )
    rows, names = scan_rows(session, tables)
    layout = find_layout(table, profile(session, names), found_columns(table, chosen))
    cells = _unpivot(rows, names, layout)
    _read_dates(cells, settings.date_order)
    settle_numbers(cells, "value", are_counts=table.is_text)
    if len(tables) > 1 and settings.repeats is Repeats.ASK:
        _name_by_table(cells)
    session.feedback.info(f"{table.name}: {_described(layout)}.")
    return CountCells(rows, cells, layout)


def _unpivot(rows: Scan, names: Sequence[str], layout: Layout) -> Scan:
    session, places = rows.session, {name: place for place, name in enumerate(names, 1)}
    carried = "".join(
        f", last_value(tidy(cells[{places[name]}]) IGNORE NULLS) OVER (PARTITION BY file "
        f"ORDER BY rowid) AS merged{places[name]}"
        for name in layout.merged
    )
    source = f"(SELECT *, rowid AS line{carried} FROM count_rows)"

    def cell(name: str) -> str:
        if name in layout.merged:
            return f"merged{places[name]}"
        return f"tidy(cells[{places[name]}])" if name else NOTHING

    own, parent = map(cell, [*layout.series, "", ""][:2])
    (are_countries,) = session.row(f"SELECT are_countries({own}) FROM {source}")
    label = f"region_code({own}, {are_countries})"
    if parent != NOTHING:
        label += f""" || CASE WHEN count(DISTINCT lower({parent})) OVER (PARTITION BY {own}) > 1
            THEN coalesce(' (' || {parent} || ')', '') ELSE '' END"""
    lon, lat = map(cell, layout.position or ("", ""))
    day, series = day_sql(cell, layout.dates), "label" if layout.series else "heading"
    time = "day"
    if layout.is_across:
        series = "label" if layout.series else literal("arrivals")
        time = day_sql(lambda _: "heading", {"time": "date"})
        time = "heading || ' ' || left(day, 4)" if layout.dates else time
    elif layout.series and len(layout.values) > 1:
        series = "label || ': ' || heading"
    wanted = [places[name] for name in layout.values]
    numbers = f"""
        SELECT file, problem, line, details, lon, lat, {series} AS series, {time} AS time,
            cell AS written, {PLAIN_NUMBER.format("cell")} AS value
        FROM (SELECT * EXCLUDE (cells),
                unnest(list_transform({wanted}, place -> cells[place])) AS cell,
                unnest({literals(layout.values)}) AS heading
            FROM (SELECT file, problem, line, cells, {day} AS day, {label} AS label,
                    [{", ".join(map(cell, layout.details))}]::VARCHAR[] AS details,
                    longitude({lon}) AS lon, latitude({lat}) AS lat
                FROM {source} ORDER BY line))"""
    session.run(f"CREATE OR REPLACE TABLE count_cells AS {numbers}")
    return Scan(session, "count_cells", rows.tables)


def _read_dates(cells: Scan, order: DateOrder) -> None:
    """Replace the text `time` by `day`. Each spelling is read once, however many series have it."""
    session = cells.session
    spellings = """SELECT file, NULL::reason AS problem, time AS spelling, time FROM count_cells
        GROUP BY file, time ORDER BY min(rowid)"""
    session.run(f"CREATE OR REPLACE TABLE count_days AS {times.parsed(spellings)}")
    times.settle(Scan(session, "count_days", cells.tables), order)
    read, example = session.row("SELECT count(time), first(spelt_time) FROM count_days")
    if not read and example:
        raise CrossingsError(
            f'The dates in {cells.tables[0].name} cannot be read, such as "{example[:40]}".',
            "Write them with their year: 2024-03-31, 31/03/2024, 2024-W13 or March 2024.",
        )
    session.run(f"""CREATE OR REPLACE TABLE count_cells AS
        SELECT cells.* EXCLUDE (time, problem),
            (days.time + to_minutes(coalesce(zone_min, 0)))::DATE AS day,
            coalesce(cells.problem, days.problem, CASE
                WHEN days.time IS NULL THEN {Reason.NO_TIME.sql}
                WHEN series IS NULL THEN {Reason.NO_SERIES.sql} END) AS problem
        FROM count_cells AS cells LEFT JOIN count_days AS days
            ON cells.file = days.file AND cells.time = spelling
        ORDER BY cells.rowid""")


def _name_by_table(cells: Scan) -> None:
    """Sheets or files that differ on the same dates are a site each, and not copies or updates."""
    (differing, series) = cells.session.row("""
        SELECT avg(differs::INTEGER), count(DISTINCT series) FROM (
            SELECT series, min(file) < max(file) AND min(value) < max(value) AS differs
            FROM count_cells WHERE problem IS NULL GROUP BY series, day)""")
    if (differing or 0) > DIFFERING_SHARE:
        names = [re.sub(r".* \((.*)\)$|\.\w+(\.gz)?$", r"\1", table.name) for table in cells.tables]
        own = " || ': ' || series" * (series > 1)
        cells.session.run(f"UPDATE count_cells SET series = ({literals(names)})[file + 1]{own}")
        cells.session.feedback.info("Each sheet or file is taken as a series of its own.")


def _described(layout: Layout) -> str:
    def quoted(names: Sequence[str]) -> str:
        return listed([f'"{name}"' for name in names])

    parts = [f"dates from {quoted(list(layout.dates.values()))}"] * bool(layout.dates)
    parts += [f"series from {quoted(layout.series[:1])}"] * bool(layout.series)
    numbers = (
        f"numbers from {quoted(layout.values)}"
        if not layout.is_across
        else "a column for each date"
    )
    return ", ".join([*parts, numbers])
