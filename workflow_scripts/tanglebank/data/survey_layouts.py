"""Tells a survey's layout, and reads those with a row per site or a row per species."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from tanglebank.data.abundances import (
    ABSENT,
    COVER,
    PRESENT,
    marked_columns,
    read_abundances,
    species_in_marks,
)
from tanglebank.data.community import Community, joined, site_level_columns
from tanglebank.data.coordinates import axis_columns
from tanglebank.data.headings import ABUNDANCE, IDENTIFIER, LATIN_NAME, LAYER, SPECIES, plain
from tanglebank.data.joins import column_of_names, name_set, naming_columns
from tanglebank.data.limits import require_size
from tanglebank.data.numbers import word_columns
from tanglebank.data.reading import Layout
from tanglebank.data.records import from_records
from tanglebank.data.site_tables import Link, describing_columns, link, site_key, was_surveyed
from tanglebank.data.sources import read_table
from tanglebank.data.strangers import strangers
from tanglebank.data.survey_settings import SurveySettings
from tanglebank.data.table import Table, first_repeat, first_rows, group_codes
from tanglebank.data.variables import label_columns
from tanglebank.errors import listed

_LAYOUTS = {
    "wide": "each row is a site and each column a species",
    "long": "each row is a record of a species at a site",
    "matrix": "each row is a species and each column a site",
}
# Records seldom have more columns of numbers than this.
FEW_SPECIES = 3
_SPECIES_NAME = re.compile(rf"{LATIN_NAME.pattern}.*|(?i:otu|asv|sp|species|taxon)[\W_]*\d+")


def read_community(table: Table, settings: SurveySettings) -> Community:
    site_tables = [read_table(source, table.reading) for source in settings.sites]
    layout = settings.layout or _layout(table, site_tables, settings)
    table.reading.note(f"In {table.title}, {_LAYOUTS[layout]}.")
    marked = False
    if layout == "matrix":
        table, marked = _turned(table, settings)
        settings = settings.model_copy(update={"site": ()})
    links = [link(table, other, settings.site) for other in site_tables]
    if layout == "long":
        return from_records(table, links, settings)
    community = _from_wide(table, links, settings)
    return replace(community, marked=marked or community.marked)


def _layout(table: Table, site_tables: list[Table], settings: SurveySettings) -> Layout:
    placed = bool(axis_columns(table, settings.axes))
    for other in [] if placed else site_tables:
        if names := column_of_names(other, table.headings):
            # Sites and species may both be numbered: the better match decides.
            sites = name_set(other.labels(names))
            in_rows = (len(sites & name_set(table.labels(name))) for name in naming_columns(table))
            if len(sites & name_set(table.headings)) > max(in_rows, default=0):
                return "matrix"
    # Species may go by number, but 'SP' beside 'N' is a species beside nitrogen.
    found = table.find(SPECIES)
    named = word_columns(table, found) or (
        table.find(ABUNDANCE) and any(name[3:] for name in found)
    )
    if not (placed or site_tables or settings.site or settings.value or table.find(IDENTIFIER)):
        _refuse_species_in_rows(table, settings.species or next(iter(found), None))
    return "long" if settings.species or settings.value or named else "wide"


def _refuse_species_in_rows(table: Table, species: str | None) -> None:
    """With nothing to name or place the sites, a table reads as well turned round."""
    names = [table.require(species, "species")] if species else word_columns(table, table.positions)
    if not names:
        return
    labels = table.labels(names[0])
    like_sites = sum(
        IDENTIFIER.fits(word) or not word
        for word in (plain(heading).rstrip("0123456789") for heading in table.headings)
    )
    like_species = sum(_SPECIES_NAME.fullmatch(label) is not None for label in labels)
    doubtful = species or 2 * like_sites > len(table.headings) or 2 * like_species > len(labels)
    if doubtful and 2 * len(set(labels)) > len(labels):
        raise table.fault(
            f"{listed(labels, 3)} may be species. Set layout='matrix' if {_LAYOUTS['matrix']}, or "
            f"layout='wide' if {_LAYOUTS['wide']}."
        )


def _turned(table: Table, settings: SurveySettings) -> tuple[Table, bool]:
    """With a row per site, and whether marks were read as the rows of a species were joined."""
    names = table.one(SPECIES, settings.species)
    names = names or (word_columns(table, table.positions) or table.headings)[0]
    unused = label_columns(table, [names], SPECIES, LAYER)
    table = table.without(
        set(unused).difference(marked_columns(table, unused, COVER | PRESENT | ABSENT))
    )
    species = group_codes(labels := table.filled_labels(names))
    if not (repeat := first_repeat(species)):
        return table.turned(names), False
    if settings.repeats is None:
        raise table.fault(
            f"{labels[repeat[0]]!r} is also on {table.place(repeat[0])}. If the rows are parts of "
            "one species, such as its layers, set repeats='sum' or repeats='max'. Otherwise "
            "rename one.",
            repeat[1],
        )
    sites = [heading for heading in table.headings if heading != names]
    values, marked = read_abundances(table, sites)
    rows, columns = np.nonzero(~np.isnan(values))
    cells, shape = (species[rows], columns), (int(species.max()) + 1, len(sites))
    whole = joined(table, values[rows, columns], cells, shape, marked, settings)
    # An empty cell in one layer leaves the others to speak for the species.
    whole[pd.DataFrame(values).groupby(species).count().to_numpy() == 0] = np.nan
    firsts = first_rows(species)
    cells_of_firsts = np.column_stack([labels[firsts], whole.astype(object)])
    table = replace(table.take(firsts), headings=[names, *sites], cells=cells_of_firsts)
    return table.turned(names), marked


def _refuse_records(table: Table, species: list[str], worded: list[str]) -> None:
    """Records under unknown headings would pass for a few species beside a column of text."""
    amounts = [name for name in table.find(ABUNDANCE) if name in species and len(name) > 1]
    labels = (set(table.labels(name)) for name in worded if len(species) <= FEW_SPECIES)
    has_names = any(2 * sum(map(bool, map(LATIN_NAME.match, each))) > len(each) for each in labels)
    if amounts or has_names or (worded and len(species) == 1):
        raise table.fault(
            "this seems to be no species. If each row is a record, name the column of names in "
            "`species`, and that of abundances in `value`. Otherwise set layout='wide', and name "
            "any column that is no species in `ignore` or `environment`.",
            column=(amounts or species)[0],
        )


def _from_wide(table: Table, links: list[Link], settings: SurveySettings) -> Community:
    used = [*site_key(table, links, settings.site), *site_level_columns(table, settings)]
    unused = describing_columns(table, used)
    species = sorted(set(table.positions).difference(used, unused))
    worded = [name for name in unused if table.account.fates.get(name) == (False, "text")]
    species = sorted({*species, *species_in_marks(table, worded, species)})
    nothing = table.fault(f"no column holds a species. Its columns: {listed(table.headings)}.")
    if not species:
        raise nothing
    if settings.layout is None:
        _refuse_records(table, species, [name for name in worded if name not in species])
    require_size(table.name, len(table), len(species))
    values, marked = read_abundances(table, species)

    table.use(species, "species")
    if others := strangers(table, species, values, not (marked or settings.observation)):
        for name, reason in others.items():
            table.leave([name], reason)
        table.reading.note(
            f"By their values, these are no species: {listed(others, 40)}. Name one in "
            "`environment` to allow for it, or in `keep` if it is a species after all."
        )
        values = values[:, [name not in others for name in species]]
        species = [name for name in species if name not in others]
    if not species:
        raise nothing

    tables, surveyed = [], was_surveyed(table)
    for each in links:
        rows = each.required_rows(table)
        tables.append(each.table.take(rows))
        surveyed &= was_surveyed(tables[-1])
        each.skip_all_but(rows, f"{table.title} has no such site")
    values[~surveyed] = np.nan

    def cell(site: int, column: int) -> tuple[int, str]:
        return site, species[column]

    return Community(species, values, marked, [*tables, table], cell, table, ~surveyed)
