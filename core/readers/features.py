"""Tables that are not posts: regions, numeric layers, earlier results and reference series."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from ..crs import WGS84
from ..errors import CrossingsError
from ..geometry import Shapes, shapes_from
from ..results import GEOMETRY
from ..session import Session
from ..settings.reading import DateOrder
from . import times
from .raw import RawTable, Reason
from .scan import NOTHING, Cells, Plan, Scan, scan


def only_table(tables: Sequence[RawTable], fits: Callable[[RawTable], bool]) -> RawTable:
    """The one table that fits; if none does the first, for the caller to say what it lacks."""
    fitting = [table for table in tables if fits(table)]
    if len(fitting) > 1:
        raise CrossingsError(
            f"There are several tables to choose from: {', '.join(t.name for t in fitting[:10])}.",
            "Load the one you mean in QGIS, and choose that layer.",
        )
    return (fitting or tables)[0]


@dataclass(frozen=True)
class Features:
    """A table of the session, read whole. `time` is parsed, and rows may yet be rejected."""

    scan: Scan
    crs: str

    def shapes(self, session: Session) -> Shapes:
        """The geometries of the rows that were not rejected, in order."""
        query = f"SELECT {GEOMETRY} FROM {self.scan.name} WHERE problem IS NULL"
        return shapes_from(session.batches(query).read_all()[GEOMETRY])


def read_features(
    session: Session,
    name: str,
    cells: Cells,
    roles: Mapping[str, str],
    reject: str = "NULL",
    order: DateOrder = DateOrder.AUTOMATIC,
) -> Features:
    """Scan `roles`, and the geometry of a layer. `reject` is SQL for a reason, over the roles."""
    table = cells.table
    shapes = "NULL" if table.crs is None else cells.typed(GEOMETRY)
    plan = Plan(cells, {"time": NOTHING, GEOMETRY: f"{shapes}::BLOB", **roles})

    def shape(query: str) -> str:
        return f"""SELECT * REPLACE (coalesce(problem, ({reject})::reason) AS problem)
            FROM ({times.parsed(query)})"""

    found = scan(session, name, [plan], shape, session.feedback.part(0, 0.1))
    times.settle(found, order)
    return Features(found, table.crs or WGS84)


def settle_numbers(found: Scan, column: str, *, are_counts: bool = False) -> None:
    """Turn a column of text into numbers, and reject the rows that hold none.

    Whether 1,234 is a thousand or a little over one is decided for the column as a whole. Among
    counts of people it is a thousand unless another cell says otherwise, and 1.234 is in doubt
    unless many such stand among whole hundreds, with never a plain 1234.
    """
    session, name = found.session, found.name
    plain = f"regexp_replace(ascii_digits({column}), '[ '']', '', 'g')"
    grouped = r"-?[1-9]\d{{0,2}}(\{}\d{{3}})+(\{}\d+)?"
    by_commas = f"regexp_full_match(cell, '{grouped.format(',', '.')}')"
    by_points = f"regexp_full_match(cell, '{grouped.format('.', ',')}')"
    has_decimal_comma, has_decimal_point, doubtful, pointed, by_thousands = session.row(rf"""
        SELECT bool_or(contains(cell, ',') AND NOT {by_commas}
                       OR {by_points} AND cell LIKE '%.%.%'),
            bool_or(contains(cell, '.') AND NOT {by_points} OR {by_commas} AND cell LIKE '%,%,%'),
            min(cell) FILTER (contains(cell, ',')), min(cell) FILTER (contains(cell, '.')),
            count_if(contains(cell, '.')) >= 5 AND bool_or(regexp_full_match(cell, '\d{{3}}'))
                AND NOT bool_or(regexp_full_match(cell, '\d{{4,}}|.*,.*'))
        FROM (SELECT {plain} AS cell FROM {name})
        WHERE regexp_full_match(cell, '[-+]?[\d.,]+([eE][-+]?\d+)?')""")
    if are_counts and not has_decimal_comma and not has_decimal_point:
        doubtful, has_decimal_comma = pointed, by_thousands
    if doubtful and has_decimal_comma == has_decimal_point:
        mark = "comma" if "," in doubtful else "point"
        raise CrossingsError(
            f"In {found.tables[0].name}, it is unclear whether the {mark} in {doubtful} marks "
            "decimals or thousands.",
            "Save the numbers without thousands separators and with a decimal point.",
        )
    number = (
        f"replace(replace({plain}, '.', ''), ',', '.')"
        if has_decimal_comma
        else (f"replace({plain}, ',', '')")
    )
    session.run(f"""
        ALTER TABLE {name} ALTER {column} TYPE DOUBLE USING TRY_CAST({number} AS DOUBLE);
        UPDATE {name} SET problem = {Reason.NO_VALUE.sql}
        WHERE problem IS NULL AND isfinite({column}) IS NOT TRUE""")
