"""Hot cells gathered into the places that a briefing names."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..geometry import Shapes
from .neighbours import touching


@dataclass(frozen=True)
class Cluster:
    strongest: int  # the index of its strongest cell
    cells: int


def clusters(shapes: Shapes, strength: Floats) -> list[Cluster]:
    """Groups of cells that touch, strongest first."""
    from scipy.sparse import csgraph, csr_matrix

    if not len(shapes):
        return []
    pairs = touching(shapes)
    links = csr_matrix((np.ones(len(pairs.other)), pairs.other, np.r_[0, np.cumsum(pairs.sizes)]))
    _, group = csgraph.connected_components(links, directed=False)
    order = np.lexsort((-pairs.sizes, -strength))  # among equals, the most central
    _, firsts, sizes = np.unique(group[order], return_index=True, return_counts=True)
    return [
        Cluster(int(order[first]), int(size))
        for first, size in sorted(zip(firsts, sizes, strict=True))
    ]
