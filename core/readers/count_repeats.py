"""Several rows for one series and date: parts to add up, copies to drop, or a contradiction."""

from __future__ import annotations

from ..errors import CrossingsError
from ..settings.forecasts import CountSettings, Repeats
from .count_cells import CountCells
from .flow_columns import people_of
from .raw import Reason

SYSTEMATIC_SHARE, REPORTS_SHARE = 0.1, 0.02  # of the dates of all series

_IS_TOTAL = """len(list_filter(details, detail -> regexp_full_match(detail,
    '(?i)(grand |sub-?)?totale?s?|all|both|tous|todos|gesamt|المجموع|الإجمالي'))) > 0"""
_CANDIDATES = f"(problem IS NULL OR problem = {Reason.NO_VALUE.sql})"


def settle_repeats(found: CountCells, settings: CountSettings) -> None:
    """Afterwards the cells that are in use can be added up."""
    session = found.cells.session
    repeated, broken_down, contradicted = session.row("""
        SELECT count_if(cells > 1), avg((kinds > 1)::INTEGER), avg((versions > kinds)::INTEGER)
        FROM (SELECT count(*) AS cells, count(DISTINCT details) AS kinds,
                count(DISTINCT (details, value)) AS versions
            FROM count_cells WHERE problem IS NULL GROUP BY number, day)""")
    if not repeated:
        return
    layout = found.layout
    are_people = settings.value_column or layout.is_across or people_of(layout.values[:1])
    has_parts = bool(are_people and broken_down >= SYSTEMATIC_SHARE)
    if has_parts:
        _reject(found, Reason.SUBTOTAL, f"{_IS_TOTAL} AND NOT bool_and({_IS_TOTAL}) OVER same", "")
    # In a list of reports, two may well say the same and still be about different people.
    is_list = has_parts and contradicted >= REPORTS_SHARE and settings.repeats is Repeats.ASK
    if is_list or settings.repeats is Repeats.ADD:
        session.feedback.info("All rows of one series and date are added up.")
        return
    part = ", details" * has_parts
    if settings.repeats is Repeats.ASK:
        _refuse_contradictions(found, part)
    _reject(found, Reason.REPEAT, "line < max(line) OVER same", part)
    if has_parts:
        session.feedback.info(f"Added up over {', '.join(layout.details)}.")
        session.run(f"""UPDATE count_cells SET problem = {Reason.NO_VALUE.sql}
            WHERE problem IS NULL AND (number, day) IN (SELECT (number, day) FROM count_cells
                WHERE {_CANDIDATES} AND NOT {_IS_TOTAL}
                GROUP BY number, day, details HAVING count(value) = 0)""")  # a part is unknown


def _reject(found: CountCells, reason: Reason, test: str, part: str) -> None:
    found.cells.session.run(f"""UPDATE count_cells SET problem = {reason.sql} WHERE rowid IN (
        SELECT rowid FROM count_cells WHERE problem IS NULL
        WINDOW same AS (PARTITION BY number, day{part}) QUALIFY {test})""")


def _refuse_contradictions(found: CountCells, part: str) -> None:
    for series, day, low, high in found.cells.session.rows(f"""
        SELECT min(series), day, min(value), max(value) FROM count_cells WHERE problem IS NULL
        GROUP BY number, day{part} HAVING min(value) < max(value) ORDER BY day, number LIMIT 1"""):
        raise CrossingsError(
            f'{found.rows.tables[0].name} gives both {low:,g} and {high:,g} for "{series[:60]}" '
            f"on {day}.",
            "Set REPEATS to add if such rows are parts of the day's count, or to last if the "
            "later row is a correction. If they are different series, choose SERIES_COLUMN.",
        )
