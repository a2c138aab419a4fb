"""How a forecast looks on a map: a circle for the total, coloured by the way it is heading."""

from __future__ import annotations

from collections.abc import Sequence

from qgis.core import QgsVectorLayer, QgsVectorLayerSimpleLabeling

from ..core.about import About
from ..core.forecasting.fan import LIKELY
from .circles import figure_labels, is_among, style_dated_circles

SERIES_NAMED = 12

_RISES, _FALLS = f'"chance_of_rise" >= {LIKELY}', f'"chance_of_rise" <= {1 - LIKELY:.2f}'
HEADINGS = (
    ("Likely to rise", _RISES, "#d9d9532c"),
    ("No clear trend", f"NOT ({_RISES} OR {_FALLS})", "#d9c9ced3"),
    ("Unlikely to rise", _FALLS, "#d92b6ca8"),
)


def style_forecast(layer: QgsVectorLayer, about: About) -> None:
    style_dated_circles(layer, "total", about.largest, HEADINGS)
    main = list(dict.fromkeys(series for series, *_ in about.past))
    layer.setLabeling(series_labels(main[:SERIES_NAMED], about))
    layer.setLabelsEnabled(True)


def series_labels(names: Sequence[str], about: About) -> QgsVectorLayerSimpleLabeling:
    """Of all series if none is named."""
    return figure_labels(
        "series", "total", about.largest, is_among("series", names) if names else "true"
    )
