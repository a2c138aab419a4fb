"""A wide or long table as the session's table `count_cells`, with one row for each number."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..errors import CrossingsError
from ..feedback import listed
from ..privacy import is_restricted
from ..results import GEOMETRY
from ..session import Session
from ..settings.forecasts import CountSettings, Repeats
from ..sql import literal, literals
from . import times
from .count_columns import Column, Layout, find_layout
from .count_headers import VOCABULARY, has_dates, is_day
from .day_cells import day_sql
from .features import only_table, settle_numbers
from .headers import simplified
from .positions import with_centres
from .post_plans import found_columns
from .raw import RawTable, Reason, Source
from .scan import NOTHING, Cells, Plan, Scan, scan
from .sources import open_tables

MOST_CELLS = 20_000_000
EXAMPLES = 15
DIFFERING_SHARE = 0.3

_PLAIN = "trim(ascii_digits({}), ' ~≈*\t')"  # the marks of an estimate or a footnote


class CountCells(NamedTuple):
    """`rows` has the table as it was given, and a cell's `line` is its `rowid` there."""

    rows: Scan
    cells: Scan
    layout: Layout


def read_count_cells(session: Session, source: Source, settings: CountSettings) -> CountCells:
    chosen = settings.chosen_columns()
    vocabulary = VOCABULARY.including({"time": chosen["time"]} if "time" in chosen else {})
    tables = _alike(open_tables(session, source, vocabulary, settings.encoding))
    table = tables[0]
    if is_restricted(table.columns):
        raise CrossingsError(
            f"{table.name} is restricted: it has rows about single people (person or post_id).",
            "Use counts by date, such as the OUTPUT of Migrations or Displacement.",
        )
    rows, names = _scan(session, tables)
    layout = find_layout(table, _profile(session, names), found_columns(table, chosen))
    cells = _unpivot(rows, names, layout)
    times.settle(cells, settings.date_order)
    _insist_on_dates(cells)
    settle_numbers(cells, "value", are_counts=table.is_text)
    if len(tables) > 1 and settings.repeats is Repeats.ASK:
        _name_by_table(cells)
    session.feedback.info(f"{table.name}: {_described(layout)}.")
    return CountCells(rows, cells, layout)


def _alike(tables: Sequence[RawTable]) -> list[RawTable]:
    """Files or sheets with mostly the same columns are one table, such as one for each month."""
    dated = [table for table in tables if has_dates(table)] or list(tables[:1])
    first, *others = ({simplified(n) for n in each.columns if not is_day(n)} for each in dated)
    if any(2 * len(first & own) <= min(len(first), len(own)) for own in others):
        only_table(dated, lambda _: True)
    return [with_centres(table) for table in dated]


def _scan(session: Session, tables: Sequence[RawTable]) -> tuple[Scan, list[str]]:
    """Each row as a list of cells, and the names of those."""
    names: list[str] = []
    places = []
    for table in tables:
        known = {_key(name): place for place, name in reversed(list(enumerate(names)))}
        own = {}
        for name in table.columns:
            if name != GEOMETRY or table.crs is None:
                own[place := known.pop(_key(name), len(names))] = name
                names += [name] * (place == len(names))
        places.append(own)
    plans, most_rows = [], MOST_CELLS // len(names)
    for table, own in zip(tables, places, strict=True):
        cells = Cells(table)
        texts = (f"{cells.typed(own.get(place, ''))}::VARCHAR" for place in range(len(names)))
        plans.append(Plan(cells, {"cells": f"[{', '.join(texts)}]"}))
    limited = f"FROM ({{}}) LIMIT {most_rows + 1}".format
    rows = scan(session, "count_rows", plans, limited, session.feedback.part(0, 0.1))
    if session.row("SELECT count(*) FROM count_rows")[0] > most_rows:
        raise CrossingsError(
            f"{tables[0].name} has more than {MOST_CELLS:,} cells.",
            "Give one number for each series and date.",
        )
    return rows, names


def _key(name: str) -> str:
    """A date keeps its marks, or 1/11/24 would be 11/1/24."""
    return name if is_day(name) else simplified(name)


def _profile(session: Session, names: Sequence[str]) -> list[Column]:
    found = session.rows(rf"""
        SELECT place, sum(uses), count(*), sum(uses * regexp_full_match(
                {_PLAIN.format("cell")}, '[-+]?\d[\d.,'' ]*([eE][-+]?\d+)?')::INTEGER),
            min_by(cell, hash(cell), {EXAMPLES}),
            max(TRY_CAST(cell AS DOUBLE)) - min(TRY_CAST(cell AS DOUBLE)), min(line)
        FROM (SELECT place, trim(cell) AS cell, count(*) AS uses, min(line) AS line FROM (
                SELECT rowid AS line, unnest(cells) AS cell, generate_subscripts(cells, 1) AS place
                FROM count_rows
            ) GROUP BY ALL)
        WHERE NOT means_nothing(cell) GROUP BY place""")
    by_place = {place: rest for place, *rest in found}
    _, _, _, numbers, _, _, first = max(found, key=lambda row: row[3], default=(0,) * 7)
    return [
        Column(name, range(first, first + numbers), *by_place.get(place, (0, 0, 0, (), None, 0)))
        for place, name in enumerate(names, 1)
    ]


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
    numbers = f"""
        SELECT file, problem, line, details, lon, lat, {series} AS series, {time} AS time,
            cell AS written, {_PLAIN.format("cell")} AS value
        FROM (SELECT * EXCLUDE (cells),
                unnest([{", ".join(f"cells[{places[name]}]" for name in layout.values)}]) AS cell,
                unnest({literals(layout.values)}) AS heading
            FROM (SELECT file, problem, line, cells, {day} AS day, {label} AS label,
                    [{", ".join(map(cell, layout.details))}]::VARCHAR[] AS details,
                    longitude({lon}) AS lon, latitude({lat}) AS lat
                FROM {source} ORDER BY line))"""
    session.run(f"""CREATE TABLE count_cells AS SELECT * REPLACE (coalesce(problem, CASE
            WHEN {times.MISSING} THEN {Reason.NO_TIME.sql}
            WHEN series IS NULL THEN {Reason.NO_SERIES.sql} END) AS problem)
        FROM ({times.parsed(numbers)})""")
    return Scan(session, "count_cells", rows.tables)


def _insist_on_dates(cells: Scan) -> None:
    read, example = cells.session.row("SELECT count(time), first(spelt_time) FROM count_cells")
    if not read and example:
        raise CrossingsError(
            f'The dates in {cells.tables[0].name} cannot be read, such as "{example[:40]}".',
            "Write them with their year: 2024-03-31, 31/03/2024, 2024-W13 or March 2024.",
        )


def _name_by_table(cells: Scan) -> None:
    """Sheets or files that differ on the same dates are a site each, and not copies or updates."""
    (differing, series) = cells.session.row("""
        SELECT avg(differs::INTEGER), count(DISTINCT series) FROM (
            SELECT series, min(file) < max(file) AND min(value) < max(value) AS differs
            FROM count_cells WHERE problem IS NULL GROUP BY series, time)""")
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
