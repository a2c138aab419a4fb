"""Telling displacement from normal absence, with a hidden Markov model of each resident's days.

A resident is at home, on a trip, away for long, or displaced. The baseline gives the rates of the
first three. Displacement starts with the event and takes up only what they do not explain. A day
without a sighting is evidence too, and how much depends on how often that person calls, on how
complete the day's records are, and on whether their home tower works.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats
from ..feedback import Feedback
from .residents import AWAY, HOME, UNSEEN, Residents

AT_HOME, ON_TRIP, LONG_AWAY, DISPLACED = range(4)

ROUNDS = 40
LONG_ENDS = 1 / 60  # a baseline of some weeks is too short to show this rate
LONGEST_SPELL = 4  # days of silence; longer ones count alike
MISLEADING = 0.02  # the share of an absent person's days that end at home
SUREST = 0.97  # nobody is seen with a higher probability
COMMUTING = 0.2  # from this share of days with an outing
HABIT_DAYS = 6  # of everyone's habits, added to a person's own
PRIOR_PEOPLE = 30  # added to an estimate, so that a few people do not decide it
PRIOR_SIGHTINGS = 100  # likewise, for how often the displaced call

Table = NDArray[np.float32]  # days by people


@dataclass(frozen=True)
class Model:
    baseline_days: int
    coverage: Floats  # for each day, how often people are seen compared with the baseline
    home_coverage: Floats  # the same at home, where the tower works and where it is silent
    spells: Floats  # the factor on someone's calls after so many days of silence
    calling_change: float  # among the displaced
    straying: Floats  # for each day, the factor on a person's habit of ending the day elsewhere
    usual_habits: tuple[float, float]  # the shares of days with each kind of outing
    attraction: Floats  # for each region, its share of the displaced over its share of trips
    start: Floats  # of each state
    steps: Floats  # for each day, the chance of going from one state to another


class Beliefs(NamedTuple):
    states: Table  # days by states by people
    leaving: Table  # the chance of becoming displaced on that day
    steps: Floats  # for each day, the expected number who go from one state to another


def fit(
    sample: Residents, baseline_days: int, coverage: Floats, regions: int, feedback: Feedback
) -> Model:
    """By expectation and maximisation."""
    days, before = len(coverage), slice(baseline_days)
    seen = max((sample.seen[before] != UNSEEN).sum(), 1)
    habits = [days[before].sum() / seen for days in _outings(sample)]
    model = Model(
        baseline_days,
        coverage,
        np.array([coverage, coverage / 10]),
        np.ones(LONGEST_SPELL + 1),
        1.0,
        np.full(days, 0.5),
        (float(habits[0]), float(habits[1])),
        np.ones(regions),
        np.array([0.96, 0.03, 0.01, 0]),
        _steps(
            np.full(days, 0.01),
            0.35,
            0.001,
            np.full(days, 0.03),
            np.full(days, 0.03),
            baseline_days,
        ),
    )
    evidence = _Evidence(sample, model)
    # People who call often are still seen when half of the calls are missing.
    rates = np.geomspace(1e-3, 10, 81)
    seen_at = np.array([(1 - np.exp(-rate * evidence.calls[0])).mean() for rate in (1, *rates)])
    seen_at = seen_at[1:] / seen_at[0]
    model = replace(model, coverage=np.interp(coverage, seen_at, rates))
    is_usual = (np.arange(days) < baseline_days)[:, None] & ~sample.is_cut_off
    spells = [
        evidence.busyness(model, is_usual & (evidence.silence == n))
        for n in range(LONGEST_SPELL + 1)
    ]
    if spells[0] > spells[-1]:  # some phones are on and off for days at a time
        model = replace(model, spells=np.array(spells))
        evidence = _Evidence(sample, model)
    model = replace(model, calling_change=_calling_change(evidence, model))
    for done in range(ROUNDS):
        feedback.progress(done / ROUNDS)
        model = _improved(model, evidence, _forward_backward(model, evidence))
    return model


def believe(model: Model, residents: Residents) -> Beliefs:
    return _forward_backward(model, _Evidence(residents, model))


class _Evidence:
    """What was seen of some residents, and their habits in the baseline."""

    def __init__(self, residents: Residents, model: Model) -> None:
        before = slice(model.baseline_days)
        self.unseen, self.home, self.away = (
            (residents.seen == kind).astype(np.float32) for kind in (UNSEEN, HOME, AWAY)
        )
        self.is_cut_off = residents.is_cut_off
        seen = (1 - self.unseen[before]).sum(axis=0)
        chances = (model.coverage[before, None] * ~self.is_cut_off[before]).sum(axis=0)
        self.calls = -np.log1p(-(seen + 0.5) / (np.maximum(chances, seen) + 1)).astype(np.float32)
        self.silence = np.zeros(residents.seen.shape, np.int8)
        for day, is_unseen in enumerate(residents.seen[:-1] == UNSEEN):
            self.silence[day + 1] = np.minimum(self.silence[day] + 1, LONGEST_SPELL) * is_unseen
        self.calls = self.calls * model.spells.astype(np.float32)[self.silence]
        self.arrivals = np.nonzero(_outings(residents)[0])
        self.hosts = residents.host[self.arrivals]
        self.habit, by_day = (
            self._habit(days[before], usual)
            for days, usual in zip(_outings(residents), model.usual_habits, strict=True)
        )
        # With no tower at home, a call from work becomes the last of the day.
        self.exposed = self.is_cut_off * by_day

    def _habit(self, outings: Flags, usual: float) -> Table:
        """For each day, how often a person goes out, judged by the other weeks of the baseline.

        Judged by the same week, the baseline's trips would pass for habits, and later ones not.
        """
        week = np.arange(len(self.unseen)) // 7
        others = (week[:, None] != week[: len(outings)]).astype(np.float32)
        others[len(outings) :] = 1
        seen = others @ (1 - self.unseen[: len(outings)])
        habit = (others @ outings + np.float32(HABIT_DAYS * usual + 1e-3)) / (seen + HABIT_DAYS)
        return np.asarray(habit, np.float32)

    def chance(self, coverage: Floats) -> Table:
        """Of being seen at all. `coverage` is for each day, or each day and person."""
        scale = coverage.astype(np.float32).reshape(len(coverage), -1)
        chance: Table = np.minimum(1 - np.exp(-scale * self.calls), np.float32(SUREST))
        return chance

    def busyness(self, model: Model, is_chosen: Flags) -> float:
        """The factor on their calls that explains how many of these days have a sighting."""
        calls = (model.coverage[:, None].astype(np.float32) * self.calls)[is_chosen]
        factors = np.geomspace(0.05, 10, 19, dtype=np.float32)
        expected = [(1 - np.exp(-factor * calls)).sum() for factor in factors]
        factor = np.interp((1 - self.unseen[is_chosen]).sum(), expected, factors)
        return float(factor ** (len(calls) / (len(calls) + PRIOR_SIGHTINGS)))

    def at_home(self, model: Model) -> tuple[Table, Table]:
        """For those at home, the chances of a day that ends there and of one that does not."""
        straying = model.straying.astype(np.float32)[:, None] * self.habit + self.exposed
        straying = np.minimum(straying, np.float32(0.9))
        working, silent = model.home_coverage.astype(np.float32)[:, :, None]
        there = self.chance(np.where(self.is_cut_off, silent, working)) * (1 - straying)
        return there, self.chance(model.coverage) * straying

    def likelihoods(self, model: Model) -> Table:
        """Days by states by people."""

        def likelihood(home: Table, away: Table) -> Table:
            seen = self.home * home + self.away * away
            return np.asarray(seen + self.unseen * (1 - home - away) + 1e-9)

        absent, displaced = (
            likelihood(seen * np.float32(MISLEADING), seen * np.float32(1 - MISLEADING))
            for seen in map(self.chance, (model.coverage, model.coverage * model.calling_change))
        )
        displaced[self.arrivals] *= model.attraction[self.hosts]
        return np.stack([likelihood(*self.at_home(model)), absent, absent, displaced], axis=1)


def _calling_change(evidence: _Evidence, model: Model) -> float:
    """Judged by the days between two sightings away, when someone is known to have been absent.

    Phones that are on and off in spells look busy between any two sightings, so it is compared
    with the same measure in the baseline.
    """
    since = slice(model.baseline_days, 2 * model.baseline_days)
    before = slice(max(2 * model.baseline_days - len(evidence.away), 0), model.baseline_days)
    is_absent, is_usual = np.zeros((2, *evidence.away.shape), bool)
    is_absent[since], is_usual[before] = map(
        _is_between, (evidence.away[since], 1 - evidence.unseen[before])
    )
    is_absent &= ~(is_absent * evidence.home).any(axis=0) & ~evidence.is_cut_off
    is_absent &= (evidence.habit + evidence.exposed)[since].max(axis=0) < COMMUTING
    if not is_absent.any():
        return 1
    return evidence.busyness(model, is_absent) / max(evidence.busyness(model, is_usual), 1)


def _is_between(is_seen: Table) -> Flags:
    earlier, later = is_seen.cumsum(axis=0), is_seen[::-1].cumsum(axis=0)[::-1]
    is_between: Flags = (earlier > is_seen) & (later > is_seen)
    return is_between


def _was_away(residents: Residents) -> Flags:
    """For each day, whether the last sighting before it was away."""
    was_away = np.zeros(residents.seen.shape, bool)
    for day, seen in enumerate(residents.seen[:-1]):
        was_away[day + 1] = np.where(seen == UNSEEN, was_away[day], seen == AWAY)
    return was_away


def _outings(residents: Residents) -> tuple[Flags, Flags]:
    """The days that begin an absence, and those with an outing that ends at home."""
    begins = (residents.seen == AWAY) & ~_was_away(residents)
    return begins, residents.strayed & (residents.seen == HOME)


def _forward_backward(model: Model, evidence: _Evidence) -> Beliefs:
    likelihoods, steps = evidence.likelihoods(model), model.steps.astype(np.float32)
    states = np.empty_like(likelihoods)
    belief = model.start.astype(np.float32)[:, None]
    for day, likelihood in enumerate(likelihoods):
        belief = (steps[day].T @ belief if day else belief) * likelihood
        scale = 1 / belief.sum(axis=0)
        likelihoods[day] *= scale
        states[day] = belief = belief * scale
    leaving, taken = np.zeros_like(evidence.away), np.zeros(steps.shape)
    later = np.ones_like(states[0])
    for day in range(len(states) - 1, 0, -1):
        earlier, onward = states[day - 1], likelihoods[day] * later
        taken[day] = steps[day] * (earlier @ onward.T)
        leaving[day] = steps[day, :DISPLACED, DISPLACED] @ earlier[:DISPLACED] * onward[DISPLACED]
        states[day] *= later
        later = steps[day] @ onward
    states[0] *= later
    return Beliefs(states, leaving, taken)


def _steps(
    trips: Floats,
    trip_ends: float,
    long_absences: float,
    flights: Floats,
    returns: Floats,
    baseline_days: int,
) -> Floats:
    steps = np.zeros((len(trips), 4, 4))
    steps[:, AT_HOME, :DISPLACED] = np.column_stack(
        np.broadcast_arrays(1 - trips - long_absences, trips, long_absences)
    )
    steps[:, ON_TRIP, :DISPLACED] = trip_ends, 1 - trip_ends, 0
    steps[:, LONG_AWAY, :DISPLACED] = LONG_ENDS, 0, 1 - LONG_ENDS
    flights = np.where(np.arange(len(trips)) < baseline_days, 0, flights)
    for state in (AT_HOME, ON_TRIP):
        steps[:, state] *= 1 - flights[:, None]
        steps[:, state, DISPLACED] = flights
    steps[:, DISPLACED, AT_HOME], steps[:, DISPLACED, DISPLACED] = returns, 1 - returns
    return steps


def _improved(model: Model, evidence: _Evidence, beliefs: Beliefs) -> Model:
    before, taken = slice(model.baseline_days), beliefs.steps
    present, normal = taken.sum(axis=2), taken[before].sum(axis=0)
    # Whoever left for long in the first half of the baseline does not count as a resident.
    normal[AT_HOME] = taken[model.baseline_days // 2 : model.baseline_days, AT_HOME].sum(axis=0)
    rates = (normal + 1e-3) / (normal.sum(axis=1, keepdims=True) + 0.1)
    could_flee, fled = (
        present[:, :LONG_AWAY].sum(axis=1),
        taken[:, :LONG_AWAY, DISPLACED].sum(axis=1),
    )
    steps = _steps(
        _by_weekday(taken[:, AT_HOME, ON_TRIP], present[:, AT_HOME], model.baseline_days),
        rates[ON_TRIP, AT_HOME],
        rates[AT_HOME, LONG_AWAY],
        (fled + 1e-3) / (could_flee + 1),
        _steadied(taken[:, DISPLACED, AT_HOME], present[:, DISPLACED]),
        model.baseline_days,
    )

    at_home, displaced = beliefs.states[:, AT_HOME], beliefs.states[:, DISPLACED]
    there, elsewhere = evidence.at_home(model)
    home_coverage = model.home_coverage.copy()
    cut_off = at_home * evidence.is_cut_off
    for group, weight in enumerate((at_home - cut_off, cut_off)):
        seen, expected = ((weight * each).sum(axis=1) + 1 for each in (evidence.home, there))
        home_coverage[group] = np.minimum(home_coverage[group] * seen / expected, 3)
    seen, expected = ((at_home * each).sum(axis=1) for each in (evidence.away, elsewhere))
    straying = _by_weekday(seen, expected / model.straying, model.baseline_days)

    fleeing, size = displaced[evidence.arrivals], len(model.attraction)
    travellers = np.bincount(evidence.hosts, 1 - fleeing, size) + 0.5
    usual = travellers / travellers.sum()
    hosted = np.bincount(evidence.hosts, fleeing, size) + PRIOR_PEOPLE * usual
    return replace(
        model,
        home_coverage=home_coverage,
        straying=straying,
        attraction=hosted / hosted.sum() / usual,
        start=beliefs.states[0].mean(axis=1),
        steps=steps,
    )


def _steadied(events: Floats, chances: Floats) -> Floats:
    """Rates, drawn towards their mean where they rest on few people."""
    mean = (events.sum() + 0.01) / (chances.sum() + 1)
    return (events + PRIOR_PEOPLE * mean) / (chances + PRIOR_PEOPLE)


def _by_weekday(events: Floats, chances: Floats, baseline_days: int) -> Floats:
    """For every day, the rate on its weekday in the baseline."""
    weekday = np.arange(len(events)) % 7
    totals = (np.bincount(weekday[:baseline_days], a[:baseline_days], 7) for a in (events, chances))
    return _steadied(*totals)[weekday]
