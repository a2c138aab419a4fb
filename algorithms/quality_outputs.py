"""The quality report, which both Import call records and Displacement can write."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from .base import Tool
from .parameters import CHART_FORMATS, TABLE_FORMATS

if TYPE_CHECKING:
    from ..core.traces.quality import Quality
    from .job import Job


def add_quality_outputs(tool: Tool) -> None:
    formats = {"html": "Web page"} | CHART_FORMATS | TABLE_FORMATS
    tool.add_file("REPORT", "Quality report", formats, optional=True)
    tool.add_layer("FAULTY_TOWERS", "Unmatched and silent towers")


def write_quality(job: Job, quality: Quality) -> None:
    def draw(path: Path) -> None:
        from ..core.charts.quality import write_report

        write_report(quality, path)

    if "REPORT" in job.drafts:
        job.write("REPORT", quality.daily(), draw)
    if "FAULTY_TOWERS" in job.drafts:
        job.hand_over("FAULTY_TOWERS", quality.towers())
