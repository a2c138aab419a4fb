"""Emerging hot spots: each cell's course over all periods."""

from __future__ import annotations

from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import numpy as np

from ..about import About, Kind
from ..crs import WGS84
from ..errors import CrossingsError
from ..feedback import counted
from ..geometry import geometry_type, shapes_from
from ..readers import times
from ..readers.features import only_table, read_features
from ..readers.headers import Vocabulary
from ..readers.plain_posts import VOCABULARY as POST_COLUMNS
from ..readers.raw import RawTable, Reason, Source
from ..readers.scan import Account, Cells
from ..readers.sources import open_tables
from ..results import GEOMETRY, Result
from ..session import Session
from ..settings.hotspots import HotspotSettings
from ..sql import identifier, literals
from .finding import find_hotspots
from .patterns import PATTERNS, classify, mann_kendall
from .significance import two_sided_p

FEWEST_STEPS, ADVISED_STEPS = 3, 10

_SCORES = ("start", "gi_z", "gi_bin")
_IDENTITY = ("col", "row", "region", "name", "lon", "lat")
_VOCABULARY = Vocabulary({name: name for name in (*_SCORES, *_IDENTITY)} | POST_COLUMNS.spellings)


def emerging_hotspots(
    session: Session,
    source: Source,
    regions: Source | None,
    settings: HotspotSettings,
    towers: Source | None = None,
) -> tuple[Result, Account]:
    """From a result of `hotspots`, or from posts, whose hot spots are then found first."""
    is_folder = isinstance(source, Path) and source.is_dir()
    tables = [] if is_folder or settings.field else open_tables(session, source, _VOCABULARY)
    if any(map(_is_scored, tables)):
        spots, account = _read(session, only_table(tables, _is_scored))
    else:
        spots, account = find_hotspots(session, tables or source, regions, settings, towers)
    columns = {name.lower() for name in session.types(spots.query)}
    if "start" not in columns:
        raise CrossingsError(
            "Emerging hot spots need periods, and the input has no column start.",
            "Give each row the first day of its period, in a column named start.",
        )
    identity = [identifier(name) for name in (*_IDENTITY, GEOMETRY) if name in columns]
    if not identity:
        raise CrossingsError(
            "The input does not say which cell each row is about.",
            "Keep the geometry, or the columns col and row, of the hot spot result.",
        )
    steps = _number(session, spots.query, identity)
    rows = session.arrays("SELECT cell, step, gi_z, gi_bin FROM numbered ORDER BY cell, step")
    cell, step = rows["cell"], rows["step"]
    if ((np.diff(cell) == 0) & (np.diff(step) == 0)).any():
        raise CrossingsError(
            "The input has several rows for one cell and period.",
            "Use the result of a single run of Hot spots.",
        )
    trend_z = mann_kendall(cell, step, rows["gi_z"], steps, session.feedback)
    patterns = {
        "cell": np.arange(len(trend_z)),
        "pattern": classify(cell, step, rows["gi_bin"], trend_z, steps),
        "trend_z": trend_z,
        "trend_p": two_sided_p(trend_z),
        "hot_periods": np.bincount(cell[rows["gi_bin"] > 0], minlength=len(trend_z)),
        "cold_periods": np.bincount(cell[rows["gi_bin"] < 0], minlength=len(trend_z)),
    }
    session.store("patterns", patterns)
    method = (
        f"Each cell is classed by when it was hot or cold in {counted(steps, 'period')}, "
        f"and by a Mann-Kendall test for a trend. {spots.about.method}"
    )
    title = spots.about.title.replace("Hot spots", "Emerging hot spots")
    about = replace(spots.about, kind=Kind.EMERGING, title=title, method=method.strip())
    query = f"""
        SELECT ({literals(PATTERNS)})[pattern + 1] AS pattern, trend_z, trend_p, hot_periods,
            cold_periods, {", ".join(identity)}
        FROM patterns JOIN places USING (cell) ORDER BY cell"""
    return replace(spots, about=about, query=query), account


def _is_scored(table: RawTable) -> bool:
    return any(table.find(name) in table.columns for name in ("gi_z", "gi_bin"))


def _read(session: Session, table: RawTable) -> tuple[Result, Account]:
    if missing := [name for name in _SCORES if table.find(name) not in table.columns]:
        raise CrossingsError(
            f"{table.name} has no column {' or '.join(missing)}.",
            "Use the whole result of Hot spots on several periods, or a file of posts.",
        )
    cells = Cells(table)
    kinds = {"col": "INTEGER", "row": "INTEGER", "lon": "DOUBLE", "lat": "DOUBLE"}
    identity = {
        name: f"TRY_CAST(decimal_number({cells.typed(name)}) AS {kinds[name]})"
        if name in kinds
        else cells(name)
        for name in _IDENTITY
        if table.find(name) in table.columns
    }
    scores = {name: f"decimal_number({cells.typed(name)})" for name in ("gi_z", "gi_bin")}
    reject = f"""CASE WHEN {times.MISSING} THEN {Reason.NO_TIME.sql}
        WHEN isfinite(gi_z + gi_bin) IS NOT TRUE THEN {Reason.NO_VALUE.sql} END"""
    roles = {"time": cells("start"), **scores, **identity}
    found = read_features(session, "spots", cells, roles, reject)
    account = found.scan.account()
    names = [*map(identifier, identity), *([GEOMETRY] if table.crs is not None else [])]
    query = f"""SELECT {", ".join(["time::DATE AS start", "gi_z", "gi_bin", *names])}
        FROM spots WHERE problem IS NULL"""
    distinct = session.batches(f"SELECT DISTINCT {GEOMETRY} FROM spots").read_all()
    starts = [day for (day,) in session.rows(f"SELECT DISTINCT start FROM ({query}) ORDER BY 1")]
    length = min(np.diff(starts), default=timedelta(1))
    days = starts[0], starts[-1] + length - timedelta(1)
    about = table.about or About(Kind.HOTSPOTS, "Hot spots", account.sources, days=days)
    crs = WGS84 if table.crs is None else table.crs
    return Result(about, query, crs, geometry_type(shapes_from(distinct[GEOMETRY]))), account


def _number(session: Session, query: str, identity: list[str]) -> int:
    """Make the tables `places` and `numbered`, and return the number of steps.

    A period in which no cell has a post is a gap in the data, so it is not a step.
    """
    key = f"hash({', '.join(identity)})"
    session.run(f"""
        CREATE OR REPLACE TABLE keyed AS SELECT *, {key} AS place_key FROM ({query});
        CREATE OR REPLACE TABLE places AS
            SELECT row_number() OVER (ORDER BY {", ".join(identity)}) - 1 AS cell, *
            FROM (SELECT DISTINCT place_key, {", ".join(identity)} FROM keyed);
        CREATE OR REPLACE TABLE steps AS
            SELECT start, row_number() OVER (ORDER BY start::DATE) - 1 AS step
            FROM (SELECT DISTINCT start FROM keyed WHERE start IS NOT NULL);
        CREATE OR REPLACE VIEW numbered AS SELECT cell, step, gi_z, gi_bin
            FROM keyed JOIN places USING (place_key) JOIN steps USING (start)""")
    steps: int = session.row("SELECT count(*) FROM steps")[0]
    if steps < FEWEST_STEPS:
        raise CrossingsError(
            f"The input has {counted(steps, 'period')}; a pattern needs at least {FEWEST_STEPS}.",
            "Use a shorter PERIOD_DAYS, or data from a longer time.",
        )
    if steps < ADVISED_STEPS:
        session.feedback.warn(f"With {steps} periods, under {ADVISED_STEPS}, trends seldom show.")
    return steps
