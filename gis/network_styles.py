"""How networks, simulations and comparisons look."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import (
    Qgis,
    QgsLineSymbol,
    QgsMarkerLineSymbolLayer,
    QgsMarkerSymbol,
    QgsProperty,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)

from ..core.about import About
from .circles import circle, figure_labels, is_among, style_dated_circles
from .count_styles import AFFECTED, ARROWS, Rule, arrow, classes, place_labels, rule_renderer

IS_EDGE, IS_PLACE = '"origin" <> "destination"', '"origin" = "destination"'
PRESENT, MORE, FEWER = "#d9e8a33d", "#d9532c", "#2b6ca8"

_IS_FULL = 'coalesce("present" >= 0.99 * "capacity", false)'
PLACES = (
    ("People present", f'"present" >= 0.5 AND NOT {_IS_FULL}', PRESENT),
    ("At its capacity", _IS_FULL, "#d9c4161c"),
)


def style_network(layer: QgsVectorLayer, _: About) -> None:
    dot = QgsMarkerSymbol.createSimple({"color": "#1f3a52", "outline_style": "no", "size": "1.8"})
    width = '0.2 + 1.2 * "weight"'
    rules = [
        ("Edge, by weight", f'{IS_EDGE} AND "choke_point" IS NOT 1', _way("#8a949e", width)),
        ("Choke point", f'{IS_EDGE} AND "choke_point" = 1', _way(AFFECTED, width)),
        ("Place", IS_PLACE, _at_start(dot)),
    ]
    layer.setRenderer(rule_renderer(rules))
    names = place_labels(f'CASE WHEN {IS_PLACE} THEN "origin_name" END', "0", beside=True)
    layer.setLabeling(_at_places(names, 1))
    layer.setLabelsEnabled(True)


def style_simulation(layer: QgsVectorLayer, about: About) -> None:
    style_dated_circles(layer, "present", about.largest, PLACES)
    layer.setLabeling(
        figure_labels("name", "present", about.largest, f'"present" > {about.largest / 10}')
    )
    layer.setLabelsEnabled(True)


def style_comparison(layer: QgsVectorLayer, about: About) -> None:
    largest = max(about.largest, 1)
    width, notable = f'0.2 + 3 * sqrt(abs("difference") / {largest})', largest / 200
    rules = [
        ("More people cross", f'{IS_EDGE} AND "difference" > {notable}', _way(MORE, width)),
        ("Fewer people cross", f'{IS_EDGE} AND "difference" < -{notable}', _way(FEWER, width)),
        *_barriers(),
    ]
    layer.setRenderer(rule_renderer(rules))


def style_scenario(
    layer: QgsVectorLayer, about: About, field: str, most_present: float, named: Sequence[str]
) -> None:
    """One of the two scenarios of a comparison, on the scale that both share."""
    shown = f'{IS_EDGE} AND "{field}" > {about.largest / 200}'
    rules = [
        (label, f"{shown} AND {test}", arrow(*ARROWS[look]))
        for (label, test), look in classes(field, about)
    ]

    is_named = f"{IS_PLACE} AND {is_among('origin_name', named)}"
    is_shown = f'{is_named} OR {IS_PLACE} AND "{field}" > {most_present / 30}'
    rules.append(
        ("Present on the last day", is_shown, _at_start(circle(field, most_present, PRESENT)))
    )
    rules += _barriers() * (field == "scenario")
    layer.setRenderer(rule_renderer(rules))
    layer.setLabeling(_at_places(figure_labels("origin_name", field, most_present, is_named), 4))


def _at_places(
    labeling: QgsVectorLayerSimpleLabeling, gap_mm: float
) -> QgsVectorLayerSimpleLabeling:
    """A place's point is where its loop starts."""
    labels = labeling.settings()
    labels.geometryGenerator, labels.geometryGeneratorEnabled = "start_point($geometry)", True
    labels.dist = gap_mm
    labels.obstacleSettings().setIsObstacle(False)
    return QgsVectorLayerSimpleLabeling(labels)


def _way(colour: str, width: str) -> QgsLineSymbol:
    """With a head in the middle, since lines end on top of each other."""
    line = QgsLineSymbol.createSimple({"color": colour, "width": "0.6", "capstyle": "round"})
    line.setDataDefinedWidth(QgsProperty.fromExpression(width))
    head = QgsMarkerSymbol.createSimple(
        {"name": "filled_arrowhead", "color": colour, "outline_style": "no"}
    )
    head.setDataDefinedSize(QgsProperty.fromExpression(f"1.6 + 1.8 * ({width})"))
    line.appendSymbolLayer(_placed(head, Qgis.MarkerLinePlacement.CentralPoint))
    return line


def _barriers() -> list[Rule]:
    marks = ("Closed", "cross2", AFFECTED), ("Limited", "line", "#b5651d")
    rules: list[Rule] = []
    for value, (label, shape, colour) in enumerate(marks, 1):
        look = {"name": shape, "size": "3", "outline_color": colour, "outline_width": "0.7"}
        mark = _placed(QgsMarkerSymbol.createSimple(look), Qgis.MarkerLinePlacement.CentralPoint)
        rules.append((label, f'"restricted" = {value}', QgsLineSymbol([mark])))
    return rules


def _at_start(marker: QgsMarkerSymbol) -> QgsLineSymbol:
    return QgsLineSymbol([_placed(marker, Qgis.MarkerLinePlacement.FirstVertex, turns=False)])


def _placed(
    marker: QgsMarkerSymbol, where: Qgis.MarkerLinePlacement, *, turns: bool = True
) -> QgsMarkerLineSymbolLayer:
    markers = QgsMarkerLineSymbolLayer(turns)
    markers.setPlacements(Qgis.MarkerLinePlacements(where))
    markers.setSubSymbol(marker)
    markers.setRenderingPass(1)
    return markers
