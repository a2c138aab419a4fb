"""The offline base map, from the outlines that ship with QGIS."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from pathlib import Path

from qgis.core import (
    Qgis,
    QgsApplication,
    QgsCoordinateReferenceSystem,
    QgsCoordinateTransform,
    QgsCoordinateTransformContext,
    QgsFeature,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsGeometry,
    QgsLineSymbol,
    QgsPalLayerSettings,
    QgsPointXY,
    QgsRectangle,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsTextFormat,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor, QFont, QFontInfo

from ..core.crs import WGS84
from ..core.errors import CrossingsError
from ..core.readers.world import MISNAMED, RENAMED

SEA, LAND = "#dfe9f0", "#faf9f6"
DEGREES = QgsCoordinateReferenceSystem(WGS84)
FONTS = ("Segoe UI", "Helvetica Neue", "Noto Sans", "Ubuntu", "DejaVu Sans")
COAST_DEGREES = 0.5  # a place this close to land is named after it
FAR_SIDE_DEGREES = 12


def world_map() -> Path:
    return Path(QgsApplication.pkgDataPath(), "resources", "data", "world_map.gpkg")


@cache
def font_family() -> str:
    """One that is installed, or QGIS would try to download it."""
    installed = (name for name in FONTS if QFontInfo(QFont(name)).family() == name)
    return next(installed, str(QFontInfo(QFont()).family()))


def text_format(points: float, colour: str, *, bold: bool = False, halo: str = "") -> QgsTextFormat:
    font = QFont(font_family())
    font.setBold(bold)
    style = QgsTextFormat()
    style.setFont(font)
    style.setSize(points)
    style.setColor(QColor(colour))
    if halo:
        style.buffer().setEnabled(True)
        style.buffer().setSize(0.6)
        style.buffer().setColor(QColor(halo))
    return style


def read_only(source: str, name: str) -> QgsVectorLayer:
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.forceReadOnly = True
    return QgsVectorLayer(source, name, "ogr", options)


def layers_for(crs: QgsCoordinateReferenceSystem) -> list[QgsVectorLayer]:
    """The base map for a map in this CRS, topmost first: borders, then provinces and land."""
    layers = [*_borders(), _provinces(), _land()]
    if crs.projectionAcronym() == "laea":
        to_degrees = QgsCoordinateTransform(crs, DEGREES, QgsCoordinateTransformContext())
        _hide_far_side(layers, to_degrees.transform(0, 0))
    return layers


def _land() -> QgsVectorLayer:
    """To draw at the bottom."""
    fill = {"color": LAND, "outline_color": "#b9c4cc", "outline_width": "0.12"}
    return _layer("countries", "Land", QgsFillSymbol.createSimple(fill))


def _provinces() -> QgsVectorLayer:
    """To draw below a result. They would only clutter a map of several countries."""
    layer = _layer("states_provinces", "Provinces", _outline("#bcc3ca", "0.15"))
    layer.setScaleBasedVisibility(True)
    layer.setMinimumScale(6e6)
    _label(
        layer,
        _renaming("gn_name", MISNAMED, "name"),
        text_format(7, "#77818b", halo=LAND),
        priority=3,
        smallest_mm=22,
    )
    return layer


def _borders() -> list[QgsVectorLayer]:
    """To draw above a result, topmost first."""
    dashes = {"color": "#6b7480", "width": "0.25", "line_style": "dash"}
    disputed = _layer("disputed_borders", "Disputed borders", QgsLineSymbol.createSimple(dashes))
    countries = _layer("countries", "Countries", _outline("#7d8791", "0.2"))
    style = text_format(7.5, "#4a545e", bold=True, halo=LAND)
    _label(
        countries, f"upper({_renaming('NAME', RENAMED, 'NAME')})", style, priority=5, smallest_mm=0
    )
    return [disputed, countries]


def _renaming(field: str, names: dict[str, str], otherwise: str) -> str:
    cases = " ".join(f"WHEN \"{field}\" = '{old}' THEN '{new}'" for old, new in names.items())
    return f'CASE {cases} ELSE "{otherwise}" END'


class PlaceNames:
    def __init__(self) -> None:
        self._provinces = _layer("states_provinces", "Provinces", QgsFillSymbol())

    def of(self, area: QgsGeometry) -> str:
        """The province that holds most of an area in degrees, and any country that shares it."""
        around = area.boundingBox().buffered(COAST_DEGREES)
        ranked = sorted(
            (
                -each.geometry().intersection(area).area(),
                each.geometry().distance(area),
                *_names(each),
            )
            for each in self._provinces.getFeatures(QgsFeatureRequest(around))
        )
        if not ranked or ranked[0][1] > COAST_DEGREES:
            return "Open water"
        *_, province, country = ranked[0]
        across = [other for overlap, _, _, other in ranked if overlap < 0 and other != country]
        name = ", ".join(dict.fromkeys(filter(None, [province, country])))
        return f"{name} (border with {across[0]})" if across else name


def _names(province: QgsFeature) -> tuple[str, str]:
    country = str(province["admin"] or "")
    name = MISNAMED.get(str(province["gn_name"]), str(province["name"] or ""))
    return name, RENAMED.get(country, country)


def _hide_far_side(layers: Iterable[QgsVectorLayer], centre: QgsPointXY) -> None:
    """An azimuthal map would turn the country opposite its centre inside out, over everything."""
    opposite = QgsPointXY((centre.x() + 360) % 360 - 180, -centre.y())
    around = QgsRectangle.fromCenterAndSize(opposite, FAR_SIDE_DEGREES, FAR_SIDE_DEGREES)
    request = QgsFeatureRequest(around).setFlags(Qgis.FeatureRequestFlag.ExactIntersect)
    for layer in layers:
        if hidden := [str(feature.id()) for feature in layer.getFeatures(request)]:
            layer.setSubsetString(f"fid NOT IN ({', '.join(hidden)})")


def _outline(colour: str, width: str) -> QgsSymbol:
    return QgsFillSymbol.createSimple(
        {"style": "no", "outline_color": colour, "outline_width": width}
    )


def _layer(table: str, name: str, symbol: QgsSymbol) -> QgsVectorLayer:
    path = world_map()
    layer = read_only(f"{path}|layername={table}", name)
    if not layer.isValid():
        raise CrossingsError(f"The base map {path} is missing.", "Repair the QGIS installation.")
    layer.setRenderer(QgsSingleSymbolRenderer(symbol))
    return layer


def _label(
    layer: QgsVectorLayer, expression: str, style: QgsTextFormat, priority: int, smallest_mm: float
) -> None:
    labels = QgsPalLayerSettings()
    labels.fieldName, labels.isExpression = expression, True
    labels.placement = Qgis.LabelPlacement.Horizontal
    labels.fitInPolygonOnly = True
    labels.priority = priority
    labels.thinningSettings().setMinimumFeatureSize(smallest_mm)
    labels.obstacleSettings().setIsObstacle(False)
    labels.setFormat(style)
    layer.setLabeling(QgsVectorLayerSimpleLabeling(labels))
    layer.setLabelsEnabled(True)
