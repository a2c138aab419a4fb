"""The two ways in which a run ends early."""

from __future__ import annotations


class CrossingsError(Exception):
    """Something that the user can put right: what is wrong, and what to do next."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(f"{cause} {remedy}")
        self.cause = cause
        self.remedy = remedy


class Cancelled(Exception):
    """The user stopped the run."""
