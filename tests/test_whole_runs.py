"""The plugin as users start it: from the command line, the ZIP, a clone and the dialogs."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from configparser import ConfigParser
from pathlib import Path

import pytest
from pypdf import PdfReader
from qgis.core import Qgis, QgsApplication, QgsProject

from crossings.algorithms.provider import TOOLS
from crossings.benchmarks.scene import CROSSING, Scene
from crossings.core.sample.arrivals import ROUTE, simulate_route, write_arrivals
from crossings.core.sample.calls import Quake
from crossings.core.sample.network import write_scenario

ROOT = Path(__file__).resolve().parent.parent
IN_ENV = ROOT / "scripts" / "in-env"  # pytest-qgis moves the profile, and this moves it back


def qgis_process(*arguments, **environment):
    settings = [f"{name}={value}" for name, value in environment.items()]
    command = [IN_ENV, "env", *settings, "qgis_process", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


def test_an_error_ends_qgis_process_with_a_message_and_no_traceback(write, tmp_path):
    arguments = f"INPUT={write('')}", f"OUTPUT={tmp_path / 'a.gpkg'}"
    failed = qgis_process("run", "crossings:hotspots", "--", *arguments)
    assert failed.returncode == 1
    assert "posts.csv is empty" in failed.stderr
    assert "Traceback" not in failed.stderr


@pytest.mark.parametrize("folder", ["crossings", "crossings_main"])
def test_the_zip_runs_in_a_new_profile_under_any_folder_name(folder, tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/make_zip.py", tmp_path / "a.zip"], check=True)
    profile = tmp_path / "profiles" / "default"
    with zipfile.ZipFile(tmp_path / "a.zip") as archive:
        archive.extractall(tmp_path)
        assert {name.split("/")[0] for name in archive.namelist()} == {"crossings"}
    shutil.move(tmp_path / "crossings", profile / "python" / "plugins" / folder)
    metadata = ConfigParser()
    metadata.read(profile / "python" / "plugins" / folder / "metadata.txt")
    needed = "name description version qgisminimumversion author email about tracker repository"
    assert set(needed.split()) <= set(metadata["general"])

    isolated = dict.fromkeys(["QGIS_PLUGINPATH", "PYTHONPATH", "CROSSINGS_HOME"], "")
    isolated["QGIS_CUSTOM_CONFIG_PATH"] = str(tmp_path)
    assert qgis_process("plugins", "enable", folder, **isolated).returncode == 0
    posts = Scene().add(100, 0.5).save(tmp_path, "Côte d'Ivoire [1].csv")
    arguments = f"INPUT={posts}", f"OUTPUT={tmp_path / 'é b.gpkg'}"
    done = qgis_process("run", "crossings:filterposts", "--json", "--", *arguments, **isolated)
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["results"]["ROWS_USED"] == 100
    assert (profile / "crossings" / "pseudonym-key.json").exists()


def test_the_demo_finds_the_crossings_and_none_of_the_decoys(tmp_path, qgis_app):
    subprocess.run([IN_ENV, "python", ROOT / "scripts/demo.py", tmp_path / "demo"], check=True)
    (tmp_path / "demo").rename(tmp_path / "moved")
    text = " ".join(PdfReader(tmp_path / "moved/briefing.pdf").pages[0].extract_text().split())
    assert "SIMULATED" in text
    assert "6 hot spots" in text
    assert not any(decoy in text for decoy in ("Sarajevo,", "Sofiya,", ", Romania"))
    pages = [page.extract_text() for page in PdfReader(tmp_path / "moved/briefing.pdf").pages]
    displaced = " ".join(next(page for page in pages if "Displacement since" in page).split())
    assert "subscribers are displaced" in displaced
    assert "towers went silent on 21 October 2030" in displaced
    assert "same as last week" in " ".join(pages[-2].split())
    assert "Into Hungary: closed from 14 March 2031" in " ".join(pages[-1].split())
    project = QgsProject()
    assert project.read(str(tmp_path / "moved/demo.qgz"))
    assert {layer.isValid() for layer in project.mapLayers().values()} == {True}


def test_the_plugin_unloads_and_loads_again(plugin):
    registry = QgsApplication.processingRegistry()
    plugin.unload()
    assert registry.providerById("crossings") is None
    plugin.initGui()
    assert len(registry.providerById("crossings").algorithms()) == len(TOOLS)


@pytest.mark.parametrize("tool", TOOLS, ids=lambda tool: tool.tool_id)
def test_every_parameter_is_in_the_manual(tool, plugin):
    manual = "".join(page.read_text("utf-8") for page in (ROOT / "docs").glob("*.md"))
    algorithm = QgsApplication.processingRegistry().algorithmById(f"crossings:{tool.tool_id}")
    names = [parameter.name() for parameter in algorithm.parameterDefinitions()]
    assert [name for name in names if f"`{name}`" not in manual] == []
    assert algorithm.shortHelpString()


def test_the_dialogs_of_the_real_desktop_lead_from_a_file_to_a_briefing(tmp_path):
    Scene().usual().add(40, 1, CROSSING, week=3).save(tmp_path, "posts.csv")
    Quake(subscribers=2_000).write(tmp_path / "quake")
    write_arrivals(tmp_path / "arrivals.csv", simulate_route(1, 60, len(ROUTE)), ROUTE)
    write_scenario(tmp_path / "route")
    script = Path(__file__).with_name("in_the_desktop.py")
    (settings := tmp_path / "profiles/default/QGIS").mkdir(parents=True)
    shutil.copy(ROOT / "scripts/profile.ini", settings / "QGIS3.ini")
    alone = [f"QGIS_CUSTOM_CONFIG_PATH={tmp_path}"]
    if not os.environ.get("DISPLAY"):
        if Qgis.versionInt() < 34400:
            pytest.skip("this QGIS crashes off screen before it loads plugins; use xvfb-run")
        alone += ["DISPLAY=none", "QT_QPA_PLATFORM=offscreen"]  # QGIS insists on some DISPLAY
    command = [IN_ENV, "env", *alone, "qgis", "--nologo", "--noversioncheck", "--code", script]
    subprocess.run(command, cwd=tmp_path, timeout=180, check=False)
    seen = json.loads((tmp_path / "seen.json").read_text())
    assert seen == {
        "RESTRICTED Imported posts": ["singleSymbol", True],
        "RESTRICTED Posts on refugees and displacement": ["singleSymbol", True],
        "Hot spots of posts on refugees and displacement": ["categorizedSymbol", True],
        "Emerging hot spots of posts on refugees and displacement": ["categorizedSymbol", False],
        "base maps": 1,
        "step in days": 7,
        "layouts": 1,
        "day shown": "2030-10-27",
        "Displacement since 21 October 2030": ["RuleRenderer", True],
        "RESTRICTED Sightings": ["singleSymbol", True],
        "Migration between regions": ["RuleRenderer", True],
        "Forecast for the next 7 days": ["RuleRenderer", True],
        "Network": ["RuleRenderer", False],
        "Fitted network": ["RuleRenderer", False],
        "Simulated movement": ["RuleRenderer", True],
    }
    assert "One hot spot" in PdfReader(tmp_path / "briefing.pdf").pages[0].extract_text()
    assert (tmp_path / "chord.png").stat().st_size > 50_000
