from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.flows import FlowMapSettings
from .base import Tool

if TYPE_CHECKING:
    from .job import Job


class FlowMap(Tool):
    """Draws any table of origins, destinations and people as curved arrows between regions.

    Regions are matched by code or by name. Names that match none are listed with suggestions; put
    them right under "Names to replace". Without a layer of regions, countries and provinces are
    used.

    If the table has dates, the Temporal Controller steps through its periods. Your own counts are
    drawn as they are, not rounded or suppressed.
    """

    tool_id, title, section = "flowmap", "Flow map", "Flows"
    settings_type = FlowMapSettings

    def add_inputs(self) -> None:
        self.add_table("INPUT", "Flows: a file or a layer")
        self.add_table("REGIONS", "Regions", optional=True, polygons=True)

    def add_outputs(self) -> None:
        self.add_result("Flow lines")
        self.add_layer("UNMATCHED", "Names that match no region")

    def perform(self, job: Job) -> None:
        from ..core.flows.mapping import map_flows

        tables = job.tables["INPUT"], job.tables.get("REGIONS")
        lines, flows = map_flows(job.session, *tables, job.settings)
        job.deliver(lines, flows.account)
        if "UNMATCHED" in job.drafts:
            job.hand_over("UNMATCHED", flows.unmatched)
