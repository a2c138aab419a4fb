"""The default method: each series as a blend of its own past and of the series that lead it.

The blend is learned for one step, and then run forward for all series together. So a boat that
lands today reaches the third border downstream through the two between.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers, share
from ..feedback import Feedback
from .blending import best_weights
from .guesses import OWN_PRIOR, PLAIN, YARDSTICKS, own_guesses, route_guesses, signals
from .history import delayed, fading_mean
from .leads import LEADS, LONGEST_LAG, Leads, likeliest_leads, whose_turn
from .levels import CURRENT, NO_BREAK, QUICK, SLOW, SPEEDS, UNBROKEN, Levels, running_levels
from .weekdays import WEEK, weekday_factors

REFIT_STEPS = 5  # counted from the first step, so that later days change no earlier forecast
WINDOW, KEEP = 200, 0.99  # the steps that a fit sees, and how each counts against the next
ERRORS_KEEP = 0.85
SERIES_AT_ONCE = 128
PRIOR_STEPS, NOISE_STEPS = 3.0, 6.0  # the pull to the prior, and the further pull on a noisy lead

_OWN = len(OWN_PRIOR)
_PRIOR = np.concatenate([OWN_PRIOR, np.zeros(LEADS * len(YARDSTICKS))])


class RouteForecasts(NamedTuple):
    means: Floats  # from every origin
    leads: Leads  # as learned last
    weights: Floats  # of those
    breaks: Integers  # as in Levels


@dataclass(frozen=True)
class _Past:
    """All that the fits need. No row depends on a later one."""

    values: Floats  # without the weekly rhythm, and with gaps filled
    levels: Floats
    levels_before: Floats
    signals: Floats  # by both kinds of level; begins LONGEST_LAG steps early
    breaks: Integers
    emphasis: Floats  # on each error: 0 in a gap, and less where errors were large anyway


class _Window(NamedTuple):
    """What one fit sees of some series."""

    steps: Integers
    values: Floats
    levels: Floats  # before each value
    emphasis: Floats  # fading into the past
    length: float  # of the steps, likewise


def route_forecasts(
    values: Floats, horizon: int, is_daily: bool, feedback: Feedback
) -> RouteForecasts:
    steps, series = values.shape
    factors = weekday_factors(values) if is_daily else np.ones((steps, series, WEEK))
    own_factors = delayed(factors[..., 0], 1, 1)
    levels = running_levels(values / own_factors, own_factors)
    past = _past(values / own_factors, own_factors.clip(max=1), levels)
    means, leads = np.empty((steps, series, horizon)), Leads.none(series)
    weights = np.empty((series, len(_PRIOR)))
    parts = [slice(start, start + SERIES_AT_ONCE) for start in range(0, series, SERIES_AT_ONCE)]
    for refit, origin in enumerate(range(0, steps, REFIT_STEPS)):
        _renew_leads(past, origin, leads, whose_turn(refit, series))
        for part in parts:
            feedback.progress(origin / steps)
            weights[part] = _weights(past, origin, leads, part)
        origins = np.arange(origin, min(origin + REFIT_STEPS, steps))
        means[origins] = _run_forward(past, origins, leads, weights, horizon)
    means *= factors[..., np.arange(horizon) % WEEK]
    of_leads = weights[:, _OWN:].reshape(series, LEADS, -1).sum(-1)
    return RouteForecasts(means, leads, of_leads, levels.breaks)


def _past(values: Floats, trust: Floats, found: Levels) -> _Past:
    levels, before = found.values, delayed(found.values, 1, 0)
    guess = own_guesses(before[:, :, CURRENT]) @ OWN_PRIOR
    has_begun = delayed(np.isfinite(values).cumsum(0), 1, 0) > 0
    errors = np.where(has_begun, (values - guess) * trust, np.nan)
    usual = np.sqrt(fading_mean(errors**2, ERRORS_KEEP) + (0.001 * (guess + 1)) ** 2)
    trust = np.isfinite(values) * trust
    filled = trust * np.nan_to_num(values) + (1 - trust) * levels[..., CURRENT, QUICK]
    sent = signals(filled, levels, before, found.breaks != NO_BREAK)
    sent = np.concatenate([sent[:1].repeat(LONGEST_LAG, axis=0), sent])
    return _Past(
        filled, levels, before[:, :, CURRENT], sent, found.breaks, share(has_begun * trust, usual)
    )


def _window(past: _Past, origin: int, which: Integers | slice) -> _Window:
    steps = slice(max(origin + 1 - WINDOW, 0), origin + 1)
    fading = KEEP ** np.arange(steps.stop - steps.start)[::-1]
    emphasis = past.emphasis[steps, which] * np.sqrt(fading)[:, None]
    values, levels = past.values[steps, which], past.levels_before[steps, which]
    return _Window(
        np.arange(steps.start, steps.stop), values, levels, emphasis, float(fading.sum())
    )


def _renew_leads(past: _Past, origin: int, leads: Leads, which: Integers) -> None:
    steps, values, levels, emphasis, _ = _window(past, origin, which)
    guess = own_guesses(levels) @ OWN_PRIOR
    found = likeliest_leads(
        past.signals[steps[0] : origin + LONGEST_LAG, :, CURRENT, PLAIN],
        *(each * emphasis for each in (levels[..., SLOW], guess, values - guess)),
    )
    for known, new in zip(leads, found, strict=True):
        known[which] = new


def _weights(past: _Past, origin: int, leads: Leads, which: slice) -> Floats:
    """Of the guesses of some series."""
    steps, values, levels, emphasis, length = _window(past, origin, which)
    sent_at = (steps + LONGEST_LAG)[:, None, None] - leads.lags[which]
    kinds = _kinds(past.breaks, (steps - 1).clip(0), leads, which)
    received = past.signals[sent_at, leads.series[which], kinds]
    errors = np.concatenate([own_guesses(levels), route_guesses(received, levels)], axis=-1)
    errors -= values[..., None]
    errors *= emphasis[..., None]
    noise = np.einsum("tsk,tsk->sk", errors, errors) / length
    # Where one guess is nearly exact, as on a straight line, the prior must give way to it.
    best = noise[:, :_OWN].min(axis=1, keepdims=True) + PRIOR_STEPS / length
    pull = PRIOR_STEPS * best.clip(max=1) + NOISE_STEPS * noise * (_PRIOR == 0)
    is_used, own_leads = np.ones(pull.shape, bool), leads.of(which)
    pull[:, _OWN:] *= own_leads.doubt.repeat(len(YARDSTICKS), axis=1)
    is_used[:, _OWN:] = own_leads.is_likely_among(len(leads.series)).repeat(len(YARDSTICKS), axis=1)
    return best_weights(errors.transpose(1, 2, 0), _PRIOR, pull, is_used)


def _kinds(breaks: Integers, steps: Integers, leads: Leads, which: slice) -> Integers:
    """A break at a clear lead is news until the series has had one of its own."""
    is_later = breaks[steps[:, None, None], leads.series[which]] > breaks[steps, which, None]
    return np.where(is_later & leads.is_clear[which], UNBROKEN, CURRENT)


def _run_forward(
    past: _Past, origins: Integers, leads: Leads, weights: Floats, horizon: int
) -> Floats:
    levels, kinds = past.levels[origins], _kinds(past.breaks, origins, leads, slice(None))
    rows = np.arange(len(levels))[:, None, None]
    latest = past.signals[origins[:, None] + np.arange(1, LONGEST_LAG + 1)]
    sent = np.concatenate([latest, np.empty((len(levels), horizon, *latest.shape[2:]))], axis=1)
    means = []
    for step in range(LONGEST_LAG, LONGEST_LAG + horizon):
        received, own = sent[rows, step - leads.lags, leads.series, kinds], levels[:, :, CURRENT]
        guesses = np.concatenate([own_guesses(own), route_guesses(received, own)], axis=-1)
        means.append((guesses * weights).sum(-1).clip(0))
        before, levels = levels, levels + SPEEDS * (means[-1][..., None, None] - levels)
        sent[:, step] = signals(means[-1], levels, before, past.breaks[origins] != NO_BREAK)
    return np.stack(means, axis=-1)
