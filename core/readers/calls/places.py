"""From the distinct places in the records to spots: a tower or position, and its region."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...arrays import Flags, Floats, Integers
from ...errors import CrossingsError
from ...feedback import listed
from ...locating import Locator
from ...regions import Directory, Regions
from ...session import Session
from .. import positions, world
from ..raw import RawTable, Reason
from ..scan import Scan
from .distinct import Distinct

VAGUE_KM = 50
HARMLESS_ID = 7  # characters; a longer "tower" may be a phone number in the wrong column
COAST_KM, WORLD_COAST_KM = 2, 20  # how far off its outline a region still takes a position
ROWS_A_TOWER = 100  # positions with no id that recur less often are phones' own, not towers'

_WORLD_CODE = re.compile(r"([A-Z]{2}|-1)(-.+)?")
_DAYS = 1 << 18  # a key packs a place and a day


@dataclass(frozen=True)
class Spots:
    """In order of region, and of the session's table `spots`. Those with a problem come first."""

    regions: Regions
    region: Integers  # -1 where there is a problem
    problem: Integers
    lon: Floats
    lat: Floats
    tower: Integers  # the same for a mast that has moved; -1 for a phone's own position
    noun: str  # what a `tower` is: a tower, or a region where the records name nothing finer
    keys: Integers  # sorted: a place and the day from which it is at the spot in `targets`
    targets: Integers

    @cached_property
    def regions_used(self) -> Integers:
        return np.unique(self.region[self.region >= 0])

    def of(self, place: Integers, day: Integers) -> Integers:
        """The spot of each place on that day, for a mast may have moved."""
        if len(self.keys) == self.keys[-1] // _DAYS + 1:
            return self.targets.take(place)
        keys = place.astype(np.int64) * _DAYS + np.clip(day, 0, _DAYS - 1)
        return self.targets[np.searchsorted(self.keys, keys, "right") - 1]


def find_spots(
    session: Session,
    places: Distinct,
    tables: Sequence[RawTable],
    regions: Regions | None,
    *,
    rows: int,
    has_towers: bool,
    columns_were_chosen: bool,
) -> Spots:
    places.store(session, "places")
    session.run(
        f"""CREATE OR REPLACE TABLE places AS {
            positions.parsed('''
        SELECT * REPLACE (file::INTEGER AS file, precision_km::DOUBLE AS precision_km,
            tidy(cell) AS cell,
            region_code(tidy(region), (SELECT are_countries(region) FROM places)) AS region),
            NULL::reason AS problem FROM places''')
        }"""
    )
    positions.check(Scan(session, "places", tables), columns_were_chosen)
    session.run(f"""
        CREATE TABLE visited AS {_with_towers(session) if has_towers else _DIRECT};
        CREATE TABLE unsorted_spots AS
        SELECT DISTINCT cell, region, lon, lat, problem FROM visited ORDER BY ALL""")
    found = session.arrays("""
        SELECT coalesce(lon, 'nan') AS lon, coalesce(lat, 'nan') AS lat,
            coalesce(enum_code(problem) + 1, 0)::UTINYINT AS problem,
            cell IS NOT NULL AS has_id,
            dense_rank() OVER (ORDER BY cell, CASE WHEN cell IS NULL THEN rowid END) AS tower,
            dense_rank() OVER (ORDER BY region NULLS LAST) - 1 AS named
        FROM unsorted_spots ORDER BY rowid""")
    lon, lat, problem = found["lon"], found["lat"], found["problem"]
    regions, region = _regions_of(session, lon, lat, found["named"], problem == 0, regions)
    problem = np.where((region < 0) & (problem == 0), Reason.OUTSIDE.number, problem)
    order = np.argsort(region, kind="stable")
    session.store("spot_order", {"spot": np.argsort(order).astype(np.int32)})
    session.run("""CREATE TABLE spots AS SELECT spot, cell, lon, lat, region, problem
        FROM unsorted_spots POSITIONAL JOIN spot_order ORDER BY spot""")
    same = " AND ".join(
        f"visited.{name} IS NOT DISTINCT FROM spots.{name}"
        for name in ("cell", "region", "lon", "lat", "problem")
    )
    links = session.arrays(f"""
        SELECT number::BIGINT * {_DAYS} + CASE WHEN since = min(since) OVER (PARTITION BY number)
            THEN 0 ELSE greatest(since - DATE '1970-01-01', 1) END AS key, spot
        FROM visited JOIN spots ON {same} ORDER BY key, since""")
    is_tower = found["has_id"] | (~np.isnan(lon) & (rows >= ROWS_A_TOWER * len(lon)))
    is_fixed = (is_tower | np.isnan(lon)) & (problem == 0)
    tower = np.full(len(lon), -1, np.int32)
    tower[is_fixed] = np.unique(found["tower"][is_fixed], return_inverse=True)[1]
    return Spots(
        regions,
        region[order].astype(np.int32),
        problem[order],
        lon[order],
        lat[order],
        tower[order],
        "tower" if is_tower.any() else "region",
        np.insert(links["key"], 0, 0),
        np.insert(links["spot"], 0, 0),
    )


_DIRECT = f"""
    SELECT number, DATE '1900-01-01' AS since, exact_id(cell) AS cell, region,
        CASE WHEN problem IS NULL AND lat IS NOT NULL THEN lon END AS lon,
        CASE WHEN problem IS NULL AND lon IS NOT NULL THEN lat END AS lat,
        CASE WHEN precision_km > {VAGUE_KM} THEN {Reason.VAGUE_POSITION.sql}
            WHEN region IS NULL THEN coalesce(
                problem, CASE WHEN lon + lat IS NULL THEN {Reason.NO_POSITION.sql} END)
        END AS problem
    FROM places"""


def _with_towers(session: Session) -> str:
    """An id is matched as written if it can be, and else without its leading zeros."""
    (has_area,) = session.row("SELECT bool_or(has_area) FROM towers")
    name = f"concat_ws('-', {'tower_name(area)' if has_area else 'NULL'}, tower_name(cell))"
    is_asked = "exact_id(cell) IS NOT NULL AND region IS NULL AND lon IS NULL"
    return f"""
        WITH asked AS (SELECT *, {name} AS written FROM places WHERE {is_asked}),
        loose AS (
            SELECT loose_name(name) AS loose, min(name) AS name FROM towers
            GROUP BY ALL HAVING min(name) = max(name)
        ), named AS (
            SELECT number, concat_ws('-', exact_id(area), exact_id(cell)) AS label,
                CASE WHEN written IN (SELECT name FROM towers) THEN written ELSE name END AS name
            FROM asked LEFT JOIN loose ON loose_name(written) = loose
        )
        SELECT number, coalesce(since, DATE '1900-01-01') AS since,
            CASE WHEN problem IS NULL THEN coalesce(cell, label) ELSE label END AS cell,
            region, lon, lat,
            CASE WHEN since IS NULL THEN {Reason.UNKNOWN_TOWER.sql}
                WHEN region IS NULL AND lon IS NULL THEN {Reason.UNPLACED_TOWER.sql}
                ELSE problem END AS problem
        FROM named LEFT JOIN towers USING (name)
        UNION ALL {_DIRECT} WHERE NOT ({is_asked})"""


def _regions_of(
    session: Session,
    lon: Floats,
    lat: Floats,
    named: Integers,
    usable: Flags,
    given: Regions | None,
) -> tuple[Regions, Integers]:
    """The user's polygons outrank a column of regions, which outranks the world's provinces."""
    texts = [
        text
        for (text,) in session.rows(
            "SELECT DISTINCT region FROM unsorted_spots WHERE region IS NOT NULL ORDER BY region"
        )
    ]
    by_position = usable & ~np.isnan(lon) & ((named >= len(texts)) | (given is not None))
    by_name = usable & ~by_position
    regions = given or Regions.unmapped([])
    if given is None and (by_position.any() or all(map(_WORLD_CODE.fullmatch, texts))):
        regions = _world(session, texts, bool(by_position.any()))
    region = np.full(len(lon), -1)
    if by_position.any():
        region[by_position] = _locate(regions, lon[by_position], lat[by_position], given is None)
    if by_name.any():
        wanted = np.unique(named[by_name])
        numbers = np.full(len(texts), -1)
        regions, numbers[wanted] = _look_up(session, regions, [texts[n] for n in wanted], given)
        region[by_name] = numbers[named[by_name]]
    return regions, region


def _world(session: Session, codes: Sequence[str], has_positions: bool) -> Regions:
    """The provinces, or the countries where these codes are all theirs."""
    if has_positions or (session.world_map and any("-" in code for code in codes)):
        return world.provinces(session)
    countries = world.countries(session) if session.world_map and codes else Regions.unmapped([])
    return countries if set(codes) <= set(countries.codes) else Regions.unmapped([])


def _locate(regions: Regions, lon: Floats, lat: Floats, is_world: bool) -> Integers:
    locator = Locator(regions.shapes)
    found = locator.locate(lon, lat, WORLD_COAST_KM if is_world else COAST_KM)
    if (found < 0).mean() > 0.5 and (locator.locate(lat, lon) >= 0).mean() > 0.5:
        raise CrossingsError(
            f"Latitude and longitude look swapped: most positions lie outside {regions.source}, "
            "and inside it when swapped.",
            "Swap the two column names.",
        )
    return found


def _look_up(
    session: Session, regions: Regions, texts: Sequence[str], given: Regions | None
) -> tuple[Regions, list[int]]:
    """A name that fits no polygon is a region of its own, under the first of its spellings."""
    numbers = dict.fromkeys(texts, -1)
    if given:
        directory = Directory(session, given, texts)
        numbers = {text: directory.find(text) for text in texts}
        if lost := [text for text in texts if numbers[text] < 0]:
            session.feedback.warn(
                f"These regions are counted but not drawn, since {given.source} has no single "
                f"polygon for them: {listed(lost)}."
            )
    elif len(regions):
        by_code = {code: number for number, code in enumerate(regions.codes)}
        numbers = {text: by_code.get(text, -1) for text in texts}
    own: dict[str, tuple[int, str]] = {}
    for text in texts:
        if numbers[text] < 0:
            numbers[text], _ = own.setdefault(text.casefold(), (len(regions) + len(own), text))
    return regions + Regions.unmapped([text for _, text in own.values()]), list(numbers.values())
