"""The ways in: for a series, for a survey, and for a file that may be either."""

from collections.abc import Mapping
from os import PathLike
from pathlib import Path
from typing import Any

from tanglebank.data.accounts import Reading
from tanglebank.data.coordinates import axis_columns
from tanglebank.data.reader_settings import (
    FileSettings,
    SeriesSettings,
    Source,
    SurveySettings,
    as_sources,
)
from tanglebank.data.roles import TIME
from tanglebank.data.rows import split_sheet
from tanglebank.data.series import Series
from tanglebank.data.series_reader import series_from
from tanglebank.data.sources import read_table
from tanglebank.data.survey import Survey
from tanglebank.data.survey_reader import survey_from
from tanglebank.data.table import Table
from tanglebank.data.time_columns import shows_times
from tanglebank.data.traces import has_timed_columns
from tanglebank.errors import listed, require_known
from tanglebank.settings import takes_settings

READER_SETTINGS = frozenset({"kind", *SeriesSettings.model_fields, *SurveySettings.model_fields})


@takes_settings(SeriesSettings)
def read_series(source: Source, **settings: Any) -> Series:
    """Read a time series in any of the usual layouts, from a path or a data frame.

    docs/inputs.md lists the layouts. `.notes` says how the file was read.
    """
    parsed = SeriesSettings.parse(settings, "read_series")
    return series_from(read_table(source, Reading(parsed), main=True), parsed)


@takes_settings(SurveySettings)
def read_survey(source: Source, **settings: Any) -> Survey:
    """Read a survey in any of the usual layouts, from a path or a data frame.

    docs/survey-inputs.md describes the layouts.
    """
    parsed = SurveySettings.parse(settings, "read_survey")
    return survey_from(read_table(source, Reading(parsed), main=True), parsed)


def read_data(source: Source, settings: Mapping[str, Any]) -> Series | Survey:
    """A table with times is a series and one with coordinates a survey, unless `kind` says."""
    require_known(map(str, settings), READER_SETTINGS, "The readers have no setting")
    given = {key: value for key, value in settings.items() if value is not None}
    kind = given.pop("kind", None) or _kind_by_settings(given)
    if kind is not None:
        require_known([str(kind)], ["series", "survey"], "There is no kind")
    shared = {key: value for key, value in given.items() if key in FileSettings.model_fields}
    table = read_table(source, Reading(FileSettings.parse(shared, "the reader")), main=True)
    if (kind or _kind_by_table(table)) == "series":
        return series_from(table, SeriesSettings.parse(given, "read_series"))
    return survey_from(table, SurveySettings.parse(given, "read_survey"))


def files_named(settings: Mapping[str, Any]) -> list[str]:
    """The files beside the main one that a reader opens with these settings."""
    sources = [settings.get("rates"), settings.get("samples"), settings.get("labels")]
    sources += [] if settings.get("sites") is None else as_sources(settings["sites"])
    paths = (split_sheet(source)[0] for source in sources if isinstance(source, str | PathLike))
    return [path for path in dict.fromkeys(paths) if Path(path).is_file()]


def _kind_by_settings(settings: Mapping[str, Any]) -> str | None:
    """The kind, if these are settings that only one of the readers has."""
    series = set(settings).difference(SurveySettings.model_fields)
    survey = set(settings).difference(SeriesSettings.model_fields)
    return None if bool(series) == bool(survey) else "series" if series else "survey"


def _kind_by_table(table: Table) -> str:
    if axis_columns(table):
        if table.headed(TIME):
            raise table.fault("it has both times and coordinates. Set kind=series or kind=survey.")
        return "survey"
    # No survey gives most of its species several columns.
    traces = 2 * sum(len(same) > 1 for same in table.positions.values()) >= len(table.positions)
    if traces or shows_times(table) or has_timed_columns(table):
        return "series"
    raise table.fault(
        f"it shows neither times nor coordinates. Its columns: {listed(table.headings)}. For a "
        "series set kind=series, with `time` or `samples` unless the first column holds the times. "
        "For a survey set kind=survey, and `coordinates` and `sites` if it has coordinates."
    )
