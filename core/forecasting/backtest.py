"""How a method would have done, beside the simplest rule: the same as last week."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Flags, Floats, share
from ..feedback import counted
from ..steps import Steps
from .history import carried_on, delayed, outcomes, window_mean
from .prediction import SINGLE, TOTAL, Prediction, with_totals
from .weekdays import WEEK

FEWEST_VALUES = 7  # before an origin, for it to count
LAST_MONTH = 30


@dataclass(frozen=True)
class Scores:
    """By series; NaN where nothing could be tested."""

    forecasts: Floats  # how many were tested
    rmse: Floats
    baseline_rmse: Floats
    coverage: Floats  # of the 95% ranges
    total_coverage: Floats  # of those for the whole horizon
    direction: Floats  # how often a rise or a fall was called rightly

    def overall(self, name: str) -> float | None:
        """The mean over the series."""
        own = getattr(self, name)
        return float(np.nanmean(own)) if np.isfinite(own).any() else None

    def result(self) -> tuple[str, str]:
        """Against the baseline, in words: who won, and by how much."""
        own, other = (self.overall(name) or 0 for name in ("rmse", "baseline_rmse"))
        if abs(own - other) <= other / 200:
            return "tied with", ""
        if own < other:
            return "beat", f"{1 - own / other:.0%} less error"
        return "lost to", f"{own / other - 1:.0%} more error" if other else "which made no error"


@dataclass(frozen=True)
class Backtest:
    """The origins are the last steps of `values`, and the last of all is the forecast itself."""

    values: Floats
    prediction: Prediction
    steps: Steps

    @property
    def first_origin(self) -> int:
        return len(self.values) - len(self.prediction.mean)

    @property
    def horizon(self) -> int:
        return int(self.prediction.mean.shape[-1])

    @cached_property
    def actual(self) -> Floats:
        """NaN for what is not tested."""
        is_tested = np.isfinite(self.values).cumsum(axis=0) >= FEWEST_VALUES
        actual = with_totals(outcomes(self.values[self.first_origin :], self.horizon))
        return np.where(is_tested[self.first_origin :, :, None, None], actual, np.nan)

    @cached_property
    def baseline(self) -> Floats:
        """The latest value of the same weekday, or of the series if the table is not daily."""
        latest, season = carried_on(self.values), WEEK if self.steps.is_daily else 1
        same = np.empty(latest.shape)
        for day in range(season):
            same[day::season] = carried_on(self.values[day::season])
        ages = [-ahead % season for ahead in range(1, self.horizon + 1)]
        found = np.stack([delayed(same, age)[self.first_origin :] for age in ages], axis=-1)
        return np.where(np.isfinite(found), found, latest[self.first_origin :, :, None])

    @cached_property
    def before(self) -> Floats:
        """The total of as many steps up to the origin as each forecast looks ahead."""
        latest, totals = carried_on(self.values), []
        for steps in range(1, self.horizon + 1):
            mean = window_mean(self.values, steps)
            totals.append(steps * np.where(np.isfinite(mean), mean, latest)[self.first_origin :])
        return np.stack(totals, axis=-1).round(6)

    @cached_property
    def chance_of_rise(self) -> Floats:
        return self.prediction.chance_above(self.before[..., None, :])[..., TOTAL, :]

    @cached_property
    def scores(self) -> Scores:
        return self._scored(slice(None))

    def _scored(self, origins: slice) -> Scores:
        actual, prediction = self.actual[origins], self.prediction
        is_known = np.isfinite(actual)
        is_inside = (prediction.low[origins] <= actual) & (actual <= prediction.high[origins])
        single, is_tested = actual[..., SINGLE, :], is_known[..., SINGLE, :]
        change = actual[..., TOTAL, :].round(6) - self.before[origins]
        return Scores(
            is_tested.sum(axis=(0, 2), dtype=float),
            np.sqrt(_mean((prediction.mean[origins, :, SINGLE] - single) ** 2, is_tested)),
            np.sqrt(_mean((self.baseline[origins] - single) ** 2, is_tested)),
            _mean(is_inside[..., SINGLE, :], is_tested),
            _mean(is_inside[..., TOTAL, -1:], is_known[..., TOTAL, -1:]),
            _mean((self.chance_of_rise[origins] > 0.5) == (change > 0), abs(change) > 0),
        )

    def verdict(self) -> str:
        scores, tested = self.scores, len(self.prediction.mean) - 1
        if (coverage := scores.overall("coverage")) is None:
            return "There are too few recent numbers to test the method on."
        last, (outcome, margin) = (
            "week" if self.steps.is_daily else self.steps.noun,
            scores.result(),
        )
        margins = [margin] * bool(margin)
        if self.steps.is_daily and tested >= 2 * LAST_MONTH:
            _, lately = self._scored(slice(-LAST_MONTH - 1, None)).result()
            margins += [f"in the last {LAST_MONTH} days, {lately}"] * bool(lately)
        lost, series = int((scores.rmse > scores.baseline_rmse).sum()), len(scores.rmse)
        margins += [f"worse on {lost:,} of {series:,} series"] * (0 < lost < series)
        return (
            f"Tested on the last {counted(tested, self.steps.noun)}, this method {outcome} "
            f'"same as last {last}"'
            + f" ({'; '.join(margins)})" * bool(margins)
            + f", and its 95% ranges held {coverage:.0%} of the real numbers."
        )


def _mean(values: Floats | Flags, is_counted: Flags) -> Floats:
    total = np.where(is_counted, values, 0).sum(axis=(0, 2))
    return share(total, is_counted.sum(axis=(0, 2)), np.nan)
