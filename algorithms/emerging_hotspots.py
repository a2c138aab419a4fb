from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.hotspots import HotspotSettings
from .base import Tool

if TYPE_CHECKING:
    from .job import Job


class EmergingHotspots(Tool):
    """Classes each cell by its course over time: a new, consecutive, intensifying, persistent,
    diminishing, sporadic, oscillating or historical hot or cold spot, or no pattern.

    Give it a result of Hot spots, and the other parameters are not used. Or give it posts, and it
    finds their hot spots first. It needs three periods, and ten or more to see trends.
    """

    tool_id, title, section = "emerginghotspots", "Emerging hot spots", "Hot spots"
    settings_type = HotspotSettings

    def add_inputs(self) -> None:
        self.add_posts("A result of Hot spots, or posts")
        self.add_table("REGIONS", "Polygons to use instead of a grid", optional=True, polygons=True)
        self.add_table("TOWERS", "Towers, if the input is call records", optional=True)

    def add_outputs(self) -> None:
        self.add_result("Emerging hot spots")

    def perform(self, job: Job) -> None:
        from ..core.hotspots.emerging import emerging_hotspots

        tables = job.tables["INPUT"], job.tables.get("REGIONS")
        job.deliver(
            *emerging_hotspots(job.session, *tables, job.settings, job.tables.get("TOWERS"))
        )
