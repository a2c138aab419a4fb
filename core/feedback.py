"""Progress, messages and cancellation, whoever is listening."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .errors import Cancelled


def _ignore(_: object) -> None:
    return None


@dataclass(frozen=True)
class Feedback:
    info: Callable[[str], None] = _ignore
    warn: Callable[[str], None] = _ignore
    on_progress: Callable[[float], None] = _ignore
    is_cancelled: Callable[[], bool] = lambda: False

    def check(self) -> None:
        if self.is_cancelled():
            raise Cancelled

    def progress(self, fraction: float) -> None:
        """Report how much is done, from 0 to 1, and stop here if the user has cancelled."""
        self.check()
        self.on_progress(fraction)

    def part(self, start: float, end: float) -> Feedback:
        """The feedback for a step that fills this stretch of the progress bar."""
        return replace(
            self, on_progress=lambda done: self.on_progress(start + done * (end - start))
        )


def listed(names: Sequence[str], most: int = 10) -> str:
    """'A, B, C and 4 more'."""
    more = len(names) - most
    return ", ".join(name[:60] for name in names[:most]) + f" and {more:,} more" * (more > 0)


def counted(number: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
