from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from helpers import counts
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from crossings.core.errors import CrossingsError
from crossings.core.readers import count_rows
from crossings.core.readers.cumulative import new_arrivals
from crossings.core.settings.declare import pairs_in
from crossings.core.settings.forecasts import Repeats, Values
from crossings.core.steps import Steps

DAYS = [date(2024, 2, 10) + timedelta(n) for n in range(30)]
_DRAWN = np.random.default_rng(0).poisson([1500, 40], (30, 2)) * 1.0
CLEAN = pd.DataFrame(_DRAWN, [day.isoformat() for day in DAYS], ["Adré", "Tiné"])
ROWS = [(day, int(one), int(other)) for day, (one, other) in zip(DAYS, _DRAWN, strict=True)]


def table(header, line, rows=ROWS):
    return "\n".join(
        [header, *(line.format(d=d, a=a, b=b, n=n) for n, (d, a, b) in enumerate(rows))]
    )


WIDE = table("Date,Adré,Tiné", "{d},{a},{b}")
ACROSS = "\n".join(
    ",".join([name, *(str(row[place]) for row in ROWS)])
    for place, name in enumerate(["Site", "Adré", "Tiné"])
)
LAYOUTS = {
    "wide": WIDE,
    "newest first": table("Date,Adré,Tiné", "{d},{a},{b}", ROWS[::-1]),
    "titles and a total": f"Border monitoring\nUpdated,2024-03-11\n\n{WIDE}\nTotal,45000,1200\n",
    "French": table("Jour d'arrivée;Adré;Tiné", "{d:%d/%m/%Y};{a:,};{b}").replace(",", " "),
    "an index and remarks": table(",day,Adré,Tiné,Remarks", "{n},{d:%d %B %Y},{a},{b},note {n}"),
    "a weekday": table("Day,Arrival date,Adré,Tiné", "{d:%A},{d},{a},{b}"),
    "year, month and day": table("Year,Month,Day,Adré,Tiné", "{d.year},{d:%b},{d.day},{a},{b}"),
    "estimates": table("Date,Adré,Tiné", '{d},"~{a:,}",{b}*'),
    "local midnight": table("Date,Adré,Tiné", "{d}T00:00:00+03:00,{a},{b}"),
    "hashtags": table("Date,Adré,Tiné\n#date,#affected,#affected", "{d},{a},{b}"),
    "long": table("date,site,arrivals", "{d},Adré,{a}\n{d},Tiné,{b}"),
    "long, with unknown names": table("ds,who,y", "{d},Adré,{a}\n{d},Tiné,{b}"),
    "long, with more columns": table(
        "id,site_id,site_name,country,date,households,individuals,lat,lon",
        "{n}1,7,Adré,Chad,{d},3,{a},13.5,22.2\n{n}2,9,Tiné,Chad,{d},1,{b},15,22.8",
    ),
    "long, in two spellings": table("date,site,arrivals", "{d},Adré,{a}\n{d},Tiné,{b}").replace(
        "03-01,Adré", "03-01, ADRE"
    ),
    "by sex, with totals": table(
        "date,site,sex,people",
        "{d},Adré,women,{a}\n{d},Adré,men,0\n{d},Adré,Total,{a}\n{d},Tiné,women,0\n{d},Tiné,men,{b}",
    ),
    "flows": table(
        "date,origin,destination,people", "{d},A,Adré,{a}\n{d},B,Adré,0\n{d},C,Tiné,{b}"
    ),
    "merged dates": table("date,site,arrivals", "{d},Adré,{a}\n,Tiné,{b}"),
    "merged sites": "\n".join(
        [
            table("site,date,arrivals", ",{d},{a}").replace("\n,", "\nAdré,", 1),
            table("", ",{d},{b}").replace("\n,", "Tiné,", 1),
        ]
    ),
    "Spanish": table("Fecha;Adré;Tiné", "{d:%d/%m/%Y};{a:,};{b}").replace(",", ".")
    + "\nMedia;;100",
    "pasted twice": WIDE + "\n" + "\n".join(WIDE.splitlines()[5:20]),
    "a column for each date": ACROSS,
    "a mistyped year": WIDE + "\n2042-03-11,1500,40",
    "prepared for next week": WIDE + "\n2024-03-11,,\n2024-03-12,0,\n",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_table_as_people_keep_it_reads_like_the_clean_one(layout, write):
    pd.testing.assert_frame_equal(counts(write(LAYOUTS[layout])), CLEAN)


def test_sheets_or_files_with_the_same_columns_are_one_table(write, tmp_path):
    book = Workbook()
    book.active.append(["Updated", DAYS[-1]])
    for part in (ROWS[:20], ROWS[20:]):
        sheet = book.create_sheet()
        for row in (["Arrivals"], [], ["Date", "Adré", "Tiné"], *part):
            sheet.append(row)
        sheet["F6"] = "a note beside the table"
    book.save(tmp_path / "a.xlsx")
    pd.testing.assert_frame_equal(counts(tmp_path / "a.xlsx"), CLEAN)
    write(table("Date,Adré,Tiné", "{d},{a},{b}", ROWS[:20]), "months/1.csv")
    write(table("TINE,Date,Adré", "{b},{d},{a}", ROWS[20:]), "months/2.csv")
    pd.testing.assert_frame_equal(counts(tmp_path / "months"), CLEAN)


def test_a_sheet_for_each_site_or_with_a_new_site_is_read(write, tmp_path):
    write(table("Date,People", "{d},{a}"), "sites/Adré.csv")
    write(table("Date,People", "{d},{b}"), "sites/Tiné.csv")
    pd.testing.assert_frame_equal(counts(tmp_path / "sites"), CLEAN)
    write(table("Date,Adré", "{d},{a}", ROWS[:20]), "updates/1.csv")
    write(table("Date,Tiné,Adré", "{d},{b},{a}", ROWS[10:]), "updates/2.csv")
    found = counts(tmp_path / "updates")
    assert found["Adré"].equals(CLEAN["Adré"])
    assert found["Tiné"].dropna().equals(CLEAN["Tiné"][10:])


@pytest.mark.parametrize(
    "header", ["Date,Adré,,Tiné,\n,HH,Ind,HH,Ind", ",Adré,,Tiné\nDate,HH,Ind,HH,Ind"]
)
def test_a_header_of_two_rows_names_each_column_by_both(header, write):
    found = counts(write(table(header, "{d},3,{a},1,{b}")))
    assert list(found) == ["Adré: HH", "Adré: Ind", "Tiné: HH", "Tiné: Ind"]
    assert found["Tiné: Ind"].tolist() == CLEAN["Tiné"].tolist()


def test_sites_of_one_name_are_told_apart_by_their_district(write):
    text = table("date,district,site,people", "{d},N,Camp,{a}\n{d},S,Camp,{b}\n{d},S,Goz,1")
    assert list(counts(write(text))) == ["Camp (N)", "Camp (S)", "Goz"]


def test_months_are_read_from_a_grid_of_years_and_from_their_first_days(write):
    grid = "Year,Jan,Feb,Mar,Apr,May,Jun\n2023,5,1,5,1,5,1\n2024,1,7,1,5,1,5"
    assert counts(write(grid)).iloc[:, 0]["2024-02-01"] == 7
    firsts = (f"01/{n % 12 + 1:02}/{2023 + n // 12},5" for n in range(14))
    assert counts(write("\n".join(["date,n", *firsts]))).index[-1] == "2024-02-01"


def test_the_published_workbook_reads_like_its_csv(real_data):
    book, text = (counts(real_data / f"counts/unhcr_balkans.{end}") for end in ("xlsx", "csv"))
    pd.testing.assert_frame_equal(book, text)
    assert book.shape == (357, 9)
    assert np.isnan(book.loc["2015-12-31", "Arrivals to Serbia"])


def test_a_blank_is_not_a_zero_and_an_unreadable_cell_is_quoted(write, log):
    rows = ["01,5,0", "02,,N/A", "04,many,7", "05,-3,1", "06,2,1"]
    text = "\n2024-01-".join(["date,a,b", *rows])
    found = counts(write(text), log)
    assert found.fillna(-1).T.values.tolist() == [[5, -1, -1, -1, -1, 2], [0, -1, -1, 7, 1, 1]]
    assert found.attrs == {"NO_VALUE": 1}
    assert any('2 cells with no readable count. The first is "many"' in line for line in log)
    as_zero = counts(write(text), missing_is_zero=True)
    assert as_zero["b"].fillna(-1).tolist() == [0, -1, 0, 7, 1, 1]


def test_a_table_needs_no_header(write):
    assert counts(write(table("", "{d},{a}"))).iloc[:, 0].tolist() == CLEAN["Adré"].tolist()


@pytest.mark.parametrize(
    ("header", "cells", "dates"),
    [
        (
            "week",
            ["2020-W52", "2020-W53", "2021-W02"],
            "2020-12-21 2020-12-28 2021-01-04 2021-01-11",
        ),
        ("year,week", ["2024,1", "2024,2", "2024,3"], "2024-01-01 2024-01-08 2024-01-15"),
        ("date", ["2024-01-01", "2024-01-09", "2024-01-15"], "2024-01-01 2024-01-08 2024-01-15"),
        (
            "month",
            ["Jan 2024", "Feb 2024", "April 2024"],
            "2024-01-01 2024-02-01 2024-03-01 2024-04-01",
        ),
        ("date", ["2024-01-31", "2024-02-29", "2024-03-31"], "2024-01-31 2024-02-29 2024-03-31"),
        ("Month", ["Jan-22", "Feb-22", "03/2022"], "2022-01-01 2022-02-01 2022-03-01"),
        ("Année,Semaine", ["2024,S1", "2024,S2"], "2024-01-01 2024-01-08"),
        ("Week", ["08/01/2024 - 14/01/2024", "15/01/2024 to 21/01/2024"], "2024-01-08 2024-01-15"),
        ("year", ["2021", "2022", "2023"], "2021-01-01 2022-01-01 2023-01-01"),
    ],
)
def test_the_dates_show_their_own_step(header, cells, dates, write):
    found = counts(write("\n".join([f"{header},people", *(f"{cell},5" for cell in cells)])))
    assert found.index.tolist() == dates.split()


@given(st.dates(date(1990, 1, 1), date(2100, 1, 1)), st.sampled_from([1, 2, 7, 14, 28]))
def test_regular_dates_go_on_in_their_rhythm(first, days):
    steps = Steps.of([first + timedelta(days * n) for n in range(20)])
    assert steps.day(steps.number(first) + 25) == first + timedelta(25 * days)


def test_days_that_turn_into_weeks_are_refused_not_read_as_a_sevenfold_rise(write):
    weeks = (f"{DAYS[-1] + timedelta(7 * n)},9000,300" for n in range(1, 30))
    with pytest.raises(CrossingsError, match="ends with one number a week, but has both"):
        counts(write("\n".join([WIDE, *weeks])))


def test_cumulative_series_become_new_arrivals_beside_daily_ones(write, log):
    mixed = CLEAN.assign(Adré=CLEAN["Adré"].cumsum() + 9000, Bahaï=0)
    found = counts(write(mixed.to_csv(index_label="date")), log)
    pd.testing.assert_frame_equal(found.iloc[1:, :2], CLEAN[1:])
    assert any("cumulative numbers of Adré." in line for line in log)
    as_given = counts(write(mixed.to_csv(index_label="date")), values=Values.AS_GIVEN)
    assert as_given["Adré"].tolist() == mixed["Adré"].tolist()


@pytest.mark.parametrize("noise", [0, 4])
def test_a_steady_rise_is_not_taken_for_a_running_total(noise, write):
    line = (100 + 20 * np.arange(30) + np.random.default_rng(1).normal(0, noise, 30)).round()
    rising = CLEAN.assign(Adré=line)
    pd.testing.assert_frame_equal(counts(write(rising.to_csv(index_label="date"))), rising)


@pytest.mark.parametrize("weekend", [0, 0.3, None])
def test_a_total_is_recognised_with_quiet_or_missing_sundays(weekend, write):
    is_sunday = np.array([day.weekday() == 6 for day in DAYS])
    totals = (CLEAN[["Adré"]] * np.where(is_sunday, weekend or 0, 1)[:, None]).cumsum() // 1 + 9e4
    text = (totals[~is_sunday] if weekend is None else totals).to_csv(index_label="date")
    assert counts(write(text)).max().item() < 2000


def test_a_population_is_never_added_up_as_arrivals(write):
    changes = np.random.default_rng(3).normal(40, 60, 30).round()
    camp = pd.DataFrame({"Refugees": 9000 + changes.cumsum()}, CLEAN.index)
    with pytest.raises(CrossingsError, match=r"unclear whether it is cumulative.*a population"):
        counts(write(camp.to_csv(index_label="date")))
    named = counts(write(camp.add_suffix(" present").to_csv(index_label="date")))
    assert 30 < named.mean().item() < 90


def test_a_missing_report_of_a_total_is_never_a_zero(write):
    totals = CLEAN.cumsum().drop(CLEAN.index[[4, 5, 11, 20]]).to_csv(index_label="date")
    assert counts(write(totals), missing_is_zero=True)["Adré"].dropna().between(1300, 1700).all()


def test_zeros_on_days_to_come_are_dropped(write):
    days = [date.today() + timedelta(n) for n in range(-20, 9)]
    rows = [(day, 5 + n % 3 if n < 20 else 0, 0) for n, day in enumerate(days)]
    assert counts(write(table("date,n", "{d},{a}", rows))).index[-1] == days[19].isoformat()


def test_an_influx_that_could_be_a_running_total_needs_a_decision(write):
    influx = np.random.default_rng(2).poisson(200 * 1.2 ** np.arange(20))
    path = write(CLEAN[:20].assign(Adré=influx)[["Adré"]].to_csv(index_label="date"))
    with pytest.raises(CrossingsError, match="unclear whether it is cumulative"):
        counts(path)


@pytest.mark.parametrize(
    ("totals", "arrivals"),
    [
        ([10, 20, None, None, 50, 55], [None, 10, None, None, 10, 5]),
        ([100, 110, 105, 108, 118], [None, None, None, 3, 10]),  # revised downwards
        ([100, 110, 12, 130, 135], [None, 10, None, None, 5]),  # a digit missing
        ([100, 110, 1200, 130, 135], [None, 10, None, None, 5]),  # one too many
        ([900, 910, 8, 20, 25], [None, 10, 8, 12, 5]),  # a new year
        ([*range(100, 210, 10), 2100], [None, *[10] * 10, None]),
    ],
)
def test_gaps_and_corrections_in_a_total_invent_no_arrivals(totals, arrivals):
    found, _ = new_arrivals(np.array(totals, float))
    np.testing.assert_array_equal(found, np.array(arrivals, float))


def test_two_numbers_for_one_day_need_a_decision(write):
    path = write(f"{WIDE}\n2024-03-10,7,{ROWS[-1][2]}")
    with pytest.raises(
        CrossingsError, match=r'both 7 and [\d,]+ for "Adré" on 2024-03-10.*REPEATS'
    ):
        counts(path)
    assert counts(path, repeats=Repeats.LAST).iloc[-1, 0] == 7
    assert counts(path, repeats=Repeats.ADD).iloc[-1, 0] == 7 + ROWS[-1][1]


def test_a_missing_part_leaves_the_day_unknown(write):
    text = table("date,site,sex,people", "{d},A,f,{a}\n{d},A,m,{b}")
    found = counts(write(text.replace(f"02-12,A,m,{ROWS[2][2]}", "02-12,A,m,")))["A"]
    assert found.isna().tolist() == [day == DAYS[2] for day in DAYS]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("site,people\nA,5\nB,6", "no column of dates"),
        (table("date,site", "{d},A"), "no column of numbers"),
        (table("date,person,people", "{d},x,{a}"), "restricted"),
        (table("date,site,name,age", "{d},A,x{n},{b}\n{d},A,y{n},3"), "REPEATS"),
        (table("date,p,q,n", "{d},a,x,1\n{d},a,y,2\n{d},b,z,3"), "SERIES_COLUMN: p or q"),
        ("date,people\n01-Mar,5\n02-Mar,5", 'cannot be read, such as "01-Mar"'),
        (f"{WIDE}\n2024-06-11,5,5", "2024-06-11, comes long after"),
        ("date,people\n01/02/2024,5\n02/02/2024,5", "Set DATE_ORDER"),
    ],
)
def test_what_cannot_be_read_gets_a_message_with_the_cause(text, message, write):
    with pytest.raises(CrossingsError, match=message):
        counts(write(text))


def test_a_table_past_the_limit_is_refused(write, monkeypatch):
    monkeypatch.setattr(count_rows, "MOST_CELLS", 60)
    with pytest.raises(CrossingsError, match="more than 60 cells"):
        counts(write(WIDE))


@pytest.mark.parametrize("is_across", [False, True])
def test_hundreds_of_columns_are_read_with_their_gaps(is_across, write):
    values = np.random.default_rng(0).poisson(50, (300, 250)) * 1.0
    values[[3, 9], [0, -1]] = np.nan
    days = pd.date_range("2023-01-01", periods=300).strftime("%F")
    wide = pd.DataFrame(values, list(days), [f"Site {n}" for n in range(250)])
    text = wide.T.to_csv(index_label="site") if is_across else wide.to_csv(index_label="date")
    pd.testing.assert_frame_equal(counts(write(text + "\n,,\n")), wide)


def test_pairs_keep_thousands_together():
    pairs = pairs_in("A=3,000, B=12,500,101=SO1;C = 7", "X", "")
    assert pairs == {"A": "3,000", "B": "12,500", "101": "SO1", "C": "7"}
