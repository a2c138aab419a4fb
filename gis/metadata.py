"""A result's sources and settings, for people in QGIS's metadata and for our tools as JSON."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from html import escape

from qgis.core import QgsLayerMetadata

from ..core.about import About, Kind
from ..core.privacy import RESTRICTED_MARK, is_restricted

ABOUT_KEY = "CROSSINGS_ABOUT"
ABOUT_FORMAT = 1


def about_to_json(about: About) -> str:
    return json.dumps(
        {**asdict(about), "kind": about.kind.value, "format": ABOUT_FORMAT}, default=str
    )


def about_from_json(text: str | None) -> About | None:
    with suppress(ValueError, KeyError, TypeError):
        stored = json.loads(text or "")
        days = stored["days"] and tuple(map(date.fromisoformat, stored["days"]))
        return About(
            Kind(stored["kind"]),
            str(stored["title"]),
            tuple(map(str, stored["sources"])),
            tuple(map(str, stored["settings"])),
            str(stored["method"]),
            days,
            tuple(map(date.fromisoformat, stored["surges"])),
            tuple(map(str, stored.get("notes", ()))),
            float(stored.get("largest", 0)),
            float(stored.get("unshown", 0)),
            str(stored.get("unit", About.unit)),
            str(stored.get("verdict", "")),
            tuple(
                (str(series), date.fromisoformat(day), None if value is None else float(value))
                for series, day, value in stored.get("past", ())
            ),
        )
    return None


def layer_name(about: About, columns: Iterable[str]) -> str:
    return f"{RESTRICTED_MARK} {about.title}" if is_restricted(columns) else about.title


def layer_metadata(about: About, columns: Collection[str]) -> QgsLayerMetadata:
    sources = f"Sources: {', '.join(about.sources)}"
    settings = f"Settings: {', '.join(about.settings)}"
    metadata = QgsLayerMetadata()
    metadata.setTitle(_as_text(layer_name(about, columns)))
    metadata.setType("dataset")
    metadata.setAbstract(
        _as_text(
            "\n".join(filter(None, [about.method, about.verdict, *about.notes, sources, settings]))
        )
    )
    metadata.setHistory(["Made by Crossings"])
    if is_restricted(columns):
        advice = f"{RESTRICTED_MARK}: rows about single people. Do not share or publish."
        metadata.setConstraints([QgsLayerMetadata.Constraint(advice, "access")])
    return metadata


def _as_text(text: str) -> str:
    """QGIS shows metadata as HTML."""
    return escape(text, quote=False)
