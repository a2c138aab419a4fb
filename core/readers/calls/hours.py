"""From the role `time` to local seconds, at a cost that millions of records can bear.

Plain ISO times are cast outright. Any other is cut into the spelling of its hour and the seconds
past it. There are few such spellings, and each is read once, as the times of posts are.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ...arrays import Integers
from ...session import Session
from ...settings.reading import ReadingSettings
from .. import times
from ..raw import RawTable, Reason
from ..scan import Scan
from .distinct import Distinct

SECONDS_A_DAY = 86_400
PARTS = ("file", "hour", "utc_offset_min")

_SECONDS = pa.timestamp("s")
_HAS_CLOCK = r"\d[:h]\d|\d{9}|\d{8}[ tT]\d|^\d{5}[.,]"


@dataclass(frozen=True)
class Hours:
    """By the number of a spelling. Number 0 stands for the plain times."""

    start: Integers  # in local seconds since 1970
    offset_min: Integers
    problem: Integers
    example: str = ""  # of an unreadable one
    is_utc: bool = False  # all name that zone, and the user has named none


def with_plain_times(batch: pa.RecordBatch, column: str) -> pa.RecordBatch:
    """Add `plain`: seconds since 1970 if all times are ISO ones with no zone, and else nulls."""
    cells, plain = batch[column], pa.nulls(len(batch), pa.uint32())
    is_text = pa.types.is_large_string(cells.type) or pa.types.is_string(cells.type)
    if is_text or (pa.types.is_timestamp(cells.type) and not cells.type.tz):
        with suppress(pa.ArrowInvalid):
            cells[:20].cast(_SECONDS)  # since a cast of many is slow to fail
            plain = cells.cast(_SECONDS).view(pa.int64()).cast(pa.uint32())
    return pa.RecordBatch.from_arrays([*batch.columns, plain], [*batch.schema.names, "plain"])


def split(query: str, roles: Collection[str]) -> str:
    """Replace `time` by `second` and, unless that is the whole of a plain time, by `hour`."""
    # What we stored is in UTC, even where the file's format cannot say so.
    is_moment = "true" if "format" in roles else "typeof(time) = 'TIMESTAMP WITH TIME ZONE'"
    return f"""
    WITH cast_ AS (
        SELECT *, {"" if "plain" in roles else "NULL::UINTEGER AS plain,"}
            CASE WHEN {is_moment} THEN epoch_us(TRY_CAST(time AS TIMESTAMPTZ)) // 1000000
                END AS moment
        FROM ({query})
    ), other AS (
        SELECT *, CASE WHEN plain IS NULL AND moment IS NULL THEN tidy(time::VARCHAR) END AS stamp
        FROM cast_
    ), parted AS (
        SELECT *, CASE WHEN stamp IS NOT NULL THEN instr(stamp, ':') END AS colon FROM other
    ), numeric AS (
        SELECT *, CASE WHEN colon > 0 THEN substring(stamp, colon + 1) END AS past,
            CASE WHEN colon = 0 THEN TRY_CAST(
                replace(replace(stamp, 'T', ''), ' ', '') AS DOUBLE) END AS number
        FROM parted
    ), measured AS (
        SELECT *, CASE WHEN number IS NULL THEN moment
                WHEN number BETWEEN 1e8 AND 1e10 THEN floor(number)::BIGINT
                WHEN number BETWEEN 1e12 AND 1e13 THEN floor(number / 1e3)::BIGINT END AS unix,
            CASE WHEN past IS NOT NULL THEN CASE WHEN past[3] = ':' THEN
                    TRY_CAST(left(past, 2) AS UTINYINT) * 100::INTEGER
                    + TRY_CAST(past[4:5] AS UTINYINT) END
                WHEN number BETWEEN 1.9e13 AND 2.3e13 THEN (number % 10000)::INTEGER END AS mmss
        FROM numeric
    )
    SELECT * EXCLUDE (time, plain, moment, stamp, colon, past, number, unix, mmss),
        CASE WHEN plain IS NOT NULL THEN plain WHEN unix IS NOT NULL THEN abs(unix % 3600)::UINTEGER
            WHEN mmss < 6000 THEN (mmss // 100 * 60 + mmss % 100)::UINTEGER ELSE 0 END AS second,
        CASE WHEN plain IS NOT NULL THEN NULL
            WHEN unix IS NOT NULL THEN (unix // 3600 * 3600)::VARCHAR
            WHEN mmss < 6000 AND colon = 0 THEN left(stamp, -4) || '0000'
            WHEN mmss < 6000
                THEN left(stamp, colon) || '00:00' || ltrim(substring(past, 6), '.,0123456789')
            ELSE coalesce(left(stamp, 100), '') END AS hour
    FROM measured"""


def read_hours(
    session: Session, spellings: Distinct, tables: Sequence[RawTable], settings: ReadingSettings
) -> Hours:
    """Local time is that of the chosen zone, or else the clock that each record itself shows."""
    if not spellings:
        return Hours(np.zeros(1, np.int64), np.zeros(1, np.int16), np.zeros(1, np.uint8))
    spellings.store(session, "spellings")
    spelt = """SELECT number, file::INTEGER AS file, NULL::reason AS problem, hour,
        nullif(hour, '') AS time, TRY_CAST(utc_offset_min AS SMALLINT) AS stated FROM spellings"""
    session.run(f"CREATE TABLE hours AS {times.parsed(spelt)}")
    times.settle(Scan(session, "hours", tables), settings.date_order)
    clock = "time + to_minutes(coalesce(zone_min, 0))"
    offset = "coalesce(stated, zone_min, 0)"
    if settings.time_zone.strip():
        offset = _east(session, settings, "time")
        offset = _east(session, settings, f"(time + to_minutes({offset}))")
    is_moment = f"zone_min IS NOT NULL AND regexp_matches(hour, '{_HAS_CLOCK}')"
    rows = session.arrays(f"""
        SELECT coalesce(epoch(CASE WHEN {is_moment} THEN time + to_minutes({offset})
                ELSE {clock} END), 0)::BIGINT AS start,
            coalesce(CASE WHEN {is_moment} THEN {offset} ELSE {_east(session, settings, "time")}
                END, 0)::SMALLINT AS offset_min,
            CASE WHEN {times.MISSING} THEN {Reason.NO_TIME.number}
                WHEN time IS NULL THEN {Reason.BAD_TIME.number} ELSE 0 END::UTINYINT AS problem
        FROM hours ORDER BY number""")
    example, is_utc = session.row(f"""SELECT min(spelt_time) FILTER (time IS NULL),
        bool_and({is_moment} AND {offset} = 0) FILTER (time IS NOT NULL) FROM hours""")
    start, offset_min, problem = (np.insert(column, 0, 0) for column in rows.values())
    return Hours(start, offset_min, problem, example or "", bool(is_utc) and not settings.time_zone)


def _east(session: Session, settings: ReadingSettings, time: str) -> str:
    return times.offset_sql(session, settings.time_zone, time) or "0"
