from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber, QgsProcessingOutputString

from ..core.settings.forecasts import ForecastSettings
from .base import Tool
from .parameters import CHART_FORMATS

if TYPE_CHECKING:
    from .job import Job

_SCORES = {
    "rmse": "Typical error in the back-test (RMSE)",
    "baseline_rmse": 'Typical error of "same as last week"',
    "coverage": "Share of the real numbers inside the 95% ranges",
    "direction": "Share of rises and falls called rightly",
}


class Forecast(Tool):
    """Says how many people will arrive, how sure that is, and how the method would have done
    lately.

    Give a table of arrivals by day, week or month: one column or one row for each site, new or
    cumulative. An empty cell is unknown, not zero. Give all places of a route together, because
    arrivals upstream tell those downstream.

    Each row of the result has the day's forecast, the total up to that day, both with 95% ranges,
    and the chance of a rise or of passing a capacity. With regions or sites it is a map layer. Put
    it into Briefing for a page to hand out.
    """

    tool_id, title, section = "forecast", "Forecast arrivals", "Forecasts"
    settings_type = ForecastSettings

    def add_inputs(self) -> None:
        self.add_table("INPUT", "Arrivals by date: a file or a layer")
        self.add_table("REGIONS", "Regions or sites, for a map", optional=True)

    def add_outputs(self) -> None:
        self.add_result("Forecast")
        self.add_file("CHART", "Fan charts", CHART_FORMATS, optional=True)
        self.add_file("DIAGNOSTICS", "Diagnostic charts", CHART_FORMATS, optional=True)
        self.add_layer("BACKTEST", "Back-test: each past forecast and what came")
        self.add_layer("SCORES", "Back-test: the scores of each series")
        self.addOutput(QgsProcessingOutputString("VERDICT", "The back-test in one sentence"))
        for name, label in _SCORES.items():
            self.addOutput(QgsProcessingOutputNumber(name.upper(), label))

    def perform(self, job: Job) -> None:
        from ..core.forecasting.finding import make_forecast

        found = make_forecast(
            job.session, job.tables["INPUT"], job.tables.get("REGIONS"), job.settings
        )
        job.deliver(found.result, found.counts.account)
        scores, about = found.test.scores, found.result.about
        job.results["VERDICT"] = about.verdict
        job.results |= {name.upper(): scores.overall(name) for name in _SCORES}
        if "BACKTEST" in job.drafts:
            job.hand_over("BACKTEST", found.backtest())
        if "SCORES" in job.drafts:
            job.hand_over("SCORES", found.scores())
        if "CHART" in job.drafts:
            from ..core.charts.fans import draw_fans

            draw_fans(found.fans, about, len(found.counts.names), job.drafts["CHART"])
        if "DIAGNOSTICS" in job.drafts:
            from ..core.charts.diagnostics import draw_diagnostics

            draw_diagnostics(found, job.drafts["DIAGNOSTICS"])
