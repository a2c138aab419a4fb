"""One run of a tool: its tables and settings in, its files and figures out."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from qgis.core import (
    QgsApplication,
    QgsProcessingContext,
    QgsProcessingFeatureSourceDefinition,
    QgsProcessingFeedback,
    QgsProcessingOutputLayerDefinition,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterVectorDestination,
)

from ..core.errors import CrossingsError
from ..core.feedback import Feedback
from ..core.readers.raw import RawTable
from ..core.readers.scan import Account
from ..core.results import Result
from ..core.session import Session, open_session
from ..core.staging import refuse_clashes, staged
from ..core.writers import WRITERS
from ..gis.basemap import world_map
from ..gis.geopackage import refuse_to_replace_a_collection, write_geopackage
from ..gis.layers import file_of, layer_table
from ..gis.loading import dress_on_load
from ..gis.vector_files import read_vector
from .parameters import TABLE_FORMATS, Values, is_path, read_settings

if TYPE_CHECKING:
    from ..core.readers.calls.reader import Inputs
    from .base import Tool

ANALYSIS_SHARE = 0.8  # of the progress bar; writing takes the rest
TEMPORARY = "TEMPORARY_OUTPUT"  # a file, which also serves scripts that ask for a memory layer

_WRITERS = WRITERS | {".gpkg": write_geopackage}


class Job:
    session: Session
    context: QgsProcessingContext
    results: Values
    drafts: dict[str, Path]  # where to write each output that was asked for

    def __init__(self, tool: Tool, values: Values, context: QgsProcessingContext) -> None:
        self.values = values
        self.settings: Any = read_settings(tool.settings_type, tool, values, context)
        self.input_files: list[Path] = []
        self.tables = {
            parameter.name(): self._source(tool, parameter.name(), context)
            for parameter in tool.parameterDefinitions()
            if isinstance(parameter, QgsProcessingParameterFeatureSource)
            and values.get(parameter.name())
        }
        if "WHOLE_FOLDER" in values and tool.parameterAsBoolean(values, "WHOLE_FOLDER", context):
            self.tables["INPUT"] = _folder_of(self.tables["INPUT"])

    @contextmanager
    def running(
        self, tool: Tool, context: QgsProcessingContext, qgis: QgsProcessingFeedback
    ) -> Iterator[None]:
        self.context = context
        # A task has a context of its own, and only layers named in that one are loaded.
        destinations = {
            parameter.name(): _destination(tool, parameter, self.values, context)
            for parameter in tool.destinationParameterDefinitions()
        }
        self.results = {name: path for name, path in destinations.items() if path}
        targets = {name: Path(path).resolve() for name, path in self.results.items()}
        self._feedback = Feedback(
            qgis.pushInfo,
            qgis.pushWarning,
            lambda done: qgis.setProgress(100 * done),
            qgis.isCanceled,
        )
        for target in targets.values():
            refuse_to_replace_a_collection(target)
        analysis = self._feedback.part(0, ANALYSIS_SHARE)
        with (
            staged(targets, self.input_files) as self.drafts,
            open_session(_home(), analysis, read_vector, world_map()) as self.session,
        ):
            yield
            self._feedback.progress(1)
            refuse_clashes(targets, self.session.files_read)

    @property
    def records(self) -> Inputs:
        from ..core.readers.calls.reader import Inputs

        return Inputs(self.tables["INPUT"], self.tables.get("TOWERS"), self.tables.get("REGIONS"))

    def deliver(self, result: Result, account: Account) -> None:
        """Write OUTPUT."""
        self.session.feedback = self._feedback.part(ANALYSIS_SHARE, 1)
        self.hand_over("OUTPUT", result)
        self.session.feedback = replace(self._feedback, on_progress=lambda _: None)
        self.count_rows(account)

    def hand_over(self, name: str, result: Result) -> None:
        """Write a layer, which gets its name and style if QGIS loads it."""
        self.write(name, result)
        columns = list(self.session.types(result.query))
        dress_on_load(self.context, self.results[name], result.about, columns)

    def count_rows(self, account: Account) -> None:
        self.results |= {
            "ROWS_READ": account.rows_read,
            "ROWS_USED": account.used,
            "ROWS_REJECTED": account.rows_rejected,
        }

    def write(self, name: str, result: Result, draw: Callable[[Path], None] | None = None) -> None:
        """Write a table, or with `draw` its chart, as the output's extension asks."""
        path = self.drafts[name]
        if draw and path.suffix.lower() not in _WRITERS:
            draw(path)
        else:
            _WRITERS[path.suffix.lower()](self.session, result, path)

    def _source(self, tool: Tool, name: str, context: QgsProcessingContext) -> Path | RawTable:
        value, project = self.values[name], context.project()
        if isinstance(value, os.PathLike) or (
            is_path(value) and not (project and project.mapLayersByName(value))
        ):
            self.input_files.append(Path(value))
            return Path(value).absolute()
        features = tool.parameterAsSource(self.values, name, context)
        if features is None:
            raise CrossingsError(
                f"{name} is {value}, which does not exist as a file, a folder or a layer.",
                "Check the name and the folder.",
            )
        is_whole = True
        if isinstance(value, QgsProcessingFeatureSourceDefinition):
            is_whole = not (
                value.selectedFeaturesOnly or value.filterExpression or value.featureLimit >= 0
            )
            value = value.source
        layer = tool.parameterAsVectorLayer({name: value}, name, context)
        if layer is not None and (path := file_of(layer)):
            self.input_files.append(path)
        return layer_table(features, layer, is_whole)


def _destination(tool: Tool, parameter: Any, values: Values, context: QgsProcessingContext) -> str:
    name = parameter.name()
    if isinstance(parameter, QgsProcessingParameterVectorDestination):
        value: Any = values.get(name)
        if isinstance(value, QgsProcessingOutputLayerDefinition):
            if str(value.sink.staticValue()).startswith("memory:"):
                value = QgsProcessingOutputLayerDefinition(TEMPORARY, value.destinationProject)
        elif str(value).startswith("memory:"):
            value = TEMPORARY
        path: str = tool.parameterAsOutputLayer({name: value}, name, context)
        allowed = [f".{extension}" for extension in TABLE_FORMATS]
    else:
        path = tool.parameterAsFileOutput(values, name, context)
        allowed = [part.split("*")[1].rstrip(")") for part in parameter.fileFilter().split(";;")]
    if path and Path(path).suffix.lower() not in allowed:
        raise CrossingsError(
            f"{name} cannot be saved as {Path(path).name}.",
            f"End its name in one of {', '.join(allowed)}.",
        )
    return path


def _folder_of(source: Path | RawTable) -> Path:
    path = source if isinstance(source, Path) else source.path
    if path is None:
        raise CrossingsError(
            "The input is not a file, so it has no folder.",
            "Choose a file, or untick WHOLE_FOLDER.",
        )
    return path if path.is_dir() else path.parent


def _home() -> Path:
    profile = Path(QgsApplication.qgisSettingsDirPath(), "crossings")
    return Path(os.environ.get("CROSSINGS_HOME") or profile)
