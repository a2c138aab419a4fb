"""Cutting a JSON file into its top-level values, without holding all of it in memory."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import IO

from ..errors import CrossingsError

MAX_VALUE_CHARACTERS = 500_000_000
CHUNK_CHARACTERS = 1 << 22

_BETWEEN_VALUES = re.compile(r"[\s,\[\]\ufeff]*")


def has_one_value_a_line(head: str) -> bool:
    """Whether the start of a file is JSON Lines, in which a broken line costs only itself."""
    lines = [line for line in head.split("\n", 20)[:-1] if line.strip()][:5]
    whole = sum(line.startswith("{") and line.rstrip().endswith("}") for line in lines)
    return whole > 0 and 2 * whole >= len(lines) and not head.lstrip().startswith("[")


def lines(text: IO[str], name: str) -> Iterator[list[str]]:
    while chunk := text.read(CHUNK_CHARACTERS):
        rest = text.readline(MAX_VALUE_CHARACTERS)
        if len(rest) == MAX_VALUE_CHARACTERS:
            raise _too_long(name)
        yield [line for line in (chunk + rest).split("\n") if line and not line.isspace()]


def values(text: IO[str], name: str) -> Iterator[list[str]]:
    """The items of a top-level array, or values that simply follow one another."""
    # Only the ends of the values matter here, so the objects are dropped as they are parsed.
    decoder = json.JSONDecoder(object_pairs_hook=len)
    pending, first_line, open_arrays, finished = "", 1, 0, False
    while not finished:
        if len(pending) > MAX_VALUE_CHARACTERS:
            raise _too_long(name)
        more = text.read(max(CHUNK_CHARACTERS, min(3 * len(pending), MAX_VALUE_CHARACTERS // 2)))
        pending, finished = pending + more, not more
        found, start = [], 0
        while gap := _BETWEEN_VALUES.match(pending, start):
            open_arrays += gap[0].count("[") - gap[0].count("]")
            start = gap.end()
            if start == len(pending):
                break
            try:
                _, end = decoder.raw_decode(pending, start)
            except RecursionError as error:
                raise too_deep(name) from error
            except json.JSONDecodeError as error:
                at_the_cut = error.pos > len(pending) - 16 or "Unterminated" in error.msg
                if finished or not at_the_cut:
                    raise _broken(name, first_line + error.lineno - 1, error.msg) from error
                break
            found.append(pending[start:end])
            start = end
        first_line += pending.count("\n", 0, start)
        pending = pending[start:]
        yield found
    if open_arrays:
        raise _broken(name, first_line, "a bracket is never closed")


def too_deep(name: str) -> CrossingsError:
    return CrossingsError(
        f"{name} is nested hundreds of levels deep.", "Check that it is an export of posts."
    )


def _too_long(name: str) -> CrossingsError:
    return CrossingsError(
        f"{name} holds a single JSON value of more than {MAX_VALUE_CHARACTERS // 10**6} MB.",
        "Export it in parts, or as JSON Lines.",
    )


def _broken(name: str, line: int, problem: str) -> CrossingsError:
    return CrossingsError(
        f"{name} is not valid JSON at line {line:,}: {problem}.",
        "Correct that line. If the file is cut short, copy or export it again.",
    )
