"""A finished simulation, and its tables."""

from __future__ import annotations

from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

import numpy as np

from .. import arrays
from ..about import CROSSINGS, About, Kind
from ..arrays import Floats
from ..flows.lines import flow_lines
from ..periods import date_sql, number_of
from ..readers.scan import Account
from ..results import Result
from ..session import Session
from .edge_table import drawn, named_ends
from .ensemble import TAIL, WEEK, Outcome
from .graph import Network
from .scenario import Scenario

CLOSED, LIMITED = 1, 2


@dataclass(frozen=True)
class Simulation:
    session: Session
    network: Network
    scenario: Scenario
    outcome: Outcome
    baseline: Outcome | None
    first_day: date
    account: Account
    about: About

    def by_place(self) -> Result:
        present, arrivals = self.outcome.present, self.outcome.arrivals
        days, places = np.indices(present[:, 0].shape)
        columns = {"present": present[:, 0], "arrivals": arrivals[:, 0]}
        for prefix, own in (("", present), ("arrivals_", arrivals)):
            columns[f"{prefix}low"] = np.minimum(own[:, 1].round(2), own[:, 0])
            columns[f"{prefix}high"] = np.maximum(own[:, 2].round(2), own[:, 0])
        if self.baseline:
            before = self.baseline.present[:, 0]
            columns |= {
                "baseline_present": before,
                "baseline_arrivals": self.baseline.arrivals[:, 0],
            }
            columns["difference"] = present[:, 0] - before
        keys = {"day": days + number_of(self.first_day), "place": places}
        self.session.store(
            "simulated", {name: own.ravel() for name, own in (keys | columns).items()}
        )
        query = f"""SELECT {date_sql("day")} AS date, region, {", ".join(columns)},
                own.* EXCLUDE (region)
            FROM simulated JOIN {self._places()} AS own ON place = own.rowid ORDER BY day, region"""
        return Result(replace(self.about, largest=float(present[:, 0].max())), query)

    def flows(self) -> Result:
        """By week, in whole people."""
        people = self.outcome.crossings.round()
        weeks, edges = np.nonzero(people)
        first, days = number_of(self.first_day), len(self.outcome.present)
        self.session.store(
            "crossed",
            {
                "origin": self.network.origin[edges],
                "destination": self.network.destination[edges],
                "since": first + WEEK * weeks,
                "until": first + np.minimum(WEEK * weeks + WEEK, days),
                "people": people[weeks, edges],
            },
        )
        self.session.run(f"""CREATE OR REPLACE TABLE flows AS
            SELECT *, {date_sql("since")} AS start, {date_sql("until")} AS "end" FROM crossed""")
        about = replace(self.about, kind=Kind.FLOWS, title="Simulated flows", unit=CROSSINGS)
        return flow_lines(self.session, "flows", self.network.places, about)

    def filling(self) -> Result:
        camps, full_on = self.scenario.camps, self.outcome.full_on
        days = {
            name: np.where(np.isfinite(own), own + number_of(self.first_day), np.nan)
            for name, own in zip(
                ("full_on", "earliest", "latest"), filling_days(full_on), strict=True
            )
        }
        chance = np.isfinite(full_on).mean(axis=0).round(2)
        self.session.store("filling", {"place": camps, "chance": chance, **days})
        dates = ", ".join(f"{date_sql(name)} AS {name}" for name in days)
        query = f"""SELECT region, {dates}, chance, own.* EXCLUDE (region)
            FROM filling JOIN {self._places()} AS own ON place = own.rowid ORDER BY 2, region"""
        return Result(replace(self.about, kind=Kind.TABLE, title="When the camps fill"), query)

    def comparison(self) -> Result:
        """On an edge, all who crossed it. On a place's own, those present on the last day."""
        network, last = self.network, self.first_day + timedelta(len(self.outcome.present) - 1)
        before, after = (
            np.where(network.is_stay, own.present[-1, 0, network.origin], own.crossings.sum(axis=0))
            for own in (self.baseline or self.outcome, self.outcome)
        )
        restricted = np.zeros(len(before), np.int32)
        in_force = self.scenario.in_force(self.first_day, last)
        for closure in sorted(in_force, key=lambda each: -each.limit):
            restricted[closure.edges] = LIMITED if closure.limit else CLOSED
        columns = {"baseline": before.round(1), "scenario": after.round(1)}
        columns["difference"] = (after - before).round(1)
        self.session.store(
            "compared",
            {**named_ends(network), **columns, "restricted": restricted, **drawn(network)},
        )
        largest = float(np.maximum(before, after).max())
        about = replace(self.about, kind=Kind.COMPARISON, title="Two scenarios", largest=largest)
        return Result(
            about, "FROM compared ORDER BY origin, destination", geometry_type="LineString"
        )

    def _places(self) -> str:
        places = self.network.places
        columns: dict[str, Any] = {
            "region": arrays.texts(places.codes),
            "name": arrays.texts(places.names),
        }
        columns["capacity"] = self.scenario.capacities
        if places.is_mapped:
            columns["lon"], columns["lat"] = places.centres().round(5).T
        self.session.store("simulated_places", columns)
        return "simulated_places"


def filling_days(full_on: Floats) -> Floats:
    """The middle, the earliest and the latest of 95% of the runs."""
    ordered, outside = np.sort(full_on, axis=0), int(TAIL * len(full_on))
    return ordered[[(len(ordered) - 1) // 2, outside, -1 - outside]]
