"""From factors such as distance and density to the weights of a new network."""

from __future__ import annotations

import re
from collections.abc import Mapping

import numpy as np

from ..arrays import Flags, Floats
from ..errors import CrossingsError
from ..regions import Regions
from ..settings.declare import pairs_in
from .edge_reading import STANDARD_COLUMNS
from .graph import Network, as_log

OF_EDGES = ("distance", "progress")
CAMP_STAY = 0.999


def powers_in(text: str, setting: str) -> dict[str, float]:
    powers = {}
    for name, power in pairs_in(text, setting, "distance=-1, density=0.5").items():
        if not re.fullmatch(r"[-+]?\d(\.\d+)?", power) or name.lower() in STANDARD_COLUMNS:
            raise CrossingsError(
                f'{setting} has "{name}={power}".',
                "Give each factor a power between -9 and 9, and rename a field that is called like "
                "a column of the result.",
            )
        powers[name.lower() if name.lower() in (*OF_EDGES, "density") else name] = float(power)
    return powers


def staying_shares(
    places: Regions, powers: Mapping[str, float], usual: float, is_camp: Flags
) -> Floats:
    """The factors change the odds of staying. A field `stay` overrides them."""
    own = places.values["stay"]
    if ((own < 0) | (own > 1)).any():
        raise CrossingsError(f"The field stay of {places.source} is no share.", "Give 0 to 1.")
    if wrong := powers.keys() & set(OF_EDGES):
        raise CrossingsError(f"STAY_FACTORS has {min(wrong)}.", "Name only density or fields.")
    odds = usual * np.exp(
        sum(
            (power * as_log(places.values[name]) for name, power in powers.items()),
            np.zeros(len(own)),
        )
    )
    return np.where(np.isfinite(own), own, np.where(is_camp, CAMP_STAY, odds / (odds + 1 - usual)))


def weighted(network: Network, powers: Mapping[str, float], staying: Floats) -> Floats:
    moves, pull = ~network.is_stay, np.zeros(len(network.origin))
    logs = np.zeros(moves.sum())
    for name, power in powers.items():
        logs += power * as_log(network.column("distance_km" if name == "distance" else name)[moves])
    pull[moves] = np.exp(logs.clip(-300, 300))
    leaving = network.normalised(pull) * (1 - staying[network.origin])
    return network.normalised(leaving + network.is_stay * staying[network.origin])
