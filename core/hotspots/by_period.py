"""Scoring every period, and choosing what counts as usual in each."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..feedback import Feedback
from ..settings.hotspots import Baseline
from . import excess
from .getis_ord import Scores, as_published
from .neighbours import Neighbours
from .voices import Voices, count_voices, credit_copies

FILTERED_SHARE = 0.5  # where the typical cell matches more than this, there is no background
HISTORY_FACTOR = 3  # the other periods must hold this many times a period's voices

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Period:
    """The cells that have posts in one period."""

    index: int
    cells: Integers  # their numbers among all cells
    posts: Integers
    matches: Integers
    neighbours: Neighbours  # among these cells
    voices: Voices | None


def in_threads(
    work: Callable[[Item], Outcome], items: Sequence[Item], feedback: Feedback
) -> list[Outcome]:
    """NumPy and PROJ release the GIL. Four threads bound the memory in flight."""

    def unless_cancelled(item: Item) -> Outcome:
        feedback.check()
        return work(item)

    outcomes = []
    with ThreadPoolExecutor(min(4, os.cpu_count() or 1)) as pool:
        for outcome in pool.map(unless_cancelled, items):
            outcomes.append(outcome)
            feedback.progress(len(outcomes) / len(items))
    return outcomes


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

    baselines = [_baseline(voices, ever_total, wanted) for _, voices in counted]
    scores = in_threads(score, list(enumerate(baselines)), feedback)
    # If every place only ever does what it always does, where posts gather is all there is to show.
    by_history = [n for n, baseline in enumerate(baselines) if baseline is Baseline.HISTORY]
    if wanted is Baseline.AUTOMATIC and not any(scores[n]["gi_bin"].any() for n in by_history):
        for n in by_history:
            feedback.check()
            baselines[n] = Baseline.PLACES
            scores[n] = score((n, Baseline.PLACES))
    return scores, baselines


def _baseline(voices: Voices, ever_total: float, wanted: Baseline) -> Baseline:
    if wanted is not Baseline.AUTOMATIC:
        return wanted
    if np.mean(voices.on_topic / (voices.on_topic + voices.off_topic)) <= FILTERED_SHARE:
        return Baseline.POSTS
    now = voices.on_topic.sum()
    return Baseline.HISTORY if ever_total - now >= HISTORY_FACTOR * now else Baseline.PLACES
