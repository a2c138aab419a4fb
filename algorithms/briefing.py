from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import Qgis, QgsProcessingParameterMultipleLayers

from ..core.settings.hotspots import BriefingSettings
from .base import Tool

if TYPE_CHECKING:
    from .job import Job


class Briefing(Tool):
    """Puts hot spots, displacement, flows, forecasts and scenarios on A4 pages, over an offline
    base map, with the period, a legend, the main places, a scale bar, sources and a disclaimer.

    Of hot spots it draws only the class of each cell, never counts. It refuses restricted layers.

    The layout is added to the open project, under Project > Layouts, where you can edit it.
    """

    tool_id, title, section = "briefing", "Briefing", "Briefings"
    settings_type = BriefingSettings

    def flags(self) -> Qgis.ProcessingAlgorithmFlags:
        return super().flags() | Qgis.ProcessingAlgorithmFlag.NoThreading  # layouts need it

    def add_inputs(self) -> None:
        self.addParameter(
            QgsProcessingParameterMultipleLayers(
                "INPUT", "Results", Qgis.ProcessingSourceType.Vector
            )
        )

    def add_outputs(self) -> None:
        formats = {"pdf": "PDF document", "png": "PNG image of the first page"}
        self.add_file("OUTPUT", "Briefing", formats, optional=False)
        self.add_file("PROJECT", "Project with the layout", {"qgz": "QGIS project"}, optional=True)

    def perform(self, job: Job) -> None:
        from ..gis.briefing.export import export_briefing
        from ..gis.briefing.layout import add_briefing
        from ..gis.briefing.pages import plan_pages

        layers = self.parameterAsLayerList(job.values, "INPUT", job.context)
        feedback = job.session.feedback
        pages = plan_pages(layers, job.settings.day, feedback)
        export_briefing(
            pages, job.settings, job.drafts["OUTPUT"], job.drafts.get("PROJECT"), feedback
        )
        if project := job.context.project():
            add_briefing(project, pages, job.settings)
