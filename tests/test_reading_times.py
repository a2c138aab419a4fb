from datetime import datetime, timedelta, timezone

import pandas as pd
import pytest
from helpers import imported
from hypothesis import given
from hypothesis import strategies as st

from crossings.core.errors import CrossingsError
from crossings.core.settings.reading import DateOrder


def table(*times):
    return "id;time;text\n" + "".join(f"{n};{time};hello\n" for n, time in enumerate(times))


SPELLINGS = {
    "2015-09-13T15:40:00Z": 0,
    "2015-09-13 15:40:00.000": 0,
    "2015-09-13 15:40": 0,
    "2015-09-13 03:40 PM": 0,
    "2015-09-13T18:40:00+03:00": 180,
    "2015-09-13T18:40+03:00": 180,
    "2015-09-13 18:40+03": 180,
    "2015-09-13T21:10:00.000+0530": 330,
    "2015-09-13 12:10:00-03:30": -210,
    "2015-09-13 15:40:00 UTC": 0,
    "2015-09-13 17:40:00 CEST": 120,
    "2015/09/13 15:40:00": 0,
    "13/09/2015 15:40:00": 0,
    "13.09.15 15:40": 0,
    "9/13/2015 3:40:00 pm": 0,
    "13-Sep-2015 15:40": 0,
    "September 13th, 2015 at 3:40 p.m.": 0,
    "dimanche 13 septembre 2015 à 15h40": 0,
    "13 de septiembre de 2015 15:40": 0,
    "Sun Sep 13 15:40:00 +0000 2015": 0,
    "Sun, 13 Sep 2015 17:40:00 +0200": 120,
    "Sun Sep 13 2015 17:40:00 GMT+0200 (Central European Summer Time)": 120,
    "20150913154000": 0,
    "201509131540": 0,
    "20150913T154000Z": 0,
    "١٣/٠٩/٢٠١٥ ١٥:٤٠": 0,
    "1442158800": 0,
    "1442158800000": 0,
    "42260,652777778": 0,
}


@pytest.mark.parametrize(("spelling", "offset"), SPELLINGS.items())
def test_usual_spellings_give_utc_and_the_original_offset(spelling, offset, write):
    frame = imported(write(table(spelling)))
    assert (frame.time[0], frame.utc_offset_min[0]) == (pd.Timestamp("2015-09-13 15:40Z"), offset)


@pytest.mark.parametrize(
    "spelling",
    [
        "2015-02-30",
        "2015-09-13 25:00",
        "2015-09-13 12:00 IST",
        "12:00",
        "0000-10-14T15:06:10Z",
        "7",
    ],
)
def test_a_time_that_cannot_be_known_is_rejected_and_not_guessed(spelling, write):
    assert imported(write(table("2015-09-13", spelling))).attrs["rejected"] == {"BAD_TIME": 1}


def test_one_date_in_the_file_settles_the_order_of_day_and_month(write):
    assert imported(write(table("01/02/2024", "13/02/2024"))).time[0].month == 2
    assert imported(write(table("01/02/2024", "02/13/2024"))).time[0].month == 1


def test_an_ambiguous_order_is_asked_for(write):
    path = write(table("01/02/2024", "03/02/2024"))
    with pytest.raises(CrossingsError, match=r"ambiguous: 01/02/2024.*DATE_ORDER"):
        imported(path)
    assert imported(path, date_order=DateOrder.MONTH_FIRST).time[1].month == 3
    with pytest.raises(CrossingsError, match="mixes dates"):
        imported(write(table("13/02/2024", "02/14/2024")))


def test_a_daily_file_takes_the_order_on_which_the_others_agree(write, tmp_path):
    write(table("01/02/2024"), "days/a.csv")
    write(table("13/02/2024"), "days/b.csv")
    assert list(imported(tmp_path / "days").time.dt.month) == [2, 2]


def test_the_time_zone_applies_only_to_times_that_name_none(write):
    path = write(
        table("2015-01-13 12:00:00", "13.07.2015 12:00", "2015-07-13T12:00:00Z", "2015-07-13")
    )
    frame = imported(path, time_zone="europe/vienna")
    assert list(zip(frame.time.dt.hour, frame.utc_offset_min, strict=True)) == [
        (11, 60),
        (10, 120),
        (12, 0),
        (0, 0),
    ]
    assert imported(path, time_zone="-03:30").time[0] == pd.Timestamp("2015-01-13 15:30Z")
    with pytest.raises(CrossingsError, match="not a time zone"):
        imported(path, time_zone="Mars")


@pytest.mark.parametrize(
    ("day", "clock", "read"),
    [
        ("13/09/2015", "15:40", "15:40"),
        ("13/09/2015", "15.40", "15:40"),
        ("13/09/2015", "1540", "15:40"),
        ("13/09/2015", "3pm", "15:00"),
        ("13/09/2015", "", "00:00"),
        ("2015-09-13 00:00:00", "15h", "15:00"),
        ("2015-09-13 15:40:00", "15", "15:40"),
        ("2015-09-13", "2015-09-13T15:40:00Z", "15:40"),
    ],
)
def test_date_and_time_may_be_in_two_columns(day, clock, read, write):
    frame = imported(write(f"Date,Time,Message\n{day},{clock},a\n"))
    assert frame.time[0] == pd.Timestamp(f"2015-09-13 {read}Z")


@given(
    st.lists(
        st.tuples(
            st.datetimes(datetime(1990, 1, 1), datetime(2060, 1, 1)),
            st.integers(-48, 56),
            st.sampled_from(
                ["%Y-%m-%dT%H:%M:%S%z", "%a %b %d %H:%M:%S %z %Y", "%d %B %Y %I:%M:%S %p %z"]
            ),
        ),
        min_size=1,
        max_size=30,
    )
)
def test_mixed_offsets_and_spellings_keep_each_instant(write, moments):
    zoned = [
        (moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters))), spelling)
        for moment, quarters, spelling in moments
    ]
    frame = imported(write(table(*(moment.strftime(spelling) for moment, spelling in zoned))))
    assert list(frame.time) == [moment for moment, _ in zoned]
    assert list(frame.utc_offset_min) == [15 * quarters for _, quarters, _ in moments]
