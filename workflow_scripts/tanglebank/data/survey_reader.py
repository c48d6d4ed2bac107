"""A table becomes a Survey."""

from typing import Any

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.abundances import MIN_OCCURRENCES, Community, is_common
from tanglebank.data.coordinates import axis_columns, read_places
from tanglebank.data.observations import read_observations
from tanglebank.data.reader_settings import SurveySettings
from tanglebank.data.sites import read_effort, read_environment, read_group
from tanglebank.data.strangers import possible_coordinates
from tanglebank.data.survey import Survey
from tanglebank.data.survey_layouts import read_community
from tanglebank.data.table import Table
from tanglebank.data.variables import closing_notes, uninformative
from tanglebank.errors import counted, listed, require_known

MIN_SITES = 8
# In a table without a single zero, more gaps than this share may well be absences.
DOUBTFUL_GAPS = 0.1


def survey_from(table: Table, settings: SurveySettings) -> Survey:
    community = read_community(table, settings)
    species, recorded = community.species, _with_gaps_settled(community, settings)
    found = f"{counted(len(recorded), 'site')} and {counted(len(species), 'species')}"
    if len(recorded) < MIN_SITES:
        raise table.fault(
            f"the data are too thin: {found}, where a regression on the neighbourhood and other "
            f"species needs {MIN_SITES} sites."
        )
    table.note(f"There are {found}.")
    environment: dict[str, Floats] = {}
    for name in settings.environment:
        environment |= read_environment(*_column(community, name, "environment"))
    if both := set(environment).intersection(species):
        raise table.fault(f"{listed(sorted(both))} cannot be both species and environment.")
    groups = {n: read_group(*_column(community, n, "groups")) for n in sorted(settings.groups)}
    effort = (
        read_effort(*_column(community, settings.effort, "effort")) if settings.effort else None
    )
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
        sites=pd.DataFrame(places[order], columns=["x", "y"][: places.shape[1]], copy=False),
        levels=pd.DataFrame(
            levels[order[:, None], kept], None, [names[at] for at in kept], copy=False
        ),
        observed=pd.DataFrame(observed[order], None, [species[at] for at in targets], copy=False),
        observation=observation,
        effort=None if effort is None else effort[order],
        groups=pd.DataFrame({name: groups[name][order] for name in groups}, range(len(order))),
        environment=tuple(sorted(set(environment).difference(set_aside))),
        radius=settings.radius,
        set_aside=set_aside,
        transform=settings.transform,
        notes=closing_notes(table, names),
        form=table.reading.final_form(settings),
    )


def _order(table: Table, places: Floats, columns: list[Any]) -> Integers:
    """The sites by place and then by their values, so that the file's order never matters."""
    if places.size:
        order = np.lexsort(places.T[::-1])
        if not (shared := int((np.diff(places[order], axis=0) == 0).all(axis=1).sum())):
            return order
        table.note(f"Of the samples, {shared:,} repeat a place. All of them were used.")
    return np.lexsort([*places.T, *columns][::-1])


def _places(community: Community, settings: SurveySettings) -> Floats:
    """(sites, 2), or (sites, 0) without coordinates."""
    table = community.source
    if not settings.without_coordinates:
        for each in community.tables:
            if axes := axis_columns(each, settings.axes):
                return read_places(each, axes, settings)
        for name in settings.axes:
            _column(community, name, "coordinates")
        doubts = [n for t in (table, *community.tables) for n in possible_coordinates(t, community)]
        if doubts or settings.axes or settings.radius or settings.degrees is not None:
            doubt = f", but {listed(dict.fromkeys(doubts))} may be times or coordinates" * bool(
                doubts
            )
            raise table.fault(
                f"no table has both coordinates under known headings{doubt}. Name the two in "
                "`coordinates` (or one, for a transect), and any table that holds them in `sites`. "
                "If the survey has none, set coordinates='none'. For a time course, leave out the "
                "settings of a survey."
            )
    table.note("The survey has no coordinates, so no allowance is made for sites that lie close.")
    return np.empty((len(community.values), 0))


def _column(community: Community, name: str, setting: str) -> tuple[Table, str]:
    """The table that has the column that a setting names, and its heading there."""
    holders = [(each, heading) for each in community.tables if (heading := each.spelling(name))]
    if not holders:
        headings = {n for each in (community.source, *community.tables) for n in each.headings}
        require_known([name], headings, f"{community.source.name}: `{setting}` names no column")
    first, heading = holders[0]
    for other, spelling in holders:
        if other is not first and (first.labels(heading) != other.labels(spelling)).any():
            raise other.fault(f"it differs from that in {first.name}. Rename one.", column=spelling)
        other.use([spelling], setting)
    return first, heading


def _scaled(
    community: Community, recorded: Floats, effort: Floats | None, settings: SurveySettings
) -> Floats:
    """The species as the regressions see them."""
    table, values = community.source, recorded
    if effort is not None:
        values = values / effort[:, None]
        table.note(f"The abundances are taken per unit of {settings.effort!r}.")
    if settings.transform == "log1p":
        for site, column in np.argwhere(values < 0)[:1]:
            message = "it is negative, but `transform` is for counts or cover. Leave that out."
            raise table.fault(message, *community.cell(site, column))
        values = np.log1p(values)
        table.note("For the regressions, abundances were transformed to log(1 + value).")
    return values


def _with_gaps_settled(community: Community, settings: SurveySettings) -> Floats:
    table, values = community.source, community.values
    if not (gaps := np.isnan(values)).any():
        return values
    visited, count = gaps[~gaps.all(axis=1)], counted(int(gaps.sum()), "value")
    doubtful = settings.gaps is None and not (values <= 0).any()
    # A sheet of marks or classes leaves an absence empty.
    by_custom = doubtful and (community.marked or settings.observation in ("classes", "presence"))
    if settings.gaps == "absent" or by_custom:
        gaps[community.unsurveyed] = False
        table.note(f"Absence was assumed in {counted(int(gaps.sum()), 'empty cell')}; see `gaps`.")
        return np.where(gaps, 0.0, values)
    if doubtful and visited.sum() > DOUBTFUL_GAPS * visited.size:
        raise table.fault(
            f"it lacks {count} and has no zero, so an empty cell may mean that a species was not "
            "found. Set gaps='absent' or gaps='unsurveyed'."
        )
    table.note(
        f"The data lack {count}, taken as unsurveyed and not as absent (see `gaps`). The "
        "regressions drop such a site for that target, and fill it in for it as a regulator."
    )
    return values
