from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.posts import ImportSettings
from .base import Tool

if TYPE_CHECKING:
    from .job import Job


class ImportPosts(Tool):
    """Reads exports from Twitter, Mastodon, Bluesky, Telegram and Tumblr, and any table of
    messages, into one table with pseudonyms, UTC times and positions.

    The other tools read raw files too. Import first to choose columns, a time zone, the order of
    day and month or an encoding, or to keep a copy without real account ids.

    The result has a row for each post and is restricted: do not share it.
    """

    tool_id, title, section = "importposts", "Import posts", "Posts"
    settings_type = ImportSettings

    def add_inputs(self) -> None:
        self.add_posts()

    def add_outputs(self) -> None:
        self.add_result("Imported posts")

    def perform(self, job: Job) -> None:
        from ..core.importing import import_posts

        job.deliver(*import_posts(job.session, job.tables["INPUT"], job.settings))
