"""Runs the simulated crisis through the plugin, and writes a briefing and a project."""

from __future__ import annotations

import subprocess  # nosec B404
import sys
from pathlib import Path

from qgis.core import Qgis, QgsApplication, QgsDateTimeRange, QgsProject, QgsVectorLayer
from qgis.PyQt.QtCore import QDateTime, Qt

from crossings.core.sample.arrivals import ROUTE, simulate_route, write_arrivals
from crossings.core.sample.calls import AFFECTED, EVENT_DAY, Quake
from crossings.core.sample.network import write_scenario
from crossings.core.sample.posts import FIRST_DAY, WEEKS, write_sample_posts

TITLE = "SIMULATED crisis: not real data"


def run(tool: str, *parameters: str) -> None:
    command = ["qgis_process", "run", f"crossings:{tool}", "--", *parameters]
    subprocess.run(command, check=True)  # nosec B603


def finish_project(path: Path, weekly: Path) -> None:
    """Open on the weekly layer, ready for the temporal controller, and keep paths relative."""
    project = QgsProject()
    project.read(str(path))
    project.setTitle(TITLE)
    project.setFilePathStorage(Qgis.FilePathType.Relative)
    layer = QgsVectorLayer(str(weekly), "SIMULATED hot spots, every week")
    layer.loadDefaultStyle()  # the constructor switches the style's temporal settings off
    project.addMapLayer(layer, False)
    project.layerTreeRoot().insertLayer(0, layer).setItemVisibilityChecked(False)
    first = QDateTime(FIRST_DAY)
    first.setTimeSpec(Qt.TimeSpec.UTC)
    project.timeSettings().setTemporalRange(QgsDateTimeRange(first, first.addDays(7 * WEEKS)))
    project.timeSettings().setTimeStepUnit(Qgis.TemporalUnit.Weeks)
    if not project.write():
        sys.exit(project.error())


def run_quake(folder: Path) -> tuple[Path, Path]:
    """Returns the displacement and its flows."""
    Quake().write(folder / "simulated_quake")
    displaced, flows = folder / "displaced.gpkg", folder / "flows.gpkg"
    run(
        "displacement",
        f"INPUT={folder / 'simulated_quake'}",
        f"EVENT_DATE={EVENT_DAY}",
        f"AFFECTED={','.join(AFFECTED)}",
        f"OUTPUT={displaced}",
        f"FLOWS={flows}",
        f"REPORT={folder / 'quality.pdf'}",
    )
    run("chord", f"INPUT={flows}", f"TITLE={TITLE}", f"OUTPUT={folder / 'chord.png'}")
    return displaced, flows


def run_forecast(folder: Path) -> Path:
    arrivals, forecast = folder / "simulated_arrivals.csv", folder / "forecast.gpkg"
    write_arrivals(arrivals, simulate_route(1, 150, len(ROUTE)), ROUTE)
    run(
        "forecast",
        f"INPUT={arrivals}",
        "CAPACITY=Serbia=8000",
        f"OUTPUT={forecast}",
        f"CHART={folder / 'forecast.png'}",
    )
    return forecast


def run_closure(folder: Path) -> Path:
    inputs, network, compared = (
        folder / n for n in ("simulated_route", "network.gpkg", "compared.gpkg")
    )
    write_scenario(inputs)
    places = f"INPUT={inputs / 'sites.csv'}", f"ROUTES={inputs / 'routes.csv'}"
    run(
        "buildnetwork",
        *places,
        "DESTINATIONS=Vienna",
        "JOIN=Belgrade>Slavonski Brod",
        f"OUTPUT={network}",
    )
    run(
        "simulate",
        f"INPUT={network}",
        f"INFLOWS={inputs / 'inflows.csv'}",
        f"CLOSURES={inputs / 'closures.csv'}",
        f"OUTPUT={folder / 'simulated.gpkg'}",
        f"COMPARISON={compared}",
    )
    return compared


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    posts, weekly, emerging = (
        folder / name for name in ("simulated_posts.csv", "hotspots.gpkg", "emerging.gpkg")
    )
    write_sample_posts(posts)
    run(
        "filterposts",
        f"INPUT={posts}",
        f"OUTPUT={folder / 'matching_posts.gpkg'}",
        f"TIMELINE={folder / 'timeline.png'}",
        f"COOCCURRENCE={folder / 'cooccurrence.png'}",
    )
    run("hotspots", f"INPUT={posts}", "CELL_SIZE_KM=25", f"OUTPUT={weekly}")
    run("emerginghotspots", f"INPUT={weekly}", f"OUTPUT={emerging}")
    results = [
        f"INPUT={each}"
        for each in (
            weekly,
            emerging,
            *run_quake(folder),
            run_forecast(folder),
            run_closure(folder),
        )
    ]
    results.append(f"TITLE={TITLE}")
    run("briefing", *results, f"OUTPUT={folder / 'briefing.pdf'}", f"PROJECT={folder / 'demo.qgz'}")
    application = QgsApplication([], False)
    application.initQgis()
    finish_project(folder / "demo.qgz", weekly)
    application.exitQgis()


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
