from __future__ import annotations

from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber, QgsProcessingOutputString

from ..core.settings.traces import TuningSettings
from .base import Tool

if TYPE_CHECKING:
    from .job import Job


class TuneMigrations(Tool):
    """Finds the parameters of Migrations that best fit a sample that you have labelled.

    The labels need a row for each move, with the columns person and date, and origin and
    destination if you know them. For someone who stayed, give the person and leave the rest empty.

    The score is cross-validated: each fifth of the people is judged with the parameters that were
    best on the others.
    """

    tool_id, title, section = "tunemigrations", "Tune migrations", "Call records"
    settings_type = TuningSettings

    def add_inputs(self) -> None:
        self.add_records()
        self.add_table("LABELS", "Labelled moves")

    def add_outputs(self) -> None:
        self.add_result("Scores of each choice")
        self.addOutput(QgsProcessingOutputString("BEST", "The best parameters"))
        self.addOutput(QgsProcessingOutputNumber("F1", "F1 of tuning, on people held out"))
        self.addOutput(QgsProcessingOutputNumber("UNTUNED_F1", "F1 of the settings as given"))

    def perform(self, job: Job) -> None:
        from ..core.traces.tuning import tune_migrations

        tuned = tune_migrations(job.session, job.records, job.tables["LABELS"], job.settings)
        job.deliver(tuned.table, tuned.account)
        job.results |= {"BEST": tuned.best, "F1": tuned.f1, "UNTUNED_F1": tuned.untuned_f1}
