from __future__ import annotations

from functools import partial
from typing import TYPE_CHECKING

from qgis.core import QgsProcessingOutputNumber

from ..core.settings.posts import FilterSettings
from .base import Tool
from .parameters import CHART_FORMATS, TABLE_FORMATS

if TYPE_CHECKING:
    from .job import Job


class FilterPosts(Tool):
    """Keeps the posts on a topic, by keywords in twelve languages or by your own.

    Matching ignores case, accents and Arabic letter forms, and follows inflections and hashtags.

    The timeline shows the matches by language, if you wish over a reference series such as a
    Google Trends export. The co-occurrence chart shows which keywords share posts. Save either as
    .csv or .xlsx to get its numbers.
    """

    tool_id, title, section = "filterposts", "Filter posts by keywords", "Posts"
    settings_type = FilterSettings

    def add_inputs(self) -> None:
        self.add_posts()
        self.add_table("REFERENCE", "Reference series for the timeline", optional=True)

    def add_outputs(self) -> None:
        self.add_result("Matching posts")
        self.addOutput(QgsProcessingOutputNumber("MATCHES", "Posts that match"))
        formats = CHART_FORMATS | TABLE_FORMATS
        self.add_file("TIMELINE", "Timeline", formats, optional=True)
        self.add_file("COOCCURRENCE", "Co-occurrence chart", formats, optional=True)

    def perform(self, job: Job) -> None:
        from ..core.filtering import cooccurrence, filter_posts, timeline
        from ..core.readers.reference import read_reference

        session, source = job.session, job.tables.get("REFERENCE")
        reference = (
            read_reference(session, source, job.settings.reference_column) if source else None
        )
        filtered = filter_posts(session, job.tables["INPUT"], job.settings)
        job.deliver(filtered.posts, filtered.account)
        job.results["MATCHES"] = filtered.matches
        if "TIMELINE" in job.drafts:
            from ..core.charts.timeline import draw_timeline

            counts = timeline(session, job.settings.period_days)
            job.write("TIMELINE", counts, partial(draw_timeline, session, counts, reference))
        if "COOCCURRENCE" in job.drafts:
            from ..core.charts.cooccurrence import draw_cooccurrence

            pairs = cooccurrence(session)
            job.write("COOCCURRENCE", pairs, partial(draw_cooccurrence, session, pairs))
