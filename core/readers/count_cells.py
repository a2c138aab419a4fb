"""A wide or long table as the session's table `count_cells`, with one row for each number."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..errors import CrossingsError
from ..feedback import listed
from ..privacy import is_restricted
from ..results import GEOMETRY
from ..session import Session
from ..settings.forecasts import CountSettings
from ..sql import literal, literals
from . import times
from .count_columns import VOCABULARY, Column, Layout, find_layout, has_dates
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
    names = [name for name in table.columns if table.crs is None or name != GEOMETRY]
    rows = _scan(session, tables, names)
    layout = find_layout(table, _profile(session, names), found_columns(table, chosen))
    cells = _unpivot(rows, names, layout)
    times.settle(cells, settings.date_order)
    settle_numbers(cells, "value", are_counts=table.is_text)
    session.feedback.info(f"{table.name}: {_described(layout)}.")
    return CountCells(rows, cells, layout)


def _alike(tables: Sequence[RawTable]) -> list[RawTable]:
    """Files or sheets with the same columns are one table, such as one for each month."""
    dated = [table for table in tables if has_dates(table)] or tables[:1]
    if len({frozenset(map(simplified, table.columns)) for table in dated}) > 1:
        only_table(dated, lambda _: True)
    return [with_centres(table) for table in dated]


def _scan(session: Session, tables: Sequence[RawTable], names: Sequence[str]) -> Scan:
    plans, most_rows = [], MOST_CELLS // len(names)
    for table in tables:
        cells, own = Cells(table), {simplified(name): name for name in table.columns}
        texts = (f"{cells.typed(table.find(n) or own[simplified(n)])}::VARCHAR" for n in names)
        plans.append(Plan(cells, {"cells": f"[{', '.join(texts)}]"}))
    limited = f"FROM ({{}}) LIMIT {most_rows + 1}".format
    rows = scan(session, "count_rows", plans, limited, session.feedback.part(0, 0.1))
    if session.row("SELECT count(*) FROM count_rows")[0] > most_rows:
        raise CrossingsError(
            f"{tables[0].name} has more than {MOST_CELLS:,} cells.",
            "Give one number for each series and date.",
        )
    return rows


def _profile(session: Session, names: Sequence[str]) -> list[Column]:
    found = session.rows(rf"""
        SELECT place, sum(uses), count(*), sum(uses * regexp_full_match(
                {_PLAIN.format("cell")}, '[-+]?\d[\d.,'' ]*([eE][-+]?\d+)?')::INTEGER),
            min_by(cell, hash(cell), {EXAMPLES}),
            max(TRY_CAST(cell AS DOUBLE)) - min(TRY_CAST(cell AS DOUBLE))
        FROM (SELECT place, trim(cell) AS cell, count(*) AS uses FROM (
                SELECT unnest(cells) AS cell, generate_subscripts(cells, 1) AS place FROM count_rows
            ) GROUP BY ALL)
        WHERE NOT means_nothing(cell) GROUP BY place""")
    by_place = {place: rest for place, *rest in found}
    return [
        Column(name, *by_place.get(place, (0, 0, 0, (), None)))
        for place, name in enumerate(names, 1)
    ]


def _unpivot(rows: Scan, names: Sequence[str], layout: Layout) -> Scan:
    places = {name: place for place, name in enumerate(names, 1)}

    def cell(name: str) -> str:
        return f"tidy(cells[{places[name]}])" if name else NOTHING

    session, label = rows.session, cell(layout.series or "")
    (are_countries,) = session.row(f"SELECT are_countries({label}) FROM count_rows")
    lon, lat = map(cell, layout.position or ("", ""))
    day, series = day_sql(lambda _: "heading", {"time": "date"}), "label"
    if layout.dates:
        day = "day"
        series = "label || ': ' || heading" if len(layout.values) > 1 else "label"
    if not layout.series:
        series = "heading" if layout.dates else literal("arrivals")
    numbers = f"""
        SELECT file, problem, line, details, lon, lat, {series} AS series, {day} AS time,
            cell AS written, {_PLAIN.format("cell")} AS value
        FROM (SELECT file, problem, rowid AS line, {day_sql(cell, layout.dates)} AS day,
                region_code({label}, {are_countries}) AS label,
                [{", ".join(map(cell, layout.details))}]::VARCHAR[] AS details,
                longitude({lon}) AS lon, latitude({lat}) AS lat,
                unnest([{", ".join(f"cells[{places[name]}]" for name in layout.values)}]) AS cell,
                unnest({literals(layout.values)}) AS heading
            FROM count_rows)"""
    session.run(f"""CREATE TABLE count_cells AS SELECT * REPLACE (coalesce(problem, CASE
            WHEN {times.MISSING} THEN {Reason.NO_TIME.sql}
            WHEN series IS NULL THEN {Reason.NO_SERIES.sql} END) AS problem)
        FROM ({times.parsed(numbers)})""")
    return Scan(session, "count_cells", rows.tables)


def _described(layout: Layout) -> str:
    def quoted(names: Sequence[str]) -> str:
        return listed([f'"{name}"' for name in names])

    parts = [f"dates from {quoted(list(layout.dates.values()))}"] * bool(layout.dates)
    parts += [f'series from "{layout.series}"'] * bool(layout.series)
    numbers = f"numbers from {quoted(layout.values)}" if layout.dates else "a column for each date"
    return ", ".join([*parts, numbers])
