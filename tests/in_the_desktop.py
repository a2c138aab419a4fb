"""Run by `qgis --code`: clicks Run in each dialog, and records what the project then holds."""

import json
import os
import traceback
from pathlib import Path

import processing
from qgis.core import Qgis, QgsProcessingOutputLayerDefinition, QgsProject
from qgis.PyQt.QtCore import QDate, Qt, QTimer
from qgis.PyQt.QtTest import QTest
from qgis.utils import iface

project, seen = QgsProject.instance(), {}


def click_through(tool, **values):
    """Returns the layer that the run added."""
    before = set(project.mapLayers())
    dialog = processing.createAlgorithmDialog(f"crossings:{tool}", values)
    dialog.resize(900, 720)
    dialog.show()
    QTest.qWait(200)
    dialog.grab().save(f"{tool}-dialog.png")
    QTest.mouseClick(dialog.runButton(), Qt.MouseButton.LeftButton)
    for _ in range(600):
        QTest.qWait(100)
        if dialog.runButton().isEnabled():
            break
    dialog.grab().save(f"{tool}-log.png")
    dialog.close()
    added = map(project.mapLayer, set(project.mapLayers()) - before)
    return max(added, key=lambda layer: bool(layer.metadata().history()), default=None)


def work():
    posts = click_through("importposts", INPUT=str(Path("posts.csv").resolve()))
    matching = click_through("filterposts", INPUT=posts, OUTPUT=loaded("matching.parquet"))
    spots = click_through("hotspots", INPUT=posts)
    for layer in (posts, matching, spots, click_through("emerginghotspots", INPUT=spots)):
        seen[layer.name()] = [layer.renderer().type(), layer.temporalProperties().isActive()]
    seen["base maps"] = len(project.mapLayersByName("Land"))
    seen["step in days"] = iface.mapCanvas().temporalController().frameDuration().days()
    click_through("briefing", INPUT=[spots.id()], OUTPUT=str(Path("briefing.pdf").resolve()))
    seen["layouts"] = len(project.layoutManager().layouts())


def work_on_calls():
    project.clear()
    canvas = iface.mapCanvas()
    canvas.temporalController().setNavigationMode(Qgis.TemporalNavigationMode.Disabled)
    records = {"INPUT": str(Path("quake/towers.csv").resolve()), "WHOLE_FOLDER": True}
    event = {"EVENT_DATE": QDate(2030, 10, 21), "AFFECTED": "Durrës, Lezhë"}
    displaced = click_through("displacement", **records, **event)
    QTest.qWait(500)
    iface.mainWindow().grab().save("displaced.png")
    seen["day shown"] = canvas.temporalRange().begin().date().toString(Qt.DateFormat.ISODate)
    sightings = click_through("importcalls", **records)
    flows = click_through("migrations", INPUT=sightings, MIN_STAY_DAYS=5)
    lines = click_through("flowmap", INPUT=flows, TOP=9, PERIOD=4)
    click_through("chord", INPUT=lines, OUTPUT=str(Path("chord.png").resolve()))
    for layer in (displaced, sightings, lines):
        seen[layer.name()] = [layer.renderer().type(), layer.temporalProperties().isActive()]


def work_on_counts():
    project.clear()
    iface.mapCanvas().temporalController().setNavigationMode(Qgis.TemporalNavigationMode.Disabled)
    layer = click_through("forecast", INPUT=str(Path("arrivals.csv").resolve()), CAPACITY="9000")
    QTest.qWait(500)
    iface.mainWindow().grab().save("forecast.png")
    seen[layer.name()] = [layer.renderer().type(), layer.temporalProperties().isActive()]


def work_on_a_network():
    project.clear()
    iface.mapCanvas().temporalController().setNavigationMode(Qgis.TemporalNavigationMode.Disabled)
    files = {path.stem.upper(): str(path.resolve()) for path in Path("route").iterdir()}
    network = click_through(
        "buildnetwork", INPUT=files["SITES"], ROUTES=files["ROUTES"], DESTINATIONS="Vienna"
    )
    QTest.qWait(500)
    iface.mainWindow().grab().save("network.png")
    scenario = {"INPUT": network, "INFLOWS": files["INFLOWS"], "CLOSURES": files["CLOSURES"]}
    simulated = click_through("simulate", **scenario)
    fitted = click_through("fitnetwork", OBSERVED=simulated, **scenario)
    for layer in (network, simulated, fitted):
        seen[layer.name()] = [layer.renderer().type(), layer.temporalProperties().isActive()]


def loaded(name):
    return QgsProcessingOutputLayerDefinition(str(Path(name).resolve()), project)


def main():
    try:
        work()
        work_on_calls()
        work_on_counts()
        work_on_a_network()
    except Exception:  # noqa: BLE001 - QGIS would show it in a window and wait
        seen["error"] = traceback.format_exc()
    Path("seen.json").write_text(json.dumps(seen))
    os._exit(0)  # without the question whether to save the project


QTimer.singleShot(0, main)
