"""The default is right where Gi* on counts is wrong."""

from datetime import date, datetime

import numpy as np
import pytest
from helpers import hotspots
from pandas.testing import assert_frame_equal

from crossings.benchmarks.scene import CITY, CROSSING, Scene, near
from crossings.core.errors import CrossingsError
from crossings.core.settings.declare import Bounds
from crossings.core.settings.hotspots import Baseline, Method
from crossings.core.settings.posts import Topic


def hot(frame):
    return frame[frame.gi_bin > 0]


def is_only_at(frame, place, start):
    spots = hot(frame)
    return len(near(spots, place)) == len(spots) > 0 and set(spots.start.astype(str)) == {start}


def test_a_small_crossing_with_a_burst_is_hot_and_a_big_city_is_not(tmp_path):
    path = Scene().usual().add(15, 0.9, CROSSING, week=2).save(tmp_path)
    assert is_only_at(hotspots(path), CROSSING, "2015-09-21")
    assert near(hot(hotspots(path, method=Method.PAPER)), CITY).start.nunique() == 4


def test_a_burst_next_to_a_city_is_found_without_marking_the_city(tmp_path):
    beside = (CITY[0] + 0.4, CITY[1])
    scene = Scene(weeks=1).add(3_000, 0.03).add(4_000, 0.03, CITY, 0).add(150, 1, beside, 0)
    frame = hotspots(scene.save(tmp_path))
    assert frame.gi_bin[frame.matches.idxmax()] == 3
    assert frame.gi_bin[frame.posts.idxmax()] == 0


def test_a_huge_burst_does_not_make_ordinary_places_cold(tmp_path):
    frame = hotspots(Scene(weeks=1).usual().add(5_000, 1, CROSSING).save(tmp_path))
    assert is_only_at(frame, CROSSING, "2015-09-07")
    assert frame.gi_bin.min() == 0


def test_a_city_that_is_silent_on_the_topic_is_cold(tmp_path):
    frame = hotspots(Scene(weeks=1).add(9_000, 0.1).add(1_500, 0, CITY, 0).save(tmp_path))
    assert frame.gi_bin[frame.posts.idxmax()] == -3


NOISE = {
    "one account": {"user": "loud"},
    "one account on the move": {"user": "loud", "spread": 0.3},
    "one post repeated": {
        "id": "x",
        "user": "u",
        "text": "refugees",
        "time": "2015-09-08",
        "spread": 0,
    },
    "reposts": {"text": "RT @a: refugees"},
    "copies": {
        "text": [f"@u{n} Refugees need your help here https://t.example/{n}" for n in range(400)]
    },
    "country-level positions": {"precision_km": 300, "spread": 0},
}


@pytest.mark.parametrize("noise", NOISE.values(), ids=NOISE)
@pytest.mark.parametrize("share", [0.03, 1])
def test_noise_cannot_make_a_hot_spot(noise, share, tmp_path):
    scene = Scene().add(6_000, share).add(400, 1, CROSSING, week=0, **noise)
    assert hot(hotspots(scene.save(tmp_path))).empty


def test_fixed_answers_on_a_form_are_not_copies(tmp_path):
    answer = "Category: refugees need shelter"
    scene = Scene().add(9_000, 0).add(300, 1, text=answer).add(30, 1, CROSSING, week=1, text=answer)
    scene.add(100, 1, text="Category: refugees need water").add(200, 1, CITY, user="loud")
    assert is_only_at(hotspots(scene.save(tmp_path)), CROSSING, "2015-09-14")


def test_callers_whom_an_operator_logs_alike_are_not_copies(tmp_path):
    scene = Scene().usual().add(40, 1, CROSSING, week=1, text="Refugees arriving, need water")
    scene.frame.rename(columns={"user": "phone"}).to_csv(tmp_path / "calls.csv", index=False)
    assert is_only_at(hotspots(tmp_path / "calls.csv"), CROSSING, "2015-09-14")


def test_one_post_beside_a_burst_does_not_widen_it(tmp_path):
    beside = (CROSSING[0] + 0.3, CROSSING[1])
    scene = Scene(weeks=1).add(4_000, 0.03, CITY).add(40, 1, CROSSING, 0).add(1, 1, beside, 0)
    assert list(hot(hotspots(scene.save(tmp_path))).posts) == [40]


def test_a_thin_cluster_is_found_through_its_neighbourhoods(tmp_path):
    scene = Scene(weeks=1).usual().add(30, 1, box=(22, 41, 23, 41.8))
    frame = hot(hotspots(scene.save(tmp_path)))
    assert len(near(frame, (22.5, 41.4), km=90)) == len(frame) >= 6


def test_a_rise_all_over_the_area_is_reported(tmp_path, log):
    scene = Scene().add(4_000, 0.03).add(1_000, 1, week=2)
    assert hot(hotspots(scene.save(tmp_path), log)).empty
    assert any("rose sharply" in line and "2015-09-21" in line for line in log)


def test_one_mistyped_year_does_not_become_the_latest_period(tmp_path):
    scene = Scene().add(500, 0.1).add(1, 1, time=datetime(2051, 9, 8))
    frame = hotspots(scene.save(tmp_path))
    assert (frame.start.max(), frame.attrs["rejected"]) == (date(2015, 9, 28), {"STRAY_TIME": 1})


def test_posts_with_no_cluster_mark_next_to_nothing(tmp_path):
    path = Scene(seed=5, weeks=10).add(400_000, 0.02, box=(8, 34, 32, 48)).save(tmp_path)
    paper, default = hotspots(path, method=Method.PAPER), hotspots(path)
    assert len(default) == len(paper) > 45_000
    assert (paper.gi_z > 1.96).sum() > 1_000
    assert np.count_nonzero(default.gi_bin) <= 2


def test_a_filtered_file_shows_the_burst_and_not_the_population(tmp_path, log):
    scene = Scene(weeks=8).add(2_000, 1).add(2_400, 1, CITY).add(30, 1, CROSSING, week=5)
    path = scene.save(tmp_path)
    assert is_only_at(hotspots(path, log), CROSSING, "2015-10-12")
    assert any("itself in the other periods" in line for line in log)
    assert len(near(hot(hotspots(path, baseline=Baseline.PLACES)), CITY)) >= 8


@pytest.mark.parametrize("weeks", [1, 8])
def test_a_filtered_file_in_which_nothing_changes_shows_where_posts_gather(weeks, tmp_path):
    frame = hotspots(
        Scene(weeks=weeks).add(500 * weeks, 1).add(80 * weeks, 1, CROSSING).save(tmp_path)
    )
    assert len(near(hot(frame), CROSSING)) == len(hot(frame)) >= weeks
    assert set(frame.baseline) == {"places"}


def test_the_order_of_the_rows_does_not_matter(tmp_path):
    scene = Scene().usual().add(40, 0.9, CROSSING, week=2)
    scene.frame.sample(frac=1, random_state=1).to_csv(tmp_path / "shuffled.csv", index=False)
    assert_frame_equal(hotspots(scene.save(tmp_path)), hotspots(tmp_path / "shuffled.csv"))


def test_days_and_an_area_narrow_the_posts(tmp_path):
    scene = Scene().add(2_000, 0.5)
    chosen = {
        "start_date": date(2015, 9, 9),
        "end_date": date(2015, 9, 20),
        "extent": Bounds(14, 39, 20, 45),
    }
    frame = hotspots(scene.save(tmp_path), **chosen)
    inside = scene.frame.query("'2015-09-09' <= time < '2015-09-21' and lon <= 20 and lat <= 45")
    assert (frame.posts.sum(), set(frame.start.astype(str))) == (
        len(inside),
        {"2015-09-09", "2015-09-16"},
    )


def test_posts_around_the_globe_and_a_single_post_both_give_a_map(tmp_path, write):
    scene = Scene(weeks=1).add(3_000, 0.05, box=(-180, -55, 180, 70)).add(30, 1, CROSSING)
    frame = hotspots(scene.save(tmp_path))
    assert (frame.attrs["crs"], is_only_at(frame, CROSSING, "2015-09-07")) == ("EPSG:8857", True)
    alone = hotspots(write("time,lon,lat\n2015-09-07,1,2\n"), cell_size_km=0, topic=Topic.ALL)
    assert (list(alone.posts), list(alone.gi_bin)) == ([1], [0])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("time,lon,lat,text\n2015-09-07,1,2,coffee\n", "None of the 1 post matches"),
        ("time,lon,text\n2015-09-07,1,refugees\n", "no latitude column that"),
        ("lat,lon,text\n1,2,refugees\n", "no time or date column"),
        ("time,lon,lat,text\n2015-09-07,,,refugees\n", "1 row with no position"),
    ],
)
def test_what_a_map_lacks_is_named(text, cause, write):
    with pytest.raises(CrossingsError, match=cause):
        hotspots(write(text))


@pytest.mark.parametrize("topic", [Topic.ALL, Topic.EARTHQUAKES])
def test_the_napa_earthquake_is_a_hot_spot_in_the_bay_area(topic, real_data):
    frame = hotspots(real_data / "posts" / "us_disasters.csv.gz", cell_size_km=0, topic=topic)
    week = hot(frame[frame.start == date(2014, 8, 18)])
    assert near(week, (-122.3, 37.9), km=30).gi_bin.max() == 3
    assert len(near(week, (-122.3, 37.9), km=150)) == len(week)
