"""Recognising columns by their names, and a header among title rows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

HEADER_SEARCH_ROWS = 50

DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
DAY_OR_TIME = re.compile(rf"\s*(?:{DATE}|(?:19|20)\d\d[01]\d[0-3]\d(?:\d{{6}})?)(?:[ T].*)?")

RowTest = Callable[[Sequence[str]], bool]

_REMARK = re.compile(r"\(.*?\)|\[.*?\]")


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """'Créé le (UTC)' and 'cree_le' are the same name."""
    letters = unicodedata.normalize("NFKD", _REMARK.sub("", name[:200]).casefold())
    return "".join(filter(str.isalnum, letters))


def rank(name: str, known: str) -> int:
    """How early the best word of a column's name comes among these; 99 if none does."""
    words = words_of(name)
    return next((n for n, word in enumerate(known.split()) if simplified(word) in words), 99)


def words_of(name: str) -> set[str]:
    spaced = re.sub("(?<=[a-z])(?=[A-Z][a-z])", " ", name[:200]).replace("IDP s", "IDPs")
    return set(map(simplified, re.findall(r"[^\W\d_]+", spaced)))


def _matcher(name: str) -> Callable[[str, str], bool] | None:
    return str.endswith if name.startswith("*") else str.startswith if name.endswith("*") else None


class Vocabulary:
    """The names under which each role's column is known, best first.

    `*name` stands for any name that ends so and `name*` for any that starts so, provided that only
    one column does.
    """

    def __init__(self, spellings: Mapping[str, str], is_data: RowTest = lambda _: False) -> None:
        """`is_data` tells the rows of a table that may come without a header."""
        self.spellings, self.is_data = dict(spellings), is_data
        self._names = {
            role: [(_matcher(name), simplified(name)) for name in names.split()]
            for role, names in spellings.items()
        }
        self._any_name = re.compile(
            "|".join(
                ".*" * name.startswith("*") + simplified(name) + ".*" * name.endswith("*")
                for names in spellings.values()
                for name in names.split()
            )
        )

    def including(self, columns: Mapping[str, str]) -> Vocabulary:
        """With the user's own choices for some roles."""
        chosen = {role: simplified(c) for role, c in columns.items() if not c.isdecimal()}
        return type(self)(self.spellings | chosen, self.is_data)

    def recognise(self, columns: Sequence[str]) -> dict[str, str]:
        free: dict[str, str] = {}
        for column in columns:
            free.setdefault(simplified(column), column)
        found: dict[str, str] = {}
        if not any(map(self._any_name.fullmatch, free)):  # as in most rows that are tried
            return found
        for role, names in self._names.items():
            for matches, name in names:
                fits = [n for n in free if matches(n, name)] if matches else [name]
                if name and len(fits) == 1 and fits[0] in free:
                    found[role] = free.pop(fits[0])
                    break
        return found

    def score(self, row: Sequence[str]) -> tuple[int, int]:
        """How much a row looks like the header: roles recognised, then cells filled."""
        return len(self.recognise(row)), sum(bool(cell.strip()) for cell in row)

    def heading(self, rows: Sequence[Sequence[str]], header: int) -> tuple[Sequence[str], int]:
        """The columns' names, given the row that looks most like them, and the last such row."""
        return rows[header], header


class Header(NamedTuple):
    row: int | None  # None where the table has no header
    names: Sequence[str]
    first: int  # the first row of data


def find_header(rows: Sequence[Sequence[str]], vocabulary: Vocabulary) -> Header:
    candidates = range(min(len(rows), HEADER_SEARCH_ROWS))
    header = max(candidates, key=lambda index: vocabulary.score(rows[index]))
    if vocabulary.is_data(rows[header]):
        return Header(None, (), next(n for n in candidates if vocabulary.is_data(rows[n])))
    names, header = vocabulary.heading(rows, header)
    below = [cell.strip() for row in rows[header + 1 : header + 2] for cell in row if cell.strip()]
    is_hxl = len(below) > 1 and all(re.fullmatch(r"#\w+(\s*\+\w+)*", cell) for cell in below)
    return Header(header, names, header + 1 + is_hxl)


def is_dated(row: Sequence[str]) -> bool:
    return sum(map(bool, row)) > 2 and any(map(DAY_OR_TIME.fullmatch, row))


def column_names(header: Sequence[str], width: int) -> tuple[str, ...]:
    """Names that are trimmed, never empty, and distinct in any letter case."""
    names: dict[str, str] = {}
    for number, cell in enumerate([*header, *[""] * (width - len(header))], 1):
        name = cell.strip() or f"column {number}"
        while name.lower() in names:
            name = f"{name} {number}"
        names[name.lower()] = name
    return tuple(names.values())
