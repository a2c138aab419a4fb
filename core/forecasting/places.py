"""Where each series lies, for the map."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Integers
from ..feedback import listed
from ..readers import world
from ..readers.counts import Counts
from ..readers.raw import Source
from ..readers.sites import read_places
from ..regions import Directory, place_in
from ..session import Session
from .naming import by_series

NAMES_LISTED = 15


class Places(NamedTuple):
    codes: Sequence[str | None]
    positions: Floats  # NaN for a series that has no place


def place_series(
    session: Session, counts: Counts, source: Source | None, renamed: str
) -> Places | None:
    """In the given regions or sites; else at the table's coordinates; else in their countries."""
    if source is None and np.isfinite(counts.positions).any():
        return Places([None] * len(counts.names), counts.positions)
    if source is None and not session.world_map:
        return None
    regions = world.countries(session) if source is None else read_places(session, source)
    meant = by_series(renamed, "RENAME", "Series=Place", counts.names)
    names = [new or old for new, old in zip(meant, counts.names, strict=True)]
    asked = [*names, *map(place_in, names)]
    directory = Directory(session, regions, asked)
    if source is not None and directory.are_mostly_parents(names):
        regions = directory.parents_among(names)
        directory = Directory(session, regions, asked)
    numbers = np.array(
        [directory.find(name if directory.candidates(name) else place_in(name)) for name in names]
    )
    is_found = numbers >= 0
    if source is None and 2 * is_found.sum() <= len(names) and not renamed:
        return None
    _tell(session, directory, names, numbers, with_hints=source is not None)
    if not is_found.any():
        return None
    codes = [regions.codes[number] if number >= 0 else None for number in numbers]
    return Places(codes, np.where(is_found[:, None], regions.centres(numbers.clip(0)), np.nan))


def _tell(
    session: Session,
    directory: Directory,
    names: Sequence[str],
    numbers: Integers,
    *,
    with_hints: bool,
) -> None:
    regions, pairs = directory.regions, list(zip(names, numbers, strict=True))
    if placed := [
        f"{name} at {regions.names[number]}"
        for name, number in pairs
        if number >= 0 and name not in (regions.names[number], regions.codes[number])
    ]:
        session.feedback.info(f"On the map: {listed(placed, NAMES_LISTED)}.")
    if lost := [name for name, number in pairs if number < 0]:
        hints = [
            (name, directory.suggest(place_in(name)) * with_hints) for name in lost[:NAMES_LISTED]
        ]
        session.feedback.warn(
            f"Not on the map, as no single place of {regions.source} fits: "
            + "; ".join(
                f'"{name[:60]}"' + f" (perhaps {hint})" * bool(hint) for name, hint in hints
            )
            + "; and others" * (len(lost) > NAMES_LISTED)
            + ". Name the places with RENAME, as in Series=Place."
        )
