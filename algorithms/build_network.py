from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.networks import BuildSettings
from .base import Tool
from .parameters import ResultParameter

if TYPE_CHECKING:
    from .job import Job


class BuildNetwork(Tool):
    """Joins regions or sites into a network on which movement can be simulated.

    Regions are joined to those they border, and sites by your routes or to their neighbours. Name
    destinations, or one direction, to make the edges run one way. A Flee scenario is read from its
    locations.csv.

    The result is a line layer that you can edit. An edge's weight is the share of a place's people
    who take it each day, and the edge from a place to itself is the share who stay. Red edges are
    choke points.
    """

    tool_id, title, section = "buildnetwork", "Build network", "Scenarios"
    settings_type = BuildSettings

    def add_inputs(self) -> None:
        self.add_table("INPUT", "Regions or sites")
        self.add_table("ROUTES", "Routes: origin, destination and perhaps distance", optional=True)
        self.add_table("ROADS", "Roads, to measure distances along", optional=True)
        self.add_table("POPULATION", "Population by code, if the regions have none", optional=True)

    def add_outputs(self) -> None:
        self.addParameter(ResultParameter("OUTPUT", "Network"))

    def perform(self, job: Job) -> None:
        from ..core.network.building import Inputs, build_network
        from ..core.network.edge_table import network_result

        further = map(job.tables.get, ("ROUTES", "ROADS", "POPULATION"))
        found = build_network(job.session, Inputs(job.tables["INPUT"], *further), job.settings)
        job.hand_over("OUTPUT", network_result(job.session, *found))
