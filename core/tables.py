"""The six standard tables, through which readers, analyses and products meet."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from .errors import CrossingsError
from .sql import identifier

FORMAT_COLUMN = "crossings_format"


@dataclass(frozen=True)
class StandardTable:
    name: str
    columns: Mapping[str, str]  # name to DuckDB type
    required: tuple[str, ...]
    version: int = 1

    @property
    def format(self) -> str:
        """What a stored copy carries in its format column."""
        return f"{self.name}-{self.version}"

    def select(self, relation: str, available: Collection[str], *extra: str) -> str:
        """SQL for `relation` in this table's order and types. Absent optional columns are empty."""
        if missing := [name for name in self.required if name not in available]:
            raise CrossingsError(
                f"A table of {self.name} has no column {' or '.join(missing)}.",
                f"Give it the columns {', '.join(self.required)}.",
            )
        values = {name: identifier(name) if name in available else "NULL" for name in self.columns}
        columns = [
            f"{values[name]}::{kind} AS {identifier(name)}" for name, kind in self.columns.items()
        ]
        return f"SELECT {', '.join([*columns, *extra])} FROM {relation}"


_POSITION = {"lon": "DOUBLE", "lat": "DOUBLE"}
_MOMENT = {"time": "TIMESTAMPTZ", "utc_offset_min": "INTEGER"}

POSTS = StandardTable(
    "posts",
    {
        "post_id": "VARCHAR",
        "person": "VARCHAR",
        **_MOMENT,
        **_POSITION,
        "precision_km": "DOUBLE",
        "text": "VARCHAR",
        "lang": "VARCHAR",
        "platform": "VARCHAR",
        "client": "VARCHAR",
        "mentions": "VARCHAR",
        "repost_of": "VARCHAR",
        "repost_of_person": "VARCHAR",
        "place": "VARCHAR",
        "profile_place": "VARCHAR",
        "profile_lang": "VARCHAR",
        "followers": "BIGINT",
        "following": "BIGINT",
    },
    required=("post_id", "text"),
)
SIGHTINGS = StandardTable(
    "sightings",
    {"person": "VARCHAR", **_MOMENT, "region": "VARCHAR", "cell": "VARCHAR", **_POSITION},
    required=("person", "time"),
)
TIES = StandardTable(
    "ties",
    {"person": "VARCHAR", "friend": "VARCHAR", "weight": "DOUBLE"},
    required=("person", "friend"),
)
COUNTS = StandardTable(
    "counts", {"series": "VARCHAR", "date": "DATE", "value": "DOUBLE"}, required=("date", "value")
)
FLOWS = StandardTable(
    "flows",
    {
        "origin": "VARCHAR",
        "destination": "VARCHAR",
        "start": "DATE",
        "end": "DATE",
        "people": "DOUBLE",
    },
    required=("origin", "destination", "people"),
)
REGIONS = StandardTable(
    "regions",
    {"code": "VARCHAR", "name": "VARCHAR", "population": "DOUBLE", "geometry": "BLOB"},
    required=("code", "geometry"),
)
