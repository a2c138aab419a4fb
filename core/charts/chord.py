"""A directed chord diagram with arrows and axes, as in Havas et al. (2021), figure 18.

It is SVG with its text kept as text, so that Qt or a browser shapes Arabic, which Matplotlib cannot
before version 3.11. Angles are in radians, clockwise from the top.
"""

from __future__ import annotations

import math
import re
import textwrap
from itertools import cycle
from xml.etree.ElementTree import Element, SubElement, tostring  # nosec B405

import numpy as np

from ..arrays import Floats
from ..flows.chord import Chord
from ..scales import round_step, short_number
from .colours import INK, MUTED, OTHER_COLOUR, REGION_COLOURS

WIDTH, CENTRE = 1000, (500, 555)
RADIUS, BAND, ARROW = 285, 13, 20
NAMES_FROM, NAME_SIZE, NAME_CHARACTERS = 338, 13.5, 22
FOOTNOTE_FROM, FOOTNOTE_CHARACTERS, FOOTNOTE_LINE = 1075, 150, 15
ALL_GAPS, GAPS_OF_A_FEW = 0.7, 6.5  # a few regions get more room, or arrows would fill the circle
LABELLED_TICKS = 28  # all round

_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")


def chord_svg(chord: Chord, font: str) -> str:
    lines = textwrap.wrap(chord.footnote, FOOTNOTE_CHARACTERS, max_lines=8)
    height = FOOTNOTE_FROM + FOOTNOTE_LINE * len(lines) + 15
    svg = Element(
        "svg", {"xmlns": "http://www.w3.org/2000/svg", "viewBox": f"0 0 {WIDTH} {height}"}
    )
    svg.attrib |= {"width": str(WIDTH), "height": str(height), "font-family": f"{font}, sans-serif"}
    _add(svg, "rect", width=WIDTH, height=height, fill="white")
    title = textwrap.shorten(chord.title, 110, placeholder="…")
    size = min(23, 1500 / max(len(title), 1))
    _add(svg, "text", title, x=30, y=44, font_size=size, font_weight="bold", fill=INK)
    _add(svg, "text", chord.subtitle, x=30, y=68, font_size=15, fill=MUTED)
    for number, line in enumerate(lines):
        _add(
            svg,
            "text",
            line,
            x=30,
            y=FOOTNOTE_FROM + FOOTNOTE_LINE * number,
            font_size=11,
            fill=MUTED,
        )
    circle = _add(svg, "g", transform="translate({} {})".format(*CENTRE))
    if chord.people.any():
        _draw(circle, chord)
    else:
        nothing = "No flow can be shown: all are suppressed or zero."
        _add(circle, "text", nothing, text_anchor="middle", font_size=17, fill=MUTED)
    return tostring(svg, encoding="unicode")


def _draw(circle: Element, chord: Chord) -> None:
    people, count = chord.people, len(chord.names)
    totals, gap = (
        people.sum(axis=0) + people.sum(axis=1),
        max(ALL_GAPS, GAPS_OF_A_FEW / max(count, 2)) / count,
    )
    scale = (2 * math.pi - gap * count) / totals.sum()
    starts = gap * (np.arange(count) + 0.5) + scale * (np.cumsum(totals) - totals)
    colours = _colours(totals, chord.has_others)
    # Ends lie in the order in which their arrows do not cross.
    leaves, arrives = np.zeros((2, count, count))
    for region in range(count):
        others = (region - 1 - np.arange(count)) % count
        widths = scale * np.r_[people[region, others], people[others, region]]
        edges = starts[region] + np.cumsum(widths) - widths
        leaves[region, others], arrives[others, region] = edges[:count], edges[count:]
    for origin, destination in sorted(
        zip(*np.nonzero(people), strict=True), key=people.__getitem__
    ):
        ends = leaves[origin, destination], arrives[origin, destination]
        outline = _arrow(*ends, scale * people[origin, destination])
        arrow = _add(circle, "path", d=outline, fill=colours[origin], fill_opacity=0.72)
        figure = f"{people[origin, destination]:,.0f}"
        _add(arrow, "title", f"{chord.names[origin]} → {chord.names[destination]}: {figure}")
    step = round_step(totals.sum() / LABELLED_TICKS)
    for start, total, colour in zip(starts, totals, colours, strict=True):
        _axis(circle, start, total, scale, step, colour)
    middles = starts + scale * totals / 2
    for name, total, middle, angle in zip(
        chord.names, totals, middles, _spaced(middles), strict=True
    ):
        if total < step or abs(angle - middle) > 0.01:  # a line leads to a small region
            points = (middle, RADIUS + BAND + 4), (middle, NAMES_FROM - 22), (angle, NAMES_FROM - 4)
            line = "M" + " L".join(_at(*point) for point in points)
            _add(circle, "path", d=line, fill="none", stroke=OTHER_COLOUR, stroke_width=0.7)
        shown = name if len(name) <= NAME_CHARACTERS else f"{name[: NAME_CHARACTERS - 1]}…"
        _outward(circle, shown, angle, NAMES_FROM, NAME_SIZE if count > 15 else 15, INK)


def _colours(totals: Floats, has_others: bool) -> list[str]:
    """The largest regions get the clearest colours, and no two neighbours the same."""
    colours, supply = [OTHER_COLOUR] * len(totals), cycle(REGION_COLOURS)
    for region in np.argsort(-totals[: len(totals) - has_others], kind="stable"):
        near = {colours[(region + step) % len(totals)] for step in (-2, -1, 1, 2)}
        colours[region] = next(colour for colour in supply if colour not in near)
    return colours


def _arrow(tail: float, head: float, width: float) -> str:
    """The tail lies against its region, and the head points at the other."""
    outer, inner = RADIUS - 2, RADIUS - 2 - ARROW
    apart = abs((head - tail + math.pi) % (2 * math.pi) - math.pi)
    bend = RADIUS * (0.66 - 0.31 * min(apart / (math.pi / 2), 1))  # short flows keep to the rim

    def curve(start: float, end: float, radius: float) -> str:
        return f"C{_at(start, bend)} {_at(end, bend)} {_at(end, radius)}"

    return (
        f"M{_at(tail, outer)} A{outer} {outer} 0 {int(width > math.pi)} 1 "
        f"{_at(tail + width, outer)} {curve(tail + width, head, inner)} "
        f"L{_at(head + width / 2, outer)} L{_at(head + width, inner)} "
        f"{curve(head + width, tail, outer)} Z"
    )


def _axis(
    circle: Element, start: float, total: float, scale: float, step: float, colour: str
) -> None:
    middle, outer = RADIUS + BAND / 2, RADIUS + BAND
    half, end = (_at(start + scale * total * share, middle) for share in (0.5, 1))
    arc = f"A{middle} {middle} 0 0 1"
    band = f"M{_at(start, middle)} {arc} {half} {arc} {end}"
    _add(circle, "path", d=band, fill="none", stroke=colour, stroke_width=BAND)
    ticks = []
    for number in range(int(total / step * 5 + 1e-9) + 1):
        angle, is_major = start + scale * step * number / 5, number % 5 == 0
        ticks.append(f"M{_at(angle, outer)} L{_at(angle, outer + (5 if is_major else 2.5))}")
        is_at_next_region = (total - step * number / 5) * scale < 0.012
        if is_major and total >= step and not is_at_next_region:
            _outward(circle, short_number(step * number / 5), angle, outer + 7, 9.5, MUTED)
    _add(circle, "path", d=" ".join(ticks), stroke=MUTED, stroke_width=0.7)


def _spaced(angles: Floats) -> Floats:
    """The nearest angles at which names do not touch."""
    least, spaced = min(1.15 * NAME_SIZE / NAMES_FROM, 6 / len(angles)), angles.copy()
    for _ in range(10 * len(angles) ** 2):
        overlap = np.maximum(least - np.diff(spaced, append=spaced[0] + 2 * math.pi), 0)
        if overlap.max() < least / 100:
            break
        spaced += (np.roll(overlap, 1) - overlap) / 2.1
    return spaced


def _outward(
    parent: Element, text: str, angle: float, radius: float, size: float, fill: str
) -> None:
    """Text along a ray, never upside down."""
    is_left = angle % (2 * math.pi) > math.pi
    _add(
        parent,
        "text",
        text,
        transform=f"rotate({math.degrees(angle) - 90 + 180 * is_left:.2f})",
        x=-radius if is_left else radius,
        y=round(size / 3, 1),
        text_anchor="end" if is_left else "start",
        font_size=size,
        fill=fill,
    )


def _at(angle: float, radius: float) -> str:
    return f"{radius * math.sin(angle):.2f} {-radius * math.cos(angle):.2f}"


def _add(parent: Element, tag: str, text: str = "", **attributes: object) -> Element:
    element = SubElement(parent, tag, {k.replace("_", "-"): str(v) for k, v in attributes.items()})
    element.text = _NOT_IN_XML.sub(" ", text)
    return element
