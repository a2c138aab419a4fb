"""The entry for Crossings in the Processing toolbox."""

from __future__ import annotations

from qgis.core import QgsProcessingProvider
from qgis.PyQt.QtGui import QIcon

from ..core import RESOURCES
from .briefing import Briefing
from .build_network import BuildNetwork
from .chord import Chord
from .displacement import Displacement
from .emerging_hotspots import EmergingHotspots
from .filter_posts import FilterPosts
from .fit_network import FitNetwork
from .flow_map import FlowMap
from .forecast import Forecast
from .hotspots import Hotspots
from .import_calls import ImportCalls
from .import_posts import ImportPosts
from .migrations import Migrations
from .parameters import TABLE_FORMATS
from .simulate import Simulate
from .tune_migrations import TuneMigrations

TOOLS = (
    *(ImportPosts, FilterPosts, Hotspots, EmergingHotspots),
    *(ImportCalls, Migrations, TuneMigrations, Displacement),
    *(FlowMap, Chord, Forecast),
    *(BuildNetwork, FitNetwork, Simulate, Briefing),
)


class Provider(QgsProcessingProvider):
    def id(self) -> str:
        return "crossings"

    def name(self) -> str:
        return "Crossings"

    def icon(self) -> QIcon:
        return QIcon(str(RESOURCES / "icons" / "crossings.svg"))

    def loadAlgorithms(self) -> None:
        for tool in TOOLS:
            self.addAlgorithm(tool())

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return list(TABLE_FORMATS)

    def supportedOutputTableExtensions(self) -> list[str]:
        return list(TABLE_FORMATS)

    def supportsNonFileBasedOutput(self) -> bool:
        return False
