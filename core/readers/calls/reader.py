"""The reader of sightings, which every tool for traces shares."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from os.path import commonpath
from pathlib import Path

import numpy as np

from ...errors import CrossingsError
from ...feedback import Feedback, counted, listed
from ...periods import day_of, number_of
from ...privacy import define_pseudonyms, without_numbers
from ...regions import Regions
from ...session import Session
from ...settings.traces import CallSettings
from .. import times
from ..platforms import define_macros
from ..raw import RawTable, Reason, Source
from ..regions import read_regions
from ..scan import Account, Plan, prepare
from ..sources import open_tables
from ..strays import bulk_of
from .columns import CALLS, TOWERS
from .hours import SECONDS_A_DAY, Hours, read_hours
from .intake import Intake
from .places import HARMLESS_ID, Spots, find_spots
from .plans import PERSON_OF_FILE, file_people_sql, plan_calls
from .sightings import Sightings
from .towers import is_tower_sheet, known_towers, read_towers

SOURCES_NAMED = 3
UTC_IS_OFF_DEGREES = 20  # of longitude

_TOWER_PROBLEMS = (
    Reason.UNKNOWN_TOWER,
    Reason.UNPLACED_TOWER,
    Reason.AMBIGUOUS_TOWER,
    Reason.OUTSIDE,
)


@dataclass(frozen=True)
class Inputs:
    records: Source
    towers: Source | None = None
    regions: Source | None = None


def read_sightings(
    session: Session,
    inputs: Inputs,
    settings: CallSettings,
    feedback: Feedback,
    *,
    keep_names: bool = False,
    with_regions: bool = True,
) -> Sightings:
    """With `keep_names`, the session's table `names` holds the `id` for each person's `key`."""
    times.offset_sql(session, settings.time_zone)  # a mistyped zone is refused before the work
    regions = read_regions(session, inputs.regions) if inputs.regions else None
    regions = regions if with_regions else Regions.whole_world()
    chosen = settings.chosen_columns()
    tables = open_tables(session, inputs.records, CALLS.including(chosen), settings.encoding)
    tables, sheets = _part_from_towers(session, tables, inputs.towers, settings)
    prepare(session)
    count_towers = None
    if sheets:
        named = (CALLS.recognise(table.columns).get("cell") for table in tables)
        read_towers(session, sheets, chosen.get("place") or next(filter(None, named), ""))
        count_towers = partial(known_towers, session)
    plans = plan_calls(tables, chosen, count_towers, feedback)
    define_macros(session)
    session.run(file_people_sql(plans))
    intake = Intake(session, plans, keep_names=keep_names)
    define_pseudonyms(session, keep_ids=not intake.is_mixed)
    intake.run(feedback)

    sources = _sources(plans)
    hours = read_hours(session, intake.hours, intake.tables, settings)
    examples = {Reason.BAD_TIME: f' (such as "{without_numbers(hours.example)}")'}
    days = _rows_by_day(intake, hours)
    if not days:
        for key, rows in intake.spelt_quarters.items():
            intake.rejected[Reason.numbered(hours.problem[key // 4])] += rows
        Account(sources, 0, intake.rejected).reported(feedback, examples)
    first, last = map(number_of, bulk_of([(day_of(day), days[day]) for day in sorted(days)]))
    spots = find_spots(
        session,
        intake.places,
        intake.tables,
        regions,
        rows=days.total(),
        has_towers=bool(sheets),
        columns_were_chosen="lat" in chosen,
    )
    if not len(spots.regions_used) and Reason.OUTSIDE.number in spots.problem:
        raise CrossingsError(
            f"All towers and positions lie outside {spots.regions.source}.",
            "Give the REGIONS of the area that the records are from, and check the coordinates.",
        )
    if hours.is_utc and abs(np.nan_to_num(spots.lon)).mean() > UTC_IS_OFF_DEGREES:
        feedback.warn("The times are in UTC, and so are the days. Give TIME_ZONE for local days.")
    if intake.names is not None:
        intake.names.store(session, "names")
    return Sightings(
        spots,
        first,
        last,
        sources,
        "subscribers" if spots.noun == "tower" else "people",
        intake.shelves,
        hours,
        intake.rejected,
        examples | _towers_at_fault(session, spots),
    )


def _part_from_towers(
    session: Session, tables: list[RawTable], towers: Source | None, settings: CallSettings
) -> tuple[list[RawTable], list[RawTable]]:
    """The records and the tower sheets. A sheet among the records serves if none is given."""
    is_sheet = [len(tables) > 1 and is_tower_sheet(table) for table in tables]
    records = [table for table, sheet in zip(tables, is_sheet, strict=True) if not sheet] or tables
    if towers is not None:
        return records, open_tables(session, towers, TOWERS, settings.encoding)
    sheets = [table for table, sheet in zip(tables, is_sheet, strict=True) if sheet]
    if sheets:
        session.feedback.info(f"Towers from {listed([sheet.name for sheet in sheets])}.")
    return records, sheets


def _sources(plans: Sequence[Plan]) -> tuple[str, ...]:
    """What a shared result may say of its files, whose names can be phone numbers."""
    tables = [plan.cells.table for plan in plans]
    is_personal = any(plan.roles["person"] == PERSON_OF_FILE for plan in plans)
    if len(tables) <= SOURCES_NAMED and not is_personal:
        return tuple(without_numbers(table.name) for table in tables)
    if is_personal:
        return ("files of single subscribers",)
    folder = Path(commonpath([table.path for table in tables if table.path])).name
    is_scratch = folder.startswith(("tmp", "crossings-"))
    return (counted(len(tables), "file") + ("" if is_scratch else f" in {folder}"),)


def _rows_by_day(intake: Intake, hours: Hours) -> Counter[int]:
    days = intake.plain_days.copy()
    for key, rows in intake.spelt_quarters.items():
        number, quarter = divmod(key, 4)
        if not hours.problem[number]:
            days[(int(hours.start[number]) + 900 * quarter) // SECONDS_A_DAY] += rows
    return days


def _towers_at_fault(session: Session, spots: Spots) -> dict[Reason, str]:
    faulty = int((spots.problem > 0).sum())
    cells = session.rows(
        f"SELECT spot, cell FROM spots WHERE spot < {faulty} AND length(cell) <= {HARMLESS_ID}"
    )
    names = {
        reason: [cell for spot, cell in cells if spots.problem[spot] == reason.number]
        for reason in _TOWER_PROBLEMS
    }
    return {reason: f" ({listed(towers)})" for reason, towers in names.items() if towers}
