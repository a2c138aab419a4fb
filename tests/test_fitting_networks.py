import numpy as np
import pandas as pd
import pytest
from qgis.core import QgsProcessingException

PLACES = ["EL", "RS1", "RS2", "HU", "HR"]
TRUE = np.array(
    [
        [0.5, 0.5, 0, 0, 0],
        [0, 0.2, 0.8, 0, 0],
        [0, 0, 0.6, 0.1, 0.3],
        [0, 0, 0, 1, 0],
        [0, 0, 0, 0, 1],
    ]
)
DAYS = pd.date_range("2024-01-01", periods=120, name="date")
GUESS = "origin,destination,weight\n" + "\n".join(
    f"{PLACES[one]},{PLACES[other]},1" for one, other in np.argwhere(TRUE)
)


def history(matrix_of=lambda _: TRUE):
    """Arrivals and stocks from a chain that shares no code with the simulator."""
    inflow, present, rows = np.random.default_rng(0).gamma(3, 300, len(DAYS)), np.zeros(5), []
    for day, people in enumerate(inflow):
        stayed = present * np.diag(matrix_of(day))
        present = present @ matrix_of(day) + [people, 0, 0, 0, 0]
        rows.append([present - stayed, present])
    return (pd.DataFrame(each, DAYS, PLACES).round(2) for each in np.transpose(rows, (1, 0, 2)))


@pytest.fixture
def fit(run, write, tmp_path):
    def fitted(observed, inflows=None, **parameters):
        files = {"INPUT": write(GUESS, "n.csv"), "OBSERVED": write(observed.to_csv(), "o.csv")}
        if inflows is not None:
            files["INFLOWS"] = write(inflows.to_csv(), "i.csv")
        results = run("fitnetwork", OUTPUT=tmp_path / "f.csv", **files, **parameters)
        return results, pd.read_csv(tmp_path / "f.csv").set_index(["origin", "destination"])

    return fitted


def test_the_weights_are_recovered_from_arrivals(fit, tmp_path):
    arrivals, _ = history()
    results, edges = fit(arrivals, REPORT=tmp_path / "r.svg")
    matrix = edges["weight"].unstack(fill_value=0).loc[PLACES, PLACES]
    np.testing.assert_allclose(matrix, TRUE, atol=0.02)
    assert results["ERROR"] < 0.02 < results["UNFITTED_ERROR"]
    assert "30 days that it did not fit (31 March to 29 April 2024)" in results["VERDICT"]
    assert "Not fitted" in (tmp_path / "r.svg").read_text("utf-8")


def test_whole_countries_and_weeks_are_enough_for_the_shares(fit):
    arrivals, _ = history()
    coarse = arrivals[["RS1", "HU", "HR"]].set_axis(["Serbia", "Hungary", "Croatia"], axis=1)
    results, edges = fit(coarse[:119].resample("7D").sum(), arrivals[["EL"]])
    weights = edges["weight"]["RS2"]
    assert weights["HR"] / weights["HU"] == pytest.approx(3, rel=0.1)
    assert results["ERROR"] < 0.03


def test_stocks_with_gaps_need_no_inflows(fit):
    _, stocks = history()
    results, edges = fit(stocks[["HU", "HR"]].iloc[::4].rename(columns={"HU": "hu"}))
    weights = edges["weight"]["RS2"]
    assert weights["HR"] / weights["HU"] == pytest.approx(3, rel=0.1)
    assert results["ERROR"] < 0.02


def test_people_who_were_in_a_camp_from_the_start_do_not_distort_the_fit(fit):
    arrivals, stocks = history()
    _, edges = fit(stocks[["HU", "HR"]] + [20_000, 0], arrivals[["EL"]], PERIOD_DAYS=0)
    assert edges["weight"]["RS2", "HR"] / edges["weight"]["RS2", "HU"] == pytest.approx(3, rel=0.05)


def test_a_camp_is_not_taken_to_be_full_before_its_first_report(fit, tmp_path):
    _, stocks = history()
    stocks.loc[:"2024-01-20", "HU"] = np.nan
    fit(stocks[["HU", "HR"]], REPORT=tmp_path / "r.csv")
    observed = pd.read_csv(tmp_path / "r.csv").query("series == 'HU'")["observed"]
    assert observed.isna().sum() == 20


def test_weights_that_change_are_kept_by_period_and_simulated_so(fit, run, tmp_path):
    later = TRUE.copy()
    later[2] = [0, 0, 0.6, 0.36, 0.04]
    arrivals, stocks = history(lambda day: TRUE if day < 45 else later)
    results, _ = fit(stocks[["HU", "HR"]], arrivals[["EL"]], FIT_UNTIL="2024-03-30")
    assert results["ERROR"] < 0.03 < results["FROZEN_ERROR"]
    run("simulate", INPUT=tmp_path / "f.csv", INFLOWS=tmp_path / "i.csv", OUTPUT=tmp_path / "s.csv")
    found = pd.read_csv(tmp_path / "s.csv").pivot(index="date", columns="region", values="present")
    np.testing.assert_allclose(
        found[["HU", "HR"]].iloc[[44, -1]], stocks[["HU", "HR"]].iloc[[44, -1]], rtol=0.08
    )


def test_days_after_the_last_fitted_one_change_the_error_and_no_weight(fit):
    arrivals, stocks = history()
    seen = stocks[["HU", "HR"]].iloc[::7]
    changed = seen.copy()
    changed.loc["2024-03-01":, "HU"] *= 3
    (one, weights), (other, same) = (
        fit(each, arrivals[["EL"]], FIT_UNTIL="2024-02-29") for each in (seen, changed)
    )
    pd.testing.assert_frame_equal(weights, same)
    assert other["ERROR"] > 10 * one["ERROR"]


def test_cumulative_arrivals_are_not_taken_for_people_present(fit):
    arrivals, _ = history()
    totals = arrivals.cumsum().melt(var_name="region", value_name="cumulative", ignore_index=False)
    assert fit(totals)[1]["weight"]["RS2", "RS2"] == pytest.approx(0.6, abs=0.05)


def test_too_little_to_fit_on_gets_a_remedy(fit):
    arrivals, _ = history()
    with pytest.raises(QgsProcessingException, match="under 4 days to fit on"):
        fit(arrivals, FIT_UNTIL="2023-01-01")
    with pytest.raises(QgsProcessingException, match=r"unknown where people enter\. Give INFLOWS"):
        fit(arrivals[["HU"]])


FLEE = {
    "input_csv/locations": "#name,region,country,lat,lon,type,date,population\n"
    "Town,R,Here,0,0,conflict_zone,0,900\nNear,S,There,0,1,camp,,5000\nFar,T,Yonder,2,0,camp,,",
    "input_csv/routes": "#name1,name2,distance,forced\nTown,Near,100,\nTown,Far,200,0",
    "input_csv/closures": "#type,name1,name2,start,end\ncountry,Here,There,0,5",
    "input_csv/sim_period": "StartDate,2024-01-01\nLength,21",
    "input_csv/registration_corrections": "Far,2024-01-12",
    "source_data/data_layout": "total,all.csv\nNear,near.csv\nFar,far.csv\n",
    "source_data/near": "Date,People\n2024-01-01,0\n2024-01-21,2000",
    "source_data/far": "2024-01-01,100\n2024-01-11,1200\n2024-01-12,600\n2024-01-21,900",
}


def test_a_flee_folder_gives_the_network_its_inflows_and_its_closures(run, write, tmp_path):
    for name, text in FLEE.items():
        write(text, f"flee/{name}.csv")
    folder, network = tmp_path / "flee", tmp_path / "n.csv"
    run("buildnetwork", INPUT=folder / "input_csv/locations.csv", OUTPUT=network)
    assert pd.read_csv(network)["capacity"].dropna().tolist() == [5000]
    run("simulate", INPUT=network, INFLOWS=folder, CLOSURES=folder, OUTPUT=tmp_path / "s.csv")
    present = pd.read_csv(tmp_path / "s.csv").pivot(
        index="date", columns="region", values="present"
    )
    assert present["Far"].iloc[0] == 50  # halved, to meet the new registration
    assert (present["Near"] > 0).idxmax() == "2024-01-06"
    assert present.iloc[-1].sum() == pytest.approx(2900)


@pytest.mark.parametrize(
    ("name", "halfway"), [("burundi", "2015-11-14"), ("mali2012", "2012-07-27")]
)
def test_the_second_half_of_a_real_crisis_is_within_a_quarter(
    name, halfway, run, real_data, tmp_path
):
    folder, network = real_data / "camps" / name, tmp_path / "n.csv"
    run("buildnetwork", INPUT=folder, KEEP_CAPACITIES=False, OUTPUT=network)
    results = run(
        "fitnetwork", INPUT=network, OBSERVED=folder, FIT_UNTIL=halfway, OUTPUT=tmp_path / "f.csv"
    )
    assert results["ERROR"] <= 0.25
