"""Folding away case, accents and Arabic letter forms, written once, in SQL."""

from __future__ import annotations

import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from functools import reduce
from itertools import product

from ..session import Session
from ..sql import literal, literals

# Letters that stripping accents leaves alone
_REPLACED = {"ß": "ss", "æ": "ae", "œ": "oe", "ı": "i", "đ": "d", "ł": "l", "ø": "o", "ς": "σ"}
_REPLACED |= {"ة": "ه", "ى": "ي", "ی": "ي", "ک": "ك", "ٱ": "ا"}

# Tatweel, the lone hamza, soft hyphens, and joiners and direction marks
_SILENT = r"\x{640}\x{621}\x{ad}\x{200b}-\x{200f}"
_MARKS = r"\x{300}-\x{36f}\x{610}-\x{61a}\x{64b}-\x{65f}\x{670}"
IGNORED = f"[{_MARKS}{_SILENT}]"

# Arabic presentation forms, as text copied from a PDF has them, and full-width Latin
_SHAPED = [chr(code) for code in (*range(0xFE80, 0xFEFD), *range(0xFF21, 0xFF5B))]
_SHAPED_CLASS = r"\x{fe80}-\x{fefc}\x{ff21}-\x{ff5a}"
IRREGULAR = f"[{_SHAPED_CLASS}]"  # what `spellings` does not list

_ALPHABETS = "SELECT unnest(range(32, 1792) || range(7680, 8192))::INTEGER AS code"


def define_fold(session: Session) -> None:
    """Define the SQL macro `fold(text)`."""
    plain = {shaped: unicodedata.normalize("NFKC", shaped) for shaped in _SHAPED}
    single = {shaped: letter for shaped, letter in plain.items() if len(letter) == 1}
    translated = f"translate(t, {literal(''.join(single))}, {literal(''.join(single.values()))})"
    unshaped = _replacing(translated, {k: v for k, v in plain.items() if k not in single})
    stripped = f"""regexp_replace(lower(strip_accents(
        CASE WHEN regexp_matches(t, '[{_SHAPED_CLASS}]') THEN {unshaped} ELSE t END)),
        '[{_SILENT}]', '', 'g')"""
    session.run(f"""
        CREATE OR REPLACE MACRO fold(t) AS
        CASE WHEN strlen(t) = length(t) THEN lower(t) ELSE {_replacing(stripped, _REPLACED)} END""")


def _replacing(sql: str, replacements: dict[str, str]) -> str:
    return reduce(
        lambda s, pair: f"replace({s}, '{pair[0]}', '{pair[1]}')", replacements.items(), sql
    )


def fold_all(session: Session, texts: Iterable[str]) -> dict[str, str]:
    distinct = list(set(texts))
    rows = session.rows(f"SELECT fold(t) FROM unnest({literals(distinct)}) AS each(t)")
    return {text: folded for text, (folded,) in zip(distinct, rows, strict=True)}


def spellings(session: Session) -> dict[str, str]:
    """For each folded letter of Latin, Greek, Cyrillic and Arabic, all that fold to it.

    A ligature counts for both of its letters, and `with_ligatures` covers the two together.
    """
    found: dict[str, str] = defaultdict(str)
    for letter, folded in session.rows(
        f"SELECT letter, fold(letter) FROM (SELECT chr(code) AS letter FROM ({_ALPHABETS}))"
    ):
        for each in set(folded):
            found[each] += letter
    return dict(found)


def with_ligatures(folded: str) -> set[str]:
    """A folded word, and the shorter runs of letters that it is when written with ß, æ or œ."""
    words = {folded}
    for pair in (letters for letters in _REPLACED.values() if len(letters) == 2):
        for word in list(words):
            first, *rest = word.split(pair)
            for joints in product((pair, pair[0]), repeat=len(rest)):
                words.add(first + "".join(map(str.__add__, joints, rest)))
    return words
