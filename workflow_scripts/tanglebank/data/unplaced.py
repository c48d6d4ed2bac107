"""Tells a survey without coordinates from one whose coordinates were not recognised."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from tanglebank.arrays import Floats
from tanglebank.data.community import Community, seldom_zero
from tanglebank.data.headings import SITE_PROPERTY, TIME, TIME_UNIT, hints_at_axis
from tanglebank.data.numbers import word_columns
from tanglebank.data.survey_settings import SurveySettings
from tanglebank.data.table import Table, first_repeat, group_codes
from tanglebank.data.time_labels import mostly_times
from tanglebank.errors import listed


def require_no_coordinates(community: Community, settings: SurveySettings) -> None:
    table = community.source
    times = table.find(TIME, TIME_UNIT)
    if mostly_times(table.headings[1:]) and not table.is_turned:
        times = table.headings[1:]
    if times := [heading for heading in times if heading not in _used(table, community)]:
        raise table.fault(
            f"it has no coordinates, and {listed(times, 3)} may be times. For a time course, "
            "leave out the settings of a survey. For a survey, name the columns that place the "
            "sites in `coordinates`, or set coordinates='none'."
        )
    tables = [table, *(each for each in community.tables if each.account is not table.account)]
    for each in tables:
        suspects = list(dict.fromkeys(_suspects(each, community)))
        if suspects or (each is tables[-1] and (settings.radius or settings.degrees is not None)):
            raise each.fault(
                f"no columns were recognised as coordinates, of {listed(suspects or each.headings)}"
                ". Name the two in `coordinates` (or one, for a transect), and any table that "
                "holds them in `sites`. If the survey has none, set coordinates='none'."
            )


def _used(table: Table, community: Community) -> set[str]:
    """The columns that are used, as anything but a species."""
    used = {heading for heading, (is_used, _) in table.account.fates.items() if is_used}
    return used.difference(community.species)


def _suspects(table: Table, community: Community) -> Iterator[str]:
    """The columns that may be coordinates."""
    if table.is_turned:
        return
    species = {name: index for index, name in enumerate(community.species)}
    used = _used(table, community)
    rest = [name for name in table.positions if name not in used and name not in table.row_names]

    # By a word of the heading. R calls row names 'X'.
    for name in rest:
        headed = name != "X" and hints_at_axis(name)
        if headed and (name not in species or seldom_zero(community.values[:, species[name]])):
            yield name

    # Two columns of numbers side by side, of which nothing else is known.
    unknown = {name for name in rest if name not in species and not SITE_PROPERTY.fits(name)}
    unknown = unknown.difference(word_columns(table, unknown))
    unknown = {name for name in unknown if table.account.fates[name][1] not in ("labels", "totals")}
    for pair in pairwise(rest):
        if unknown.issuperset(pair):
            yield from pair

    # The rows and columns of a grid are whole numbers, and would pass for counts.
    for pair in pairwise(name for name in rest if name in species):
        x, y = (community.values[:, species[name]] for name in pair)
        if _fill_grid(x, y):
            yield from pair


def _fill_grid(x: Floats, y: Floats) -> bool:
    """Whether each site has a cell of its own, and hardly a cell is empty."""
    # A look at the first sites passes over the species of a large survey.
    if any(first_repeat(group_codes(x[:most], y[:most])) for most in (100, None)):
        return False
    return len(np.unique(x)) * len(np.unique(y)) <= 1.25 * len(x)
