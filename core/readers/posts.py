"""The reader of posts, which every tool shares."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ..errors import CrossingsError
from ..feedback import Feedback, counted
from ..privacy import define_pseudonyms
from ..session import Session
from ..settings.posts import ImportSettings
from ..tables import FORMAT_COLUMN, POSTS
from . import positions, times
from .plain_posts import VOCABULARY
from .platforms import define_macros
from .post_plans import plan_posts
from .raw import Reason, Source
from .scan import NOTHING, Account, Scan, prepare, scan
from .sources import open_tables
from .strays import is_plausible

# What a tool that writes posts keeps, beside the time and position that every tool gets.
_STORED = {
    # A Bluesky address spells out the account.
    **{
        column: f"""CASE WHEN {column} LIKE 'at://%' THEN regexp_replace({column}, '^at://[^/]+',
            'at://' || pseudonym(split_part({column}, '/', 3))) ELSE {column} END"""
        for column in ("post_id", "repost_of")
    },
    "person": "pseudonym(account_id)",
    "handle": "pseudonym(handle)",
    "repost_of_person": "pseudonym(exact_id(repost_of_person))",
    "mentions": """joined(list_transform(
        coalesce(mentions, CASE WHEN format IS NULL THEN handles_in(text) END),
        lambda other: pseudonym(other)), ' ')""",
    "utc_offset_min": "TRY_CAST(utc_offset_min AS INTEGER)",
    "lang": "nullif(lower(lang), 'und')",
    "followers": "whole_number(followers)",
    "following": "whole_number(following)",
    **{name: name for name in "text platform client place profile_place profile_lang".split()},
}


@dataclass(frozen=True)
class Request:
    """What a tool wants from the reader."""

    needs: Collection[str]  # of text, time, lon and lat: the columns that must be there
    # Columns to work out during the scan, as SQL over the standard columns and earlier entries.
    # Those named `_like_this` are steps on the way, and are not kept.
    derived: Mapping[str, str]
    # SQL for the posts to store whole, with pseudonyms. None keeps only `derived`.
    store: str | None = None


def read_posts(
    session: Session,
    source: Source,
    request: Request,
    feedback: Feedback,
    settings: ImportSettings | None = None,
) -> Account:
    """Make the view `posts`: the usable rows in their order, with UTC times and no repeats."""
    settings = settings or ImportSettings()
    zone = times.offset_sql(session, settings.time_zone)
    chosen = settings.chosen_columns()
    tables = open_tables(session, source, VOCABULARY.including(chosen), settings.encoding)
    plans = plan_posts(tables, request.needs, chosen, feedback)
    prepare(session)
    define_macros(session)
    # Hashing is costly, and only needed to store an id, or where raw ids meet pseudonyms.
    is_mixed = len({plan.roles["format"] == NOTHING for plan in plans}) > 1
    define_pseudonyms(session, keep_ids=settings.keep_ids or not (request.store or is_mixed))

    found = scan(
        session, "scanned", plans, lambda query: _shape(query, request, is_mixed), feedback
    )
    _check_format(found)
    positions.check(found, columns_were_chosen="lat" in chosen)
    times.settle(found, settings.date_order, zone)
    if "time" in request.needs:
        session.run(f"""UPDATE scanned SET problem = {Reason.STRAY_TIME.sql}
            WHERE problem IS NULL AND NOT {is_plausible(session, "scanned")}""")
    _reject_repeats(found)
    account = found.account()
    if request.store:
        _resolve_mentions(session)
        _warn_of_rounded_ids(session)
    session.run("CREATE OR REPLACE VIEW posts AS FROM scanned WHERE problem IS NULL")
    return account


def _shape(query: str, request: Request, is_mixed: bool) -> str:
    query = f"""
        SELECT * REPLACE (
            exact_id(post_id) AS post_id, exact_id(repost_of) AS repost_of,
            coalesce(problem, CASE WHEN is_post IS NOT TRUE THEN {Reason.NOT_A_POST.sql} END)
                AS problem),
            author_id(person) AS account_id
        FROM ({query})"""
    # An imported table's times are UTC, even where its file format cannot say so.
    query = f"""
        SELECT * EXCLUDE (person) REPLACE (
            CASE WHEN format IS NULL THEN zone_min ELSE 0 END::SMALLINT AS zone_min),
            {"pseudonym" if is_mixed else "lower"}(account_id) AS account
        FROM ({positions.parsed(times.parsed(query))})"""
    for name, sql in request.derived.items():
        query = f"SELECT *, {sql} AS {name} FROM ({query})"
    checks = {
        Reason.EMPTY: "text IS NULL AND lon IS NULL",
        Reason.NO_TIME: times.MISSING if "time" in request.needs else "false",
        Reason.NO_POSITION: "lon IS NULL" if "lon" in request.needs else "false",
    }
    rejections = " ".join(f"WHEN {test} THEN {reason.sql}" for reason, test in checks.items())
    stored = [
        f"CASE WHEN {request.store} THEN {sql} END AS {name}"
        for name, sql in (_STORED if request.store else {}).items()
    ]
    kept = [name for name in request.derived if not name.startswith("_")]
    own_id = f"CASE WHEN post_id NOT LIKE 'row-%' THEN {_STORED['post_id']} END"
    return f"""
        SELECT file, coalesce(problem, CASE {rejections} END) AS problem,
            time, spelt_time, zone_min, lon, lat, precision_km,
            format <> '{POSTS.format}' AS is_unknown_format,
            -- Identical rows with neither an id nor an author may be different people's.
            CASE WHEN post_id NOT LIKE 'row-%' OR account IS NOT NULL
                THEN hash({own_id}, account, text, lon, lat) END AS fingerprint,
            {", ".join([*kept, *stored])}
        FROM ({query})"""


def _check_format(found: Scan) -> None:
    (file,) = found.session.row(
        "SELECT min(file) FROM scanned WHERE is_unknown_format AND problem IS NULL"
    )
    if file is not None:
        raise CrossingsError(
            f"{found.tables[file].name} is not in the format {POSTS.format}: it was made by a "
            "newer Crossings, or does not hold posts.",
            "Update the plugin, or import the original files again.",
        )


def _reject_repeats(found: Scan) -> None:
    """Sorting 8 bytes a row here takes a fraction of the time and memory of a GROUP BY."""
    session = found.session
    candidates = "FROM scanned WHERE problem IS NULL AND fingerprint IS NOT NULL"
    marks = session.arrays(f"SELECT hash(fingerprint, time) AS mark {candidates}")["mark"]
    marks.sort()
    repeated = np.unique(marks[1:][marks[1:] == marks[:-1]])
    if len(repeated):
        session.store("repeated", {"mark": repeated})
        session.run(f"""
            UPDATE scanned SET problem = {Reason.REPEAT.sql} WHERE rowid IN (
                SELECT rowid {candidates} AND hash(fingerprint, time) IN (FROM repeated)
                QUALIFY rowid > min(rowid) OVER (PARTITION BY fingerprint, time))""")


def _resolve_mentions(session: Session) -> None:
    """Give mentions by name the id of that account, where it has posted too."""
    session.run("""
        CREATE OR REPLACE TABLE accounts AS
        SELECT lower(handle) AS handle, min(person) AS person FROM scanned
        WHERE handle <> person GROUP BY ALL HAVING min(person) = max(person)""")
    if session.row("SELECT count(*) FROM accounts")[0]:
        session.run("""
            UPDATE scanned SET mentions = resolved FROM (
                SELECT id, string_agg(coalesce(person, other), ' ' ORDER BY place) AS resolved
                FROM (SELECT id, unnest(others) AS other, generate_subscripts(others, 1) AS place
                      FROM (SELECT rowid AS id, string_split(mentions, ' ') AS others FROM scanned))
                LEFT JOIN accounts ON lower(other) = handle
                GROUP BY id HAVING count(person) > 0)
            WHERE scanned.rowid = id""")


def _warn_of_rounded_ids(session: Session) -> None:
    (rounded,) = session.row(r"""
        SELECT count(*) FROM scanned
        WHERE contains(post_id, '+') AND regexp_full_match(post_id, '\d([.,]\d+)?[eE]\+\d+')""")
    if rounded:
        session.feedback.warn(
            f"{counted(rounded, 'post id')} such as 1.23E+17 lost digits before this import, "
            "probably in a spreadsheet. Use the original export if the ids matter."
        )


def stored_posts(condition: str = "true", *extra: str) -> str:
    """SQL for the standard table of the posts that were stored whole, with `extra` columns."""
    rows = f"""(
        SELECT * REPLACE (
            coalesce(post_id, 'row-' || (rowid + 1)) AS post_id,
            CASE WHEN time IS NOT NULL THEN coalesce(utc_offset_min, zone_min, 0) END
                AS utc_offset_min)
        FROM scanned WHERE problem IS NULL AND {condition})"""
    return POSTS.select(rows, POSTS.columns, *extra, f"'{POSTS.format}' AS {FORMAT_COLUMN}")
