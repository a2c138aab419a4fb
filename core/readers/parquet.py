"""Parquet and GeoParquet."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence

import pyarrow as pa

from ..crs import WGS84
from ..session import Session
from .files import InputFile
from .raw import Progress, RawTable, numbered, with_geometry


def read_parquet(file: InputFile, session: Session) -> list[RawTable]:
    import pyarrow.parquet as parquet

    path = file.unpacked(session)
    with file.explained(pa.ArrowInvalid), parquet.ParquetFile(path) as opened:
        schema = opened.schema_arrow
        geo = json.loads((opened.metadata.metadata or {}).get(b"geo", "{}"))
    names = [name for field in schema for name in _leaves(field)]
    columns, crs = tuple(names), None
    shapes = geo.get("columns", {}).get(geo.get("primary_column"), {})
    if shapes.get("encoding") == "WKB":
        names.remove(geo["primary_column"])
        columns = with_geometry(names)
        names.append(geo["primary_column"])
        stated = shapes.get("crs", WGS84) or ""
        crs = stated if isinstance(stated, str) else json.dumps(stated)

    def read(places: Sequence[int], progress: Progress) -> Iterator[pa.RecordBatch]:
        wanted = [names[place] for place in places]
        with file.explained(pa.ArrowInvalid), parquet.ParquetFile(path) as opened:
            done = 0
            for batch in opened.iter_batches(columns=wanted):
                cells = {
                    name: array
                    for field, column in zip(batch.schema, batch.columns, strict=True)
                    for name, array in zip(_leaves(field), _flat(column), strict=True)
                }
                done += len(batch)
                progress(done / opened.metadata.num_rows)
                yield numbered([cells[name] for name in wanted], places)

    return [RawTable(file.name, columns, read, file.size, crs)]


def _leaves(field: pa.Field) -> list[str]:
    """Nested records become dotted names, as in a flattened CSV."""
    if not pa.types.is_struct(field.type):
        return [field.name]
    return [name for child in field.flatten() for name in _leaves(child)]


def _flat(array: pa.Array) -> list[pa.Array]:
    if isinstance(array, pa.ExtensionArray):
        return [array.storage]
    if not pa.types.is_struct(array.type):
        return [array]
    return [leaf for child in array.flatten() for leaf in _flat(child)]
