"""Recognising the columns of a table of flows, and turning a wide one into one row a flow."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pyarrow as pa

from .. import arrays
from .days import parse_day
from .headers import Vocabulary, rank, simplified, words_of
from .raw import Progress, RawTable, numbered

SIDES = {
    "origin": "origin orig origins from source previous departure home origine provenance depart "
    "origen origem procedencia herkunft von من الأصل المصدر المغادرة",
    "destination": "destination dest destinations to target current arrival host asylum arrivee "
    "accueil vers destino llegada ziel nach إلى الوجهة الوصول",
}
_PEOPLE = (
    "people individuals persons subscribers migrants idps displaced refugees arrivals personnes "
    "individus personas individuos pessoas personen العدد الأفراد count flow flows value total "
    "number n weight volume nombre cantidad anzahl"
)
_NOT_PEOPLE = set(
    "households household hh hhs families menages hogares male female men women".split()
)
_NOT_A_PLACE = set("date day time lat lon lng latitude longitude x y need reason type".split())
_NUMBER = re.compile(r"[-<≤\d.,\s]*")


class _FlowVocabulary(Vocabulary):
    def score(self, row: Sequence[str]) -> tuple[int, int]:
        """The header names both sides or, in a matrix, has the fewest numbers."""
        words = sum(not _NUMBER.fullmatch(cell) for cell in row)
        return sum(map(bool, sides_of(row).values())) + bool(people_of(row) and words > 2), words


VOCABULARY = _FlowVocabulary(
    {
        "status": "status",
        "end": "end end_date date_to to_date period_end until",
        "time": "start start_date date_from from_date period_start date day month_start month_end "
        "period datetime time week year_week year_month month fecha mois mes semaine datum "
        "التاريخ *date date*",
        "year": "year annee ano jahr السنة",
    }
)


def people_of(columns: Sequence[str]) -> str | None:
    """The column of people, unless two are equally likely."""
    counts = [name for name in columns if not words_of(name) & _NOT_PEOPLE]
    ranked = sorted((rank(name, _PEOPLE), len(words_of(name)), name) for name in counts)
    is_clear = ranked and ranked[0][0] < 99 and ranked[0][:2] not in (r[:2] for r in ranked[1:])
    return ranked[0][2] if is_clear else None


def sides_of(columns: Sequence[str]) -> dict[str, Sequence[str]]:
    """Every column that may name an origin or a destination: a code, a name, a parent."""
    places = [name for name in columns if not words_of(name) & _NOT_A_PLACE]
    found: dict[str, Sequence[str]] = {}
    for side, other in (SIDES, reversed(SIDES)):
        own = [name for name in places if rank(name, SIDES[side]) < rank(name, SIDES[other])]
        found[side] = sorted(own, key=lambda name: simplified(name) != side)
    return found


def as_long(table: RawTable) -> tuple[RawTable, str]:
    """A table with a column for each date or destination as one with a row for each filled cell.

    Also what was done, in words.
    """
    sides = sides_of(table.columns)
    numeric = [n for n in table.columns if all(map(_NUMBER.fullmatch, table.first_cells(n)))]
    dated = [name for name in numeric if any(parse_day(name)) or re.fullmatch(r"\d{4}", name)]
    if not table.is_text or not table.sample:
        return table, ""
    if all(sides.values()) and dated:
        kept = [name for side in sides.values() for name in side]
        return _unpivoted(table, kept, kept, dated, "date"), "Each date has a column."
    first, *others = table.columns
    hosts = [name for name in others if simplified(name) not in ("total", "sum")]
    is_square = len(set(hosts) & set(table.first_cells(first))) >= 2
    if is_square and set(others) <= set(numeric):
        explanation = "It is a matrix: the rows are taken as origins, the columns as destinations."
        return _unpivoted(table, [first], ["origin"], hosts, "destination"), explanation
    return table, ""


def _unpivoted(
    table: RawTable, kept: Sequence[str], names: Sequence[str], wide: Sequence[str], role: str
) -> RawTable:
    def read(_: Sequence[int], progress: Progress) -> Iterator[pa.RecordBatch]:
        for batch in table.stream(table.columns, progress):
            for name in wide:
                cells = [batch.column(table.columns.index(each)) for each in (*kept, name)]
                cells.append(arrays.texts([name] * len(batch)))
                yield numbered(cells, range(len(cells))).filter(cells[-2].is_valid())

    return replace(table, columns=(*names, "people", role), read=read, problem="NULL", sample=())
