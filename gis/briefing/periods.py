"""Which periods of a result get a page."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from datetime import date, timedelta

from qgis.core import Qgis, QgsFeature, QgsFeatureRequest, QgsVectorLayer

from ...core.about import About
from ...core.errors import CrossingsError
from ...core.periods import span
from .page import as_date, day_filter, days_in, features, number


def periods_shown(
    layer: QgsVectorLayer, about: About, day: date | None, notable: str, weight: str
) -> list[tuple[date | None, str]]:
    """The period with that day; by default the latest, and the strongest if that is another.

    A period is as strong as the `weight` of its features that pass the test `notable`.
    """
    starts = days_in(layer, "start")
    if not starts:
        return [(None, "")]
    if day:
        start = max((each for each in starts if each <= day), default=starts[0])
        if not start <= day <= _last_day(features(layer, day_filter("start", start), 1), date.max):
            raise CrossingsError(
                f"{layer.name()} has no period that includes {day}.",
                f"Choose a day with data. Its periods start from {starts[0]} to {starts[-1]}.",
            )
        return [(start, "")]
    strength: dict[date | None, float] = defaultdict(float)
    request = QgsFeatureRequest().setFilterExpression(notable)
    for feature in layer.getFeatures(request.setFlags(Qgis.FeatureRequestFlag.NoGeometry)):
        strength[as_date(feature["start"])] += number(feature, weight)
    strongest = max(strength, key=strength.__getitem__, default=starts[-1])
    if not strength and about.surges:
        strongest = about.surges[-1]
    if strongest == starts[-1]:
        return [(strongest, "")]
    return [(starts[-1], "the latest period"), (strongest, "the strongest period")]


def subtitle(about: About, start: date | None, shown: Sequence[QgsFeature], remark: str) -> str:
    days, ending = about.days, ""
    if start:
        days = start, _last_day(shown, start)
        if about.days and about.days[1] < days[1]:
            ending = f"with data to {span(*about.days[1:] * 2)}"
    return ", ".join(filter(None, [days and span(*days), remark, ending]))


def _last_day(shown: Sequence[QgsFeature], otherwise: date) -> date:
    end = as_date(shown[0]["end"]) if shown and "end" in shown[0].fields().names() else None
    return end - timedelta(1) if end else otherwise
