"""How a forecast looks on a map: a circle for the total, coloured by the way it is heading."""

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

from ..core.about import About
from ..core.forecasting.fan import LIKELY
from .count_styles import place_labels, rule_renderer

SMALLEST_MM, LARGEST_MM = 1.6, 9
SERIES_NAMED = 12

HEADINGS = (
    ("Likely to rise", f'"chance_of_rise" >= {LIKELY}', "#d9d9532c"),
    (
        "No clear trend",
        f'"chance_of_rise" > {1 - LIKELY:.2f} AND "chance_of_rise" < {LIKELY}',
        "#d9c9ced3",
    ),
    ("Unlikely to rise", f'"chance_of_rise" <= {1 - LIKELY:.2f}', "#d92b6ca8"),
)
# Without the temporal controller all dates would lie on top of each other.
_IS_SHOWN = '(@map_start_time IS NOT NULL OR to_date("date") = to_date(maximum("date")))'


def style_forecast(layer: QgsVectorLayer, about: About) -> None:
    size = QgsProperty.fromExpression(f"max({SMALLEST_MM}, {LARGEST_MM} * sqrt{_relative(about)})")
    rules = []
    for label, test, colour in HEADINGS:
        circle = QgsMarkerSymbol.createSimple(
            {"color": colour, "size": "3", "outline_color": "#1f2933", "outline_width": "0.15"}
        )
        circle.setDataDefinedSize(size)
        rules.append((label, f"{test} AND {_IS_SHOWN}", circle))
    renderer = rule_renderer(rules)
    smallest_on_top = QgsFeatureRequest.OrderByClause('"total"', False)
    renderer.setOrderBy(QgsFeatureRequest.OrderBy([smallest_on_top]))
    renderer.setOrderByEnabled(True)
    layer.setRenderer(renderer)
    main = list(dict.fromkeys(series for series, *_ in about.past))
    layer.setLabeling(series_labels(main[:SERIES_NAMED], about))
    layer.setLabelsEnabled(True)


def series_labels(names: Sequence[str], about: About) -> QgsVectorLayerSimpleLabeling:
    """The name and the total, to three digits, of these series; of all if none is given."""
    rounded = 'round("total", min(0, 2 - floor(log10(max("total", 1)))))'
    text = f"""wordwrap("series", 16) || '\\n' || format_number({rounded}, 0, 'en')"""
    if names:
        quoted = ", ".join(map(QgsExpression.quotedString, names))
        text = f'CASE WHEN "series" IN ({quoted}) THEN {text} END'
    return place_labels(text, _relative(about), beside=True)


def _relative(about: About) -> str:
    return f'("total" / {max(about.largest, 1)})'
