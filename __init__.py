"""Crossings: offline maps of where people are moving."""

from __future__ import annotations


def classFactory(iface: object) -> object:
    """QGIS's entry point. The import waits until now, so that `core` runs without QGIS."""
    from .plugin import Plugin

    return Plugin()
