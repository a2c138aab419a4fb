"""Counting independent voices instead of posts."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..readers.plain_posts import PHONE
from .neighbours import Neighbours

SHORTEST_COPY_BYTES = 20  # many people type "earthquake!" without copying it

_WORDS = r"replace(regexp_replace(lower(text), '^rt |@\w+:?|https?://\S+', '', 'g'), ' ', '')"

# Worked out during the scan. A post without an author is a voice of its own, unless repeated.
# Callers whose words an operator logs alike have not copied each other.
COLUMNS = {
    "voice": """CASE WHEN account IS NULL THEN hash(text, time, spelt_time, lon, lat)
        ELSE hash(account) END""",
    "is_repost": "coalesce(repost_of IS NOT NULL OR text LIKE 'RT @%', false)",
    "_said": f"CASE WHEN matched AND platform IS DISTINCT FROM '{PHONE}' THEN {_WORDS} END",
    "wording": f"""CASE WHEN _said IS NULL THEN 0
        WHEN strlen(_said) >= {SHORTEST_COPY_BYTES} OR is_repost THEN hash(_said)
        ELSE 0 END::UBIGINT""",
}


def has_stock_wordings(wording: Integers, voice: Integers) -> bool:
    """Whether most wordings are shared between accounts, as a form's fixed answers are.

    All that only one account says counts once, so that a tireless one cannot tip the balance.
    """
    worded, which, author = _first_authors(voice, wording)
    shared = np.bincount(which, voice[worded] != author[which]) > 0
    return bool(shared.sum() > len(np.unique(author[~shared])))


def credit_copies(voice: Integers, wording: Integers) -> Integers:
    """Give all posts with one wording to the account that used it first. 0 is no wording."""
    worded, which, author = _first_authors(voice, wording)
    credited = voice.copy()
    credited[worded] = author[which]
    return credited


def _first_authors(voice: Integers, wording: Integers) -> tuple[Integers, Integers, Integers]:
    """The posts that have a wording, the number of each one's wording, and who used each first."""
    worded = np.flatnonzero(wording)
    _, first, which = np.unique(wording[worded], return_index=True, return_inverse=True)
    return worded, which, voice[worded][first]


@dataclass(frozen=True)
class Voices:
    """One period's voices, for each cell."""

    on_topic: Floats
    on_topic_around: Floats
    off_topic: Floats


def count_voices(cell: Integers, voice: Integers, matched: Flags, neighbours: Neighbours) -> Voices:
    """An account is one voice in a cell, split by the share of its posts there that match.

    Its voice on the topic adds up to at most one in any neighbourhood, however far it roams.
    """
    # One sort of packed integers groups the posts: the account's hash, then the cell and the match.
    low_bits = neighbours.count.bit_length() + 1
    packed = (voice.view(np.int64) >> low_bits << low_bits) | (cell << 1) | matched
    packed.sort()
    pair = _runs(packed >> 1)
    share = np.bincount(pair, packed & 1) / np.bincount(pair)
    packed = packed[np.diff(pair, prepend=-1) > 0]
    account, cell = _runs(packed >> low_bits), (packed & ((1 << low_bits) - 1)) >> 1
    on_topic = np.bincount(cell, share, neighbours.count)
    off_topic = np.bincount(cell, 1 - share, neighbours.count)

    roams = np.flatnonzero((share > 0) & (np.bincount(account, share) > 1)[account])
    which, window = neighbours.of_each(cell[roams])
    visits, visit = np.unique(
        account[roams][which] * neighbours.count + window, return_inverse=True
    )
    surplus = np.maximum(np.bincount(visit, share[roams][which]) - 1, 0)
    around = neighbours.around(on_topic) - np.bincount(
        visits % neighbours.count, surplus, neighbours.count
    )
    return Voices(on_topic, around, off_topic)


def _runs(values: Integers) -> Integers:
    """Number the runs of equal values from 0."""
    return np.concatenate([[0], np.cumsum(values[1:] != values[:-1])])
