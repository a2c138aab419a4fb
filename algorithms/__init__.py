"""Processing algorithms: parameters in, results out.

QGIS imports this package at start-up, so heavy modules are imported only when a tool runs.
"""
