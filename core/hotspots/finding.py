"""Hot spots, of posts or of a numeric field."""

from __future__ import annotations

from ..readers.raw import Source
from ..readers.scan import Account
from ..results import Result
from ..session import Session
from ..settings.hotspots import HotspotSettings
from .of_field import hotspots_of_field
from .of_posts import hotspots_of_posts


def find_hotspots(
    session: Session, source: Source, regions: Source | None, settings: HotspotSettings
) -> tuple[Result, Account]:
    if settings.field:
        return hotspots_of_field(session, source, settings)
    return hotspots_of_posts(session, source, regions, settings)
