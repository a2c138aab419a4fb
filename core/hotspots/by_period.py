"""Scoring every period, and choosing what counts as usual in each."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..feedback import Feedback
from ..settings.hotspots import Baseline
from ..threads import in_threads
from . import excess
from .getis_ord import Scores, as_published
from .neighbours import Neighbours
from .voices import Voices, count_voices, credit_copies

# Where the typical cell matches more than this, there is no background. A single period departs
# from the verdict on its file only beyond these bounds, so that chance does not flip it.
FILTERED_SHARE, FILTERED_PERIOD_SHARES = 2 / 3, (1 / 3, 3 / 4)
HISTORY_FACTOR = 3  # the other periods must hold this many times a period's voices
SURGE_FACTOR, SURGE_VOICES = 3, 20  # a surge: this many times the median, and this many more


@dataclass(frozen=True)
class Period:
    """The cells that have posts in one period."""

    index: int
    cells: Integers  # their numbers among all cells
    posts: Integers
    matches: Integers
    neighbours: Neighbours  # among these cells
    voices: Voices | None


def count_period(
    index: int,
    cell: Integers,
    matched: Flags,
    speakers: tuple[Integers, Integers] | None,
    neighbours: Neighbours,
) -> Period:
    """`cell` is each post's cell; `speakers` are its voice and wording, if voices are wanted."""
    posts = np.bincount(cell)
    cells, cell = np.flatnonzero(posts), (np.cumsum(posts > 0) - 1)[cell]
    posts, matches = posts[cells], np.bincount(cell[matched], minlength=len(cells))
    near, voices = neighbours.among(cells), None
    if speakers:
        voices = count_voices(cell, credit_copies(*speakers), matched, near)
    return Period(index, cells, posts, matches, near, voices)


def score_as_published(periods: Sequence[Period], feedback: Feedback) -> list[Scores]:
    def score(period: Period) -> Scores:
        value = period.matches.astype(float)
        return {"value": value, **as_published(value, period.neighbours)}

    return in_threads(score, periods, feedback)


def score_voices(
    periods: Sequence[Period], neighbours: Neighbours, wanted: Baseline, feedback: Feedback
) -> tuple[list[Scores], list[Baseline]]:
    """The scores of each period, and what it was compared with."""
    counted = [(period.cells, period.voices) for period in periods if period.voices]
    ever: Floats = np.zeros(neighbours.count)
    for cells, voices in counted:
        ever[cells] += voices.on_topic
    ever_around, ever_total = neighbours.around(ever), float(ever.sum())

    def score(task: tuple[int, Baseline]) -> Scores:
        (cells, voices), baseline = counted[task[0]], task[1]
        near, now = periods[task[0]].neighbours, voices.on_topic
        if baseline is Baseline.POSTS:
            reference = excess.background(voices, near)
        elif baseline is Baseline.HISTORY:
            before_and_after = ever[cells] - now, ever_around[cells] - near.around(now)
            own, around = (np.maximum(each, 0) for each in before_and_after)
            reference = excess.Reference(own, around, ever_total - now.sum())
        else:
            reference = excess.evenly(near)
        return excess.score_excess(voices, reference, near)

    baselines = [wanted] * len(counted)
    if wanted is Baseline.AUTOMATIC:
        baselines = _choose_baselines([voices for _, voices in counted])
    scores = in_threads(score, list(enumerate(baselines)), feedback)
    # If every place only ever does what it always does, where posts gather is all there is to show.
    by_history = [n for n, baseline in enumerate(baselines) if baseline is Baseline.HISTORY]
    if wanted is Baseline.AUTOMATIC and not any(scores[n]["gi_bin"].any() for n in by_history):
        for n in by_history:
            feedback.check()
            baselines[n] = Baseline.PLACES
            scores[n] = score((n, Baseline.PLACES))
    return scores, baselines


def _choose_baselines(periods: Sequence[Voices]) -> list[Baseline]:
    shares = [np.mean(each.on_topic / (each.on_topic + each.off_topic)) for each in periods]
    overall = np.average(shares, weights=[len(each.on_topic) for each in periods])
    lowest, highest = FILTERED_PERIOD_SHARES
    has_background = np.array(shares) <= (lowest if overall > FILTERED_SHARE else highest)
    totals = np.array([each.on_topic.sum() for each in periods])
    has_history = totals.sum() - totals >= HISTORY_FACTOR * totals
    return [
        Baseline.POSTS if background else Baseline.HISTORY if history else Baseline.PLACES
        for background, history in zip(has_background, has_history, strict=True)
    ]


def surges(periods: Sequence[Period], scores: Sequence[Scores]) -> list[int]:
    """The periods in which the topic rose all over, which no comparison of places can show."""
    elsewhere = np.array([each["value"][each["gi_bin"] <= 0].sum() for each in scores])
    is_surge = elsewhere >= SURGE_FACTOR * np.median(elsewhere) + SURGE_VOICES
    return [period.index for period, surged in zip(periods, is_surge, strict=True) if surged]
