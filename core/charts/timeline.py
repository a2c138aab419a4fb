"""Matching posts over time, stacked by language."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from pathlib import Path
from statistics import fmean

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes

from ..filtering import UNKNOWN_LANGUAGE
from ..results import Result
from ..session import Session
from .canvas import chart, label_counts, label_days, say_nothing_to_show
from .colours import INK, OTHER_COLOUR, SERIES_COLOURS

Reference = tuple[str, Sequence[tuple[date, float]]]

_LANGUAGES = {
    "ar": "Arabic",
    "de": "German",
    "el": "Greek",
    "en": "English",
    "es": "Spanish",
    "fr": "French",
    "hu": "Hungarian",
    "it": "Italian",
    "pt": "Portuguese",
    "ru": "Russian",
    "sh": "Serbo-Croatian",
    "sr": "Serbian",
    "hr": "Croatian",
    "tr": "Turkish",
    "uk": "Ukrainian",
}


def draw_timeline(
    session: Session, timeline: Result, reference: Reference | None, path: Path
) -> None:
    """With a reference, both are scaled so that their peak is 100, as in Havas et al."""
    rows = session.rows(f'SELECT start, "end", lang, matches, scaled FROM ({timeline.query})')
    with chart(path, timeline.about.title, (9, 4.5)) as axes:
        if not rows:
            say_nothing_to_show(axes, "No post matches.")
            return
        totals: Counter[str] = Counter()
        for _, _, lang, matches, _ in rows:
            totals[lang] += matches
        named = [lang for lang, _ in totals.most_common() if lang != UNKNOWN_LANGUAGE]
        colours = dict(zip(named, SERIES_COLOURS, strict=False))
        days = sorted({day for start, end, *_ in rows for day in (start, end)})
        place = {day: number for number, day in enumerate(days)}
        heights: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(days) - 1))
        for start, _, lang, matches, scaled in rows:
            heights[lang if lang in colours else ""][place[start]] += (
                scaled if reference else matches
            )
        edges, below = dates.date2num(days), np.zeros(len(days) - 1)
        for lang in [each for each in (*colours, "") if each in heights]:
            axes.stairs(
                below + heights[lang],
                edges,
                baseline=below,
                fill=True,
                color=colours.get(lang, OTHER_COLOUR),
                label=_LANGUAGES.get(lang, lang[:12]) or "Other or unknown",
            )
            below = below + heights[lang]
        length = (rows[0][1] - rows[0][0]).days
        each = {1: "a day", 7: "a week"}.get(length, f"in {length} days")
        axes.set_ylabel(f"Posts {each}" + (", scaled to a peak of 100" if reference else ""))
        axes.set_xlim(edges[0], edges[-1])
        if reference:
            _draw_reference(axes, reference, days[0], days[-1], length)
        label_days(axes)
        label_counts(axes)
        axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=4)


def _draw_reference(
    axes: Axes, reference: Reference, first: date, end: date, period_days: int
) -> None:
    name, points = reference
    shown = [(dates.date2num(day), value) for day, value in points if first <= day < end]
    if len(shown) > (end - first).days / period_days:  # finer than the bars: one mean for each
        by_period = groupby(shown, lambda point: (point[0] - dates.date2num(first)) // period_days)
        shown = [
            (dates.date2num(first) + (index + 0.5) * period_days, fmean(v for _, v in members))
            for index, members in by_period
        ]
    elif len(shown) > 1:  # each date starts the time that its value stands for
        half = np.median(np.diff([day for day, _ in shown])) / 2
        shown = [(day + half, value) for day, value in shown]
    peak = max((value for _, value in shown), default=0)
    label = f"Reference: {name[:40]}" + ("" if peak > 0 else " (nothing in these dates)")
    axes.plot(
        [day for day, _ in shown],
        [100 * value / peak if peak > 0 else 0 for _, value in shown],
        color=INK,
        linewidth=1.6,
        label=label,
    )
