"""The flow map."""

from __future__ import annotations

from ..readers.raw import Source
from ..results import Result
from ..session import Session
from ..settings.flows import FlowMapSettings
from .lines import flow_lines
from .summing import Flows, sum_flows


def map_flows(
    session: Session, source: Source, regions: Source | None, settings: FlowMapSettings
) -> tuple[Result, Flows]:
    flows = sum_flows(session, source, regions, settings, settings.period, for_map=True)
    return flow_lines(session, "flows", flows.regions, flows.about), flows
