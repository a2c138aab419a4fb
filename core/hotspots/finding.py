"""Hot spots, of posts, of call records or of a numeric field."""

from __future__ import annotations

from ..readers.calls.columns import is_call_records
from ..readers.plain_posts import VOCABULARY as POST_COLUMNS
from ..readers.raw import Source
from ..readers.scan import Account
from ..readers.sources import open_tables
from ..results import Result
from ..session import Session
from ..settings.hotspots import HotspotSettings
from .of_field import hotspots_of_field
from .of_posts import hotspots_of_posts


def find_hotspots(
    session: Session,
    source: Source,
    regions: Source | None,
    settings: HotspotSettings,
    towers: Source | None = None,
) -> tuple[Result, Account]:
    if settings.field:
        return hotspots_of_field(session, source, settings)
    if towers is None:
        source = open_tables(session, source, POST_COLUMNS)
        if not any(map(is_call_records, source)):
            return hotspots_of_posts(session, source, regions, settings)
    from .of_calls import hotspots_of_calls

    return hotspots_of_calls(session, source, towers, regions, settings)
