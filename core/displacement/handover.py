"""How far the calls of a silent tower travel, which may be across a border."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from ..geometry import EARTH_RADIUS_KM, unit_vectors
from ..traces.activity import Activity

LONGEST_REACH_KM = 35  # of GSM
ALIKE = 1.2  # any tower within this factor of the nearest may take the calls
TAKEN_OVER = 0.5  # of the lost records; the displaced alone would not bring one tower so many


@dataclass(frozen=True)
class Outages:
    """By tower and day. The last row is for the tower -1, a phone's own position."""

    reach_km: Floats  # from a silent tower, within which a sighting may be at home; else NaN
    is_standing_in: Flags  # it may be taking a silent tower's calls


def find_outages(activity: Activity, days: slice, baseline_days: int, usual_km: float) -> Outages:
    """The reach is `usual_km`, or up to the nearest live towers if they visibly took the calls."""
    spots, is_silent = activity.spots, activity.is_silent[:, days]
    reach = np.where(is_silent, np.float32(usual_km), np.float32(np.nan))
    reach = np.pad(reach, ((0, 1), (0, 0)), constant_values=np.nan)
    outages, points = (
        Outages(reach, np.zeros(reach.shape, bool)),
        np.full((len(is_silent), 3), np.nan),
    )
    fixed = spots.tower >= 0
    points[spots.tower[fixed]] = unit_vectors(spots.lon[fixed], spots.lat[fixed]) * EARTH_RADIUS_KM
    is_placed = np.isfinite(points[:, 0])
    if not usual_km or not is_silent[is_placed].any():
        return outages
    from scipy.spatial import cKDTree

    records = activity.by_tower[:, days]
    shares = records[:, :baseline_days].sum(axis=1) / records[:, :baseline_days].sum()
    for day in np.flatnonzero(is_silent[is_placed].any(axis=0)):
        silent = np.flatnonzero(is_silent[:, day] & is_placed)
        live = np.flatnonzero((records[:, day] > 0) & ~is_silent[:, day] & is_placed)
        if not len(live):
            continue
        distance, nearest = cKDTree(points[live]).query(
            points[silent], [*range(1, min(4, len(live)) + 1)]
        )
        is_near = distance <= np.minimum(ALIKE * distance[:, :1], LONGEST_REACH_KM)
        expected = shares * np.median(records[live, day] / shares[live].clip(1e-9))
        gained = (records[live, day] - expected[live])[nearest]
        lost = np.bincount(nearest[:, 0], expected[silent], len(live))[nearest[:, 0]]
        is_served = (gained * is_near).sum(axis=1) >= TAKEN_OVER * lost
        farthest = 1.01 * (distance * is_near).max(axis=1)
        reach[silent[is_served], day] = np.maximum(farthest[is_served], usual_km)
        is_reached = is_near & (distance <= reach[silent, day, None])
        outages.is_standing_in[live[nearest[is_reached]], day] = True
    return outages
