"""Fitting a network, and testing it on days that it did not see."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse.csgraph import dijkstra

from .. import arrays
from ..about import About, Kind
from ..arrays import Floats
from ..errors import CrossingsError
from ..periods import date_sql, number_of
from ..readers.flee import Flee
from ..readers.raw import Source
from ..results import Result
from ..session import Session
from ..settings.networks import LONGEST_DAYS, FitSettings
from .edge_reading import read_network
from .graph import Network
from .inflows import read_inflows
from .learning import Problem, learn
from .observed import entering, inflows_from, read_observations, with_first_stocks
from .scenario import read_scenario
from .scoring import error_of, frozen_counts, simulated_counts, verdict_of

TESTED_SHARE, FEWEST_DAYS = 0.25, 4
MOST_SERIES, MOST_WORK = 100, 2e9  # days by edges by series
POOR_ERROR = 0.5
DAYS_A_HOP = 2


@dataclass(frozen=True)
class Inputs:
    network: Source
    observed: Source
    inflows: Source | None = None
    closures: Source | None = None


@dataclass(frozen=True)
class Fit:
    network: Network
    problem: Problem
    observed: Floats  # by day and series
    simulated: Floats  # by the network that was fitted without the tested days
    fitted_days: int
    errors: dict[str, float | None]  # on the tested days
    about: About

    def report(self, session: Session) -> Result:
        days, series = (each.ravel() for each in np.indices(self.observed.shape))
        session.store(
            "fit",
            {
                "series": arrays.texts([self.problem.seen.names[n] for n in series.tolist()]),
                "day": days + number_of(self.problem.inflows.first_day),
                "observed": self.observed.ravel().round(1),
                "simulated": self.simulated.ravel().round(1),
                "tested": (days >= self.fitted_days).astype(np.int32),
            },
        )
        query = f"""SELECT series, {date_sql("day")} AS date, * EXCLUDE (series, day)
            FROM fit ORDER BY ALL"""
        return Result(replace(self.about, kind=Kind.TABLE, title="Observed and simulated"), query)


def fit_network(session: Session, inputs: Inputs, settings: FitSettings) -> Fit:
    problem, has_total = _problem(session, inputs, settings)
    seen, first = problem.seen, number_of(problem.inflows.first_day)
    days = range(first, seen.period.stop)
    fitted = len(days) - max(
        round(TESTED_SHARE * len(range(max(first, seen.period.start), days.stop))), 1
    )
    if settings.fit_until:
        fitted = min(number_of(settings.fit_until) - first + 1, len(days))
    _check(problem, days, fitted)
    observed = seen.daily(days)
    observed[: max(seen.period.start - first, 0)] = np.nan

    def learned(count: int, start: float, end: float) -> tuple[Network, dict[str, float]]:
        targets = np.where(np.isfinite(observed), seen.daily(days, first + count - 1), np.nan)
        targets[np.arange(len(days))[:, None] < _run_up(problem, observed)] = np.nan
        if has_total:  # the inflows cannot follow a total that falls
            totals = np.nansum(observed, axis=1, keepdims=True).clip(1)
            targets *= np.maximum.accumulate(totals) / totals
        return learn(
            problem, targets[:count], settings.period_days, session.feedback.part(start, end)
        )

    network, powers = learned(fitted, 0.1, 1 if settings.fit_until else 0.5)
    simulated, unfitted = (
        simulated_counts(problem, each, observed, has_total) for each in (network, problem.network)
    )
    rules = {
        "error": simulated,
        "frozen_error": frozen_counts(problem, observed, fitted),
        "unfitted_error": unfitted,
    }
    errors = {
        name: error_of(own[fitted:], observed[fitted:], seen.are_stocks)
        for name, own in rules.items()
    }
    if not settings.fit_until:
        network, powers = learned(len(days), 0.5, 1)
    verdict = verdict_of(errors, days[fitted:])
    changes = ", ".join(f"{name} {power:+.2f}" for name, power in powers.items())
    own, *others = (error or 0 for error in errors.values())
    is_poor = own > min(POOR_ERROR, *(other + 0.02 for other in others))
    (session.feedback.warn if is_poor else session.feedback.info)(verdict)
    if has_total:
        session.feedback.info("Without INFLOWS, only where people end is learned, not how fast.")
    about = About(
        Kind.NETWORK,
        "Fitted network",
        (network.places.source, *seen.account.sources),
        settings.describe(),
        f"Weights fitted to {len(seen.names):,} observed series. "
        f"Added to the powers of the factors: {changes}.",
        verdict=verdict,
    )
    session.feedback.info(about.method)
    return Fit(network, problem, observed, simulated, fitted, errors, about)


def _problem(session: Session, inputs: Inputs, settings: FitSettings) -> tuple[Problem, bool]:
    """Also whether the inflows are only the growth of the observed total."""
    network, _ = read_network(session, inputs.network, settings)
    network = replace(network, earlier={})
    seen = read_observations(session, network, inputs.observed, settings)
    flee = inputs.observed if Flee.at(session, inputs.observed) else None
    source = inputs.inflows or flee
    inflows = (
        read_inflows(session, network, source, settings)[0]
        if source
        else inflows_from(session, network, seen)
    )
    scenario = read_scenario(session, network, inputs.closures or flee, settings)
    if not seen.are_stocks:  # what enters there is given, and tells nothing
        seen = seen.only(entering(network, seen.members)[:, network.weights > 0].any(axis=1))
    has_total = seen.are_stocks and (
        inputs.inflows is None or bool(Flee.at(session, inputs.inflows))
    )
    if seen.are_stocks and not has_total:
        inflows = with_first_stocks(inflows, seen)
    if has_total and len(seen.names) < 2:
        raise CrossingsError(
            "One series of people present says nothing about where people go.",
            "Give at least two camps, or INFLOWS.",
        )
    return Problem(network, scenario, inflows, seen), has_total


def _check(problem: Problem, days: range, fitted: int) -> None:
    series, source = len(problem.seen.names), problem.seen.account.sources[0]
    if (
        not series
        or len(range(max(days.start, problem.seen.period.start), days.start + fitted)) < FEWEST_DAYS
    ):
        raise CrossingsError(
            f"{source} has under {FEWEST_DAYS} days to fit on, at places that edges lead to.",
            "Give more days after the first inflow, or a later FIT_UNTIL.",
        )
    if (
        series > MOST_SERIES
        or len(days) > LONGEST_DAYS
        or len(days) * len(problem.network.origin) * series > MOST_WORK
    ):
        raise CrossingsError(
            f"{series:,} series of {len(days):,} days are too many to fit on this network.",
            f"Give at most {MOST_SERIES} series, fewer days, or larger regions.",
        )


def _run_up(problem: Problem, observed: Floats) -> Floats:
    """A route that was in use before the first day needs some days to fill in the model."""
    network, seen = problem.network, problem.seen
    entries = np.flatnonzero(problem.inflows.shares.any(axis=0))
    hops = dijkstra(network.matrix(network.weights > 0), indices=entries, min_only=True)
    days = DAYS_A_HOP * np.where(seen.members, hops, np.inf).min(axis=1)
    is_in_use = (observed[0] > 0) & (not seen.are_stocks)
    return np.where(is_in_use, days.clip(max=len(observed) / 4), 0)
