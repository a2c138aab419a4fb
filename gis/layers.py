"""A loaded layer as a raw table, with its selection, filter and unsaved edits."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsFeature,
    QgsFeatureRequest,
    QgsField,
    QgsProcessingFeatureSource,
    QgsProviderRegistry,
    QgsVariantUtils,
    QgsVectorLayer,
)
from qgis.PyQt.QtCore import QDate, QDateTime, QMetaType, Qt, QTime

from ..core import arrays
from ..core.readers.raw import Progress, RawTable, numbered, with_geometry
from .vector_files import filtered, read_vector

BATCH_FEATURES = 10_000


def layer_table(
    features: QgsProcessingFeatureSource, layer: QgsVectorLayer | None, is_whole: bool
) -> RawTable:
    """Call this on the layer's own thread; the table can then be read on any.

    `is_whole` says that `features` are all those that the layer shows.
    """
    name = features.sourceName()
    crs = None
    if features.wkbType() != Qgis.WkbType.NoGeometry:
        crs = wkt_of(features.sourceCrs())
    stored = stored_table(layer) if layer is not None else None
    if stored and layer is not None and is_whole and _shows_what_is_stored(layer):
        return replace(stored, name=name, crs=crs, path=file_of(layer))
    attributes = tuple(features.fields().names())
    total = features.featureCount()

    def read(places: Sequence[int], progress: Progress) -> Iterator[pa.RecordBatch]:
        request = QgsFeatureRequest().setSubsetOfAttributes(
            [n for n in places if n < len(attributes)]
        )
        remaining = features.getFeatures(
            request, Qgis.ProcessingFeatureSourceFlag.SkipGeometryValidityChecks
        )
        done = 0
        while chunk := list(islice(remaining, BATCH_FEATURES)):
            rows = [feature.attributes() for feature in chunk]
            columns = [
                arrays.texts([_as_text(row[place]) for row in rows])
                if place < len(attributes)
                else arrays.blobs([_as_wkb(feature) for feature in chunk])
                for place in places
            ]
            done += len(chunk)
            progress(done / max(total, done))
            yield numbered(columns, places)

    columns = attributes if crs is None else with_geometry(attributes)
    types = {
        name: _sql_type(field) for name, field in zip(columns, features.fields(), strict=False)
    }
    about, path = stored.about if stored else None, file_of(layer) if layer is not None else None
    return RawTable(name, columns, read, crs=crs, about=about, path=path, types=types)


def wkt_of(crs: QgsCoordinateReferenceSystem) -> str:
    return str(crs.toWkt(Qgis.CrsWktVariant.Preferred))


def file_of(layer: QgsVectorLayer) -> Path | None:
    parts = QgsProviderRegistry.instance().decodeUri(layer.providerType(), layer.source())
    return Path(parts["path"]) if parts.get("path") else None


def stored_table(layer: QgsVectorLayer) -> RawTable | None:
    """The GeoPackage table behind a layer, with the layer's filter."""
    path = file_of(layer)
    if (
        layer.providerType() != "ogr"
        or layer.storageType() != "GPKG"
        or not (path and path.is_file())
    ):
        return None
    name = QgsProviderRegistry.instance().decodeUri("ogr", layer.source()).get("layerName")
    tables = [table for table in read_vector(path) if table.name == name or not name]
    if len(tables) != 1:
        return None
    return replace(tables[0], read=filtered(tables[0], path, layer.subsetString()))


def _shows_what_is_stored(layer: QgsVectorLayer) -> bool:
    """If so, GDAL can stream the file, which is many times faster than a loop over features."""
    return (
        not layer.isModified()
        and layer.fields().names() == layer.dataProvider().fields().names()
        and not layer.subsetString().lstrip().lower().startswith("select")
    )


def _sql_type(field: QgsField) -> str:
    if field.type() == QMetaType.Type.Double:
        return "DOUBLE"
    if field.type() == QMetaType.Type.QDate:
        return "DATE"
    return "BIGINT" if field.isNumeric() else "VARCHAR"


def _as_text(value: object) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, int | float):
        return repr(value)
    if isinstance(value, QDateTime | QTime):
        return str(value.toString(Qt.DateFormat.ISODateWithMs))
    if isinstance(value, QDate):
        return str(value.toString(Qt.DateFormat.ISODate))
    return None if value is None or QgsVariantUtils.isNull(value) else str(value)


def _as_wkb(feature: QgsFeature) -> bytes:
    geometry = feature.geometry()
    geometry.convertToStraightSegment()  # Shapely has no curves
    return bytes(geometry.asWkb())
