"""What every layout of a survey becomes: a row per site and a column per species."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.coordinates import axis_columns
from tanglebank.data.survey_settings import SurveySettings
from tanglebank.data.table import Table

MIN_OCCURRENCES = 5


@dataclass(frozen=True)
class Community:
    species: list[str]
    values: Floats
    """(sites, species)"""
    marked: bool
    """Whether some values were marks, such as the '+' of a scale of cover."""
    tables: list[Table]
    """Those that may hold coordinates and environment, each with a row per site."""
    cell: Callable[[int, int], tuple[int, str]]
    """From a site and a species to the row and the heading in `source` that hold their value."""
    source: Table
    unsurveyed: Mask
    """(sites,): those that are listed as not surveyed."""
    heading: str = ""
    """That of the column of abundances, if the source holds records."""


def site_level_columns(table: Table, settings: SurveySettings) -> list[str]:
    """The table's coordinates, and its columns that a setting says describe the site."""
    named = [*settings.environment, *settings.groups, *filter(None, [settings.effort])]
    return [*axis_columns(table, settings.axes), *filter(None, map(table.spelling, named))]


def is_common(values: Floats) -> Mask:
    """(sites, species) -> (species,)"""
    return ((values != 0) & ~np.isnan(values)).sum(axis=0) >= MIN_OCCURRENCES


def seldom_zero(values: Floats) -> Mask:
    """By column. 'ELEV' or 'Care_lat' may be short for a species, which is often absent."""
    return (values == 0).mean(axis=0) < 0.25


def joined(
    table: Table,
    values: Floats,
    cells: tuple[Integers, ...],
    shape: tuple[int, ...],
    marked: bool,
    settings: SurveySettings,
) -> Floats:
    """An array of `shape` in which the values that share a cell are joined as `repeats` says."""
    if settings.repeats == "sum" and (marked or settings.observation == "classes"):
        raise table.fault(
            "classes of cover cannot be added up. Set repeats='max' to keep the highest."
        )
    if settings.repeats:
        how = "their sum" if settings.repeats == "sum" else "the highest"
        table.reading.note(f"Where a species has several values at one site, {how} was used.")
    result = np.zeros(shape)
    # In order of value, so that the last is the highest and the file's order cannot change a sum.
    order = np.argsort(values)
    at = tuple(index[order] for index in cells)
    if settings.repeats == "max":
        result[at] = -np.inf
        np.maximum.at(result, at, values[order])
    else:
        np.add.at(result, at, values[order])
    return result
