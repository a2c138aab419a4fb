"""Results as CSV, XLSX and Parquet. GeoPackage needs GDAL, so it is written in `gis`."""

from __future__ import annotations

import json
from collections.abc import Callable
from itertools import chain
from pathlib import Path

from .crs import as_json
from .errors import CrossingsError
from .results import GEOMETRY, Result
from .session import Session
from .sql import identifier, literal

Writer = Callable[[Session, Result, Path], None]

XLSX_ROWS = 1_048_575
XLSX_CELL_CHARACTERS = 32_767

# Text that a spreadsheet would run, and text that already looks guarded, so that the guard can be
# taken off again exactly. A leading @mention is harmless unless the text could call something.
FORMULA = r"'*(?:[=+\-\t\r]|@(?s:.*)[(|])"


def write_csv(session: Session, result: Result, path: Path) -> None:
    def as_text(column: str, kind: str) -> str:
        if kind == "VARCHAR":
            is_formula = f"regexp_matches({column}, {literal('^' + FORMULA)})"
            return f"CASE WHEN {is_formula} THEN '''' || {column} ELSE {column} END"
        if kind == "TIMESTAMP WITH TIME ZONE":
            return f"replace(make_timestamp(epoch_us({column}))::VARCHAR, ' ', 'T') || 'Z'"
        return column

    columns = ", ".join(
        f"{as_text(identifier(name), kind)} AS {identifier(name.lstrip('=+-@') or 'column')}"
        for name, kind in _attributes(session, result).items()
    )
    session.run(
        f"COPY (SELECT {columns} FROM ({result.query})) TO {literal(str(path))} (FORMAT csv)"
    )


def write_xlsx(session: Session, result: Result, path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, WriteOnlyCell

    types = _attributes(session, result)
    lengths = [f"length({identifier(name)})" for name, kind in types.items() if kind == "VARCHAR"]
    rows, longest = session.row(
        f"SELECT count(*), max(greatest({', '.join(['0', *lengths])})) FROM ({result.query})"
    )
    if rows > XLSX_ROWS or (longest or 0) > XLSX_CELL_CHARACTERS:
        raise CrossingsError(
            f"A sheet holds {XLSX_ROWS:,} rows and {XLSX_CELL_CHARACTERS:,} characters a cell; "
            f"this result has {rows:,} rows and up to {longest:,} characters.",
            "Save it as .gpkg, .parquet or .csv.",
        )
    workbook = Workbook(write_only=True)
    sheet = workbook.create_sheet(result.about.kind.value)
    sheet.freeze_panes = "A2"

    def cell(value: object) -> object:
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, ILLEGAL_CHARACTERS_RE.sub(" ", value))
        text.data_type = "s"  # or openpyxl would store "=..." as a formula
        return text

    columns = ", ".join(
        identifier(name) + ("::TIMESTAMP" if kind == "TIMESTAMP WITH TIME ZONE" else "")
        for name, kind in types.items()
    )
    sheet.append([cell(name) for name in types])
    cursor = session.run(f"SELECT {columns} FROM ({result.query})")
    for number, row in enumerate(iter(cursor.fetchone, None)):
        sheet.append([cell(value) for value in row])
        if number % 2_000 == 0:
            session.feedback.progress(number / rows)
    workbook.save(path)


def write_parquet(session: Session, result: Result, path: Path) -> None:
    import pyarrow.parquet as parquet

    batches = result.batches(session)
    first = next(batches)
    schema = first.schema
    if GEOMETRY in schema.names:
        crs = as_json(result.crs) if result.crs else None
        column: dict[str, object] = {"encoding": "WKB", "geometry_types": [], "crs": crs}
        geo = {"version": "1.0.0", "primary_column": GEOMETRY, "columns": {GEOMETRY: column}}
        schema = schema.with_metadata({"geo": json.dumps(geo)})
    with parquet.ParquetWriter(path, schema) as writer:
        for batch in chain([first], batches):
            writer.write_batch(batch)


def _attributes(session: Session, result: Result) -> dict[str, str]:
    return {name: kind for name, kind in session.types(result.query).items() if name != GEOMETRY}


WRITERS: dict[str, Writer] = {".csv": write_csv, ".xlsx": write_xlsx, ".parquet": write_parquet}
