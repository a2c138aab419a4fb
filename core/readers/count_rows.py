"""Tables of counts as the session's table `count_rows`, and what each of their columns holds."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from .. import arrays
from ..errors import CrossingsError
from ..results import GEOMETRY
from ..session import Session
from .count_columns import Column
from .count_headers import has_dates, is_day
from .features import only_table
from .headers import simplified
from .positions import with_centres
from .raw import Progress, RawTable, numbered
from .scan import Cells, Plan, Scan, scan

MOST_CELLS = 20_000_000
MANY_COLUMNS = 200
EXAMPLES = 15
PLAIN_NUMBER = "trim(ascii_digits({}), ' ~≈*\t')"  # without the marks of an estimate or a footnote

_JOINT = "\x1f"


def alike(tables: Sequence[RawTable]) -> list[RawTable]:
    """Files or sheets with mostly the same columns are one table, such as one for each month."""
    dated = [table for table in tables if has_dates(table)] or list(tables[:1])
    first, *others = ({simplified(n) for n in each.columns if not is_day(n)} for each in dated)
    if any(2 * len(first & own) <= min(len(first), len(own)) for own in others):
        only_table(dated, lambda _: True)
    return [with_centres(table) for table in dated]


def scan_rows(session: Session, tables: Sequence[RawTable]) -> tuple[Scan, list[str]]:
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
    plans = [
        _plan(table, [own.get(place, "") for place in range(len(names))])
        for table, own in zip(tables, places, strict=True)
    ]
    most_rows = MOST_CELLS // len(names)
    limited = f"FROM ({{}}) LIMIT {most_rows + 1}".format
    rows = scan(session, "count_rows", plans, limited, session.feedback.part(0, 0.1))
    if session.row("SELECT count(*) FROM count_rows")[0] > most_rows:
        raise CrossingsError(
            f"{tables[0].name} has more than {MOST_CELLS:,} cells.",
            "Give one number for each series and date.",
        )
    return rows, names


def _plan(table: RawTable, columns: Sequence[str]) -> Plan:
    """An empty name stands for a column that only other tables have."""
    if not table.is_text or len(columns) < MANY_COLUMNS:
        cells = Cells(table)
        return Plan(
            cells, {"cells": f"[{', '.join(f'{cells.typed(n)}::VARCHAR' for n in columns)}]"}
        )

    # DuckDB sets aside memory for each column, so thousands of them travel as one text.
    def read(_: Sequence[int], progress: Progress) -> Iterator[pa.RecordBatch]:
        import pyarrow.compute as compute

        places = {name: place for place, name in enumerate(table.columns)}
        for batch in table.stream(table.columns, progress):
            nothing, joints = (arrays.texts([text] * len(batch)) for text in ("", _JOINT))
            parts = [batch.column(places[name]) if name else nothing for name in columns]
            rows = compute.binary_join_element_wise(*parts, joints, null_handling="replace")
            yield numbered([compute.utf8_rtrim(rows, f"{_JOINT} ")], [0])

    cells = Cells(replace(table, columns=("row",), read=read, problem="NULL"))
    return Plan(cells, {"cells": f"string_split({cells.typed('row')}, '{_JOINT}')"})


def _key(name: str) -> str:
    """A date keeps its marks, or 1/11/24 would be 11/1/24."""
    return name if is_day(name) else simplified(name)


def profile(session: Session, names: Sequence[str]) -> list[Column]:
    found = session.rows(rf"""
        SELECT place, sum(uses), count(*), sum(uses * regexp_full_match(
                {PLAIN_NUMBER.format("cell")}, '[-+]?\d[\d.,'' ]*([eE][-+]?\d+)?')::INTEGER),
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
