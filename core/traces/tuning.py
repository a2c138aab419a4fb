"""Tuning a method's parameters on a labelled sample, cross-validated as in Chi et al. (2020)."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any

import numpy as np

from .. import arrays
from ..about import About, Kind
from ..arrays import Floats, Integers
from ..errors import CrossingsError
from ..readers.calls.labels import Label, read_labels
from ..readers.calls.reader import Inputs, read_sightings
from ..readers.calls.sightings import Batch
from ..readers.raw import Source
from ..readers.scan import Account
from ..results import Result
from ..session import Session
from ..settings.traces import Method, MoveRules, TuningSettings
from .methods import move_finder
from .migrations import moves_by_key

FOLDS = 5
FEWEST_MOVES = 2 * FOLDS

GRIDS: dict[Method, dict[str, Sequence[float]]] = {
    Method.BEST: {
        "switch_penalty": (1, 1.5, 2.5, 4, 6, 10),
        "min_contrast": (0.3, 0.45, 0.6, 0.75),
    },
    Method.PAPER: {
        "max_gap_days": (3, 7, 14, 30),
        "min_segment_days": (10, 20, 30, 60),
        "min_share": (0.1, 0.2, 0.4, 0.6, 0.8),
    },
}


@dataclass(frozen=True)
class Tuning:
    table: Result
    account: Account
    best: str  # as parameters of the command line
    f1: float  # on the people held out
    untuned_f1: float


def tune_migrations(
    session: Session, inputs: Inputs, labels_source: Source, settings: TuningSettings
) -> Tuning:
    if settings.method not in GRIDS:
        raise CrossingsError("The frequency methods have nothing to tune.", "Choose METHOD 0 or 1.")
    feedback, grid = session.feedback, GRIDS[settings.method]
    sightings = read_sightings(session, inputs, settings, feedback.part(0, 0.3), keep_names=True)
    labels = read_labels(session, labels_source, sightings.spots.regions, settings)
    _check(labels, settings, session)
    own = tuple(getattr(settings, name) for name in grid)
    choices = list(dict.fromkeys([own, *product(*grid.values())]))  # the first wins a tie
    rules: list[MoveRules] = [replace(settings, **dict(zip(grid, c, strict=True))) for c in choices]
    finders = [move_finder(sightings, each) for each in rules]
    wanted = np.array(list(labels), np.uint64)

    def score(batch: Batch) -> Integers:
        """Choices by folds by the moves that are right, found and labelled."""
        if not settings.others_stayed:
            batch = batch.among(np.isin(batch.keys, wanted))
        present = [key for key in batch.keys[np.unique(batch.person)].tolist() if key in labels]
        counts = np.zeros((len(finders), FOLDS, 3), int)
        for number, find in enumerate(finders):
            feedback.check()
            found = defaultdict(list)
            for key, *move, _ in zip(
                *(c.tolist() for c in moves_by_key(find, batch).values()), strict=True
            ):
                found[key].append(Label(*move))
            for key in {*found, *present}:
                true = labels.get(key, [])
                right = count_right(found[key], true, settings.tolerance_days)
                counts[number, key % FOLDS] += right, len(found[key]), len(true)
        return counts

    counts = np.sum(list(sightings.each(score, feedback.part(0.3, 1))), axis=0)
    overall = counts.sum(axis=1)
    winners = _f1(overall[:, None] - counts).argmax(axis=0)
    held_out = float(_f1(counts[winners, np.arange(FOLDS)].sum(axis=0)))
    chosen = zip(grid, choices[_f1(overall).argmax()], strict=True)
    best = " ".join(f"{name.upper()}={value:g}" for name, value in chosen)
    untuned = float(_f1(overall[0]))
    feedback.info(
        f"Best on this sample: {best}. "
        f"On people held out, tuning gives an F1 of {held_out:.3f}; "
        f"the settings as given, {untuned:.3f}." + " Keep them." * (held_out <= untuned)
    )
    columns: dict[str, Any] = dict(zip(grid, np.array(choices, float).T, strict=True))
    columns |= {"precision": _share(overall, 1), "recall": _share(overall, 2), "f1": _f1(overall)}
    session.store("tuning", {name: arrays.numbers(np.round(c, 3)) for name, c in columns.items()})
    about = About(Kind.TABLE, "Tuning of migration", sightings.sources, settings.describe())
    table = Result(about, "FROM tuning ORDER BY f1 DESC, rowid")
    return Tuning(table, sightings.account, best, held_out, untuned)


def count_right(found: Sequence[Label], true: Sequence[Label], tolerance_days: int) -> int:
    """Each true move can be found once."""
    left = list(found)
    for label in true:
        if fitting := [move for move in left if label.fits(move, tolerance_days)]:
            left.remove(fitting[0])
    return len(found) - len(left)


def _check(labels: dict[int, list[Label]], settings: TuningSettings, session: Session) -> None:
    if sum(map(len, labels.values())) < FEWEST_MOVES:
        raise CrossingsError(
            f"The labels hold fewer than {FEWEST_MOVES} moves of people who are in the records.",
            "Label more people, and check that the ids are those of the records.",
        )
    if all(labels.values()) and not settings.others_stayed:
        session.feedback.warn(
            "Everyone in the labels moved, so false moves of those who stayed are not scored. "
            "Add people who stayed, or set OTHERS_STAYED."
        )


def _share(counts: Integers, of: int) -> Floats:
    return counts[..., 0] / np.maximum(counts[..., of], 1)


def _f1(counts: Integers) -> Floats:
    f1: Floats = 2 * counts[..., 0] / np.maximum(counts[..., 1] + counts[..., 2], 1)
    return f1
