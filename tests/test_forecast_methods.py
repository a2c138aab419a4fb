import warnings
from datetime import date

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from statsmodels.tsa.arima.model import ARIMA
from statsmodels.tsa.stattools import acf, pacf

from crossings.core.feedback import Feedback
from crossings.core.forecasting.backtest import Backtest
from crossings.core.forecasting.correlations import autocorrelations, partial_autocorrelations
from crossings.core.forecasting.methods import predict
from crossings.core.forecasting.prediction import SINGLE, TOTAL
from crossings.core.sample.arrivals import simulate_route
from crossings.core.settings.forecasts import Method
from crossings.core.steps import Steps

DAILY = Steps(date(2024, 1, 1))


def backtest(values, horizon=4, first_origin=44, method=Method.BEST):
    values = np.array(values, float).reshape(len(values), -1)
    names = [f"s{number}" for number in range(values.shape[1])]
    found = predict(values, names, DAILY, method, horizon, first_origin, Feedback())
    return Backtest(values, found, DAILY)


def ahead(values, horizon=4, **settings):
    """By series and step, from the last value."""
    return backtest(values, horizon, len(values) - 1, **settings).prediction.mean[-1, :, SINGLE]


@pytest.fixture
def rng():
    return np.random.default_rng(7)


def test_the_default_beats_arima_along_a_route():
    route = simulate_route(21, 160, 6)
    ours, paper = (backtest(route, method=each).scores for each in (Method.BEST, Method.PAPER))
    assert ours.overall("rmse") < 0.85 * paper.overall("rmse")
    assert ours.overall("direction") > 2 / 3


def test_the_default_reaches_its_target_on_the_balkan_route(real_data):
    path = real_data / "counts/unhcr_balkans.csv"
    scores = backtest(np.genfromtxt(path, delimiter=",", skip_header=1)[:162, 1:]).scores
    assert scores.overall("rmse") < 0.8 * 1101
    assert 0.9 < scores.overall("coverage") < 0.99


@pytest.mark.parametrize("lag", [1, 4, 10])
def test_a_lag_is_learned_named_and_used(lag, rng):
    source = rng.gamma(8, 100, 200 + lag)
    test = backtest(np.column_stack([source[lag:], rng.poisson(0.6 * source[:-lag])]), lag, 100)
    assert test.prediction.remarks[1].startswith(f"Follows s0 by {lag} day")
    assert test.scores.rmse[1] < 0.3 * test.scores.baseline_rmse[1]


def test_a_route_is_found_among_many_series_and_the_others_lose_nothing(rng):
    values = rng.gamma(8, 100, (150, 200))
    values[2:, 171] = values[:-2, 33]
    rmse = backtest(values, 2, 90).scores.rmse / (100 * 8**0.5)
    assert rmse[171] < 0.4
    assert np.delete(rmse, 171).mean() < 1.06


@pytest.mark.parametrize("method", [Method.BEST, Method.PAPER, Method.DLM])
def test_nothing_after_the_origin_changes_a_forecast(method):
    route = simulate_route(3, 90, 3)
    route[[20, 58], [0, 1]] = np.nan
    changed = route.copy()
    changed[61:] = changed[61:][::-1] * 9
    one, other = (backtest(each, method=method).prediction for each in (route, changed))
    for name in ("mean", "low", "high"):
        np.testing.assert_array_equal(getattr(one, name)[:17], getattr(other, name)[:17])
    assert (one.mean[17] != other.mean[17]).any()


def test_the_back_test_holds_what_a_run_on_that_day_gave():
    route = simulate_route(4, 90, 4)
    np.testing.assert_allclose(
        backtest(route).prediction.mean[63 - 45, :, SINGLE], ahead(route[:63])
    )


def test_a_closure_is_followed_within_three_days_and_foreseen_downstream(rng):
    border = rng.gamma(30, 100, 126)
    border[123:] = 0
    values = np.column_stack([border[3:], border[:-3], rng.gamma(30, 100, 123)])
    closed, downstream, other = ahead(values, 7)
    assert closed.max() < 150
    assert downstream.max() < 600
    assert other.mean() > 2400
    assert ahead([*border, *[0] * 5, 3000, 3000, 3000]).min() > 1800  # and its reopening


@pytest.mark.parametrize("factor", [0.4, 4, 40])
def test_a_sudden_change_is_followed_within_three_days_with_a_sane_range(factor, rng):
    values = rng.poisson([200] * 120 + [200 * factor] * 3)
    found = backtest(values, 7, 122).prediction
    np.testing.assert_allclose(found.mean[-1, 0, SINGLE], 200 * factor, rtol=0.2)
    assert found.high[-1, 0, TOTAL, -1] < 3 * 7 * 200 * factor
    assert "its usual level for 3 days" in found.remarks[0]


def test_an_influx_upstream_is_foreseen_downstream(rng):
    border = rng.gamma(30, 30, 128) * np.repeat([1, 6], [125, 3])
    assert ahead(np.column_stack([border[5:], border[:-5]]), 7)[1, 4:].min() > 3500


def test_one_day_of_strike_or_a_usual_lull_is_no_closure(rng):
    assert ahead([*rng.gamma(30, 100, 100), 0]).min() > 1500
    boats = np.repeat(rng.random(50) < 0.5, 4) * rng.gamma(4, 100, 200)
    assert ahead([*boats, 400, 0, 0, 0, 0], 7)[0, -1] > 40


def test_a_weekly_rhythm_and_a_trend_go_on(rng):
    week = np.array([1, 1, 1.2, 1, 2, 0.5, 0])
    np.testing.assert_allclose(
        ahead(rng.poisson(np.tile(500 * week, 10)), 7)[0], 500 * week, atol=45
    )
    line = 100 + 10 * np.arange(87)
    np.testing.assert_allclose(ahead(rng.poisson(line[:80]), 7)[0], line[80:], rtol=0.05)


SHAPES = {
    "a route": lambda rng: simulate_route(5, 400, 5),
    "mostly zeros": lambda rng: (rng.random((400, 5)) < 0.15) * rng.gamma(1.5, 60, (400, 5)) // 1,
    "tiny counts": lambda rng: rng.poisson(2, (400, 5)),
    "long tails": lambda rng: rng.lognormal(5, 1.2, (400, 5)) // 1,
    "gaps": lambda rng: np.where(rng.random((400, 5)) < 0.1, np.nan, simulate_route(6, 400, 5)),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_ranges_hold_90_to_99_percent(shape, rng):
    scores = backtest(SHAPES[shape](rng), 7).scores
    assert 0.9 <= scores.coverage.min() <= scores.coverage.max() <= 0.99
    assert 0.9 <= scores.overall("total_coverage") <= 0.99


def test_the_chances_come_true_as_often_as_they_say():
    test = backtest(simulate_route(8, 600, 6), 7)
    change = test.actual[..., TOTAL, :] - test.before
    chance, rose = test.chance_of_rise[np.isfinite(change)], change[np.isfinite(change)] > 0
    for low in (0, 0.25, 0.5, 0.75):
        said = (low <= chance) & (chance < low + 0.25)
        assert rose[said].mean() == pytest.approx(chance[said].mean(), abs=0.07)


CELLS = st.sampled_from([0, 0, 1, 7, 1e6, 1e12, np.nan]) | st.floats(0, 5000)


@given(arrays(float, st.tuples(st.integers(14, 50), st.integers(1, 3)), elements=CELLS))
def test_any_counts_give_ordered_ranges_that_are_never_negative(values):
    values[0] = np.nan_to_num(values[0])
    with np.errstate(divide="raise", invalid="raise", over="raise"):
        found = backtest(values, 5, 6).prediction
    assert (found.low >= 0).all()
    assert (found.low <= found.mean).all()
    assert (found.mean <= found.high).all()
    assert np.isfinite(found.high).all()


def test_method_1_is_arima_1_1_1_of_statsmodels():
    values = simulate_route(9, 80, 1, size=20_000)[:, 0]
    values[70] = np.nan
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        fit = ARIMA(values, order=(1, 1, 1)).fit()
    found, expected = backtest(values, 5, method=Method.PAPER).prediction, fit.get_forecast(5)
    np.testing.assert_allclose(found.mean[-1, 0, SINGLE], expected.predicted_mean, atol=0.06)
    bounds = np.column_stack([found.low[-1, 0, SINGLE], found.high[-1, 0, SINGLE]])
    np.testing.assert_allclose(bounds, expected.conf_int().clip(0), atol=1)
    totals = fit.simulate(5, anchor="end", repetitions=1500, rng=1).sum(axis=0)
    assert found.high[-1, 0, TOTAL, -1] == pytest.approx(np.quantile(totals, 0.975), rel=0.04)


@pytest.mark.parametrize("method", list(Method)[1:])
def test_each_published_model_forecasts_and_gives_way_on_a_constant_series(method, rng):
    values = np.column_stack([rng.poisson(900, 50), np.full(50, 200.0)])
    values[:40, 1] = np.nan
    found = backtest(values, 3, 38, method).prediction
    np.testing.assert_allclose(found.mean[-1, :, SINGLE], [[900] * 3, [200] * 3], rtol=0.1)
    assert ["could not be fitted" in remark for remark in found.remarks] == [False, True]


def test_aic_finds_the_order_of_an_autoregression(rng):
    values = rng.normal(0, 30, 300)
    for step in range(2, 300):
        values[step] += 0.3 * values[step - 1] + 0.5 * values[step - 2]
    assert backtest(values + 900, 1, 299, Method.AR).prediction.remarks == ["ARIMA(2,0,0)"]


def test_the_correlations_are_those_of_statsmodels():
    values = simulate_route(2, 120, 1)[:, 0]
    ours = autocorrelations(values, 20)
    np.testing.assert_allclose(ours, acf(values, nlags=20))
    np.testing.assert_allclose(partial_autocorrelations(ours), pacf(values, 20, "ywm")[1:])


def test_the_baseline_is_the_latest_number_of_that_weekday():
    values = np.arange(30.0)
    values[24] = np.nan
    assert backtest(values, 9, 20).baseline[-1, 0].tolist() == [23, 17, 25, 26, 27, 28, 29, 23, 17]


def test_the_verdict_admits_a_loss_and_a_tie(rng):
    rhythm = np.tile([900, 10, 500, 20, 700, 30, 300], 12) + rng.integers(0, 3, 84)
    lost = backtest(rhythm, method=Method.PAPER).verdict()
    assert 'last 39 days, this method lost to "same as last week"' in lost
    assert "more error" in lost
    assert "tied with" in backtest([5] * 60).verdict()
