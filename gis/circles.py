"""Numbers of people at points: circles whose area follows a field, and their labels."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import (
    QgsExpression,
    QgsFeatureRequest,
    QgsMarkerSymbol,
    QgsProperty,
    QgsVectorLayer,
    QgsVectorLayerSimpleLabeling,
)

from .count_styles import place_labels, rule_renderer

SMALLEST_MM, LARGEST_MM = 1.6, 9

# Without the temporal controller all dates would lie on top of each other.
_IS_SHOWN = '(@map_start_time IS NOT NULL OR to_date("date") = to_date(maximum("date")))'

Look = tuple[str, str, str]  # its label, its filter and its colour


def circle(field: str, largest: float, colour: str) -> QgsMarkerSymbol:
    symbol = QgsMarkerSymbol.createSimple(
        {"color": colour, "size": "3", "outline_color": "#1f2933", "outline_width": "0.15"}
    )
    size = f"max({SMALLEST_MM}, {LARGEST_MM} * sqrt{_relative(field, largest)})"
    symbol.setDataDefinedSize(QgsProperty.fromExpression(size))
    return symbol


def style_dated_circles(
    layer: QgsVectorLayer, field: str, largest: float, looks: Sequence[Look]
) -> None:
    renderer = rule_renderer(
        [
            (label, f"{test} AND {_IS_SHOWN}", circle(field, largest, colour))
            for label, test, colour in looks
        ]
    )
    smallest_on_top = QgsFeatureRequest.OrderByClause(f'"{field}"', False)
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([smallest_on_top]))
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)


def figure_labels(name: str, field: str, largest: float, test: str) -> QgsVectorLayerSimpleLabeling:
    """The name, and the figure to three digits, of the features that pass a test."""
    rounded = f'round("{field}", min(0, 2 - floor(log10(max("{field}", 1)))))'
    text = f"""wordwrap("{name}", 16) || '\\n' || format_number({rounded}, 0, 'en')"""
    return place_labels(f"CASE WHEN {test} THEN {text} END", _relative(field, largest), beside=True)


def is_among(field: str, values: Sequence[str]) -> str:
    return f'"{field}" IN ({", ".join(map(QgsExpression.quotedString, values)) or "NULL"})'


def _relative(field: str, largest: float) -> str:
    return f'("{field}" / {max(largest, 1)})'
