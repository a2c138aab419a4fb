"""How far a network is from what was observed, beside a simple rule."""

from __future__ import annotations

from datetime import timedelta

import numpy as np

from ..arrays import Floats
from ..feedback import counted
from ..periods import day_of, span
from .graph import Network
from .learning import Problem

FROZEN_DAYS = 14  # of arrivals, whose shares the simple rule keeps


def simulated_counts(
    problem: Problem, network: Network, observed: Floats, has_total: bool
) -> Floats:
    """With the mean weights. Given only the total, that is shared out as the model shares it."""
    first, shaped = (
        problem.inflows.first_day,
        {id(w): w[None] for w in (network.weights, *network.earlier.values())},
    )
    (counted,), _ = problem.predicted(
        lambda day: shaped[id(network.weights_on(first + timedelta(day)))],
        range(len(observed)),
        np.zeros((1, len(network.places))),
    )
    return _shared_out(counted, np.nansum(observed, axis=1)) if has_total else counted


def frozen_counts(problem: Problem, observed: Floats, fitted: int) -> Floats:
    """The simple rule: shares stay as they last were, of the total or of each day's inflow."""
    if problem.seen.are_stocks:
        return _shared_out(
            np.nan_to_num(observed[fitted - 1 : fitted]), np.nansum(observed, axis=1)
        )
    entered = np.array([problem.inflows.on(day, 1).sum() for day in range(len(observed))])
    lately = slice(max(fitted - FROZEN_DAYS, 0), fitted)
    at_the_time = (np.isfinite(observed[lately]) * entered[lately, None]).sum(axis=0)
    return np.outer(entered, np.nansum(observed[lately], axis=0) / at_the_time.clip(1))


def _shared_out(parts: Floats, totals: Floats) -> Floats:
    shared: Floats = parts / parts.sum(axis=1, keepdims=True).clip(1e-9) * totals[:, None]
    return shared


def error_of(simulated: Floats, observed: Floats, by_day: bool) -> float | None:
    """The differences over the observed total. For stocks day by day, as Flee is scored."""
    misses, totals = np.nansum(abs(simulated - observed), axis=1), np.nansum(observed, axis=1)
    if not totals.any():
        return None
    return float(
        (misses[totals > 0] / totals[totals > 0]).mean() if by_day else misses.sum() / totals.sum()
    )


def verdict_of(errors: dict[str, float | None], tested: range) -> str:
    if errors["error"] is None:
        return "No observed day was left to test on."
    own, frozen, unfitted = (f"{error:.0%}" for error in errors.values())
    when = span(day_of(tested[0]), day_of(tested[-1]))
    return (
        f"On {counted(len(tested), 'day')} that it did not fit ({when}), the network was off by "
        f"{own} of the observed total; frozen shares were off by {frozen}, and the unfitted "
        f"network by {unfitted}."
    )
