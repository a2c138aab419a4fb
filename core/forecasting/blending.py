"""Weights for several guesses at one value: never negative, and adding up to one.

A blend lies between its parts, so it cannot run away as a free regression does on few days.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Flags, Floats


def best_weights(errors: Floats, prior: Floats, pull: Floats, is_used: Flags) -> Floats:
    """Least squares for each series. `errors` runs over series, guesses and steps.

    Each weight is drawn towards its `prior` as by squared errors that add up to `pull`.
    """
    system = errors @ errors.transpose(0, 2, 1) + pull[..., None] * np.eye(len(prior))
    weights, is_used = np.zeros(pull.shape), is_used.copy()
    unsettled = np.arange(len(pull))
    while len(unsettled):  # each round drops the guesses whose weight came out negative
        rows, size = unsettled[:, None], is_used[unsettled].sum(axis=1).max()
        kept = np.argsort(~is_used[unsettled], axis=1, kind="stable")[:, :size]
        own = system[rows[..., None], kept[..., None], kept[:, None]]
        weights[unsettled] = 0
        weights[rows, kept] = _solved(own, pull[rows, kept] * prior[kept], is_used[rows, kept])
        is_used &= weights > 0
        unsettled = np.flatnonzero((weights < 0).any(axis=1))
    return weights


def _solved(system: Floats, pulls: Floats, is_used: Flags) -> Floats:
    """The best weights that add up to one, whatever their signs."""
    system = np.where(is_used[:, None] & is_used[..., None], system, np.eye(is_used.shape[1]))
    pulled, free = np.linalg.solve(system, np.stack([pulls * is_used, is_used], axis=-1)).T
    weights: Floats = (pulled + free * (1 - pulled.sum(axis=0)) / free.sum(axis=0)).T
    return weights
