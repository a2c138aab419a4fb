"""Settings that say something about each series, typed as Serbia=3000, Austria=5000."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..errors import CrossingsError
from ..feedback import listed
from ..readers.headers import simplified
from ..settings.declare import pairs_in, people_in


def by_series(text: str, setting: str, example: str, names: Sequence[str]) -> list[str]:
    """A series is meant by its name, or by a part of it that no other series has."""
    given = [""] * len(names)
    for key, value in pairs_in(text, setting, example).items():
        wanted = f" {_words(key)} "
        fitting = [n for n, name in enumerate(names) if f" {_words(name)} " == wanted]
        fitting = fitting or [n for n, name in enumerate(names) if wanted in f" {_words(name)} "]
        if len(fitting) != 1:
            raise CrossingsError(
                f'{setting} names "{key}", which fits {len(fitting) or "no"} series.',
                f"Use one of: {listed([names[n] for n in fitting] or names, 25)}.",
            )
        given[fitting[0]] = value
    return given


def capacities(text: str, setting: str, names: Sequence[str]) -> Floats:
    """NaN for a series that has none."""
    given = by_series(text, setting, "Serbia=3000", names) if "=" in text else [text] * len(names)
    return np.array([people_in(each.strip(), setting) for each in given])


def _words(name: str) -> str:
    return " ".join(map(simplified, re.findall(r"[^\W_]+", name)))
