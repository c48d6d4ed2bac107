"""The columns and tables that name and describe a survey's sites."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers, Mask
from tanglebank.data.cells import ANSWERS, MISSING, NOT_AVAILABLE, is_number
from tanglebank.data.coordinates import axis_columns, axis_pairs
from tanglebank.data.joins import Link, keys, matching_columns
from tanglebank.data.numbers import complete_numbers, read_numbers
from tanglebank.data.reader_settings import SurveySettings
from tanglebank.data.roles import SITE, SURVEYED, plain
from tanglebank.data.table import Table
from tanglebank.data.variables import refuse_slips
from tanglebank.errors import counted, listed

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


def read_environment(table: Table, heading: str) -> dict[str, Floats]:
    """The column, or an indicator such as 'Soil=peat' for each category but the commonest."""
    words = table.profile(heading).words
    if not words or any(map(is_number, words)):
        return {heading: read_numbers(table, [table.position(heading)])[:, 0]}

    labels, gaps = table.labels(heading), table.gaps - MISSING | NOT_AVAILABLE
    counts = Counter(labels)
    categories = sorted(label for label in counts if label.casefold() not in gaps)
    if 2 * len(categories) > len(table):
        raise table.fault(
            f"it is text with {len(categories)} categories ({listed(categories, 3)}), too many for "
            f"{len(table)} sites. Give plain numbers, or take it out of `environment`.",
            column=heading,
        )
    refuse_slips(table, heading)
    table.reading.form.categories[heading] = tuple(categories)
    reference = max(categories, key=counts.__getitem__)
    table.note(f"{heading!r} is text, and became an indicator for each category but {reference!r}.")
    unknown = np.where([label.casefold() in gaps for label in labels], np.nan, 0.0)
    # A lone category is kept, so that it is listed among the constant variables.
    return {
        f"{heading}={category}": (labels == category) + unknown
        for category in categories
        if category != reference or len(categories) == 1
    }


def read_group(table: Table, heading: str) -> Integers:
    """The group of each site, numbered in the order of the groups' names."""
    refuse_slips(table, heading)
    codes, names = pd.factorize(keys(table, [heading]), sort=True)
    if len(names) == len(table):
        message = "every site is a group of its own. Take the column out of `groups`."
        raise table.fault(message, column=heading)
    table.note(f"Only `field` allows for the {counted(len(names), 'group')} in {heading!r}.")
    table.reading.form.categories[heading] = tuple(names)
    return codes


def read_effort(table: Table, heading: str) -> Floats:
    effort = read_numbers(table, [table.position(heading)])[:, 0]
    table.refuse(~(effort > 0), "`effort` must be a number above 0 at every site.", heading)
    return effort
