"""A scenario folder of the Flee simulator, as the tables that our own readers take.

Forced redirections are left out: they describe relocations that were known in hindsight.
"""

from __future__ import annotations

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path

import numpy as np

from ..arrays import Floats
from ..errors import CrossingsError
from ..periods import day_of, number_of
from ..session import Session
from ..settings.networks import LONGEST_DAYS
from .raw import RawTable, Source
from .rows import batches_of

_MARKS = ("locations.csv", "routes.csv", "closures.csv", "data_layout.csv", "refugees.csv")


@dataclass(frozen=True)
class Flee:
    folder: Path
    session: Session

    @classmethod
    def at(cls, session: Session, source: Source | None) -> Flee | None:
        """From its folder, or from one of its main files, since a dialog cannot pick a folder."""
        if not isinstance(source, Path) or not (source.is_dir() or source.name in _MARKS):
            return None
        folders = (each for each in (source, *source.parents[:2]))
        found = (each for each in folders if (each / "input_csv" / "locations.csv").is_file())
        folder = next(found, None)
        is_its_own = folder and (
            source == folder or {"input_csv", "source_data"} & {source.name, source.parent.name}
        )
        return cls(folder, session) if folder and is_its_own else None

    def sites(self) -> RawTable:
        """A camp's number is its capacity, and any other place's its population."""
        rows = [
            [name, region, country, lat, lon, kind, *[people, ""][:: -1 if "camp" in kind else 1]]
            for name, region, country, lat, lon, kind, _, people in self._rows("locations", 8)
        ]
        return self._table("name region country lat lon type population capacity", rows)

    def routes(self) -> RawTable:
        return self._table("origin destination distance_km", self._rows("routes", 3))

    def closures(self) -> RawTable | None:
        """Flee counts days from its start, and opens again on the day that it names as the end."""
        rows = []
        for kind, one, other, start, end in self._rows("closures", 5, is_optional=True):
            days = [self._day(start), "" if self._number(end) < 0 else self._day(end, -1)]
            ways = {"country": [(one, other), (other, one)], "link": [(one, other), (other, one)]}
            ways |= {
                "location": [("", one), (one, "")],
                "camp": [("", one)],
                "idpcamp": [("", one)],
            }
            rows += [[*way, *days] for way in ways.get(kind, [])]
        return self._table("origin destination start end", rows) if rows else None

    def camps(self) -> dict[str, tuple[Floats, Floats]]:
        """The days and counts of each. Those before a new registration are scaled to meet it."""
        corrected = {
            row[0]: row[1] for row in self._rows("registration_corrections", 2, is_optional=True)
        }
        camps = {}
        layout = self._rows("data_layout", 2, "source_data")
        for name, file in (row for row in layout if row[0] != "total"):
            rows = self._rows(Path(file).stem, 2, "source_data")
            pairs = [
                (number_of(self._date(day)), self._number(n))
                for day, n in rows
                if day[:1].isdigit()
            ]
            days, counts = np.array(sorted(pairs), float).reshape(-1, 2).T
            if name in corrected:
                for row in np.flatnonzero(days[1:] == number_of(self._date(corrected[name]))):
                    counts[: row + 1] *= counts[row + 1] / max(counts[row], 1)
            if len(days):
                camps[name] = days, counts
        return camps

    def period(self) -> tuple[date, int]:
        given = {key.lower(): value for key, value in self._rows("sim_period", 2)}
        return self._date(given.get("startdate", "")), int(self._number(given.get("length", "")))

    def inflows(self) -> RawTable:
        """The growth of the camps' total, from the conflict zones of the day by population."""
        first, length = self.period()
        days = number_of(first) + np.arange(min(length, LONGEST_DAYS))
        stocks = {name: np.interp(days, *own) for name, own in self.camps().items()}
        zones = [row for row in self._rows("locations", 8) if row[5].startswith("conflict")]
        if not (stocks and zones and 0 < length <= LONGEST_DAYS):
            raise self._fault("no camp counts, no conflict zone, or an impossible length")
        growth = np.diff(np.maximum.accumulate(np.sum(list(stocks.values()), axis=0)))
        since, sizes = (np.array([self._number(row[n] or "0") for row in zones]) for n in (6, 7))
        rows = [[str(first), name, str(own[0])] for name, own in stocks.items()]
        for day, people in enumerate(growth, 1):
            shares = (since <= max(day, since.min(initial=np.inf))) * sizes.clip(1)
            parts = zip(zones, shares / shares.sum() * people, strict=True)
            rows += [[str(day_of(days[day])), zone[0], f"{n:.6f}"] for zone, n in parts if n]
        rows.append([str(day_of(days[-1])), rows[0][1], "0"])  # so that it lasts to the end
        return self._table("date region people", rows)

    def _rows(
        self, name: str, width: int, folder: str = "input_csv", *, is_optional: bool = False
    ) -> list[list[str]]:
        path = self.folder / folder / f"{name}.csv"
        if not path.is_file():
            if is_optional:
                return []
            raise self._fault(f"no {folder}/{path.name}")
        self.session.files_read.append(path)
        rows = csv.reader(path.read_text("utf-8-sig", errors="replace").splitlines())
        filled = (row for row in rows if "".join(row).strip() and not row[0].startswith("#"))
        return [[cell.strip() for cell in [*row, *[""] * width][:width]] for row in filled]

    def _table(self, header: str, rows: Sequence[Sequence[str]]) -> RawTable:
        columns = tuple(header.split())
        return RawTable(
            self.folder.name,
            columns,
            lambda *_: batches_of(rows, len(columns), Counter()),
            is_text=True,
            sample=rows[:50],
        )

    def _day(self, number: str, shift: int = 0) -> str:
        return str(self.period()[0] + timedelta(np.clip(self._number(number), -1, 1e5) + shift))

    def _number(self, text: str) -> float:
        if not re.fullmatch(r"-?\d{1,9}(\.\d*)?", text):
            raise self._fault(f'"{text[:40]}" where a number belongs')
        return float(text)

    def _date(self, text: str) -> date:
        try:
            return date.fromisoformat(text[:10])
        except ValueError as error:
            raise self._fault(f'"{text[:40]}" where a date such as 2015-05-01 belongs') from error

    def _fault(self, what: str) -> CrossingsError:
        return CrossingsError(
            f"The Flee scenario {self.folder.name} has {what}.", "Correct or complete its files."
        )
