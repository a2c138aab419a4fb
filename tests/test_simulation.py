from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from helpers import frame_of, own_session
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader
from qgis.core import QgsProcessingException, QgsProcessingFeedback

from crossings.core.errors import CrossingsError
from crossings.core.network.simulating import Inputs, simulate
from crossings.core.sample.arrivals import simulate_route, write_arrivals
from crossings.core.sample.network import write_scenario
from crossings.core.settings.networks import Blocked, Method, SimulateSettings

FORK = "origin,destination,weight\nA,B,3\nA,C,1\nB,D,1\nC,D,1"
ONCE = "date,region,people\n2024-01-01,A,1000"
DAILY = "\n".join([ONCE, *(f"2024-01-{day:02},A,1000" for day in range(2, 11))])
SHUT = "origin,destination,start,end,limit\n"


@pytest.fixture
def simulated(write):
    def tables(network=FORK, inflows=ONCE, closures=None, log=None, result="by_place", **settings):
        files = {"n.csv": network, "i.csv": inflows, "c.csv": closures}
        inputs = Inputs(*(write(text, name) if text else None for name, text in files.items()))
        chosen = SimulateSettings(**{"days": 6, "certainty": 1e9, "runs": 3, **settings})
        with own_session(log) as session:
            found = simulate(session, inputs, chosen, compared=result != "by_place")
            frame = frame_of(session, getattr(found, result)())
        return frame.pivot(index="date", columns="region") if result == "by_place" else frame

    return tables


def rounded(table):
    return table.round().astype(int).T.to_dict("split")["data"]


def test_day_1_has_the_inflow_and_people_then_take_one_edge_a_day(simulated):
    found = simulated(days=3)
    assert str(found.index[0].date()) == "2024-01-01"
    assert rounded(found["present"]) == [[1000, 0, 0], [0, 750, 0], [0, 250, 0], [0, 0, 1000]]
    assert rounded(found["arrivals"]) == rounded(found["present"])


@pytest.mark.parametrize("method", Method)
def test_the_runs_differ_around_the_weights_and_repeat_with_their_seed(method, simulated):
    settings = {"network": FORK + "\nA,A,4", "runs": 2000, "certainty": 30, "method": method}
    found = simulated(**settings)
    low, mean, high = (found[name]["B"].iloc[1] for name in ("low", "present", "high"))
    assert mean == pytest.approx(375, rel=0.02)
    assert 150 < low < 290 < 460 < high < 600
    assert found.equals(simulated(**settings))
    assert not found.equals(simulated(**settings, seed=1))


def test_a_closure_is_one_direction_with_both_dates_included(simulated):
    log, rows = [], "A,B,2024-01-03,2024-01-04,\nC,A,2024-01-01,,"
    arrivals = simulated(inflows=DAILY, closures=SHUT + rows, log=log)["arrivals"]
    assert rounded(arrivals[["B", "C"]]) == [
        [0, 750, 0, 0, 750, 750],
        [0, 250, 1000, 1000, 250, 250],
    ]
    assert any("this does nothing: C to A: closed from" in line for line in log)


def test_the_blocked_can_queue_and_choose_again(simulated):
    found = simulated(closures=SHUT + "A,B,,2024-01-03,", blocked=Blocked.QUEUE, days=4)
    expected = [[1000, 750, 562.5, 0], [0, 0, 0, 421.9]]
    np.testing.assert_allclose(found["present"][["A", "B"]].T, expected, atol=0.2)


def test_a_dead_end_is_avoided_while_there_is_another_way(simulated):
    assert simulated(closures=SHUT + "B,D,,,")["present"]["D"].iloc[-1] == pytest.approx(1000)
    paper = simulated(closures=SHUT + "B,D,,,", method=Method.PAPER)
    assert rounded(paper["present"].tail(1)) == [[0], [750], [0], [250]]
    everything = simulated(closures=SHUT + ",D,,,")
    assert rounded(everything["present"].tail(1)) == [[0], [750], [250], [0]]


def test_a_limit_is_shared_by_a_whole_border_and_spares_the_ways_within(simulated):
    network = "origin,destination,weight\nRS,HU1,3\nRS,HU2,1\nHU1,HU2,1"
    found = simulated(network, ONCE.replace("A", "RS"), SHUT + ",HU,2024-01-01,,400", days=4)
    assert rounded(found["present"]) == [
        [0, 300, 300, 150],
        [0, 100, 500, 850],
        [1000, 600, 200, 0],
    ]


def test_a_full_camp_sends_people_on_and_its_day_is_given(simulated):
    camps = "origin,destination,weight,capacity\nA,B,3,\nA,C,1,\nB,B,1,1600"
    present = simulated(camps, DAILY, capacity="C=2,500", days=7)["present"]
    assert rounded(present) == [
        [1000, 1000, 1000, 1000, 1000, 1900, 2900],
        [0, 750, 1500, 1600, 1600, 1600, 1600],
        [0, 250, 500, 1400, 2400, 2500, 2500],
    ]
    filling = simulated(camps, DAILY, capacity="C=9000", result="filling").set_index("region")
    assert str(filling["full_on"]["B"].date()) == "2024-01-04"
    assert filling["chance"].tolist() == [1, 0]
    assert pd.isna(filling["full_on"]["C"])


EDGES = st.dictionaries(
    st.tuples(st.sampled_from("ABCDE"), st.sampled_from("ABCDE")),
    st.tuples(st.sampled_from([0, 0.01, 1, 5]), st.sampled_from(["", "", "0", "40", "700"])),
    min_size=6,
)


@given(EDGES, st.sampled_from(Blocked), st.sampled_from(Method), st.data())
def test_people_are_conserved_and_no_rule_is_broken(simulated, edges, blocked, method, data):
    edges = {("A", "B"): (1, ""), **edges}
    rows = [
        f"{o},{d},{w},{n if o != d else ''},{n if o == d != 'A' else ''}"
        for (o, d), (w, n) in edges.items()
    ]
    shut = data.draw(st.sampled_from([way for way in edges if way[0] != way[1]]))
    network, closures = (
        "\n".join(["origin,destination,weight,limit,capacity", *rows]),
        f"{SHUT}{shut[0]},{shut[1]},,,",
    )
    settings = {"blocked": blocked, "method": method, "certainty": 2, "days": 12}
    found = simulated(network, DAILY, closures, **settings)
    np.testing.assert_allclose(
        found["present"].sum(axis=1), 1000 * np.arange(1, 13).clip(max=10), rtol=1e-12
    )
    assert (found["low"] >= 0).all(axis=None)
    assert not (found["high"] > found["capacity"].astype(float) + 0.01).any(axis=None)
    crossed = simulated(network, DAILY, closures, result="comparison", **settings)
    crossed = crossed.set_index(["origin", "destination"])["scenario"]
    assert crossed[shut] == 0
    assert all(
        crossed[o, d] <= 12 * int(n) + 0.1 for (o, d), (_, n) in edges.items() if n and o != d
    )


def test_the_comparison_and_the_flows_count_who_crossed(simulated):
    given = {"inflows": DAILY, "closures": SHUT + "A,B,2024-01-04,,", "days": 9}
    compared = simulated(**given, result="comparison").set_index(["origin", "destination"])
    assert compared.loc["A", "B"][["baseline", "scenario", "restricted"]].tolist() == pytest.approx(
        [6000, 1500, 1], abs=1
    )
    assert compared["difference"]["A", "C"] == pytest.approx(4500, abs=1)
    flows = simulated(**given, result="flows").query("destination == 'C'")
    assert flows["people"].tolist() == [4500, 2000]
    assert [str(day.date()) for day in flows["end"]] == ["2024-01-08", "2024-01-10"]


def test_tables_as_people_save_them_give_the_same_result(simulated):
    clean = simulated(inflows=DAILY, closures=SHUT + "A,B,2024-01-03,2024-01-13,")
    days = (f"{date(2024, 1, 1) + timedelta(n):%d %b %Y};1 000" for n in range(10))
    messy = simulated(
        "Our network\n\nFrom;To;Weight\nA;B;75%\na;C;0,25\n\nB;D;1\nC;D;1\n",
        "\n".join(["Date;a", *days]),
        "Origin;Destination;Start date;End date\na;b;03/01/2024;13/01/2024",
    )
    pd.testing.assert_frame_equal(messy["present"], clean["present"])
    assert simulated(closures=SHUT)["present"].equals(simulated()["present"])


def test_totals_and_counts_along_the_route_do_not_enter_twice(simulated):
    counted = pd.DataFrame(
        simulate_route(1, 40, 2), pd.date_range("2024-01-01", periods=40), ["A", "B"]
    )
    daily, totals = (each.to_csv(index_label="date") for each in (counted, counted.cumsum()))
    with pytest.raises(CrossingsError, match=r"B: further along the route.*ENTRIES"):
        simulated(inflows=daily)
    for inflows in (daily, totals):
        last = simulated(inflows=inflows, entries="a", days=40)["present"].iloc[-1]
        assert last.sum() == pytest.approx(counted["A"].sum())


def test_an_inflow_that_keeps_rising_enters_in_full(simulated):
    rows = (f"2024-01-{day + 1:02},A,{100 * 2 ** (day // 5)}" for day in range(20))
    found = simulated(inflows="\n".join(["date,region,people", *rows]), days=20)
    assert found["present"].iloc[-1].sum() == pytest.approx(7500)


def test_a_weeks_forecast_is_shared_among_its_days(simulated):
    weekly = "series,date,forecast\nA,2024-01-01,700\nA,2024-01-08,1400"
    assert rounded(simulated(inflows=weekly, days=15)["arrivals"])[0] == [100] * 7 + [200] * 7 + [0]


def test_a_typed_network_is_mapped_with_sites_whatever_the_accents(run, write, tmp_path):
    files = {
        "INPUT": write("origin,destination,weight\nA,Adre,1\nAdré,C,1", "n.csv"),
        "REGIONS": write("name,lon,lat\nA,21,13\nADRE,22,13\nC,23,14", "sites.csv"),
    }
    run("simulate", **files, INFLOWS=write(ONCE, "i.csv"), OUTPUT=tmp_path / "s.csv")
    last = pd.read_csv(tmp_path / "s.csv").tail(3)
    assert last[["present", "lon"]].values.tolist() == [[0, 21], [0, 22], [1000, 23]]


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"network": FORK + "\nA,B,2"}, "Record 5 of n.csv repeats an earlier edge"),
        ({"network": FORK + "\nD,A,"}, "has no weight"),
        ({"network": FORK + "\nD,A,lots"}, '"lots" as its weight, which is not a number'),
        ({"network": FORK + "\nD,A,-1"}, "negative"),
        ({"network": "a,b\n1,2"}, "needs the columns origin, destination, weight"),
        ({"inflows": ONCE.replace("A", "Z")}, '"Z", which is no single place'),
        ({"closures": "origin,destination,start,trucks\nA,B,2024-01-01,5"}, '"trucks" of numbers'),
        ({"closures": SHUT + "A,Z,,,"}, '"Z", which is no single place'),
        ({"closures": SHUT + "A,B,soon,,"}, "which is not a date"),
        ({"closures": SHUT + "A,B,2024-02-01,2024-01-01,"}, "ends before it starts"),
    ],
)
def test_a_model_with_a_slip_is_refused_not_run_without_the_row(given, message, simulated):
    with pytest.raises(CrossingsError, match=message):
        simulated(**given)


@pytest.fixture
def route(run, tmp_path):
    write_scenario(tmp_path)
    files = {name.upper(): tmp_path / f"{name}.csv" for name in ("routes", "inflows", "closures")}
    network = tmp_path / "n.gpkg"
    run(
        "buildnetwork",
        INPUT=tmp_path / "sites.csv",
        ROUTES=files.pop("ROUTES"),
        DESTINATIONS="Vienna",
        JOIN="Belgrade>Croatia",
        OUTPUT=network,
    )
    return {"INPUT": network, "OUTPUT": tmp_path / "s.csv", **files}


def test_a_forecast_enters_once_and_brings_its_uncertainty(run, route, tmp_path):
    write_arrivals(tmp_path / "a.csv", simulate_route(1, 60, 2), ["Greece", "North Macedonia"])
    run("forecast", INPUT=tmp_path / "a.csv", OUTPUT=tmp_path / "f.csv")
    results = run("simulate", **route | {"INFLOWS": tmp_path / "f.csv"})
    assert (results["ROWS_USED"], results["ROWS_REJECTED"]) == (7, 7)
    expected = pd.read_csv(tmp_path / "f.csv").query("series == 'Greece'")["forecast"]
    found = pd.read_csv(tmp_path / "s.csv")
    assert found.groupby("date")["present"].sum().iloc[-1] == pytest.approx(expected.sum())
    first = found.query("region == 'Thessaloniki'").iloc[0]
    assert first["low"] < 0.9 * first["present"] < 1.1 * first["present"] < first["high"]


def test_the_results_go_on_to_a_chord_and_a_briefing(run, route, tmp_path):
    layers = {name: tmp_path / f"{name}.gpkg" for name in ("OUTPUT", "COMPARISON", "FLOWS")}
    run("simulate", **route | layers)
    run("chord", INPUT=layers["FLOWS"], OUTPUT=tmp_path / "c.svg")
    assert "Zagreb" in (tmp_path / "c.svg").read_text("utf-8")
    run("briefing", INPUT=list(map(str, layers.values())), OUTPUT=tmp_path / "b.pdf")
    pages = PdfReader(tmp_path / "b.pdf").pages
    present, compared, *_ = (
        " ".join(p.extract_text().replace("\u200e", "").split()) for p in pages
    )
    assert "11 April 2031, day 40" in present
    assert "Full in most runs: Zagreb on" in present
    for part in (
        "Baseline",
        "Scenario",
        "Into Slovenia: 900 a day",
        "more would reach Slavonski Brod",
    ):
        assert part in compared


def test_cancelling_leaves_the_earlier_result(run, route):
    route["OUTPUT"].write_text("earlier")
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda done: done > 30 and feedback.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("simulate", feedback=feedback, **route)
    assert route["OUTPUT"].read_text() == "earlier"
