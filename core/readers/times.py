"""From the role `time`, in any usual spelling, to UTC and the original offset.

The scan parses ISO 8601 and numbers outright. Of any other spelling it parses the clock and keeps
the day as text, because the order of day and month can only be settled from the whole file.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Mapping
from datetime import date

import numpy as np

from .. import arrays
from ..errors import CrossingsError
from ..session import Session
from ..settings.posts import DateOrder
from ..sql import literal
from .days import FIRST_YEAR, LAST_YEAR, Day, parse_day
from .raw import Reason
from .scan import Scan

MAX_DAY_SPELLINGS = 200_000

# Minutes east of UTC. Abbreviations with two meanings, such as IST and CST, are left unread.
_ZONES = {"z": 0, "utc": 0, "gmt": 0, "cet": 60, "cest": 120, "eet": 120, "eest": 180}
_ZONES |= {"wat": 60, "cat": 120, "eat": 180, "msk": 180, "est": -300, "edt": -240}
_ZONES |= {"mst": -420, "mdt": -360, "pst": -480, "pdt": -420}

_ISO = r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d(:?\d\d)?)?"
_OFFSET = r"[+-]\d\d?(?::?\d\d)?"
_CLOCK = (
    r"(\d\d?)[:h](\d\d)(?::(\d\d(?:[.,]\d+)?))? ?(?:([ap])\.? ?m\b\.?)? ?"
    rf"((?:utc|gmt)? ?{_OFFSET}\b|(?:{'|'.join(_ZONES)})\b)?(?: ?[(\[].*[)\]])?"
)
_COMPACT = r"^(\d{8})[t ]?(\d\d)(\d\d)(\d\d)"


def parsed(query: str) -> str:
    """Replace the text `time` by a timestamp, and add `day_text` and `zone_min`."""
    named_zones = " ".join(f"WHEN '{name.upper()}' THEN {east}" for name, east in _ZONES.items())
    return f"""
    WITH stamped AS (
        SELECT * EXCLUDE (time), time AS stamp, regexp_full_match(time, '{_ISO}') AS is_iso
        FROM ({query})
    ), sorted AS (
        SELECT *,
            CASE WHEN is_iso AND strlen(stamp) > 19 THEN CASE
                WHEN stamp LIKE '%Z' THEN 'Z' WHEN stamp LIKE '%+00' THEN '+00'
                WHEN stamp[-6:] LIKE '___:__' AND stamp[-6] IN ('+', '-') THEN stamp[-6:]
                ELSE regexp_extract(stamp, '{_OFFSET}$') END END AS iso_zone,
            CASE WHEN NOT is_iso AND NOT means_nothing(stamp) THEN regexp_replace(
                trim(lower(ascii_digits(stamp))), '{_COMPACT}\\b', '\\1 \\2:\\3:\\4') END AS loose
        FROM stamped
    ), taken_apart AS (
        SELECT *,
            CASE WHEN regexp_full_match(loose, '\\d{{5}}([.,]\\d+)?|\\d{{9,19}}(\\.\\d+)?')
                THEN TRY_CAST(replace(loose, ',', '.') AS DOUBLE) END AS number,
            regexp_extract(loose, '{_CLOCK}', ['hour', 'minute', 'second', 'half', 'zone']) AS clock
        FROM sorted
    ), clocked AS (
        SELECT *, TRY_CAST(clock.minute AS INTEGER) AS minute,
            TRY_CAST('0' || replace(clock.second, ',', '.') AS DOUBLE) AS second,
            CASE clock.half WHEN '' THEN TRY_CAST(clock.hour AS INTEGER)
                ELSE TRY_CAST(clock.hour AS INTEGER) % 12 + 12 * (clock.half = 'p')::INTEGER
            END AS hour
        FROM taken_apart
    ), local AS (
        SELECT *,
            CASE WHEN is_iso THEN TRY_CAST(CASE WHEN iso_zone <> ''
                    THEN left(stamp, -strlen(iso_zone)) ELSE stamp END AS TIMESTAMP)
                WHEN number IS NOT NULL THEN {_from_number("number")}
                WHEN clock.hour = '' THEN TIMESTAMP '1970-01-01'
                WHEN hour < 24 AND minute < 60 AND second < 61 THEN epoch_ms(
                    (((hour * 60 + minute) * 60 + second) * 1000)::BIGINT)
            END AS local_time,
            -- Unix time is UTC, and a bare day belongs to no zone, so neither is shifted.
            CASE WHEN is_iso THEN nullif(iso_zone, '') WHEN number >= 1e5 THEN 'Z'
                WHEN number IS NULL AND clock.hour = '' THEN 'Z'
                ELSE nullif(upper(clock.zone), '') END AS zone
        FROM clocked
    ), zoned AS (
        SELECT *, CASE WHEN zone IS NOT NULL THEN CASE zone WHEN '+00' THEN 0 {named_zones}
            ELSE {_minutes("regexp_extract(zone, '[+-].*')")} END END::SMALLINT AS zone_min
        FROM local
    )
    SELECT * EXCLUDE (
            problem, stamp, is_iso, iso_zone, loose, number, clock, hour, minute, second, local_time, zone),
        epoch_ms(epoch_ms(local_time) - coalesce(zone_min, 0) * 60000::BIGINT) AS time,
        CASE WHEN number IS NULL THEN left(regexp_replace(loose, '{_CLOCK}', ' '), 60) END
            AS day_text,
        coalesce(problem, CASE WHEN (is_iso OR loose IS NOT NULL) AND NOT coalesce(
            local_time BETWEEN '{FIRST_YEAR}-01-01' AND '{LAST_YEAR}-12-31'
            AND abs(coalesce(zone_min, 0)) <= 15 * 60, false)
            THEN {Reason.BAD_TIME.sql} END) AS problem
    FROM zoned"""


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
    """Finish the times of a scan that kept `time`, `day_text` and `zone_min`.

    `east` comes from `offset_sql`, and applies to the times that name no zone.
    """
    _add_days(scan, order)
    if east:
        scan.session.run(f"""
            UPDATE {scan.name} SET time = time - to_minutes({east}), zone_min = {east}
            WHERE zone_min IS NULL AND time IS NOT NULL""")


def offset_sql(session: Session, zone: str) -> str | None:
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
    return f"(epoch_ms(time) - epoch_ms(timezone({literal(known[0][0])}, time))) // 60000"


def _add_days(scan: Scan, order: DateOrder) -> None:
    session = scan.session
    spelt = session.rows(f"""
        SELECT file, day_text FROM {scan.name} WHERE day_text IS NOT NULL AND problem IS NULL
        GROUP BY ALL ORDER BY min(rowid) LIMIT {MAX_DAY_SPELLINGS + 1}""")
    if not spelt:
        return
    if len(spelt) > MAX_DAY_SPELLINGS:
        raise CrossingsError(
            f"The time column holds over {MAX_DAY_SPELLINGS:,} different days.",
            "Choose the right column in Import posts (TIME_COLUMN).",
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
            "days": np.array(
                [(day - date(1970, 1, 1)).days if day else np.nan for day in days], float
            ),
        },
    )
    session.run(f"""
        UPDATE {scan.name} AS found SET time = time + to_days(days::INTEGER),
            problem = CASE WHEN days IS NULL THEN {Reason.BAD_TIME.sql} END
        FROM spelt_days AS spelt
        WHERE found.file = spelt.file AND found.day_text = spelt.day_text AND problem IS NULL""")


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
    remedy = "Run Import posts with DATE_ORDER set to day_first or month_first, and use its output."
    result = {}
    for file, days in by_file.items():
        name, proof = scan.tables[file].name, proofs[file]
        if len(proof) == 2:
            raise CrossingsError(
                f"{name} mixes dates with the day first ({proof[False]}) "
                f"and with the month first ({proof[True]}).",
                f"Correct them, or reject one kind: {remedy[0].lower()}{remedy[1:]}",
            )
        orders = set(proof) or everywhere
        doubtful = [text for text, day in days.items() if day.day_first != day.month_first]
        if doubtful and len(orders) != 1:
            raise CrossingsError(
                f"The day/month order in {name} is ambiguous: {doubtful[0].strip()} can be read "
                "both ways, and no date in the file settles it.",
                remedy,
            )
        result[file] = orders == {True}
    return result
