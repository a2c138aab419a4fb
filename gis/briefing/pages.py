"""The pages that each result gets."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import date

from qgis.core import QgsVectorLayer

from ...core.about import About, Kind
from ...core.errors import CrossingsError
from ...core.feedback import Feedback
from ...core.privacy import is_restricted
from ..layers import stored_table
from ..styles import COUNTS, kind_of
from .count_pages import displacement_pages, flow_pages
from .forecast_pages import forecast_pages
from .hotspot_pages import hotspot_pages
from .page import Page
from .scenario_pages import comparison_pages, simulation_pages

_PLANNERS = {
    Kind.HOTSPOTS: (hotspot_pages, "Hot spots"),
    Kind.EMERGING: (hotspot_pages, "Emerging hot spots"),
    Kind.DISPLACEMENT: (displacement_pages, "Displacement"),
    Kind.FLOWS: (flow_pages, "Flows of people"),
    Kind.FORECAST: (forecast_pages, "Forecast"),
    Kind.SIMULATION: (simulation_pages, "Simulated movement"),
    Kind.COMPARISON: (comparison_pages, "Two scenarios"),
}


def plan_pages(
    layers: Sequence[QgsVectorLayer], day: date | None, feedback: Feedback
) -> list[Page]:
    if not layers:
        raise CrossingsError("No result could be opened.", "Choose the output of a Crossings tool.")
    abouts, pages = [_about(layer) for layer in layers], []
    for done, (layer, about) in enumerate(zip(layers, abouts, strict=True)):
        feedback.progress(done / len(layers) / 2)
        pages += _PLANNERS[about.kind][0](layer, about, day)
    return pages


def _about(layer: QgsVectorLayer) -> About:
    if is_restricted(layer.fields().names()):
        raise CrossingsError(
            f"{layer.name()} is restricted: it has rows about single people (person or post_id), "
            "so it cannot go into a briefing.",
            "Run Hot spots, Migrations or Displacement on it, and brief that result.",
        )
    kind = kind_of(layer)
    if kind is None or kind not in _PLANNERS:
        raise CrossingsError(
            f"{layer.name()} is not a result of Hot spots, Emerging hot spots, Displacement, "
            "Migrations, Flow map, Forecast or Simulate that has a page.",
            "Run one of them first. Other layers can be added by editing the layout.",
        )
    if kind is not Kind.FORECAST and not (layer.isSpatial() and layer.crs().isValid()):
        raise CrossingsError(
            f"{layer.name()} has no geometry or no CRS, so it cannot be put on a map.",
            "Save the result as .gpkg, from an input that has a CRS or with REGIONS given.",
        )
    stored = stored_table(layer)
    about = (stored and stored.about) or About(kind, _PLANNERS[kind][1], (layer.name(),))
    if kind in COUNTS and not about.largest:
        largest = layer.maximumValue(layer.fields().indexOf(COUNTS[kind].field))
        return replace(about, largest=float(largest or 0))
    return about
