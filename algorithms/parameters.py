"""Processing parameters for tables, and for the settings that `core` declares."""

from __future__ import annotations

import os
from datetime import date
from enum import Enum
from typing import Any, TypeVar

from qgis.core import (
    Qgis,
    QgsCoordinateReferenceSystem,
    QgsProcessingAlgorithm,
    QgsProcessingContext,
    QgsProcessingParameterBoolean,
    QgsProcessingParameterDateTime,
    QgsProcessingParameterDefinition,
    QgsProcessingParameterEnum,
    QgsProcessingParameterExtent,
    QgsProcessingParameterFeatureSource,
    QgsProcessingParameterNumber,
    QgsProcessingParameterString,
    QgsProcessingParameterVectorDestination,
)

from ..core.errors import CrossingsError
from ..core.settings.declare import Bounds, Setting, Settings

Values = dict[str, Any]
SomeSettings = TypeVar("SomeSettings", bound=Settings)

TABLE_FORMATS = {"gpkg": "GeoPackage", "csv": "CSV", "xlsx": "Excel workbook", "parquet": "Parquet"}
CHART_FORMATS = {"png": "PNG image", "svg": "SVG image", "pdf": "PDF document"}


def file_filter(formats: dict[str, str]) -> str:
    return ";;".join(f"{name} (*.{extension})" for extension, name in formats.items())


class TableParameter(QgsProcessingParameterFeatureSource):
    """A layer, or the path of a file or folder, which QGIS then leaves unopened."""

    def checkValueIsAcceptable(
        self, value: Any, context: QgsProcessingContext | None = None
    ) -> bool:
        # A mistyped path is accepted here so that the reader can say what is wrong with it.
        return bool(isinstance(value, str) and value) or bool(
            super().checkValueIsAcceptable(value, context)
        )

    def valueAsPythonString(self, value: Any, context: QgsProcessingContext) -> str:
        return repr(value) if is_path(value) else str(super().valueAsPythonString(value, context))

    def valueAsJsonObject(self, value: Any, context: QgsProcessingContext) -> Any:
        return value if is_path(value) else super().valueAsJsonObject(value, context)

    def createFileFilter(self) -> str:
        patterns = "csv tsv txt xlsx parquet gpkg geojson shp json jsonl ndjson gz bz2 xz zst zip"
        return f"Tables and exports (*.{' *.'.join(patterns.split())});;All files (*.*)"

    def clone(self) -> TableParameter:
        return TableParameter(self)


class ResultParameter(QgsProcessingParameterVectorDestination):
    def defaultFileExtension(self) -> str:
        return "gpkg"

    def supportedOutputVectorLayerExtensions(self) -> list[str]:
        return list(TABLE_FORMATS)

    def createFileFilter(self) -> str:
        return file_filter(TABLE_FORMATS)

    def clone(self) -> ResultParameter:
        return ResultParameter(self)


class ChoiceParameter(QgsProcessingParameterEnum):
    """Takes a choice by its number or by its name, so that a script can say TOPIC=floods."""

    def checkValueIsAcceptable(
        self, value: Any, context: QgsProcessingContext | None = None
    ) -> bool:
        return isinstance(value, str) or bool(super().checkValueIsAcceptable(value, context))

    def clone(self) -> ChoiceParameter:
        return ChoiceParameter(self)


def is_path(value: Any) -> bool:
    return isinstance(value, str) and os.path.exists(value)


def parameter_for(name: str, setting: Setting) -> QgsProcessingParameterDefinition:
    name, label, default, kind = name.upper(), setting.label, setting.default, setting.kind
    if issubclass(kind, Enum):
        choices = list(kind)
        parameter = ChoiceParameter(
            name, label, [choice.value for choice in choices], defaultValue=choices.index(default)
        )
    elif kind is bool:
        parameter = QgsProcessingParameterBoolean(name, label, default)
    elif kind in (int, float):
        types = Qgis.ProcessingNumberParameterType
        number_type = types.Integer if kind is int else types.Double
        parameter = QgsProcessingParameterNumber(
            name, label, number_type, default, False, *(setting.limits or ())
        )
        parameter.setMetadata({"widget_wrapper": {"decimals": 2}})
    elif kind is date:
        parameter = QgsProcessingParameterDateTime(
            name,
            label,
            Qgis.ProcessingDateTimeParameterDataType.Date,
            optional=not setting.required,
        )
    elif kind is Bounds:
        parameter = QgsProcessingParameterExtent(name, label, optional=True)
    else:
        parameter = QgsProcessingParameterString(name, label, default or None, optional=True)
    parameter.setHelp(setting.help)
    if setting.advanced:
        parameter.setFlags(parameter.flags() | Qgis.ProcessingParameterFlag.Advanced)
    return parameter


def read_settings(
    settings_type: type[SomeSettings],
    algorithm: QgsProcessingAlgorithm,
    values: Values,
    context: QgsProcessingContext,
) -> SomeSettings:
    def read(name: str, kind: type) -> Any:
        arguments = values, name, context
        if issubclass(kind, Enum):
            value = values.get(name)
            is_text = isinstance(value, str) and value
            return _choice(
                name, kind, str(value if is_text else algorithm.parameterAsEnum(*arguments))
            )
        if kind is date:
            day = algorithm.parameterAsDateTime(*arguments).date()
            return day.toPyDate() if day.isValid() else None
        if kind is Bounds:
            box = algorithm.parameterAsExtent(*arguments, QgsCoordinateReferenceSystem("EPSG:4326"))
            corners = box.xMinimum(), box.yMinimum(), box.xMaximum(), box.yMaximum()
            return None if box.isNull() else Bounds(*corners)
        readers = {
            bool: algorithm.parameterAsBoolean,
            int: algorithm.parameterAsInt,
            float: algorithm.parameterAsDouble,
            str: algorithm.parameterAsString,
        }
        return readers[kind](*arguments)

    return settings_type(
        **{name: read(name.upper(), setting.kind) for name, setting in settings_type.declared()}
    )


def _choice(name: str, kind: type[Enum], value: str) -> Enum:
    for number, choice in enumerate(kind):
        if value.strip().lower() in (str(number), choice.name.lower(), choice.value.lower()):
            return choice
    known = ", ".join(f"{number} or {choice.name.lower()}" for number, choice in enumerate(kind))
    raise CrossingsError(f'{name} cannot be "{value}".', f"Choose one of: {known}.")
