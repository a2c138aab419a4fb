import gc
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from crossings.benchmarks import timing
from crossings.core.feedback import Feedback
from crossings.core.session import open_session

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=25,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Each test has a profile, and so a pseudonym key, of its own."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("CROSSINGS_HOME", str(folder))
    return folder


@pytest.fixture
def log():
    return []


@pytest.fixture
def session(home, log):
    with open_session(home, Feedback(log.append, log.append)) as opened:
        yield opened


@pytest.fixture
def write(tmp_path):
    def write_file(content, name="posts.csv", encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture
def real_data():
    folder = timing.real_data()
    if not folder.is_dir():
        pytest.skip("the real data sets are not here")
    return folder


@pytest.fixture(scope="session")
def plugin(qgis_app, qgis_processing):
    import crossings

    loaded = crossings.classFactory(None)
    loaded.initGui()
    yield loaded
    loaded.unload()
    gc.collect()  # a layer left in a reference cycle would crash GDAL at exit


@pytest.fixture
def run(plugin, qgis_new_project):
    """Run a tool by its public id."""
    import processing

    def run_tool(tool, feedback=None, **parameters):
        values = {k: str(v) if isinstance(v, Path) else v for k, v in parameters.items()}
        return processing.run(f"crossings:{tool}", values, feedback=feedback)

    return run_tool
