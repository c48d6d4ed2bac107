"""Tells a survey's layout, and reads those with a row per site or a row per species."""

import re

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats
from tanglebank.data import roles
from tanglebank.data.abundances import MARKS, Community, read_abundances, species_in_marks
from tanglebank.data.coordinates import axis_columns
from tanglebank.data.groups import group_codes, joined
from tanglebank.data.joins import Link, lists_columns
from tanglebank.data.limits import require_size
from tanglebank.data.reader_settings import Layout, SurveySettings
from tanglebank.data.records import from_records
from tanglebank.data.repeats import joined_repeats, refuse_repeat
from tanglebank.data.sites import describing_columns, link, site_key, was_surveyed
from tanglebank.data.sources import read_table
from tanglebank.data.strangers import leave_strangers
from tanglebank.data.table import Table
from tanglebank.data.variables import leave_labels
from tanglebank.errors import listed

_LAYOUTS = {
    "wide": "each row is a site and each column a species",
    "long": "each row is a record of a species at a site",
    "matrix": "each row is a species and each column a site",
}
# Records seldom have more columns of numbers than this.
FEW_SPECIES = 3
_SPECIES_NAME = re.compile(rf"{roles.LATIN_NAME.pattern}.*|(?i:otu|asv|sp|species|taxon)[\W_]*\d+")
_LAYERS = "For parts of one species, such as its layers, set repeats='sum' or repeats='max'."


def read_community(table: Table, settings: SurveySettings) -> Community:
    site_tables = [read_table(source, table.reading) for source in settings.sites]
    layout = settings.layout or _layout(table, site_tables, settings)
    table.note(f"In {table.title}, {_LAYOUTS[layout]}.")
    if layout == "matrix":
        table, settings = _turned(table, settings), settings.model_copy(update={"site": ()})
    links = [link(table, other, settings.site) for other in site_tables]
    return (from_records if layout == "long" else _from_wide)(table, links, settings)


def _layout(table: Table, site_tables: list[Table], settings: SurveySettings) -> Layout:
    placed = axis_columns(table, settings.axes)
    if not placed and any(lists_columns(other, table) for other in site_tables):
        return "matrix"
    found = table.headed(roles.SPECIES)
    if not (placed or site_tables or settings.site or settings.value or table.headed(roles.SITE)):
        _refuse_species_in_rows(table, settings.species or next(iter(found), None))
    # Species may go by number, but 'SP' beside 'N' is a species beside nitrogen.
    named = any(n in table.worded or (n[3:] and table.headed(roles.ABUNDANCE)) for n in found)
    return "long" if settings.species or settings.value or named else "wide"


def _refuse_species_in_rows(table: Table, species: str | None) -> None:
    """With nothing to name or place the sites, a table reads as well turned round."""
    stems = (roles.plain(heading).rstrip("0123456789") for heading in table.headings)
    like_sites = 2 * sum(roles.SITE.fits(stem) or not stem for stem in stems) > len(table.headings)
    for name in [table.require(species, "species")] if species else table.worded[:1]:
        doubtful = species or like_sites or table.profile(name).mostly(_SPECIES_NAME.fullmatch)
        if doubtful and 2 * table.count(name) > len(table):
            raise table.fault(
                f"{listed(table.labels(name), 3)} may be species. Set layout='matrix' if "
                f"{_LAYOUTS['matrix']}, or layout='wide' if {_LAYOUTS['wide']}."
            )


def _turned(table: Table, settings: SurveySettings) -> Table:
    names = table.one(roles.SPECIES, settings.species) or (table.worded or table.headings)[0]
    labels = table.filled_labels(*table.use([names], "the species' names"))
    marked = [name for name in table.worded if table.profile(name).words <= MARKS.keys()]
    leave_labels(table, roles.SPECIES, roles.VISIT, but=marked)
    if settings.repeats is None:
        refuse_repeat(table, group_codes(labels), labels, _LAYERS)
    # With no table of sites to check it against, any other column would pass for a site.
    if not settings.sites and (odd := _unlike_sites(table, names)):
        raise table.fault(
            f"{listed(odd)} is unlike the sites. Set {table.adding('ignore', *odd)} if it says "
            f"something of the species, such as its layer, or {table.adding('keep', *odd)}."
        )
    return table.turned(names, "sites")


def _unlike_sites(table: Table, names: str) -> list[str]:
    """A word among numbered sites; or a first one that alone tells a species' rows apart."""
    sites, settings = table.free(), table.reading.settings
    odd = [name for name in sites if not re.search(r"\d", name)]
    if odd and 2 * len(odd) >= len(sites):
        first = next((n for n in table.positions if table.count(names, n) == len(table)), None)
        is_layer = first == sites[0] and not {"", "0"} & set(table.labels(sites[0]))
        odd = sites[:1] if is_layer and not settings.ignore else []
    return [name for name in odd if name not in settings.keep]


def _refuse_records(table: Table, species: list[str], worded: list[str]) -> None:
    """Records under unknown headings would pass for a few species beside a column of text."""
    amounts = [name for name in table.headed(roles.ABUNDANCE) if name in species and len(name) > 1]
    latin = any(table.profile(name).mostly(roles.LATIN_NAME.match) for name in worded)
    if amounts or (worded and len(species) <= (FEW_SPECIES if latin else 1)):
        raise table.fault(
            "this seems to be no species. If each row is a record, name the column of names in "
            "`species`, and that of abundances in `value`. Otherwise set layout='wide', and name "
            "any column that is no species in `ignore` or `environment`.",
            column=(amounts or species)[0],
        )


def _from_wide(table: Table, links: list[Link], settings: SurveySettings) -> Community:
    site_key(table, links, settings.site)
    describing_columns(table, settings)
    surveyed = was_surveyed(table)
    leave_labels(table, roles.SITE, roles.VISIT)
    worded = [name for name in table.worded if table.fate(name).words == "text"]
    marked_species = species_in_marks(table, worded, table.free())
    species = sorted({*table.free(), *marked_species})
    if species and settings.layout is None:
        _refuse_records(table, species, [name for name in worded if name not in marked_species])
    require_size(table.name, len(table), len(species))
    values, marked = _abundances(table, species, settings)
    kept = leave_strangers(table, species, values, by_kind=not (marked or settings.observation))
    if not kept.any():
        raise table.fault(f"no column holds a species. Its columns: {listed(table.headings)}.")
    species, values = table.use(np.array(species, object)[kept], "species"), values[:, kept]

    tables = [each.take(each.required_rows(table), "no such site") for each in links]
    for each in tables:
        surveyed &= was_surveyed(each)
    values[~surveyed] = np.nan
    return Community(
        species, values, marked, [*tables, table], table, lambda at, k: (at, species[k]), ~surveyed
    )


def _abundances(table: Table, species: list[str], settings: SurveySettings) -> tuple[Floats, bool]:
    """(sites, species), where each species' columns are joined; and whether there were marks."""
    positions = [at for name in species for at in table.positions[name]]
    values, marked = read_abundances(table, positions)
    names = np.array(table.headings, object)[positions]
    codes = pd.factorize(names)[0]
    if settings.repeats is None:
        refuse_repeat(table, codes, names, _LAYERS, positions)
        return values, marked
    scale = "classes" if marked else settings.observation
    # An empty cell in one layer leaves the others to speak for the species.
    whole = joined_repeats(table, np.nan_to_num(values.T), codes, settings.repeats, scale)
    return np.where(np.isnan(joined(values.T, codes)), np.nan, whole).T, marked
