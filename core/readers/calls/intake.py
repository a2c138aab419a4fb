"""One pass over the records, which shelves each as three numbers: person, time and place."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from threading import Lock

import numpy as np
import pyarrow as pa

from ... import arrays
from ...errors import CrossingsError
from ...feedback import Feedback
from ...session import Session
from ...sorting import runs
from ...tables import POSTS, SIGHTINGS
from ...threads import in_turn
from ..delimited import open_quote
from ..raw import RawTable, Reason
from ..scan import Plan, statements
from . import hours
from .distinct import Distinct
from .plans import PLACE_PARTS
from .storage import Columns, Shelves

DELIVERY_ROWS = 500_000
MAX_HOUR_SPELLINGS = 5_000_000

_UNKNOWN_FORMAT = 255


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
        self.spelt_hours: Counter[int] = Counter()  # the other rows, by the number of a spelling
        # Hashing is costly, and only needed where raw ids meet pseudonyms.
        self.is_mixed = len({"format" in plan.roles for plan in plans}) > 1

    def _key_sql(self, account: str) -> str:
        """The number that stands for an id."""
        return f"hash({'pseudonym' if self.is_mixed else 'lower'}({account}))"

    def run(self, feedback: Feedback) -> None:
        for _ in in_turn(self._shelve, self._deliveries(feedback)):
            pass
        self.rejected += sum((table.unparsed for table in self.tables), Counter())

    def _deliveries(self, feedback: Feedback) -> Iterator[pa.RecordBatch]:
        for plan, batches in statements(self._session, self._plans, feedback):
            yield from self._session.pipe(self._query(plan), batches, DELIVERY_ROWS)

    def _query(self, plan: Plan) -> str:
        roles = set(plan.roles)
        parts = [part for part in PLACE_PARTS if part in roles]
        query = f"SELECT *, author_id(person) AS id FROM ({plan.query()})"
        columns = [*parts, f"hash({', '.join(parts)}, '{''.join(parts)}') AS place"]
        if "other" in roles:  # the other party takes the place of a caller who is not named
            query = f"""
                SELECT * REPLACE (coalesce(id, other_id) AS id,
                    CASE WHEN id IS NULL THEN other_cell ELSE cell END AS cell,
                    CASE WHEN id IS NOT NULL AND other_cell IS NOT NULL THEN other_id END AS other_id)
                FROM (SELECT *, author_id(other) AS other_id FROM ({query}))"""
            other_parts = ", ".join(["other_cell", *parts[1:]])
            columns += [
                f"hash({other_parts}, '{''.join(parts)}') AS other_place, other_cell, other_id",
                f"{self._key_sql('other_id')} AS other_person",
            ]
        stated = "utc_offset_min" if "utc_offset_min" in roles else "NULL::VARCHAR"
        formats = f"('{SIGHTINGS.format}', '{POSTS.format}')"
        checks = {
            "problem IS NOT NULL": "enum_code(problem) + 1",
            f"format NOT IN {formats}" if "format" in roles else "false": _UNKNOWN_FORMAT,
            "is_post IS NOT TRUE" if "is_post" in roles else "false": Reason.NOT_A_POST.number,
            "id IS NULL": Reason.NO_PERSON.number,
            r"CASE WHEN contains(id, '+') THEN id SIMILAR TO '\d[.,]\d+[eE]\+\d+' END": (
                Reason.ROUNDED_ID.number
            ),
        }
        rejections = " ".join(f"WHEN {test} THEN {number}" for test, number in checks.items())
        return f"""
            SELECT file, CASE {rejections} ELSE 0 END::UTINYINT AS problem,
                {self._key_sql("id")} AS person, {"id," if self.names is not None else ""}
                second, hour, {f"{stated} AS utc_offset_min," if stated in roles else ""}
                CASE WHEN hour IS NOT NULL THEN hash(file, hour, {stated}) END AS spelling,
                {", ".join(columns)}
            FROM ({hours.split(query, is_stored="format" in roles)})"""

    def _shelve(self, batch: pa.RecordBatch) -> None:
        problems = arrays.integers(batch["problem"])
        if problems.any():
            self._reject(batch, problems)
            batch = batch.take(arrays.numbers(np.flatnonzero(problems == 0)))
        if not len(batch):
            return
        cells = dict(zip(batch.schema.names, batch.columns, strict=True))
        columns = self._party(cells) | self._times(cells)
        if "other_id" in cells:
            named = np.flatnonzero(arrays.is_filled(cells["other_id"]))
            rows = arrays.numbers(named)
            others = {name: cells.get(f"other_{name}", cells[name]).take(rows) for name in cells}
            others["id"] = others["other_id"]
            second = {name: column[named] for name, column in columns.items()} | self._party(others)
            # Each knows the other's place, which tells later which of the two stands for the row.
            columns["partner"] = np.zeros(len(batch), np.int32)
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
        second, spelling = arrays.integers(cells["second"]), cells["spelling"]
        columns, plain = {"second": second}, second
        if spelling.null_count < len(second):
            is_spelt = arrays.is_filled(spelling)
            plain, columns["hour"] = second[~is_spelt], np.zeros(len(second), np.int32)
            if spelling.null_count:
                rows = arrays.numbers(np.flatnonzero(is_spelt))
                cells = {name: column.take(rows) for name, column in cells.items()}
            numbers = self.hours.number(arrays.integers(cells["spelling"]), cells)
            columns["hour"][is_spelt] = numbers
            self._count(self.spelt_hours, numbers)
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
