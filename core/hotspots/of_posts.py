"""Hot spots of posts, period by period (Havas et al. 2021, sections 4.1 and 4.2)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np

from ..about import About, Kind
from ..arrays import Integers
from ..feedback import counted
from ..periods import Periods
from ..readers.posts import Request, read_posts
from ..readers.raw import Source
from ..readers.regions import read_regions
from ..readers.scan import Account
from ..results import Result
from ..session import Session
from ..settings.hotspots import Baseline, HotspotSettings, Method
from ..sql import literals
from ..text.keywords import choose_keywords, describe_topic
from ..text.matching import Matcher
from . import voices
from .by_period import Period, score_as_published, score_voices, surges
from .cells import choose_grid
from .counting import Cells, choose_posts, count_posts, locate_posts
from .districts import Districts
from .getis_ord import Scores

_NO_BACKGROUND = {
    Baseline.HISTORY: "each place is compared with itself in the other periods",
    Baseline.PLACES: "places are compared with each other, so large towns may stand out",
}


def hotspots_of_posts(
    session: Session, source: Source, regions: Source | None, settings: HotspotSettings
) -> tuple[Result, Account]:
    feedback, is_paper = session.feedback, settings.method is Method.PAPER
    districts = Districts(read_regions(session, regions)) if regions else None
    keywords = choose_keywords(session, settings)
    request = Request(
        ["time", "lon", "lat", *(["text"] if keywords else [])],
        (Matcher(session, keywords).columns() if keywords else {"matched": "true"})
        | ({} if is_paper else voices.COLUMNS),
    )
    account = read_posts(session, source, request, feedback.part(0, 0.65))
    total, matches, earliest, latest = choose_posts(session, settings)
    calendar = Periods.covering(earliest, settings.period_days)
    if settings.start_date:
        calendar = Periods(settings.start_date, settings.period_days)
    cells = districts or choose_grid(session, settings, total, matches)

    posts, keys = locate_posts(session, cells, calendar, is_paper)
    neighbours = cells.neighbours(keys, settings.distance_band_km)
    if len(neighbours.other) == neighbours.count:
        feedback.warn("No cell has a neighbour. Larger cells or a longer distance band may help.")
    periods = count_posts(session, posts, keys, neighbours)
    baselines: list[Baseline] = []
    if is_paper:
        scores = score_as_published(periods, feedback.part(0.9, 1))
    else:
        scores, baselines = score_voices(
            periods, neighbours, settings.baseline, feedback.part(0.9, 1)
        )
    surged = tuple(map(calendar.start, surges(periods, scores)))
    _report(session, periods, scores, baselines, surged)

    about = About(
        Kind.HOTSPOTS,
        f"Hot spots of {describe_topic(settings)}",
        account.sources,
        settings.describe(),
        _method(settings, cells),
        (earliest, latest),
        surged,
    )
    query = _store(session, cells, keys, calendar, periods, scores, baselines)
    return Result(about, query, cells.crs, cells.geometry_type), account


def _report(
    session: Session,
    periods: Sequence[Period],
    scores: Sequence[Scores],
    baselines: Sequence[Baseline],
    surged: Sequence[date],
) -> None:
    if baselines:
        matches = sum(int(period.matches.sum()) for period in periods)
        heard = round(sum(each["value"].sum() for each in scores))
        tell = session.feedback.warn if 2 * heard < matches else session.feedback.info
        tell(
            f"{counted(matches, 'matching post')} count as {counted(heard, 'voice')}, since an "
            "account counts once in a cell and period, and copies do not count."
        )
    if surged:
        session.feedback.warn(
            "The topic rose sharply all over the area, not only in hot spots, in the periods from "
            f"{', '.join(map(str, surged[-10:]))}."
        )
    for baseline, times in Counter(baselines).items():
        if baseline in _NO_BACKGROUND:
            session.feedback.info(
                f"In {counted(times, 'period')} no other posts serve as a background: "
                f"{_NO_BACKGROUND[baseline]}."
            )
    hot = [int((each["gi_bin"] > 0).sum()) for each in scores]
    session.feedback.info(
        f"Found {counted(sum(hot), 'hot cell')}, in {np.count_nonzero(hot):,} of "
        f"{counted(len(hot), 'period')} with posts."
    )


def _store(
    session: Session,
    cells: Cells,
    keys: Integers,
    calendar: Periods,
    periods: Sequence[Period],
    scores: Sequence[Scores],
    baselines: Sequence[Baseline],
) -> str:
    """Put the scores in the session, and return the query for the result."""
    sizes = [len(period.cells) for period in periods]
    columns = {
        "period": np.repeat([period.index for period in periods], sizes),
        "cell": np.concatenate([period.cells for period in periods]),
        "posts": np.concatenate([period.posts for period in periods]),
        "matches": np.concatenate([period.matches for period in periods]),
        **{name: np.concatenate([each[name] for each in scores]) for name in scores[0]},
    }
    usual = ""
    if baselines:
        columns["baseline"] = np.repeat([list(Baseline).index(b) + 1 for b in baselines], sizes)
        names = literals(baseline.name.lower() for baseline in Baseline)
        usual = f", round(expected, 3) AS expected, ({names})[baseline] AS baseline"
    session.store("scores", columns)
    session.store("cells", {"cell": np.arange(len(keys)), **cells.describe(keys)})
    place, names, joined = 'col, "row"', "", "cells"
    if isinstance(cells, Districts):
        place, names = 'NULL::INTEGER AS col, NULL::INTEGER AS "row"', ", code AS region, name"
        joined = "(FROM cells JOIN regions ON region_row = regions.rowid)"
    return f"""
        SELECT {calendar.bounds_sql("period")},
            {place}, posts, matches, value, gi_z, gi_p, gi_bin{usual}{names}, lon, lat, geometry
        FROM scores JOIN {joined} USING (cell) ORDER BY period, cell"""


def _method(settings: HotspotSettings, cells: Cells) -> str:
    band = settings.distance_band_km
    near = f"the cells within {band:g} km" if band else "the cells that touch it"
    counted_in = f"Posts are counted in {cells.label}, and each cell is judged with {near}."
    if settings.method is Method.PAPER:
        return f"{counted_in} Getis-Ord Gi* on counts of matching posts, as in Havas et al. (2021)."
    return (
        f"{counted_in} An account counts once, copies not at all, and confidence is corrected "
        "for false discoveries."
    )
