"""The tool as users run it, its map and its page."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
import shapely
from pypdf import PdfReader
from qgis.core import (
    QgsMapRendererSequentialJob,
    QgsMapSettings,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QSize

from crossings.core.sample.arrivals import simulate_route, write_arrivals

NAMES = ["Arrivals to Greece", "Arrivals to Serbia", "Austria"]


@pytest.fixture
def arrivals(tmp_path):
    def written(names=NAMES, days=90, values=None):
        values = simulate_route(11, days, len(names)) if values is None else values
        write_arrivals(tmp_path / "arrivals.csv", values, names)
        return tmp_path / "arrivals.csv"

    return written


@pytest.fixture
def forecast(run, tmp_path):
    def as_frame(path, **parameters):
        results = run("forecast", INPUT=path, OUTPUT=tmp_path / "f.csv", **parameters)
        frame = pd.read_csv(tmp_path / "f.csv")
        frame.attrs = results
        return frame

    return as_frame


def page_text(path):
    return " ".join(PdfReader(path).pages[0].extract_text().replace("\u200e", "").split())


def test_each_series_gets_a_row_for_each_day_ahead_with_totals_and_chances(forecast, arrivals):
    found = forecast(arrivals(), HORIZON_DAYS=5, CAPACITY="serbia=2,500", DAILY_CAPACITY="1")
    assert list(found)[:5] == ["series", "date", "forecast", "low", "high"]
    assert found["series"].tolist() == np.repeat(NAMES, 5).tolist()
    assert found["date"][:5].tolist() == [f"2031-06-0{day}" for day in range(1, 6)]
    assert found["region"][::5].tolist() == ["GR", "RS", "AT"]
    serbia, counted = found[5:10], simulate_route(11, 90, 3)[:, 1]
    np.testing.assert_allclose(serbia["total"], serbia["forecast"].cumsum(), atol=0.3)
    np.testing.assert_allclose(serbia["slope"].cumsum() + counted[-1], serbia["forecast"])
    assert serbia["total_before"].tolist() == counted[::-1][:5].cumsum().tolist()
    assert serbia["total_high"].iloc[-1] < serbia["high"].sum()
    assert serbia["chance_over_capacity"].is_monotonic_increasing
    assert serbia["chance_over_capacity"].iloc[0] < 0.5 < 0.8 < serbia["chance_over_capacity"].max()
    assert found["chance_over_capacity"].count() == 5
    assert found["chance_over_daily_capacity"].min() > 0.9


def test_the_results_agree_with_the_rows_of_the_back_test(forecast, arrivals, tmp_path):
    files = {"BACKTEST": tmp_path / "b.csv", "SCORES": tmp_path / "s.csv"}
    results = forecast(arrivals(), BACKTEST_DAYS=30, **files).attrs
    rows, scores = map(pd.read_csv, files.values())
    assert rows["origin"].nunique() == 30
    for column, result in (("forecast", "RMSE"), ("baseline", "BASELINE_RMSE")):
        errors = ((rows[column] - rows["actual"]) ** 2).groupby(rows["series"]).mean() ** 0.5
        assert errors.mean() == pytest.approx(results[result])
    assert rows["actual"].between(rows["low"], rows["high"]).mean() == pytest.approx(
        results["COVERAGE"]
    )
    assert scores["rmse"].mean() == pytest.approx(results["RMSE"], abs=0.01)
    assert f"{1 - results['RMSE'] / results['BASELINE_RMSE']:.0%} less error" in results["VERDICT"]
    earlier = forecast(arrivals(), END_DATE="2031-05-20")
    assert earlier["high"].tolist() == rows[rows["origin"] == "2031-05-20"]["high"].tolist()


def test_a_weekly_table_gets_whole_weeks(forecast, write):
    weeks = pd.date_range("2024-01-07", periods=20, freq="7D")
    text = "\n".join(["week,n", *(f"{day:%F},{700 + n % 3 * 50}" for n, day in enumerate(weeks))])
    found = forecast(write(text), HORIZON_DAYS=10)
    assert found["date"].tolist() == ["2024-05-26", "2024-06-02"]
    assert found["forecast"].between(700, 800).all()


def test_a_weeks_sum_at_the_end_of_a_daily_table_is_not_taken_for_a_day(forecast, arrivals):
    values = np.full((81, 1), np.nan)
    values[:60], values[66::7] = simulate_route(1, 60, 1), 9000
    with pytest.raises(QgsProcessingException, match="one number a week at the end"):
        forecast(arrivals(["a"], values=values))


def test_a_series_that_is_too_short_or_has_stopped_is_left_out_and_named(forecast, arrivals):
    values, feedback = simulate_route(1, 90, 3), QgsProcessingFeedback()
    values[:80, 0] = values[50:, 2] = np.nan
    found = forecast(arrivals(values=values), feedback=feedback, CAPACITY="Greece=5, Serbia=9")
    assert set(zip(found["series"], found["capacity"], strict=True)) == {(NAMES[1], 9)}
    assert "too short a history (under 14 days): Arrivals to Greece" in feedback.textLog()
    assert "no number in the last 30 days: Austria" in feedback.textLog()


@pytest.mark.parametrize(
    ("days", "parameters", "message"),
    [
        (5, {}, "too short to forecast.*5 days.*at least 14 days"),
        (20, {"HORIZON_DAYS": 30}, "HORIZON_DAYS to at most 20"),
        (20, {"CAPACITY": "Arrivals=5"}, "fits 2 series"),
        (20, {"CAPACITY": "lots"}, "not a number of people"),
        (20, {"VALUE_COLUMN": "x"}, 'no column "x"'),
    ],
)
def test_an_impossible_question_gets_a_remedy(days, parameters, message, forecast, arrivals):
    with pytest.raises(QgsProcessingException, match=message):
        forecast(arrivals(days=days), **parameters)


def test_only_the_published_models_need_statsmodels(forecast, arrivals, monkeypatch, tmp_path):
    for name in [name for name in sys.modules if name.startswith("statsmodels")] + ["statsmodels"]:
        monkeypatch.setitem(sys.modules, name, None)
    monkeypatch.delitem(sys.modules, "crossings.core.forecasting.published", raising=False)
    assert len(forecast(arrivals(), DIAGNOSTICS=tmp_path / "d.svg")) == 21
    assert "Partial autocorrelation" in (tmp_path / "d.svg").read_text("utf-8")
    with pytest.raises(QgsProcessingException, match=r"needs statsmodels, .* Use METHOD=0"):
        forecast(arrivals(), METHOD=1)


@pytest.mark.parametrize("method", [0, 5])
def test_cancelling_leaves_the_earlier_forecast(method, forecast, arrivals, tmp_path):
    (tmp_path / "f.csv").write_text("earlier")
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(lambda done: done > 15 and feedback.cancel())
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        forecast(arrivals(), feedback=feedback, METHOD=method)
    assert (tmp_path / "f.csv").read_text() == "earlier"


def layer_of(shapes):
    features = [
        {"type": "Feature", "properties": {"name": name, "pcode": f"TD{n}"}, "geometry": shape}
        for n, (name, shape) in enumerate(zip(["Adré", "Tiné"], shapes, strict=True))
    ]
    return json.dumps(
        {"type": "FeatureCollection", "features": features}, default=shapely.geometry.mapping
    )


PLACES = {
    "sites.csv": "Site;P-code;Latitude;Longitude\nAdré;TD0;13,5;22\nTiné;TD1;15;23",
    "points.geojson": layer_of(shapely.points([22, 23], [13.5, 15])),
    "polygons.geojson": layer_of(shapely.box([21.5, 22.5], [13, 14.5], [22.5, 23.5], [14, 15.5])),
}


@pytest.mark.parametrize("name", PLACES)
def test_series_are_joined_to_sites_or_regions(name, forecast, arrivals, write):
    path, places = arrivals(["ADRE", "North gate", "Upper Tiné"]), write(PLACES[name], name)
    found = forecast(path, REGIONS=places, RENAME="North=TD1", HORIZON_DAYS=1).fillna(0)
    assert found[["region", "lon", "lat"]].values.tolist() == [
        ["TD0", 22, 13.5],
        ["TD1", 23, 15],
        [0, 0, 0],
    ]


def test_a_loaded_layer_gives_its_points_and_honours_its_filter(forecast, write):
    rows = (
        f"2024-03-{d + 1:02},{s},{50 + d % 4},22,{n + 13}"
        for d in range(25)
        for n, s in enumerate("AB")
    )
    path = write("\n".join(["date,site,people,x,y", *rows]))
    layer = QgsVectorLayer(f"{path.as_uri()}?xField=x&yField=y&crs=EPSG:4326", "a", "delimitedtext")
    layer.setSubsetString("site = 'B'")
    found = forecast(layer, HORIZON_DAYS=1)
    assert found[["series", "lon", "lat"]].values.tolist() == [["B", 22, 14]]
    assert 50 < found["forecast"][0] < 53


def test_the_layer_draws_one_circle_for_each_series(run, arrivals, tmp_path):
    layer = QgsVectorLayer(run("forecast", INPUT=arrivals(), OUTPUT=tmp_path / "f.gpkg")["OUTPUT"])
    settings = QgsMapSettings()
    settings.setLayers([layer])
    settings.setExtent(layer.extent().buffered(5))
    settings.setOutputSize(QSize(700, 700))
    job = QgsMapRendererSequentialJob(settings)
    job.start()
    job.waitForFinished()
    labels = [label.labelText for label in job.takeLabelingResults().allLabels()]
    assert sorted(" ".join(label.split()[:-1]) for label in labels) == sorted(NAMES)


def test_the_briefing_has_the_totals_the_back_test_and_a_map(run, arrivals, tmp_path):
    results = run("forecast", INPUT=arrivals(), CAPACITY="Austria=900", OUTPUT=tmp_path / "f.gpkg")
    text = page_text(
        run("briefing", INPUT=[results["OUTPUT"]], OUTPUT=tmp_path / "b.pdf")["OUTPUT"]
    )
    for part in ("next 7 days", "Up to 7 June 2031", "900 places", "Likely to rise", *NAMES):
        assert part in text
    assert "Probably over capacity by" in text
    assert results["VERDICT"][:40] in text


@pytest.mark.parametrize("extension", ["gpkg", "csv", "xlsx", "parquet"])
def test_names_stay_text_on_charts_and_on_a_page_without_a_map(extension, run, arrivals, tmp_path):
    names, path = ["=1+1", "[% 2+2 %] $x$", "<b>O'Neil</b>"], tmp_path / f"f.{extension}"
    run("forecast", INPUT=arrivals(names), OUTPUT=path, CHART=tmp_path / "c.svg")
    assert "&lt;b&gt;O'Neil" in (tmp_path / "c.svg").read_text("utf-8")
    run("briefing", INPUT=[str(path)], OUTPUT=tmp_path / "b.pdf", PROJECT=tmp_path / "b.qgz")
    text = page_text(tmp_path / "b.pdf")
    assert all(name in text for name in names)
    assert "Base map" not in text
