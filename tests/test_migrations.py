from collections import Counter
from datetime import date, timedelta
from itertools import groupby, pairwise, product

import numpy as np
import pandas as pd
import pytest
from helpers import migrations, own_session
from hypothesis import given
from hypothesis import strategies as st

from crossings.benchmarks.lives import Lives
from crossings.benchmarks.trace_accuracy import f1_of, labels_csv
from crossings.core.errors import CrossingsError
from crossings.core.readers.calls.reader import Inputs
from crossings.core.settings.traces import Method, MoveRules, TuningSettings
from crossings.core.sorting import sort_rows
from crossings.core.traces.segments import find_segments
from crossings.core.traces.tuning import tune_migrations
from crossings.core.traces.visits import Stays, Visits
from crossings.core.traces.viterbi import best_path

FIRST = date(2021, 1, 1)


def life(*spells, person="a", every=1):
    """Rows for spells such as ("A", 100). In a spell of "AB" the days alternate."""
    places = [name[day % len(name)] for name, days in spells for day in range(days)]
    return "".join(
        f"{person},{FIRST + timedelta(day)},{place}\n"
        for day, place in enumerate(places)
        if place != "-" and day % every == 0
    )


def moves_in(write, rows, **settings):
    found = migrations(write("person,date,region\n" + rows), **settings)[1]
    return [(origin + destination, (day - FIRST).days) for _, origin, destination, day, _ in found]


@pytest.mark.parametrize(
    ("name", "stay", "expected"),
    [
        ("fig_4a_data", 90, [("11", "25", date(2008, 7, 27))]),
        ("fig_4b_data", 40, [("23", "206", date(2014, 3, 26))]),
        ("migrant_location_history_example1", 90, [("1", "2", date(2018, 9, 29))]),
        ("migrant_location_history_example2", 90, [("1", "2", date(2018, 9, 29))]),
        ("fig_2_data", 90, []),
        ("nonmigrant_location_history_example1", 90, []),
        ("nonmigrant_location_history_example2", 90, []),
    ],
)
def test_the_papers_people_move_as_published(name, stay, expected, real_data):
    for method in (Method.PAPER, Method.BEST):
        _, moves = migrations(
            real_data / f"traces/chi/{name}.csv", method=method, min_stay_days=stay
        )
        assert [move[1:4] for move in moves] == expected


def test_segments_equal_those_of_the_authors_code(real_data):
    _, moves = migrations(real_data / "traces/segments.csv.gz", method=Method.PAPER)
    reference = (real_data / "traces/segments_reference.csv").read_text().split()[1:]
    assert sorted(",".join(map(str, move)) for move in moves) == sorted(reference)


def by_the_rules(seen, rules):
    """The five rules of the manual, day by day."""
    found = []
    for region in {region for _, region in seen}:
        days = sorted(day for day, where in seen if where == region)
        cuts = [0, *(n for n in range(1, len(days)) if days[n] - days[n - 1] > rules.max_gap_days)]
        for run in (days[a:b] for a, b in pairwise([*cuts, len(days)])):
            span = run[-1] - run[0] + 1
            if span >= rules.min_segment_days and len(run) / span >= rules.min_share:
                found.append((region, run[0], run[-1]))
    covered = {(day, region) for region, first, last in found for day in range(first, last + 1)}
    gaps = set()
    for (region, _, last), (other, first, _) in pairwise(sorted(found)):
        if region == other and not any(last < day < first for day, _ in covered):
            gaps |= {(day, region) for day in range(last, first)}
    owners = Counter(day for day, _ in covered | gaps)
    alone = sorted((day, region) for day, region in covered | gaps if owners[day] == 1)
    stretches = [
        [each for _, each in run]
        for _, run in groupby(enumerate(alone), lambda x: (x[1][0] - x[0], x[1][1]))
    ]
    for home, away in pairwise(s for s in stretches if len(s) >= rules.min_stay_days):
        (end, origin), (start, destination) = home[-1], away[0]
        if origin != destination and start - end <= rules.max_days_between:
            wrong = {
                day: sum((d, destination) in seen for d in range(end, day))
                + sum((d, origin) in seen for d in range(day + 1, start + 1))
                for day in range(start, end - 1, -1)
            }
            yield origin, destination, min(wrong, key=wrong.get), start - end - 1


@given(st.integers(0, 10**6))
def test_segments_follow_the_rules_on_any_sightings(seed):
    rng = np.random.default_rng(seed)
    rules = MoveRules(min_stay_days=6, max_gap_days=2, min_segment_days=3, max_days_between=9)
    people = [
        {
            (day, int(region))
            for region, start in zip(rng.integers(3, size=9), rng.integers(90, size=9), strict=True)
            for day in range(start, start + rng.integers(1, 20))
            if rng.random() < 0.8
        }
        or {(0, 0)}
        for _ in range(20)
    ]
    rows = np.array([(n, *each, 1) for n, seen in enumerate(people) for each in sorted(seen)]).T
    expected = [(n, *move) for n, seen in enumerate(people) for move in by_the_rules(seen, rules)]
    assert list(zip(*find_segments(Visits(*rows), rules)[1], strict=True)) == expected


@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 5)), min_size=1, max_size=7))
def test_no_sequence_of_homes_beats_the_viterbi_path(seen):
    region, weight = np.array(seen).T
    day, penalty = np.arange(len(seen)), 2.5

    def score(homes):
        return weight[np.array(homes) == region].sum() - penalty * np.count_nonzero(np.diff(homes))

    path = best_path(Stays(0 * day, region, day, day), weight, np.array([penalty]))
    homes = path.region[np.maximum(np.searchsorted(path.first, day, "right") - 1, 0)]
    assert score(homes) == max(map(score, product(range(3), repeat=len(seen))))


@given(st.lists(st.tuples(*[st.integers(-(2**31), 2**31 - 1) | st.integers(-3, 3)] * 3)))
def test_rows_sort_alike_whether_or_not_they_can_be_packed(rows):
    columns = np.array(rows, np.int32).reshape(-1, 3).T
    assert list(zip(*sort_rows(*columns), strict=True)) == sorted(rows)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (life(("A", 120), ("B", 120), ("A", 120)), [("AB", 120), ("BA", 240)]),
        (life(("A", 100), ("B", 100), ("C", 100)), [("AB", 100), ("BC", 200)]),
        (life(("A", 150), ("B", 150), every=10), [("AB", 146)]),
        (life(("A", 150), ("B", 70), ("A", 140)), []),
        (life(("A", 60), ("T", 20), ("A", 60), ("B", 120)), [("AB", 140)]),
        (life(("A", 120), ("T", 20), ("B", 120)), [("AB", 130)]),
        (life(("A", 100), ("-", 60), ("B", 100)), [("AB", 130)]),
        (life(("AAB", 180), ("ABB", 180)), []),
        (life(("ABA", 150), ("C", 150)), [("AC", 150)]),
        (life(("A", 200), ("B", 89)), []),
        (life(("A", 1)), []),
    ],
    ids="return onward rare trip broken transit silence border border-mover short once".split(),
)
def test_the_default_tells_moves_from_trips_and_borders(rows, expected, write):
    assert moves_in(write, rows) == expected


def test_short_stays_are_moves_if_asked(write):
    rows = life(("A", 50), ("B", 20), ("A", 50))
    assert moves_in(write, rows, min_stay_days=14) == [("AB", 50), ("BA", 70)]


def test_the_default_beats_the_paper_on_simulated_lives(tmp_path):
    truth = Lives(450, seed=21).write(tmp_path / "lives.csv")
    best, paper = (
        f1_of(migrations(tmp_path / "lives.csv", method=method)[1], truth)
        for method in (Method.BEST, Method.PAPER)
    )
    assert best > 0.94 > paper


@pytest.mark.parametrize(
    ("method", "home"),
    [
        (Method.MOST_ACTIVITY, "burst"),
        (Method.MOST_DAYS, "daily"),
        (Method.MOST_NIGHTS, "night"),
        (Method.MOST_NEARBY, "pair"),
        (Method.MOST_NIGHTS_NEARBY, "pair"),
        (Method.HIERARCHICAL, "hourly"),
    ],
)
def test_each_frequency_method_has_its_own_idea_of_home(method, home, write):
    places = {"burst": 1, "daily": 2, "night": 3, "pair": 4, "pair2": 4.005, "hourly": 5, "new": 6}
    sheet = "".join(f"{cell},{lon},10,{cell}\n" for cell, lon in places.items())
    month = [("burst", 1, 12, minute) for minute in range(50)]
    month += [("daily", day, 13, 0) for day in range(1, 26)]
    month += [("night", 2, 23, minute) for minute in range(40)]
    month += [(cell, 3, 22, minute) for cell in ("pair", "pair2") for minute in range(30)]
    month += [("hourly", day, hour, 0) for day in range(4, 20) for hour in (14, 15)]
    rows = [f"a,2021-0{m}-{d:02} {h}:{n:02}:00,{c}" for m in (1, 2, 3) for c, d, h, n in month]
    rows += [f"a,2021-0{m}-10 20:00:00,new" for m in (4, 5, 6)]
    towers = write("cell,lon,lat,region\n" + sheet, "towers.csv")
    _, moves = migrations(write("msisdn,time,cell\n" + "\n".join(rows)), towers, method=method)
    assert moves == [("a", home, "new", date(2021, 4, 1), None)]


def test_flows_count_each_person_once_a_month_and_advise_a_longer_period(write, log):
    twice = life(("A", 10), ("B", 7), ("A", 7), ("B", 20), person="{}")
    crowd = "".join(twice.replace("{}", f"p{n}") for n in range(24))
    flows, _ = migrations(write("person,date,region\n" + crowd), min_stay_days=7)
    assert list(zip(flows.origin, flows.people, strict=True)) == [("A", 20), ("B", 20)]
    spread = "".join(life(("A", 95 + 5 * n), ("B", 95), person=n) for n in range(17))
    flows, _ = migrations(write("person,date,region\n" + spread), log=log)
    assert set(flows.status) == {"suppressed"}
    assert any("Most could be shown with PERIOD=quarter" in line for line in log)


def test_the_advice_names_larger_regions_where_no_period_helps(write, log):
    rows = "".join(
        life(("A", 95), ("B", 95), person=n).replace(",A", f",HT01{n:02}").replace(",B", ",HT0201")
        for n in range(17)
    )
    migrations(write("person,date,region\n" + rows), log=log)
    assert any("the larger REGIONS whose codes are like HT01" in line for line in log)


def test_tuning_finds_the_share_that_rare_callers_need_and_scores_it_held_out(tmp_path):
    truth = Lives(180, seed=22, rates=(0.3, 0.5)).write(tmp_path / "lives.csv")
    (tmp_path / "labels.csv").write_text(labels_csv(truth, 180))
    with own_session() as session:
        inputs, settings = Inputs(tmp_path / "lives.csv"), TuningSettings(method=Method.PAPER)
        tuned = tune_migrations(session, inputs, tmp_path / "labels.csv", settings)
    assert tuned.untuned_f1 < 0.1 < 0.7 < tuned.f1
    assert "MIN_SHARE=0.6" not in tuned.best


def test_tuning_refuses_labels_of_other_people(write):
    labels = write("person,date\n" + "".join(f"x{n},2021-05-01\n" for n in range(20)), "labels.csv")
    calls = write("person,date,region\n" + life(("A", 9)))
    with own_session() as session, pytest.raises(CrossingsError, match="fewer than 10 moves"):
        tune_migrations(session, Inputs(calls), labels, TuningSettings())


def test_people_are_written_only_on_request_and_the_chart_keeps_its_id_to_itself(
    run, write, tmp_path
):
    calls = write("person,date,region\n" + life(("A", 99), ("B", 99), person="50931234567"))
    outputs = {"OUTPUT": tmp_path / "out/flows.gpkg", "CHART": tmp_path / "out/chart.svg"}
    run("migrations", INPUT=calls, PERSON="50931234567", **outputs)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["chart.svg", "flows.gpkg"]
    assert not any(b"50931234567" in path.read_bytes() for path in outputs.values())
    assert "RESTRICTED" in outputs["CHART"].read_text("utf-8")
    assert "2021-04-10" in outputs["CHART"].read_text("utf-8")
    done = run("migrations", INPUT=calls, OUTPUT=tmp_path / "a.csv", PEOPLE=tmp_path / "b.csv")
    assert pd.read_csv(done["PEOPLE"]).person[0] in outputs["CHART"].read_text("utf-8")
