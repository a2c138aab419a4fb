"""What all of our algorithms share."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from qgis.core import (
    Qgis,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingException,
    QgsProcessingFeedback,
    QgsProcessingOutputNumber,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterFileDestination,
)

from ..core.errors import Cancelled, CrossingsError
from ..core.settings.declare import Settings
from .parameters import ResultParameter, TableParameter, Values, file_filter, parameter_for

if TYPE_CHECKING:
    from .job import Job

LIBRARIES = ("duckdb", "numpy", "pyarrow", "pyproj", "shapely")

_REMEDIES = {"statsmodels": "Use METHOD=0, which does without, or add it to QGIS's Python."}

Outcome = TypeVar("Outcome")


class Tool(QgsProcessingAlgorithm):
    """A subclass names itself, declares its tables and outputs, and implements `perform`.

    Its docstring is its help.
    """

    tool_id: ClassVar[str]
    title: ClassVar[str]
    section: ClassVar[str]
    settings_type: ClassVar[type[Settings]]

    def add_inputs(self) -> None:
        raise NotImplementedError

    def add_outputs(self) -> None:
        raise NotImplementedError

    def perform(self, job: Job) -> None:
        raise NotImplementedError

    def add_table(
        self, name: str, label: str, *, optional: bool = False, polygons: bool = False
    ) -> None:
        kinds = Qgis.ProcessingSourceType
        kind = kinds.VectorPolygon if polygons else kinds.Vector
        self.addParameter(TableParameter(name, label, [kind], optional=optional))

    def add_posts(self, label: str = "Posts: a file or a layer") -> None:
        """A script can give a folder as INPUT, but QGIS's dialog can only pick a file."""
        self.add_table("INPUT", label)
        whole = "Also read the other files in its folder"
        self.addParameter(QgsProcessingParameterBoolean("WHOLE_FOLDER", whole, False))

    def add_records(self) -> None:
        self.add_posts("Call records, geotagged posts or sightings: a file or a layer")
        self.add_table("TOWERS", "Towers, with coordinates or regions", optional=True)
        self.add_table("REGIONS", "Regions (by default, provinces)", optional=True, polygons=True)

    def add_layer(self, name: str, label: str) -> None:
        """A further table, made only if it is asked for."""
        self.addParameter(ResultParameter(name, label, optional=True, createByDefault=False))

    def add_result(self, label: str) -> None:
        """OUTPUT, and the account of the rows that went into it."""
        self.addParameter(ResultParameter("OUTPUT", label))
        self.add_row_counts()

    def add_row_counts(self) -> None:
        for fate in ("read", "used", "rejected"):
            self.addOutput(QgsProcessingOutputNumber(f"ROWS_{fate.upper()}", f"Rows {fate}"))

    def add_file(self, name: str, label: str, formats: dict[str, str], *, optional: bool) -> None:
        self.addParameter(
            QgsProcessingParameterFileDestination(
                name, label, file_filter(formats), optional=optional, createByDefault=not optional
            )
        )

    def name(self) -> str:
        return self.tool_id

    def displayName(self) -> str:
        return self.title

    def group(self) -> str:
        return self.section

    def groupId(self) -> str:
        return self.section.lower().replace(" ", "")

    def shortHelpString(self) -> str:
        return "\n".join(" ".join(part.split()) for part in (self.__doc__ or "").split("\n\n"))

    def createInstance(self) -> Tool:
        return type(self)()

    def initAlgorithm(self, _: Any = None) -> None:
        self.add_inputs()
        for name, setting in self.settings_type.declared():
            self.addParameter(parameter_for(name, setting))
        self.add_outputs()

    def canExecute(self) -> tuple[bool, str]:
        missing = [name for name in LIBRARIES if find_spec(name) is None]
        return not missing, str(_not_installed(missing)) if missing else ""

    def validateInputCrs(self, _values: Values, _context: QgsProcessingContext) -> bool:
        return True  # inputs are reprojected as needed, and checking would open every path

    def prepareAlgorithm(
        self, values: Values, context: QgsProcessingContext, _: QgsProcessingFeedback
    ) -> bool:
        """Runs on the main thread, the only one that may touch the project's layers."""
        self._job: Job | str = _attempt(lambda: self._prepared(values, context))
        return True  # an error raised here would not reach a script, so it waits for the run

    def processAlgorithm(
        self, _: Values, context: QgsProcessingContext, feedback: QgsProcessingFeedback | None
    ) -> Values:
        outcome = _attempt(lambda: self._performed(context, feedback or QgsProcessingFeedback()))
        if isinstance(outcome, str):
            raise QgsProcessingException(outcome)
        return outcome

    def _prepared(self, values: Values, context: QgsProcessingContext) -> Job:
        from .job import Job

        return Job(self, values, context)

    def _performed(
        self, context: QgsProcessingContext, feedback: QgsProcessingFeedback
    ) -> Values | str:
        job, self._job = self._job, "This run is over."
        if isinstance(job, str):
            return job
        with job.running(self, context, feedback):
            self.perform(job)
        return job.results


def _attempt(work: Callable[[], Outcome]) -> Outcome | str:
    """The outcome, or the message for the user.

    QGIS never frees an exception that reaches it. One raised from here would keep the run's layers
    open, and its posts in memory, through the traceback.
    """
    try:
        return work()
    except CrossingsError as error:
        return str(error)
    except ModuleNotFoundError as error:
        return str(_not_installed([str(error.name).partition(".")[0]]))
    except Cancelled:
        return "Cancelled. No output was changed."


def _not_installed(libraries: list[str]) -> CrossingsError:
    usual = "The current Windows installer of QGIS includes it; elsewhere, add it to QGIS's Python."
    return CrossingsError(
        f"This needs {', '.join(libraries)}, which this QGIS does not have.",
        _REMEDIES.get(libraries[0], usual),
    )
