"""How often the commonest keywords share a post."""

from __future__ import annotations

from pathlib import Path

import numpy as np
from matplotlib.colors import PowerNorm

from ..results import Result
from ..session import Session
from .canvas import chart, say_nothing_to_show
from .colours import INK

KEYWORDS_SHOWN = 14


def draw_cooccurrence(session: Session, cooccurrence: Result, path: Path) -> None:
    posts = {(one, other): n for one, other, n in session.rows(cooccurrence.query)}
    words = [one for one, other in posts if one == other][:KEYWORDS_SHOWN]
    side = 3.2 + 0.36 * len(words)
    with chart(path, cooccurrence.about.title, (max(side + 1, 6), side)) as axes:
        if len(words) < 2:
            say_nothing_to_show(axes, "Fewer than two different keywords were found.")
            return
        # The lower triangle: each pair once, and no keyword against itself.
        grid = np.full((len(words) - 1, len(words) - 1), np.nan)
        for row, column in zip(*np.tril_indices(len(words) - 1), strict=True):
            pair = words[row + 1], words[column]
            grid[row, column] = posts.get((min(pair), max(pair)), 0)
        shade = PowerNorm(0.5, 0, max(np.nanmax(grid), 1))
        axes.pcolormesh(grid, cmap="Blues", norm=shade, edgecolors="white", linewidth=1)
        for row, column in np.argwhere(grid > 0):
            count = grid[row, column]
            colour = "white" if shade(count) > 0.6 else INK
            text = f"{count:,.0f}" if count < 10_000 else f"{count / 1000:,.0f}k"
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", size=8, color=colour)
        labels = [f"{word[:24]}  \u200e{posts[word, word]:,}" for word in words]
        middles = np.arange(len(words) - 1) + 0.5
        axes.set_xticks(middles, labels[:-1], rotation=40, ha="right", rotation_mode="anchor")
        axes.set_yticks(middles, labels[1:])
        axes.set_xlabel("Squares: posts with both keywords. Beside each keyword: all its posts.")
        axes.invert_yaxis()
        axes.tick_params(length=0, labelcolor=INK)
        axes.spines[:].set_visible(False)
