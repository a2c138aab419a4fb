"""Migration: each person's moves, and the flows between regions that may be shared."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from .. import arrays
from ..about import About, Kind
from ..arrays import Integers
from ..errors import CrossingsError
from ..flows.lines import flow_lines
from ..gate import RULE, gate, is_mostly_suppressed, total
from ..periods import bounds_of_sql, date_sql, day_of
from ..readers.calls.people import match_people, name_people
from ..readers.calls.reader import Inputs, read_sightings
from ..readers.calls.sightings import Batch, Sightings
from ..results import Result
from ..session import Session
from ..settings.flows import Period
from ..settings.traces import MigrationSettings
from ..sorting import tally
from ..sql import literal
from .coarser import MOST_SUPPRESSED, NOTHING_HELPS, coarser_regions
from .methods import MoveFinder, describe_method, move_finder
from .turnover import REMEDY, describe_change, id_changes, lifespans
from .visits import Moves, Stays, Visits

_FINE_TO_COARSE = Period.WEEK, Period.MONTH, Period.QUARTER, Period.YEAR, Period.ALL


@dataclass(frozen=True)
class Life:
    """One person's sightings, and what the method made of them."""

    person: str
    visits: Visits
    stays: Stays
    moves: Moves
    names: dict[int, str]  # of the regions


@dataclass(frozen=True)
class Migrations:
    """The session's table `moves` has a row for each move."""

    session: Session
    sightings: Sightings
    settings: MigrationSettings
    find: MoveFinder
    notes: tuple[str, ...]

    @property
    def about(self) -> About:
        sightings = self.sightings
        return About(
            Kind.FLOWS,
            "Migration between regions",
            sightings.sources,
            self.settings.describe(),
            f"{describe_method(self.settings)} {RULE}",
            (day_of(sightings.first_day), day_of(sightings.last_day)),
            notes=self.notes,
            unit=sightings.unit,
        )

    def flows(self) -> Result:
        feedback, regions = self.session.feedback, self.sightings.spots.regions
        origin, destination, start, end, people = self._count(self.settings.period)
        published = gate(people)
        ends = {"origin": origin, "destination": destination}
        self.session.store("counted", {**ends, "first": start, "after": end, "people": published})
        self.session.run(f"""CREATE TABLE flows AS SELECT origin, destination, people,
            {date_sql("first")} AS start, {date_sql("after")} AS "end" FROM counted""")
        feedback.info(
            f"The published flows add up to {total(published):,} {self.sightings.unit}."
            if len(people)
            else "No move was found."
        )
        if is_mostly_suppressed(people):
            feedback.warn(f"{MOST_SUPPRESSED} {self._advice()}")
        if not regions.is_mapped:
            feedback.info("The result is a table. Give REGIONS to get lines on a map.")
        return flow_lines(self.session, "flows", regions, self.about)

    def people(self) -> Result:
        name_people(self.session, self.settings.keep_ids)
        self.session.store("codes", {"code": arrays.texts(self.sightings.spots.regions.codes)})
        query = f"""
            SELECT person, home.code AS origin, next.code AS destination, {date_sql("day")} AS date,
                nullif(uncertainty_days, -1) AS uncertainty_days
            FROM moves JOIN people USING (key) JOIN codes AS home ON origin = home.rowid
                JOIN codes AS next ON destination = next.rowid
            ORDER BY person, day"""
        method = describe_method(self.settings)
        return Result(replace(self.about, kind=Kind.TABLE, title="Moves", method=method), query)

    def life(self) -> Life:
        session, asked = self.session, self.settings.person.strip()
        if asked:
            session.run(f"CREATE TABLE asked AS SELECT {literal(asked)} AS person")
            match_people(session, "asked")
        name_people(session, self.settings.keep_ids)
        among = "WHERE key IN (SELECT key FROM asked)" if asked else ""
        found = session.rows(f"""SELECT key, person FROM people {among}
            ORDER BY key NOT IN (SELECT key FROM moves), person LIMIT 1""")
        batch = self.sightings.batch_of(found[0][0]) if found else None
        if batch is None or not len(batch.person):
            raise CrossingsError(
                "PERSON is in none of the usable records.",
                "Give an id as the records have it, or a pseudonym from PEOPLE.",
            )
        regions = self.sightings.spots.regions
        names = {int(number): regions.names[number] for number in np.unique(batch.region)}
        return Life(found[0][1], Visits.of(batch), *self.find(batch), names)

    def _count(self, period: Period, merged: Integers | None = None) -> list[Integers]:
        """Distinct people by origin, destination, and the first day of a period and of the next."""
        first, after = str(self.sightings.first_day), str(self.sightings.last_day + 1)
        if period is not Period.ALL:
            days = bounds_of_sql(date_sql("day"), period.name)
            first, after = (f"({day} - {date_sql('0')})" for day in days)
        moves = self.session.arrays(f"""
            SELECT origin, destination, {first}::INTEGER AS first, {after}::INTEGER AS after,
                (dense_rank() OVER (ORDER BY key))::INTEGER AS person FROM moves""")
        if merged is not None:
            moves |= {name: merged[moves[name]] for name in ("origin", "destination")}
            crosses = moves["origin"] != moves["destination"]
            moves = {name: column[crosses] for name, column in moves.items()}
        return tally(*tally(*moves.values())[:4])

    def _advice(self) -> str:
        spots, chosen = self.sightings.spots, self.settings.period
        levels = [("", None), *coarser_regions(spots.regions.codes, spots.regions_used)]
        for level, merged in levels:
            for period in _FINE_TO_COARSE[_FINE_TO_COARSE.index(chosen) :]:
                people = self._count(period, merged)[-1]
                if len(people) and not is_mostly_suppressed(people):
                    longer = f"PERIOD={period.name.lower()}" * (period is not chosen)
                    return (
                        f"Most could be shown with {' and '.join(filter(None, [level, longer]))}."
                    )
        return NOTHING_HELPS


def find_migrations(
    session: Session, inputs: Inputs, settings: MigrationSettings, *, keep_names: bool
) -> Migrations:
    """`keep_names` is needed for anything about single people."""
    feedback = session.feedback
    sightings = read_sightings(
        session, inputs, settings, feedback.part(0, 0.7), keep_names=keep_names
    )
    find = move_finder(sightings, settings)
    results = sightings.each(
        lambda batch: (moves_by_key(find, batch), lifespans(batch, sightings)),
        feedback.part(0.7, 1),
    )
    parts, spans = zip(*results, strict=True)
    notes = tuple(map(describe_change, id_changes(sum(spans), sightings.first_day)))
    for note in notes:
        feedback.warn(f"{note} {REMEDY}")
    session.store(
        "moves", {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    )
    if (days := sightings.last_day - sightings.first_day + 1) < 2 * settings.min_stay_days:
        feedback.warn(
            f"The records cover {days} days, and a move needs {settings.min_stay_days} both before "
            "and after it. Lower MIN_STAY_DAYS, or use Displacement."
        )
    return Migrations(session, sightings, settings, find, notes)


def moves_by_key(find: MoveFinder, batch: Batch) -> dict[str, Integers]:
    columns = find(batch)[1]._asdict()
    key = batch.keys[columns.pop("person")]
    return {"key": key, **{name: column.astype(np.int32) for name, column in columns.items()}}
