"""One run's private database and scratch folder, and its link to the caller."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import duckdb
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from .arrays import Columns, batch
from .errors import CrossingsError
from .feedback import Feedback
from .sql import literal

if TYPE_CHECKING:
    from .readers.raw import RawTable

THREADS = min(4, os.cpu_count() or 1)  # more would wait for the reader, and take memory
MEMORY_LIMIT_MB = 400 + 150 * THREADS  # beyond this, DuckDB spills to the scratch folder

# QGIS never finalises Python. Without this reference DuckDB destroys its default connection at
# exit without the GIL, and qgis_process aborts.
_DEFAULT_CONNECTION = duckdb.default_connection()

VectorReader = Callable[[Path], Sequence["RawTable"]]


@dataclass
class Session:
    database: duckdb.DuckDBPyConnection
    scratch: Path
    home: Path  # the user's own folder: the pseudonym key and edited keyword lists
    feedback: Feedback
    read_vector: VectorReader | None
    world_map: Path | None = None  # the countries and provinces that ship with QGIS
    files_read: list[Path] = field(default_factory=list)  # those in folders too
    _macro_files: set[Path] = field(default_factory=set)

    def run(self, sql: str) -> duckdb.DuckDBPyConnection:
        self.feedback.check()
        return self.database.execute(sql)

    def rows(self, sql: str) -> list[tuple[Any, ...]]:
        return self.run(sql).fetchall()

    def row(self, sql: str) -> tuple[Any, ...]:
        return self.rows(sql)[0]

    def arrays(self, sql: str) -> dict[str, NDArray[Any]]:
        """Columns that hold no nulls."""
        return {name: np.asarray(values) for name, values in self.run(sql).fetchnumpy().items()}

    def types(self, sql: str) -> dict[str, str]:
        return {name: kind for name, kind, *_ in self.rows(f"DESCRIBE {sql}")}

    def batches(self, sql: str, rows: int = 100_000) -> pa.RecordBatchReader:
        result = self.run(sql)
        read = getattr(result, "to_arrow_reader", None) or result.fetch_record_batch  # before 1.5
        return read(rows)

    def define(self, macros: Path) -> None:
        """Make the macros of an SQL file available."""
        if macros not in self._macro_files:
            self.run(macros.read_text(encoding="utf-8"))
            self._macro_files.add(macros)

    def store(self, name: str, columns: Columns) -> None:
        self.consume(f"CREATE OR REPLACE TABLE {name} AS FROM batches", [batch(columns)])

    def forks(self, count: int) -> list[Session]:
        """Sessions for other threads. They share the tables and macros, and copy the variables."""
        variables = self.rows("SELECT name, value FROM duckdb_variables()")
        forks = [replace(self, database=self.database.cursor()) for _ in range(count)]
        for fork in forks:
            fork.run("SET enable_progress_bar = false")
            for name, value in variables:
                fork.run(f"SET VARIABLE {name} = {literal(value)}")
        return forks

    def transform(self, sql: str, batches: Sequence[pa.RecordBatch]) -> pa.RecordBatch | None:
        """The rows of a query of `batches`, if there are any."""
        reader = pa.RecordBatchReader.from_batches(batches[0].schema, batches)
        self.database.register("batches", reader.__arrow_c_stream__())
        result = self.run(sql)
        table = (getattr(result, "to_arrow_table", None) or result.fetch_arrow_table)()
        self.database.unregister("batches")
        return next(iter(table.combine_chunks().to_batches()), None)

    def consume(self, sql: str, batches: Iterable[pa.RecordBatch]) -> bool:
        """Run a statement that reads `batches` once, as they come. False if none came."""
        remaining = iter(batches)
        first = next(remaining, None)
        if first is None:
            return False
        failures: list[Exception] = []

        def guarded() -> Iterator[pa.RecordBatch]:
            # Arrow would flatten an exception into text on its way through DuckDB.
            try:
                yield from chain([first], remaining)
            except Exception as failure:  # noqa: BLE001 - raised again below
                failures.append(failure)

        reader = pa.RecordBatchReader.from_batches(first.schema, guarded())
        self.database.register("batches", reader.__arrow_c_stream__())
        self.run(sql)
        self.database.unregister("batches")
        if failures:
            raise failures[0]
        return True


@contextmanager
def open_session(
    home: Path,
    feedback: Feedback | None = None,
    read_vector: VectorReader | None = None,
    world_map: Path | None = None,
) -> Iterator[Session]:
    feedback = feedback or Feedback()
    with TemporaryDirectory(prefix="crossings-", ignore_cleanup_errors=True) as scratch:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            # This would work out the costly fallbacks inside coalesce() for every row.
            "disabled_optimizers": "common_subexpressions",
            "threads": THREADS,
            "memory_limit": f"{MEMORY_LIMIT_MB}MB",
            "temp_directory": str(Path(scratch, "spill")),
        }
        with duckdb.connect(config=config) as database, _interrupting(database, feedback):
            database.execute("SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false")
            try:
                yield Session(database, Path(scratch), home, feedback, read_vector, world_map)
            except (duckdb.IOException, duckdb.OutOfMemoryException, OSError) as error:
                feedback.check()  # an interrupted Arrow stream ends in an OSError
                raise CrossingsError(
                    f"The run could not go on: {str(error).splitlines()[0]}.",
                    "Check the free disk space and memory, and your rights to the folders.",
                ) from error
            except duckdb.Error:
                feedback.check()
                raise


@contextmanager
def _interrupting(database: duckdb.DuckDBPyConnection, feedback: Feedback) -> Iterator[None]:
    """Stop a long query as soon as the user cancels."""
    finished = threading.Event()

    def watch() -> None:
        while not finished.wait(0.1):
            if feedback.is_cancelled():
                database.interrupt()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    try:
        yield
    finally:
        finished.set()
        watcher.join()
