"""All analysis. Nothing here imports QGIS, Qt or GDAL, so it also runs on a server."""

from pathlib import Path

RESOURCES = Path(__file__).parent.parent / "resources"
