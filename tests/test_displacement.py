import tempfile
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd
import pytest
from helpers import frame_of, own_session
from pypdf import PdfReader
from qgis.core import QgsProcessingException, QgsProcessingFeedback, QgsVectorLayer
from qgis.PyQt.QtCore import Qt

from crossings.core.displacement.finding import find_displacement
from crossings.core.errors import CrossingsError
from crossings.core.readers.calls.reader import Inputs
from crossings.core.sample.calls import AFFECTED, BASELINE_DAYS, EVENT_DAY, FIRST_DAY, TOWNS, Quake
from crossings.core.settings.declare import Bounds
from crossings.core.settings.traces import DisplacementSettings

QUAKE = Quake(subscribers=12_000, seed=101, returning=0.08)
EVENT = DisplacementSettings(event_date=EVENT_DAY, affected=",".join(AFFECTED))


def displacement(folder, log=None, **changes):
    with own_session(log) as session:
        found = find_displacement(session, Inputs(folder), None, replace(EVENT, **changes))
        tables = found.by_region, found.quality.daily(), found.quality.towers()
        return found.totals, *(frame_of(session, table) for table in tables)


@pytest.fixture(scope="module")
def quake(tmp_path_factory):
    folder = tmp_path_factory.mktemp("quake")
    return folder, replace(QUAKE, missing_day=BASELINE_DAYS + 3).write(folder, with_regions=True)


def test_the_displaced_are_found_by_region_despite_outages_and_gaps(quake):
    folder, truth = quake
    totals, table, *_ = displacement(folder)
    assert totals["displaced"] == pytest.approx(truth[-1].sum(), rel=0.05)
    last = table[table.date == table.date.max()].set_index("region")
    assert totals["displaced"] == last.displaced.sum()
    assert np.abs(last.displaced.fillna(0)[list(TOWNS)] - truth[-1]).max() < 30
    assert set(last.index[last.affected == 1]) == set(AFFECTED)
    days = table.groupby("date")
    assert days.newly_displaced.sum().argmax() == 0
    assert totals["returned"] == pytest.approx(QUAKE.returning * truth[:-2].sum(), rel=0.3)
    assert set(days.get_group(pd.Timestamp(EVENT_DAY + timedelta(3))).status) == {"no data"}


@pytest.mark.parametrize(
    "faults", [{"silent_towers": 1}, {"missing_day": 33, "half_missing_day": 34}]
)
def test_an_outage_or_a_missing_day_is_not_displacement(faults, tmp_path):
    replace(QUAKE, displaced=0, **faults).write(tmp_path, with_regions=True)
    _, table, *_ = displacement(tmp_path)
    assert table.groupby("date").displaced.sum().max() <= 30  # of 3,300 residents


@pytest.mark.parametrize("degrees_apart", [0.03, 0.2])
def test_calls_that_a_silent_tower_hands_across_the_border_are_not_displacement(
    degrees_apart, write, tmp_path
):
    far = "".join(f"{n},{n + 8},10,C\n" for n in range(3, 7))
    write(f"cell,lon,lat,region\n1,10,10,A\n2,{10 + degrees_apart},10,B\n{far}", "towers.csv")
    before, after = [1] * 200 + [2, 3, 4, 5, 6] * 40, [3] * 40 + [2] * 160 + [2, 3, 4, 5, 6] * 40
    rows = [
        f"p{n},{FIRST_DAY + timedelta(day)},{cell}"
        for day, cells in enumerate([before] * 28 + [after] * 5)
        for n, cell in enumerate(cells)
    ]
    write("msisdn,date,cell\n" + "\n".join(rows), "calls.csv")
    assert displacement(tmp_path, affected="A")[0]["displaced"] == 40
    assert displacement(tmp_path, affected="A", tower_reach_km=0)[0]["displaced"] == 200


def test_phones_that_are_off_for_days_on_end_are_not_taken_to_have_gone_home(write, tmp_path):
    rng, person, rows = np.random.default_rng(5), np.arange(4_000), []
    is_on = rng.random(len(person)) < 0.6
    for day in range(35):
        is_on = np.where(rng.random(len(person)) < 0.25, rng.random(len(person)) < 0.6, is_on)
        region = np.where((person >= 2_000) | ((day >= 28) & (person < 600)), "B", "A")
        rows += [f"{n},{FIRST_DAY + timedelta(day)},{region[n]}" for n in person[is_on]]
    write("person,date,region\n" + "\n".join(rows))
    assert displacement(tmp_path, affected="A")[0]["displaced"] == pytest.approx(600, rel=0.05)


def test_a_change_of_all_ids_stops_the_run_but_a_plus_before_them_is_none(write, tmp_path):
    def records(prefix):
        for day in range(32):
            ids = (f"{prefix * (day > 20)}5093100{n:04}" for n in range(300))
            rows = (
                f"{id},{FIRST_DAY + timedelta(day)},{'AB'[day > 28 and n < 90]}"
                for n, id in enumerate(ids)
            )
            write("msisdn,date,region\n" + "\n".join(rows), f"{day:02}.csv")
        return tmp_path

    assert displacement(records("+"), affected="A")[0]["displaced"] == 90
    with pytest.raises(CrossingsError, match="ids change on 14 October 2030"):
        displacement(records("7"), affected="A")


def test_those_in_many_small_groups_are_given_together(write, tmp_path):
    rows = (
        f"{n},{FIRST_DAY + timedelta(day)},{f'R{n // 8}' if day >= 28 and n < 160 else 'A'}"
        for day in range(32)
        for n in range(500)
    )
    write("person,date,region\n" + "\n".join(rows))
    totals = displacement(tmp_path, affected="A")[0]
    assert (totals["displaced"], totals["scattered"]) == (0, 160)


def test_a_drawn_area_equals_its_regions_and_scaling_shows_nothing_more(quake):
    named, *_ = displacement(quake[0])
    box = Bounds(19.4, 41.31, 19.78, 41.9)
    drawn, table, *_ = displacement(
        quake[0], affected="", affected_extent=box, people_per_subscriber=3
    )
    assert drawn == named | {"estimated_people": 3 * named["displaced"]}
    assert table.estimated_people.equals(3 * table.displaced)


def test_the_quality_report_finds_what_was_planted(quake, log):
    _, _, days, towers = displacement(quake[0], log)
    assert days.fault.dropna().to_dict() == {
        BASELINE_DAYS + 1: "partial",
        BASELINE_DAYS + 3: "missing",
    }
    assert days.repeats.sum() / days.records.sum() == pytest.approx(QUAKE.repeats, rel=0.1)
    assert towers.fault.str.contains("not in the tower sheet").sum() == QUAKE.unlisted_towers
    silent = towers[towers.fault == "silent"]
    assert set(silent.region) == set(AFFECTED)
    assert set(silent.first_day.dt.date) == {EVENT_DAY}
    assert len(silent) == days.live_towers[0] - days.live_towers.iloc[-1] > 10
    assert "There are no records, or hardly any, on 24 October 2030." in log


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"event_date": None}, "EVENT_DATE is not given"),
        ({"event_date": FIRST_DAY + timedelta(3)}, "at least 7 days before"),
        ({"event_date": EVENT_DAY + timedelta(30)}, "records run from 2030-09-23 to 2030-10-27"),
        ({"affected": " "}, "No affected area"),
        ({"affected": "Durresi"}, "Did you mean Durrës"),
        ({"affected": "", "affected_extent": Bounds(0, 0, 1, 1)}, "No record lies in the affected"),
    ],
)
def test_an_impossible_question_is_explained(changes, message, quake):
    with pytest.raises(CrossingsError, match=message):
        displacement(quake[0], **changes)


def test_day_one_ends_with_a_page_and_a_spreadsheet_by_p_code(run, real_data, write, tmp_path):
    towns = {"jeremie": (-74.15, 18.6), "cayes": (-73.78, 18.24), "capital": (-72.33, 18.54)}
    sheet = pd.DataFrame(
        [(name, *place) for name, place in towns.items()], columns=["Site", "Long", "Lat"]
    )
    sheet.to_excel(tmp_path / "towers.xlsx", index=False)
    for day in range(35):
        homes = ["capital" if day > 28 and n < 64 else list(towns)[n // 200] for n in range(600)]
        rows = (f"{n},{FIRST_DAY + timedelta(day)} 20:00:00,{home}" for n, home in enumerate(homes))
        write("msisdn,call_datetime,location_id\n" + "\n".join(rows), f"stick/{day}.csv")
    inputs = {"INPUT": tmp_path / "stick", "TOWERS": tmp_path / "towers.xlsx", "AFFECTED": "HT08"}
    inputs |= {"REGIONS": real_data / "regions/haiti_adm2.geojson", "EVENT_DATE": str(EVENT_DAY)}
    done = run("displacement", **inputs, OUTPUT=tmp_path / "a.xlsx", FLOWS=tmp_path / "flows.gpkg")
    table = pd.read_excel(done["OUTPUT"])
    assert done["DISPLACED"] == 60
    assert set(table[table.displaced > 0].region) == {"HT0111"}
    assert set(table.status) == {"published", "no data"}

    layer = QgsVectorLayer(run("displacement", **inputs, OUTPUT=tmp_path / "a.gpkg")["OUTPUT"])
    layer.loadDefaultStyle()
    assert layer.temporalProperties().isActive()
    run("briefing", INPUT=[layer, done["FLOWS"]], OUTPUT=tmp_path / "a.pdf")
    first, second = (
        " ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "a.pdf").pages
    )
    assert "60 subscribers are displaced" in first
    assert "HT0111" in first
    assert "The main destination is Port-au-Prince" in second
    del layer  # QGIS keeps an exception, and so this frame, until GDAL is gone
    with pytest.raises(QgsProcessingException, match="no data for 2030-01-01"):
        run(
            "briefing",
            INPUT=[str(tmp_path / "a.gpkg")],
            DAY="2030-01-01",
            OUTPUT=tmp_path / "b.pdf",
        )


@pytest.mark.parametrize("percent", [10, 50, 65, 75])
def test_cancelling_leaves_the_earlier_output_and_no_records(
    percent, quake, run, write, monkeypatch
):
    earlier = write("yesterday", "out/a.csv")
    monkeypatch.setattr(tempfile, "tempdir", str(earlier.parent))
    feedback, event = QgsProcessingFeedback(), {"EVENT_DATE": str(EVENT_DAY), "AFFECTED": "Durrës"}
    feedback.progressChanged.connect(
        lambda done: done >= percent and feedback.cancel(), Qt.ConnectionType.DirectConnection
    )
    with pytest.raises(QgsProcessingException, match="Cancelled"):
        run("displacement", feedback, INPUT=quake[0], **event, OUTPUT=earlier)
    assert [path.read_bytes() for path in earlier.parent.iterdir()] == [b"yesterday"]
