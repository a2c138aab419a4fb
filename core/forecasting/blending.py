"""Weights for several guesses at one value: never negative, and adding up to one.

A blend lies between its parts, so it cannot run away as a free regression does on few days.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Flags, Floats
from .history import share

ROUNDS = 8


def best_weights(errors: Floats, prior: Floats, pull: Floats, is_used: Flags) -> Floats:
    """Least squares for each series. `errors` runs over series, guesses and steps.

    Each weight is drawn towards its `prior` as by squared errors that add up to `pull`.
    """
    identity = np.eye(len(prior))
    system = errors @ errors.transpose(0, 2, 1) + pull[..., None] * identity
    for _ in range(ROUNDS):  # each drops the guesses whose weight came out negative
        reduced = np.where(is_used[:, None] & is_used[..., None], system, identity)
        solved = np.linalg.solve(reduced, np.stack([pull * prior * is_used, is_used], axis=-1))
        pulled, free = solved[..., 0], solved[..., 1]
        weights = pulled + free * ((1 - pulled.sum(-1)) / free.sum(-1))[:, None]
        if (weights >= 0).all():
            break
        is_used = is_used & (weights > 0)
    return share(weights * is_used, (weights * is_used).sum(-1, keepdims=True))
