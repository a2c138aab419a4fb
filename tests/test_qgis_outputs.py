"""What the tools write and load, and what a failed or cancelled run leaves."""

import tempfile
import xml.etree.ElementTree as ElementTree

import pandas as pd
import pytest
from openpyxl import load_workbook
from qgis.core import (
    QgsApplication,
    QgsDateTimeRange,
    QgsProcessingAlgRunnerTask,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsVectorLayer,
    QgsVectorLayerTemporalContext,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QEventLoop, Qt, QTime

from crossings.benchmarks.scene import CROSSING, Scene

FORMULAS = ["=1+1", "+a", "-b", "@SUM(A1)", "'=quoted", "@ann hello", 'line\nbreak, "é"']


@pytest.fixture
def posts(tmp_path):
    return Scene().usual().add(40, 1, CROSSING, week=3).save(tmp_path)


@pytest.fixture
def risky(tmp_path):
    table = {"id": "1440716895355764743", "user": "ann", "time": "2015-09-07T12:00:00.250+03:00"}
    pd.DataFrame(table | {"lon": 0.1 + 0.2, "lat": 2, "text": FORMULAS}).to_csv(
        tmp_path / "risky.csv", index=False
    )
    return tmp_path / "risky.csv"


@pytest.mark.parametrize("extension", ["gpkg", "csv", "xlsx", "parquet"])
def test_an_imported_table_reads_back_unchanged(extension, run, risky, tmp_path):
    stored = run("importposts", INPUT=risky, OUTPUT=tmp_path / f"stored.{extension}")
    assert (stored["ROWS_READ"], stored["ROWS_USED"], stored["ROWS_REJECTED"]) == (7, 7, 0)
    run("importposts", INPUT=risky, OUTPUT=tmp_path / "a.parquet")
    run("importposts", INPUT=stored["OUTPUT"], TIME_ZONE="+05:00", OUTPUT=tmp_path / "b.parquet")
    direct, again = (pd.read_parquet(tmp_path / f"{name}.parquet") for name in "ab")
    assert list(again.text) == FORMULAS
    pd.testing.assert_frame_equal(direct.drop(columns="geometry"), again.drop(columns="geometry"))


def test_text_stays_text_in_spreadsheets(run, risky, tmp_path):
    run("importposts", INPUT=risky, OUTPUT=tmp_path / "a.xlsx")
    rows = load_workbook(tmp_path / "a.xlsx").active.iter_rows(min_row=2)
    assert {cell.data_type for row in rows for cell in (row[0], row[7])} == {"s"}
    run("importposts", INPUT=risky, OUTPUT=tmp_path / "a.csv")
    assert [text[0] for text in pd.read_csv(tmp_path / "a.csv").text] == [*"'''''@l"]


def test_an_imported_table_and_its_source_in_one_folder_count_once(run, write, tmp_path):
    write("user,time,text\nann,2015-09-07,a\nbob,2015-09-08,b\n", "days/1.csv")
    run("importposts", INPUT=tmp_path / "days", OUTPUT=tmp_path / "days" / "0.gpkg")
    result = run("importposts", INPUT=tmp_path / "days/1.csv", WHOLE_FOLDER=True, OUTPUT="memory:")
    assert (result["ROWS_USED"], result["ROWS_REJECTED"]) == (2, 2)


def test_a_geopackage_opens_styled_temporal_and_described(run, posts, write, tmp_path):
    settings = {"CELL_SIZE_KM": 25, "KEYWORDS": write("refugee", "list.txt")}
    output = run("hotspots", INPUT=posts, OUTPUT=tmp_path / "a.gpkg", **settings)["OUTPUT"]
    layer = QgsVectorLayer(output)
    layer.loadDefaultStyle()  # as the desktop does; the constructor switches time off again
    public = "start end col row posts matches value gi_z gi_p gi_bin".split()
    assert layer.fields().names()[1:11] == public
    assert [each.value() for each in layer.renderer().categories()] == [3, 2, 1, 0, -1, -2, -3]
    assert "Sources: scene.csv" in layer.metadata().abstract()
    assert "CELL_SIZE_KM=25" in layer.metadata().abstract()
    assert str(tmp_path).encode() not in (tmp_path / "a.gpkg").read_bytes()

    monday = QDateTime(QDate(2015, 9, 14), QTime(0, 0), Qt.TimeSpec.UTC)
    week, context = (
        QgsDateTimeRange(monday, monday.addDays(7), True, False),
        QgsVectorLayerTemporalContext(),
    )
    context.setLayer(layer)
    shown = layer.getFeatures(layer.temporalProperties().createFilterString(context, week))
    assert {cell["start"] for cell in shown} == {monday.date()}


def test_no_match_gives_an_empty_layer_and_charts_that_say_so(run, risky, tmp_path):
    charts = {"TIMELINE": tmp_path / "a.svg", "COOCCURRENCE": tmp_path / "b.svg"}
    result = run("filterposts", INPUT=risky, OUTPUT=tmp_path / "a.gpkg", **charts)
    assert (result["MATCHES"], QgsVectorLayer(result["OUTPUT"]).featureCount()) == (0, 0)
    assert "No post matches" in charts["TIMELINE"].read_text("utf-8")


def test_charts_keep_the_users_text_as_text(run, write, tmp_path):
    posts = write("date,lang,text\n2015-09-07,de,wasser brot\n2015-09-15,<b>,wasser\n")
    reference = write("date,$x$ <i>&\n2015-09-07,3\n2015-09-14,5\n", "reference.csv")
    charts = {"TIMELINE": tmp_path / "a.svg", "COOCCURRENCE": tmp_path / "b.csv"}
    run(
        "filterposts",
        INPUT=posts,
        KEYWORDS="wasser,brot",
        REFERENCE=reference,
        OUTPUT="memory:",
        **charts,
    )
    texts = set(ElementTree.parse(charts["TIMELINE"]).getroot().itertext())
    assert {"Reference: $x$ <i>&", "German", "<b>"} <= texts
    assert ["brot", "wasser", 1] in pd.read_csv(charts["COOCCURRENCE"]).to_numpy().tolist()


def test_an_output_never_replaces_an_input_or_a_collection(run, risky, tmp_path):
    import geopandas as gpd

    before = risky.read_bytes()
    for source in (risky, tmp_path):
        with pytest.raises(QgsProcessingException, match="would overwrite the input"):
            run("importposts", INPUT=source, OUTPUT=risky)
    assert risky.read_bytes() == before
    for name in ("camps", "roads"):
        gpd.GeoSeries.from_xy([1], [2], crs=4326).to_file(tmp_path / "all.gpkg", layer=name)
    with pytest.raises(QgsProcessingException, match="holds 2 layers"):
        run("importposts", INPUT=risky, OUTPUT=tmp_path / "all.gpkg")


def test_a_failure_in_a_later_output_leaves_the_earlier_ones_whole(run, write, tmp_path):
    earlier = write("yesterday", "out/a.csv")
    with pytest.raises(QgsProcessingException, match="needs times"):
        run(
            "filterposts",
            INPUT=write("text\nrefugees\n"),
            OUTPUT=earlier,
            TIMELINE=tmp_path / "out/a.png",
        )
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["yesterday"]


@pytest.mark.parametrize("percent", [1, 55, 70, 95])
def test_cancelling_leaves_the_earlier_output_and_no_scratch_files(
    percent, run, posts, write, tmp_path, monkeypatch
):
    earlier = write("yesterday", "out/a.gpkg")
    monkeypatch.setattr(tempfile, "tempdir", str(earlier.parent))
    feedback = QgsProcessingFeedback()
    feedback.progressChanged.connect(
        lambda done: done >= percent and feedback.cancel(), Qt.ConnectionType.DirectConnection
    )
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("hotspots", feedback, INPUT=posts, OUTPUT=earlier)
    assert [path.read_bytes() for path in earlier.parent.iterdir()] == [b"yesterday"]


def test_a_background_task_reads_a_layer_and_reports_progress(run, posts, tmp_path):
    layer = QgsVectorLayer(run("importposts", INPUT=posts, OUTPUT=tmp_path / "a.gpkg")["OUTPUT"])
    context, feedback, progress, outcome = QgsProcessingContext(), QgsProcessingFeedback(), [], []
    feedback.progressChanged.connect(progress.append)
    algorithm = QgsApplication.processingRegistry().algorithmById("crossings:hotspots")
    values = {"INPUT": layer, "OUTPUT": str(tmp_path / "b.gpkg")}
    task, loop = QgsProcessingAlgRunnerTask(algorithm, values, context, feedback), QEventLoop()
    task.executed.connect(lambda *result: (outcome.extend(result), loop.quit()))
    QgsApplication.taskManager().addTask(task)
    loop.exec()
    assert (outcome[0], outcome[1]["ROWS_USED"]) == (True, 28_040)
    assert (progress == sorted(progress), len(progress) > 4, progress[-1]) == (True, True, 100)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"TOPIC": "weather"}, "Choose one of: 0 or refugees"),
        ({"OUTPUT": "a.shp"}, "End its name in one of .gpkg"),
        ({"CELL_SIZE_KM": 0.001}, "in kilometres"),
    ],
)
def test_a_wrong_parameter_gets_a_remedy(parameters, message, run, posts):
    with pytest.raises(QgsProcessingException, match=message):
        run("hotspots", **{"INPUT": posts, "OUTPUT": "memory:"} | parameters)
