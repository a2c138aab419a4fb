"""Telling running totals from new arrivals, and turning the one into the other."""

from __future__ import annotations

from collections.abc import Sequence
from enum import Enum

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..errors import CrossingsError
from ..settings.forecasts import Values
from .headers import simplified, words_of

FEWEST_RISES = 6
CORRECTIONS_SHARE, DOUBTFUL_SHARE = 0.04, 0.1  # of the changes, those that are falls
RESTART_SHARE = 0.2  # a total that falls below this share and stays there has begun again
EVEN_CHANGES, WANDERING = 0.7, 0.8  # noise about a line would give 0.5 for the second
SMALL_CHANGE = 0.03
EXTRA_DIGIT = 9, 11.5  # times the total before
POPULATION = set("population poblacion present presents residents stock occupancy".split())
_WORDS = ("cumul", "kumul", "todate", "ytd", "sofar", "running", "تراكم")


class _Look(Enum):
    CUMULATIVE, NOT_CUMULATIVE, EITHER, TOO_FLAT = range(4)


def are_cumulative(
    values: Floats, names: Sequence[str], headings: Sequence[str], told: Values, setting: str
) -> Flags:
    """As `told` by that setting. A series that could be either is taken to be like most others."""
    if told is not Values.AUTOMATIC:
        return np.full(len(names), told is Values.CUMULATIVE)
    heading = headings[0] if len(headings) == 1 else ""
    looks = [_look(own, f"{name} {heading}") for own, name in zip(values.T, names, strict=True)]
    lead = looks.count(_Look.CUMULATIVE) - looks.count(_Look.NOT_CUMULATIVE)
    if not lead and _Look.EITHER in looks:
        raise CrossingsError(
            f'"{names[looks.index(_Look.EITHER)][:60]}" mostly rises, and it is unclear whether it '
            "is cumulative.",
            f"Set {setting} to cumulative if the numbers are all arrivals so far or a population, "
            "and to as_given if they are new arrivals.",
        )
    clear = {_Look.CUMULATIVE: True, _Look.NOT_CUMULATIVE: False}
    return np.array([clear.get(look, lead > 0) for look in looks])


def _look(series: Floats, title: str) -> _Look:
    steps = np.flatnonzero(np.isfinite(series))
    values = series[steps]
    changes = np.diff(values)
    rises, falls = int((changes > 0).sum()), int((changes < 0).sum())
    is_called_so = any(word in simplified(title) for word in _WORDS)
    if is_called_so and falls <= 2 * DOUBTFUL_SHARE * len(changes):
        return _Look.CUMULATIVE
    is_population = bool(words_of(title) & POPULATION)
    if is_population and not falls:
        return _Look.CUMULATIVE
    if falls > DOUBTFUL_SHARE * (rises + falls):
        is_census = values.min() > 0 and np.median(np.diff(steps)) > 3  # counted now and then
        if rises < FEWEST_RISES or not (is_census or _creeps(values)):
            return _Look.NOT_CUMULATIVE
        if is_population:
            return _Look.CUMULATIVE
        return _Look.EITHER if rises >= 1.5 * falls else _Look.NOT_CUMULATIVE
    if rises < FEWEST_RISES:
        rests = ((changes == 0) & (values[1:] > 0)).sum()  # as a total does between rare boats
        return _Look.EITHER if rises > 1 and rests > rises else _Look.TOO_FLAT
    if _hugs_a_line(steps, values):
        starts_high = values[0] > 3 * changes.mean()  # a total would start with one day's arrivals
        is_clear = len(values) >= (25 if starts_high else 50) or np.ptp(changes) <= 1
        return _Look.NOT_CUMULATIVE if is_clear else _Look.EITHER
    has_few_falls = falls <= max(CORRECTIONS_SHARE * rises, rises >= 3 * FEWEST_RISES)
    is_an_influx = _hugs_a_line(steps, np.log1p(values), 1.5)
    return _Look.CUMULATIVE if has_few_falls and not is_an_influx else _Look.EITHER


def _creeps(values: Floats) -> bool:
    """As a camp's population does: by small changes, which stay."""
    changes = np.diff(values)
    is_small = np.median(abs(changes)) < SMALL_CHANGE * np.median(values)
    return bool(is_small and _echo(changes, 1) > -0.2)


def _echo(changes: Floats, lag: int) -> float:
    """Their autocorrelation, without the few largest, which may be slips."""
    typical = changes.clip(*np.quantile(changes, [0.1, 0.9]))
    typical -= typical.mean()
    return float(typical[lag:] @ typical[:-lag] / max(typical @ typical, 1e-9))


def _hugs_a_line(steps: Integers, values: Floats, leeway: float = 1) -> bool:
    """Noise about a trend is undone the next day. In a total it stays, so a total wanders."""
    changes = np.diff(values) / np.diff(steps)
    if np.ptp(changes) > 1 and _echo(changes, 7) > 0.5:  # arrivals with a weekly rhythm
        return False
    misses = values - np.polynomial.Polynomial.fit(steps, values, 1)(steps)
    is_even = changes.std() < EVEN_CHANGES * leeway**2 * changes.mean()
    return bool(is_even and misses.var() <= WANDERING * leeway * changes.var() + 1e-9)


def new_arrivals(totals: Floats) -> tuple[Floats, int]:
    """Of one series, and how many of its totals were corrections or mistakes.

    After a gap, the day of the report gets the mean of the days it covers and the others stay
    unknown. So no day's value comes from a later report.
    """
    steps = np.flatnonzero(np.isfinite(totals))
    known = totals[steps]
    changes = np.diff(known)
    falls = np.flatnonzero(changes < 0)
    for fall in falls:
        before, after = known[fall], known[fall + 1 : fall + 3]
        has_restarted = after.max() < RESTART_SHARE * before and after[0] <= after[-1]
        was_typo = fall and after[0] >= known[fall - 1] and after[-1] < before
        if was_typo:
            changes[fall - 1] = np.nan
        elif after[-1] >= before:  # or the low one was, and the next makes up for it
            changes[fall + 1] = np.nan
        changes[fall] = after[0] if has_restarted and not was_typo else np.nan
    has_extra_digit = len(known) > 10 and bool(
        EXTRA_DIGIT[0] * known[-2] < known[-1] < EXTRA_DIGIT[1] * known[-2]
    )
    changes[len(changes) - has_extra_digit :] = np.nan  # no later total has shown it up yet
    arrivals = np.full(len(totals), np.nan)
    arrivals[steps[1:]] = changes / np.diff(steps)
    return arrivals, len(falls) + has_extra_digit
