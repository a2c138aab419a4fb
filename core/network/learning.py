"""The weights under which a network best repeats what was observed.

Each trial is the given weights times a power of each factor, a heading towards each observed
series, and a pull and a hold of each place. The trials for one Jacobian are the runs of one
simulation.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import pairwise

import numpy as np
from scipy import sparse
from scipy.optimize import least_squares

from ..arrays import Floats
from ..feedback import Feedback
from ..periods import number_of
from .direction import towards
from .graph import END_SHARE, Network, as_log
from .inflows import Inflows
from .moving import Weights, move
from .observed import Observations, entering
from .scenario import Scenario

FEW_PLACES = 80  # each of these gets terms of its own; in a larger network, each observed series
FACTOR_DOUBT, PLACE_DOUBT = 2.0, 1.5  # how far a term is expected to move in one period
# An error of this share of the total weighs as much as such a move. Stocks are far steadier.
ARRIVALS_TOLERANCE, STOCKS_TOLERANCE = 0.02, 0.004
LEAST_STAY, NUDGE, MOST_TRIALS = 0.02, 1e-4, 40


@dataclass(frozen=True)
class Problem:
    network: Network
    scenario: Scenario
    inflows: Inflows
    seen: Observations

    def predicted(self, weights: Weights, days: range, present: Floats) -> tuple[Floats, Floats]:
        """What would be counted, by run, day and series; and who is present at the end."""
        inside = sparse.csr_array(self.seen.members.astype(float))
        into = sparse.csr_array(entering(self.network, self.seen.members).astype(float))
        counted = []
        moves = move(self.network, self.scenario, self.inflows, weights, days, present)
        for number, day in zip(days, moves, strict=True):
            present = day.present
            if self.seen.are_stocks:
                counted.append(inside @ present.T)
            else:
                counted.append(
                    into @ day.crossings(slice(None)).T + inside @ self.inflows.on(number, 1).T
                )
        first = number_of(self.inflows.first_day)
        dates = range(first + days.start, first + days.stop)
        return self.seen.as_counted(np.array(counted), dates).transpose(2, 0, 1), present


def learn(
    problem: Problem, targets: Floats, period_days: int, feedback: Feedback
) -> tuple[Network, dict[str, float]]:
    """Period after period, each from where the one before left off. Also the last powers."""
    network = problem.network
    names, terms = _terms(problem)
    doubts = np.r_[[FACTOR_DOUBT] * len(names), [PLACE_DOUBT] * (terms.shape[0] - len(names))]
    given = np.where(network.is_stay, network.weights.clip(LEAST_STAY), network.weights)

    def weights_of(trials: Floats) -> Floats:
        return network.normalised(given * np.exp((terms.T @ trials.T).T.clip(-50, 50)))

    ends = range(len(targets), period_days // 2, -period_days) if period_days else [len(targets)]
    bounds = [0, *(list(ends)[::-1] or [len(targets)])]
    best, present, learned = np.zeros(len(doubts)), np.zeros((1, len(network.places))), {}
    for start, stop in pairwise(bounds):
        feedback.progress(start / len(targets))
        period = _Period(
            problem, range(start, stop), present, targets[start:stop], weights_of, feedback
        )
        best = period.fitted(best, doubts)
        weights = weights_of(best[None])
        _, present = problem.predicted(_always(weights), period.days, present)
        learned[problem.inflows.first_day + timedelta(stop - 1)] = weights[0]
    # Moves between camps are one-off relocations, and are not taken to go on.
    is_end = (network.by_place(network.weights) >= END_SHARE)[network.origin]
    latest = np.where(is_end, network.weights, weights[0])
    if np.allclose(latest, weights[0]) or not period_days:
        _, latest = learned.popitem()
    return replace(network, weights=latest, earlier=learned), dict(
        zip(names, best.tolist(), strict=False)
    )


@dataclass(frozen=True)
class _Period:
    problem: Problem
    days: range
    present: Floats
    targets: Floats
    weights_of: Callable[[Floats], Floats]
    feedback: Feedback

    def fitted(self, before: Floats, doubts: Floats) -> Floats:
        is_known = np.isfinite(self.targets)
        if not self.targets[is_known].any():
            return before
        usual_total = np.nansum(self.targets) / is_known.any(axis=1).sum()
        tolerance = STOCKS_TOLERANCE if self.problem.seen.are_stocks else ARRIVALS_TOLERANCE
        unit = tolerance * usual_total * np.sqrt(is_known.any(axis=1).sum())

        def errors(trials: Floats) -> Floats:
            self.feedback.check()
            weights, present = self.weights_of(trials), self.present.repeat(len(trials), axis=0)
            counted, _ = self.problem.predicted(_always(weights), self.days, present)
            misses = (counted - self.targets)[:, is_known] / unit
            return np.column_stack([misses, (trials - before) / doubts])

        def jacobian(trial: Floats) -> Floats:
            own, *nudged = errors(np.vstack([trial, trial + NUDGE * np.eye(len(trial))]))
            slopes: Floats = (np.array(nudged) - own).T / NUDGE
            return slopes

        # From a weight near zero no slope leads back, so the given weights are a start as well.
        starts = [before, np.zeros(len(before))][: 1 + before.any()]
        found = (
            least_squares(
                lambda t: errors(t[None])[0], start, jacobian, ftol=1e-4, max_nfev=MOST_TRIALS
            )
            for start in starts
        )
        best: Floats = min(found, key=lambda each: each.cost).x
        return best


def _always(weights: Floats) -> Weights:
    return lambda _: weights


def _terms(problem: Problem) -> tuple[list[str], sparse.csr_array]:
    """What each term adds to the logarithm of each weight; and the names of the factors."""
    network, moves = problem.network, ~problem.network.is_stay
    factors = {"staying": network.is_stay * 1.0}
    for name, values in network.columns.items():
        if (
            name not in ("limit", "capacity")
            and (logs := as_log(np.where(moves, values, np.nan))).round(9).any()
        ):
            factors[name] = logs
    groups = problem.seen.members
    km = np.nan_to_num(network.column("distance_km"), nan=1).clip(0.01)
    edges = np.column_stack([network.origin, network.destination])
    headings = [towards(own, edges, km) * moves for own in groups]  # felt all along the way
    if len(network.places) <= FEW_PLACES:
        groups = np.eye(len(network.places), dtype=bool)
    pulls, holds = entering(network, groups), groups[:, network.origin] & network.is_stay
    rows = [
        sparse.csr_array(np.array(each, float))
        for each in (list(factors.values()), headings, pulls, holds)
    ]
    return list(factors), sparse.csr_array(sparse.vstack(rows))
