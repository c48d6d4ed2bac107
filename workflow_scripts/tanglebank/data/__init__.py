"""Files and data frames become Series, Surveys, edge lists and name lists. Nothing else parses."""

from tanglebank.data.edges import read_edge_priors, read_edges, read_scored_edges
from tanglebank.data.names import read_names
from tanglebank.data.reader_settings import SeriesSettings, Source, SurveySettings
from tanglebank.data.readers import (
    READER_SETTINGS,
    files_named,
    read_data,
    read_series,
    read_survey,
)
from tanglebank.data.series import Series
from tanglebank.data.survey import Survey

Data = Series | Survey


def identifiers(data: Data) -> dict[str, str]:
    """The variable's name for each identifier that `labels` replaced."""
    return data.identifiers if isinstance(data, Series) else {}


def spellings(data: Data) -> dict[str, str]:
    """The variable's name for each word that may stand for it in a list."""
    return identifiers(data) | {name: name for name in data.variables}


__all__ = [
    "READER_SETTINGS",
    "Data",
    "Series",
    "SeriesSettings",
    "Source",
    "Survey",
    "SurveySettings",
    "files_named",
    "identifiers",
    "read_data",
    "read_edge_priors",
    "read_edges",
    "read_names",
    "read_scored_edges",
    "read_series",
    "read_survey",
    "spellings",
]
