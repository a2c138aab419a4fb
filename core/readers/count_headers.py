"""Finding the header of a table of counts, which may hold dates or fill two rows."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import zip_longest

from .days import parse_day
from .headers import DAY_OR_TIME, Vocabulary
from .raw import RawTable
from .sites import COORDINATES

FEWEST_DATED_COLUMNS = 3

_NUMBER = re.compile(r"[-+\d.,\s']*")
_WEEK = re.compile(r"\d{4}-?W\d\d", re.IGNORECASE)


@lru_cache(maxsize=4096)
def is_day(text: str) -> bool:
    if DAY_OR_TIME.fullmatch(text) or _WEEK.fullmatch(text):
        return True
    without_clock = re.sub(r"\d\d?:\d\d.*", "", text[:100])
    return not re.fullmatch(r"[-+]?[\d\s']*([.,]\d+)?", text) and any(parse_day(without_clock))


def _is_data(row: Sequence[str]) -> bool:
    days = sum(map(is_day, row))
    return 0 < days < FEWEST_DATED_COLUMNS and any(cell and _NUMBER.fullmatch(cell) for cell in row)


class _CountVocabulary(Vocabulary):
    def score(self, row: Sequence[str]) -> tuple[int, int]:
        """The header names or holds the dates, and has more names than any title has."""
        filled = [cell.strip() for cell in row if cell.strip()]
        days = sum(map(is_day, filled[:50]))
        if _is_data(filled[:50]):
            return 0, len(filled) > 1
        names_dates = not days and not {"time", "year"}.isdisjoint(self.recognise(filled))
        is_header = (names_dates and len(filled) > 1) or days >= FEWEST_DATED_COLUMNS
        words = sum(not _NUMBER.fullmatch(cell) for cell in filled)
        return int(is_header), len(filled) if is_header else words * (len(filled) > 1) * (not days)

    def heading(self, rows: Sequence[Sequence[str]], header: int) -> tuple[Sequence[str], int]:
        """Under cells that are merged across several columns, each name has two parts."""
        for top in (header, header - 1):
            if 0 <= top < len(rows) - 1 and (names := _joined(rows[top], rows[top + 1])):
                return names, top + 1
        return rows[header], header


def _joined(upper: Sequence[str], lower: Sequence[str]) -> list[str]:
    """Empty unless the lower row names the same parts for several groups of the upper."""
    parts = [cell.strip() for cell in lower if cell.strip()]
    groups = [cell for cell in upper if cell.strip()]
    is_words = not any(is_day(cell) or _NUMBER.fullmatch(cell) or cell[0] == "#" for cell in parts)
    repeated = {part for part, uses in Counter(parts).items() if uses > 1} - {"N/A", "NA", "n/a"}
    if not is_words or not repeated or len(groups) < 2 or any(map(is_day, groups)):
        return []
    names, group = [], ""
    for above, below in zip_longest(map(str.strip, upper), map(str.strip, lower), fillvalue=""):
        group = above or (group if below else "")
        names.append(": ".join(filter(None, [group, below])))
    return names


VOCABULARY = _CountVocabulary(
    {
        "time": "date fecha datum data التاريخ ds day jour dia tag datetime timestamp time "
        "year_week week epi_week semaine semana woche start period year_month month mois mes monat "
        "*date date*",
        "year": "year annee ano jahr السنة",
        "month": "month mois mes monat الشهر",
        "week": "week epi_week semaine semana woche",
        **COORDINATES,
    },
    _is_data,
)


def has_dates(table: RawTable) -> bool:
    """A sheet of notes may well have one."""
    roles = VOCABULARY.recognise(table.columns)
    cells = [*table.columns, *(cell for row in table.sample[:9] for cell in row[:20])]
    return "time" in roles or "year" in roles or sum(map(is_day, cells)) >= FEWEST_DATED_COLUMNS
