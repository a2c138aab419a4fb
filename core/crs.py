"""Coordinate reference systems: the only module that may call pyproj.

pyproj frees a thread's PROJ context when Python forgets the thread, but keeps pointing at it. On a
thread that Qt or DuckDB reuses, the next call then crashes QGIS (pyproj issue 1509). So every call
is handed to threads that Python owns.
"""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

import numpy as np
from pyproj import CRS, Geod, Proj, Transformer
from pyproj.exceptions import ProjError

from .arrays import Floats
from .errors import CrossingsError

WGS84 = "EPSG:4326"
TRUE_SCALE = 0.02  # a projection that distorts distances by more is not measured in

Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")

_THREADS = ThreadPoolExecutor(4, "crossings-proj")


def _on_own_thread(function: Callable[Arguments, Outcome]) -> Callable[Arguments, Outcome]:
    @wraps(function)
    def handed_over(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Outcome:
        try:
            return _THREADS.submit(function, *arguments, **keywords).result()
        except ProjError as error:
            raise CrossingsError(
                "The layer's CRS cannot be converted to latitude and longitude.",
                "Set a CRS on the Earth in the layer's properties.",
            ) from error

    return handed_over


@lru_cache(maxsize=16)
def _transformer(source: str, target: str) -> Transformer:
    return Transformer.from_crs(source, target, always_xy=True)


@_on_own_thread
def project(x: Floats, y: Floats, source: str, target: str) -> tuple[Floats, Floats]:
    """Longitude or easting comes first. A position outside a CRS's reach becomes infinite."""
    return (x, y) if source == target else _transformer(source, target).transform(x, y)


@_on_own_thread
def geodesic(starts: Floats, ends: Floats) -> Floats:
    """The kilometres between points in degrees, on the ellipsoid."""
    return np.asarray(Geod(ellps="WGS84").inv(*starts.T.copy(), *ends.T.copy())[2]) / 1000


@_on_own_thread
def as_json(crs: str) -> dict[str, Any]:
    return CRS(crs).to_json_dict()


@_on_own_thread
def km_per_unit(crs: str, points: Floats) -> float | None:
    """None where these points must be measured on the globe: in degrees, or in Web Mercator."""
    system = CRS(crs)
    if not system.is_projected:
        return None
    x, y = np.array([points.min(axis=0), points.max(axis=0)]).T
    factors = Proj(system).get_factors(*_transformer(crs, WGS84).transform(x, y))
    scales = np.r_[factors.meridional_scale, factors.parallel_scale]
    is_true = bool((np.abs(scales - 1) <= TRUE_SCALE).all())
    return float(system.axis_info[0].unit_conversion_factor) / 1000 if is_true else None
