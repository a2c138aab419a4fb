"""Writing a result as a GeoPackage that opens styled and described."""

from __future__ import annotations

from itertools import chain, count
from pathlib import Path
from urllib.parse import quote

from osgeo import gdal, ogr, osr
from qgis.core import QgsMapLayer, QgsProviderRegistry, QgsVectorLayer
from qgis.PyQt.QtXml import QDomDocument

from ..core.errors import CrossingsError
from ..core.privacy import RESTRICTED_MARK, is_restricted
from ..core.results import GEOMETRY, Result
from ..core.session import Session
from .metadata import ABOUT_KEY, about_to_json, layer_metadata
from .styles import dress
from .vector_files import read_vector

# Beyond this, a spatial index adds more to the run than it saves in many redraws of the map.
MOST_INDEXED_ROWS = 500_000

_DATED = {ogr.OFTDate: "date", ogr.OFTDateTime: "datetime"}


def write_geopackage(session: Session, result: Result, path: Path) -> None:
    try:
        with (
            gdal.ExceptionMgr(),
            ogr.ExceptionMgr(),
            osr.ExceptionMgr(),
            gdal.GetDriverByName("GPKG").Create(str(path), 0, 0, 0, gdal.GDT_Unknown) as dataset,
        ):
            dataset.StartTransaction()
            layer = _write_rows(session, result, dataset)
            _write_style(result, dataset, layer)
            name, columns = layer.GetName(), [field.GetName() for field in layer.schema]
            dataset.CommitTransaction()
    except RuntimeError as error:
        reason = str(error).rpartition("failed:")[2].strip().partition("\n")[0]  # without the SQL
        raise CrossingsError(
            f"{path.name} could not be written: {reason}.",
            "Check the free disk space, or choose another folder.",
        ) from error
    metadata = layer_metadata(result.about, columns)
    QgsProviderRegistry.instance().saveLayerMetadata("ogr", f"{path}|layername={name}", metadata)


def refuse_to_replace_a_collection(path: Path) -> None:
    """Writing replaces the whole file, which must not take other layers with it."""
    if path.suffix.lower() != ".gpkg" or not path.is_file():
        return
    try:
        layers = read_vector(path)
    except CrossingsError:
        return  # nothing in it can be lost
    if len(layers) > 1:
        raise CrossingsError(
            f"{path.name} holds {len(layers)} layers, which writing to it would delete.",
            "Choose another file name.",
        )


def _write_rows(session: Session, result: Result, dataset: gdal.Dataset) -> ogr.Layer:
    is_indexed = result.count(session) <= MOST_INDEXED_ROWS
    batches = result.batches(session)
    first = next(batches)
    names = first.schema.names
    name = result.about.kind.value
    if is_restricted(names):
        name = f"{RESTRICTED_MARK}_{name}"
    taken = {each.lower() for each in names}
    fid = next(each for each in chain(["fid"], map("fid_{}".format, count(1))) if each not in taken)
    reference, geometry_type = None, ogr.wkbNone
    if GEOMETRY in names:
        geometry_type = getattr(ogr, f"wkb{result.geometry_type}")
        if result.crs:
            reference = osr.SpatialReference()
            reference.SetFromUserInput(result.crs)
            reference.SetAxisMappingStrategy(osr.OAMS_TRADITIONAL_GIS_ORDER)
    options = [f"FID={fid}", f"GEOMETRY_NAME={GEOMETRY}", f"SPATIAL_INDEX={is_indexed}"]
    layer = dataset.CreateLayer(name, reference, geometry_type, options)
    layer.SetMetadataItem(ABOUT_KEY, about_to_json(result.about))
    for field in first.schema:
        if field.name != GEOMETRY:
            layer.CreateFieldFromPyArrowSchema(field)
    for batch in chain([first], batches):
        layer.WritePyArrow(batch, options=[f"GEOMETRY_NAME={GEOMETRY}"])
    return layer


def _write_style(result: Result, dataset: gdal.Dataset, layer: ogr.Layer) -> None:
    """Fill QGIS's table of styles from an empty twin of the layer.

    Letting QGIS open the file to do so would lock it, and leave it in another journal mode.
    """
    is_spatial = layer.GetGeomType() != ogr.wkbNone
    kind = result.geometry_type if is_spatial else "None"
    fields = [
        f"field={quote(field.GetName(), safe='')}:{_DATED.get(field.GetType(), 'string')}"
        for field in layer.schema
    ]
    options = QgsVectorLayer.LayerOptions(loadDefaultStyle=False)
    options.skipCrsValidation = True
    twin = QgsVectorLayer(f"{kind}?{'&'.join(fields)}", layer.GetName(), "memory", options)
    dress(twin, result.about)
    document, parts = QDomDocument(), QgsMapLayer.StyleCategory
    twin.exportNamedStyle(document, categories=parts.Symbology | parts.Labeling | parts.Temporal)
    style = {
        "f_table_catalog": "",
        "f_table_schema": "",
        "f_table_name": layer.GetName(),
        "f_geometry_column": GEOMETRY if is_spatial else "",
        "styleName": "Crossings",
        "styleQML": document.toString(),
        **dict.fromkeys(["styleSLD", "description", "owner", "ui"], ""),
    }
    styles = dataset.CreateLayer("layer_styles", None, ogr.wkbNone, ["FID=id"])
    styles.CreateFields([ogr.FieldDefn(name, ogr.OFTString) for name in style])
    is_default = ogr.FieldDefn("useAsDefault", ogr.OFTInteger)
    is_default.SetSubType(ogr.OFSTBoolean)
    styles.CreateFields([is_default, ogr.FieldDefn("update_time", ogr.OFTDateTime)])
    row = ogr.Feature(styles.GetLayerDefn())
    for name, value in {**style, "useAsDefault": 1}.items():
        row.SetField(name, value)
    styles.CreateFeature(row)
