"""Choosing the cells to count posts in, and saying why."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats
from ..crs import WGS84, project
from ..errors import CrossingsError
from ..session import Session
from ..settings.hotspots import HotspotSettings, Method, Shape
from .grid import (
    COARSEST_KM,
    PAPER_DIVISOR,
    SMALLEST_CELL_KM,
    Grid,
    cell_size_km,
    equal_area_crs,
    round_size_km,
)

SAMPLE_POSTS = 200_000
STRAY_PERCENT = 0.5  # on each side, left out of the area that sets the default cell size
# A position is usable if its uncertainty stays within the cell's neighbourhood.
PRECISION_IN_CELLS = 1.5


def choose_grid(
    session: Session,
    settings: HotspotSettings,
    posts: int,
    matches: int,
    noun: str = "matching posts",
) -> Grid:
    """From the view `chosen`, which has `posts` rows."""
    # Sampling by position, not by row, gives the same grid whatever the order of the file.
    sample = session.arrays(f"""
        SELECT lon, lat, precision_km FROM chosen
        WHERE hash(lon, lat, time) % {max(1, posts // SAMPLE_POSTS)} = 0""")
    if not len(sample["lon"]):
        sample = session.arrays(f"SELECT lon, lat, precision_km FROM chosen LIMIT {SAMPLE_POSTS}")
    crs = equal_area_crs(sample["lon"], sample["lat"])
    if 0 < settings.cell_size_km < SMALLEST_CELL_KM:
        raise CrossingsError(
            f"CELL_SIZE_KM is {settings.cell_size_km:g}, which is less than a phone can locate.",
            f"Give at least {SMALLEST_CELL_KM}, in kilometres, or 0 for an automatic size.",
        )
    size_km = settings.cell_size_km
    if not size_km:
        is_paper = settings.method is Method.PAPER
        area = _area_km2(
            crs, sample["lon"], sample["lat"], settings, 0 if is_paper else STRAY_PERCENT
        )
        divisor = PAPER_DIVISOR if is_paper else 1
        exact = cell_size_km(area, matches, divisor)
        why = (
            f"Cell size by equation 1 of Havas et al., sqrt(2A / n) / d, with an area A of "
            f"{area:,.0f} km², n = {matches:,} {noun} and d = {divisor}: {exact:.3g} km."
        )
        if is_paper:
            size_km = max(exact, SMALLEST_CELL_KM)
        else:
            typical_km = float(np.median(sample["precision_km"]))
            size_km = round_size_km(exact, typical_km / PRECISION_IN_CELLS)
            why += f" Taken as {size_km:g} km, the nearest round size up to {COARSEST_KM} km."
            if typical_km > PRECISION_IN_CELLS * exact:
                why += (
                    f" It allows for positions that are typically only within {typical_km:.3g} km."
                )
        session.feedback.info(f"{why} Set CELL_SIZE_KM to choose another.")
    return Grid(crs, size_km, settings.shape is Shape.HEXAGONS)


def _area_km2(
    crs: str, lon: Floats, lat: Floats, settings: HotspotSettings, stray_percent: float
) -> float:
    """The box around the area of interest, or around the posts."""
    if box := settings.extent:
        lon = np.array([box.west, box.west, box.east, box.east])
        lat = np.array([box.south, box.north, box.south, box.north])
        stray_percent = 0
    points = np.column_stack(project(lon, lat, WGS84, crs))
    points = points[np.isfinite(points).all(axis=1)]
    low, high = np.percentile(
        points, [stray_percent, 100 - stray_percent], axis=0, method="nearest"
    )
    return float(np.prod((high - low) / 1000))
