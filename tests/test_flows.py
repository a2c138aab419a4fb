import json
from xml.etree import ElementTree

import pandas as pd
import pytest
import shapely
from pypdf import PdfReader
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer

TOWNS = {"A1": ("Árta", "West", 0), "B1": ("Bor", "West", 2), "B2": ("Bor", "East", 4)}
TOWNS["C1"] = ("حلب", "East", 6)
FLOWS = "origin,destination,date,people\n"
FLOWS += "A1,B1,2024-01-01,1200\nB1,A1,2024-01-01,200\nA1,C1,2024-02-01,7\n"


@pytest.fixture
def regions(write):
    features = [
        {
            "type": "Feature",
            "properties": {"ADM2_PCODE": code, "ADM2_EN": name, "ADM1_EN": parent},
            "geometry": shapely.box(x, 10, x + 1, 11).__geo_interface__,
        }
        for code, (name, parent, x) in TOWNS.items()
    ]
    return write(json.dumps({"type": "FeatureCollection", "features": features}), "regions.geojson")


@pytest.fixture
def mapped(run, write, regions, tmp_path):
    def map_flows(table, **options):
        options = {"REGIONS": regions, "OUTPUT": tmp_path / "lines.csv", **options}
        lines = pd.read_csv(
            run("flowmap", INPUT=write(table), **options)["OUTPUT"], keep_default_na=False
        )
        return [tuple(row[:5]) for row in lines.itertuples(index=False)]

    return map_flows


@pytest.mark.parametrize(
    "table",
    [
        FLOWS,
        "From,To,Jan 2024,Feb 2024\nA1,B1,1200,\nB1,A1,200,\nA1,C1,,7\n",
        "From code,To code,Month,Total households,Total IDPs\nA1,B1,2024-01,1,1200\n"
        "B1,A1,2024-01,1,200\nA1,C1,2024-02,1,7\nTotal,,,3,1407\n",
        'Flows\n\nFrom;To;Month;Individuals\narta;B1;January 2024;"1,200"\n'
        "b1;ARTA;Jan 2024;200\nA1;حلب;2024-02;7\n",
        "year,month,orig,dest,count\n2024,1,A1,B1,1000\n2024,1,A1,B1,200\n"
        "2024,1,B1,A1,200\n2024,2,A1,C1,7\n",
        "Month End,Origin Province,Origin District,Arrival Province,Arrival District,"
        "Arrival Need,IDPs\n"
        "31/01/2024,West,Arta,West,Bor,x,1200\n31/01/2024,West,Bor,West,Arta,y,200\n"
        "29/02/2024,West,Arta,East,حلب,z,7\n",
        "from,to,start_date,end_date,n\nA1,B1,2024-01-01,2024-01-31,1200\n"
        "B1,A1,2024-01-01,2024-01-31,200\nA1,C1,2024-02-01,2024-02-29,7\n",
    ],
)
def test_each_way_of_writing_flows_gives_the_same_lines(table, mapped):
    assert mapped(table) == [
        ("A1", "B1", "2024-01-01", "2024-02-01", 1200),
        ("B1", "A1", "2024-01-01", "2024-02-01", 200),
        ("A1", "C1", "2024-02-01", "2024-03-01", 7),
    ]


def test_net_flows_the_top_and_longer_periods(mapped):
    assert [(a, b, n) for a, b, *_, n in mapped(FLOWS, NET=True)] == [
        ("A1", "B1", 1000),
        ("A1", "C1", 7),
    ]
    assert [row[-1] for row in mapped(FLOWS, TOP=1)] == [1200, 7]
    assert mapped(FLOWS, TOP=1, PERIOD="all") == [("A1", "B1", "2024-01-01", "2024-03-01", 1200)]
    assert [row[-1] for row in mapped(FLOWS, START_DATE="2024-02-01")] == [7]
    assert mapped("from,to,week,n\nA1,B1,2024-W02,5\n")[0][2:4] == ("2024-01-08", "2024-01-15")


def test_a_matrix_parent_regions_and_an_operators_hidden_counts(mapped):
    def flows(table):
        return [
            (origin, destination, str(people)) for origin, destination, *_, people in mapped(table)
        ]

    assert flows(",A1,B1,Total\nA1,,30,30\nB1,20,,20\n") == [("A1", "B1", "30"), ("B1", "A1", "20")]
    assert flows("from,to,value\nWest,East,40\nEast,West,<15\n") == [
        ("West", "East", "40"),
        ("East", "West", ""),
    ]


def test_names_that_match_no_region_are_listed_with_suggestions(mapped, tmp_path):
    table = "origin,destination,people\nA1,B1,1\nArtaa,B1,30\nA1,Bor,20\n"
    assert len(mapped(table, UNMATCHED=tmp_path / "names.csv")) == 1
    names = pd.read_csv(tmp_path / "names.csv").set_index("name").suggestions.to_dict()
    assert names == {"Artaa": "Árta (A1)", "Bor": "Bor (B1), Bor (B2)"}
    assert [row[-1] for row in mapped(table, RENAME="artaa=A1; Bor=B1")] == [51]


def test_without_regions_countries_are_found_by_code_or_name(mapped):
    table = "origin,destination,people\nSYR,Turkey,9\nNA,Chad,8\nHT-Ouest,South Sudan,7\n"
    assert [row[:2] for row in mapped(table, REGIONS=None)] == [("SY", "TR"), ("HT-Ouest", "SS")]
    assert mapped("origin,destination,people\nNA,FJ,1\n", REGIONS=None)[0][:2] == ("NA", "FJ")


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("person,origin,destination,people\na,A1,B1,1\n", "is restricted"),
        ("origin,destination\nA1,B1\n", "no column of people"),
        ("place,people\nA1,1\n", "no column of origin"),
        (
            "origin,destination,people\nX,Y,1\n",
            "No single region of regions.geojson matches 2 names",
        ),
        ("origin,destination,people\nA1,B1,1.200\n", "whether the point in 1.200"),
        ("origin,destination,people\nA1,B1,-4\n", "negative number"),
    ],
)
def test_what_cannot_be_mapped_is_explained(table, message, mapped):
    with pytest.raises(QgsProcessingException, match=message):
        mapped(table)


def test_lines_are_curved_tapered_and_temporal_and_can_be_mapped_again(
    run, write, regions, tmp_path
):
    hidden = (
        FLOWS.replace("people", "people,status")
        .replace("0\n", "0,\n")
        .replace("7\n", ",suppressed\n")
    )
    first = run("flowmap", INPUT=write(hidden), REGIONS=regions, OUTPUT=tmp_path / "a.gpkg")[
        "OUTPUT"
    ]
    layer = QgsVectorLayer(run("flowmap", INPUT=first, OUTPUT=tmp_path / "b.gpkg")["OUTPUT"])
    layer.loadDefaultStyle()
    there, back, few = layer.getFeatures()
    east, west = (shapely.from_wkb(bytes(flow.geometry().asWkb())) for flow in (there, back))
    assert [east.coords[0], east.coords[-1]] == [(0.5, 10.5), (2.5, 10.5)]
    assert east.centroid.y < 10.5 < west.centroid.y
    assert (few["status"], few["destination_name"]) == ("suppressed", "حلب")
    assert layer.temporalProperties().isActive()
    arrow = layer.renderer().rootRule().children()[0].symbol().symbolLayer(0)
    assert arrow.arrowStartWidth() < arrow.arrowWidth()


def test_somalia_lists_the_districts_that_the_boundaries_lack(run, real_data, tmp_path):
    feedback, table = QgsProcessingFeedback(), real_data / "counts/somalia_flows.csv.gz"
    inputs = {"INPUT": table, "REGIONS": real_data / "regions/somalia_adm2.geojson"}
    run("flowmap", feedback, **inputs, OUTPUT=tmp_path / "a.csv")
    assert '"Dhahar" (10,476 people; perhaps Laasqoray' in feedback.textLog()
    assert "Baidoa as Baydhaba (SO2401), Kismayo as Kismaayo" in feedback.textLog()
    renames = "Badhan=Laasqoray, Dhahar=Laasqoray"
    lines = pd.read_csv(
        run("flowmap", **inputs, RENAME=renames, OUTPUT=tmp_path / "a.csv")["OUTPUT"]
    )
    rows = pd.read_csv(table).replace(dict.fromkeys(["Badhan", "Dhahar", "Lasqoray"], "Laasqoray"))
    assert lines.people.sum() == rows[rows.iloc[:, 3] != rows.iloc[:, 5]].iloc[:, -1].sum()


def test_a_chord_diagram_names_forty_regions_apart_and_keeps_text_as_text(run, write, tmp_path):
    names = ["<b>&$x$", "حلب", *(f"Region {n}" for n in range(48))]
    rows = "".join(f"{name},Hub,{int(9000 * 0.85**n) + 1}\n" for n, name in enumerate(names))
    path = write("origin,destination,people\n" + rows)
    svg = ElementTree.parse(run("chord", INPUT=path, OUTPUT=tmp_path / "a.svg")["OUTPUT"])
    texts = {text.text: text for text in svg.findall(".//{*}text")}
    shown = [texts[name] for name in ["Hub", *names[:39], "11 other regions"]]
    angles = sorted(
        float(t.get("transform")[7:-1]) - 180 * (t.get("text-anchor") == "end") for t in shown
    )
    assert min(pd.Series(angles).diff().dropna()) > 2.3  # degrees, the height of a line there
    assert "حلب → Hub: 7,651" in {title.text for title in svg.findall(".//{*}title")}
    assert "10k" in texts
    (page,) = PdfReader(run("chord", INPUT=path, OUTPUT=tmp_path / "a.pdf")["OUTPUT"]).pages
    assert len(page.get_contents().get_data()) > 10_000
    run("chord", INPUT=path, OUTPUT=tmp_path / "a.png")
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
