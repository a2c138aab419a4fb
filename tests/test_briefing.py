import gc
from unicodedata import normalize

import pytest
from pypdf import PdfReader
from qgis.core import (
    QgsFeatureRequest,
    QgsLayoutItemLegend,
    QgsLayoutItemMap,
    QgsLayoutItemScaleBar,
    QgsProcessingException,
    QgsProject,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor, QImage

from crossings.benchmarks.scene import CROSSING, Scene
from crossings.gis.basemap import PlaceNames
from crossings.gis.styles import BINS, PATTERNS


@pytest.fixture
def spots(run, tmp_path):
    posts = Scene().usual().add(60, 1, (CROSSING[0], 40.8), week=1).save(tmp_path)
    run("hotspots", INPUT=posts, CELL_SIZE_KM=25, OUTPUT=tmp_path / "spots.gpkg")
    return str(tmp_path / "spots.gpkg")


def pages(path):
    return [
        " ".join(normalize("NFKC", page.extract_text()).split()) for page in PdfReader(path).pages
    ]


def test_a_briefing_shows_the_latest_and_the_strongest_period_on_a4(run, spots, tmp_path):
    before = (tmp_path / "spots.gpkg").read_bytes()
    output = run("briefing", INPUT=[spots], OUTPUT=tmp_path / "a.pdf")["OUTPUT"]
    latest, strongest = pages(output)
    assert "28 September to 4 October 2015" in latest
    assert "No place stands out" in latest
    for part in (
        "Hot spots of posts on refugees",
        "14 to 20 September 2015",
        "One hot spot, in Kentriki Makedonia, Greece",
        "Hot spot, 99% confidence",
        "scene.csv",
        "Natural Earth",
        "no endorsement",
    ):
        assert part in strongest
    paper = PdfReader(output).pages[0].mediabox
    assert (paper.width, paper.height) == pytest.approx((842, 595), abs=1)
    assert (tmp_path / "spots.gpkg").read_bytes() == before


@pytest.mark.parametrize("in_memory", [False, True])
@pytest.mark.parametrize(("day", "is_hot"), [("2015-09-20", True), ("2015-09-21", False)])
def test_the_map_draws_only_the_chosen_period(day, is_hot, in_memory, run, spots, tmp_path):
    source = QgsVectorLayer(spots).materialize(QgsFeatureRequest()) if in_memory else spots
    image = QImage(run("briefing", INPUT=[source], DAY=day, OUTPUT=tmp_path / "a.png")["OUTPUT"])
    on_the_map = [(x, y) for x in range(90, 1_660, 9) for y in range(260, 1_400, 9)]
    colours = {image.pixelColor(*pixel).name() for pixel in on_the_map}
    assert (BINS[3].fill in colours) is is_hot
    assert "#faf9f6" in colours  # land


def test_the_pacific_is_drawn_as_sea_and_not_as_the_country_opposite(run, tmp_path):
    posts = Scene(weeks=1).add(900, 0.03, box=(177, -19, 180, -16)).add(40, 1, (179.4, -16.5))
    run("hotspots", INPUT=posts.save(tmp_path), CELL_SIZE_KM=25, OUTPUT=tmp_path / "a.gpkg")
    output = run("briefing", INPUT=[str(tmp_path / "a.gpkg")], OUTPUT=tmp_path / "a.pdf")["OUTPUT"]
    assert "Fiji" in pages(output)[0]
    assert "MALI" not in pages(output)[0]


def test_a_title_is_never_evaluated(run, spots, tmp_path):
    title = "[% 6 * 7 %] <b>$CURRENT_DATE</b>"
    output = run("briefing", INPUT=[spots], TITLE=title, OUTPUT=tmp_path / "a.pdf")["OUTPUT"]
    assert title in pages(output)[0]


def test_the_layout_is_editable_in_the_open_project_and_in_its_own(run, spots, tmp_path):
    patterns = run("emerginghotspots", INPUT=spots, OUTPUT=tmp_path / "patterns.gpkg")["OUTPUT"]
    for _ in range(2):
        run(
            "briefing",
            INPUT=[patterns],
            TITLE="A",
            OUTPUT=tmp_path / "a.pdf",
            PROJECT=tmp_path / "a.qgz",
        )
    assert [each.name() for each in QgsProject.instance().layoutManager().layouts()] == [
        "A",
        "A (2)",
    ]
    assert "Emerging hot spots of posts on refugees" in pages(tmp_path / "a.pdf")[0]
    project = QgsProject()
    assert project.read(str(tmp_path / "a.qgz"))
    assert {layer.isValid() for layer in project.mapLayers().values()} == {True}
    kinds = {type(item) for item in project.layoutManager().layoutByName("A").items()}
    assert {QgsLayoutItemMap, QgsLayoutItemLegend, QgsLayoutItemScaleBar} <= kinds


def test_what_cannot_be_briefed_is_refused(run, spots, tmp_path):
    def brief(source, **more):
        run("briefing", INPUT=[str(source)], OUTPUT=tmp_path / "a.pdf", **more)

    with pytest.raises(QgsProcessingException, match="restricted"):
        brief(
            run("importposts", INPUT=tmp_path / "scene.csv", OUTPUT=tmp_path / "a.gpkg")["OUTPUT"]
        )
    with pytest.raises(QgsProcessingException, match="not a result"):
        brief(tmp_path / "scene.csv")
    with pytest.raises(QgsProcessingException, match="no period that includes 2016-01-01"):
        brief(spots, DAY="2016-01-01")
    assert not (tmp_path / "a.pdf").exists()
    gc.collect()
    assert not [each for each in gc.get_objects() if type(each) is PlaceNames]  # nor its layer


@pytest.mark.parametrize("looks", [BINS, PATTERNS], ids=["hot spots", "emerging"])
def test_every_class_differs_without_colour(looks):
    def in_grey(look):
        red, green, blue, _ = QColor(look.fill).getRgb()
        shade = round((0.3 * red + 0.59 * green + 0.11 * blue) / 40) if look.is_notable else None
        return shade, tuple(look.hatches), bool(look.outline)

    assert len(set(map(in_grey, looks.values()))) == len(looks)
