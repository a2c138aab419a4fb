"""No shared output may depend on the size of a group of 15 or fewer.

If it does not, no sum or difference of totals, regions or days can give that size back.
"""

from dataclasses import replace
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from helpers import analyse, frame_of, migrations, own_session
from hypothesis import given, settings
from hypothesis import strategies as st

from crossings.core.charts.chord import chord_svg
from crossings.core.displacement.finding import find_displacement
from crossings.core.flows.chord import chord_of
from crossings.core.gate import gate, pooled, total
from crossings.core.hotspots.finding import find_hotspots
from crossings.core.readers.calls.reader import Inputs
from crossings.core.settings.flows import ChordSettings
from crossings.core.settings.hotspots import HotspotSettings, Method
from crossings.core.settings.traces import DisplacementSettings, ImportCallSettings
from crossings.core.traces.importing import import_calls

FIRST = date(2024, 1, 1)
small, large = st.integers(1, 15), st.integers(16, 60)
# Each group's size in two worlds, which differ only where it is small
worlds = st.lists(st.tuples(small, small) | large.map(lambda n: (n, n)), min_size=2, max_size=5)
few = settings(max_examples=8)


def movers(sizes, days_before, days_after, stayers=0):
    """Group n leaves H for its own region n days after the others began to."""
    rows = []
    for group, size in enumerate([*sizes, stayers]):
        for day in range(days_before + days_after):
            region = f"R{group}" if day >= days_before + group and group < len(sizes) else "H"
            rows += [f"g{group}p{n},{FIRST + timedelta(day)},{region}" for n in range(size)]
    return "person,date,region\n" + "\n".join(rows)


def is_safe(counts):
    shown = pd.Series(np.ravel(counts)).dropna()
    return ((shown % 10 == 0) & ((shown == 0) | (shown >= 20))).all()


@given(st.lists(st.integers(0, 10_000), min_size=1))
def test_small_counts_are_hidden_zeros_kept_and_the_rest_rounded(counts):
    counts, published = np.array(counts), gate(counts)
    assert (np.isnan(published) == ((counts > 0) & (counts <= 15))).all()
    assert np.nanmax(np.r_[0, abs(published - counts)]) <= 5
    assert is_safe(published)
    assert total(published) == np.nansum(published)


@given(st.integers(16, 10_000), small)
def test_many_records_of_few_people_are_hidden(records, people):
    assert np.isnan(gate(records, people))


@given(large, large)
def test_the_difference_of_two_published_counts_fits_several_small_groups(one, other):
    sizes = np.arange(16, 80)
    fitting = [sizes[gate(sizes) == gate(count)] for count in (one, other)]
    assert len(np.unique(np.subtract.outer(*fitting))) > 15


@settings(max_examples=300)
@given(st.lists(small, max_size=8), st.lists(large, max_size=3), small)
def test_the_pool_of_small_groups_leaves_each_of_them_any_size(hidden, shown, guess):
    counts = [*hidden, *shown]
    if together := pooled(counts, gate(counts)):
        others = np.arange(len(hidden) - 1, 15 * (len(hidden) - 1) + 1)  # what they can add up to
        assert together in gate(guess + others)
    assert pooled([8] * 9, gate([8] * 9)) == 70


@few
@given(worlds)
def test_flows_their_log_and_their_chart_do_not_depend_on_a_small_group(write, sizes):
    shared = []
    for world in zip(*sizes, strict=True):
        log = []
        flows, _ = migrations(write(movers(world, 29, 14)), log=log, min_stay_days=7)
        assert is_safe(flows.people)
        flows.to_csv(path := write("", "flows.csv"), index=False)
        with own_session() as session:
            chart = chord_svg(chord_of(session, path, None, ChordSettings())[0], "sans")
        shared.append((flows.to_csv(), chart, [line for line in log if "add up" in line]))
    assert shared[0] == shared[1]
    assert shared[0][0].count("suppressed") == sum(size <= 15 for size, _ in sizes)


@few
@given(worlds)
def test_displacement_and_its_totals_do_not_depend_on_a_small_group(write, sizes):
    shared = []
    for world in zip(*sizes, strict=True):
        path = write(movers(world, 14, 9, stayers=400 - sum(world)))
        event = DisplacementSettings(
            event_date=FIRST + timedelta(14), affected="H", affected_population=999
        )
        with own_session() as session:
            found = find_displacement(session, Inputs(path), None, event)
            table, flows = (frame_of(session, each) for each in (found.by_region, found.flows()))
        assert is_safe(table[["displaced", "newly_displaced", "returned"]])
        assert found.totals["displaced"] == sum(gate(size) for size in world if size > 15)
        about = replace(found.by_region.about, unshown=0)  # the pool has a test of its own
        shared.append((table.to_csv(), flows.to_csv(), found.totals | {"scattered": 0}, about))
    assert shared[0] == shared[1]


@few
@given(small, st.integers(1, 40))
def test_the_quality_report_hides_the_days_and_towers_of_a_few(write, people, calls):
    rows = [f"p{n},2024-01-01 10:00:00,1" for n in range(100)]
    rows += [
        f"p{n},2024-01-0{day} 10:{m:02}:00,{cell}"
        for n in range(people)
        for m in range(calls)
        for day, cell in ((2, 1), (2, 1), (3, 1), (3, 9))
    ]
    inputs = Inputs(
        write("msisdn,time,cell\n" + "\n".join(rows)), write("cell,region\n1,A\n", "towers.csv")
    )
    with own_session() as session:
        _, quality = import_calls(session, inputs, ImportCallSettings())
        days, towers = frame_of(session, quality.daily()), frame_of(session, quality.towers())
    assert list(days.status) == ["published", "suppressed", "suppressed"]
    assert not days[1:].drop(columns=["date", "status", "fault"]).fillna(0).to_numpy().any()
    assert (list(towers.cell), towers.records.isna().all()) == (["9"], True)


@pytest.mark.parametrize("method", Method)
@few
@given(sizes=worlds)
def test_hot_spots_of_calls_and_their_scores_do_not_depend_on_a_small_group(write, method, sizes):
    shared = []
    for world in zip(*sizes, strict=True):
        rows = [
            f"{group}-{n},2024-01-0{day},{10 + group / 10},10"
            for group, size in enumerate([*world, 200])
            for n in range(size)
            for day in (1, 2)
        ]
        path = write("msisdn,date,lon,lat\n" + "\n".join(rows))
        spots = analyse(find_hotspots, path, None, HotspotSettings(cell_size_km=10, method=method))
        assert is_safe(spots[["posts", "matches", "value"]])
        assert spots.value.max() == 200
        shared.append(spots.to_csv())
    assert shared[0] == shared[1]


def test_a_phone_number_in_the_wrong_column_is_not_repeated(write, log):
    rows = [f"{n},2024-01-01 10:00:00,1" for n in range(20)] + ["1,2024-01-01 10:00:00,50931234567"]
    calls = write(
        "msisdn,time,cell\n" + "\n".join([*rows, "1,50931234567,1"]), "20240101_50931234567.csv"
    )
    with own_session(log) as session:
        inputs = Inputs(calls, write("cell,region\n1,A\n", "towers.csv"))
        _, quality = import_calls(session, inputs, ImportCallSettings())
        assert "31234567" not in frame_of(session, quality.towers()).to_csv() + str(log[2:])
    assert quality.account.rows_rejected == 2
    assert quality.about.sources == ("20240101_###########.csv",)
