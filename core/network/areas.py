"""The places of a network from nested regions, each country at a level of its own."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import shapely

from ..arrays import Floats, Integers
from ..crs import WGS84
from ..errors import CrossingsError
from ..geometry import reproject
from ..readers import world
from ..regions import Regions
from ..session import Session
from .naming import NUTS_COUNTRIES, Finder, names_in, prefixes

EQUAL_AREA = "EPSG:6933"
_ADDED_UP = ("population", "capacity")


def choose_areas(session: Session, regions: Regions, areas: str) -> Regions:
    """With their `density`. A layer that has all levels, as NUTS does, gives its finest."""
    finest, chains = _finest(regions), _chains(regions)
    entries = [tuple(map(str.strip, entry.partition("="))) for entry in names_in(areas)]
    finder = Finder(session, regions.only(finest), [name for name, _, _ in entries])
    sizes = Counter(code for number in finest for code in chains[number])
    codes = {} if entries else {number: regions.codes[number] for number in finest}
    for name, _, level in entries:  # a later entry takes its part out of an earlier one
        if level and not re.fullmatch(r"\d", level):
            raise CrossingsError(
                f'AREAS gives {name} the level "{level}".', "Write DE=1, AT=2, HU."
            )
        inside = finest if name == "*" else finest[finder.insist(name, "AREAS")]
        whole = (n for n, code in enumerate(chains[inside[0]]) if sizes[code] <= len(inside))
        depth = int(level or next(whole))
        own = {number: chains[number][: depth + 1][-1] for number in inside}
        codes = own | codes if name == "*" else codes | own
    members: dict[str, list[int]] = defaultdict(list)
    for number, code in sorted(codes.items()):
        members[code].append(number)
    return _merged(session, regions, members)


def _finest(regions: Regions) -> Integers:
    """A code that begins another one is a larger region only if it also covers it."""
    numbers = {code: number for number, code in enumerate(regions.codes)}
    points = shapely.points(regions.centres())
    larger = {
        numbers[prefix]
        for code, point in zip(regions.codes, points, strict=True)
        for prefix in prefixes(code)
        if prefix in numbers
        and shapely.area(shape := regions.shapes[numbers[prefix]])
        and shape.intersects(point)
    }
    return np.array([number for number in range(len(regions)) if number not in larger])


def _chains(regions: Regions) -> list[list[str]]:
    """For each region, the codes from its country down to itself."""
    known = {*regions.codes, *(label for own in regions.parents for label in own)}
    is_nuts = len({len(code) for code in regions.codes} - {2, 3, 4, 5}) == 0 and not any(
        len(label) > 2 and code.startswith(label)
        for code, own in zip(regions.codes, regions.parents, strict=True)
        for label in own
    )
    return [
        [*(p for p in prefixes(code) if is_nuts or len(p) == 2 or p in known), code]
        for code in regions.codes
    ]


def _merged(session: Session, regions: Regions, members: Mapping[str, Sequence[int]]) -> Regions:
    numbers = {code: number for number, code in enumerate(regions.codes)}
    has_countries = any(len(code) == 2 and len(own) > 1 for code, own in members.items())
    countries = _country_names(session) if has_countries else {}
    shapes, names, aliases, parents = [], [], [], []
    for code, own in members.items():
        shared = set.intersection(*(set(regions.parents[number]) for number in own))
        if (number := numbers.get(code)) is not None:
            name, shape = regions.names[number], regions.shapes[number]
        else:
            name = _name_of(code, own, shared, regions)
            shape = shapely.union_all(regions.shapes[list(own)])
        names.append(countries.get(code, name))
        shapes.append(shape)
        aliases.append([name])
        shared |= set(regions.aliases[own[0]] if len(own) == 1 else ())  # a country with one site
        parents.append(sorted(n for n in shared - {code, name} if any(map(str.isalpha, n))))
    values = _values(regions, list(members.values()))
    return Regions(regions.source, list(members), names, np.array(shapes), aliases, parents, values)


def _name_of(code: str, own: Sequence[int], shared: set[str], regions: Regions) -> str:
    """The label that exactly these regions have in common."""
    labels = (label for label in regions.parents[own[0]] if label in shared and label != code)
    return next((n for n in labels if sum(n in each for each in regions.parents) == len(own)), code)


def _country_names(session: Session) -> dict[str, str]:
    """In English, where NUTS has MAGYARORSZÁG."""
    countries = world.countries(session) if session.world_map else Regions.unmapped([])
    names = dict(zip(countries.codes, countries.names, strict=True))
    return names | {nuts: names[iso] for iso, nuts in NUTS_COUNTRIES.items() if iso in names}


def _values(regions: Regions, members: Sequence[Sequence[int]]) -> dict[str, Floats]:
    """People are added up, and other fields averaged by area."""
    km2 = shapely.area(reproject(regions.shapes, WGS84, EQUAL_AREA)) / 1e6
    given = dict(regions.values)
    if np.isnan(given["density"]).all():  # a site's is its population
        given["density"] = given["population"] / np.where(km2 > 0, km2, 1)

    def merged(name: str, own: Sequence[int]) -> float:
        known = [number for number in own if np.isfinite(given[name][number])]
        if name in _ADDED_UP and known:
            return float(given[name][known].sum())
        return float(np.average(given[name][known], weights=km2[known] + 1e-9)) if known else np.nan

    return {name: np.array([merged(name, own) for own in members]) for name in given}
