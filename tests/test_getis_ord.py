"""Gi* as published equals PySAL's, on posts and on numeric fields."""

import numpy as np
import pandas as pd
import pytest
import shapely
from esda import G_Local
from helpers import hotspots
from hypothesis import given
from hypothesis import strategies as st
from libpysal.weights import DistanceBand
from scipy import stats

from crossings.benchmarks.scene import CITY, Scene
from crossings.core.crs import WGS84, project
from crossings.core.errors import CrossingsError
from crossings.core.hotspots.grid import Grid, equal_area_crs
from crossings.core.hotspots.significance import false_discovery_rates
from crossings.core.settings.hotspots import Method, Shape

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def esda_z(points, values, band):
    weights = DistanceBand(np.asarray(points, float), band, silence_warnings=True)
    return G_Local(np.asarray(values, float), weights, "B", permutations=0, star=True).Zs


@pytest.mark.parametrize(
    ("settings", "band_m"),
    [({}, 36_000), ({"distance_band_km": 50}, 50_001), ({"shape": Shape.HEXAGONS}, 27_000)],
)
def test_z_of_posts_equals_esda_in_every_week(settings, band_m, tmp_path):
    scene = Scene(weeks=2).add(1_500, 0.2).add(500, 0.3, CITY, 0.3)
    frame = hotspots(scene.save(tmp_path), method=Method.PAPER, **settings)
    assert frame.posts.sum() == 2_000
    assert frame.matches.sum() == scene.frame.text.str.startswith("Refugees").sum()
    assert list(frame.start.astype(str).unique()) == ["2015-09-07", "2015-09-14"]
    for _, week in frame.groupby("start"):
        centres = shapely.get_coordinates(shapely.centroid(shapely.from_wkb(week.geometry)))
        assert week.gi_z.to_numpy() == pytest.approx(
            esda_z(centres, week.matches, band_m), abs=1e-9
        )
    assert frame.gi_p.to_numpy() == pytest.approx(2 * stats.norm.sf(frame.gi_z.abs()))
    assert ((frame.gi_bin >= 2) == (frame.gi_z > 1.959964)).all()


def test_published_values(real_data):
    expected = pd.read_csv(real_data / "getis_ord" / "expected.csv").query("statistic == 'Gi*'")
    assert len(expected) == 2
    for file, row, _, band_m, z in expected.itertuples(index=False):
        frame = hotspots(
            real_data / "getis_ord" / file, field="val", distance_band_km=band_m / 1000
        )
        assert frame.gi_z[row] == pytest.approx(z, abs=5e-6)


def test_negative_values_do_not_swap_hot_and_cold(tmp_path):
    x, y = np.divmod(np.arange(400), 20)
    values = np.random.default_rng(0).normal(0, 1, 400) + 4 * ((x < 4) & (y < 4))
    pd.DataFrame({"x": x, "y": y, "v": values - 100}).to_csv(tmp_path / "a.csv", index=False)
    frame = hotspots(tmp_path / "a.csv", field="V", distance_band_km=0.0015)
    assert frame.gi_z.to_numpy() == pytest.approx(esda_z(np.c_[x, y], values + 100, 1.5), abs=1e-6)
    assert frame.gi_bin[21] == 3


def test_a_band_in_km_works_on_degrees_and_across_the_date_line(write):
    rows = [(179.95, 9), (-179.95, 9), (170, 1), (160, 2), (150, 0), (140, 1)]
    path = write("lon,lat,v\n" + "".join(f"{lon},0,{v}\n" for lon, v in rows))
    unrolled = [((lon % 360) * 111.195, 0) for lon, _ in rows]
    expected = esda_z(unrolled, [v for _, v in rows], 20)
    assert hotspots(path, field="v", distance_band_km=20).gi_z.to_numpy() == pytest.approx(expected)


def test_sparse_counts_in_a_field_are_not_marked(tmp_path):
    x, y = np.divmod(np.arange(10_000), 100)
    counts = np.random.default_rng(1).poisson(0.02, 10_000)
    pd.DataFrame({"x": x, "y": y, "n": counts}).to_csv(tmp_path / "a.csv", index=False)
    frame = hotspots(tmp_path / "a.csv", field="n", distance_band_km=0.0015)
    assert (frame.gi_z > 1.96).sum() > 100
    assert not frame.gi_bin.any()


def test_an_outbreak_in_a_few_districts_is_marked_although_it_skews_the_values(tmp_path):
    x, y = np.divmod(np.arange(81), 9)
    outbreak = abs(x - 4) + abs(y - 4) <= 1
    table = {"x": x, "y": y, "n": 20 + 1_200 * outbreak, "start": np.arange(81)}
    pd.DataFrame(table).to_csv(tmp_path / "a.csv", index=False)
    frame = hotspots(tmp_path / "a.csv", field="n", distance_band_km=0.0015)
    assert (frame.gi_bin[outbreak] > 0).all()
    assert not frame.gi_bin[(abs(x - 4) > 1) | (abs(y - 4) > 1)].any()


def test_a_field_is_scored_period_by_period_where_places_recur(write):
    rows = [
        (day, x, v * scale)
        for day, scale in (("01", 1), ("08", -50))
        for x, v in enumerate([9, 8, 1, 0, 2])
    ]
    path = write("start,x,y,v\n" + "".join(f"2024-01-{d},{x},0,{v}\n" for d, x, v in rows))
    z = hotspots(path, field="v", distance_band_km=0.001).gi_z.to_numpy()
    assert z[:5] == pytest.approx(-z[5:])


def test_a_field_that_does_not_vary_has_no_hot_spot_and_a_missing_one_is_named(write):
    path = write("lon,lat,v\n1,1,0.1\n2,1,0.1\n3,1,0.1\n")
    assert list(hotspots(path, field="v").gi_z) == [0, 0, 0]
    with pytest.raises(CrossingsError, match='no field "w"'):
        hotspots(path, field="w")


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_false_discovery_rates_equal_scipy(p):
    assert false_discovery_rates(np.array(p)) == pytest.approx(stats.false_discovery_control(p))


@given(st.floats(-180, 180), st.floats(-80, 80), st.floats(0.5, 200), st.booleans())
def test_a_post_lies_in_its_cell_and_every_cell_has_the_stated_area(lon, lat, size_km, hexagonal):
    from pyproj import Geod

    offsets = np.random.default_rng(0).uniform(-3, 3, (2, 40))
    lon, lat = (lon + offsets[0] + 180) % 360 - 180, lat + offsets[1]
    grid = Grid(equal_area_crs(lon, lat), size_km, hexagonal)
    cells = shapely.from_wkb(grid.describe(grid.locate(lon, lat))["geometry"].to_pylist())
    points = shapely.points(*project(lon, lat, WGS84, grid.crs))
    assert shapely.dwithin(cells, points, 0.01).all()
    ring = shapely.get_coordinates(shapely.segmentize(cells[0], 50 * size_km))
    area, _ = Geod(ellps="WGS84").polygon_area_perimeter(*project(*ring.T, grid.crs, WGS84))
    assert abs(area) / 1e6 == pytest.approx(size_km**2, rel=1e-3)


def test_the_automatic_cell_size_follows_equation_1_and_is_explained(tmp_path, log):
    path = Scene().add(4_000, 0.25).save(tmp_path)
    frame = hotspots(path, log, cell_size_km=0, method=Method.PAPER)
    cells = shapely.from_wkb(frame.geometry)
    area = shapely.area(shapely.box(*shapely.total_bounds(cells)))
    side = np.sqrt(2 * area / frame.matches.sum()) / 12
    assert np.sqrt(shapely.area(cells[0])) == pytest.approx(side, rel=0.01)
    assert any("equation 1" in line and "d = 12" in line for line in log)
    assert shapely.from_wkb(hotspots(path, cell_size_km=0).geometry[0]).area == pytest.approx(
        50_000**2
    )
