"""Fitting the model of absence to a sample of residents."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..arrays import Flags, Floats
from ..feedback import Feedback
from .absence import AT_HOME, DISPLACED, LONG_AWAY, ON_TRIP, Beliefs, Model, Table, believe
from .evidence import LONGEST_SPELL, Evidence, outings
from .residents import UNSEEN, Residents

ROUNDS = 40
LONG_ENDS = 1 / 60  # a baseline of some weeks is too short to show this rate
COMMUTING = 0.2  # from this share of days with an outing
PRIOR_PEOPLE = 30  # added to an estimate, so that a few people do not decide it


def fit(
    sample: Residents, baseline_days: int, coverage: Floats, regions: int, feedback: Feedback
) -> Model:
    """By expectation and maximisation."""
    days, before = len(coverage), slice(baseline_days)
    seen = max((sample.seen[before] != UNSEEN).sum(), 1)
    habits = [each[before].sum() / seen for each in outings(sample)]
    few, some = np.full(days, 0.01), np.full(days, 0.03)
    model = Model(  # a first guess
        baseline_days,
        coverage,
        home_coverage=np.array([coverage, coverage / 10]),
        spells=np.ones(LONGEST_SPELL + 1),
        calling_change=1,
        straying=np.full(days, 0.5),
        usual_habits=(float(habits[0]), float(habits[1])),
        attraction=np.ones(regions),
        start=np.array([0.96, 0.03, 0.01, 0]),
        steps=_steps(few, 0.35, 0.001, some, some, baseline_days),
    )
    evidence = Evidence(sample, model)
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
        evidence = Evidence(sample, model)
    model = replace(model, calling_change=_calling_change(evidence, model))
    for done in range(ROUNDS):
        feedback.progress(done / ROUNDS)
        model = _improved(model, evidence, believe(model, evidence.likelihoods(model)))
    return model


def _calling_change(evidence: Evidence, model: Model) -> float:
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


def _improved(model: Model, evidence: Evidence, beliefs: Beliefs) -> Model:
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
