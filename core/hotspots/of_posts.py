"""Hot spots of posts, period by period (Havas et al. 2021, sections 4.1 and 4.2)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date

import numpy as np

from ..about import About, Kind
from ..feedback import counted
from ..periods import Periods
from ..readers.posts import Request, read_posts
from ..readers.raw import Source
from ..readers.regions import read_regions
from ..readers.scan import Account
from ..results import Result
from ..session import Session
from ..settings.hotspots import Baseline, HotspotSettings, Method
from ..text.keywords import choose_keywords, describe_topic
from ..text.matching import Matcher
from . import voices
from .by_period import Period, score_as_published, score_voices, surges
from .cells import choose_grid
from .counting import Cells, choose_posts, count_posts, locate_posts
from .districts import Districts
from .getis_ord import Scores
from .result import describe_cells, store_scores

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
    query = store_scores(session, cells, keys, calendar, periods, scores, baselines)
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


def _method(settings: HotspotSettings, cells: Cells) -> str:
    counted_in = f"Posts are {describe_cells(settings, cells)}."
    if settings.method is Method.PAPER:
        return f"{counted_in} Getis-Ord Gi* on counts of matching posts, as in Havas et al. (2021)."
    return (
        f"{counted_in} An account counts once, copies not at all, and confidence is corrected "
        "for false discoveries."
    )
