"""The result as a page draws it. The user's own layer is left as it is."""

from __future__ import annotations

from qgis.core import (
    QgsVectorLayer,
)

from ..basemap import read_only
from ..styles import dress
from .page import Page


def shown_period(page: Page) -> QgsVectorLayer:
    """A copy of the result in our own style, whatever the user has styled or labelled."""
    original = page.layer
    if original.providerType() == "ogr":  # a clone would open the file for writing
        layer = read_only(original.source(), "")
        layer.setCrs(original.crs())
    else:
        layer = original.clone()
    dress(layer, page.about)
    layer.setName(", ".join(filter(None, [page.about.title, page.subtitle])))
    if page.labels:
        layer.setLabeling(page.labels.clone())
    layer.setLabelsEnabled(True)
    layer.setDiagramRenderer(None)
    layer.setScaleBasedVisibility(False)
    layer.temporalProperties().setIsActive(False)
    if page.shown:
        conditions = filter(None, [layer.subsetString(), page.shown])
        layer.setSubsetString(" AND ".join(f"({condition})" for condition in conditions))
    return layer
