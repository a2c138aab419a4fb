"""From a path or a layer to the raw tables in it."""

from __future__ import annotations

import codecs
from dataclasses import replace
from pathlib import Path

from ..errors import CrossingsError
from ..session import Session
from .delimited import Dialect, read_delimited
from .documents import read_json
from .files import InputFile, list_files
from .headers import Vocabulary
from .parquet import read_parquet
from .raw import RawTable, Source
from .spreadsheet import read_workbook

_DELIMITED = (".csv", ".tsv", ".tab", ".psv", ".txt")
_JSON = (".json", ".jsonl", ".ndjson")
_WORKBOOKS = (".xlsx", ".xlsm")
_VECTOR = (".gpkg", ".geojson", ".shp", ".fgb")
_KNOWN = (*_DELIMITED, *_JSON, *_WORKBOOKS, *_VECTOR, ".parquet")
_OTHER_WORKBOOKS = (".xls", ".ods")


def open_tables(
    session: Session, source: Source, vocabulary: Vocabulary, encoding: str = ""
) -> list[RawTable]:
    """At least one table. The vocabulary helps to find a header below title rows."""
    if not isinstance(source, Path):
        return source if isinstance(source, list) else [source]
    _check_encoding(encoding)
    files = list_files(source, session)
    tables, headers = [], dict[str, Dialect]()
    for file in files:
        session.feedback.check()
        if len(files) > 1 and file.suffix not in _KNOWN:
            if not file.path.with_suffix(".shp").exists():
                session.feedback.warn(f"Skipped {file.name}: not a format that Crossings reads.")
        elif found := _open(session, file, vocabulary, encoding, headers):
            tables += [replace(table, path=file.path) for table in found]
        elif len(files) > 1:
            session.feedback.warn(f"Skipped {file.name}: it is empty.")
    if not tables:
        raise CrossingsError(
            f"{source.name} is empty"
            + (", or holds no readable file." if source.is_dir() else "."),
            "Check that the export or the copy finished.",
        )
    return tables


def _open(
    session: Session,
    file: InputFile,
    vocabulary: Vocabulary,
    encoding: str,
    headers: dict[str, Dialect],
) -> list[RawTable]:
    if file.size == 0:
        return []
    if file.suffix in _WORKBOOKS:
        return read_workbook(file, vocabulary, session)
    if file.suffix == ".parquet":
        return read_parquet(file, session)
    if file.suffix in _VECTOR and session.read_vector:
        layers = session.read_vector(file.unpacked(session))
        return [
            replace(layer, name=file.name if len(layers) == 1 else f"{file.name} ({layer.name})")
            for layer in layers
        ]
    if file.suffix in (*_VECTOR, *_OTHER_WORKBOOKS):
        raise CrossingsError(
            f"{file.name} cannot be read directly.",
            "Load it as a layer in QGIS and choose the layer, or save it as .xlsx or .csv.",
        )
    if file.suffix in _JSON or (file.suffix != ".csv" and _opens_like_json(file, encoding)):
        return read_json(file, encoding, session)
    return read_delimited(file, vocabulary, encoding, headers)


def _opens_like_json(file: InputFile, encoding: str) -> bool:
    with file.open_text(file.encoding(encoding)) as (text, _):
        return "".join(text.read(200).split()).startswith(('{"', '[{"'))


def _check_encoding(encoding: str) -> None:
    try:
        b"".decode(codecs.lookup(encoding or "utf-8").name)
    except LookupError as error:
        raise CrossingsError(
            f'"{encoding}" is not a text encoding.',
            "Use a name such as windows-1252, windows-1256 or iso-8859-7.",
        ) from error
