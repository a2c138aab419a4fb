"""From the view `posts` to counts for each cell and period."""

from __future__ import annotations

from datetime import date
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..arrays import Integers
from ..errors import CrossingsError
from ..feedback import counted
from ..periods import Periods
from ..session import Session
from ..settings.hotspots import HotspotSettings
from ..threads import in_threads
from . import voices
from .by_period import Period, count_period
from .cells import PRECISION_IN_CELLS
from .districts import Districts
from .grid import Grid
from .neighbours import Neighbours

Cells = Grid | Districts
Posts = dict[str, NDArray[Any]]

LOCATE_POSTS = 250_000


def choose_posts(session: Session, settings: HotspotSettings) -> tuple[int, int, date, date]:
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


def locate_posts(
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
    return posts | {"key": key}, keys[np.r_[True, keys[1:] != keys[:-1]]]


def count_posts(
    session: Session, posts: Posts, keys: Integers, neighbours: Neighbours
) -> list[Period]:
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
        return count_period(
            index,
            np.searchsorted(keys, posts["key"][rows]),
            posts["matched"][rows],
            speakers,
            neighbours,
        )

    periods = in_threads(count, np.flatnonzero(sizes).tolist(), session.feedback.part(0.8, 0.9))
    posts.clear()
    return periods
