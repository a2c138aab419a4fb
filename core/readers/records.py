"""Small tables that define a model, such as edges or closures. No row of these may be lost."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from ..arrays import Floats
from ..crs import WGS84
from ..errors import CrossingsError
from ..feedback import counted
from ..geometry import Shapes, reproject
from ..results import GEOMETRY
from ..session import Session
from ..settings.reading import TextSettings
from . import times
from .features import only_table, read_features, settle_numbers
from .headers import Vocabulary
from .post_plans import listing
from .raw import RawTable, Reason, Source
from .scan import Account, Cells, Scan
from .sources import open_tables

MOST_RECORDS, MOST_COLUMNS = 1_000_000, 200

_OPEN_ENDED = "('ongoing', 'open', 'until further notice', 'en cours')"


@dataclass(frozen=True)
class Records:
    """A column is asked for by its role or its own name. One that the table lacks is empty."""

    scan: Scan
    roles: Mapping[str, str]
    shapes: Shapes  # in degrees; None where a row has none
    settings: TextSettings

    @property
    def table(self) -> RawTable:
        return self.scan.tables[0]

    @property
    def account(self) -> Account:
        return Account((self.table.name,), len(self.shapes), {})

    @property
    def others(self) -> list[str]:
        """The columns that have no role."""
        return [n for n in self.table.columns if n not in self.roles.values() and n != GEOMETRY]

    def texts(self, column: str) -> list[str]:
        cell = self._cell(column)
        rows = self.scan.session.rows(rf"""
            SELECT coalesce(regexp_replace({cell}, '^(\d+)\.0$', '\1'), '') FROM records""")
        return [text for (text,) in rows]

    def numbers(self, column: str, *, are_counts: bool = False) -> Floats:
        """NaN for an empty cell."""
        found = self._column(column)
        settle_numbers(found, "value", are_counts=are_counts and self.table.is_text)
        self._insist(column, "a number")
        values: Floats = found.session.arrays("SELECT coalesce(value, 'NaN') AS n FROM one")["n"]
        return values

    def holds_numbers(self, column: str) -> bool:
        cell = self._cell(column)
        query = f"""SELECT bool_and(decimal_number({cell}) IS NOT NULL) FROM records
            WHERE NOT means_nothing({cell})"""
        return bool(self.scan.session.row(query)[0])

    def days(self, *columns: str) -> list[list[date | None]]:
        """By column. All of them together settle the order of day and month."""
        session, count = self.scan.session, len(self.shapes)
        cells = " UNION ALL ".join(
            f"SELECT file, NULL::reason AS problem, {self._cell(name)} AS cell, "
            f"CASE WHEN lower(cell) NOT IN {_OPEN_ENDED} THEN cell END AS time FROM records"
            for name in columns
        )
        session.run(f"CREATE OR REPLACE TABLE one AS {times.parsed(cells)}")
        times.settle(Scan(session, "one", self.scan.tables), self.settings.date_order)
        self._insist(" or ".join(columns), "a date")
        rows = session.rows("SELECT (time + to_minutes(coalesce(zone_min, 0)))::DATE FROM one")
        return [[day for (day,) in rows[n * count :][:count]] for n in range(len(columns))]

    def fault(self, row: int, what: str, remedy: str) -> CrossingsError:
        return CrossingsError(f"Record {row + 1:,} of {self.table.name} {what}.", remedy)

    def _cell(self, column: str) -> str:
        name = self.roles.get(column) or self.table.find(column)
        return f"cell{self.table.columns.index(name)}" if name else "NULL::VARCHAR"

    def _column(self, column: str) -> Scan:
        self.scan.session.run(f"""CREATE OR REPLACE TABLE one AS
            SELECT NULL::reason AS problem, {self._cell(column)} AS cell,
                CASE WHEN cell[-1] = '%' THEN trim(cell[:-2]) || 'e-2' ELSE cell END AS value
            FROM records""")
        return Scan(self.scan.session, "one", self.scan.tables)

    def _insist(self, column: str, kind: str) -> None:
        for row, cell in self.scan.session.rows("""SELECT rowid, cell FROM one
            WHERE problem IS NOT NULL AND NOT means_nothing(cell) ORDER BY rowid LIMIT 1"""):
            what = f'has "{cell[:40]}" as its {column}, which is not {kind}'
            raise self.fault(row % len(self.shapes), what, "Correct it, or leave the cell empty.")


def read_records(
    session: Session,
    source: Source,
    vocabulary: Vocabulary,
    needs: Sequence[str],
    settings: TextSettings,
) -> Records:
    """The records stay readable until the next call."""

    def fits(table: RawTable) -> bool:
        return set(needs) <= vocabulary.recognise(table.columns).keys()

    table = only_table(open_tables(session, source, vocabulary, settings.encoding), fits)
    if not fits(table) or len(table.columns) > MOST_COLUMNS:
        raise CrossingsError(
            f"{table.name} has over {MOST_COLUMNS} columns."
            if fits(table)
            else f"{table.name} needs the columns {', '.join(needs)}.",
            listing(table),
        )
    cells = Cells(table)
    roles = {f"cell{n}": cells(name) for n, name in enumerate(table.columns) if name != GEOMETRY}
    found = read_features(session, "records", cells, roles)
    if ragged := table.unparsed.total():
        raise CrossingsError(
            f"{table.name} has {counted(ragged, 'row')} with {Reason.RAGGED.value}.",
            "Give each row one cell for each column.",
        )
    if session.row("SELECT count(*) FROM records")[0] > MOST_RECORDS:
        raise CrossingsError(f"{table.name} has over {MOST_RECORDS:,} rows.", "Check the file.")
    shapes = reproject(found.shapes(session), found.crs, WGS84)
    return Records(found.scan, vocabulary.recognise(table.columns), shapes, settings)
