"""Exports of each platform. The records here are invented; real ones are read where present."""

import json

import pandas as pd
import pytest
from helpers import imported
from hypothesis import given
from hypothesis import strategies as st

from crossings.core.errors import CrossingsError
from crossings.core.readers import documents, json_values

WHEN = "2015-09-13T15:40:00.000Z"
BOX = [[[13.0, 52.0], [13.0, 53.0], [14.0, 53.0], [14.0, 52.0]]]

V1 = {
    "id": 1440716895355764743,
    "id_str": "1440716895355764743",
    "created_at": "Sun Sep 13 15:40:00 +0000 2015",
    "text": "RT @bob: cut…",
    "lang": "de",
    "source": '<a href="x">Phone</a>',
    "user": {
        "id_str": "7",
        "screen_name": "ann",
        "location": "Wien",
        "lang": "en",
        "followers_count": 5,
        "friends_count": 6,
    },
    "entities": {"user_mentions": [{"id_str": "8"}]},
    "place": {"full_name": "Berlin", "bounding_box": {"coordinates": BOX}},
    "retweeted_status": {
        "id_str": "99",
        "user": {"id_str": "8", "screen_name": "bob"},
        "text": "cut…",
        "extended_tweet": {"full_text": "whole &amp; sound"},
    },
}
V2 = {
    "id": "1440716895355764743",
    "author_id": "7",
    "created_at": WHEN,
    "text": "RT @bob: cut…",
    "lang": "de",
    "source": "Phone",
    "geo": {"place_id": "b"},
    "entities": {"mentions": [{"username": "bob", "id": "8"}]},
    "referenced_tweets": [{"type": "retweeted", "id": "99"}],
}
AUTHOR = {
    "id": "7",
    "username": "ann",
    "location": "Wien",
    "public_metrics": {"followers_count": 5, "following_count": 6},
}
PLACE = {"id": "b", "full_name": "Berlin", "geo": {"bbox": [13.0, 52.0, 14.0, 53.0]}}
ORIGINAL = {"id": "99", "author_id": "8", "text": "whole &amp; sound"}
INCLUDES = {
    "users": [{"id": "8", "username": "bob"}, AUTHOR],
    "places": [PLACE],
    "tweets": [ORIGINAL],
}
TWEETS = {
    "v1": V1,
    "v1 search": {"statuses": [V1]},
    "v2 page": {"data": [V2], "includes": INCLUDES},
    "v2 stream": {"data": V2, "includes": INCLUDES},
    "v2 flattened": V2
    | {"author": AUTHOR, "geo": PLACE, "referenced_tweets": [{"type": "retweeted", **ORIGINAL}]},
    "GNIP": {
        "id": "tag:search.twitter.com,2005:1440716895355764743",
        "verb": "share",
        "postedTime": WHEN,
        "body": "RT @bob: cut…",
        "twitter_lang": "de",
        "generator": {"displayName": "Phone"},
        "actor": {
            "id": "id:twitter.com:7",
            "location": {"displayName": "Wien"},
            "followersCount": 5,
            "friendsCount": 6,
        },
        "twitter_entities": {"user_mentions": [{"id_str": "8"}]},
        "location": {"displayName": "Berlin", "geo": {"coordinates": BOX}},
        "object": {
            "id": "tag:search.twitter.com,2005:99",
            "actor": {"id": "id:twitter.com:8", "preferredUsername": "bob"},
            "long_object": {"body": "whole &amp; sound"},
        },
    },
}


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def picked(frame, expected, row=0):
    return {name: frame[name][row] for name in expected}


@pytest.mark.parametrize("document", TWEETS.values(), ids=TWEETS)
@pytest.mark.parametrize("indent", [None, 2])
def test_every_twitter_format_gives_the_same_post(document, indent, write):
    frame = imported(write(json.dumps(document, indent=indent) + "\n", "a.json"))
    expected = {
        "post_id": "1440716895355764743",
        "person": "7",
        "time": pd.Timestamp(WHEN),
        "lon": 13.5,
        "lat": 52.5,
        "precision_km": pytest.approx(65, abs=1),
        "text": "RT @bob: whole & sound",
        "lang": "de",
        "client": "Phone",
        "mentions": "8",
        "repost_of": "99",
        "repost_of_person": "8",
        "profile_place": "Wien",
        "followers": 5,
        "following": 6,
    }
    assert picked(frame, expected) == expected


def test_coordinates_outrank_the_box_and_a_box_may_cross_the_date_line(write):
    exact = V1 | {"id_str": "1", "geo": {"coordinates": [52.1, 13.1]}}
    fiji = V1 | {
        "place": {"bounding_box": {"coordinates": [[[177, -19], [177, -16], [-179, -16]]]}}
    }
    frame = imported(write(lines(exact, fiji), "a.jsonl"))
    assert (list(frame.lon), frame.precision_km[0]) == ([13.1, 179], 0)


@pytest.mark.parametrize("name", ["v1", "v2 stream"])
def test_a_stream_loses_only_its_error_lines_and_broken_lines(name, write):
    good = lines(TWEETS[name])
    halved = good.replace("1440716895355764743", "2").replace("sound", r"sound \ud83d")
    text = lines({"errors": [{"title": "disconnect"}]}) + good + good[:90] + "\n\n" + halved
    frame = imported(write(text, "a.jsonl"))
    assert list(frame.post_id) == ["1440716895355764743", "2"]
    assert frame.attrs["rejected"] == {"NOT_A_POST": 1, "BROKEN_JSON": 1}


@given(st.lists(st.sampled_from(["plain", "retweet", "broken"]), max_size=40))
def test_no_value_strays_into_a_neighbouring_row(write, kinds):
    def line(number, kind):
        tweet = TWEETS["v2 flattened"] | {"id": str(number), "referenced_tweets": None}
        if kind == "retweet":
            tweet["referenced_tweets"] = [{"type": "retweeted", "id": f"of {number}"}]
        return lines(tweet) if kind != "broken" else "{cut\n"

    kinds = ["plain"] * 3 + kinds
    frame = imported(write("".join(map(line, range(len(kinds)), kinds)), "a.jsonl"))
    expected = {
        str(n): f"of {n}" if k == "retweet" else "" for n, k in enumerate(kinds) if k != "broken"
    }
    assert dict(zip(frame.post_id, frame.repost_of.fillna(""), strict=True)) == expected


@pytest.mark.parametrize("places", [None, [], [None], "odd", [{"name": "no id"}]])
def test_a_page_whose_includes_are_incomplete_still_reads(places, write):
    page = {"data": [V2], "includes": INCLUDES | {"places": places, "tweets": []}}
    whole = {"data": [V2 | {"id": "2"}], "includes": INCLUDES | {"places": [{}, PLACE]}}
    frame = imported(write(lines(page, whole), "a.jsonl"))
    assert (list(frame.place.fillna("")), list(frame.followers)) == (["", "Berlin"], [5, 5])


def test_mastodon_html_becomes_text_and_a_boost_names_its_source(write):
    toot = {
        "id": "1",
        "created_at": WHEN,
        "account": {"id": "7", "acct": "ann"},
        "content": "<p>l&#39;eau &amp;lt; <a>#<span>crue</span></a></p>"
        "<p>d&eacute;j&#xe0; &no;</p>",
    }
    boost = {**toot, "id": "2", "content": "", "account": {"id": "8"}, "reblog": toot}
    frame = imported(write(json.dumps([toot, boost]), "a.json"))
    assert list(frame.text) == ["l'eau &lt; #crue\ndéjà &no;"] * 2
    assert (frame.repost_of[1], frame.repost_of_person[1]) == ("1", "7")


def test_a_bluesky_address_does_not_give_the_account_away(write):
    post = {
        "uri": "at://did:plc:ann/app.bsky.feed.post/3k",
        "author": {"did": "did:plc:ann"},
        "record": {"text": "hello", "createdAt": WHEN, "langs": ["fr"]},
    }
    repost = {"post": post, "reason": {"by": {"did": "did:plc:bob"}, "indexedAt": WHEN}}
    path = write(json.dumps({"feed": [{"post": post}, repost]}), "a.json")
    assert list(imported(path).person) == ["did:plc:ann", "did:plc:bob"]
    frame = imported(path, keep_ids=False)
    assert "did:plc" not in frame.to_csv()
    assert frame.repost_of[1] == frame.post_id[0] == f"at://{frame.person[0]}/app.bsky.feed.post/3k"


def test_the_jetstream_gives_its_posts_and_rejects_other_events(write):
    commit = {"rkey": "3k", "record": {"text": "hello", "createdAt": WHEN}}
    like = {"rkey": "3l", "record": {"createdAt": WHEN}}
    events = [{"did": "did:plc:ann", "commit": each} for each in (commit, like)]
    frame = imported(write(lines(*events), "a.jsonl"))
    assert (frame.post_id[0], frame.text[0]) == ("at://did:plc:ann/app.bsky.feed.post/3k", "hello")
    assert frame.attrs["rejected"] == {"NOT_A_POST": 1}


@pytest.mark.parametrize("large", [100, 10**6])
def test_a_whole_telegram_export_gives_its_messages(large, write, monkeypatch):
    monkeypatch.setattr(documents, "LARGE_CHARACTERS", large)
    message = {"type": "message", "date": "2015-09-13T17:40:00", "date_unixtime": "1442158800"}
    place = {"location_information": {"latitude": 41.1, "longitude": 22.5}}
    messages = [
        {
            **message,
            "id": 1,
            "from_id": "user7",
            "text": ["at ", {"type": "bold", "text": "the"}, " fence"],
        },
        {**message, "id": 2, "from_id": "user7", "text": "", **place},
        {**message, "id": 3, "type": "service", "text": ""},
    ]
    frame = imported(
        write(json.dumps({"chats": {"list": [{"messages": messages}]}}, indent=1), "a.json")
    )
    assert (frame.text[0], frame.time[0], frame.lon[1]) == (
        "at the fence",
        pd.Timestamp(WHEN),
        22.5,
    )
    assert frame.attrs["rejected"] == {"NOT_A_POST": 1}


def test_tumblr_reads_legacy_posts_and_blocks(write):
    post = {"blog_name": "ann", "timestamp": 1442158800}
    posts = [
        {**post, "id": 1, "title": "March", "body": "<p>it&rsquo;s on</p>", "tags": ["a", "b"]},
        {**post, "id": 2, "content": [{"type": "image"}, {"type": "text", "text": "mine"}]}
        | {"trail": [{"content": [{"text": "theirs"}]}], "reblogged_from_name": "bob"},
    ]
    frame = imported(write(json.dumps({"response": {"posts": posts}}), "a.json"))
    assert list(frame.text) == ["March\nit’s on\n#a #b", "theirs\nmine"]
    assert (frame.time[0], frame.repost_of_person[1]) == (pd.Timestamp(WHEN), "bob")


def test_the_harvard_archive_gives_its_spatial_error_as_the_precision(write):
    header = (
        "message_id tweet_date tweet_text tweet_lang source place user_id user_name user_location "
    )
    header += "followers friends latitude longitude GPS spatialerror"
    row = "1|2015-09-13 15:40:00|hi|de|<a>Phone</a>|Berlin|7|Ann|Wien|5|6|52.5|13.5|False|18000"
    frame = imported(write(header.replace(" ", "\t") + "\n" + row.replace("|", "\t"), "a.csv"))
    expected = {"person": "7", "precision_km": 18, "client": "Phone", "following": 6, "lang": "de"}
    assert picked(frame, expected) == expected


def test_positions_that_appear_only_late_in_a_json_file_are_found(write):
    early = [{"id": n, "text": "a"} for n in range(1_000)]
    frame = imported(write(lines(*early, {"id": "x", "text": "b", "lat": 1, "lon": 2}), "a.jsonl"))
    assert frame.lon.iloc[-1] == 2


def test_an_array_is_read_across_chunks(write, monkeypatch):
    monkeypatch.setattr(json_values, "CHUNK_CHARACTERS", 37)
    records = [{"id": n, "text": f'é "{n}" ]', "ok": True} for n in range(50)]
    frame = imported(write(json.dumps(records, indent=1), "a.json"))
    assert list(frame.text) == [record["text"] for record in records]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[{"text": "a"},\n{"text": oops}]', "not valid JSON at line 2"),
        ('[{"text": "a"},', "never closed"),
        ('{"a":' * 100_000 + "1" + "}" * 100_000, "nested"),
        ("[]", "empty"),
        ("[1, 2]", "no text column"),
    ],
    ids=range(5),
)
def test_unusable_json_gets_a_message(text, cause, write):
    with pytest.raises(CrossingsError, match=cause):
        imported(write(text, "a.json"))


@pytest.mark.parametrize(
    ("name", "used", "placed", "reposts"),
    [
        ("bluesky-bluesky-posts.json", 120, 0, 2),
        ("gnip-activity_streams_examples.json", 25, 15, 3),
        ("mastodon-timeline_public_default.json", 20, 0, 0),
        ("telegram-DM_2A_7M.json", 4, 0, 0),
        ("twarc_csv-brexit.csv", 100, 0, 67),
        ("twarc_csv-geo_tweets.csv", 2, 2, 0),
        ("twitter_v1-normalization-payload-stream.json", 1, 0, 1),
        ("twitter_v1-original_format_examples.json", 25, 15, 3),
        ("twitter_v2-brexit.jsonl", 100, 0, 67),
        ("twitter_v2-flat.jsonl", 100, 0, 47),
        ("twitter_v2-geo_tweets.jsonl", 2, 2, 0),
    ],
)
def test_real_exports(name, used, placed, reposts, real_data):
    frame = imported(real_data / "posts" / "exports" / name)
    assert len(frame.dropna(subset=["post_id", "person", "time", "text"])) == used
    assert (frame.precision_km.count(), frame.repost_of.count()) == (placed, reposts)
