"""GeoPackages and other vector files as raw tables, through GDAL's Arrow stream."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import pyarrow as pa
from osgeo import gdal, ogr

from ..core.errors import CrossingsError
from ..core.readers.raw import Progress, RawTable, numbered, with_geometry
from .metadata import ABOUT_KEY, about_from_json

# Naming the drivers keeps a disguised file, such as a VRT, from sending GDAL to the network.
_DRIVERS = ["GPKG", "GeoJSON", "ESRI Shapefile", "FlatGeobuf"]
# Before 3.11.4, GDAL's fast reader of GeoPackages can hand over a batch that it is still filling.
# The slower one drops the offsets of times, so it can serve only the other tables.
_SAFE_READER = {"OGR_GPKG_STREAM_BASE_IMPL": "YES"} if int(gdal.VersionInfo()) < 3110400 else {}


def read_vector(path: Path) -> list[RawTable]:
    """One table for each layer."""
    with _explained(path), _opened(path) as dataset:
        layers = [dataset.GetLayer(index) for index in range(dataset.GetLayerCount())]
        return [_table(path, layer) for layer in layers if layer.GetName() != "layer_styles"]


def filtered(table: RawTable, path: Path, subset: str) -> partial[Iterator[pa.RecordBatch]]:
    """The `read` of a table of `read_vector`, for the rows that pass a layer's filter."""
    return partial(_read, path, table.name, subset)


@contextmanager
def _opened(path: Path) -> Iterator[gdal.Dataset]:
    with _explained(path):
        dataset = gdal.OpenEx(str(path), gdal.OF_VECTOR, allowed_drivers=_DRIVERS)
    with dataset:
        yield dataset


def _table(path: Path, layer: ogr.Layer) -> RawTable:
    attributes = tuple(field.GetName() for field in layer.schema)
    is_spatial = layer.GetGeomType() != ogr.wkbNone
    reference = layer.GetSpatialRef()
    is_known = reference and not reference.GetName().startswith("Undefined")
    return RawTable(
        layer.GetName(),
        with_geometry(attributes) if is_spatial else attributes,
        partial(_read, path, layer.GetName(), ""),
        path.stat().st_size,
        (reference.ExportToWkt(["FORMAT=WKT2"]) if is_known else "") if is_spatial else None,
        about_from_json(layer.GetMetadataItem(ABOUT_KEY)),
    )


def _read(
    path: Path, name: str, subset: str, places: Sequence[int], progress: Progress
) -> Iterator[pa.RecordBatch]:
    with _opened(path) as dataset:
        with _explained(path):
            layer = dataset.GetLayerByName(name)
            fields = [field.GetName() for field in layer.schema]
            has_times = any(
                field.GetType() == ogr.OFTDateTime
                for n, field in enumerate(layer.schema)
                if n in places
            )
            config = {} if has_times else _SAFE_READER
            if subset:
                layer.SetAttributeFilter(subset)
            else:
                layer.SetIgnoredFields([f for n, f in enumerate(fields) if n not in places])
            total, done = max(layer.GetFeatureCount(), 1), 0
            # As text, each time keeps its own offset, or its lack of one.
            options = ["INCLUDE_FID=NO", "DATETIME_AS_STRING=YES"]
            reader = pa.RecordBatchReader.from_stream(layer.GetArrowArrayStreamInterface(options))
        with closing(reader):
            while (batch := _next_batch(reader, config)) is not None:
                done += len(batch)
                progress(done / total)
                columns = [batch[fields[n]] if n < len(fields) else batch[-1] for n in places]
                yield numbered([getattr(each, "storage", each) for each in columns], places)


def _next_batch(reader: pa.RecordBatchReader, config: dict[str, str]) -> pa.RecordBatch | None:
    with gdal.config_options(config):  # they hold for this thread only
        return next(iter(reader), None)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        with gdal.ExceptionMgr(), ogr.ExceptionMgr():
            yield
    except RuntimeError as error:
        raise CrossingsError(
            f"{path.name} cannot be read as a {path.suffix} file: it is cut short or damaged.",
            "Copy or export it again.",
        ) from error
