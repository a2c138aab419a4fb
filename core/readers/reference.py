"""A series to lay a timeline over, such as a Google Trends export or daily arrivals."""

from __future__ import annotations

from datetime import date

from ..errors import CrossingsError
from ..session import Session
from ..tables import COUNTS
from . import times
from .features import only_table, read_features, settle_numbers
from .headers import Vocabulary
from .raw import Reason, Source
from .scan import Cells
from .sources import open_tables

VOCABULARY = Vocabulary(
    {
        "time": "date day week month time start jour semaine mois fecha día semana mes datum tag "
        "woche monat *date",
        "value": "value count arrivals people total",
    }
)


def read_reference(
    session: Session, source: Source, column: str = ""
) -> tuple[str, list[tuple[date, float]]]:
    """The series' name and its points. The values are in the column after the dates by default."""
    table = only_table(open_tables(session, source, VOCABULARY), lambda _: True)
    columns = VOCABULARY.recognise(table.columns)
    dates = columns.get("time")
    after = table.columns[table.columns.index(dates) + 1 :] if dates else ()
    values = columns.get("value") or next(iter(after), None)
    if column and (values := table.find(column)) is None:
        raise CrossingsError(
            f'{table.name} has no column "{column}".', f"Choose one of: {', '.join(after)}."
        )
    if dates is None or values is None:
        raise CrossingsError(
            f"The reference series {table.name} needs a column of dates and one of numbers.",
            "Name them date and value.",
        )
    session.feedback.info(f'The reference series is "{values}" in {table.name}.')
    cells = Cells(table)
    number = f"replace({cells(values)}, '<1', '0')"  # Google Trends writes "<1"
    reject = f"CASE WHEN {times.MISSING} THEN {Reason.NO_TIME.sql} END"
    found = read_features(
        session, "reference", cells, {"time": cells(dates), "value": number}, reject
    )
    settle_numbers(found.scan, "value")
    found.scan.account()
    rows = "(SELECT time AS date, value FROM reference WHERE problem IS NULL)"
    counts = COUNTS.select(rows, ["date", "value"])
    return values, session.rows(
        f"SELECT date, sum(value) FROM ({counts}) GROUP BY date ORDER BY date"
    )
