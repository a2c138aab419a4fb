"""One run's private database and scratch folder, and its link to the caller."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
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

    def consume(self, sql: str, batches: Iterable[pa.RecordBatch]) -> bool:
        """Run a statement that reads `batches` once, as they come. False if none came."""
        with self._feeding(batches) as is_fed:
            if is_fed:
                self.run(sql)
        return is_fed

    def pipe(
        self, sql: str, batches: Iterable[pa.RecordBatch], rows: int
    ) -> Iterator[pa.RecordBatch]:
        """The rows of a query of `batches`, as they come. No other query may run meanwhile."""
        with self._feeding(batches) as is_fed:
            if is_fed:
                yield from self.batches(sql, rows)

    @contextmanager
    def _feeding(self, batches: Iterable[pa.RecordBatch]) -> Iterator[bool]:
        remaining = iter(batches)
        first = next(remaining, None)
        if first is None:
            yield False
            return
        failures: list[Exception] = []

        def guarded() -> Iterator[pa.RecordBatch]:
            # Arrow would flatten an exception into text on its way through DuckDB.
            try:
                yield from chain([first], remaining)
            except Exception as failure:  # noqa: BLE001 - raised again below
                failures.append(failure)

        reader = pa.RecordBatchReader.from_batches(first.schema, guarded())
        self.database.register("batches", reader.__arrow_c_stream__())
        yield True
        self.database.unregister("batches")
        if failures:
            raise failures[0]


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
            database.execute("""SET TimeZone = 'UTC'; SET enable_progress_bar = false;
                SET streaming_buffer_size = '48MB'  -- with less, a stream runs on one thread""")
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
