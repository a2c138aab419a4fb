"""Composing SQL. Users' text enters it only as a `literal` or an `identifier`.

Bound parameters would serve too, but they make DuckDB import pandas and cannot stand in a view.
"""

from __future__ import annotations

from collections.abc import Iterable


def literal(text: str) -> str:
    return "'" + text.replace("\0", "").replace("'", "''") + "'"


def literals(texts: Iterable[str]) -> str:
    return "[" + ", ".join(map(literal, texts)) + "]::VARCHAR[]"


def identifier(name: str) -> str:
    return '"' + name.replace("\0", "").replace('"', '""') + '"'
