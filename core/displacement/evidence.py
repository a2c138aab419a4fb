"""How likely each resident's days are in each state of the model."""

from __future__ import annotations

import numpy as np

from ..arrays import Flags, Floats
from .absence import Model, Table
from .residents import AWAY, HOME, UNSEEN, Residents

LONGEST_SPELL = 4  # days of silence; longer ones count alike
MISLEADING = 0.02  # the share of an absent person's days that end at home
SUREST = 0.97  # nobody is seen with a higher probability
HABIT_DAYS = 6  # of everyone's habits, added to a person's own
PRIOR_SIGHTINGS = 100  # added to an estimate of how often people call


class Evidence:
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
        trips = outings(residents)
        self.arrivals = np.nonzero(trips[0])
        self.hosts = residents.host[self.arrivals]
        self.habit, by_day = (
            self._habit(days[before], usual)
            for days, usual in zip(trips, model.usual_habits, strict=True)
        )
        # With no tower at home, a call from work becomes the last of the day.
        self.exposed = self.is_cut_off * by_day

    def _habit(self, trips: Flags, usual: float) -> Table:
        """For each day, how often a person goes out, judged by the other weeks of the baseline.

        Judged by the same week, the baseline's trips would pass for habits, and later ones not.
        """
        week = np.arange(len(self.unseen)) // 7
        others = (week[:, None] != week[: len(trips)]).astype(np.float32)
        others[len(trips) :] = 1
        seen = others @ (1 - self.unseen[: len(trips)])
        habit = (others @ trips + np.float32(HABIT_DAYS * usual + 1e-3)) / (seen + HABIT_DAYS)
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


def _was_away(residents: Residents) -> Flags:
    """For each day, whether the last sighting before it was away."""
    was_away = np.zeros(residents.seen.shape, bool)
    for day, seen in enumerate(residents.seen[:-1]):
        was_away[day + 1] = np.where(seen == UNSEEN, was_away[day], seen == AWAY)
    return was_away


def outings(residents: Residents) -> tuple[Flags, Flags]:
    """The days that begin an absence, and those with an outing that ends at home."""
    begins = (residents.seen == AWAY) & ~_was_away(residents)
    return begins, residents.strayed & (residents.seen == HOME)
