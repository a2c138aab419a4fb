import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import imported, sightings

from crossings.core.errors import CrossingsError
from crossings.core.privacy import KEY_FILE, load_key

STORED = Path(__file__).parent / "stored"
POSTS = "id,user_id,username,phone_2,text\n1,7001,Ann,555,hello @BOB\n2,7002,bob,556,hi\n"


def test_accounts_become_pseudonyms_that_still_link_mentions(write):
    frame = imported(write(POSTS), keep_ids=False)
    assert all(re.fullmatch("p-[0-9a-f]{20}", person) for person in frame.person)
    assert frame.mentions[0] == frame.person[1] != frame.person[0]
    assert not re.search("7001|Ann|555", frame.drop(columns=["person", "mentions"]).to_csv())


def test_a_pseudonym_depends_on_the_key_and_is_never_hashed_twice(write, home):
    first = imported(write(POSTS), keep_ids=False).person[0]
    again = write(f"user,text\n{first},a\n7001.0,b\n", "again.csv")
    assert list(imported(again, keep_ids=False).person) == [first, first]
    (home / KEY_FILE).unlink()
    assert imported(write(POSTS), keep_ids=False).person[0] != first


def test_the_key_is_private_and_a_damaged_one_is_not_replaced(home):
    key = load_key(home)
    assert (load_key(home), (home / KEY_FILE).stat().st_mode & 0o777) == (key, 0o600)
    for damaged in ("{", json.dumps({"format": 2, "key": key})):
        (home / KEY_FILE).write_text(damaged)
        with pytest.raises(CrossingsError, match="damaged, or from a newer"):
            load_key(home)
        assert (home / KEY_FILE).read_text() == damaged


def test_a_key_and_a_table_stored_in_format_1_still_open_and_join(home):
    shutil.copy(STORED / "key-1.json", home / KEY_FILE)
    stored, fresh = (
        imported(STORED / n, keep_ids=False) for n in ("posts-1.csv", "posts-1-source.csv")
    )
    assert stored.equals(fresh)
    assert (stored.text[0], stored.utc_offset_min[0]) == ("=1+1 @bob", 180)


def test_sightings_stored_in_format_1_still_open_and_join(home):
    shutil.copy(STORED / "key-1.json", home / KEY_FILE)
    stored = sightings(STORED / "sightings-1.csv", keep_ids=False)
    assert stored.equals(sightings(STORED / "sightings-1-source.csv", keep_ids=False))
    assert list(stored.loc[0, ["region", "cell", "lon", "utc_offset_min"]]) == [
        "=A",
        "007",
        -72.3,
        -300,
    ]


def test_a_table_from_a_newer_release_is_refused(write):
    newer = (STORED / "posts-1.csv").read_text("utf-8").replace("posts-1", "posts-2")
    with pytest.raises(CrossingsError, match="newer Crossings"):
        imported(write(newer))
