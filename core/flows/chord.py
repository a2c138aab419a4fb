"""What a chord diagram shows: regions in their order round the circle, and the flows among them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..about import CROSSINGS
from ..arrays import Floats, Integers
from ..feedback import counted
from ..gate import FEW
from ..periods import span
from ..readers.raw import Source
from ..readers.scan import Account
from ..regions import Regions
from ..session import Session
from ..settings.flows import ChordSettings, Grouping
from .summing import sum_flows


@dataclass(frozen=True)
class Chord:
    title: str
    subtitle: str
    footnote: str
    names: Sequence[str]
    people: Floats  # origins by destinations
    has_others: bool  # the last region stands for all the small ones


def chord_of(
    session: Session, source: Source, regions: Source | None, settings: ChordSettings
) -> tuple[Chord, Account]:
    flows = sum_flows(
        session, source, regions, settings, Grouping.ALL, for_map=False, within=settings.within
    )
    origin, destination, people = session.arrays(
        "FROM flows SELECT origin, destination, people WHERE people > 0"
    ).values()
    size = len(flows.regions)
    totals = np.bincount(origin, people, size) + np.bincount(destination, people, size)
    ranked = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    others = len(ranked) - settings.max_regions
    named = _round_the_map(ranked[: settings.max_regions] if others > 1 else ranked, flows.regions)
    names = [flows.regions.names[number] for number in named]
    codes = [flows.regions.codes[number] for number in named]
    names = [n if names.count(n) == 1 else f"{n} ({c})" for n, c in zip(names, codes, strict=True)]
    names += [counted(others, "other region")] * (others > 1)
    place = np.full(size, len(named))
    place[named] = np.arange(len(named))
    table = np.zeros((len(names), len(names)))
    np.add.at(table, (place[origin], place[destination]), people)

    about = flows.about
    (is_hiding,) = session.row("SELECT bool_or(is_hidden) FROM flow_rows WHERE problem IS NULL")
    those = "those" if about.unit == CROSSINGS else f"the {about.unit}"
    footnote = [
        f"Arrows run from origin to destination. Each axis counts {those} who left, then "
        "those who arrived.",
        about.method,
        f"Flows of {FEW} are suppressed and not drawn." * (is_hiding and FEW not in about.method),
        *about.notes,
        f"Sources: {', '.join(about.sources)}.",
    ]
    subtitle = [
        f"{people.sum():,.0f} {about.unit}" * bool(len(people)),
        about.days and span(*about.days),
    ]
    chord = Chord(
        settings.title or about.title,
        ", ".join(filter(None, subtitle)),
        " ".join(filter(None, footnote)),
        names,
        table,
        others > 1,
    )
    return chord, flows.account


def _round_the_map(numbers: Integers, regions: Regions) -> Integers:
    """Clockwise from the north, so that neighbours lie side by side. The unplaced go last."""
    centres = regions.centres(numbers)
    is_placed = ~np.isnan(centres[:, 0])
    if not is_placed.any():
        return numbers
    east, north = (centres - centres[is_placed].mean(axis=0)).T
    return numbers[np.argsort(np.arctan2(east, north) % (2 * np.pi), kind="stable")]
