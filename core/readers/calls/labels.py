"""A sample of people whose moves someone has judged."""

from __future__ import annotations

from typing import NamedTuple

from ...errors import CrossingsError
from ...feedback import counted, listed
from ...periods import date_sql
from ...regions import Directory, Regions
from ...session import Session
from ...settings.reading import TextSettings
from ..features import only_table, read_features
from ..headers import Vocabulary
from ..post_plans import listing
from ..raw import Reason, Source
from ..scan import Cells
from ..sources import open_tables
from .columns import CALLS
from .people import match_people

VOCABULARY = Vocabulary(
    {
        "person": CALLS.spellings["person"],
        "origin": "origin from home",
        "destination": "destination to",
        "time": "date migration_date move_date day",
        "moved": "moved migrant is_migrant migrated label",
    }
)

_NO = "(?i)0|0.0|no?|non|false|stayed|non.?migrant"


class Label(NamedTuple):
    """A move. What was not judged is None."""

    origin: int | None
    destination: int | None
    day: int | None

    def fits(self, move: Label, tolerance_days: int) -> bool:
        slack = 0, 0, tolerance_days
        return all(
            own is None or (other is not None and abs(own - other) <= most)
            for own, other, most in zip(self, move, slack, strict=True)
        )


def read_labels(
    session: Session, source: Source, regions: Regions, settings: TextSettings
) -> dict[int, list[Label]]:
    """The moves of each person, by their key. Someone who stayed has none."""
    table = only_table(open_tables(session, source, VOCABULARY, settings.encoding), lambda _: True)
    cells, columns = Cells(table), VOCABULARY.recognise(table.columns)
    if "person" not in columns or len(columns) < 2:
        raise CrossingsError(
            f"The labels {table.name} need a column of people, and one that tells who moved.",
            f"Name them person and date, with origin and destination if you can. {listing(table)}",
        )
    roles = {role: cells(columns.get(role, "")) for role in VOCABULARY.spellings}
    roles |= {role: f"exact_id({roles[role]})" for role in ("origin", "destination")}
    reject = f"CASE WHEN person IS NULL THEN {Reason.NO_PERSON.sql} END"
    read_features(session, "labels", cells, roles, reject, settings.date_order).scan.account(
        "label"
    )
    match_people(session, "labels")
    rows = session.rows(f"""
        SELECT key, origin, destination, time::DATE - {date_sql("0")}, coalesce(
            NOT regexp_full_match(moved, '{_NO}'), coalesce(destination, time::VARCHAR) IS NOT NULL)
            AND (origin = destination) IS NOT TRUE
        FROM labels WHERE problem IS NULL""")
    if absent := sum(key is None for key, *_ in rows):
        session.feedback.warn(f"Left out {counted(absent, 'label')} of people not in the records.")
    names = {name for key, *ends, _, moved in rows if key and moved for name in ends if name}
    directory = Directory(session, regions, names)
    if unknown := sorted(name for name in names if directory.find(name) < 0):
        raise CrossingsError(
            f"The labels name regions that the records do not: {listed(unknown)}.",
            "Use the codes of the regions, as in the output PEOPLE of Migrations.",
        )
    labels: dict[int, list[Label]] = {key: [] for key, *_ in rows if key is not None}
    for key, origin, destination, day, moved in rows:
        if key is not None and moved:
            ends = (directory.find(name) if name else None for name in (origin, destination))
            labels[key].append(Label(next(ends), next(ends), day))
    return labels
