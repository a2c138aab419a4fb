"""Regions, and finding them by the codes and names that people write."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from itertools import chain
from typing import Any

import numpy as np
import shapely

from .arrays import Floats, Integers
from .geometry import Shapes
from .readers.headers import simplified
from .session import Session
from .text.folding import define_fold, fold_all

SUGGESTIONS, LEAST_LIKENESS = 3, 0.5
_ABOUT_THE_COUNT = {
    "",
    *"arrivals arrival departures entries crossings refugees migrants people individuals daily new "
    "total ind cumulative sea land mainland to in into at the arrivees entrees en au a llegadas "
    "entradas ankunfte nach".split(),
}


@dataclass(frozen=True)
class Regions:
    source: str
    codes: Sequence[str]  # distinct
    names: Sequence[str]
    shapes: Shapes  # valid, in degrees; None where only the code is known
    aliases: Sequence[Collection[str]]  # other names and codes of each region
    parents: Sequence[Collection[str]]  # the names and codes of those it lies in
    values: Mapping[str, Floats] = field(default_factory=dict)  # numeric fields that were asked for

    @classmethod
    def unmapped(cls, codes: Sequence[str]) -> Regions:
        nothing: list[Collection[str]] = [()] * len(codes)
        return cls("", codes, codes, np.full(len(codes), None), nothing, nothing)

    @classmethod
    def whole_world(cls) -> Regions:
        """As one region, for work that needs none."""
        return replace(cls.unmapped(["world"]), shapes=np.array([shapely.box(-180, -90, 180, 90)]))

    def __len__(self) -> int:
        return len(self.codes)

    def __add__(self, other: Regions) -> Regions:
        return Regions(
            self.source or other.source,
            [*self.codes, *other.codes],
            [*self.names, *other.names],
            np.concatenate([self.shapes, other.shapes]),
            [*self.aliases, *other.aliases],
            [*self.parents, *other.parents],
        )

    def only(self, which: Integers) -> Regions:
        lists: tuple[Any, ...] = self.codes, self.names, self.aliases, self.parents
        codes, names, aliases, parents = ([own[number] for number in which] for own in lists)
        return Regions(self.source, codes, names, self.shapes[which], aliases, parents)

    @property
    def is_mapped(self) -> bool:
        return bool(shapely.is_geometry(self.shapes).any())

    def centres(self, which: Integers | slice = slice(None)) -> Floats:
        """A longitude and latitude in the main part of each; NaN for one with no shape."""
        shapes = self.shapes[which]
        parts, owners = shapely.get_parts(shapes, return_index=True)
        order = np.argsort(shapely.area(parts))
        main = np.full(len(shapes), None)
        main[owners[order]] = parts[order]  # the largest is written last
        points = shapely.centroid(main)
        astray = ~shapely.contains(main, points)
        points[astray] = shapely.point_on_surface(main[astray])
        return np.column_stack([shapely.get_x(points), shapely.get_y(points)])


class Directory:
    """Looks regions up whatever the case, accents, spaces or leading zeros."""

    def __init__(self, session: Session, regions: Regions, asked: Iterable[str]) -> None:
        """`asked` are all the texts that will be looked up, parents included."""
        self.regions = regions
        known = chain(regions.codes, regions.names, *regions.aliases, *regions.parents)
        self._key = keys_of(session, chain(known, asked))
        self._exactly = {code: number for number, code in enumerate(regions.codes)}
        tiers = [[c] for c in regions.codes], [[n] for n in regions.names], regions.aliases
        self._tiers = [self._index(labels) for labels in tiers]
        self._children = self._index(regions.parents)

    def candidates(self, name: str, parents: Iterable[str] = ()) -> list[int]:
        """One region if the name is clear. Namesakes are told apart by their parents."""
        if name in self._exactly:
            return [self._exactly[name]]
        found = next((tier[self._key[name]] for tier in self._tiers if self._key[name] in tier), [])
        for parent in parents:
            found = [each for each in found if each in self.children(parent)] or found
        if len(found) > 1:  # a province and its capital district, or a country and its province
            points = shapely.points(self.regions.centres(np.array(found)))
            around = [n for n in found if shapely.contains(self.regions.shapes[n], points).all()]
            return around[:1] or found
        return found

    def find(self, name: str, parents: Iterable[str] = ()) -> int:
        """-1 unless exactly one region fits."""
        found = self.candidates(name, parents)
        return found[0] if len(found) == 1 else -1

    def explain(self, name: str) -> str:
        """Empty unless the name is only an alias."""
        number, key = self.find(name), self._key[name]
        is_alias = number >= 0 and key not in self._tiers[0] and key not in self._tiers[1]
        return f"{name} as {self._describe(number)}" if is_alias else ""

    def children(self, name: str) -> list[int]:
        return self._children.get(self._key[name], [])

    def are_mostly_parents(self, names: Collection[str]) -> bool:
        """As when provinces are named, and the regions are districts."""
        own = sum(bool(self.candidates(name)) for name in names)
        return 2 * own < sum(bool(self.children(name)) for name in names)

    def parents_among(self, names: Iterable[str]) -> Regions:
        """The larger regions that these names stand for, each made of its children."""
        found: dict[tuple[int, ...], list[str]] = defaultdict(list)
        for name in sorted(set(names)):
            found[tuple(self.children(name))].append(name)
        found.pop((), None)
        for members, own in found.items():  # and its other labels in the layer
            others = self.regions.parents[members[0]]
            own.extend(label for label in others if tuple(self.children(label)) == members)
        shapes = [shapely.union_all(self.regions.shapes[list(members)]) for members in found]
        codes = [max(own, key=lambda name: name[-1].isdecimal()) for own in found.values()]
        shown = [min(own, key=lambda name: name[-1].isdecimal()) for own in found.values()]
        aliases = list(found.values())
        return Regions(
            self.regions.source, codes, shown, np.array(shapes), aliases, [()] * len(codes)
        )

    def suggest_parent(self, name: str) -> str:
        close = get_close_matches(self._key[name], self._children, 1, 0.8)
        labels = (label for own in self.regions.parents for label in sorted(own))
        return next((label for label in labels if self._key[label] in close), "")

    def suggest(self, name: str, parents: Iterable[str] = (), taken: Collection[int] = ()) -> str:
        """The namesakes or the closest spellings within its parent, first those not yet `taken`."""
        found = self.candidates(name)
        if not found:
            siblings = {number for parent in parents for number in self.children(parent)}
            labels = {
                key: near
                for key, numbers in (self._tiers[0] | self._tiers[2] | self._tiers[1]).items()
                if (near := [number for number in numbers if number in siblings or not siblings])
            }
            least = 0 if siblings else LEAST_LIKENESS
            close = get_close_matches(self._key[name], labels, 10 * SUGGESTIONS, least)
            found = sorted((n for key in close for n in labels[key]), key=taken.__contains__)
        return ", ".join(map(self._describe, list(dict.fromkeys(found))[:SUGGESTIONS]))

    def _describe(self, number: int) -> str:
        name, code = self.regions.names[number], self.regions.codes[number]
        return name if name == code else f"{name} ({code})"

    def _index(self, labels: Iterable[Iterable[str]]) -> dict[str, list[int]]:
        index = defaultdict(list)
        for number, own in enumerate(labels):
            for key in {self._key[label] for label in own}:
                index[key].append(number)
        return dict(index)


def place_in(name: str) -> str:
    """'Serbia' of 'Arrivals to Serbia'. 'Upper Nile' must not become 'Nile', so only words about
    the count are taken off."""
    words = re.split(r"[\s_:()]+", name.strip())
    is_name = [simplified(word) not in _ABOUT_THE_COUNT for word in words]
    if not any(is_name):
        return name
    return " ".join(words[is_name.index(True) : len(words) - is_name[::-1].index(True)])


def keys_of(session: Session, texts: Iterable[str]) -> dict[str, str]:
    """For each text, what its other spellings have in common. 1.12 and 11.2 stay apart."""
    define_fold(session)

    def key(folded: str) -> str:
        if not any(map(str.isalpha, folded)):
            return folded.lstrip("0")
        return "".join(filter(str.isalnum, folded))

    return {text: key(folded) for text, folded in fold_all(session, texts).items()}
