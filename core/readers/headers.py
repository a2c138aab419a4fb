"""Recognising columns by their names, and a header among title rows."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache

HEADER_SEARCH_ROWS = 50

_REMARK = re.compile(r"\(.*?\)|\[.*?\]")


@lru_cache(maxsize=4096)
def simplified(name: str) -> str:
    """'Créé le (UTC)' and 'cree_le' are the same name."""
    letters = unicodedata.normalize("NFKD", _REMARK.sub("", name[:200]).casefold())
    return "".join(filter(str.isalnum, letters))


def _matcher(name: str) -> Callable[[str, str], bool] | None:
    return str.endswith if name.startswith("*") else str.startswith if name.endswith("*") else None


class Vocabulary:
    """The names under which each role's column is known, best first.

    `*name` stands for any name that ends so and `name*` for any that starts so, provided that only
    one column does.
    """

    def __init__(self, spellings: Mapping[str, str]) -> None:
        self.spellings = dict(spellings)
        self._names = {
            role: [(_matcher(name), simplified(name)) for name in names.split()]
            for role, names in spellings.items()
        }

    def including(self, columns: Mapping[str, str]) -> Vocabulary:
        """With the user's own choices for some roles."""
        return Vocabulary(self.spellings | {role: simplified(c) for role, c in columns.items()})

    def recognise(self, columns: Sequence[str]) -> dict[str, str]:
        free: dict[str, str] = {}
        for column in columns:
            free.setdefault(simplified(column), column)
        found = {}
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


def find_header(rows: Sequence[Sequence[str]], vocabulary: Vocabulary) -> tuple[int, int]:
    """The index of the header, and of the first row of data below it."""
    candidates = range(min(len(rows), HEADER_SEARCH_ROWS))
    header = max(candidates, key=lambda index: vocabulary.score(rows[index]))
    below = [cell.strip() for row in rows[header + 1 : header + 2] for cell in row if cell.strip()]
    is_hxl = len(below) > 1 and all(re.fullmatch(r"#\w+(\s*\+\w+)*", cell) for cell in below)
    return header, header + 1 + is_hxl


def column_names(header: Sequence[str], width: int) -> tuple[str, ...]:
    """Names that are trimmed, never empty, and distinct in any letter case."""
    names: dict[str, str] = {}
    for number, cell in enumerate([*header, *[""] * (width - len(header))], 1):
        name = cell.strip() or f"column {number}"
        while name.lower() in names:
            name = f"{name} {number}"
        names[name.lower()] = name
    return tuple(names.values())
