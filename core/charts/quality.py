"""The quality report: what is wrong in sentences, and each day in charts."""

from __future__ import annotations

import textwrap
from base64 import b64encode
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import dates
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase
from matplotlib.patches import Patch

from ..arrays import Flags, Floats
from ..feedback import counted
from ..gate import FEW, RULE
from ..traces.quality import Quality
from .canvas import label_counts, label_days, sheet
from .colours import INK, MUTED, SERIES_COLOURS

A4_INCHES = 8.27, 11.69
LINE_CHARACTERS, LINE_INCHES = 108, 0.185
USUAL, FAULT, AMBER = SERIES_COLOURS[0], "#cc3311", "#ee9944"
_SHADES: dict[str, dict[str, Any]] = {
    "No data": {"facecolor": "#f6d9d3", "linewidth": 0},
    f"Suppressed: {FEW}": {
        "facecolor": "none",
        "edgecolor": "#b8bec4",
        "hatch": "////",
        "linewidth": 0,
    },
}


def write_report(quality: Quality, path: Path) -> None:
    findings = [quality.summary, _account(quality), *(quality.faults or ["No fault was found."])]
    footnote = f"Sources: {', '.join(quality.about.sources)}. {RULE}"
    if path.suffix.lower() == ".html":
        _write_page(quality, findings, footnote, path)
        return
    lines = [
        textwrap.fill(f"• {each}", LINE_CHARACTERS, subsequent_indent="   ") for each in findings
    ]
    text = "\n".join(lines)
    height = LINE_INCHES * (text.count("\n") + 2)
    with sheet(path, "", A4_INCHES) as figure:
        figure.set_layout_engine("constrained", w_pad=0.3, h_pad=0.06)
        heights = [height + 0.5, A4_INCHES[1] - 1 - height]
        words, charts = figure.subfigures(2, squeeze=False, height_ratios=heights)[:, 0]
        top = 1 - 0.3 / heights[0]
        words.text(0.05, top, quality.about.title, va="center", fontsize=15, fontweight="bold")
        words.text(0.05, top - 0.25 / heights[0], text, va="top", linespacing=1.4, fontsize=9)
        _draw_days(charts, quality)
        figure.supxlabel(
            textwrap.fill(footnote[:400], 130), x=0.05, ha="left", fontsize=7.5, color=MUTED
        )


def _account(quality: Quality) -> str:
    if np.isnan(quality.everyone):
        return "The log has the account of the rows."
    account = quality.account
    return f"Of {counted(account.rows_read, 'row')}, {account.rows_rejected:,} were left out."


def _write_page(quality: Quality, findings: Sequence[str], footnote: str, path: Path) -> None:
    picture, title = path.with_suffix(".png"), escape(quality.about.title)
    with sheet(picture, "", (8.5, 9)) as figure:
        _draw_days(figure, quality)
    items = "".join(f"<li>{escape(finding)}</li>" for finding in findings)
    path.write_text(
        f"""<!DOCTYPE html>
<html lang="en"><meta charset="utf-8"><title>{title}</title>
<body style="font: 15px/1.5 sans-serif; color: {INK}; max-width: 54em; margin: 2em auto">
<h1>{title}</h1><ul>{items}</ul>
<img width="100%" alt="Records, people, live towers, duplicates and unmatched records on each day"
 src="data:image/png;base64,{b64encode(picture.read_bytes()).decode()}">
<p style="color: {MUTED}">{escape(footnote)}</p></body></html>
""",
        encoding="utf-8",
    )


def _draw_days(figure: FigureBase, quality: Quality) -> None:
    panels: list[tuple[str, Floats, str]] = [
        ("Records", quality.records, USUAL),
        (f"{quality.unit.capitalize()} seen", quality.people, USUAL),
        (f"Live {quality.noun}s", quality.live, USUAL),
        ("Duplicates, left out", quality.repeats, MUTED),
        ("Records that match no tower or region, left out", quality.unplaced, MUTED),
    ]
    edges = dates.date2num(quality.days[0]) + np.arange(len(quality.days) + 1) - 0.5
    rows = figure.subplots(len(panels), sharex=True, height_ratios=[3, 3, 3, 2, 2])
    for axes, (title, values, colour) in zip(rows, panels, strict=True):
        axes.set_title(title, loc="left", fontsize=9.5, fontweight="bold")
        axes.stairs(np.nan_to_num(values), edges, fill=True, color=colour, linewidth=0)
        _shade(axes, edges, ~quality.has_data, np.isnan(values))
    partial = np.nan_to_num(quality.records) * (quality.is_partial | quality.is_missing)
    rows[0].stairs(partial, edges, fill=True, color=AMBER, linewidth=0)
    live = np.nan_to_num(quality.live)
    silent = live + np.nan_to_num(quality.silent)
    rows[2].stairs(silent, edges, baseline=live, fill=True, color=FAULT, linewidth=0)
    for axes in rows:
        axes.set_xlim(edges[0], edges[-1])
        label_counts(axes, 4)
        axes.set_ylim(top=max(axes.get_ylim()[1], 1))
    label_days(rows[-1])
    keys = [
        Patch(color=AMBER, label="Far fewer than usual"),
        Patch(color=FAULT, label=f"Silent {quality.noun}s"),
        *(Patch(label=label, **look) for label, look in _SHADES.items()),
    ]
    rows[-1].legend(handles=keys, loc="upper center", bbox_to_anchor=(0.5, -0.45), ncols=4)


def _shade(axes: Axes, edges: Floats, *kinds: Flags) -> None:
    for flags, look in zip(kinds, _SHADES.values(), strict=True):
        if flags.any():
            whole_height = axes.get_xaxis_transform()
            axes.stairs(flags * 1.0, edges, fill=True, transform=whole_height, **look)
