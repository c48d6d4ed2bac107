"""Joins the tables that describe the sites to the table of species."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tanglebank.arrays import Integers, Mask
from tanglebank.data.coordinates import all_axis_columns
from tanglebank.data.headings import IDENTIFIER, REPLICATE, SURVEYED, TIME, plain
from tanglebank.data.joins import keys, matching_columns, rows_named, unmatched
from tanglebank.data.numbers import ANSWERS, complete_numbers
from tanglebank.data.table import Table
from tanglebank.data.variables import label_columns
from tanglebank.errors import InputError, counted, listed

NAMES = "the sites' names"
ADVICE = (
    "Set `site` to the columns that together name a site, such as site='plot,quadrat', or "
    "site='plot,quadrat=number' if one table heads the quadrat 'number'."
)


@dataclass(frozen=True)
class Link:
    """A site table, and the columns by which it matches the table of species."""

    table: Table
    columns: dict[str, str]
    """The site table's heading, by that of the table of species."""

    def rows_for(self, table: Table, headings: Sequence[str]) -> Integers:
        """The row of the site table for each row of `table`, or -1."""
        return rows_named(self.table, list(self.columns.values()), keys(table, headings), ADVICE)

    def required_rows(self, species: Table) -> Integers:
        own = list(self.columns)
        rows = self.rows_for(species, own)
        for row in np.flatnonzero(rows < 0)[:1]:
            known = keys(self.table, list(self.columns.values()))
            spare = np.delete(known, rows[rows >= 0])
            name = keys(species, own)[row]
            error = unmatched(species, row, name, self.table, spare if len(spare) else known)
            advice = " If the column is no site, name it in `ignore`." * species.is_turned
            raise InputError(f"{error}{advice}")
        return rows

    def skip_all_but(self, rows: Integers, why: str) -> None:
        """Lists the site table's other rows in the notes."""
        spare = np.ones(len(self.table), bool)
        spare[rows] = False
        if spare.any():
            self.table.skip(spare, why, keys(self.table, list(self.columns.values())))


def site_key(table: Table, links: Sequence[Link], site: Sequence[str]) -> list[str]:
    """The columns of the table of species that name a site, by the site tables or by `site`."""
    linked = (heading for each in links for heading in each.columns)
    key = list(dict.fromkeys([*linked, *site_columns(table, site)]))
    table.use([] if table.is_turned else key, NAMES)
    return key


def describing_columns(table: Table, used: list[str]) -> list[str]:
    """Of the columns not yet `used`, those that describe a row instead of measuring a species."""
    axes = [heading for heading in all_axis_columns(table) if heading not in used]
    table.leave(axes, "other coordinates")
    return axes + label_columns(table, used + axes, IDENTIFIER, TIME, REPLICATE, SURVEYED)


def site_columns(table: Table, site: Sequence[str]) -> list[str]:
    """The columns that `site` names in the table of species."""
    return [_spelt(table, part) or table.require(part, "site") for part in site]


def _spelt(table: Table, part: str) -> str | None:
    return next(filter(None, (table.spelling(name.strip()) for name in part.split("="))), None)


def link(species: Table, table: Table, site: Sequence[str]) -> Link:
    """By `site`, or else by the identifiers that both tables have, or by their row names."""
    if site:
        pairs = zip(
            site_columns(species, site), (_spelt(table, part) for part in site), strict=True
        )
    else:
        theirs = {plain(heading): heading for heading in table.find(IDENTIFIER)}
        own = species.find(IDENTIFIER)
        pairs = zip(own, (theirs.get(plain(heading)) for heading in own), strict=True)
    columns = {heading: other for heading, other in pairs if other}
    if not columns:
        columns = dict([matching_columns(species, table, ADVICE, site_columns(species, site))])
    table.use(columns.values(), NAMES)
    species.reading.note(f"The sites of {table.title} were matched by {listed(columns.values())}.")
    return Link(table, columns)


def was_surveyed(table: Table) -> Mask:
    """False where a column such as 'censused' says that a site was not."""
    surveyed = np.ones(len(table), bool)
    for heading in table.find(SURVEYED):
        if {label.casefold() for label in table.labels(heading)} <= {"0", "1", "", *ANSWERS}:
            table.use([heading], "whether a site was surveyed")
            surveyed &= complete_numbers(table, heading, ANSWERS) != 0
            if skipped := int((~surveyed).sum()):
                table.reading.note(f"By {heading!r}, {counted(skipped, 'site')} went unsurveyed.")
    return surveyed
