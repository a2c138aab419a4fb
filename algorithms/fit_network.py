from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber, QgsProcessingOutputString

from ..core.settings.networks import FitSettings
from .base import Tool
from .parameters import CHART_FORMATS, TABLE_FORMATS

if TYPE_CHECKING:
    from .job import Job


class FitNetwork(Tool):
    """Learns a network's weights from observed arrivals or camp populations, and says how far off
    it then is on days that it did not fit.

    The observations may be for whole countries though the network has provinces. Without inflows,
    people enter as observed at the start of the route, or as the camps' total grows. Give the
    closures that were in force. A Flee scenario is read from its data_layout.csv.
    """

    tool_id, title, section = "fitnetwork", "Fit network", "Scenarios"
    settings_type = FitSettings

    def add_inputs(self) -> None:
        self.add_table("INPUT", "Network")
        self.add_table("OBSERVED", "Observed arrivals or people present, by date")
        self.add_table("INFLOWS", "Inflows", optional=True)
        self.add_table("CLOSURES", "Closures and daily limits", optional=True)

    def add_outputs(self) -> None:
        self.add_result("Fitted network")
        self.add_file(
            "REPORT", "Observed and simulated", CHART_FORMATS | TABLE_FORMATS, optional=True
        )
        self.addOutput(QgsProcessingOutputString("VERDICT", "The test in one sentence"))
        for name, label in {
            "ERROR": "Error on the days that were not fitted",
            "FROZEN_ERROR": "Error of frozen shares",
            "UNFITTED_ERROR": "Error of the network as it was given",
        }.items():
            self.addOutput(QgsProcessingOutputNumber(name, label))

    def perform(self, job: Job) -> None:
        from ..core.network.edge_table import network_result
        from ..core.network.fitting import Inputs, fit_network

        def draw(path: Path) -> None:
            from ..core.charts.fit import draw_fit

            draw_fit(fit, path)

        further = map(job.tables.get, ("INFLOWS", "CLOSURES"))
        inputs = Inputs(job.tables["INPUT"], job.tables["OBSERVED"], *further)
        fit = fit_network(job.session, inputs, job.settings)
        job.deliver(network_result(job.session, fit.network, fit.about), fit.problem.seen.account)
        job.results |= {name.upper(): error for name, error in fit.errors.items()}
        job.results["VERDICT"] = fit.about.verdict
        if "REPORT" in job.drafts:
            job.write("REPORT", fit.report(job.session), draw)
