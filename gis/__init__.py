"""The QGIS and GDAL adapter: layers to tables and back, styles and layouts."""
