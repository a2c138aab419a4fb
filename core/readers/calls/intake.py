"""One pass over the records, which shelves each as three numbers: person, time and place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from threading import Event, Lock

import numpy as np
import pyarrow as pa

from ... import arrays
from ...errors import CrossingsError
from ...feedback import Feedback
from ...session import THREADS, Session
from ...sorting import runs
from ...tables import POSTS, SIGHTINGS
from ...threads import in_turn
from ..delimited import open_quote
from ..raw import RawTable, Reason
from ..scan import Plan, statements
from . import hours
from .distinct import Distinct
from .plans import PLACE_PARTS
from .spotless import are_spotless, has_capitals
from .storage import Columns, Shelves

DELIVERY_ROWS, DELIVERY_BYTES = 250_000, 30_000_000
MAX_HOUR_SPELLINGS = 5_000_000

_UNKNOWN_FORMAT = 255


@dataclass(frozen=True)
class _Stream:
    plan: Plan
    batches: Iterator[pa.RecordBatch]
    in_use: Lock = field(default_factory=Lock)

    def take(self) -> list[pa.RecordBatch]:
        """The next delivery; nothing at the end."""
        taken, rows, size = [], 0, 0
        with self.in_use:
            for batch in self.batches:
                taken.append(batch)
                rows, size = rows + len(batch), size + batch.get_total_buffer_size()
                if rows >= DELIVERY_ROWS or size >= DELIVERY_BYTES:
                    break
        return taken


def _as_they_are(
    session: Session, plan: Plan, batches: Sequence[pa.RecordBatch]
) -> dict[str, pa.Array]:
    """What `Intake._query` would make of spotless records."""
    part = "cell" if "cell" in plan.roles else "region"
    columns = {
        "id": plan.place_of("person"),
        part: plan.place_of(part),
        "second": "plain",
        "file": "file",
    }
    cells = {name: pa.concat_arrays([b[own] for b in batches]) for name, own in columns.items()}
    person = "lower(id)" if has_capitals(cells["id"]) else "id"
    keys = session.transform(
        f"SELECT hash({person}) AS person, {_place_sql([part])} AS place FROM batches",
        [arrays.batch({name: cells[name] for name in ("id", part)})],
    )
    return (
        cells | {name: keys[name] for name in ("person", "place")}
        if keys
        else {"person": cells["id"]}
    )


def _place_sql(parts: Sequence[str], first: str = "") -> str:
    """The number that stands for a place. Tower 7 is not region 7."""
    kind = [f"'{' '.join(parts)}'"] * (list(parts) != ["cell"])
    return f"hash({', '.join([first or parts[0], *parts[1:], *kind])})"


class Intake:
    """`names` holds the people's ids, for the tools that write them."""

    def __init__(self, session: Session, plans: Sequence[Plan], *, keep_names: bool) -> None:
        self._session, self._plans, self._counting = session, plans, Lock()
        self.tables: list[RawTable] = [plan.cells.table for plan in plans]
        self.shelves = Shelves(session.scratch / "shelves")
        self.places, self.hours = Distinct("file", *PLACE_PARTS), Distinct(*hours.PARTS)
        self.names = Distinct("id") if keep_names else None
        self.rejected: Counter[Reason] = Counter()
        self.plain_days: Counter[int] = Counter()  # rows by day, where the time is plain
        # The others, by the number of their hour and the quarter, since a zone may be +05:45
        self.spelt_quarters: Counter[int] = Counter()
        # Hashing is costly, and only needed where raw ids meet pseudonyms.
        self.is_mixed = len({"format" in plan.roles for plan in plans}) > 1

    def _key_sql(self, account: str) -> str:
        """The number that stands for an id, whatever its case, and with or without a plus."""
        if self.is_mixed:
            return f"hash(pseudonym({account}))"
        return f"hash(lower(CASE WHEN {account} LIKE '+%' THEN {account}[2:] ELSE {account} END))"

    def run(self, feedback: Feedback) -> None:
        """Each thread starts on a stream of its own, and then helps with the others."""
        session, failed = self._session, Event()
        streams = [_Stream(*each) for each in statements(session, self._plans, feedback, THREADS)]

        def work(task: tuple[int, Session]) -> None:
            first, fork = task
            try:
                for stream in [*streams[first::THREADS], *streams[::-1]]:
                    while not failed.is_set() and (batches := stream.take()):
                        self._deliver(fork, stream.plan, batches)
            except BaseException:
                failed.set()
                raise

        session.run("SET threads = 1")  # each query stays on its own thread, and in its cache
        list(in_turn(work, enumerate(session.forks(THREADS))))
        session.run(f"SET threads = {THREADS}")
        self.rejected += sum((table.unparsed for table in self.tables), Counter())

    def _deliver(self, session: Session, plan: Plan, batches: Sequence[pa.RecordBatch]) -> None:
        if "plain" in plan.roles:
            batches = [hours.with_plain_times(each, plan.place_of("time")) for each in batches]
        if not self.is_mixed and are_spotless(plan, batches):
            self._shelve(_as_they_are(session, plan, batches))
        elif (rows := session.transform(self._query(plan), batches)) is not None:
            problems = arrays.integers(rows["problem"])
            if problems.any():
                self._reject(rows, problems)
                rows = rows.take(arrays.numbers(np.flatnonzero(problems == 0)))
            self._shelve(dict(zip(rows.schema.names, rows.columns, strict=True)))

    def _query(self, plan: Plan) -> str:
        roles = set(plan.roles)
        parts = [part for part in PLACE_PARTS if part in roles]
        query = f"SELECT *, author_id(person) AS id FROM ({plan.query()})"
        columns = [*parts, f"{_place_sql(parts)} AS place"]
        if "other" in roles:  # the other party takes the place of a caller who is not named
            query = f"""
                SELECT * REPLACE (coalesce(id, other_id) AS id,
                    CASE WHEN id IS NULL THEN other_cell ELSE cell END AS cell,
                    CASE WHEN id IS NOT NULL AND other_cell IS NOT NULL THEN other_id
                        END AS other_id)
                FROM (SELECT *, author_id(other) AS other_id FROM ({query}))"""
            columns += [
                f"{_place_sql(parts, 'other_cell')} AS other_place, other_cell, other_id",
                f"{self._key_sql('other_id')} AS other_person",
            ]
        stated = "utc_offset_min" if "utc_offset_min" in roles else "NULL::VARCHAR"
        formats = f"('{SIGHTINGS.format}', '{POSTS.format}')"
        checks = {
            "problem IS NOT NULL": "enum_code(problem) + 1",
            f"format NOT IN {formats}" if "format" in roles else "false": _UNKNOWN_FORMAT,
            "is_post IS NOT TRUE" if "is_post" in roles else "false": Reason.NOT_A_POST.number,
            "id IS NULL": Reason.NO_PERSON.number,
        }
        rejections = " ".join(f"WHEN {test} THEN {number}" for test, number in checks.items())
        columns += ["id"] * (self.names is not None)
        return f"""
            SELECT file, CASE {rejections} ELSE 0 END::UTINYINT AS problem,
                {self._key_sql("id")} AS person, second, hour, {stated} AS utc_offset_min,
                CASE WHEN hour IS NOT NULL THEN hash(file, hour, {stated}) END AS spelling,
                {", ".join(columns)}
            FROM ({hours.split(query, roles)})"""

    def _shelve(self, cells: dict[str, pa.Array]) -> None:
        if not len(cells["person"]):
            return
        columns = self._party(cells) | self._times(cells)
        if "other_id" in cells:
            named = np.flatnonzero(arrays.is_filled(cells["other_id"]))
            rows = arrays.numbers(named)
            others = {name: column.take(rows) for name, column in cells.items()}
            others |= {name: others[f"other_{name}"] for name in ("person", "id", "place", "cell")}
            second = {name: column[named] for name, column in columns.items()} | self._party(others)
            # Each knows the other's place, which tells later which of the two stands for the row.
            columns["partner"] = np.zeros(len(cells["person"]), np.int32)
            columns["partner"][named], second["partner"] = second["place"], -columns["place"][named]
            columns = {name: np.concatenate([columns[name], second[name]]) for name in columns}
        self.shelves.add(columns)

    def _party(self, cells: dict[str, pa.Array]) -> Columns:
        person = arrays.integers(cells["person"])
        if self.names is not None:
            self.names.number(person, cells)
        return {
            "person": person,
            "place": self.places.number(arrays.integers(cells["place"]), cells),
        }

    def _times(self, cells: dict[str, pa.Array]) -> Columns:
        second, spelling = arrays.integers(cells["second"]), cells.get("spelling")
        columns, plain = {"second": second}, second
        if spelling is not None and spelling.null_count < len(second):
            is_spelt = arrays.is_filled(spelling)
            plain, columns["hour"] = second[~is_spelt], np.zeros(len(second), np.int32)
            if spelling.null_count:
                rows = arrays.numbers(np.flatnonzero(is_spelt))
                cells = {name: column.take(rows) for name, column in cells.items()}
            numbers = self.hours.number(arrays.integers(cells["spelling"]), cells)
            columns["hour"][is_spelt] = numbers
            self._count(self.spelt_quarters, numbers * 4 + second[is_spelt] // 900)
        self._count(self.plain_days, plain // hours.SECONDS_A_DAY)
        if len(self.hours) > MAX_HOUR_SPELLINGS:
            raise CrossingsError(
                f"The time column holds over {MAX_HOUR_SPELLINGS:,} different hours.",
                "Choose the right column with TIME_COLUMN.",
            )
        return columns

    def _count(self, counter: Counter[int], values: arrays.Integers) -> None:
        firsts, lasts = runs(values)  # records mostly come in order of time
        counts = np.bincount(values[firsts], lasts - firsts + 1)
        found = np.flatnonzero(counts)
        with self._counting:
            counter.update(dict(zip(found.tolist(), map(int, counts[found]), strict=True)))

    def _reject(self, batch: pa.RecordBatch, problems: arrays.Integers) -> None:
        for number in np.unique(problems[problems > 0]):
            name = self.tables[batch["file"][int(np.argmax(problems == number))].as_py()].name
            if number == Reason.OPEN_QUOTE.number:
                raise open_quote(name)
            if number == _UNKNOWN_FORMAT:
                raise CrossingsError(
                    f"{name} is not in the format {SIGHTINGS.format}: it was made by a newer "
                    "Crossings, or does not hold sightings.",
                    "Update the plugin, or import the original files again.",
                )
            with self._counting:
                self.rejected[Reason.numbered(number)] += int((problems == number).sum())
