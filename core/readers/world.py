"""The countries and provinces that ship with QGIS, for when the user gives no regions."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
import shapely

from ..errors import CrossingsError
from ..regions import Regions
from ..results import GEOMETRY
from ..session import Session

CREDIT = "Natural Earth"
# Names that are out of date, or too long for a list
RENAMED = {
    "Macedonia": "North Macedonia",
    "Turkey": "Türkiye",
    "Swaziland": "Eswatini",
    "eSwatini": "Eswatini",
    "S. Sudan": "South Sudan",
    "Czech Republic": "Czechia",
    "Republic of Serbia": "Serbia",
    "United States of America": "United States",
    "United Republic of Tanzania": "Tanzania",
}
# As the tables of UN agencies spell them
OTHER_NAMES = {
    "BO": "Bolivia (Plurinational State of)",
    "CD": "DRC|DR Congo|Dem. Rep. of the Congo",
    "IR": "Iran (Islamic Republic of)|Iran (Islamic Rep. of)",
    "LA": "Lao People's Democratic Republic|Lao People's Dem. Rep.",
    "MD": "Republic of Moldova|Rep. of Moldova",
    "MK": "fYRoM|The former Yugoslav Republic of Macedonia",
    "PS": "State of Palestine",
    "RU": "Russian Federation",
    "SY": "Syrian Arab Republic|Syrian Arab Rep.",
    "TZ": "United Rep. of Tanzania",
    "VE": "Venezuela (Bolivarian Republic of)",
}
# Provinces that carry a neighbour's name, by their name in GeoNames, which the map also has
MISNAMED = {
    "Qarku i Tiranes": "Tiranë",
    "Panjshir": "Panjshir",
    "Wilayat-e Daykundi": "Daykundi",
    "Karonga District": "Karonga",
    "Kiruhura District": "Kiruhura",
    "Rasinski Okrug": "Rasinski",
}


def provinces(session: Session) -> Regions:
    """Coded as `HT-Ouest`, since the map has no ISO codes for them."""
    rows = _rows(session, "states_provinces", "iso_a2", "name", "gn_name", "admin", GEOMETRY)
    isos, given, others, lands, shapes = zip(*rows, strict=True)
    names = [MISNAMED.get(other, name) for name, other in zip(given, others, strict=True)]
    uses, codes = Counter(zip(isos, names, strict=True)), dict[str, None]()
    for number, (iso, name, other) in enumerate(zip(isos, names, others, strict=True)):
        if uses[iso, name] > 1:  # mostly a city and the province around it
            names[number] = other or name
        code = f"{iso}-{names[number]}"
        codes[f"{code} 2" if code in codes else code] = None
    parents = [(iso, RENAMED.get(land, land), land) for iso, land in zip(isos, lands, strict=True)]
    return Regions(CREDIT, list(codes), names, _shapes(shapes), [{n} for n in given], parents)


def countries(session: Session) -> Regions:
    """Coded by ISO 3166 alpha-2."""
    rows = _rows(session, "countries", "iso_a2", "NAME", "ISO_A3", GEOMETRY)
    codes, short_names, long_codes, shapes = zip(*rows, strict=True)
    full_names = dict(sorted(_rows(session, "states_provinces", "iso_a2", "admin"), reverse=True))
    names, aliases = [], []
    for code, short, long_code in zip(codes, short_names, long_codes, strict=True):
        full = full_names.get(code, short) if code != "PS" else short  # not one of its two parts
        name = full if "." in short else short
        names.append(RENAMED.get(name, name))
        others = OTHER_NAMES.get(code, "").split("|")
        aliases.append(set(filter(None, [short, full, long_code, *others])))
    return Regions(CREDIT, codes, names, _shapes(shapes), aliases, [()] * len(codes))


def _rows(session: Session, layer: str, *columns: str) -> list[tuple[Any, ...]]:
    """Those that have a name, which is the second column."""
    if not (session.read_vector and session.world_map and session.world_map.is_file()):
        raise CrossingsError("QGIS's map of the world is not available.", "Give REGIONS.")
    table = next(each for each in session.read_vector(session.world_map) if each.name == layer)
    batches = table.stream(columns, lambda _: session.feedback.check())
    return [
        row
        for batch in batches
        for row in zip(*(column.to_pylist() for column in batch.columns), strict=True)
        if row[1]
    ]


def _shapes(wkb: tuple[bytes, ...]) -> Any:
    return shapely.from_wkb(np.array(wkb, object))
