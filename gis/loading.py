"""Naming and dressing a result when Processing loads it into the project."""

from __future__ import annotations

from collections.abc import Iterable

from qgis.core import (
    QgsApplication,
    QgsMapLayer,
    QgsProcessingContext,
    QgsProcessingFeedback,
    QgsProcessingLayerPostProcessorInterface,
)

from ..core.about import About
from .metadata import layer_name
from .scene import set_the_scene
from .styles import dress, kind_of

# A post-processor that Python no longer refers to never fires.
_WAITING: set[_Dresser] = set()


class _Dresser(QgsProcessingLayerPostProcessorInterface):
    def __init__(self, about: About) -> None:
        super().__init__()
        self._about = about

    def postProcessLayer(
        self, layer: QgsMapLayer, context: QgsProcessingContext, _feedback: QgsProcessingFeedback
    ) -> None:
        dress(layer, self._about)
        _WAITING.discard(self)
        if kind_of(layer) and QgsApplication.platform() == "desktop":
            set_the_scene(context.project(), layer)


def dress_on_load(
    context: QgsProcessingContext, path: str, about: About, columns: Iterable[str]
) -> None:
    if context.willLoadLayerOnCompletion(path):
        details = context.layerToLoadOnCompletionDetails(path)
        details.name, details.forceName = layer_name(about, columns), True
        dresser = _Dresser(about)
        _WAITING.add(dresser)
        details.setPostProcessor(dresser)
