from __future__ import annotations

from typing import TYPE_CHECKING

from ..core.settings.flows import ChordSettings
from .base import Tool
from .parameters import CHART_FORMATS

if TYPE_CHECKING:
    from .job import Job


class Chord(Tool):
    """Draws any table of origins, destinations and people as a chord diagram.

    Each region is an arc, with an axis that counts the people who left and arrived. Each flow is
    an arrow in the colour of its origin, as wide as its number of people.

    Give a layer of regions to show their names in place of codes.
    """

    tool_id, title, section = "chord", "Chord diagram", "Flows"
    settings_type = ChordSettings

    def add_inputs(self) -> None:
        self.add_table("INPUT", "Flows: a file or a layer")
        self.add_table("REGIONS", "Regions, for their names", optional=True, polygons=True)

    def add_outputs(self) -> None:
        self.add_file("OUTPUT", "Chord diagram", CHART_FORMATS, optional=False)
        self.add_row_counts()

    def perform(self, job: Job) -> None:
        from ..core.charts.chord import chord_svg
        from ..core.flows.chord import chord_of
        from ..gis.basemap import font_family
        from ..gis.pictures import save_svg

        tables = job.tables["INPUT"], job.tables.get("REGIONS")
        chord, account = chord_of(job.session, *tables, job.settings)
        save_svg(chord_svg(chord, font_family()), job.drafts["OUTPUT"])
        job.count_rows(account)
