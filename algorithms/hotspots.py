from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.hotspots import HotspotSettings
from .base import Tool

if TYPE_CHECKING:
    from .job import Job


class Hotspots(Tool):
    """Finds where posts on a topic are more frequent than usual, week by week.

    The best method compares each place with its own other posts, so a city is not hot for being
    large. An account counts once, copies and vague positions do not count, and the classes are
    corrected for false discoveries. The published method is Getis-Ord Gi* on plain counts.

    Switch on the Temporal Controller (the clock in the toolbar) to see one period at a time.

    Of call records it counts people, with groups of 15 or fewer suppressed and the others rounded.

    To analyse a numeric field of any layer instead, name it under the advanced parameters.
    """

    tool_id, title, section = "hotspots", "Hot spots", "Hot spots"
    settings_type = HotspotSettings

    def add_inputs(self) -> None:
        self.add_posts()
        self.add_table("REGIONS", "Polygons to use instead of a grid", optional=True, polygons=True)
        self.add_table("TOWERS", "Towers, if the input is call records", optional=True)

    def add_outputs(self) -> None:
        self.add_result("Hot spots")

    def perform(self, job: Job) -> None:
        from ..core.hotspots.finding import find_hotspots

        tables = job.tables["INPUT"], job.tables.get("REGIONS")
        job.deliver(*find_hotspots(job.session, *tables, job.settings, job.tables.get("TOWERS")))
