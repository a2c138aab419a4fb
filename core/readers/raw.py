"""A table as it was found, before any column has a meaning."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path

import pyarrow as pa

from ..about import About
from ..results import GEOMETRY

Progress = Callable[[float], None]


class Reason(Enum):
    """Why a row was rejected."""

    RAGGED = "more or fewer cells than the header"
    BROKEN_JSON = "broken JSON"
    NOT_A_POST = "an error, notice or service message, not a post"
    EMPTY = "neither text nor a position"
    NO_TIME = "no time"
    BAD_TIME = "an unreadable time"
    STRAY_TIME = "a time half a year or more from all others, probably mistyped"
    NO_POSITION = "no position"
    BAD_POSITION = "an unreadable or impossible position"
    VAGUE_POSITION = "a position as vague as a province or a country"
    NO_PERSON = "no subscriber or author"
    UNKNOWN_TOWER = "a tower that is not in the tower sheet"
    UNPLACED_TOWER = "a tower that has no usable position or region"
    AMBIGUOUS_TOWER = "a tower that the sheet lists at several places at once"
    OUTSIDE = "a position outside all regions"
    NO_REGION = "no origin or no destination"
    UNKNOWN_REGION = "a name that matches no region"
    SAME_REGION = "the same region as origin and destination"
    OTHER_DAYS = "a date outside the chosen days"
    NEGATIVE = "a negative number of people"
    NO_VALUE = "no readable number"
    REPEAT = "a repeat of an earlier row"
    SUBTOTAL = "a total of other rows"
    NO_SERIES = "no name of a series"
    NO_ENTRY = "a place at which people do not enter the network"
    OPEN_QUOTE = "a quotation mark that is never closed"

    @property
    def sql(self) -> str:
        return f"'{self.name}'::reason"

    @property
    def number(self) -> int:
        """For arrays, in which 0 is a row that is used."""
        return list(Reason).index(self) + 1

    @staticmethod
    def numbered(number: int) -> Reason:
        return list(Reason)[number - 1]


@dataclass(frozen=True)
class RawTable:
    """Rows of cells. `read` streams Arrow batches; `select` is the SQL that picks cells from them.

    A batch names its columns `f0`, `f1`, ... by their place in `columns`, and holds at least
    those that were asked for.
    """

    name: str
    columns: tuple[str, ...]
    read: Callable[[Sequence[int], Progress], Iterator[pa.RecordBatch]]
    size: int = 1  # any measure of the work, to share out the progress bar
    crs: str | None = None  # set where there is a WKB column named GEOMETRY; "" if unknown
    about: About | None = None  # where the table is an earlier result
    is_text: bool = False  # every cell is text, and every batch holds every column
    problem: str = "NULL"  # SQL for the reason to reject a row
    types: Mapping[str, str] = field(default_factory=dict)  # SQL types of cells that come as text
    path: Path | None = None
    sample: Sequence[Sequence[str]] = ()  # the first rows, of a table of text
    has_header: bool = True
    unparsed: Counter[Reason] = field(default_factory=Counter)  # rows that reached no batch

    def find(self, name: str) -> str | None:
        """The table's own spelling of a column."""
        if name in self.columns:
            return name
        wanted = name.strip().casefold()
        return next((each for each in self.columns if each.strip().casefold() == wanted), None)

    def stream(self, wanted: Sequence[str], progress: Progress) -> Iterator[pa.RecordBatch]:
        return self.read([self.columns.index(name) for name in wanted], progress)

    def first_cells(self, column: str) -> list[str]:
        """Those of the sample that are filled."""
        place = self.columns.index(column)
        return [cell for row in self.sample if len(row) > place and (cell := row[place].strip())]

    def select(self, wanted: Sequence[str]) -> str:
        """SQL that adds `problem` to `batches`, and the wanted cells as `c0`, `c1`, ..."""
        cells = "".join(f", {self._cell(name)} AS c{n}" for n, name in enumerate(wanted))
        query = f"SELECT *, ({self.problem})::reason AS problem{cells} FROM batches"
        if not self.is_text:
            return query
        anything = ", ".join(f"tidy(f{n})" for n in range(len(self.columns)))
        return (
            f"{query} WHERE CASE WHEN f0 > '!' THEN true ELSE coalesce({anything}) IS NOT NULL END"
        )

    def _cell(self, name: str) -> str:
        cell = f"f{self.columns.index(name)}"
        return f"TRY_CAST({cell} AS {self.types[name]})" if name in self.types else cell


# A file or folder, a layer that QGIS has open, or the tables that were found in either
Source = Path | RawTable | list[RawTable]


def numbered(arrays: Sequence[pa.Array], places: Sequence[int]) -> pa.RecordBatch:
    """A batch whose columns are named by their places in the table."""
    return pa.RecordBatch.from_arrays(list(arrays), [f"f{place}" for place in places])


def with_geometry(attributes: Sequence[str]) -> tuple[str, ...]:
    """The columns of a layer: its attributes, then its geometry."""
    return (*(f"{name}_" if name.lower() == GEOMETRY else name for name in attributes), GEOMETRY)
