from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.traces import ImportCallSettings
from .base import Tool
from .quality_outputs import add_quality_outputs, write_quality

if TYPE_CHECKING:
    from .job import Job


class ImportCalls(Tool):
    """Reads call records, geotagged posts, or any table of people, dates and places, into one
    table of sightings with pseudonyms, times and regions.

    The quality report shows records, people and live towers by day, with duplicates, unmatched
    towers, missing days and outages. It is safe to share.

    The other tools read raw records too, which is faster than importing them first.

    The result has a row for each sighting and is restricted: do not share it.
    """

    tool_id, title, section = "importcalls", "Import call records", "Call records"
    settings_type = ImportCallSettings

    def add_inputs(self) -> None:
        self.add_records()

    def add_outputs(self) -> None:
        self.add_result("Sightings")
        add_quality_outputs(self)

    def perform(self, job: Job) -> None:
        from ..core.traces.importing import import_calls

        sightings, quality = import_calls(job.session, job.records, job.settings)
        job.deliver(sightings, quality.account)
        write_quality(job, quality)
