"""Seeded daily files of call records, and their tower sheet, for the benchmarks.

Usage: call_inputs.py FOLDER RECORDS
"""

from __future__ import annotations

import sys
from pathlib import Path

import duckdb

DAYS, CALLS_A_YEAR = 365, 330
TOWERS, TOWERS_A_REGION = 2_000, 50


def write_calls(folder: Path, records: int) -> None:
    """One in ten moves once, one in ten lives on a border, and 5% of calls are made on trips."""
    people, daily = max(records // CALLS_A_YEAR, 1), records // DAYS
    (folder / "calls").mkdir(parents=True)
    with duckdb.connect() as database:
        database.execute("""SET enable_progress_bar = false;
            CREATE MACRO draw(n, k) AS (hash(n * 16 + k) >> 11) / 2 ** 53;""")
        database.sql(f"""
            SELECT 'T' || n AS location_id, 29 + draw(n, 0) * 2 AS lon, -3 + draw(n, 1) * 2 AS lat,
                'RW' || (10 + n // {TOWERS_A_REGION}) AS region
            FROM range({TOWERS}) AS towers(n)""").write_csv(str(folder / "towers.csv"))
        for day in range(DAYS):
            database.sql(f"""
                SELECT 250780000000 + person * 7 AS msisdn,
                    TIMESTAMP '2015-01-01' + to_seconds({day} * 86400 + step * 86400 // {daily})
                        AS call_datetime,
                    'T' || (floor({TOWERS} * CASE WHEN draw(n, 3) < 0.05 THEN draw(n, 4)
                        WHEN person % 10 = 0 AND {day} > 100 + 165 * draw(person, 5)
                            OR person % 10 = 1 AND draw(n, 6) < 0.4 THEN draw(person, 7) ** 3
                        ELSE draw(person, 8) END)::INTEGER) AS location_id
                FROM (SELECT step, n, floor(draw(n, 2) ** 1.5 * {people})::BIGINT AS person
                    FROM (SELECT step, {day * daily} + step AS n FROM range({daily}) AS each(step)))
                """).write_csv(str(folder / "calls" / f"day_{day:03}.csv"))


if __name__ == "__main__":
    write_calls(Path(sys.argv[1]), int(sys.argv[2]))
