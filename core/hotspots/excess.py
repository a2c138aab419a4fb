"""The default test: are there more voices on the topic here than is usual?

Gi* is the share of a total that lies in a neighbourhood. This compares that share for the voices
on the topic with the same share for a reference, in a 2 x 2 likelihood-ratio test, which unlike
the normal approximation holds for the smallest counts. `docs/hotspots.md` gives the reasons.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Flags, Floats
from .getis_ord import Scores
from .neighbours import Neighbours
from .significance import bins, false_discovery_rates, two_sided_p
from .voices import Voices

SHARE_MARGIN = 1.25  # a hot spot's odds of a match exceed the usual by at least this factor
COUNT_MARGIN = 2.0  # the same for counts, which vary far more than shares
PEAK = 15.0  # the statistic from which a cell is clearly hot by itself: z is about 3.7
_CERTAIN = 1e6  # the weight of a reference that is known exactly
_TWO_LOOKS = 2 * math.log(2)  # taken off the statistic, this doubles p


@dataclass(frozen=True)
class Reference:
    """What the voices on the topic would follow if nothing had happened."""

    own: Floats
    around: Floats
    total: float
    is_background: bool = False  # the other voices of the same cells and period


def background(voices: Voices, neighbours: Neighbours) -> Reference:
    other = voices.off_topic
    return Reference(other, neighbours.around(other), other.sum(), is_background=True)


def evenly(neighbours: Neighbours) -> Reference:
    own = np.full(neighbours.count, _CERTAIN)
    return Reference(own, neighbours.around(own), own.sum())


def score_excess(voices: Voices, reference: Reference, neighbours: Neighbours) -> Scores:
    """Hot spots found in a first pass are left out of what is usual in the second."""
    scores = _score(voices, reference, neighbours, np.zeros(neighbours.count, bool))
    hot = scores["gi_bin"] > 0
    return _score(voices, reference, neighbours, hot) if hot.any() and not hot.all() else scores


def _score(voices: Voices, reference: Reference, neighbours: Neighbours, hot: Flags) -> Scores:
    def usual_outside(own: Floats, around: Floats, total: float) -> Floats:
        hot_outside = own[hot].sum() - neighbours.around(own * hot) if hot.any() else 0
        return np.maximum(total - around - hot_outside, 0)

    topic = voices.on_topic
    topic_outside = usual_outside(topic, neighbours.around(topic), topic.sum())
    reference_outside = usual_outside(reference.own, reference.around, reference.total)
    # A cell on its own is compared with all the others, which matters on a small map.
    topic_others = np.maximum(topic[~hot].sum() - topic * ~hot, 0)
    reference_others = np.maximum(
        reference.total - reference.own[hot].sum() - reference.own * ~hot, 0
    )

    margin = SHARE_MARGIN if reference.is_background else COUNT_MARGIN
    alone = _signed_statistic(topic, reference.own, topic_others, reference_others, margin)
    together = _signed_statistic(
        voices.on_topic_around, reference.around, topic_outside, reference_outside, margin
    )
    # A cell shares its neighbourhood's verdict only if its own voices lean the same way.
    usual = (topic_outside + 0.5) / (reference_outside + 0.5)
    local = (voices.on_topic_around + 0.5) / (reference.around + 0.5)
    leaning = topic * np.log(local / usual) - reference.own * (local - usual)
    together[leaning <= 0] = 0
    if (peaks := alone > PEAK).any():  # nor does one voice beside a peak widen it
        together[(topic <= 1) & (neighbours.around(peaks) > 0)] = 0

    statistic = np.where(np.abs(together) > np.abs(alone), together, alone)
    if not reference.is_background:  # silence alone is no evidence of calm
        statistic = np.maximum(statistic, 0)
    z = np.sign(statistic) * np.sqrt(np.maximum(np.abs(statistic) - _TWO_LOOKS, 0)) + 0.0
    p = two_sided_p(z)
    if reference.is_background:
        exposure, usual_total = topic + reference.own, topic_others + reference_others
    else:
        exposure, usual_total = reference.own, reference_others
    return {
        "value": topic,
        "expected": exposure * topic_others / np.maximum(usual_total, 1e-9),
        "gi_z": z,
        "gi_p": p,
        "gi_bin": bins(z, false_discovery_rates(p)),
    }


def _signed_statistic(
    topic: Floats, reference: Floats, topic_rest: Floats, reference_rest: Floats, margin: float
) -> Floats:
    """G for odds beyond the margin, negative for odds below it, after changing one voice.

    The change makes p an upper bound for small counts, and means that no one voice decides.
    """
    statistic = np.zeros(len(topic))
    tables = {
        1: (np.maximum(topic - 1, 0), reference, topic_rest, reference_rest / margin),
        -1: (topic + 1, reference / margin, topic_rest, reference_rest),
    }
    for sign, (a, b, c, d) in tables.items():
        beyond = sign * (a * d - b * c) > 1e-9
        statistic[beyond] = sign * _g(a[beyond], b[beyond], c[beyond], d[beyond])
    return statistic


def _g(a: Floats, b: Floats, c: Floats, d: Floats) -> Floats:
    """The likelihood-ratio statistic of the table [[a, b], [c, d]]."""
    total = a + b + c + d
    cells = ((a, a + b, a + c), (b, a + b, b + d), (c, c + d, a + c), (d, c + d, b + d))
    g = np.zeros(len(a))
    for seen, row, column in cells:
        filled = seen > 0
        g[filled] += 2 * seen[filled] * np.log((seen * total / (row * column))[filled])
    return np.maximum(g, 0)
