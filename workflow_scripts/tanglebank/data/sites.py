"""The columns and tables that name and describe a survey's sites."""

from collections.abc import Sequence

import numpy as np

from tanglebank.arrays import Mask
from tanglebank.data.cells import ANSWERS
from tanglebank.data.coordinates import axis_columns, axis_pairs
from tanglebank.data.joins import Link, matching_columns
from tanglebank.data.numbers import complete_numbers
from tanglebank.data.reader_settings import SurveySettings
from tanglebank.data.roles import SITE, SURVEYED, plain
from tanglebank.data.table import Table
from tanglebank.errors import counted

NAMES = "the sites' names"
ADVICE = (
    "Set `site` to the columns that together name a site, such as site='plot,quadrat', or "
    "site='plot,quadrat=number' if one table heads the quadrat 'number'."
)


def link(main: Table, table: Table, site: Sequence[str]) -> Link:
    """By `site`, or else by the identifiers that both tables have, or by their row names."""
    named = _site_columns(main, site)
    theirs = {plain(heading): heading for heading in table.headed(SITE)}
    shared = ((heading, theirs.get(plain(heading))) for heading in main.headed(SITE))
    pairs = zip(named, (_spelt(table, part) for part in site), strict=True) if site else shared
    columns = {own: other for own, other in pairs if other}
    columns = columns or matching_columns(main, table, ADVICE, named)
    table.use(columns.values(), NAMES)
    return Link(table, columns, ADVICE)


def site_key(main: Table, links: Sequence[Link], site: Sequence[str]) -> list[str]:
    """The main table's columns that name a site, by the site tables or by `site`."""
    linked = (heading for each in links for heading in each.columns)
    return main.use(dict.fromkeys([*linked, *_site_columns(main, site)]), NAMES)


def _site_columns(table: Table, site: Sequence[str]) -> list[str]:
    return [_spelt(table, part) or table.require(part, "site") for part in site]


def _spelt(table: Table, part: str) -> str | None:
    return next(filter(None, map(table.spelling, part.split("="))), None)


def describing_columns(table: Table, settings: SurveySettings) -> list[str]:
    """Claims the table's coordinates, and its columns that a setting says describe the site."""
    axes = axis_columns(table, settings.axes)
    named = [*settings.environment, *settings.groups, *filter(None, [settings.effort])]
    used = table.use(filter(None, map(table.spelling, named)), "properties of the site")
    table.leave(sum(axis_pairs(table), axes), "other coordinates")
    return axes + used


def was_surveyed(table: Table) -> Mask:
    """False where a column such as 'censused' says that a site was not."""
    surveyed = np.ones(len(table), bool)
    found = (name for name in table.headed(SURVEYED) if SURVEYED.holds(table.profile(name)))
    for heading in table.use(found, "whether a site was surveyed"):
        surveyed &= complete_numbers(table, heading, ANSWERS) != 0
        table.note(f"By {heading!r}, {counted(int((~surveyed).sum()), 'site')} went unsurveyed.")
    return surveyed
