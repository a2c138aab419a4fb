"""Hot spots of people in call records. Every score is worked out from the gated counts alone."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..about import About, Kind
from ..arrays import Integers
from ..errors import CrossingsError
from ..gate import RULE, gate, is_mostly_suppressed, status_sql
from ..periods import Periods, day_of, number_of
from ..readers.calls.places import Spots
from ..readers.calls.reader import Inputs, read_sightings
from ..readers.calls.sightings import Batch
from ..readers.raw import Source
from ..readers.regions import read_regions
from ..readers.scan import Account
from ..results import Result
from ..session import Session
from ..settings.hotspots import Baseline, HotspotSettings, Method
from ..settings.traces import CallSettings
from ..sorting import runs, tally
from ..traces.coarser import MOST_SUPPRESSED
from .by_period import Period, score_as_published, score_voices
from .cells import choose_grid
from .counting import Cells
from .districts import Districts
from .neighbours import Neighbours
from .result import describe_cells, store_scores
from .voices import Voices

_OF_POSTS = ("TOPIC=", "KEYWORDS=", "ADD_TO_TOPIC=")


def hotspots_of_calls(
    session: Session,
    source: Source,
    towers: Source | None,
    regions: Source | None,
    settings: HotspotSettings,
) -> tuple[Result, Account]:
    feedback = session.feedback
    districts = Districts(read_regions(session, regions)) if regions else None
    sightings = read_sightings(
        session, Inputs(source, towers), CallSettings(), feedback.part(0, 0.6), with_regions=False
    )
    first, last = day_of(sightings.first_day), day_of(sightings.last_day)
    first, last = settings.start_date or first, min(settings.end_date or last, last)
    calendar = (Periods if settings.start_date else Periods.covering)(first, settings.period_days)
    cells, key_of_spot = _cells(session, sightings.spots, districts, settings)
    keys, cell_of_spot = np.unique(key_of_spot, return_inverse=True)

    def count(batch: Batch) -> list[Integers]:
        rows = (batch.day >= number_of(first)) & (batch.day <= number_of(last))
        rows &= key_of_spot[batch.spot] >= 0
        period = (batch.day[rows] - number_of(calendar.first_day)) // calendar.days
        return tally(*tally(period, cell_of_spot[batch.spot[rows]], batch.person[rows])[:2])

    period, cell, people = [np.empty(0, int)] * 3
    for part in sightings.each(count, feedback.part(0.6, 0.9)):
        period, cell, people = map(np.concatenate, zip((period, cell, people), part, strict=True))
        period, cell, people = tally(period, cell, weights=people)
    published = np.nan_to_num(gate(people)).astype(int)
    if not published.any():
        raise CrossingsError(
            f"{MOST_SUPPRESSED} No cell can be shown." if len(people) else "No record is left.",
            "Choose larger cells, longer periods, or a wider area and more days.",
        )
    if is_mostly_suppressed(people):
        feedback.warn(f"{MOST_SUPPRESSED} Choose larger cells or longer periods.")
    used, cell = np.unique(cell, return_inverse=True)
    neighbours = cells.neighbours(keys[used], settings.distance_band_km)
    periods = [
        _period(int(period[start]), cell[start : end + 1], published[start : end + 1], neighbours)
        for start, end in zip(*runs(period), strict=True)
    ]
    method, baselines = "Getis-Ord Gi* on those counts.", list[Baseline]()
    if settings.method is Method.PAPER:
        scores = score_as_published(periods, feedback.part(0.9, 1))
    else:
        # Compared with each other, places would only show where people live.
        by_places = settings.baseline is Baseline.PLACES or len(periods) == 1
        wanted = Baseline.PLACES if by_places else Baseline.HISTORY
        scores, baselines = score_voices(periods, neighbours, wanted, feedback.part(0.9, 1))
        method = "Confidence is corrected for false discoveries."
    about = About(
        Kind.HOTSPOTS,
        f"Hot spots of {sightings.unit}",
        sightings.sources,
        tuple(each for each in settings.describe() if not each.startswith(_OF_POSTS)),
        f"Distinct {sightings.unit} are {describe_cells(settings, cells)}. {method} {RULE}",
        (first, last),
        unit=sightings.unit,
    )
    query = f"""
        SELECT * REPLACE (nullif(posts, 0) AS posts, nullif(matches, 0) AS matches,
                nullif(value, 0) AS value, (gi_bin * (posts > 0)::TINYINT) AS gi_bin),
            {status_sql("nullif(posts, 0)")}
        FROM ({store_scores(session, cells, keys[used], calendar, periods, scores, baselines)})"""
    return Result(about, query, cells.crs, cells.geometry_type), sightings.account


def _cells(
    session: Session, spots: Spots, districts: Districts | None, settings: HotspotSettings
) -> tuple[Cells, Integers]:
    """Also the key of each spot's cell, or -1."""
    is_chosen = (spots.problem == 0) & ~np.isnan(spots.lon)
    if box := settings.extent:
        is_chosen &= (spots.lon >= box.west) & (spots.lon <= box.east)
        is_chosen &= (spots.lat >= box.south) & (spots.lat <= box.north)
    if not is_chosen.any():
        raise CrossingsError(
            "No record has a position in the area of interest.",
            "Give TOWERS with coordinates, or widen the area.",
        )
    lon, lat, nothing = spots.lon[is_chosen], spots.lat[is_chosen], np.zeros(is_chosen.sum())
    session.store("chosen", {"lon": lon, "lat": lat, "precision_km": nothing, "time": nothing})
    cells = districts or choose_grid(
        session, replace(settings, method=Method.BEST), len(lon), len(lon), "positions"
    )
    keys = np.full(len(is_chosen), -1)
    keys[is_chosen] = cells.locate(lon, lat)
    return cells, keys


def _period(index: int, cells: Integers, people: Integers, neighbours: Neighbours) -> Period:
    near, counts = neighbours.among(cells), people.astype(float)
    voices = Voices(counts, near.around(counts), np.zeros(len(cells)))
    return Period(index, cells, people, people, near, voices)
