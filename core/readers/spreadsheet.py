"""Excel workbooks: one table for each sheet."""

from __future__ import annotations

import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from datetime import datetime, time
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa

from ..session import Session
from .files import InputFile
from .headers import HEADER_SEARCH_ROWS, Vocabulary, column_names, find_header
from .raw import Progress, RawTable
from .rows import BATCH_ROWS, batches_of


def read_workbook(file: InputFile, vocabulary: Vocabulary, session: Session) -> list[RawTable]:
    path = file.unpacked(session)
    with file.explained(), zipfile.ZipFile(path) as archive:
        file.check_unpacked_size(sum(member.file_size for member in archive.infolist()))
    tables = []
    with _opened(file, path) as workbook:
        sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
        for sheet in sheets:
            rows = list(islice(_rows(sheet), HEADER_SEARCH_ROWS + 1))
            if not any(map(any, rows)):
                continue
            header, names, first = find_header(rows, vocabulary)
            top = rows[first:] if header is None else [names]
            width = max(place for row in top for place, cell in enumerate(row, 1) if cell)
            tables.append(
                RawTable(
                    file.name if len(sheets) == 1 else f"{file.name} ({sheet.title})",
                    column_names(names[:width], width),
                    partial(_read, file, path, sheet.title, first, width),
                    file.size,
                    is_text=True,
                    sample=rows[first:],
                    has_header=header is not None,
                )
            )
    return tables


def _read(
    file: InputFile,
    path: Path,
    title: str,
    first: int,
    width: int,
    _: Sequence[int],
    progress: Progress,
) -> Iterator[pa.RecordBatch]:
    with _opened(file, path) as workbook:
        sheet = workbook[title]
        expected = sheet.max_row or 1
        rows = ((row + [""] * width)[:width] for row in islice(_rows(sheet), first, None))
        for number, batch in enumerate(batches_of(rows, width, Counter()), 1):
            progress(min(number * BATCH_ROWS / expected, 1))
            yield batch


@contextmanager
def _opened(file: InputFile, path: Path) -> Iterator[Any]:
    from openpyxl import load_workbook

    # A missing part is a KeyError, and broken XML a SyntaxError.
    with file.explained(KeyError, SyntaxError, ValueError), path.open("rb") as stream:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # about styles, which are not read
            workbook = load_workbook(stream, read_only=True, data_only=True)
        with closing(workbook):
            yield workbook


def _rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs write a wrong size, which would cut the table short
    for row in sheet.iter_rows():
        yield [_as_text(cell) for cell in row]


def _as_text(cell: Any) -> str:
    value = cell.value
    if (
        isinstance(value, datetime)
        and value.time() == time()
        and "h" not in cell.number_format.lower()
    ):
        value = value.date()  # a day, which no time zone may shift
    return "" if value is None else str(value)
