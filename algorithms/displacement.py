from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ..core.settings.traces import DisplacementSettings
from .base import Tool
from .quality_outputs import add_quality_outputs, write_quality

if TYPE_CHECKING:
    from .job import Job


class Displacement(Tool):
    """Counts those who left an affected area after an event, beyond its normal movement: how many
    are in each region on each day, how many are new, and how many have returned.

    Give the day of the event, and name or draw the affected area. The records should begin two to
    four weeks before the event. A silent tower or a missing day does not count as leaving.

    All outputs are safe to share: groups of 15 or fewer are suppressed, and the others rounded to
    10. Put the result into Briefing for a page to hand out.
    """

    tool_id, title, section = "displacement", "Displacement", "Call records"
    settings_type = DisplacementSettings

    def add_inputs(self) -> None:
        self.add_records()
        self.add_table("AFFECTED_AREA", "Affected area, if drawn", optional=True, polygons=True)

    def add_outputs(self) -> None:
        self.add_result("Displaced, by region and day")
        self.add_layer("FLOWS", "Flows from home to host regions")
        add_quality_outputs(self)
        for name, label in {
            "DISPLACED": "Displaced on the last day",
            "SCATTERED": "Further displaced, in all suppressed regions together",
            "NEWLY_DISPLACED": "Newly displaced on the last day",
            "RETURNED": "Returned by the last day",
            "ESTIMATED_PEOPLE": "Displaced people, where subscribers are scaled",
        }.items():
            self.addOutput(QgsProcessingOutputNumber(name, label))

    def perform(self, job: Job) -> None:
        from ..core.displacement.finding import find_displacement

        area = job.tables.get("AFFECTED_AREA")
        found = find_displacement(job.session, job.records, area, job.settings)
        job.deliver(found.by_region, found.quality.account)
        job.results |= {name.upper(): count for name, count in found.totals.items()}
        if "FLOWS" in job.drafts:
            job.hand_over("FLOWS", found.flows())
        write_quality(job, found.quality)
