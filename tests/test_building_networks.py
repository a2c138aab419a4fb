import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from qgis.core import QgsProcessingException, QgsVectorLayer


def layer(shapes, **fields):
    features = [
        {
            "type": "Feature",
            "properties": {name: values[n] for name, values in fields.items()},
            "geometry": shapely.geometry.mapping(shape),
        }
        for n, shape in enumerate(shapes)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


SQUARES = [shapely.box(x, y, x + 1, y + 1) for x, y in ((0, 0), (1, 0), (0, 1), (1, 1), (3, 0))]
GRID = layer(
    SQUARES,
    code=["SW", "SE", "NW", "NE", "ISLE"],
    FID=list("vwxyz"),
    population=[100, 400, 100, 100, 100],
    wells=[1, 1, 3, 1, 1],
)
TOWNS = "name,lon,lat\nA,0,0\nB,1,0\nC,2,0\nD,1,3"


@pytest.fixture
def build(run, write, tmp_path):
    def built(text=GRID, **parameters):
        path = text
        if isinstance(text, str):
            path = write(text, "places.geojson" if text[0] == "{" else "places.csv")
        run("buildnetwork", INPUT=path, OUTPUT=tmp_path / "n.csv", **parameters)
        edges = pd.read_csv(tmp_path / "n.csv", dtype={"origin": str, "destination": str})
        np.testing.assert_allclose(edges.groupby("origin")["weight"].sum(), 1)
        return edges.set_index(["origin", "destination"])

    return built


def ways(edges):
    return " ".join(f"{one}>{other}" for one, other in edges.index if one != other)


def test_the_papers_three_regions_give_its_adjacency_matrix(build, write):
    routes = write("origin,destination,distance\nA,B,101\nA,C,146\nB,C,91", "routes.csv")
    edges = build(TOWNS.rpartition("\n")[0], ROUTES=routes, MAX_DISTANCE_KM=120)
    matrix = edges["weight"].unstack(fill_value=0)
    assert (matrix > 0).astype(int).values.tolist() == [[1, 1, 0], [1, 1, 1], [0, 1, 1]]
    assert edges["distance_km"]["B"].tolist() == [101, 0, 91]
    assert matrix.loc["B", "A"] / matrix.loc["B", "C"] == pytest.approx(91 / 101)


def test_regions_are_joined_along_borders_not_at_corners_and_islands_on_request(build):
    land = "NE>NW NE>SE NW>NE NW>SW SE>NE SE>SW SW>NW SW>SE"
    edges = build()
    assert ways(edges) == land
    assert edges["distance_km"]["SW"][["NW", "SE"]].tolist() == [110.57, 111.32]
    assert edges["weight"]["ISLE", "ISLE"] == 1
    assert ("SW", "NE") in build(MAX_DISTANCE_KM=160).index
    joined = build(JOIN_ISLANDS=True)
    assert set(ways(joined).split()) - set(land.split()) == {"ISLE>SE", "SE>ISLE"}
    assert joined["centrality"].idxmax() in [("ISLE", "SE"), ("SE", "ISLE")]


@pytest.mark.parametrize(
    "direction", [{"DIRECTION": "SW>NE"}, {"DIRECTION": "0,0>9,9"}, {"DESTINATIONS": "ne"}]
)
def test_a_vector_or_a_destination_makes_edges_run_one_way(direction, build):
    edges = build(JOIN="ISLE>SE", **direction)
    assert ways(edges).replace(" SE>ISLE", "") == "ISLE>SE NW>NE SE>NE SW>NW SW>SE"
    assert edges["weight"]["NE", "NE"] == 1


def test_factors_are_powers_and_can_hold_people(build):
    weights = build(FACTORS="density=1, Wells=2", STAY=0.5)["weight"]["SW"]
    assert weights["SW"] == pytest.approx(0.5)
    assert weights["SE"] / weights["NW"] == pytest.approx(4 / 9, rel=1e-3)
    stays = build(STAY_FACTORS="wells=1")["weight"]
    odds = [stays[code, code] / (1 - stays[code, code]) for code in ("NW", "SW")]
    assert odds[0] / odds[1] == pytest.approx(3)


def test_sites_are_joined_to_their_neighbours_and_camps_keep_their_people(build):
    assert ways(build(TOWNS.replace("D,1,3", "D,1.1,0.5"))) == "A>B B>A B>C B>D C>B C>D D>B D>C"
    camps = 'name,lon,lat,type,capacity,manager\nA,0,0,town,,Ali\nB,1,0,camp,"2,000",Bo'
    edges = build(camps)
    assert ways(edges) == "A>B"
    assert edges["capacity"]["B", "B"] == 2000
    assert "Ali" not in edges.to_csv()


def test_distances_follow_the_roads(build, write):
    roads = [[(0, 0), (0, 0.5), (1.2, 0.5)], [(1, -0.2), (1, 0.7)]]  # they cross with no vertex
    path = write(layer(map(shapely.LineString, roads)), "roads.geojson")
    two = "name,lon,lat\nA,0,0\nB,1,0"
    assert build(two, ROADS=path)["distance_km"]["A", "B"] == pytest.approx(221.9, abs=0.3)
    with pytest.raises(QgsProcessingException, match="No two places"):
        build(two, ROADS=path, MAX_DISTANCE_KM=150)


def test_a_region_without_a_code_does_not_renumber_the_others(build):
    edges = build(layer(SQUARES[:3], code=["3", "1", None]))
    assert ways(edges) == "1>3 3>1 3>row 3 row 3>3"


def test_p_codes_are_merged_to_a_level_for_each_area(build):
    districts = layer(
        SQUARES[:4],
        adm2_pcode=["TD0101", "TD0102", "TD0201", "TD0202"],
        adm2_name=list("pqrs"),
        adm1_pcode=["TD01", "TD01", "TD02", "TD02"],
        adm1_name=["Sila", "Sila", "Wadi", "Wadi"],
    )
    edges = build(districts, AREAS="Sila, TD02=2")
    assert set(edges["origin_name"]) == {"Sila", "r", "s"}
    assert "TD01>TD0201 TD01>TD0202" in ways(edges)


def test_nuts_has_mixed_levels_as_in_the_paper(build, real_data):
    edges = build(real_data / "regions/nuts_2016.geojson", AREAS="DE=1, AT=2, SK, HU, Croatia, SI")
    codes = set(edges.index.get_level_values("origin"))
    assert len(codes) == 16 + 9 + 4
    assert set(edges.loc["HU"].index) == {"HU", "SK", "HR", "SI", "AT11"}
    assert edges["origin_name"]["HR", "HR"] == "Croatia"


@pytest.mark.parametrize(("name", "places"), [("haiti_adm2", 140), ("somalia_adm2", 74)])
def test_real_boundaries_become_valid_line_layers(name, places, run, real_data, tmp_path):
    path = real_data / f"regions/{name}.geojson"
    output = run("buildnetwork", INPUT=path, JOIN_ISLANDS=True, OUTPUT=tmp_path / "n.gpkg")[
        "OUTPUT"
    ]
    edges = list(QgsVectorLayer(output).getFeatures())
    assert all(edge.geometry().isGeosValid() for edge in edges)
    assert len({e["origin"] for e in edges if e["origin"] != e["destination"]}) == places


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"FACTORS": "roads=1"}, 'no numeric field "roads"'),
        ({"FACTORS": "distance=much"}, "a power between"),
        ({"DESTINATIONS": "ISLA"}, "perhaps ISLE"),
        ({"DIRECTION": "SW"}, "Give two places"),
        ({"JOIN": "SW-NE"}, "Write crossings such as"),
        ({"AREAS": "SW"}, "gives 1 place"),
    ],
)
def test_an_impossible_network_gets_a_remedy(parameters, message, build):
    with pytest.raises(QgsProcessingException, match=message):
        build(**parameters)


def test_an_edited_layer_is_simulated_as_edited(run, write, tmp_path):
    output = run("buildnetwork", INPUT=write(TOWNS), OUTPUT=tmp_path / "n.gpkg")["OUTPUT"]
    network = QgsVectorLayer(output)
    network.startEditing()
    network.deleteFeatures([edge.id() for edge in network.getFeatures("destination = 'D'")])
    inflows = write("date,region,people\n2024-01-01,A,100", "in.csv")
    run("simulate", INPUT=network, INFLOWS=inflows, OUTPUT=tmp_path / "s.csv")
    network.rollBack()
    last = pd.read_csv(tmp_path / "s.csv").groupby("region").last()
    assert last["present"]["D"] == 0 < last["present"]["C"]
    assert last.loc["D", ["lon", "lat"]].tolist() == [1, 3]


def test_a_stored_network_of_format_1_opens_whole(run, write, tmp_path):
    inflows = write("date,region,people\n2031-03-03,Greece,100000", "in.csv")
    stored = Path(__file__).with_name("stored") / "network-1.csv"
    run("simulate", INPUT=stored, INFLOWS=inflows, DAYS=12, OUTPUT=tmp_path / "s.csv")
    present = pd.read_csv(tmp_path / "s.csv").groupby("region")["present"].max()
    assert len(present) == 11
    assert present["Zagreb"] == pytest.approx(6000, rel=0.03)
    newer = write(stored.read_text("utf-8").replace("network-1", "network-2"))
    with pytest.raises(QgsProcessingException, match="update Crossings"):
        run("simulate", INPUT=newer, INFLOWS=inflows, OUTPUT=tmp_path / "s.csv")
