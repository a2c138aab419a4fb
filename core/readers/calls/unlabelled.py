"""Telling the columns of call records that have no header by what they hold."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

from ...errors import CrossingsError
from ..headers import DAY_OR_TIME
from ..raw import RawTable

TowerCounter = Callable[[Sequence[str]], int]  # how many of these ids are towers

_CLOCK = re.compile(r"\d\d?[:h]\d\d(:\d\d(\.\d+)?)?( ?[ap]m)?|[0-2]\d[0-5]\d[0-5]\d", re.IGNORECASE)
_DEGREES = re.compile(r"-?\d{1,3}[.,]\d{2,}")
_ORANGE = {"person": 2, "time": 4, "lon": 6, "lat": 7}
_ORANGE_SERVICES = re.compile("1[12]|2[12]")
_SHORTEST_NUMBER = 5  # of digits; a shorter first column may be a type of record


def guess_columns(
    table: RawTable, chosen: Mapping[str, str], count_towers: TowerCounter | None
) -> dict[str, str]:
    """Role to column. Where the first rows leave a doubt, the user is asked."""
    width = len(table.columns)
    cells = [table.first_cells(column) for column in table.columns]
    found = {role: table.columns.index(name) for role, name in chosen.items()}

    def holds(place: int, pattern: re.Pattern[str]) -> bool:
        return 2 * sum(bool(pattern.fullmatch(cell)) for cell in cells[place]) > len(cells[place])

    def free() -> list[int]:
        return [place for place in range(width) if cells[place] and place not in found.values()]

    if width == 8 and holds(1, _ORANGE_SERVICES) and holds(4, DAY_OR_TIME) and holds(7, _DEGREES):
        found = _ORANGE | found
    for place in free():
        if holds(place, DAY_OR_TIME):
            found.setdefault("time", place)
    if found.get("time", -2) + 1 in free() and holds(found["time"] + 1, _CLOCK):
        has_clock = any(":" in cell for cell in cells[found["time"]])
        if not has_clock and len(free()) + len(found) > 3:
            found["clock"] = found["time"] + 1
    if not {"place", "lon"} & set(found) and not any(holds(n, _DEGREES) for n in free()):
        people_first = free()[0 if "person" in found else 1 :]
        found |= _places(cells, free(), people_first, count_towers)
    if left := free():
        if "other_cell" in found:
            found["other"] = left[-1]
        if len(left) == 1 or _holds_people(cells[left[0]]):
            found.setdefault("person", left[0])
    if not {"person", "time"} <= set(found) or not {"place", "lon"} & set(found):
        raise CrossingsError(
            f"{table.name} has no header, and its {width} columns do not show which is which.",
            "Add a header such as msisdn,datetime,cell_id, or give the columns by number "
            "(PERSON_COLUMN, TIME_COLUMN, and PLACE_COLUMN or LON_COLUMN and LAT_COLUMN). "
            "If the records name towers, give TOWERS.",
        )
    return {role: table.columns[place] for role, place in found.items()}


def _places(
    cells: Sequence[Sequence[str]],
    free: Sequence[int],
    after_person: Sequence[int],
    count_towers: TowerCounter | None,
) -> dict[str, int]:
    """The column of towers, or two of them where both parties are on a row."""
    if count_towers is None:
        return {"place": after_person[0]} if len(after_person) == 1 else {}
    towers = [place for place in free if 2 * count_towers(cells[place]) > len(cells[place])]
    # Small numbers fit a tower sheet by chance, and the subscriber usually comes first.
    towers = [place for place in towers if place in after_person] or towers
    if len(free) >= 4 and towers == list(free[2:4]) and _holds_people(cells[free[1]]):
        return {"place": towers[0], "other_cell": towers[1]} if len(free) == 4 else {}
    return {"place": towers[0]} if len(towers) == 1 else {}


def _holds_people(cells: Sequence[str]) -> bool:
    """Not a type of record, and not a running number."""
    steps = {int(b) - int(a) for a, b in pairwise(cells) if (a + b).isdecimal()}
    return steps != {1} and max(map(len, cells)) >= _SHORTEST_NUMBER
