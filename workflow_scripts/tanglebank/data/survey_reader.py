"""A table becomes a Survey."""

from typing import Any

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.community import MIN_OCCURRENCES, Community, is_common
from tanglebank.data.coordinates import axis_columns, read_places
from tanglebank.data.environment import read_effort, read_environment, read_group
from tanglebank.data.observations import read_observations
from tanglebank.data.reading import Reading, Source
from tanglebank.data.sources import read_table
from tanglebank.data.survey import Survey
from tanglebank.data.survey_layouts import read_community
from tanglebank.data.survey_settings import SurveySettings
from tanglebank.data.table import Table
from tanglebank.data.unplaced import require_no_coordinates
from tanglebank.data.variables import closing_notes, uninformative
from tanglebank.errors import InputError, counted, listed, require_known
from tanglebank.settings import takes_settings

MIN_SITES = 8
# In a table without a single zero, more gaps than this share may well be absences.
DOUBTFUL_GAPS = 0.1


@takes_settings(SurveySettings)
def read_survey(source: Source, **settings: Any) -> Survey:
    """Read a survey in any of the usual layouts, from a path or a data frame.

    docs/survey-inputs.md describes the layouts.
    """
    parsed = SurveySettings.parse(settings, "read_survey")
    return survey_from(read_table(source, Reading(parsed), main=True), parsed)


def survey_from(table: Table, settings: SurveySettings) -> Survey:
    community = read_community(table, settings)
    species, recorded = community.species, _with_gaps_settled(community, settings)
    if len(recorded) < MIN_SITES:
        raise table.fault(
            f"the data are too thin: {counted(len(recorded), 'site')}, where a regression on the "
            f"neighbourhood and other species needs {MIN_SITES}."
        )
    table.reading.note(
        f"There are {counted(len(recorded), 'site')} and {counted(len(species), 'species')}."
    )
    environment: dict[str, Floats] = {}
    for name in settings.environment:
        environment |= read_environment(*_site_column(community, name, "environment"))
    if both := set(environment).intersection(species):
        raise table.fault(f"{listed(sorted(both))} cannot be both species and environment.")
    groups = {
        name: read_group(*_site_column(community, name, "groups"))
        for name in sorted(settings.groups)
    }
    effort = None
    if settings.effort:
        effort = read_effort(*_site_column(community, settings.effort, "effort"))
    places = _places(community, settings)

    scaled = _scaled(community, recorded, effort, settings)
    columns = dict(zip(species, scaled.T, strict=True)) | environment
    names = sorted(columns)
    levels = np.column_stack([columns[name] for name in names])
    rare = [species[index] for index in np.flatnonzero(~is_common(recorded))]
    set_aside = dict.fromkeys(rare, f"it occurs at fewer than {MIN_OCCURRENCES} sites")
    set_aside |= uninformative(names, levels)
    kept = [index for index, name in enumerate(names) if name not in set_aside]
    targets = [index for index, name in enumerate(species) if name not in set_aside]
    observation, observed = read_observations(community, recorded, targets, settings.observation)

    others = [*groups.values(), *([] if effort is None else [effort])]
    order = _order(table, places, [*levels.T, *others])
    return Survey(
        sites=_frame(places[order], ["x", "y"][: places.shape[1]]),
        levels=_frame(levels[order[:, None], kept], [names[index] for index in kept]),
        observed=_frame(observed[order], [species[index] for index in targets]),
        observation=observation,
        effort=None if effort is None else effort[order],
        groups=pd.DataFrame({name: groups[name][order] for name in groups}, range(len(order))),
        environment=tuple(sorted(set(environment).difference(set_aside))),
        radius=settings.radius,
        set_aside=set_aside,
        transform=settings.transform,
        notes=closing_notes(table.reading, names),
        form=table.reading.final_form(settings),
    )


def _frame(values: Floats, columns: list[str]) -> pd.DataFrame:
    return pd.DataFrame(values, columns=columns, copy=False)


def _order(table: Table, places: Floats, columns: list[Any]) -> Integers:
    """The sites by place and then by their values, so that the file's order never matters."""
    if not places.size:
        return np.lexsort(columns[::-1])
    order = np.lexsort(places.T[::-1])
    if shared := int((np.diff(places[order], axis=0) == 0).all(axis=1).sum()):
        table.reading.note(f"Of the samples, {shared:,} repeat a place. All of them were used.")
        return np.lexsort([*places.T, *columns][::-1])
    return order


def _places(community: Community, settings: SurveySettings) -> Floats:
    """(sites, 2), or (sites, 0) without coordinates."""
    for each in community.tables:
        if axes := axis_columns(each, settings.axes):
            if not settings.without_coordinates:
                return read_places(each, axes, settings)
            each.leave(axes, "coordinates='none'")
    for name in settings.axes:
        _site_column(community, name, "coordinates")
    if settings.axes:
        raise community.source.fault(f"no one table holds both of {listed(settings.axes)}.")
    if not settings.without_coordinates:
        require_no_coordinates(community, settings)
    community.source.reading.note(
        "The survey has no coordinates, so no allowance is made for sites that lie close together."
    )
    return np.empty((len(community.values), 0))


def _site_column(community: Community, name: str, setting: str) -> tuple[Table, str]:
    """The table that has the column, and its heading there."""
    holders = [(each, heading) for each in community.tables if (heading := each.spelling(name))]
    if not holders:
        tables = [community.source, *community.tables]
        headings = {heading for each in tables for heading in each.headings}
        require_known([name], headings, f"{community.source.name}: `{setting}` names no column")
    first, heading = holders[0]
    for other, spelling in holders:
        if other is not first and (first.labels(heading) != other.labels(spelling)).any():
            raise InputError(
                f"{first.name} and {other.name} differ in {name!r}, which `{setting}` names. "
                "Rename one of the columns."
            )
        other.use([spelling], setting)
    return first, heading


def _scaled(
    community: Community, recorded: Floats, effort: Floats | None, settings: SurveySettings
) -> Floats:
    """The species as the regressions see them."""
    table, values = community.source, recorded
    if effort is not None:
        values = values / effort[:, None]
        table.reading.note(f"The abundances are taken per unit of {settings.effort!r}.")
    if settings.transform == "log1p":
        for site, column in np.argwhere(values < 0)[:1]:
            raise table.fault(
                f"{recorded[site, column]:g} is negative, but transform='log1p' is for counts or "
                "cover. Correct it, or leave `transform` out.",
                *community.cell(site, column),
            )
        values = np.log1p(values)
        table.reading.note("For the regressions, abundances were transformed to log(1 + value).")
    return values


def _with_gaps_settled(community: Community, settings: SurveySettings) -> Floats:
    table, values = community.source, community.values
    gaps = np.isnan(values)
    if not gaps.any():
        return values
    visited = gaps[~gaps.all(axis=1)]
    no_zero = not (values <= 0).any()
    # A sheet of marks or classes leaves an absence empty.
    by_custom = no_zero and (community.marked or settings.observation in ("classes", "presence"))
    if settings.gaps == "absent" or (settings.gaps is None and by_custom):
        gaps[community.unsurveyed] = False
        table.reading.note(
            f"Absence was assumed in {counted(int(gaps.sum()), 'empty cell')}; see `gaps`."
        )
        return np.where(gaps, 0.0, values)
    if settings.gaps is None and no_zero and visited.sum() > DOUBTFUL_GAPS * visited.size:
        raise table.fault(
            f"it has {counted(int(gaps.sum()), 'empty cell')} and no zero, so they may mean that a "
            "species was not found. Set gaps='absent' or gaps='unsurveyed'."
        )
    table.reading.note(
        f"The data lack {counted(int(gaps.sum()), 'value')}, taken as unsurveyed and not as absent "
        "(see `gaps`). The regressions drop such a site for that target, and fill it in from "
        "other sites for it as a regulator."
    )
    return values
