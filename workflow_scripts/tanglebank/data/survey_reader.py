"""A table becomes a Survey."""

from typing import Any

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data.coordinates import axis_columns, read_places
from tanglebank.data.environment import read_environment
from tanglebank.data.numbers import read_numbers
from tanglebank.data.reading import Reading, Source
from tanglebank.data.sources import read_table
from tanglebank.data.survey import Survey
from tanglebank.data.survey_layouts import Community, read_community
from tanglebank.data.survey_settings import SurveySettings
from tanglebank.data.table import Table
from tanglebank.data.variables import closing_notes, uninformative
from tanglebank.errors import InputError, counted, listed, require_known

MIN_SITES = 8
MIN_OCCURRENCES = 5
# In a table without a single zero, more gaps than this share may well be absences.
DOUBTFUL_GAPS = 0.1


def read_survey(source: Source, **settings: Any) -> Survey:
    """Read a survey in any of the usual layouts, from a path or a data frame.

    docs/inputs.md lists the layouts and the settings, such as `sites` and `environment`.
    """
    parsed = SurveySettings.parse(settings, "read_survey")
    return survey_from(read_table(source, Reading(parsed), main=True), parsed)


def survey_from(table: Table, settings: SurveySettings) -> Survey:
    community = read_community(table, settings)
    places = _places(table, community, settings)
    if len(places) < MIN_SITES:
        raise table.fault(
            f"the data are too thin: {counted(len(places), 'site')}, where a regression on the "
            f"neighbourhood and other species needs {MIN_SITES}."
        )
    abundances = _abundances(table, community, settings)
    environment: dict[str, Floats] = {}
    for name in settings.environment:
        environment |= read_environment(*_site_column(table, community, name, "environment"))
    if both := set(environment).intersection(community.species):
        raise table.fault(f"{listed(sorted(both))} cannot be both species and environment.")

    # Sorted, with values to break ties at one place, so that the file's order never matters.
    columns = dict(zip(community.species, abundances.T, strict=True)) | environment
    names = sorted(columns)
    levels = np.column_stack([columns[name] for name in names])
    order = np.lexsort(places.T[::-1])
    if shared := int((np.diff(places[order], axis=0) == 0).all(axis=1).sum()):
        order = np.lexsort(np.hstack([places, levels]).T[::-1])
        table.reading.note(f"Of the samples, {shared:,} repeat a place. All of them were used.")

    present = (np.nan_to_num(abundances) != 0).sum(axis=0)
    rare = [community.species[index] for index in np.flatnonzero(present < MIN_OCCURRENCES)]
    set_aside = dict.fromkeys(rare, f"it occurs at fewer than {MIN_OCCURRENCES} sites")
    set_aside |= uninformative(names, levels)
    kept = [index for index, name in enumerate(names) if name not in set_aside]
    return Survey(
        transform=settings.transform,
        sites=pd.DataFrame(places[order], columns=["x", "y"]),
        levels=pd.DataFrame(levels[order][:, kept], columns=[names[index] for index in kept]),
        environment=tuple(sorted(set(environment).difference(set_aside))),
        radius=settings.radius,
        set_aside=set_aside,
        notes=closing_notes(table.reading, names),
    )


def _places(table: Table, community: Community, settings: SurveySettings) -> Floats:
    for each in community.tables:
        if axes := axis_columns(each, settings.axes):
            return read_places(each, axes, settings)
    for name in settings.axes:
        _site_column(table, community, name, "coordinates")
    headings = [heading for each in community.tables or [table] for heading in each.headings]
    raise table.fault(
        f"no pair of columns holds coordinates, of {listed(headings)}. Name them in `coordinates` "
        "(or `x` and `y`; one for a transect), and any table that holds them in `sites`."
    )


def _site_column(table: Table, community: Community, name: str, setting: str) -> tuple[Table, str]:
    """The table that has the column, and its heading there."""
    holders = [(each, heading) for each in community.tables if (heading := each.spelling(name))]
    if not holders:
        headings = {heading for each in community.tables or [table] for heading in each.headings}
        require_known([name], headings, f"{table.name}: `{setting}` names no column")
    first, heading = holders[0]
    for other, spelling in holders[1:]:
        if (first.labels(heading) != other.labels(spelling)).any():
            raise InputError(
                f"{first.name} and {other.name} differ in {name!r}, which `{setting}` names. "
                "Rename one of the columns."
            )
    return first, heading


def _abundances(table: Table, community: Community, settings: SurveySettings) -> Floats:
    reading, values = table.reading, _with_gaps_settled(table, community.values, settings)
    reading.note(
        f"There are {counted(len(values), 'site')} and {counted(values.shape[1], 'species')}."
    )
    whole = (np.isnan(values) | ((values >= 0) & (values == np.round(values)))).all(axis=0)
    if whole.all() and not (values > 1).any():
        reading.note(
            "The data are presence and absence only. The model is Gaussian, so it treats 0 and 1 "
            "as amounts, and its probabilities are a rougher guide than for abundances."
        )
    elif 0 < (~whole).sum() < whole.sum():
        reading.note(
            f"Unlike the rest, these species are not counts: "
            f"{listed(np.array(community.species, object)[~whole])}. Name in `environment` any "
            "that describe the site."
        )
    if settings.effort:
        values = values / _effort(*_site_column(table, community, settings.effort, "effort"))
        reading.note(f"The abundances were divided by {settings.effort!r}.")
    if settings.transform == "log1p":
        for row, column in np.argwhere(values < 0)[:1]:
            raise table.fault(
                f"{community.species[column]!r} has the value {community.values[row, column]:g}, "
                "but transform='log1p' is for counts or cover, which cannot be negative."
            )
        values = np.log1p(values)
        reading.note("The abundances were transformed to log(1 + value).")
    return values


def _with_gaps_settled(table: Table, values: Floats, settings: SurveySettings) -> Floats:
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    if settings.gaps == "absent":
        table.reading.note(f"Absence was assumed in {counted(int(gaps.sum()), 'empty cell')}.")
        return np.nan_to_num(values)
    visited = gaps[~gaps.all(axis=1)]
    doubtful = visited.sum() > DOUBTFUL_GAPS * visited.size and not (values <= 0).any()
    if settings.gaps is None and doubtful:
        raise table.fault(
            f"it has {counted(int(gaps.sum()), 'empty cell')} and no zero, so they may mean that a "
            "species was not found. Set gaps='absent' or gaps='unsurveyed'."
        )
    table.reading.note(
        f"The data lack {counted(int(gaps.sum()), 'value')}, taken as unsurveyed and not as absent "
        "(see `gaps`). Such a site is dropped for that target, and filled in from its neighbours "
        "for it as a regulator."
    )
    return values


def _effort(table: Table, heading: str) -> Floats:
    """(sites, 1)"""
    effort = read_numbers(table, [table.position(heading)])
    for row in np.flatnonzero(~(effort > 0))[:1]:
        raise table.fault("`effort` must be a number above 0 at every site.", row, heading)
    return effort
