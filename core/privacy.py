"""Keyed pseudonyms, and the rule for which tables are restricted."""

from __future__ import annotations

import json
import os
import re
import secrets
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .errors import CrossingsError
from .sql import literal

if TYPE_CHECKING:
    from .session import Session

KEY_FILE = "pseudonym-key.json"
KEY_FORMAT = 1
KEY_BYTES = 32
RESTRICTED_MARK = "RESTRICTED"


def is_restricted(columns: Iterable[str]) -> bool:
    """Whether a table has rows about single people."""
    return any(column.strip().lower() in ("person", "post_id") for column in columns)


def without_numbers(text: str) -> str:
    """For quoting a cell or a name: what could be a phone number, and is no date, is hidden."""
    return re.sub(
        r"(?!20\d\d[01]\d[0-3]\d(?!\d))(?<!\d)\d{7,}", lambda number: "#" * len(number[0]), text
    )


def define_pseudonyms(session: Session, keep_ids: bool) -> None:
    """Define the SQL macro `pseudonym(id)`.

    A pseudonym is `p-` and 80 bits of SHA-256 over the key and the id; the cut rules out length
    extension. `@Ann` and `ann` are one account, and a pseudonym is never hashed again.
    """
    if keep_ids:
        session.run("CREATE OR REPLACE MACRO pseudonym(id) AS id")
        return
    # As a variable, the key stays out of the SQL that an error message may quote.
    session.run(f"SET VARIABLE pseudonym_key = {literal(load_key(session.home))}")
    session.run("""
        CREATE OR REPLACE MACRO pseudonym(id) AS CASE
            WHEN regexp_full_match(id, 'p-[0-9a-f]{20}') THEN id
            ELSE 'p-' || left(sha256(getvariable('pseudonym_key') || nfc_normalize(lower(
                CASE WHEN id LIKE '@%' THEN id[2:] ELSE id END))), 20)
        END""")


def load_key(home: Path) -> str:
    """The user's key, made on first use. A damaged key is never replaced: tables depend on it."""
    path = home / KEY_FILE
    home.mkdir(parents=True, exist_ok=True)
    with suppress(FileExistsError), open(path, "x", opener=_private, encoding="ascii") as file:
        json.dump({"format": KEY_FORMAT, "key": secrets.token_hex(KEY_BYTES)}, file)
    with suppress(ValueError, KeyError, TypeError):
        stored = json.loads(path.read_bytes())
        key = bytes.fromhex(stored["key"])
        if stored["format"] == KEY_FORMAT and len(key) == KEY_BYTES:
            return key.hex()
    raise CrossingsError(
        f"The pseudonym key in {path} is damaged, or from a newer Crossings.",
        "Restore it from a backup or update the plugin. Deleting it makes a new key, "
        "whose pseudonyms will not match those of earlier imports.",
    )


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
