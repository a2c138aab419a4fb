"""Filter posts: those that match a topic, when they were posted, and which words go together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from . import arrays
from .about import About, Kind
from .errors import CrossingsError
from .feedback import counted
from .periods import Periods
from .readers.posts import Request, read_posts, stored_posts
from .readers.raw import Source
from .readers.scan import Account
from .readers.strays import is_plausible
from .results import Result
from .session import Session
from .settings.posts import FilterSettings, ImportSettings
from .text.keywords import choose_keywords, describe_topic
from .text.matching import Matcher

UNKNOWN_LANGUAGE = "und"


@dataclass(frozen=True)
class Filtered:
    posts: Result
    account: Account
    matches: int


def filter_posts(session: Session, source: Source, settings: FilterSettings) -> Filtered:
    """Also leaves the table `hits` (post, keyword, lang), for `timeline` and `cooccurrence`."""
    keywords = choose_keywords(session, settings)
    matcher = Matcher(session, keywords) if keywords else None
    derived = {"matched": "true"}
    if matcher:
        derived = matcher.columns() | {"fragments": matcher.fragments()}
    request = Request(["text"], derived | {"keywords": "NULL::VARCHAR"}, store="matched")
    reading = ImportSettings(keep_ids=settings.keep_ids)
    account = read_posts(session, source, request, session.feedback.part(0, 0.9), reading)
    session.run("CREATE OR REPLACE TABLE hits (post BIGINT, keyword VARCHAR, lang VARCHAR)")
    if matcher:
        _find_keywords(session, matcher)
    (matches,) = session.row("SELECT count(*) FROM posts WHERE matched")
    tell = session.feedback.info if matches else session.feedback.warn
    tell(f"{matches:,} of {counted(account.used, 'post')} match.")
    title = describe_topic(settings).capitalize()
    about = About(Kind.POSTS, title, account.sources, settings.describe())
    return Filtered(Result(about, stored_posts("matched", "keywords")), account, matches)


def _find_keywords(session: Session, matcher: Matcher) -> None:
    """Name the keyword behind each fragment, testing every distinct fragment once."""
    languages: dict[str, set[str]] = {}
    for keyword in matcher.keywords:
        languages.setdefault(keyword.label, set()).add(keyword.lang)
    session.store(
        "keyword_list",
        {
            "number": np.arange(len(matcher.keywords)),
            "keyword": arrays.texts([keyword.label for keyword in matcher.keywords]),
            # A word that several languages share says nothing about the language of a post.
            "lang": arrays.texts(
                [k.lang if len(languages[k.label]) == 1 else None for k in matcher.keywords]
            ),
        },
    )
    session.run(f"""
        INSERT INTO hits
        WITH found AS MATERIALIZED (
            SELECT rowid AS post, unnest(fragments) AS fragment FROM scanned
            WHERE problem IS NULL AND matched
        ), named AS MATERIALIZED (
            SELECT fragment, {matcher.keyword_in("fragment")} AS number
            FROM (SELECT DISTINCT fragment FROM found)
        )
        SELECT post, keyword, min(lang)
        FROM found JOIN named USING (fragment) JOIN keyword_list USING (number) GROUP BY ALL""")
    session.run("""
        UPDATE scanned SET keywords = listed
        FROM (SELECT post, joined(list_sort(list(keyword)), ', ') AS listed
              FROM hits GROUP BY post)
        WHERE scanned.rowid = post""")


def timeline(session: Session, period_days: int) -> Result:
    """Matches by period and language, with `scaled` reaching 100 in the busiest period.

    A post that states no language takes that of its keywords.
    """
    dated = f"problem IS NULL AND time IS NOT NULL AND {is_plausible(session, 'scanned')}"
    earliest, undated = session.row(
        f"SELECT min(time::DATE) FILTER ({dated}), count_if(matched AND NOT ({dated})) FROM posts"
    )
    if earliest is None:
        raise CrossingsError(
            "A timeline needs times, and no post has one.",
            "Name the column time or date, or leave TIMELINE out.",
        )
    if undated:
        session.feedback.warn(
            f"The timeline leaves out {counted(undated, 'post')} with no time, or a stray one."
        )
    periods = Periods.covering(earliest, period_days)
    session.run(f"""
        CREATE OR REPLACE TABLE timeline AS
        WITH counted AS (
            SELECT {periods.index_sql("time")} AS period, count(*) AS matches, coalesce(
                regexp_extract(scanned.lang, '^[^-_]*'), spoken.lang, '{UNKNOWN_LANGUAGE}') AS lang
            FROM scanned
            LEFT JOIN (SELECT post, min(lang) AS lang FROM hits GROUP BY post) AS spoken
                ON scanned.rowid = post
            WHERE {dated} AND matched GROUP BY ALL
        ), observed AS (  -- a period with no posts at all is a gap in the data, not a zero
            SELECT DISTINCT {periods.index_sql("time")} AS period FROM posts WHERE {dated}
        )
        SELECT {periods.bounds_sql("period")}, lang, coalesce(matches, 0) AS matches,
            round(100 * coalesce(matches, 0) / (
                SELECT max(total) FROM (SELECT sum(matches) AS total FROM counted GROUP BY period)
            ), 2) AS scaled
        FROM observed CROSS JOIN (SELECT DISTINCT lang FROM counted)
            LEFT JOIN counted USING (period, lang)
        ORDER BY period, lang""")
    return Result(About(Kind.TABLE, "Matching posts by language"), "FROM timeline")


def cooccurrence(session: Session) -> Result:
    """Posts for each pair of keywords. A keyword paired with itself gives its own total."""
    session.run("""
        CREATE OR REPLACE TABLE cooccurrence AS
        SELECT one.keyword, other.keyword AS other_keyword, count(*) AS posts
        FROM hits AS one JOIN hits AS other
            ON one.post = other.post AND one.keyword <= other.keyword
        GROUP BY ALL ORDER BY posts DESC, 1, 2""")
    return Result(About(Kind.TABLE, "Keywords that occur together"), "FROM cooccurrence")
