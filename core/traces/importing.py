"""Import call records: any of their layouts as the standard table of sightings."""

from __future__ import annotations

import numpy as np
import pyarrow as pa

from .. import arrays
from ..about import About, Kind
from ..periods import day_of
from ..readers import times
from ..readers.calls.hours import SECONDS_A_DAY
from ..readers.calls.people import name_people
from ..readers.calls.reader import Inputs, read_sightings
from ..readers.calls.sightings import Batch
from ..results import Result
from ..session import Session
from ..settings.traces import ImportCallSettings
from ..sorting import sort_rows
from ..tables import FORMAT_COLUMN, SIGHTINGS
from .activity import Activity, Share
from .quality import Quality


def import_calls(
    session: Session, inputs: Inputs, settings: ImportCallSettings
) -> tuple[Result, Quality]:
    feedback = session.feedback
    sightings = read_sightings(session, inputs, settings, feedback.part(0, 0.6), keep_names=True)
    activity = Activity(sightings)

    def rows_of(batch: Batch) -> tuple[Share, pa.RecordBatch]:
        person, day, second, spot, offset = sort_rows(
            batch.person, batch.day, batch.second, batch.spot, batch.offset_min
        )
        local = day.astype(np.int64) * SECONDS_A_DAY + second
        columns = {"key": batch.keys[person], "local": local, "spot": spot, "own_offset": offset}
        return activity.of(batch), arrays.batch(columns)

    session.run("CREATE TABLE seen (key UBIGINT, local BIGINT, spot INTEGER, own_offset SMALLINT)")
    for share, rows in sightings.each(rows_of, feedback.part(0.6, 1)):
        activity.add(share)
        session.consume("INSERT INTO seen FROM batches", [rows])
    name_people(session, settings.keep_ids)
    regions = sightings.spots.regions
    codes = [regions.codes[number] if number >= 0 else None for number in sightings.spots.region]
    session.store("spot_regions", {"code": arrays.texts(codes)})
    session.run("""
        CREATE TABLE named_people AS FROM people;
        CREATE TABLE placed AS SELECT spot, code AS region, cell, lon, lat
            FROM spots POSITIONAL JOIN spot_regions""")
    # A plain time has the offset 0, and is in the chosen zone if there is one.
    east = times.offset_sql(session, settings.time_zone, "clock") or "0"
    seen = f"""(
        SELECT *, epoch_ms((local - utc_offset_min * 60) * 1000) AS time
        FROM (SELECT *, CASE WHEN own_offset = 0 THEN {east} ELSE own_offset END AS utc_offset_min
              FROM (SELECT *, epoch_ms(local * 1000) AS clock FROM seen))
        JOIN named_people USING (key) JOIN placed USING (spot))"""
    query = SIGHTINGS.select(seen, SIGHTINGS.columns, f"'{SIGHTINGS.format}' AS {FORMAT_COLUMN}")
    quality = Quality(session, sightings, activity)
    about = About(
        Kind.SIGHTINGS,
        "Sightings",
        sightings.sources,
        settings.describe(),
        days=(day_of(sightings.first_day), day_of(sightings.last_day)),
    )
    return Result(about, query), quality
