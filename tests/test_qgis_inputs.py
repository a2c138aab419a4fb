"""Layers and vector files as inputs."""

import geopandas as gpd
import pandas as pd
import pytest
import shapely
from qgis.core import (
    QgsFeatureRequest,
    QgsGeometry,
    QgsProcessingException,
    QgsProcessingFeatureSourceDefinition,
    QgsProject,
    QgsVectorLayer,
)

from crossings.benchmarks.scene import CROSSING, Scene
from crossings.core.hotspots import counting

pytestmark = pytest.mark.filterwarnings(
    "ignore:Non-conformant content"
)  # an offset in a GeoPackage


@pytest.fixture
def points(tmp_path):
    """Three posts in UTM, whose attributes hold no position."""
    frame = gpd.GeoDataFrame(
        {
            "id": [1440716895355764743, 2, 3],
            "time": pd.to_datetime(["2015-09-07T12:00+03:00"] * 3),
            "text": ["a", "b", "c"],
        },
        geometry=[shapely.Point(22.5, 41.1), shapely.Point(22.6, 41.2), None],
        crs=4326,
    )
    frame.to_crs(32634).to_file(tmp_path / "points.gpkg")
    return tmp_path / "points.gpkg"


@pytest.fixture
def imported(run, tmp_path):
    def import_posts(source):
        output = run("importposts", INPUT=source, OUTPUT=tmp_path / "out.csv")["OUTPUT"]
        return pd.read_csv(output, dtype={"post_id": str})

    return import_posts


def loaded(source, provider="ogr"):
    return QgsProject.instance().addMapLayer(QgsVectorLayer(str(source), "posts", provider))


@pytest.mark.parametrize("how", ["path", "layer", "memory", "geoparquet"])
def test_geometry_in_any_crs_gives_degrees_and_times_keep_their_instant(how, points, imported):
    source = points
    if how == "geoparquet":
        gpd.read_file(points).to_parquet(source := points.with_suffix(".parquet"))
    elif how != "path":
        source = loaded(points)
        source = source.materialize(QgsFeatureRequest()) if how == "memory" else source
    frame = imported(source)
    assert list(frame.post_id) == ["1440716895355764743", "2", "3"]
    assert list(frame.lon) == pytest.approx([22.5, 22.6, float("nan")], nan_ok=True)
    assert set(frame.time) == {"2015-09-07T09:00:00Z"}


def test_a_filter_a_selection_and_unsaved_edits_are_honoured(imported, points):
    layer = loaded(points)
    layer.setSubsetString("text <> 'a'")
    assert list(imported(layer).text) == ["b", "c"]
    layer.setSubsetString("")
    layer.selectByExpression("text = 'b'")
    assert list(imported(QgsProcessingFeatureSourceDefinition(layer.id(), True)).text) == ["b"]
    layer.startEditing()
    layer.changeAttributeValue(1, layer.fields().indexOf("text"), "edited")
    layer.changeGeometry(3, QgsGeometry.fromWkt("POINT (500000 4500000)"))
    frame = imported(layer.id())
    layer.rollBack()
    assert (frame.text[0], frame.lon[2]) == ("edited", pytest.approx(21))


def test_a_delimited_text_layer_reads_like_its_file(imported, write):
    path = write("id,time,lon,lat,text\n12,2015-09-07T12:00:00,22.5,41.1,a\n")
    layer = loaded(f"{path.as_uri()}?xField=lon&yField=lat&crs=EPSG:4326", "delimitedtext")
    assert imported(layer).equals(imported(path))


def test_a_missing_or_damaged_input_is_named(imported, write, tmp_path):
    with pytest.raises(QgsProcessingException, match="does not exist"):
        imported(tmp_path / "absent.csv")
    for name in ("a.gpkg", "a.xlsx", "a.parquet"):
        with pytest.raises(QgsProcessingException, match="damaged"):
            imported(write("not what its name says", name))


@pytest.fixture
def districts(tmp_path):
    boxes = [shapely.box(x, y, x + 1, y + 1) for x in range(20, 26) for y in range(39, 45)]
    boxes[0] = shapely.Polygon([(20, 39), (21, 40), (21, 39), (20, 40)])  # crosses itself
    table = {"FID": [7] * 36, "ADM2_PCODE": [f"{n:03}" for n in range(36)], "cases": range(36)}
    frame = gpd.GeoDataFrame(table, geometry=boxes, crs=4326).to_crs(3857)
    frame.to_file(tmp_path / "districts.geojson")
    return tmp_path / "districts.geojson"


def test_the_users_polygons_replace_the_grid(run, districts, tmp_path):
    posts = Scene(weeks=3).usual().add(40, 1, (22.5, 41.5), week=2).save(tmp_path)
    spots = run("hotspots", INPUT=posts, REGIONS=districts, OUTPUT=tmp_path / "a.gpkg")["OUTPUT"]
    assert list(gpd.read_file(spots, layer="hotspots").query("gi_bin == 3").region) == ["014"]
    patterns = run("emerginghotspots", INPUT=spots, OUTPUT=tmp_path / "b.csv")["OUTPUT"]
    assert pd.read_csv(patterns, dtype=str).set_index("region").pattern["014"] == "new hot spot"


def test_many_posts_are_placed_in_polygons_from_several_threads(
    run, districts, tmp_path, monkeypatch
):
    monkeypatch.setattr(counting, "LOCATE_POSTS", 200)
    posts = Scene().add(40_000, 0.1, box=(21.01, 39.01, 25.99, 44.99)).save(tmp_path)
    spots = run("hotspots", INPUT=posts, REGIONS=districts, OUTPUT=tmp_path / "a.csv")["OUTPUT"]
    assert pd.read_csv(spots).posts.sum() == 40_000


def test_a_numeric_field_of_a_layer_keeps_its_attributes(run, districts, tmp_path):
    for source in (districts, loaded(districts)):
        result = run("hotspots", INPUT=source, FIELD="cases", OUTPUT=tmp_path / "a.gpkg")
        frame = gpd.read_file(result["OUTPUT"], layer="hotspots")
        assert (frame.ADM2_PCODE[frame.gi_z.idxmax()], frame.crs.to_epsg()) == ("028", 3857)
        assert frame.cases.dtype.kind == "i"


def test_real_boundaries_of_several_levels(run, real_data, tmp_path):
    posts = Scene(weeks=1).usual().add(40, 1, (CROSSING[0], 40.95), 0.02).save(tmp_path)
    regions = real_data / "regions" / "nuts_2016.geojson"
    spots = run("hotspots", INPUT=posts, REGIONS=regions, OUTPUT=tmp_path / "a.csv")["OUTPUT"]
    hottest = pd.read_csv(spots).sort_values("gi_z").iloc[-1]
    assert (hottest.region, hottest.gi_bin) == ("EL523", 3)
