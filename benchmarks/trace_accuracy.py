"""How right migration and displacement are, on simulations whose seeds nothing was tuned on."""

from __future__ import annotations

import shutil
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import numpy as np

from ..core.displacement.finding import find_displacement
from ..core.readers.calls.labels import Label
from ..core.readers.calls.reader import Inputs
from ..core.sample.calls import AFFECTED, EVENT_DAY, Quake
from ..core.session import open_session
from ..core.settings.traces import DisplacementSettings, Method, MigrationSettings
from ..core.traces.migrations import find_migrations
from ..core.traces.tuning import count_right
from .lives import Lives, Move
from .timing import real_data

FIRST_DAY, TOLERANCE_DAYS = date(2021, 1, 1), 14
SEEDS = range(1000, 1005)
QUAKES: dict[str, dict[str, Any]] = {
    "As described": {},
    "No outage and no gap": {"silent_towers": 0, "half_missing_day": -1},
    "All affected towers silent": {"silent_towers": 1},
    "Day 5 missing, day 6 half missing": {"missing_day": 33, "half_missing_day": 34},
    "The displaced call half as often": {"calling_when_displaced": 0.5},
    "The displaced call twice as often": {"calling_when_displaced": 2},
    "People still leaving on day 6": {"days_to_leave": 4},
    "A fifth return each day": {"returning": 0.2},
    "8% leave": {"displaced": 0.08},
    "5,000 subscribers": {"subscribers": 5_000},
    "Four times the trips": {"trips": 0.08},
    "0.05 to 0.6 calls a day": {"calling": (0.05, 0.6)},
    "Day 39": {"days_after": 40},
    "Nobody leaves": {"displaced": 0},
    "Nobody leaves, all affected towers silent": {"displaced": 0, "silent_towers": 1},
}


def f1_of(found: Sequence[tuple[Any, ...]], truth: Sequence[Move]) -> float:
    """`found` are the rows of PEOPLE, with regions named R0, R1 and so on."""
    moves: dict[int, tuple[list[Label], list[Label]]] = defaultdict(lambda: ([], []))
    for person, origin, destination, day, _ in found:
        move = Label(int(origin[1:]), int(destination[1:]), (day - FIRST_DAY).days)
        moves[int(person)][0].append(move)
    for person, *label in truth:
        moves[person][1].append(Label(*label))
    right = sum(count_right(*both, TOLERANCE_DAYS) for both in moves.values())
    return 2 * right / (len(found) + len(truth))


def labels_csv(truth: Sequence[Move], people: int) -> str:
    rows = [f"{n},R{a},R{b},{FIRST_DAY + timedelta(day)}" for n, a, b, day in truth]
    rows += [f"{n},,," for n in set(range(people)) - {move[0] for move in truth}]
    return "\n".join(["person,origin,destination,date", *rows])


def _scores(path: Path, truth: Sequence[Move]) -> str:
    scores = []
    for method in (Method.BEST, Method.PAPER, Method.MOST_DAYS):
        with open_session(path.parent) as session:
            settings = MigrationSettings(method=method, keep_ids=True)
            found = find_migrations(session, Inputs(path), settings, keep_names=True)
            scores.append(f"{f1_of(session.rows(found.people().query), truth):.3f}")
    return " | ".join(scores)


def _shared_truth(path: Path) -> list[Move]:
    rows = (line.split(",") for line in path.read_text().split()[1:])
    return [
        (int(n), int(a[1:]), int(b[1:]), (date.fromisoformat(day) - FIRST_DAY).days)
        for n, a, b, day in rows
    ]


def _displaced(folder: Path, quake: Quake) -> tuple[int, int]:
    """The published total and the true one."""
    shutil.rmtree(folder, ignore_errors=True)
    truth = quake.write(folder, with_regions=True)
    with open_session(folder.parent) as session:
        event = DisplacementSettings(event_date=EVENT_DAY, affected=",".join(AFFECTED))
        totals = find_displacement(session, Inputs(folder), None, event).totals
    return totals["displaced"], int(truth[-1].sum())


def report(folder: Path) -> None:
    print("\n| Sightings | Default | METHOD=1 | METHOD=3 |")
    shared = real_data() / "traces"
    if shared.is_dir():
        truth = _shared_truth(shared / "segments_truth.csv")
        print(f"| segments.csv.gz | {_scores(shared / 'segments.csv.gz', truth)} |")
    for rates in ((0.1, 0.95), (0.6, 1), (0.05, 0.25)):
        truth = Lives(4_500, SEEDS[0], rates).write(folder / "lives.csv")
        print(f"| Seen on {rates} of days | {_scores(folder / 'lives.csv', truth)} |")
    print("\n| Disaster | Truth | Mean error | Range |")
    for name, changes in QUAKES.items():
        runs = [_displaced(folder / "quake", replace(Quake(seed=s), **changes)) for s in SEEDS]
        found, true = np.array(runs).T
        errors, unit = (100 * (found / true - 1), "%") if true.all() else (found, "")
        spread = f"{errors.min():+.1f} to {errors.max():+.1f}{unit}"
        print(
            f"| {name} | {true.mean():,.0f} | {errors.mean():+.1f}{unit} | {spread} |", flush=True
        )
