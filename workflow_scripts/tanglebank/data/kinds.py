"""Reads a file without being told whether it is a series or a survey."""

from collections.abc import Mapping
from typing import Any

from tanglebank.data.series import RESERVED, Series, SeriesSettings, read_series
from tanglebank.data.survey import COORDINATES, Survey, SurveySettings, read_survey
from tanglebank.data.table import Source, read_table
from tanglebank.errors import listed, require_known

READER_SETTINGS = frozenset({"kind", *SeriesSettings.model_fields, *SurveySettings.model_fields})


def read_data(source: Source, settings: Mapping[str, Any]) -> Series | Survey:
    """A table with times is a series and one with coordinates a survey, unless `kind` says."""
    settings = dict(settings)
    kind = settings.pop("kind", None) or _kind_of(source)
    require_known([str(kind)], ["series", "survey"], "There is no kind")
    return read_series(source, **settings) if kind == "series" else read_survey(source, **settings)


def _kind_of(source: Source) -> str:
    table = read_table(source, [*RESERVED, *COORDINATES])
    timed, placed = "time" in table, all(name in table for name in COORDINATES)
    if timed and placed:
        raise table.fault("it has both times and coordinates. Set kind=series or kind=survey.")
    if not timed and not placed:
        raise table.fault(
            "it has no column 'time' (for kind=series), nor 'x' and 'y' (for kind=survey). "
            f"Its columns: {listed(table.cells.columns)}."
        )
    return "series" if timed else "survey"
