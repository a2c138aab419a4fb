"""How counts of people look: flows as tapered arrows, and displacement as shaded regions.

Suppressed is hatched or dotted, zero is white, and no data is grey.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from qgis.core import (
    Qgis,
    QgsArrowSymbolLayer,
    QgsFeatureRequest,
    QgsFillSymbol,
    QgsLinePatternFillSymbolLayer,
    QgsLineSymbol,
    QgsPalLayerSettings,
    QgsProperty,
    QgsRuleBasedRenderer,
    QgsSimpleLineCallout,
    QgsSymbol,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)
from qgis.PyQt.QtGui import QColor

from ..core.about import About
from ..core.gate import FEW, NO_DATA, SUPPRESSED
from ..core.scales import class_limits
from .basemap import text_format

# From the smallest class to the largest
ARROWS = (
    (0.3, "#707fa6c4"),
    (0.7, "#a84f8fbf"),
    (1.3, "#d02b6ca8"),
    (2.2, "#e8174a85"),
    (3.4, "#f00b2a55"),
)
SHADES = "#e3edf6", "#bcd5ea", "#8ab6d9", "#5391c4", "#2b6ca8"
AFFECTED, BORDER = "#c4161c", "#8a949e"

_LOOKS = (3,), (4, 1), (4, 2, 1), (4, 3, 2, 1), (4, 3, 2, 1, 0)  # for one to five classes

Rule = tuple[str, str, QgsSymbol]  # its label, its filter and its look


def style_flows(layer: QgsVectorLayer, about: About) -> None:
    dots = QgsLineSymbol.createSimple({"color": "#8078828c", "width": "0.18", "line_style": "dot"})
    rules = [(*rule, arrow(*ARROWS[look])) for rule, look in classes("people", about)]
    renderer = rule_renderer([*rules, (f"{FEW} (suppressed)", '"people" IS NULL', dots)])
    largest_on_top = QgsFeatureRequest.OrderByClause('"people"', True, True)
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([largest_on_top]))
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)


def style_displacement(layer: QgsVectorLayer, about: About) -> None:
    hidden, hatching = _area("#ffffff"), QgsLinePatternFillSymbolLayer()
    hatching.setDistance(1.3)
    hatching.setLineWidth(0.14)
    hatching.setColor(QColor(BORDER))
    hidden.appendSymbolLayer(hatching)
    outline = {
        "style": "no",
        "outline_color": AFFECTED,
        "outline_width": "0.45",
        "joinstyle": "round",
    }
    affected = QgsFillSymbol.createSimple(outline)
    affected.symbolLayer(0).setRenderingPass(1)  # above its neighbours' borders
    rules = [
        *((*rule, _area(SHADES[look])) for rule, look in classes("displaced", about)),
        (f"{FEW} (suppressed)", f"\"status\" = '{SUPPRESSED}'", hidden),
        ("None", '"displaced" = 0', _area("#ffffff")),
        ("No data", f"\"status\" = '{NO_DATA}'", _area("#d5d8db")),
        ("Affected", '"affected" = 1', affected),
    ]
    layer.setRenderer(rule_renderer(rules))
    layer.setLabeling(region_labels(f'"displaced" > {about.largest / 10}', about))
    layer.setLabelsEnabled(True)


def region_labels(test: str, about: About) -> QgsVectorLayerSimpleLabeling:
    """The name and figure of the regions that pass a test."""
    figure = """CASE WHEN "displaced" > 0 THEN '\\n' || format_number("displaced", 0, 'en') END"""
    text = f'CASE WHEN {test} THEN concat("name", {figure}) END'
    return place_labels(text, f'"displaced" / {max(about.largest, 1)}')


def place_labels(
    text: str, importance: str, *, beside: bool = False
) -> QgsVectorLayerSimpleLabeling:
    """From two expressions; `importance` runs from 0 to 1. A line leads to any that lies aside."""
    labels, callout = QgsPalLayerSettings(), QgsSimpleLineCallout()
    labels.fieldName, labels.isExpression, labels.dist = text, True, 4
    labels.geometryGenerator = "point_on_surface($geometry)"
    labels.geometryGeneratorEnabled = not beside
    labels.geometryGeneratorType = Qgis.GeometryType.Point
    labels.placement = Qgis.LabelPlacement.OrderedPositionsAroundPoint
    around = labels.pointSettings()
    on_top = Qgis.LabelPredefinedPointPosition.OverPoint
    if beside:  # the symbol, which it would hide
        labels.offsetType, labels.dist = Qgis.LabelOffsetType.FromSymbolBounds, 0.6
    else:
        around.setPredefinedPositionOrder([on_top, *around.predefinedPositionOrder()])
    around.setMaximumDistance(14)
    callout.setEnabled(True)
    callout.setMinimumLength(2.5 * beside)
    labels.setCallout(callout)
    by_size = f"coalesce(6 + 4 * {importance}, 6)"
    labels.dataDefinedProperties().setProperty(
        QgsPalLayerSettings.Property.Priority, QgsProperty.fromExpression(by_size)
    )
    labels.obstacleSettings().setIsObstacle(beside)
    labels.obstacleSettings().setFactor(1.15)  # against the base map's names
    labels.multilineAlign = Qgis.LabelMultiLineAlignment.Center
    labels.setFormat(text_format(7.5, "#1f2933", bold=True, halo="#ffffff"))
    return QgsVectorLayerSimpleLabeling(labels)


def classes(field: str, about: About) -> Iterator[tuple[tuple[str, str], int]]:
    """A label and a filter for each class, the largest first, and the number of its look."""
    limits = class_limits(about)
    for number, (high, low) in enumerate(pairwise([None, *limits[::-1], 0])):
        label = f"{low:,.0f} or more" if high is None else f"{low:,.0f} to {high - 1:,.0f}"
        if not low:
            label = f"Under {high:,.0f}" if high else about.unit.capitalize()
        tests = [f'"{field}" >= {low}' if low else f'"{field}" > 0']
        tests += [f'"{field}" < {high}'] * bool(high)
        yield (label, " AND ".join(tests)), _LOOKS[len(limits)][number]


def rule_renderer(rules: Sequence[Rule]) -> QgsRuleBasedRenderer:
    root = QgsRuleBasedRenderer.Rule(None)
    for label, test, symbol in rules:
        root.appendChild(QgsRuleBasedRenderer.Rule(symbol, 0, 0, test, label))
    return QgsRuleBasedRenderer(root)


def _area(fill: str) -> QgsFillSymbol:
    return QgsFillSymbol.createSimple(
        {"color": fill, "outline_color": BORDER, "outline_width": "0.15"}
    )


def arrow(width_mm: float, colour: str) -> QgsLineSymbol:
    arrow = QgsArrowSymbolLayer()
    arrow.setIsCurved(True)
    arrow.setIsRepeated(False)
    arrow.setArrowStartWidth(width_mm / 8)
    arrow.setArrowWidth(width_mm)
    arrow.setHeadLength(0.9 + width_mm * 1.1)
    arrow.setHeadThickness(0.3 + width_mm * 0.85)
    edge = (
        {"outline_color": "#ffffff", "outline_width": "0.12"}
        if width_mm > 1
        else {"outline_style": "no"}
    )
    arrow.setSubSymbol(QgsFillSymbol.createSimple({"color": colour, **edge}))
    return QgsLineSymbol([arrow])
