import gzip
import json
from datetime import datetime, timedelta

import pandas as pd
import pytest
from helpers import own_session, sightings
from hypothesis import given
from hypothesis import strategies as st

from crossings.core.errors import CrossingsError
from crossings.core.readers.calls import intake, storage
from crossings.core.readers.calls import sightings as batches
from crossings.core.readers.calls.reader import Inputs, read_sightings
from crossings.core.settings.traces import CallSettings

CALLS = [
    ("50931000001", datetime(2024, 1, 13, 8, 5, 9), "101"),
    ("50931000001", datetime(2024, 1, 14, 23, 59, 59), "205"),
    ("50931000777", datetime(2024, 2, 2, 0, 30, 0), "205"),
]
SEEN = [(person, time, {"101": "North", "205": "South"}[cell]) for person, time, cell in CALLS]


@pytest.fixture
def towers(write):
    return write("cell_id,region\n101,North\n205,South\n", "sheets/towers.csv")


def seen(frame):
    return [(r.person, r.time.tz_localize(None), r.region) for r in frame.itertuples()]


def lines(header, row):
    return header + "".join(
        row.format(p=p, t=t, c=c, u=int(pd.Timestamp(t).timestamp())) + "\n" for p, t, c in CALLS
    )


@pytest.mark.parametrize(
    ("header", "row"),
    [
        (
            "start_time,msisdn,msisdn_counterpart,location_id,outgoing,duration\n",
            "{t},{p},5,{c},t,9",
        ),
        ("msisdn,call_datetime,location_id\n", "{p},{t:%Y-%m-%dT%H:%M:%S}Z,{c}"),
        (
            "Extract for January\n\nMSISDN ; Date ; Time ; Cell ID\n",
            "{p} ; {t:%d/%m/%Y ; %H:%M:%S} ; 0{c}",
        ),
        ("user_id,date,location\n", "{p}.0,{t:%m/%d/%Y %I:%M:%S %p},{c}.0"),
        ("imsi\ttimestamp\tantenna\n", "{p}\t{u}\t{c}"),
        ("subscriber,timestamp,cell\n", "{p},{u}250,{c}"),
        ("subscriber,timestamp,cell\n", "{p},{t:%Y%m%d%H%M%S},{c}"),
        ("subscriber,timestamp,cell\n", "{p},{t:%Y%m%dT%H%M%S},{c}"),
        ("subscriber,timestamp,cell\n", "{p},{t}.123456,{c}"),
        ("", "{p},{t},{c}"),
        ("", "{c}|{t:%d-%m-%Y|%H:%M:%S}|{p}"),
        ("", "{p};{t:%Y%m%d;%H%M%S};{c};7"),
    ],
)
def test_each_layout_gives_the_same_sightings(header, row, write, towers):
    assert seen(sightings(write(lines(header, row), "calls.csv"), towers)) == SEEN


def test_a_folder_of_compressed_days_finds_its_own_tower_sheet(write, towers, tmp_path):
    for number, (person, time, cell) in enumerate(CALLS):
        day = f"msisdn,datetime,cell_id\n{person},{time:%d-%m-%Y %H:%M:%S},{cell}\n"
        write(gzip.compress(day.encode()), f"sheets/{number}.csv.gz")
    assert seen(sightings(tmp_path / "sheets")) == SEEN  # 02-02 is settled by the other files


def test_parquet_and_json_give_the_same_sightings(tmp_path, towers, write):
    frame = pd.DataFrame(CALLS, columns=["msisdn", "datetime", "cell_id"]).astype({"cell_id": int})
    frame.to_parquet(tmp_path / "plain.parquet")
    frame.assign(datetime=frame.datetime.dt.tz_localize("UTC")).to_parquet(tmp_path / "utc.parquet")
    frame.to_json(tmp_path / "calls.jsonl", orient="records", lines=True, date_format="iso")
    frame.to_excel(tmp_path / "calls.xlsx", index=False)
    for name in ("plain.parquet", "utc.parquet", "calls.jsonl", "calls.xlsx"):
        assert seen(sightings(tmp_path / name, towers)) == SEEN


def test_a_row_with_both_parties_is_one_row_and_two_sightings(write, towers):
    path = write(
        "caller_id,recipient_id,timestamp,caller_antenna,recipient_antenna\n"
        "a,b,2024-01-01 10:00:00,101,205\n"
        "a,b,2024-01-01 10:00:00,101,205\n"
        "a,c,2024-01-02 10:00:00,999,101\n"
        ",d,2024-01-03 10:00:00,,205\n"
        "a,abroad,2024-01-04 10:00:00,101,\n"
        "e,f,2024-01-05 10:00:00,998,999\n"
    )
    frame = sightings(path, towers)
    assert list(frame.person + frame.cell) == ["a101", "a101", "b205", "c101", "d205"]
    assert (frame.attrs["read"], frame.attrs["rejected"]) == (6, {"REPEAT": 1, "UNKNOWN_TOWER": 1})


def test_a_mast_that_moved_is_where_it_was_on_the_day(write):
    sites = write(
        "id,version,region,date_of_first_service,date_of_last_service\n"
        "101,0,Old,2020-01-01,2024-01-13\n101,1,New,2024-01-14,\n7,0,A,,\n7,1,B,,\n",
        "sites.csv",
    )
    rows = "".join(
        f"a,2024-01-{day} 12:00:00,{cell}\n" for day, cell in [(13, 101), (14, 101), (15, 7)]
    )
    frame = sightings(write(f"msisdn,datetime,location_id\n{rows}"), sites)
    assert list(frame.region) == ["Old", "New"]
    assert frame.attrs["rejected"] == {"AMBIGUOUS_TOWER": 1}


@pytest.mark.parametrize(
    ("columns", "cells"),
    [
        ("lac,cell_id", ["1,5", "2,5"]),
        ("cell_id", ["1-5", "2_5"]),
        ("cgi", ["372-01-1-5", "372-1-2-5"]),
    ],
)
def test_opencellid_towers_are_keyed_by_area_and_cell(columns, cells, write):
    sheet = write("radio,mcc,net,area,cell,region\nGSM,372,1,1,5,A\nGSM,372,1,2,5,B\n", "cells.csv")
    rows = "".join(f"a,2024-01-0{day} 10:00:00,{cell}\n" for day, cell in enumerate(cells, 1))
    assert list(sightings(write(f"msisdn,time,{columns}\n{rows}"), sheet).region) == ["A", "B"]


@pytest.mark.parametrize(
    ("stamp", "zone", "utc", "offset"),
    [
        ("2024-07-01 23:30:00", "", "2024-07-01 23:30", 0),
        ("2024-07-01 23:30:00", "America/Port-au-Prince", "2024-07-02 03:30", -240),
        ("01.13.2024 23:30", "America/Port-au-Prince", "2024-01-14 04:30", -300),
        ("2024-07-01T23:30:00+03:00", "", "2024-07-01 20:30", 180),
        ("2024-07-01T23:30:00Z", "Asia/Kathmandu", "2024-07-01 23:30", 345),
        ("2024-07-01T23:30:00+03:00", "UTC", "2024-07-01 20:30", 0),
        ("20240701", "-05:00", "2024-07-01 05:00", -300),
    ],
)
def test_times_are_utc_with_the_offset_of_the_local_day(stamp, zone, utc, offset, write):
    frame = sightings(write(f"person,time,region\na,{stamp},X\n"), time_zone=zone)
    assert (frame.time[0], frame.utc_offset_min[0]) == (pd.Timestamp(utc, tz="UTC"), offset)


def test_every_row_is_used_or_rejected_for_a_reason(write, log):
    sheet = write("cell_id,region\n1,A\n2,\n", "towers.csv")
    good = "".join(f"p{n},2024-01-01 10:00:00,1\n" for n in range(600))
    bad = ["p1,2024-01-01 10:00:00,1", "withheld,2024-01-01 10:00:00,1", "a,,1", "a,soon,1"]
    bad += [
        "a,2042-01-01 10:00:00,1",
        *(f"a,2024-01-01 10:00:00,{c}" for c in ("2", "3", "", "1,4")),
    ]
    frame = sightings(write("msisdn,time,cell\n" + good + "\n,,\n".join(bad)), sheet, log)
    reasons = "REPEAT NO_PERSON NO_TIME BAD_TIME STRAY_TIME UNPLACED_TOWER UNKNOWN_TOWER "
    reasons += "NO_POSITION RAGGED"
    assert frame.attrs["rejected"] == dict.fromkeys(reasons.split(), 1)
    assert (len(frame), frame.attrs["read"]) == (600, 609)
    assert "Rejected 1 row with a tower that is not in the tower sheet (3)." in log


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("msisdn,time,cell_id\na,2024-01-01,1\n", "no tower sheet"),
        ("msisdn,cell_id\na,1\n", "no time or date column"),
        ("time,region\n2024-01-01,1\n", "no column of subscribers"),
        ("msisdn,time\na,2024-01-01\n", "no column of places"),
        ("msisdn,time,region\n", "no rows"),
        ("msisdn,time,region\na,soon,1\n", "no row that can be used"),
        ("msisdn,time,region\na,01/02/2024 10:00,1\n", "day/month order"),
        ("msisdn,time,region\n5.09E+10,2024-01-01,1\n", "rounded ids"),
        ("1,2,2024-01-01,3,4\n", "no header"),
        ("person,time,region,crossings_format\na,2024-01-01,X,sightings-2\n", "newer Crossings"),
        ('msisdn,time,region\na,2024-01-01,"X\nb,2024-01-02,Y\nc,2024-01-03,Z"\n', "never closed"),
    ],
)
def test_what_cannot_be_read_is_explained(content, message, write):
    with pytest.raises(CrossingsError, match=message):
        sightings(write(content))


def test_columns_can_be_chosen_by_number(write):
    frame = sightings(write("1,2,2024-01-01,3,4\n"), person_column="2", place_column="5")
    assert seen(frame) == [("2", datetime(2024, 1, 1), "4")]


def test_ids_and_regions_are_one_whatever_their_case(write):
    frame = sightings(
        write("user_id,date,location\nAb,20240101,north\nab ,20240101,north\nAB,20240102,North\n"),
        keep_ids=False,
    )
    assert (frame.person.nunique(), frame.region.nunique()) == (1, 1)
    assert frame.attrs["rejected"] == {"REPEAT": 1}
    assert frame.person[0].startswith("p-")


def test_small_batches_on_disk_give_the_same_as_one_in_memory(write, towers, monkeypatch):
    start = datetime(2024, 1, 1)
    rows = [
        f"p{n % 900},{start + timedelta(minutes=n)},{101 if n % 7 else 205}" for n in range(70_000)
    ]
    rows[50_000] = "p1,13 January 2024 10:00,101"
    path = write("msisdn,time,cell\n" + "\n".join(rows))
    whole = sightings(path, towers)
    monkeypatch.setattr(intake, "DELIVERY_ROWS", 1)
    monkeypatch.setattr(storage, "BYTES_IN_MEMORY", 600_000)
    monkeypatch.setattr(batches, "BATCH_ROWS", 9_000)
    assert len(whole) == 70_000
    pd.testing.assert_frame_equal(sightings(path, towers), whole)


def test_geotagged_tweets_are_placed_in_provinces(run, write, tmp_path):
    def tweet(number, **place):
        fields = {"id_str": str(number), "created_at": f"Mon Jan 0{number} 10:00:00 +0000 2024"}
        return json.dumps({**fields, "text": "hi", "user": {"id_str": "7"}, **place})

    haiti = {"bounding_box": {"coordinates": [[[-74, 18], [-74, 20], [-71, 20], [-71, 18]]]}}
    tweets = tweet(1, coordinates={"coordinates": [-72.3, 18.55]}), tweet(2, place=haiti), tweet(3)
    done = run("importcalls", INPUT=write("\n".join(tweets), "a.jsonl"), OUTPUT=tmp_path / "a.csv")
    assert (done["ROWS_USED"], done["ROWS_REJECTED"]) == (1, 2)
    assert list(pd.read_csv(done["OUTPUT"]).region) == ["HT-Ouest"]


def test_the_bandicoot_folder_holds_three_people_and_names_none(run, real_data, tmp_path):
    folder = real_data / "traces/bandicoot"
    done = run(
        "importcalls",
        INPUT=folder,
        KEEP_IDS=True,
        OUTPUT=tmp_path / "a.csv",
        REPORT=tmp_path / "a.html",
    )
    assert set(pd.read_csv(done["OUTPUT"]).person) == {"A", "ego", "A_orange"}
    assert "ego" not in (tmp_path / "a.html").read_text("utf-8").split("base64")[0]
    assert "ego.csv" not in (tmp_path / "a.html").read_text("utf-8")


@pytest.mark.parametrize("extension", ["csv", "gpkg", "xlsx", "parquet"])
def test_an_import_reads_back_whole_and_joins_tomorrows_raw_file(extension, run, write, tmp_path):
    sheet = write("cell_id,lon,lat\n101,-72.3,18.55\n205,-73.75,18.25\n", "towers.csv")
    options = {"TOWERS": sheet, "TIME_ZONE": "-05:00"}
    calls = write(lines("msisdn,time,cell\n", "{p},{t},{c}"))
    run("importcalls", INPUT=calls, OUTPUT=tmp_path / f"all/old.{extension}", **options)
    first = pd.read_csv(
        run("importcalls", INPUT=calls, OUTPUT=tmp_path / "first.csv", **options)["OUTPUT"]
    )
    again = run("importcalls", INPUT=tmp_path / "all", OUTPUT=tmp_path / "again.csv")
    pd.testing.assert_frame_equal(
        *(f.sort_values("time", ignore_index=True) for f in (first, pd.read_csv(again["OUTPUT"])))
    )
    write(f"msisdn,time,cell\n{CALLS[0][0]},2024-02-03 10:00:00,101\n", "all/new.csv")
    both = pd.read_csv(
        run("importcalls", INPUT=tmp_path / "all", OUTPUT=tmp_path / "both.csv", **options)[
            "OUTPUT"
        ]
    )
    assert sorted(both.person.value_counts()) == [1, 3]
    assert set(both.region) == {"HT-Ouest", "HT-Sud"}


def test_opencellid_needs_no_header(write):
    sheet = write("GSM,372,1,7,5,0,-72.3,18.5,900,4,1,1459700000,1459800000,0\n", "372.csv")
    calls = write("msisdn,time,lac,ci,region\na,2024-01-01,7,5,X\n")
    with own_session() as session:
        found = read_sightings(
            session, Inputs(calls, sheet), CallSettings(), session.feedback, with_regions=False
        )
    assert (found.spots.lon[0], found.spots.lat[0]) == (-72.3, 18.5)


@given(
    st.lists(
        st.text("0aF-_nA.+ é", max_size=5) | st.sampled_from(["NA", "withheld", "7.0", "-"]),
        min_size=1,
    )
)
def test_the_shortcut_for_spotless_records_changes_nothing(write, monkeypatch, ids):
    rows = [f"{id},2024-01-01 10:00:{n % 3:02}, x{n % 2}" for n, id in enumerate(["1", *ids])]
    path = write("msisdn,time,region\n" + "\n".join(rows))
    with monkeypatch.context() as patch:
        patch.setattr(intake, "are_spotless", lambda *_: False)
        cleaned = sightings(path)
    assert (seen(sightings(path)), sightings(path).attrs) == (seen(cleaned), cleaned.attrs)
