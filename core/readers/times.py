"""From the role `time`, in any usual spelling, to UTC and the original offset.

The scan parses ISO 8601 and numbers outright. Other spellings wait until it has finished, because
the order of day and month can only be settled from the whole file.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

import numpy as np

from .. import arrays
from ..errors import CrossingsError
from ..periods import number_of
from ..session import Session
from ..settings.reading import DateOrder
from ..sql import literal
from .days import FIRST_YEAR, LAST_YEAR, Day, parse_day
from .raw import Reason
from .scan import Scan

MAX_DAY_SPELLINGS = 200_000
MISSING = "time IS NULL AND spelt_time IS NULL"  # SQL, during the scan

# Minutes east of UTC. Abbreviations with two meanings, such as IST and CST, are left unread.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 60, "cest": 120, "eet": 120, "eest": 180}
_ZONES |= {"wat": 60, "cat": 120, "eat": 180, "msk": 180, "est": -300, "edt": -240}
_ZONES |= {"mst": -420, "mdt": -360, "pst": -480, "pdt": -420}

_ISO = r"^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d(?::?\d\d)?)?$"
_OFFSET = r"[+-]\d\d?(?::?\d\d)?"
_CLOCK = (
    r"(\d\d?)[:h](\d\d)(?::(\d\d(?:[.,]\d+)?)?)? ?(?:([ap])\.? ?m\b\.?)? ?"
    rf"((?:utc|gmt)? ?{_OFFSET}\b|(?:{'|'.join(_ZONES)})\b)?(?: ?[(\[].*[)\]])?"
)
_COMPACT = r"^(\d{8})[t ]?(\d\d)(\d\d)(\d\d)?(z|\b)"
_NUMBER = r"^(?:\d{5}(?:[.,]\d+)?|(?:\d{9,10}|\d{13}|\d{16}|\d{19})(?:\.\d+)?)$"
_REAL_ZONE = "coalesce(abs(zone_min), 0) <= 15 * 60"
_IN_RANGE = f"BETWEEN '{FIRST_YEAR}-01-01' AND '{LAST_YEAR}-12-31'"


def parsed(query: str) -> str:
    """Replace the text `time` by a timestamp and `zone_min`, or set it aside as `spelt_time`."""
    return f"""
    WITH stamped AS (
        SELECT * EXCLUDE (time), time AS stamp, CASE
            WHEN strlen(time) = 19 AND time[17] = ':' THEN 0
            WHEN regexp_matches(time, '{_ISO}') THEN CASE
                WHEN time LIKE '%Z' THEN 1 WHEN time[-3] IN ('+', '-') THEN 3
                WHEN time[-6] IN ('+', '-') THEN 6 WHEN time[-5] IN ('+', '-') THEN 5 ELSE 0 END
            END AS zone_length
        FROM ({query})
    ), local AS (
        SELECT *,
            CASE WHEN zone_length = 0 THEN TRY_CAST(stamp AS TIMESTAMP)
                WHEN zone_length > 0 THEN TRY_CAST(left(stamp, -zone_length) AS TIMESTAMP)
                WHEN regexp_matches(stamp, '{_NUMBER}')
                THEN {_from_number("TRY_CAST(replace(stamp, ',', '.') AS DOUBLE)")}
            END AS local_time,
            CASE WHEN zone_length = 0 THEN NULL WHEN zone_length = 1 THEN 0
                WHEN zone_length > 1 THEN {_minutes("right(stamp, zone_length)")}
                WHEN TRY_CAST(stamp AS DOUBLE) >= 1e5 THEN 0  -- Unix time is UTC
            END::SMALLINT AS zone_min
        FROM stamped
    ), judged AS (
        SELECT *, local_time {_IN_RANGE} AND {_REAL_ZONE} AS is_read FROM local
    )
    SELECT * EXCLUDE (stamp, zone_length, local_time, is_read),
        CASE WHEN is_read
            THEN epoch_ms(epoch_ms(local_time) - coalesce(zone_min, 0) * 60000::BIGINT) END AS time,
        CASE WHEN is_read THEN NULL WHEN NOT means_nothing(stamp) THEN left(stamp, 100)
            END AS spelt_time
    FROM judged"""


def _take_apart(scan: Scan) -> None:
    """Make the table `spelt`: for each spelt time, its clock, its zone and its day as text."""
    named_zones = " ".join(f"WHEN '{name}' THEN {east}" for name, east in _ZONES.items())
    scan.session.run(f"""
    CREATE OR REPLACE TABLE spelt AS
    WITH cleaned AS (
        SELECT rowid AS id, file, regexp_replace(
            lower(ascii_digits(spelt_time)), '{_COMPACT}', '\\1 \\2:\\3:\\4\\5') AS loose
        FROM {scan.name} WHERE spelt_time IS NOT NULL AND problem IS NULL
    ), split AS (
        SELECT id, file, regexp_extract(loose, '^(.*?)(?:{_CLOCK}(.*))?$',
            ['before', 'hour', 'minute', 'second', 'half', 'zone', 'after']) AS part
        FROM cleaned
    ), numbered AS (
        SELECT *, TRY_CAST(part.hour AS INTEGER) AS hour,
            TRY_CAST(part.minute AS INTEGER) AS minute,
            TRY_CAST('0' || replace(part.second, ',', '.') AS DOUBLE) AS second
        FROM split
    )
    SELECT id, file, part.before || ' ' || part.after AS day_text,
        CASE WHEN hour IS NULL THEN 0 WHEN hour < 24 AND minute < 60 AND second < 61 THEN 1000 * (
            second + 60 * minute + 3600 * CASE part.half
                WHEN '' THEN hour WHEN 'a' THEN hour % 12 ELSE hour % 12 + 12 END)
        END::BIGINT AS clock_ms,
        -- A bare day belongs to no zone, so it is never shifted.
        CASE WHEN hour IS NULL THEN 0 WHEN part.zone <> '' THEN CASE part.zone {named_zones}
            ELSE {_minutes("regexp_extract(part.zone, '[+-].*')")} END END AS zone_min
    FROM numbered""")


def _from_number(number: str) -> str:
    """A spreadsheet's day count, or Unix time in seconds, milli-, micro- or nanoseconds."""
    return f"""epoch_ms(CASE
        WHEN {number} < 1e5 THEN round(({number} - 25569) * 86400) * 1000
        WHEN {number} < 1e11 THEN {number} * 1e3 WHEN {number} < 1e14 THEN {number}
        WHEN {number} < 1e17 THEN {number} / 1e3 WHEN {number} < 1e19 THEN {number} / 1e6
        END::BIGINT)"""


def _minutes(offset: str) -> str:
    """+3, +03, +0330 or +03:30 as minutes."""
    number = f"TRY_CAST(replace({offset}, ':', '') AS INTEGER)"
    return f"""CASE WHEN strlen({offset}) <= 3 THEN {number} * 60
        ELSE {number} // 100 * 60 + {number} % 100 END"""


def settle(scan: Scan, order: DateOrder = DateOrder.AUTOMATIC, east: str | None = None) -> None:
    """Finish the times of a scan that kept `time`, `spelt_time` and `zone_min`.

    `east` comes from `offset_sql`, and applies to the times that name no zone.
    """
    if scan.session.row(f"SELECT count(spelt_time) FROM {scan.name}")[0]:
        _take_apart(scan)
        _put_together(scan, order)
    if east:
        scan.session.run(f"""
            UPDATE {scan.name} SET time = time - to_minutes({east}), zone_min = {east}
            WHERE zone_min IS NULL AND time IS NOT NULL""")


def offset_sql(session: Session, zone: str, time: str = "time") -> str | None:
    """SQL for the minutes by which the local `time` in a zone is ahead of UTC. None for UTC."""
    zone = zone.strip()
    if zone.upper() in ("", "UTC"):
        return None
    if offset := re.fullmatch(rf"(?:UTC|GMT)? ?({_OFFSET})", zone, re.IGNORECASE | re.ASCII):
        return _minutes(literal(offset[1]))
    known = session.rows(f"FROM pg_timezone_names() WHERE lower(name) = lower({literal(zone)})")
    if not known:
        raise CrossingsError(
            f'"{zone}" is not a time zone.',
            "Use a name such as Africa/Ndjamena, or an offset such as +03:00.",
        )
    return f"(epoch_ms({time}) - epoch_ms(timezone({literal(known[0][0])}, {time}))) // 60000"


def _put_together(scan: Scan, order: DateOrder) -> None:
    session = scan.session
    spelt = session.rows(f"""
        SELECT file, day_text FROM spelt
        GROUP BY ALL ORDER BY min(id) LIMIT {MAX_DAY_SPELLINGS + 1}""")
    if len(spelt) > MAX_DAY_SPELLINGS:
        raise CrossingsError(
            f"The time column holds over {MAX_DAY_SPELLINGS:,} different days.",
            "Choose the right column in the import tool (TIME_COLUMN).",
        )
    by_file: dict[int, dict[str, Day]] = defaultdict(dict)
    for file, text in spelt:
        by_file[file][text] = parse_day(text)
    month_first = _month_first(by_file, order, scan)
    days = [by_file[file][text][month_first[file]] for file, text in spelt]
    session.store(
        "spelt_days",
        {
            "file": np.array([file for file, _ in spelt], np.int32),
            "day_text": arrays.texts([text for _, text in spelt]),
            "days": np.array([number_of(day) if day else np.nan for day in days], float),
        },
    )
    session.run(f"""
        UPDATE {scan.name} AS found
        SET time = utc, zone_min = read.zone_min,
            problem = CASE WHEN utc IS NULL THEN {Reason.BAD_TIME.sql} END
        FROM (SELECT id, CASE WHEN {_REAL_ZONE} THEN zone_min END AS zone_min,
                CASE WHEN {_REAL_ZONE} THEN epoch_ms(
                    days::BIGINT * 86400000 + clock_ms - coalesce(zone_min, 0) * 60000) END AS utc
              FROM spelt JOIN spelt_days USING (file, day_text)) AS read
        WHERE found.rowid = id;
        DROP TABLE spelt""")


def _month_first(
    by_file: Mapping[int, Mapping[str, Day]], order: DateOrder, scan: Scan
) -> dict[int, bool]:
    """Each file's order: as told, as its own dates prove, or as all the other files agree."""
    if order is not DateOrder.AUTOMATIC:
        return dict.fromkeys(by_file, order is DateOrder.MONTH_FIRST)
    proofs = {
        file: {
            day.day_first is None: text.strip()
            for text, day in days.items()
            if (day.day_first is None) != (day.month_first is None)
        }
        for file, days in by_file.items()
    }
    everywhere = {proven for proof in proofs.values() for proven in proof}
    remedy = (
        "Set DATE_ORDER to day_first or month_first. Where a tool has no such option, run the "
        "import tool with it, and use its output."
    )
    result = {}
    for file, days in by_file.items():
        name, proof = scan.tables[file].name, proofs[file]
        if len(proof) == 2:
            raise CrossingsError(
                f"{name} mixes dates with the day first ({proof[False]}) "
                f"and with the month first ({proof[True]}).",
                f"Correct them, or reject one kind: {remedy[0].lower()}{remedy[1:]}",
            )
        orders = set(proof) or everywhere or _by_first_of_month(days.values())
        doubtful = [text for text, day in days.items() if day.day_first != day.month_first]
        if doubtful and len(orders) != 1:
            raise CrossingsError(
                f"The day/month order in {name} is ambiguous: {doubtful[0].strip()} can be read "
                "both ways, and no date in the file settles it.",
                remedy,
            )
        result[file] = orders == {True}
    return result


def _by_first_of_month(days: Collection[Day]) -> set[bool]:
    """The firsts of all months for over a year are not 1 to 12 January of several years."""
    readings = ((order, {day[order] for day in days} - {None}) for order in (False, True))
    return {
        order
        for order, dates in readings
        if len(dates) > 12 and all(day and day.day == 1 for day in dates)
    }
