"""Work shared out among threads, which pays because NumPy and PROJ release the GIL."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .feedback import Feedback
from .session import THREADS

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


def in_turn(work: Callable[[Item], Outcome], items: Iterable[Item]) -> Iterator[Outcome]:
    """The outcomes in order. Only a few are ever waiting, so memory stays bounded."""
    with ThreadPoolExecutor(THREADS) as pool:
        waiting: deque[Future[Outcome]] = deque()
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def in_threads(
    work: Callable[[Item], Outcome], items: Sequence[Item], feedback: Feedback
) -> list[Outcome]:
    outcomes = []
    for outcome in in_turn(work, items):
        outcomes.append(outcome)
        feedback.progress(len(outcomes) / len(items))
    return outcomes
