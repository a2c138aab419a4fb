"""Timing whole processes against each other."""

from __future__ import annotations

import json
import os
import subprocess  # nosec B404
import sys
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

HERE = Path(__file__).parent
ROUNDS = 3

Command = Sequence[object]
Targets = dict[str, bool]  # what was measured, and whether that is good enough


class Cost(NamedTuple):
    seconds: float
    gigabytes: float


def real_data() -> Path:
    """Public data sets that may not be redistributed, kept beside the checkout."""
    return Path(os.environ.get("CROSSINGS_DATA", HERE.resolve().parents[1] / "shared" / "data"))


def measure(command: Command) -> Cost:
    started = time.perf_counter()
    process = subprocess.Popen(  # nosec B603
        list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {command}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(time.perf_counter() - started, usage.ru_maxrss * unit / 1e9)


def printed(command: Sequence[str]) -> bytes:
    return subprocess.check_output(command, stderr=subprocess.DEVNULL)  # nosec B603


def race(commands: Mapping[str, Command], rounds: int) -> dict[str, Cost]:
    """Takes turns, so that a busy spell of the machine falls on all alike."""
    runs = [{name: measure(command) for name, command in commands.items()} for _ in range(rounds)]
    costs = {
        name: Cost(median(r[name].seconds for r in runs), max(r[name].gigabytes for r in runs))
        for name in commands
    }
    for name, cost in costs.items():
        print(f"| {name} | {cost.seconds:.2f} s | {cost.gigabytes:.2f} GB |", flush=True)
    return costs


def tool(name: str, **parameters: object) -> Command:
    return ["qgis_process", "run", name, "--", *(f"{k}={v}" for k, v in parameters.items())]


def results(command: Command) -> dict[str, Any]:
    """Of a tool."""
    line = [*map(str, command[:3]), "--json", *map(str, command[3:])]
    return dict(json.loads(printed(line))["results"])


def python(code: str, *arguments: object) -> Command:
    return [sys.executable, "-c", code, *arguments]
