"""A table as people really save it reads like the clean one, or gets a message."""

import bz2
import csv
import gzip
import io
import lzma
import zipfile
from datetime import datetime

import pandas as pd
import pyarrow as pa
import pytest
from helpers import imported
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook
from pandas.testing import assert_frame_equal

from crossings.core.errors import CrossingsError

HEADER = "id,user,time,lat,lon,text\n"
CLEAN = HEADER + (
    '1440716895355764743,ann,2015-09-13 03:40:30,38.19,-20.69,"Réfugiés, ""ici"""\n'
    "002,bob,2015-09-02 13:05:00,41.5,22.25,اللاجئين\n"
    "3,bob,2015-10-22 23:59:59,-8.5,120.125,third\n"
)
ROWS = list(csv.reader(io.StringIO(CLEAN)))


def saved(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return text.getvalue()


def with_decimal_commas(row):
    return [cell.replace(".", ",") if place in (3, 4) else cell for place, cell in enumerate(row)]


def zipped(**members):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name.replace("_", "."), content)
    return data.getvalue()


@pytest.fixture
def clean(write):
    return imported(write(CLEAN, "clean.csv"))


def test_a_clean_table_keeps_its_ids_as_exact_text(clean):
    assert list(clean.post_id) == ["1440716895355764743", "002", "3"]
    assert list(clean.text) == ['Réfugiés, "ici"', "اللاجئين", "third"]
    assert list(clean.lon) == [-20.69, 22.25, 120.125]
    assert clean.time[0] == pd.Timestamp("2015-09-13 03:40:30Z")


SAME = {
    "semicolons": saved(map(with_decimal_commas, ROWS), delimiter=";"),
    "tabs": saved(ROWS, delimiter="\t"),
    "pipes": saved(ROWS, delimiter="|"),
    "all quoted": saved(map(with_decimal_commas, ROWS), quoting=csv.QUOTE_ALL),
    "escaped quotes": CLEAN.replace('""ici""', r"\"ici\""),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 2),
    "titles": "Messages\nExported on,2016-01-01\n\n" + CLEAN,
    "separator line": "sep=;\n" + saved(ROWS, delimiter=";"),
    "HXL tags": CLEAN.replace(
        HEADER, HEADER + "#id,#contact,#date,#geo+lat,#geo +lon,#description\n"
    ),
    "empty rows": CLEAN.replace("\n002", "\n\n  \n,,,,,\n002") + ",,,,,\n\n",
    "spare separators": CLEAN.replace("\n", ",\n"),
    "spare separators below the header": HEADER + CLEAN[len(HEADER) :].replace("\n", ",\n"),
    "spaces after separators": "\n".join(
        ", ".join('"' + cell.replace('"', '""') + '"' if "," in cell else cell for cell in row)
        for row in ROWS
    ),
    "other names": CLEAN.replace(
        HEADER, "Tweet ID,Auteur ,Created At (UTC),LATITUDE,Lng,Message\n"
    ),
    "KoBo names": CLEAN.replace(
        HEADER, "_id,sender,_submission_time,_gps_latitude,_gps_longitude,your_message\n"
    ),
    "other order": saved(row[::-1] for row in ROWS),
    "typed coordinates": CLEAN.replace("-20.69", "20.69° W").replace("41.5", "41°30'N"),
    "typographic signs": CLEAN.replace("-8.5", "−8.5").replace("22.25", "٢٢٫٢٥"),
}


@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_other_ways_of_saving_give_the_same_table(text, write, clean):
    frame = imported(write(text))
    assert_frame_equal(frame, clean)
    assert frame.attrs["read"] == 3


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_byte_order_mark_tells_the_encoding(encoding, write, clean):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    assert_frame_equal(imported(write(mark + CLEAN, encoding=encoding)), clean)


@pytest.mark.parametrize("clean_rows", [0, 20_000])
def test_another_encoding_is_named_as_the_cause_and_is_an_option(write, clean_rows):
    path = write("id,text\n" + "1,plain text\n" * clean_rows + "2,réfugié\n", encoding="cp1252")
    with pytest.raises(CrossingsError, match="encoding"):
        imported(path)
    assert imported(path, encoding="windows-1252").text.iloc[-1] == "réfugié"


PACKERS = {
    "csv.gz": gzip.compress,
    "CSV.BZ2": bz2.compress,
    "tsv.xz": lzma.compress,
    "csv.zst": lambda data: pa.compress(data, "zstd", asbytes=True),
    "zip": lambda data: zipped(posts_csv=data, readme_md="notes"),
}


@pytest.mark.parametrize("extension", PACKERS)
def test_compressed_files_read_whole_or_not_at_all(extension, write, clean):
    assert_frame_equal(imported(write(PACKERS[extension](CLEAN.encode()), f"a.{extension}")), clean)
    long = HEADER + "".join(f"{n},u{n * n},2015-09-13,1,2,text {n**3}\n" for n in range(60_000))
    data = PACKERS[extension](long.encode())
    with pytest.raises(CrossingsError, match="cut short"):
        imported(write(data[: len(data) * 9 // 10], f"cut.{extension}"))


def test_an_archive_that_unpacks_beyond_the_limit_is_refused(write):
    with pytest.raises(CrossingsError, match="unpacks to more"):
        imported(write(zipped(posts_csv=b"0" * 110_000_000), "bomb.zip"))


def test_every_sheet_of_posts_in_a_workbook_is_read(tmp_path, clean):
    workbook = Workbook()
    workbook.active.append(["Notes about this file"])
    for rows in (ROWS[1:3], ROWS[3:]):
        sheet = workbook.create_sheet()
        for row in (["Hotline"], [], ROWS[0]):
            sheet.append(row)
        for id_, user, time, lat, lon, text in rows:
            sheet.append([id_, user, datetime.fromisoformat(time), float(lat), float(lon), text])
    workbook.save(tmp_path / "posts.xlsx")
    assert_frame_equal(imported(tmp_path / "posts.xlsx"), clean)


def test_parquet_and_json_tables_read_like_the_csv(tmp_path, clean):
    frame = pd.read_csv(io.StringIO(CLEAN), dtype={"id": str}, parse_dates=["time"])
    frame.to_parquet(tmp_path / "a.parquet")
    frame.to_json(tmp_path / "a.json", orient="records", indent=2, date_format="iso")
    frame.to_json(tmp_path / "a.jsonl", orient="records", lines=True, date_format="iso")
    for name in ("a.parquet", "a.json", "a.jsonl"):
        assert_frame_equal(imported(tmp_path / name), clean)


def test_a_folder_joins_its_files_and_names_what_it_skips(write, tmp_path, clean, log):
    write(saved(ROWS[:3]), "days/1.csv")
    write(saved((row[::-1] for row in [ROWS[0], *ROWS[2:]]), delimiter=";"), "days/later/2.csv")
    for name, content in {
        "3.csv": "",
        "README.txt": "About\nthese",
        "a.png": "x",
        ".hidden": "x",
    }.items():
        write(content, f"days/{name}")
    frame = imported(tmp_path / "days", log)
    assert_frame_equal(frame, clean)
    assert frame.attrs["rejected"] == {"REPEAT": 1}
    assert len([line for line in log if line.startswith("Skipped")]) == 3


def test_a_file_in_a_folder_whose_text_is_not_found_stops_the_run(write, tmp_path):
    write(CLEAN, "days/1.csv")
    write(CLEAN.replace(",text", ",txt2"), "days/2.csv")
    with pytest.raises(CrossingsError, match=r"2\.csv has no text column"):
        imported(tmp_path / "days")


def test_every_row_is_used_or_rejected_with_a_reason(write, log):
    bad = [
        "4,eve,soon,1,2,when",
        "5,eve,2015-09-13,91,2,north of the pole",
        "6,eve,2015-09-13,here,2,where",
        "7,eve,2015-09-13,1,2,one, too many",
        "8,eve,2015-09-13,,,",
        CLEAN.splitlines()[3],
    ]
    kept = ["9,eve,,n/a,N/A,no time or place", "10,eve,2015-09-13,0,0,null island"]
    frame = imported(write(CLEAN + "\n".join(bad + kept)), log)
    reasons = {"BAD_TIME": 1, "BAD_POSITION": 2, "RAGGED": 1, "EMPTY": 1, "REPEAT": 1}
    assert (frame.attrs["read"], frame.attrs["rejected"]) == (11, reasons)
    assert list(frame.post_id[3:]) == ["9", "10"]
    assert frame.lon[3:].isna().all()
    assert "Rejected 1 row with an unreadable time (first: posts.csv, record 4)." in log


def test_identical_rows_without_id_or_author_are_different_people(write):
    frame = imported(write("text\nhelp, please\nhelp, please\n"))
    assert list(zip(frame.post_id, frame.text, strict=True)) == [
        ("row-1", "help, please"),
        ("row-2", "help, please"),
    ]


WRONG = {
    "": "is empty",
    "\n \n": "is empty",
    HEADER: "no rows",
    "id,time\n1,2015-09-13\n": "no text column.*Its columns are: id, time",
    "text,lat,lon\na,-122.4,37.8\nb,-121.9,37.3\n": "swapped",
    "text,lat,lon\na,-74.0,40.7\n": "swapped",
    "text,x,y\na,500000,4100000\n": "not degrees",
    "text,time\na,never\n": "unreadable time",
    CLEAN.replace("اللاجئين", '"open'): "quotation mark",
    CLEAN.replace("third", "x" * 3_000_000): "longer than 1 MB",
}


@pytest.mark.parametrize(("text", "cause"), WRONG.items(), ids=range(len(WRONG)))
def test_what_cannot_be_read_gets_a_message_that_names_the_cause(text, cause, write):
    with pytest.raises(CrossingsError, match=cause):
        imported(write(text))


def test_a_quotation_mark_in_a_file_that_quotes_nothing_is_a_character(write):
    texts = ['"Help" she said', '"never closed', "plain"]
    lines = [f"{n}\t2015-09-13\t{text}\n" for n, text in enumerate(texts)]
    assert list(imported(write("id\ttime\ttext\n" + "".join(lines), "a.tsv")).text) == texts


def test_columns_can_be_chosen(write):
    path = write("Title\nsaid,text,a,b\nhello,other,-122.4,37.8\n")
    frame = imported(path, text_column="SAID", lon_column="a", lat_column="b")
    assert (frame.text[0], frame.lon[0], frame.lat[0]) == ("hello", -122.4, 37.8)
    with pytest.raises(CrossingsError, match='no column "c"'):
        imported(path, lon_column="c")


@given(
    st.lists(st.text(st.sampled_from("ab é,;\t|\"'\n\\=😀"), max_size=20), min_size=1, max_size=8),
    st.sampled_from(",;\t|"),
)
def test_any_text_survives_any_separator(write, texts, separator):
    texts = [f"x{text}x" for text in texts]
    path = write(saved([("id", "text"), *enumerate(texts)], delimiter=separator))
    assert list(imported(path).text) == texts


PAIRS = {
    "-13.4, 22.2": (-13.4, 22.2),
    "-13.4,22.2": (-13.4, 22.2),
    "13.4 S, 22.2 W": (-13.4, -22.2),
    "13°24'00\"N 22°12'00\"E": (13.4, 22.2),
    "13,4; 22,2": (13.4, 22.2),
    "13.4 22.2 700 5": (13.4, 22.2),
    "POINT (22.2 13.4)": (13.4, 22.2),
}


def test_two_coordinates_in_one_cell_are_read_right_or_rejected(write):
    unclear = ["13,4,22,2", "22.2E 13.4N", "13.4"]
    frame = imported(write(saved([("GPS", "text"), *((cell, "a") for cell in [*PAIRS, *unclear])])))
    assert list(zip(frame.lat.round(6), frame.lon.round(6), strict=True)) == list(PAIRS.values())
    assert frame.attrs["rejected"] == {"BAD_POSITION": 3}
    chosen = imported(write('where,text\n"1, 2",a\n'), lat_column="where", lon_column="where")
    assert (chosen.lat[0], chosen.lon[0]) == (1, 2)


def test_a_kobo_export_is_dated_by_the_interview_and_not_credited_to_the_enumerator(write):
    header = (
        "start,username,Message,_gps_latitude,_gps_longitude,_gps_precision,_uuid,_submission_time"
    )
    frame = imported(write(header + "\n2024-03-01T10:00:00+01:00,staff,a,1,2,3000,u,2024-03-20\n"))
    assert (frame.time[0].day, frame.precision_km[0], frame.person.count()) == (1, 3, 0)


def test_a_hotline_log_keeps_withheld_callers_apart_and_leaks_no_number(write):
    header = "Date de naissance,Date de l'appel,Numéro de téléphone,Source,Description du cas\n"
    rows = "".join(
        f"1980-01-01,2024-03-13,{who},23566001122,eau\n" for who in ["masqué"] * 2 + ["1"]
    )
    frame = imported(write(header + rows), keep_ids=False)
    assert (len(frame), frame.person.count(), frame.time[0].year) == (3, 1, 2024)
    assert "23566001122" not in frame.to_csv()


def test_a_chosen_column_need_not_be_in_every_file(write, tmp_path):
    write("id,message\n1,a\n", "days/1.csv")
    write("id,said\n2,b\n", "days/2.csv")
    assert list(imported(tmp_path / "days", text_column="said").text) == ["a", "b"]
