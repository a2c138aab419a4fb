"""The scores of all cells and periods as the rows of a result."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Integers
from ..periods import Periods
from ..session import Session
from ..settings.hotspots import Baseline, HotspotSettings
from ..sql import literals
from .by_period import Period
from .counting import Cells
from .districts import Districts
from .getis_ord import Scores


def store_scores(
    session: Session,
    cells: Cells,
    keys: Integers,
    calendar: Periods,
    periods: Sequence[Period],
    scores: Sequence[Scores],
    baselines: Sequence[Baseline],
) -> str:
    """Put the scores in the session, and return the query for the result."""
    sizes = [len(period.cells) for period in periods]
    columns = {
        "period": np.repeat([period.index for period in periods], sizes),
        "cell": np.concatenate([period.cells for period in periods]),
        "posts": np.concatenate([period.posts for period in periods]),
        "matches": np.concatenate([period.matches for period in periods]),
        **{name: np.concatenate([each[name] for each in scores]) for name in scores[0]},
    }
    usual = ""
    if baselines:
        columns["baseline"] = np.repeat([list(Baseline).index(b) + 1 for b in baselines], sizes)
        names = literals(baseline.name.lower() for baseline in Baseline)
        usual = f", round(expected, 3) AS expected, ({names})[baseline] AS baseline"
    session.store("scores", columns)
    session.store("cells", {"cell": np.arange(len(keys)), **cells.describe(keys)})
    place, names, joined = 'col, "row"', "", "cells"
    if isinstance(cells, Districts):
        place, names = 'NULL::INTEGER AS col, NULL::INTEGER AS "row"', ", code AS region, name"
        joined = "(FROM cells JOIN regions ON region_row = regions.rowid)"
    return f"""
        SELECT {calendar.bounds_sql("period")},
            {place}, posts, matches, value, gi_z, gi_p, gi_bin{usual}{names}, lon, lat, geometry
        FROM scores JOIN {joined} USING (cell) ORDER BY period, cell"""


def describe_cells(settings: HotspotSettings, cells: Cells) -> str:
    band = settings.distance_band_km
    near = f"the cells within {band:g} km" if band else "the cells that touch it"
    return f"counted in {cells.label}, and each cell is judged with {near}"
