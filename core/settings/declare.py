"""How a setting is declared, checked and described."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from enum import Enum
from typing import Any, NamedTuple

from ..errors import CrossingsError


class Bounds(NamedTuple):
    """A box in degrees."""

    west: float
    south: float
    east: float
    north: float


@dataclass(frozen=True)
class Setting:
    kind: type
    default: Any
    label: str
    help: str = ""
    limits: tuple[float, float] | None = None
    advanced: bool = False
    required: bool = False
    private: bool = False  # kept out of a result's metadata


def setting(
    default: Any,
    label: str,
    help: str = "",
    *,
    kind: type | None = None,
    limits: tuple[float, float] | None = None,
    advanced: bool = False,
    required: bool = False,
    private: bool = False,
) -> Any:
    """Declare a field. Give `kind` where the default is None; an Enum's values are its labels."""
    declared = Setting(
        kind or type(default), default, label, help, limits, advanced, required, private
    )
    return field(default=default, metadata={"setting": declared})


@dataclass(frozen=True)
class Settings:
    @classmethod
    def declared(cls) -> Iterator[tuple[str, Setting]]:
        return ((each.name, each.metadata["setting"]) for each in fields(cls))

    def __post_init__(self) -> None:
        for name, declared in self.declared():
            value = getattr(self, name)
            if declared.limits and value is not None:
                low, high = declared.limits
                if not low <= value <= high:
                    raise CrossingsError(
                        f"{name.upper()} is {value:g}.", f"Give a value from {low:g} to {high:g}."
                    )

    def describe(self) -> tuple[str, ...]:
        """The settings as `NAME=value`, for a result's metadata."""
        values = ((name, getattr(self, name)) for name, each in self.declared() if not each.private)
        return tuple(
            f"{name.upper()}={_shown(value)}" for name, value in values if value not in (None, "")
        )


def _shown(value: object) -> object:
    if isinstance(value, Enum):
        return value.name.lower()
    is_file = isinstance(value, str) and os.path.isfile(value)
    return os.path.basename(str(value)) if is_file else value  # a path may name the user


def pairs_in(text: str, name: str, example: str) -> dict[str, str]:
    """The pairs of a setting that is typed like the example. 3,000 is one number."""
    parts = re.split(r"[;\n]|(?<!\d),|,(?!\d{3}(?![^,;=]*=))", text)
    pairs = [part.split("=") for part in parts if part.strip()]
    if wrong := [pair for pair in pairs if len(pair) != 2 or not all(map(str.strip, pair))]:
        raise CrossingsError(
            f'{name} has "{"=".join(wrong[0]).strip()}".', f"Write pairs such as {example}."
        )
    return {key.strip(): value.strip() for key, value in pairs}


def people_in(text: str, setting: str) -> float:
    if not text:
        return float("nan")
    if not (match := re.fullmatch(r"(\d{1,12})(?:\.0)?|(\d{1,3}(?:[,.\s']\d{3}){1,3})", text)):
        raise CrossingsError(
            f'{setting} has "{text[:40]}", which is not a number of people.',
            "Give a whole number, or one for each: Serbia=3000, Austria=5000.",
        )
    return float(re.sub(r"\D", "", match[1] or match[2]))
