"""Where each platform keeps the parts of a post.

A layout names cells by their dotted path, so it reads a JSON export and its flattened CSV alike.
"""

from __future__ import annotations

from collections.abc import Callable, Collection
from dataclasses import dataclass
from html.entities import name2codepoint
from pathlib import Path

from ..session import Session
from ..sql import literals
from .documents import JsonTable
from .scan import Cells

Roles = dict[str, str]


@dataclass(frozen=True)
class Platform:
    name: str
    signatures: tuple[str, ...]  # each is a set of columns, separated by spaces, that gives it away
    layout: Callable[[Cells], Roles]


def _twitter_v1(cell: Cells) -> Roles:
    def text(prefix: str) -> str:
        return cell(f"{prefix}extended_tweet.full_text", f"{prefix}full_text", f"{prefix}text")

    original = text("retweeted_status."), cell("retweeted_status.user.screen_name")
    mentions = cell("extended_tweet.entities.user_mentions", "entities.user_mentions")
    return {
        "post_id": cell("id_str", "id"),
        "person": cell("user.id_str", "user.id"),
        "handle": cell("user.screen_name"),
        "time": cell("created_at"),
        **_point(cell("coordinates.coordinates"), cell("geo.coordinates")),
        "box": cell("place.bounding_box.coordinates"),
        "place": cell("place.full_name"),
        "text": _tweet_text(text(""), *original),
        "lang": cell("lang"),
        "client": f"without_tags({cell('source')})",
        "mentions": f"each_of({mentions}, '$[*].id_str')",
        "repost_of": cell("retweeted_status.id_str", "retweeted_status.id"),
        "repost_of_person": cell("retweeted_status.user.id_str", "retweeted_status.user.id"),
        "profile_place": cell("user.location"),
        "profile_lang": cell("user.lang"),
        "followers": cell("user.followers_count"),
        "following": cell("user.friends_count"),
    }


def _twitter_v2(cell: Cells) -> Roles:
    def author(path: str) -> str:
        return cell(f"author.{path}", f"included.author.{path}")

    def original(path: str, *others: str) -> str:
        flattened = f"retweeted({cell('referenced_tweets')}, '{path}')"
        return f"coalesce({cell(f'included.retweeted.{path}', *others)}, {flattened})"

    text = cell("note_tweet.text", "text")
    if not isinstance(cell.table, JsonTable):  # twarc-csv escapes line breaks
        text = rf"replace({text}, '\n', chr(10))"
    full_text = f"coalesce({original('note_tweet.text')}, {original('text')})"
    retweeted_handle = rf"nullif(regexp_extract({text}, '^RT @(\w+):', 1), '')"
    return {
        "post_id": cell("id"),
        "person": cell("author_id", "author.id"),
        "handle": author("username"),
        "time": cell("created_at"),
        **_point(cell("geo.coordinates.coordinates")),
        "box": cell("geo.geo.bbox", "included.place.geo.bbox"),
        "place": cell("geo.full_name", "included.place.full_name"),
        "text": _tweet_text(text, full_text, retweeted_handle),
        "lang": cell("lang"),
        "client": cell("source"),
        "mentions": f"v2_mentions({cell('entities.mentions')})",
        "repost_of": original("id", "referenced_tweets.retweeted.id"),
        "repost_of_person": original("author_id", "retweeted_user_id"),
        "profile_place": author("location"),
        "followers": author("public_metrics.followers_count"),
        "following": author("public_metrics.following_count"),
    }


def _gnip(cell: Cells) -> Roles:
    def number(path: str) -> str:
        return f"split_part({cell(path)}, ':', -1)"

    def shared(value: str) -> str:
        return f"CASE WHEN {cell('verb')} = 'share' THEN {value} END"

    original = cell("object.long_object.body", "object.body")
    mentions = cell("long_object.twitter_entities.user_mentions", "twitter_entities.user_mentions")
    return {
        "post_id": number("id"),
        "is_post": f"{cell('verb')} IN ('post', 'share')",
        "person": number("actor.id"),
        "handle": cell("actor.preferredUsername"),
        "time": cell("postedTime"),
        **_point("NULL", cell("geo.coordinates")),
        "box": cell("location.geo.coordinates"),
        "place": cell("location.displayName"),
        "text": _tweet_text(
            cell("long_object.body", "body"),
            shared(original),
            cell("object.actor.preferredUsername"),
        ),
        "lang": cell("twitter_lang"),
        "client": cell("generator.displayName"),
        "mentions": f"each_of({mentions}, '$[*].id_str')",
        "repost_of": shared(number("object.id")),
        "repost_of_person": shared(number("object.actor.id")),
        "profile_place": cell("actor.location.displayName"),
        "profile_lang": cell("actor.languages.0"),
        "followers": cell("actor.followersCount"),
        "following": cell("actor.friendsCount"),
    }


def _mastodon(cell: Cells) -> Roles:
    warning = cell("reblog.spoiler_text", "spoiler_text")
    return {
        "post_id": cell("id"),
        "person": cell("account.id"),
        "handle": cell("account.acct"),
        "time": cell("created_at"),
        "text": f"paragraphs([{warning}, html_text({cell('reblog.content', 'content')})])",
        "lang": cell("language", "reblog.language"),
        "client": cell("application.name"),
        "mentions": f"each_of({cell('mentions')}, '$[*].id')",
        "repost_of": cell("reblog.id"),
        "repost_of_person": cell("reblog.account.id"),
        "followers": cell("account.followers_count"),
        "following": cell("account.following_count"),
    }


def _bluesky(cell: Cells) -> Roles:
    """A post, an item of a feed, or an event of the Jetstream."""

    def post(path: str, *others: str) -> str:
        return cell(path, f"post.{path}", f"commit.{path}", *others)

    def if_repost(value: str) -> str:
        return f"CASE WHEN {cell('reason.by.did')} IS NOT NULL THEN {value} END"

    streamed = f"'at://' || {cell('did')} || '/app.bsky.feed.post/' || {cell('commit.rkey')}"
    address = f"coalesce({post('uri')}, {streamed})"
    return {
        "post_id": f"coalesce({cell('reason.uri')}, {address})",
        "is_post": f"{cell.typed('record.text')} IS NOT NULL OR "
        f"{cell.typed('post.record.text')} IS NOT NULL OR "
        f"{cell.typed('commit.record.text')} IS NOT NULL",
        "person": f"coalesce({cell('reason.by.did')}, {post('author.did', 'did')})",
        "handle": f"coalesce({cell('reason.by.handle')}, {post('author.handle')})",
        "time": f"coalesce({cell('reason.indexedAt')}, {post('record.createdAt')})",
        "text": post("record.text"),
        "lang": post("record.langs.0"),
        "mentions": f"each_of({post('record.facets')}, '$[*].features[*].did')",
        "repost_of": if_repost(address),
        "repost_of_person": if_repost(post("author.did")),
        "followers": post("author.followersCount"),
        "following": post("author.followsCount"),
    }


def _telegram(cell: Cells) -> Roles:
    return {
        "post_id": cell("id"),
        "is_post": f"{cell('type')} = 'message'",
        "person": cell("from_id", "from"),
        "time": cell("date_unixtime", "date"),
        "lon": cell("location_information.longitude"),
        "lat": cell("location_information.latitude"),
        "place": cell("place_name"),
        "text": f"telegram_text({cell('text')})",
        "repost_of_person": cell("forwarded_from_id", "forwarded_from"),
    }


def _tumblr(cell: Cells) -> Roles:
    """Both the legacy post types and the block format."""
    legacy = ("body", "caption", "text", "question", "answer", "description")
    parts = [
        cell("title"),
        *(f"html_text({cell(name)})" for name in legacy),
        f"paragraphs(each_of({cell('trail')}, '$[*].content[*].text'))",
        f"paragraphs(each_of({cell('content')}, '$[*].text'))",
    ]
    tags = f"'#' || joined(each_of({cell('tags')}, '$[*]'), ' #')"
    body = f"coalesce(paragraphs([{', '.join(parts)}]), {cell('summary')})"
    return {
        "post_id": cell("id_string", "id"),
        "person": cell("blog_name", "blog.name"),
        "time": cell("timestamp", "date"),
        "text": f"paragraphs([{body}, {tags}])",
        "repost_of": cell("reblogged_from_id", "parent_post_id"),
        "repost_of_person": cell("reblogged_from_name"),
    }


def _point(lon_first: str, lat_first: str = "NULL") -> Roles:
    return {
        "lon": f"coalesce(numbers_in({lon_first})[1], numbers_in({lat_first})[2])",
        "lat": f"coalesce(numbers_in({lon_first})[2], numbers_in({lat_first})[1])",
    }


def _tweet_text(own: str, original: str, original_handle: str) -> str:
    """A retweet's own text is cut short, so it is rebuilt from the original's."""
    rebuilt = f"'RT @' || {original_handle} || ': ' || {original}"
    return f"tweet_text(coalesce({rebuilt}, {own}))"


PLATFORMS = (
    Platform("twitter", ("postedTime actor.id",), _gnip),
    Platform("twitter", ("created_at user.screen_name", "created_at user.id_str"), _twitter_v1),
    Platform(
        "twitter",
        (
            "id text edit_history_tweet_ids",
            "id text author_id conversation_id",
            "id text author.username created_at",
            "id text included.author",
            "id text author_id geo.place_id",
            "id text author_id geo.coordinates.coordinates",
            "id text author_id referenced_tweets",
        ),
        _twitter_v2,
    ),
    Platform("mastodon", ("account.acct content", "account.id content"), _mastodon),
    Platform(
        "bluesky", ("author.did uri", "post.author.did post.uri", "did commit.rkey"), _bluesky
    ),
    Platform(
        "telegram", ("id type from_id text", "id type actor_id", "id date_unixtime"), _telegram
    ),
    Platform("tumblr", ("blog_name timestamp", "blog_name date", "blog.uuid id"), _tumblr),
)


def recognise_platform(columns: Collection[str]) -> Platform | None:
    names = {column.casefold() for column in columns}
    for platform in PLATFORMS:
        if any(set(signature.casefold().split()) <= names for signature in platform.signatures):
            return platform
    return None


def define_macros(session: Session) -> None:
    entities = {name: chr(code) for name, code in name2codepoint.items()} | {"apos": "'"}
    session.run(f"""
        SET VARIABLE entity_names = {literals(entities)};
        SET VARIABLE entity_characters = {literals(entities.values())}""")
    session.define(Path(__file__).with_name("platforms.sql"))
