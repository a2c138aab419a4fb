"""Counting the displaced: how many, from where, where to, and how many have gone back."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce

import numpy as np

from ..arrays import Flags, Floats, Integers
from ..errors import CrossingsError
from ..feedback import Feedback
from ..gate import FEW, LARGEST_SUPPRESSED
from ..readers.calls.sightings import Batch, Sightings
from ..sorting import is_first
from ..traces.activity import Activity
from ..traces.visits import Stays
from ..traces.viterbi import best_path, runs_of
from .absence import DISPLACED, Model, Table, believe
from .event import Event
from .evidence import Evidence
from .fitting import fit
from .handover import find_outages
from .residents import AWAY, HOME, UNSEEN, Evenings, Residents

SAMPLE_DAYS, FEWEST_SAMPLED = 400_000, 3_000  # the days of residents that the model is fitted on
FEWEST_OTHERS = 100  # seen on a usual day; fewer cannot show how complete a day's records are
ONWARD_PENALTY = 2.5  # so that it takes three sightings to move on from one host to another
BEHIND_A_COUNT = 0.1  # someone counts as one of a group from this chance on


@dataclass(frozen=True)
class Estimate:
    """Each is a table by host region, whose last column is for those not yet seen at any."""

    expected: Floats
    people: Floats  # the distinct people behind it

    def __add__(self, other: Estimate) -> Estimate:
        return Estimate(self.expected + other.expected, self.people + other.people)

    def shared_out(self) -> Estimate:
        """Those not yet seen anywhere went where the others went."""
        known, unknown = self.expected[:, :-1], self.expected[:, -1:]
        expected = known * (1 + unknown / np.maximum(known.sum(axis=1, keepdims=True), 1))
        people = self.people[:, :-1]
        return Estimate(expected * (people > 0), people)  # slight chances add up to nobody


@dataclass(frozen=True)
class Displaced:
    """Regions are numbered among the regions with records. None of this is gated yet."""

    residents: int
    homes: Integers  # the affected regions
    staying: Estimate  # by day from the event
    arriving: Estimate
    returned: Estimate  # up to that day
    flows: Estimate  # by each of `homes`, on the last day


def survey(sightings: Sightings, event: Event, feedback: Feedback) -> tuple[Activity, Integers]:
    """The network's activity, and how many who live elsewhere were seen on each day."""
    activity, others = Activity(sightings), np.zeros(event.days, int)
    for share, seen in sightings.each(
        lambda batch: (activity.of(batch), Evenings(batch, event).others_seen()), feedback
    ):
        activity.add(share)
        others += seen
    return activity, others


def count_displaced(
    sightings: Sightings, event: Event, activity: Activity, others: Integers, feedback: Feedback
) -> Displaced:
    days = slice(event.first_day - activity.first_day, event.last_day - activity.first_day + 1)
    outages = find_outages(activity, days, event.baseline_days, event.reach_km)
    used = sightings.spots.regions_used

    def residents_of(batch: Batch) -> Residents:
        residents = Evenings(batch, event).residents(outages)
        for regions in (residents.home, residents.host):
            regions[:] = np.searchsorted(used, regions)
        return residents

    wanted = max(SAMPLE_DAYS // event.days, FEWEST_SAMPLED)
    sample = Residents.first_of(sightings.each(residents_of, feedback.part(0, 0.1)), wanted)
    if len(sample) <= LARGEST_SUPPRESSED:
        raise CrossingsError(
            f"Before the event, {FEW} of the {sightings.unit} lived in the affected area.",
            "Choose a larger area, and check that its towers are in the records.",
        )
    coverage = _coverage(others[: event.days], sample, event, activity.is_missing[days])
    model = fit(sample, event.baseline_days, coverage, len(used), feedback.part(0.1, 0.4))
    homes = np.searchsorted(used, np.unique(sightings.spots.region[event.is_affected]))

    def count(batch: Batch) -> tuple[int, list[Estimate]]:
        residents = residents_of(batch)
        parts = (_count(model, part, len(used), homes) for part in residents.in_parts(wanted))
        return len(residents), reduce(_added, parts)

    counts = sightings.each(count, feedback.part(0.4, 1))
    residents, estimates = next(counts)
    for more, theirs in counts:
        residents, estimates = residents + more, _added(estimates, theirs)
    return Displaced(residents, homes, *(each.shared_out() for each in estimates))


def _added(these: list[Estimate], those: list[Estimate]) -> list[Estimate]:
    return [one + other for one, other in zip(these, those, strict=True)]


def _coverage(others: Integers, sample: Residents, event: Event, is_missing: Flags) -> Floats:
    """How often the unaffected are seen on each day, compared with the baseline."""
    seen = others.astype(float)
    if np.median(others[: event.baseline_days]) < FEWEST_OTHERS:
        is_served = ~sample.is_cut_off
        seen = (((sample.seen != UNSEEN) & is_served).sum(axis=1) + 1e-3) / is_served.sum(
            axis=1
        ).clip(1)
        seen[is_served.sum(axis=1) <= LARGEST_SUPPRESSED] = np.median(seen[: event.baseline_days])
    usual = np.median(seen[: event.baseline_days][~is_missing[: event.baseline_days]])
    coverage: Floats = np.maximum(seen / max(usual, 1e-3), 1e-3)
    return coverage


def _count(model: Model, residents: Residents, regions: int, homes: Integers) -> list[Estimate]:
    beliefs = believe(model, Evidence(residents, model).likelihoods(model))
    since = slice(model.baseline_days, None)
    staying, arriving = beliefs.states[since, DISPLACED], beliefs.leaving[since]
    # The model may date a flight before the last night at home, the more so the fewer fled. That
    # would tell a group of one from a group of five.
    is_home = residents.seen[since] == HOME
    has_left = np.maximum.accumulate(residents.seen[since] == AWAY) | ~is_home
    gone = staying * has_left
    host = _hosts(residents.seen[since], residents.host[since], regions)
    returning = np.maximum(arriving - np.diff(staying, axis=0, prepend=0), 0)
    day = np.arange(len(host))[:, None]

    def estimate(row: Integers, rows: int, where: Integers, chance: Table) -> Estimate:
        cell, size = (row * (regions + 1) + where).ravel(), rows * (regions + 1)
        tables = (
            np.bincount(cell, each.ravel(), size) for each in (chance, chance > BEHIND_A_COUNT)
        )
        return Estimate(*(table.reshape(rows, -1).astype(float) for table in tables))

    # Those who left again have not returned. A return is counted where the person first stayed.
    returned = np.minimum(returning.cumsum(axis=0), 1 - staying)
    return [
        estimate(day, len(host), host, gone),
        estimate(day, len(host), host, arriving * ~is_home),
        estimate(day, len(host), host[0], returned),
        estimate(np.searchsorted(homes, residents.home), len(homes), host[-1], gone[-1]),
    ]


def _hosts(seen: Integers, host: Integers, nowhere: int) -> Integers:
    """Where each person would be on each day if displaced, leaving out the trips from there."""
    person, day = np.nonzero((seen == AWAY).T)
    found = runs_of(Stays(person, host[day, person], day, day), np.ones(len(day), int))
    stays = best_path(*found, np.full(seen.shape[1], ONWARD_PENALTY))
    hosts = np.full(seen.shape, -1)
    hosts[0] = nowhere
    hosts[np.where(is_first(stays.person), 0, stays.first), stays.person] = stays.region
    for today, yesterday in zip(hosts[1:], hosts, strict=False):
        np.copyto(today, yesterday, where=today < 0)
    return hosts
