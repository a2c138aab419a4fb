from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.networks import SimulateSettings
from .base import Tool

if TYPE_CHECKING:
    from .job import Job


class Simulate(Tool):
    """Moves people over a network, day by day and many times over, to show where they could be and
    when camps would fill.

    Inflows say who enters, where and when: a table of date, region and people, a forecast, or
    flows. Closures have origin, destination, start and end, and perhaps a daily limit. A country's
    code or name stands for all of its regions, and an empty origin for all ways in.

    Ask for the comparison to see the same days with and without the closures, and put it into
    Briefing for two maps side by side.
    """

    tool_id, title, section = "simulate", "Simulate movement", "Scenarios"
    settings_type = SimulateSettings

    def add_inputs(self) -> None:
        self.add_table("INPUT", "Network")
        self.add_table("INFLOWS", "Inflows")
        self.add_table("CLOSURES", "Closures and daily limits", optional=True)
        self.add_table("BASELINE_CLOSURES", "Closures to compare with, if any", optional=True)
        self.add_table("REGIONS", "Regions or sites, if the network has no lines", optional=True)

    def add_outputs(self) -> None:
        self.add_result("People by place and day")
        self.add_layer("COMPARISON", "Comparison of the two scenarios")
        self.add_layer("FLOWS", "Flows by week")
        self.add_layer("FILLING", "The day on which each camp fills")

    def perform(self, job: Job) -> None:
        from ..core.network.simulating import Inputs, simulate

        given = map(job.tables.get, ("CLOSURES", "BASELINE_CLOSURES", "REGIONS"))
        found = simulate(
            job.session,
            Inputs(job.tables["INPUT"], job.tables["INFLOWS"], *given),
            job.settings,
            with_flows="FLOWS" in job.drafts,
            compared="COMPARISON" in job.drafts,
        )
        job.deliver(found.by_place(), found.account)
        further = {"COMPARISON": found.comparison, "FLOWS": found.flows, "FILLING": found.filling}
        for name, result in further.items():
            if name in job.drafts:
                job.hand_over(name, result())
