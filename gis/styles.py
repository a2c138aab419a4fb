"""How results look.

Hot is dark and solid; cold is pale and hatched. That tells them apart without colour, for
colour-blind readers and on a grey printer.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from qgis.core import (
    Qgis,
    QgsCategorizedSymbolRenderer,
    QgsFillSymbol,
    QgsLinePatternFillSymbolLayer,
    QgsMarkerSymbol,
    QgsRendererCategory,
    QgsSingleSymbolRenderer,
    QgsSymbol,
    QgsVectorLayer,
)
from qgis.PyQt.QtGui import QColor

from ..core.about import About, Kind
from ..core.gate import FEW, SUPPRESSED
from ..core.hotspots.patterns import NO_PATTERN
from .count_styles import style_displacement, style_flows
from .forecast_style import style_forecast
from .metadata import layer_metadata
from .network_styles import style_comparison, style_network, style_simulation

COLD_INK = "#1c4f8b"


@dataclass(frozen=True)
class Look:
    label: str
    fill: str
    outline: str = ""
    hatches: Sequence[int] = ()  # angles
    hatch_colour: str = COLD_INK
    is_notable: bool = True


_UNREMARKABLE = "#55b8bec4", "#66ffffff"
BINS = {
    3: Look("Hot spot, 99% confidence", "#8c1515"),
    2: Look("Hot spot, 95% confidence", "#d9532c"),
    1: Look("Hot spot, 90% confidence", "#f5a15f"),
    0: Look("Nothing unusual", *_UNREMARKABLE, is_notable=False),
    -1: Look("Cold spot, 90% confidence", "#eaf2fa", COLD_INK),
    -2: Look("Cold spot, 95% confidence", "#d3e5f5", COLD_INK, [45]),
    -3: Look("Cold spot, 99% confidence", "#b5d4ee", COLD_INK, [45, 135]),
}

_HIDDEN, _HIDDEN_LOOK = 9, Look(f"{FEW} (suppressed)", "#00ffffff", "#b8bec4", [45], "#b8bec4")

# Each kind has its hatching, a colour where hot, and a colour where cold.
_KINDS = {
    "new": ((), "#c4161c", "#8fc1e8"),
    "consecutive": ((0,), "#d9532c", "#b5d4ee"),
    "intensifying": ((45,), "#5c0a14", "#a5b4e3"),
    "persistent": ((0, 90), "#8c1515", "#c3cdee"),
    "diminishing": ((135,), "#b5651d", "#d3e5f5"),
    "sporadic": ((90,), "#e8892b", "#d5efee"),
    "oscillating": ((45, 135), "#8e3b76", "#e3dcf2"),
    "historical": ((0, 60, 120), "#7a5c48", "#f3f6fa"),
}
PATTERNS = {
    **{
        f"{kind} hot spot": Look(f"{kind.title()} hot spot", hot, "", hatches, "#ffffff")
        for kind, (hatches, hot, _) in _KINDS.items()
    },
    NO_PATTERN: Look("No pattern", *_UNREMARKABLE, is_notable=False),
    **{
        f"{kind} cold spot": Look(f"{kind.title()} cold spot", cold, COLD_INK, hatches)
        for kind, (hatches, _, cold) in _KINDS.items()
    },
}

CLASSES: dict[Kind, tuple[str, dict[int, Look] | dict[str, Look]]] = {
    Kind.HOTSPOTS: ("gi_bin", BINS),
    Kind.EMERGING: ("pattern", PATTERNS),
}


class CountStyle(NamedTuple):
    field: str
    others: str  # the fields that its style and its page need besides
    apply: Callable[[QgsVectorLayer, About], None]


COUNTS = {
    Kind.FLOWS: CountStyle(
        "people", "origin destination origin_name destination_name status", style_flows
    ),
    Kind.DISPLACEMENT: CountStyle(
        "displaced", "region name date status affected", style_displacement
    ),
    Kind.FORECAST: CountStyle(
        "total", "series date forecast low high total_low total_high chance_of_rise", style_forecast
    ),
    Kind.NETWORK: CountStyle("weight", "origin destination choke_point", style_network),
    Kind.SIMULATION: CountStyle("present", "date region name low high capacity", style_simulation),
    Kind.COMPARISON: CountStyle(
        "scenario",
        "origin destination origin_name destination_name baseline difference restricted",
        style_comparison,
    ),
}


def kind_of(layer: QgsVectorLayer) -> Kind | None:
    """Which styled result a layer is, going by its fields."""
    names = set(layer.fields().names())
    needs = {kind: {field} for kind, (field, _) in CLASSES.items()}
    needs |= {kind: {style.field, *style.others.split()} for kind, style in COUNTS.items()}
    return next((kind for kind, fields in needs.items() if fields <= names), None)


def is_gated(hotspots: QgsVectorLayer) -> bool:
    return {"status", "matches"} <= set(hotspots.fields().names())


def dress(layer: QgsVectorLayer, about: About) -> None:
    """Give a result its style, its link to the temporal controller and its metadata."""
    if about.kind in CLASSES and layer.isSpatial():
        field, looks = CLASSES[about.kind]
        if about.kind is Kind.HOTSPOTS and is_gated(layer):
            field = f"CASE WHEN status = '{SUPPRESSED}' THEN {_HIDDEN} ELSE {field} END"
            looks = BINS | {_HIDDEN: _HIDDEN_LOOK}
        categories = [
            QgsRendererCategory(value, _symbol(look, layer.geometryType()), look.label)
            for value, look in looks.items()
        ]
        layer.setRenderer(QgsCategorizedSymbolRenderer(field, categories))
    elif about.kind in COUNTS and layer.isSpatial():
        COUNTS[about.kind].apply(layer, about)
    elif about.kind in (Kind.POSTS, Kind.SIGHTINGS) and layer.isSpatial():
        dot = {"color": "#b31f3a52", "outline_style": "no", "size": "1.4"}
        layer.setRenderer(QgsSingleSymbolRenderer(QgsMarkerSymbol.createSimple(dot)))
    if about.days or about.kind is not Kind.FLOWS:
        _follow_time(layer)
    layer.setMetadata(layer_metadata(about, layer.fields().names()))


def _symbol(look: Look, geometry: Qgis.GeometryType) -> QgsSymbol:
    outline = {"outline_color": look.outline or look.fill, "outline_width": "0.2"}
    if geometry == Qgis.GeometryType.Point:
        shape = "triangle" if look.outline == COLD_INK else "circle"
        size = "2.8" if look.is_notable else "1.6"
        symbol = QgsMarkerSymbol.createSimple({"name": shape, "size": size, **outline})
    elif geometry == Qgis.GeometryType.Polygon:
        symbol = QgsFillSymbol.createSimple({"joinstyle": "miter", **outline})
    else:
        symbol = QgsSymbol.defaultSymbol(geometry)
    symbol.setColor(QColor(look.fill))
    for angle in look.hatches if geometry == Qgis.GeometryType.Polygon else ():
        lines = QgsLinePatternFillSymbolLayer()
        lines.setLineAngle(angle)
        lines.setDistance(1.1)
        lines.setLineWidth(0.16)
        lines.setColor(QColor(look.hatch_colour))
        symbol.appendSymbolLayer(lines)
    return symbol


def _follow_time(layer: QgsVectorLayer) -> None:
    temporal = layer.temporalProperties()
    dated = {field.name() for field in layer.fields() if field.isDateOrTime()}
    if {"start", "end"} <= dated:
        temporal.setMode(Qgis.VectorTemporalMode.FeatureDateTimeStartAndEndFromFields)
        temporal.setStartField("start")
        temporal.setEndField("end")
    elif "time" in dated:
        temporal.setMode(Qgis.VectorTemporalMode.FeatureDateTimeInstantFromField)
        temporal.setStartField("time")
    elif "date" in dated:
        temporal.setMode(Qgis.VectorTemporalMode.FeatureDateTimeInstantFromField)
        temporal.setStartField("date")
        temporal.setDurationUnits(Qgis.TemporalUnit.Days)
        temporal.setFixedDuration(1)
    else:
        return
    temporal.setLimitMode(Qgis.VectorTemporalLimitMode.IncludeBeginExcludeEnd)
    temporal.setIsActive(True)
