import ast
import subprocess
import sys
from pathlib import Path

import pytest

from crossings.core import tables
from crossings.core.errors import CrossingsError

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ["core", "gis", "algorithms"]
NEVER = {"numba", "torch", "polars", "esda", "libpysal", "multiprocessing", "pickle"}
NEVER |= {"socket", "http", "requests", "ssl", "crossings"}


def imports(layer):
    for path in (ROOT / layer).rglob("*.py"):
        depth = len(path.relative_to(ROOT).parts)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.level in (0, depth):
                yield (node.module or "").split(".")[0]


def loaded_by(code):
    listing = "; import sys; print(*{name.split('.')[0] for name in sys.modules})"
    result = subprocess.run([sys.executable, "-c", code + listing], capture_output=True, check=True)
    return set(result.stdout.decode().split())


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_run_one_way_and_avoid_what_a_field_laptop_cannot_run(layer):
    assert not set(imports(layer)) & {*NEVER, *LAYERS[LAYERS.index(layer) + 1 :]}


def test_only_one_module_calls_pyproj_which_crashes_on_qts_threads():
    sources = (path for layer in LAYERS for path in (ROOT / layer).rglob("*.py"))
    assert [path.name for path in sources if "from pyproj" in path.read_text("utf-8")] == ["crs.py"]


def test_core_imports_no_qt_qgis_or_gdal():
    loaded = loaded_by(
        "import importlib, pkgutil, crossings.core as core; [importlib.import_module(each.name) "
        "for each in pkgutil.walk_packages(core.__path__, 'crossings.core.')]"
    )
    assert "duckdb" in loaded
    assert not {name for name in loaded if name.startswith(("qgis", "PyQt", "PySide", "osgeo"))}


def test_loading_the_plugin_imports_no_heavy_library():
    loaded = loaded_by("import crossings; crossings.classFactory(None)") - loaded_by(
        "import qgis.core"
    )
    assert not loaded & {"duckdb", "pyarrow", "pandas", "scipy", "matplotlib", "shapely", "pyproj"}


@pytest.mark.parametrize(
    "table",
    [tables.POSTS, tables.SIGHTINGS, tables.TIES, tables.COUNTS, tables.FLOWS, tables.REGIONS],
    ids=lambda table: table.name,
)
def test_a_standard_table_fills_optional_columns_and_insists_on_the_rest(table, session):
    given = "(SELECT " + ", ".join(f'NULL AS "{name}"' for name in table.required) + ")"
    assert list(session.types(table.select(given, table.required))) == list(table.columns)
    with pytest.raises(CrossingsError, match=f"no column {table.required[0]}"):
        table.select(given, table.required[1:])
