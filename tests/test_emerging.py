import numpy as np
import pytest
from helpers import analyse
from hypothesis import given
from hypothesis import strategies as st

from crossings.benchmarks.scene import CROSSING, MONDAY, Scene, near
from crossings.core.errors import CrossingsError
from crossings.core.feedback import Feedback
from crossings.core.hotspots.emerging import emerging_hotspots
from crossings.core.hotspots.patterns import PATTERNS, mann_kendall
from crossings.core.settings.hotspots import HotspotSettings

# One character a week: a digit is hot with that z, "-" is cold, "." is neither, " " has no posts.
COURSES = {
    "new": ".....  ....5",
    "consecutive": ".........555",
    "intensifying": "334455667788",
    "persistent": "5555.5555555",
    "diminishing": "887766554433",
    "sporadic": "5..5... 5..5",
    "oscillating": "5..-...5...5",
    "historical": "55555555555 ",
}


def table(courses):
    rows = ["start,col,row,gi_z,gi_bin"]
    for col, (course, sign) in enumerate(courses):
        for week, mark in enumerate(course):
            z = sign * int({"-": -4, ".": 0, " ": 0}.get(mark, mark))
            start = (MONDAY + np.timedelta64(7 * week, "D")).date()
            rows += [f"{start},{col},0,{z},{np.sign(z) * 3}"] * (mark != " ")
    return "\n".join(rows)


def emerging(path, **settings):
    return analyse(emerging_hotspots, path, None, HotspotSettings(**settings))


def test_all_17_classes(write):
    courses = [
        ("..5....-....", 1),
        *((course, sign) for sign in (1, -1) for course in COURSES.values()),
    ]
    frame = emerging(write(table(courses)))
    assert list(frame.pattern) == list(PATTERNS)
    assert len(set(PATTERNS)) == 17
    assert frame.trend_z[3] > 3 > -3 > frame.trend_z[5]


def test_posts_can_be_given_directly(tmp_path):
    path = Scene().usual().add(40, 1, CROSSING, week=3).save(tmp_path)
    frame = emerging(path, cell_size_km=25)
    assert set(frame.pattern) == {"no pattern", "new hot spot"}
    assert (
        len(near(frame.query("pattern != 'no pattern'"), CROSSING))
        == (frame.pattern != "no pattern").sum()
    )


def test_too_few_periods_and_mixed_runs_are_refused(write):
    with pytest.raises(CrossingsError, match="2 periods"):
        emerging(write(table([("55", 1)])))
    with pytest.raises(CrossingsError, match="several rows"):
        emerging(write(table([("555", 1)]) + "\n2015-09-07,0,0,1,0"))


@given(st.lists(st.lists(st.sampled_from([0, 0, 1.5, -2, 3]), min_size=9, max_size=9), min_size=1))
def test_the_trend_equals_the_textbook_mann_kendall(series):
    def textbook(values):
        score = sum(np.sign(b - a) for i, a in enumerate(values) for b in values[i + 1 :])
        ties = np.unique(values, return_counts=True)[1]
        variance = (9 * 8 * 23 - (ties * (ties - 1) * (2 * ties + 5)).sum()) / 18
        return (score - np.sign(score)) / np.sqrt(variance) if score else 0

    cell, step = np.divmod(np.arange(9 * len(series)), 9)
    trend = mann_kendall(cell, step, np.ravel(series).astype(float), 9, Feedback())
    assert trend == pytest.approx([textbook(values) for values in series])
