"""Import posts: any export or table of messages as the standard table."""

from __future__ import annotations

from .about import About, Kind
from .readers.posts import Request, read_posts, stored_posts
from .readers.raw import Source
from .readers.scan import Account
from .results import Result
from .session import Session
from .settings.posts import ImportSettings


def import_posts(
    session: Session, source: Source, settings: ImportSettings
) -> tuple[Result, Account]:
    request = Request(needs=["text"], derived={}, store="true")
    account = read_posts(session, source, request, session.feedback, settings)
    about = About(Kind.POSTS, "Imported posts", account.sources, settings.describe())
    return Result(about, stored_posts()), account
