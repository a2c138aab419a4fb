"""From a name or a code to the places of a network that it stands for."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ..arrays import Flags
from ..errors import CrossingsError
from ..readers import world
from ..regions import Directory, Regions, place_in
from ..session import Session
from ..settings.declare import pairs_in

NUTS_COUNTRIES = {"GR": "EL", "GB": "UK"}  # where NUTS departs from ISO 3166

_NESTED_CODE = re.compile(r"[A-Z]{2}[\dA-Z]{0,3}\d*")


class Finder:
    def __init__(
        self, session: Session, places: Regions, asked: Iterable[str], renamed: str = ""
    ) -> None:
        """`asked` are all the names that will be looked up."""
        self._session, self._places = session, places
        self._renames = {k.casefold(): v for k, v in pairs_in(renamed, "RENAME", "Old=New").items()}
        self._names = {name: self._spellings(name) for name in set(asked)}
        parents = [
            [*own, *prefixes(code)] for code, own in zip(places.codes, places.parents, strict=True)
        ]
        self._directory = Directory(session, replace(places, parents=parents), self._all_spellings)
        self._countries: Directory | None = None

    def find(self, name: str) -> Flags:
        """None are set if nothing fits, or if several places have that name."""
        found = np.zeros(len(self._places), bool)
        for spelling in self._names[name]:
            if own := self._directory.candidates(spelling):
                found[own] = len(own) == 1
                return found
            if parts := self._directory.children(spelling):
                found[parts] = True
                return found
        country, codes = self._country(name), self._places.codes
        if country in codes:
            return np.array([code == country for code in codes])
        return np.array([country in prefixes(code)[:1] for code in codes])

    def insist(self, name: str, where: str) -> Flags:
        if not (found := self.find(name)).any():
            raise CrossingsError(
                f'{where} names "{name[:60]}", which is no single place of the network.',
                f"Use a name or code of the network{self.hint(name)}.",
            )
        return found

    def hint(self, name: str) -> str:
        close = self._directory.suggest(self._names[name][-1])
        return f", perhaps {close}" * bool(close)

    @property
    def _all_spellings(self) -> list[str]:
        return [spelling for own in self._names.values() for spelling in own]

    def _spellings(self, name: str) -> list[str]:
        given = [name, place_in(name)]
        renamed = [self._renames[n.casefold()] for n in given if n.casefold() in self._renames]
        return renamed[:1] or given

    def _country(self, name: str) -> str:
        """How the codes of that country begin, if it is one."""
        if not self._session.world_map:
            return ""
        if self._countries is None:
            countries = world.countries(self._session)
            self._countries = Directory(self._session, countries, self._all_spellings)
        number = self._countries.find(self._names[name][-1])
        iso = self._countries.regions.codes[number] if number >= 0 else ""
        is_used = any(code.startswith(iso) for code in self._places.codes)
        return iso if is_used else NUTS_COUNTRIES.get(iso, "")


def prefixes(code: str) -> list[str]:
    """The codes of the larger regions, if this is a NUTS code or a P-code."""
    return [code[:end] for end in range(2, len(code))] if _NESTED_CODE.fullmatch(code) else []


def names_in(text: str) -> list[str]:
    return [name.strip() for name in re.split("[,;\n]", text) if name.strip()]
