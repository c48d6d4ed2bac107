"""Files and data frames become Series, Surveys and edge lists. Nothing else parses."""

from tanglebank.data.edges import read_edges
from tanglebank.data.kinds import READER_SETTINGS, read_data
from tanglebank.data.series import Series, SeriesSettings, read_series
from tanglebank.data.survey import Survey, SurveySettings, read_survey

Data = Series | Survey

__all__ = [
    "READER_SETTINGS",
    "Data",
    "Series",
    "SeriesSettings",
    "Survey",
    "SurveySettings",
    "read_data",
    "read_edges",
    "read_series",
    "read_survey",
]
