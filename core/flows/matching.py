"""Matching the names in a table of flows to regions."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .. import arrays
from ..about import About, Kind
from ..feedback import counted, listed
from ..readers.flow_columns import SIDES
from ..readers.flows import FlowRows
from ..regions import Directory, Regions, keys_of
from ..results import Result
from ..session import Session
from ..settings.declare import pairs_in

NAMES_LISTED, MOST_SUGGESTED = 15, 200


class Written(NamedTuple):
    """A distinct end of a flow, with a value for each of the columns of its side."""

    values: Sequence[str | None]
    rows: int
    people: float


@dataclass(frozen=True)
class Unmatched:
    name: str
    rows: int
    people: float
    suggestions: str


def written_ends(session: Session, side: str) -> list[Written]:
    """In the order of the session's table of that side, which this makes."""
    session.run(f"""CREATE OR REPLACE TABLE {side}s AS
        SELECT {side}, count(*) AS rows, sum(people) AS people FROM flow_rows WHERE problem IS NULL
        GROUP BY ALL ORDER BY {side}""")
    return [Written(*row) for row in session.rows(f"FROM {side}s ORDER BY rowid")]


def match_ends(
    session: Session, rows: FlowRows, regions: Regions, renamed: str, *, keep_unmatched: bool
) -> tuple[Regions, list[Unmatched]]:
    """Give the tables of both sides the column `region`: -1 for no match, -2 for no name.

    With `keep_unmatched`, such names become regions of their own.
    """
    ends, renames = (
        {side: written_ends(session, side) for side in SIDES},
        pairs_in(renamed, "RENAME", "Old=New, Other=Code"),
    )
    texts = {value for side in ends.values() for end in side for value in end.values if value}
    key = keys_of(session, [*texts, *renames])
    renames = {key[old]: new for old, new in renames.items()}
    meant = {text: renames.get(key[text], text) for text in texts}
    directory = Directory(session, regions, meant.values())
    if directory.are_mostly_parents(meant.values()):
        regions = directory.parents_among(meant.values())
        directory = Directory(session, regions, meant.values())
    key = keys_of(session, meant.values())
    named = {
        side: _names(ends[side], meant, directory, rows.columns[side], side, session)
        for side in SIDES
    }
    numbers = {
        side: [directory.find(*end) if end[0] else -2 for end in named[side]] for side in SIDES
    }

    written = {name for side in SIDES for name, _ in named[side] if name}
    if other_names := sorted(filter(None, map(directory.explain, written))):
        session.feedback.info(f"Matched by another name of the region: {listed(other_names, 20)}.")

    lost: dict[str, tuple[str, list[str], list[Written]]] = {}
    for side in SIDES:
        for end, (name, others), number in zip(ends[side], named[side], numbers[side], strict=True):
            if number == -1:
                lost.setdefault(key[name], (name, others, []))[2].append(end)
    own = {each: len(regions) + number for number, each in enumerate(lost)}
    for side in SIDES:
        if keep_unmatched:
            pairs = zip(named[side], numbers[side], strict=True)
            numbers[side] = [own[key[name]] if n == -1 else n for (name, _), n in pairs]
        session.store("matched", {"region": np.array(numbers[side], np.int32)})
        session.run(f"CREATE OR REPLACE TABLE {side}s AS FROM {side}s POSITIONAL JOIN matched")

    taken = {number for side in numbers.values() for number in side}
    largest = sorted(lost.values(), key=lambda each: -sum(end.people for end in each[2]))
    unmatched = [
        Unmatched(
            name,
            sum(end.rows for end in uses),
            sum(end.people for end in uses),
            directory.suggest(name, others, taken) if rank < MOST_SUGGESTED else "",
        )
        for rank, (name, others, uses) in enumerate(largest)
    ]
    extra = Regions.unmapped([name for name, _, _ in lost.values()] if keep_unmatched else [])
    return regions + extra, unmatched


def tell_unmatched(session: Session, unmatched: Sequence[Unmatched], source: str) -> str:
    """Warns of them, and returns the warning."""
    listing = "; ".join(
        f'"{each.name[:60]}" ({each.people:,.0f} people'
        + f"; perhaps {each.suggestions}" * bool(each.suggestions)
        + ")"
        for each in unmatched[:NAMES_LISTED]
    )
    more = "; and others" * (len(unmatched) > NAMES_LISTED)
    warning = (
        f"No single region of {source} matches {counted(len(unmatched), 'name')}: {listing}{more}."
    )
    session.feedback.warn(f"{warning} Put them right with RENAME, as in Old=New, Other=Code.")
    return warning


def unmatched_table(session: Session, unmatched: Sequence[Unmatched], about: About) -> Result:
    session.store(
        "unmatched",
        {
            "name": arrays.texts([each.name for each in unmatched]),
            "rows": np.array([each.rows for each in unmatched], np.int64),
            "people": np.array([each.people for each in unmatched], float),
            "suggestions": arrays.texts([each.suggestions for each in unmatched]),
        },
    )
    return Result(About(Kind.TABLE, "Names that match no region", about.sources), "FROM unmatched")


def _names(
    ends: Sequence[Written],
    meant: Mapping[str, str],
    directory: Directory,
    columns: Sequence[str],
    side: str,
    session: Session,
) -> list[tuple[str, list[str]]]:
    """Each end's name in the column that fits best, and its other values, which may be parents."""
    values = [[meant[value] if value else "" for value in end.values] for end in ends]

    def fit(place: int) -> tuple[bool, bool, int]:
        rows: Counter[str] = Counter()
        for end, row in zip(ends, values, strict=True):
            rows[row[place]] += end.rows
        matched = sum(count for name, count in rows.items() if name and directory.candidates(name))
        return 2 * matched > rows.total(), columns[place].lower() == side, len(rows)

    best = max(range(len(columns)), key=fit)
    session.feedback.info(f'The {side} is in "{columns[best]}".')
    return [(row[best], [v for n, v in enumerate(row) if v and n != best]) for row in values]
