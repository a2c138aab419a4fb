"""Calendar days as people write them. A file has few distinct days, so Python can parse each."""

from __future__ import annotations

import re
import unicodedata
from datetime import date
from typing import NamedTuple

FIRST_YEAR, LAST_YEAR = 1900, 2200

# English, French, Spanish, Portuguese and German
_MONTHS = (
    "january janvier enero janeiro januar janner",
    "february fevrier febrero fevereiro februar",
    "march mars marzo marco marz mrz",
    "april avril abril",
    "may mai mayo maio",
    "june juin junio junho juni",
    "july juillet julio julho juli",
    "august aout agosto",
    "september septembre septiembre setembro",
    "october octobre octubre outubro oktober",
    "november novembre noviembre novembro",
    "december decembre diciembre dezembro dezember",
)
_FILLERS = re.compile(
    r"(mon|tue?s?|wed(nes)?|thu?r?s?|fri|sat(ur)?|sun)(day)?|(lun|mar|mercre|jeu|vendre|same)di"
    r"|dimanche|lunes|martes|miercoles|jueves|viernes|sabado|domingo"
    r"|(mon|diens|donners|frei|sams|sonn)tag|mittwoch|st|nd|rd|er|de|of|at|a|as|las|um|t"
)


class Day(NamedTuple):
    """The two readings of a text, which are the same unless the order matters."""

    day_first: date | None
    month_first: date | None


def parse_day(text: str) -> Day:
    plain = "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))
    numbers = re.findall(r"\d{1,9}", plain)
    words = [w for w in re.findall(r"[^\W\d_]+", plain.lower()) if not _FILLERS.fullmatch(w)]
    if len(words) == 1 and len(numbers) == 2:
        day, year = reversed(numbers) if len(numbers[0]) == 4 else numbers
        return _certain(year, _month(words[0]), day)
    if len(words) == 1 and len(numbers) == 1 and len(numbers[0]) == 4:  # September 2015
        return _certain(numbers[0], _month(words[0]), "1")
    if words:
        return Day(None, None)
    if len(numbers) == 1 and len(digits := numbers[0]) == 8:
        return _certain(digits[:4], digits[4:6], digits[6:])
    if len(numbers) == 2 and len(numbers[0]) == 4:  # a month, such as 2015-09
        return _certain(numbers[0], numbers[1], "1")
    if len(numbers) == 2 and len(numbers[1]) == 4:
        return _certain(numbers[1], numbers[0], "1")
    if len(numbers) != 3:
        return Day(None, None)
    if len(numbers[0]) == 4:
        return _certain(*numbers)
    first, second, year = numbers
    return Day(_date(year, second, first), _date(year, first, second))


def _month(word: str) -> str:
    fitting = [
        number
        for number, names in enumerate(_MONTHS, 1)
        if len(word) >= 3 and any(name.startswith(word) for name in names.split())
    ]
    return str(fitting[0]) if len(fitting) == 1 else "0"


def _certain(year: str, month: str, day: str) -> Day:
    return Day(_date(year, month, day), _date(year, month, day))


def _date(year: str, month: str, day: str) -> date | None:
    full_year = int(year) + ((2000 if int(year) < 70 else 1900) if len(year) == 2 else 0)
    try:
        return (
            date(full_year, int(month), int(day)) if FIRST_YEAR <= full_year <= LAST_YEAR else None
        )
    except ValueError:
        return None
