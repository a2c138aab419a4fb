"""What to try when the gate suppresses most of a result."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Integers
from ..gate import FEW

MOST_SUPPRESSED = f"Most of these people are in groups of {FEW}, which are suppressed."
NOTHING_HELPS = (
    "No coarser choice that Crossings can try would do: use more records, or larger REGIONS."
)

_NESTED_CODE = re.compile(r"[A-Z]{2}[A-Z0-9]{1,12}")  # NUTS and P-codes begin with their parent's


def coarser_regions(codes: Sequence[str], used: Integers) -> Iterator[tuple[str, Integers]]:
    """From fine to coarse: words for a level of regions, and each region's number on it."""
    own = [codes[number] for number in used]
    if not own or not all(map(_NESTED_CODE.fullmatch, own)):
        return
    is_p_code = all(code.lstrip("ABCDEFGHIJKLMNOPQRSTUVWXYZ")[:2].isdecimal() for code in own)
    step, groups = 2 if is_p_code and len(own[0]) % 2 == 0 else 1, len(own)
    for length in range(max(map(len, own)) - step, 2, -step):
        parents = {code[:length] for code in own}
        if 1 < len(parents) < groups:
            groups = len(parents)
            _, numbers = np.unique([code[:length] for code in codes], return_inverse=True)
            yield f"the larger REGIONS whose codes are like {min(parents)}", numbers
