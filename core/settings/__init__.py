"""Each tool's settings and defaults, declared once for dialogs and command lines alike.

A field named `cell_size_km` is the parameter `CELL_SIZE_KM`. Only the standard library is
imported here, because QGIS reads these declarations when it starts.
"""
