"""The ids of people, for the restricted outputs and for finding someone by id."""

from __future__ import annotations

from ...privacy import define_pseudonyms
from ...session import Session


def name_people(session: Session, keep_ids: bool) -> None:
    """Make the view `people`, of each `key` and its `person`, from sightings read with names."""
    define_pseudonyms(session, keep_ids)
    session.run("CREATE OR REPLACE VIEW people AS SELECT key, pseudonym(id) AS person FROM names")


def match_people(session: Session, table: str) -> None:
    """Add `key` to a table whose column `person` holds real ids or pseudonyms."""
    define_pseudonyms(session, keep_ids=False)
    session.run(f"""
        CREATE OR REPLACE TABLE {table} AS
        SELECT {table}.*, key FROM {table} LEFT JOIN (SELECT key, pseudonym(id) AS known FROM names)
            ON pseudonym(exact_id(person)) = known
        ORDER BY {table}.rowid""")
