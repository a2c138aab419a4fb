"""The sequence of regions that explains the most sightings, when each change has a price."""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Integers, ranked
from ..sorting import pair_key, runs, sums
from .visits import Stays


def runs_of(found: Stays, weight: Integers) -> tuple[Stays, Integers]:
    """Successive stays of a person in one region as one, and their total weight."""
    firsts, lasts = runs(found.person, found.region)
    return found.where(firsts)._replace(last=found.last[lasts]), sums(weight, firsts)


def pairs_of(found: Stays) -> Integers:
    """A small number for each person and region."""
    return ranked(pair_key(found.person, found.region))[0]


def best_path(found: Stays, weight: Integers, penalty: Floats) -> Stays:
    """From runs of sightings, and each person's price. All people take each step together.

    Only the state of the region just seen can gain, so a step costs the same for any number of
    regions: it follows on from that region's last run, or from the best run so far.
    """
    firsts, lasts = runs(found.person)
    longest_first = np.argsort(firsts - lasts)
    firsts, sizes = firsts[longest_first], (lasts - firsts + 1)[longest_first]
    price, pair = penalty[found.person[firsts]], pairs_of(found)
    score, latest = np.zeros(len(pair)), np.full(len(pair), -1)  # of each person and region
    best, best_run = np.zeros(len(firsts)), np.full(len(firsts), -1)
    previous = np.empty(len(pair), np.int64)
    for step, going in enumerate(np.searchsorted(-sizes, -np.arange(sizes.max(initial=0)))):
        run = firsts[:going] + step
        state = pair[run]
        staying, moving = score[state], best[:going] - price[:going]
        previous[run] = np.where(moving > staying, best_run[:going], latest[state])
        score[state] = reached = np.maximum(staying, moving) + weight[run]
        latest[state] = run
        np.copyto(best_run[:going], run, where=reached > best[:going])
        np.maximum(best[:going], reached, out=best[:going])
    on_path = np.zeros(len(pair), bool)
    while len(best_run):
        on_path[best_run] = True
        best_run = previous[best_run]
        best_run = best_run[best_run >= 0]
    return runs_of(found.where(on_path), weight[on_path])[0]
