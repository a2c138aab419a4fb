"""One pass over raw tables into a table of the session, with an account of every row."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
import pyarrow as pa

from .. import arrays
from ..errors import CrossingsError
from ..feedback import Feedback, counted
from ..session import Session
from ..sql import literals
from .delimited import open_quote
from .raw import RawTable, Reason

NOTHING = "NULL::VARCHAR"


class Cells:
    """Gives the SQL for a table's cells by name, and remembers which were asked for."""

    def __init__(self, table: RawTable) -> None:
        self.table = table
        self.wanted: list[str] = []

    def __call__(self, *names: str) -> str:
        """The first of these cells that is filled, as trimmed text."""
        cells = [f"tidy({cell}::VARCHAR)" for cell in map(self.typed, names) if cell != NOTHING]
        return f"coalesce({', '.join(cells)})" if cells else NOTHING

    def typed(self, name: str) -> str:
        """A cell in the type that the file gave it."""
        column = self.table.find(name) if name else None
        if column is None:
            return NOTHING
        if column not in self.wanted:
            self.wanted.append(column)
        return f"c{self.wanted.index(column)}"


@dataclass(frozen=True)
class Plan:
    """Which SQL over a table's cells gives each role."""

    cells: Cells
    roles: Mapping[str, str]

    def column_of(self, role: str) -> str | None:
        """The first column that a role reads."""
        found = re.search(r"\bc(\d+)\b", self.roles[role])
        return self.cells.wanted[int(found[1])] if found else None

    def place_of(self, role: str) -> str:
        """That column's name in a batch."""
        return f"f{self.cells.table.columns.index(str(self.column_of(role)))}"

    def query(self) -> str:
        roles = ", ".join(f'{sql} AS "{role}"' for role, sql in self.roles.items())
        return f"SELECT file, problem, {roles} FROM ({self.cells.table.select(self.cells.wanted)})"


@dataclass(frozen=True)
class Account:
    """Rows read = rows used + rows rejected."""

    sources: tuple[str, ...]
    used: int
    rejected: Mapping[Reason, int]

    @property
    def rows_rejected(self) -> int:
        return sum(self.rejected.values())

    @property
    def rows_read(self) -> int:
        return self.used + self.rows_rejected

    def reported(
        self, feedback: Feedback, examples: Mapping[Reason, str], noun: str = "row"
    ) -> Account:
        """Log the rows. It is an error if none can be used."""
        reasons = [
            f"{counted(rows, noun)} with {reason.value}{examples.get(reason, '')}"
            for reason, rows in Counter(self.rejected).most_common()
        ]
        if not self.used:
            raise _nothing_usable(self.sources, reasons)
        feedback.info(
            f"Read {counted(self.rows_read, noun)}: {self.used:,} used, "
            f"{self.rows_rejected:,} rejected."
        )
        for reason in reasons:
            feedback.warn(f"Rejected {reason}.")
        return self


@dataclass(frozen=True)
class Scan:
    """A session table with the columns `file` (an index into `tables`) and `problem`."""

    session: Session
    name: str
    tables: Sequence[RawTable]

    def locate(self, row_id: int) -> tuple[str, int]:
        """The file that a row came from, and its number among that file's records."""
        file, number = self.session.row(f"""
            SELECT file, count(*) FROM {self.name} WHERE rowid <= {row_id}
            AND file = (SELECT file FROM {self.name} WHERE rowid = {row_id}) GROUP BY file""")
        return self.tables[file].name, number

    def account(self, noun: str = "row") -> Account:
        rejected: Counter[Reason] = sum((table.unparsed for table in self.tables), Counter())
        used, examples = 0, {}
        for problem, rows, first in self.session.rows(
            f"SELECT problem, count(*), min(rowid) FROM {self.name} GROUP BY problem"
        ):
            if problem is None:
                used = rows
            else:
                rejected[Reason[problem]] += rows
                examples[Reason[problem]] = " (first: {}, record {:,})".format(*self.locate(first))
        sources = tuple(table.name for table in self.tables)
        return Account(sources, used, rejected).reported(self.session.feedback, examples, noun)


def _nothing_usable(sources: Sequence[str], reasons: Sequence[str]) -> CrossingsError:
    name = sources[0] if len(sources) == 1 else "The input"
    if not reasons:
        return CrossingsError(
            f"{name} is empty: it has column names but no rows.",
            "Check the export, and any filter or selection on the layer.",
        )
    return CrossingsError(
        f"{name} has no row that can be used: {'; '.join(reasons)}.",
        "Correct those columns, or choose others in the import tool.",
    )


def prepare(session: Session) -> None:
    """Define what a plan's SQL relies on."""
    session.run(
        "CREATE TYPE IF NOT EXISTS reason AS ENUM "
        f"(SELECT unnest({literals(reason.name for reason in Reason)}))"
    )
    session.define(Path(__file__).with_name("cells.sql"))


def statements(
    session: Session, plans: Sequence[Plan], feedback: Feedback, ways: int = 1
) -> Iterator[tuple[Plan, Iterator[pa.RecordBatch]]]:
    """Each plan with the batches that its query reads; in up to so many streams, for threads."""
    prepare(session)
    tables = [plan.cells.table for plan in plans]
    session.files_read += [table.path for table in tables if table.path]
    sizes = np.array([max(table.size, 1) for table in tables], float)
    shares, done = sizes / sizes.sum(), np.zeros(len(tables))

    def progress(file: int, fraction: float) -> None:
        done[file] = fraction
        feedback.progress(min(float((done * shares).sum()), 1))

    def batches(files: Sequence[int]) -> Iterator[pa.RecordBatch]:
        for file in files:
            for batch in tables[file].stream(plans[file].cells.wanted, partial(progress, file)):
                origin = arrays.numbers(np.full(len(batch), file, np.int32))
                yield pa.RecordBatch.from_arrays(
                    [*batch.columns, origin], [*batch.schema.names, "file"]
                )

    # Text files with the same plan share one statement, which counts in a folder of thousands.
    def statement(file: int) -> tuple[str, int]:
        return plans[file].query(), -1 if tables[file].is_text else file

    for _, alike in groupby(range(len(plans)), statement):
        files = list(alike)
        for way in range(min(ways, len(files))):
            yield plans[files[way]], batches(files[way::ways])


def scan(
    session: Session,
    name: str,
    plans: Sequence[Plan],
    shape: Callable[[str], str],
    feedback: Feedback,
) -> Scan:
    """Fill the table `name` with `shape` of each plan's query, keeping the order of the rows."""
    tables, exists = [plan.cells.table for plan in plans], False
    for plan, batches in statements(session, plans, feedback):
        verb = f"INSERT INTO {name}" if exists else f"CREATE OR REPLACE TABLE {name} AS"
        exists |= session.consume(f"{verb} {shape(plan.query())}", batches)
    if not exists:
        raise _nothing_usable([table.name for table in tables], [])
    result = Scan(session, name, tables)
    (swallowing,) = session.row(
        f"SELECT min(rowid) FROM {name} WHERE problem = {Reason.OPEN_QUOTE.sql}"
    )
    if swallowing is not None:
        file, record = result.locate(swallowing)
        raise open_quote(file, f" in record {record:,}")
    return result
