from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.traces import MigrationSettings
from .base import Tool
from .parameters import CHART_FORMATS

if TYPE_CHECKING:
    from .job import Job


class Migrations(Tool):
    """Finds who changed their home region, and counts the moves between regions by month.

    A move needs a long stay both before and after it, so the records must cover half a year by
    default. For the days after a disaster, use Displacement.

    The flows are safe to share: groups of 15 or fewer are suppressed, and the others rounded to
    10. The moves of each person and the chart of one person are restricted.
    """

    tool_id, title, section = "migrations", "Migrations", "Call records"
    settings_type = MigrationSettings

    def add_inputs(self) -> None:
        self.add_records()

    def add_outputs(self) -> None:
        self.add_result("Flows")
        self.add_layer("PEOPLE", "The moves of each person (restricted)")
        self.add_file("CHART", "Chart of one person (restricted)", CHART_FORMATS, optional=True)

    def perform(self, job: Job) -> None:
        from ..core.traces.migrations import find_migrations

        is_personal = "PEOPLE" in job.drafts or "CHART" in job.drafts
        found = find_migrations(job.session, job.records, job.settings, keep_names=is_personal)
        job.deliver(found.flows(), found.sightings.account)
        if "PEOPLE" in job.drafts:
            job.hand_over("PEOPLE", found.people())
        if "CHART" in job.drafts:
            from ..core.charts.life import draw_life

            draw_life(found.life(), job.drafts["CHART"])
