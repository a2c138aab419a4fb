"""A briefing as a PDF or PNG, and as a project of its own."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from qgis.core import Qgis, QgsLayoutExporter, QgsLayoutItemMap, QgsProject, QgsReferencedRectangle

from ...core.errors import CrossingsError
from ...core.feedback import Feedback
from ...core.settings.hotspots import BriefingSettings
from .layout import add_briefing
from .page import Page

PNG_DPI = 200


def export_briefing(
    pages: Sequence[Page],
    settings: BriefingSettings,
    path: Path,
    project_path: Path | None,
    feedback: Feedback,
) -> None:
    """Works in a project of its own, so that a failed run leaves the user's unchanged."""
    project = QgsProject()
    try:
        layout = add_briefing(project, pages, settings)
        feedback.progress(0.7)
        exporter = QgsLayoutExporter(layout)
        if path.suffix.lower() == ".png":
            if len(pages) > 1:
                feedback.warn(f"A PNG holds only the first of {len(pages)} pages; a PDF holds all.")
            is_saved = exporter.renderPageToImage(0, dpi=PNG_DPI).save(str(path))
        else:
            options = QgsLayoutExporter.PdfExportSettings()
            options.textRenderFormat = Qgis.TextRenderFormat.PreferText  # searchable
            options.exportMetadata = False  # it would name the computer's user
            options.appendGeoreference = False
            is_saved = exporter.exportToPdf(str(path), options) == exporter.ExportResult.Success
            is_saved = is_saved and b"%%EOF" in path.read_bytes()[-16:]  # Qt overlooks a full disk
        if project_path:
            if mapped := [number for number, page in enumerate(pages, 1) if page.outline]:
                _open_on(project, layout.itemById(f"Map, page {mapped[0]}"))
            project.setFilePathStorage(Qgis.FilePathType.Absolute)  # the file is yet to be moved
            is_saved &= project.write(str(project_path))
    finally:
        project.clear()
    if not is_saved:
        raise CrossingsError(
            f"{path.name} could not be written.",
            "Check the free disk space, or choose another folder.",
        )


def _open_on(project: QgsProject, shown: QgsLayoutItemMap) -> None:
    project.layerTreeRoot().findGroups()[0].setItemVisibilityChecked(True)
    project.setCrs(shown.crs())
    project.setBackgroundColor(shown.backgroundColor())
    project.viewSettings().setDefaultViewExtent(QgsReferencedRectangle(shown.extent(), shown.crs()))
