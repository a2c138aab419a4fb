"""Equal-area grids of squares or hexagons, and the size of their cells."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Columns, Floats, Integers
from ..crs import WGS84, project
from ..geometry import polygon_wkb, unit_vectors
from .neighbours import Neighbours, within

SMALLEST_CELL_KM = 0.05
PAPER_DIVISOR = 12
ROUND_SIZES_KM = (0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 25, 50, 100, 200)
COARSEST_KM = 50  # a larger cell no longer says where to go, so only vague positions call for one
EQUAL_EARTH = "EPSG:8857"

_SAMPLE = 20_000
_HALF = 1 << 20  # a key packs a row and a column, each shifted by this to be positive
_ROW = 2 * _HALF
_SQUARE_STEPS = [(col, row) for row in (-1, 0, 1) for col in (-1, 0, 1)]
_HEXAGON_STEPS = [(col, row) for col, row in _SQUARE_STEPS if col != row or col == 0]


def equal_area_crs(lon: Floats, lat: Floats, step_degrees: int = 10) -> str:
    """Lambert azimuthal around the data, or Equal Earth where they span the globe.

    The centre is rounded, so that an update of the data keeps the same grid.
    """
    step = max(1, len(lon) // _SAMPLE)
    vectors = unit_vectors(lon[::step], lat[::step])
    x, y, z = centre = vectors.mean(axis=0)
    far = vectors @ centre <= np.linalg.norm(centre) * math.cos(math.radians(60))
    if far.mean() > 0.05:
        return EQUAL_EARTH
    centre_lon = round(math.degrees(math.atan2(y, x)) / step_degrees) * step_degrees
    centre_lat = round(math.degrees(math.atan2(z, math.hypot(x, y))) / step_degrees) * step_degrees
    where = f"{abs(centre_lat)}{'NS'[centre_lat < 0]} {abs(centre_lon)}{'EW'[centre_lon < 0]}"
    wkt = f"""PROJCS["WGS 84 / Lambert equal-area at {where}",
        GEOGCS["WGS 84",DATUM["WGS_1984",SPHEROID["WGS 84",6378137,298.257223563]],
            PRIMEM["Greenwich",0],UNIT["degree",0.0174532925199433],AUTHORITY["EPSG","4326"]],
        PROJECTION["Lambert_Azimuthal_Equal_Area"],
        PARAMETER["latitude_of_center",{centre_lat}],PARAMETER["longitude_of_center",{centre_lon}],
        PARAMETER["false_easting",0],PARAMETER["false_northing",0],UNIT["metre",1]]"""
    return " ".join(wkt.split())


def cell_size_km(area_km2: float, matches: int, divisor: float) -> float:
    """Equation 1 of Havas et al."""
    return math.sqrt(2 * area_km2 / matches) / divisor


def round_size_km(size_km: float, at_least_km: float) -> float:
    allowed = [size for size in ROUND_SIZES_KM if size >= at_least_km] or [ROUND_SIZES_KM[-1]]
    wanted = min(max(size_km, SMALLEST_CELL_KM), COARSEST_KM)
    return min(allowed, key=lambda size: abs(math.log(size / wanted)))


@dataclass(frozen=True)
class Grid:
    """Columns run east and rows north from the projection's origin; a hexagon's are axial."""

    crs: str
    size_km: float
    hexagonal: bool = False
    geometry_type = "Polygon"

    def locate(self, lon: Floats, lat: Floats) -> Integers:
        """Each position's key, or -1 at the one point opposite the projection's centre."""
        x, y = project(lon, lat, WGS84, self.crs)
        reachable = np.isfinite(x) & np.isfinite(y)
        x, y = (np.where(reachable, axis, 0) / self._step_m for axis in (x, y))
        col, row = _nearest_hexagon(x, y) if self.hexagonal else (np.floor(x), np.floor(y))
        keys = ((row + _HALF) * _ROW + col + _HALF).astype(np.int64)
        return np.where(reachable, keys, -1)

    def sizes_km(self, keys: Integers) -> Floats | float:
        return self.size_km

    def neighbours(self, keys: Integers, band_km: float) -> Neighbours:
        """`keys` are sorted."""
        if band_km:
            return within(self._centres(keys) / 1000, band_km)
        steps = _HEXAGON_STEPS if self.hexagonal else _SQUARE_STEPS
        wanted = keys[:, None] + [row * _ROW + col for col, row in steps]
        found = np.minimum(np.searchsorted(keys, wanted), len(keys) - 1)
        present = keys[found] == wanted
        return Neighbours(found[present], present.sum(axis=1))

    def describe(self, keys: Integers) -> Columns:
        col, row = _unpacked(keys)
        centres = self._centres(keys)
        lon, lat = project(centres[:, 0], centres[:, 1], self.crs, WGS84)
        if self.hexagonal:
            angles = np.radians(30 + 60 * (np.arange(7) % 6))
            outline = np.column_stack([np.cos(angles), np.sin(angles)]) / math.sqrt(3)
        else:
            outline = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1)]) / 2
        # Rounded to millimetres, so that neighbours share their corners exactly.
        rings = np.round(centres[:, None] + outline * self._step_m, 3)
        return {
            "col": col,
            "row": row,
            "lon": np.where(np.isfinite(lon), np.round(lon, 6), np.nan),
            "lat": np.where(np.isfinite(lat), np.round(lat, 6), np.nan),
            "geometry": polygon_wkb(rings),
        }

    @property
    def label(self) -> str:
        size = f"{self.size_km:.3g}" if self.size_km < 100 else f"{self.size_km:.0f}"
        return f"hexagons as large as {size} km squares" if self.hexagonal else f"{size} km squares"

    @property
    def _step_m(self) -> float:
        """The distance between the centres of neighbours in a row."""
        return 1000 * self.size_km * (math.sqrt(2 / math.sqrt(3)) if self.hexagonal else 1)

    def _centres(self, keys: Integers) -> Floats:
        col, row = _unpacked(keys)
        x, y = (col + row / 2, row * math.sqrt(3) / 2) if self.hexagonal else (col + 0.5, row + 0.5)
        return np.column_stack([x, y]) * self._step_m


def _unpacked(keys: Integers) -> tuple[Integers, Integers]:
    row, col = np.divmod(keys, _ROW)
    return (col - _HALF).astype(np.int32), (row - _HALF).astype(np.int32)


def _nearest_hexagon(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """The centres of even rows and of odd rows form two rectangular lattices."""
    height = math.sqrt(3)
    even_x, even_row = np.round(x), np.round(y / height)
    odd_x, odd_row = np.floor(x) + 0.5, np.floor(y / height) + 0.5
    is_odd = np.hypot(x - odd_x, y - odd_row * height) < np.hypot(x - even_x, y - even_row * height)
    row = 2 * np.where(is_odd, odd_row, even_row)
    return np.where(is_odd, odd_x, even_x) - row / 2, row
