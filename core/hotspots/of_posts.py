"""Hot spots of posts, period by period (Havas et al. 2021, sections 4.1 and 4.2)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..about import About, Kind
from ..arrays import Integers
from ..errors import CrossingsError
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
from ..text.matching import matching_columns
from . import voices
from .by_period import Period, count_period, in_threads, score_as_published, score_voices
from .cells import PRECISION_IN_CELLS, choose_grid
from .districts import Districts
from .getis_ord import Scores
from .grid import Grid
from .neighbours import Neighbours

Cells = Grid | Districts
Posts = dict[str, NDArray[Any]]

LOCATE_POSTS = 250_000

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
        matching_columns(session, keywords) | ({} if is_paper else voices.COLUMNS),
    )
    account = read_posts(session, source, request, feedback.part(0, 0.65))
    total, matches, earliest, latest = _choose_posts(session, settings)
    calendar = Periods.covering(earliest, settings.period_days)
    if settings.start_date:
        calendar = Periods(settings.start_date, settings.period_days)
    cells = districts or choose_grid(session, settings, total, matches)

    posts, keys = _locate(session, cells, calendar, is_paper)
    neighbours = cells.neighbours(keys, settings.distance_band_km)
    if len(neighbours.place) == neighbours.count:
        feedback.warn("No cell has a neighbour. Larger cells or a longer distance band may help.")
    periods = _count(session, posts, keys, neighbours)
    if is_paper:
        scores, baselines = score_as_published(periods, neighbours, feedback.part(0.9, 1)), []
    else:
        scores, baselines = score_voices(
            periods, neighbours, settings.baseline, feedback.part(0.9, 1)
        )
    _report(session, scores, baselines)

    about = About(
        Kind.HOTSPOTS,
        f"Hot spots of {describe_topic(settings)}",
        account.sources,
        settings.describe(),
        _method(settings, cells),
        (earliest, latest),
    )
    query = _store(session, cells, keys, calendar, periods, scores, baselines)
    return Result(about, query, cells.crs, cells.geometry_type), account


def _choose_posts(session: Session, settings: HotspotSettings) -> tuple[int, int, date, date]:
    """Make the view `chosen`. Returns its posts and matches, and its first and last day."""
    conditions = ["true"]
    if settings.start_date:
        conditions.append(f"time::DATE >= '{settings.start_date}'")
    if settings.end_date:
        conditions.append(f"time::DATE <= '{settings.end_date}'")
    if box := settings.extent:
        conditions.append(f"lon BETWEEN {box.west} AND {box.east}")
        conditions.append(f"lat BETWEEN {box.south} AND {box.north}")
    session.run(f"CREATE OR REPLACE VIEW chosen AS FROM posts WHERE {' AND '.join(conditions)}")
    total, matches, earliest, latest = session.row(
        "SELECT count(*), count(*) FILTER (matched), min(time)::DATE, max(time)::DATE FROM chosen"
    )
    if not total:
        first, last = session.row("SELECT min(time)::DATE, max(time)::DATE FROM posts")
        raise CrossingsError(
            "No post lies within the chosen days and area of interest.",
            f"Widen them. The posts run from {first} to {last}.",
        )
    if not matches:
        raise CrossingsError(
            f"None of the {counted(total, 'post')} matches the keywords.",
            "Choose another TOPIC or other KEYWORDS, or TOPIC=all to map every post.",
        )
    scope = " within the chosen days and area" * (len(conditions) > 1)
    session.feedback.info(f"{matches:,} of {counted(total, 'post')}{scope} match.")
    return total, matches, earliest, latest


def _locate(
    session: Session, cells: Cells, calendar: Periods, is_paper: bool
) -> tuple[Posts, Integers]:
    """The posts that can be counted, each with the key of its cell, and the distinct keys."""
    feedback = session.feedback
    posts = session.arrays("SELECT lon, lat, precision_km::FLOAT AS precision_km FROM chosen")
    key = np.empty(len(posts["lon"]), np.int64)

    def locate(first: int) -> None:
        part = slice(first, first + LOCATE_POSTS)
        key[part] = cells.locate(posts["lon"][part], posts["lat"][part])

    in_threads(locate, range(0, len(key), LOCATE_POSTS), feedback.part(0.65, 0.8))
    usable = key >= 0
    if outside := int((~usable).sum()):
        feedback.warn(f"Left out {counted(outside, 'post')} outside {cells.label}.")
    vague = usable & (posts["precision_km"] > PRECISION_IN_CELLS * cells.sizes_km(key))
    if vague.any() and not is_paper:
        usable &= ~vague
        feedback.warn(
            f"Left out {counted(int(vague.sum()), 'post')} whose position, such as a country or "
            "a province, is too vague for these cells."
        )
    if not usable.any():
        raise CrossingsError(
            f"No post can be placed in {cells.label}.",
            "Choose larger cells, or polygons that cover the posts.",
        )
    posts.clear()
    speakers = "" if is_paper else ", voice, wording, is_repost"
    posts = session.arrays(
        f"SELECT {calendar.index_sql('time')} AS period, matched{speakers} FROM chosen"
    )
    session.run("DROP TABLE scanned")
    if not usable.all():
        key, posts = key[usable], {name: column[usable] for name, column in posts.items()}
    keys = np.sort(key)
    keys = keys[np.r_[True, keys[1:] != keys[:-1]]]
    return posts | {"key": key}, keys


def _count(session: Session, posts: Posts, keys: Integers, neighbours: Neighbours) -> list[Period]:
    """Takes the posts out of `posts`, to free their memory."""
    if "wording" in posts and voices.has_stock_wordings(posts["wording"], posts["voice"]):
        session.feedback.info(
            "Most wordings recur between accounts, as on a form, so only reposts count as copies."
        )
        posts["wording"] = posts["wording"] * posts["is_repost"]
    sizes = np.bincount(posts["period"])
    ends = np.cumsum(sizes)
    # A stable sort of small integers is a radix sort.
    order = np.argsort(posts["period"].astype(np.min_scalar_type(len(sizes))), kind="stable")

    def count(index: int) -> Period:
        rows = order[ends[index] - sizes[index] : ends[index]]
        speakers = (posts["voice"][rows], posts["wording"][rows]) if "voice" in posts else None
        present, cell = np.unique(posts["key"][rows], return_inverse=True)
        cells = np.searchsorted(keys, present)
        return count_period(index, cells, cell, posts["matched"][rows], speakers, neighbours)

    periods = in_threads(count, np.flatnonzero(sizes).tolist(), session.feedback.part(0.8, 0.9))
    posts.clear()
    return periods


def _report(session: Session, scores: Sequence[Scores], baselines: Sequence[Baseline]) -> None:
    for baseline, periods in Counter(baselines).items():
        if baseline in _NO_BACKGROUND:
            session.feedback.info(
                f"In {counted(periods, 'period')} no other posts serve as a background: "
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
        SELECT {calendar.start_sql("period")} AS start, {calendar.start_sql("(period + 1)")} AS "end",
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
