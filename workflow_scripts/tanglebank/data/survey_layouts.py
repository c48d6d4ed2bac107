"""Any layout of a survey becomes a row per site and a column per species."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data.coordinates import all_axis_columns, axis_columns
from tanglebank.data.headings import ABUNDANCE, IDENTIFIER, REPLICATE, SPECIES, SURVEYED, TIME
from tanglebank.data.joins import column_of_names, keys, naming_columns
from tanglebank.data.limits import require_size
from tanglebank.data.numbers import counts_rows, read_numbers, word_columns
from tanglebank.data.reading import Layout
from tanglebank.data.site_tables import ADVICE, Link, link, site_columns, was_surveyed
from tanglebank.data.sources import read_table
from tanglebank.data.survey_settings import SurveySettings
from tanglebank.data.table import Table, first_repeat, first_rows, group_codes
from tanglebank.data.variables import label_columns, note_unused, refuse_slips
from tanglebank.errors import counted, listed

_LAYOUTS = {
    "wide": "each row is a site and each column a species",
    "long": "each row is a record of a species at a site",
    "matrix": "each row is a species and each column a site",
}


@dataclass(frozen=True)
class Community:
    species: list[str]
    values: Floats
    """(sites, species)"""
    tables: list[Table]
    """Those that may hold coordinates and environment, each with a row per site."""


def read_community(table: Table, settings: SurveySettings) -> Community:
    site_tables = [read_table(source, table.reading) for source in settings.sites]
    layout = settings.layout or _layout(table, site_tables, settings)
    table.reading.note(f"In {table.title}, {_LAYOUTS[layout]}.")
    site = settings.site
    if layout == "matrix":
        table, site = _turned(table, settings), ()
    links = [link(table, other, site) for other in site_tables]
    key = [heading for each in links for heading in each.columns] + site_columns(table, site)
    key = list(dict.fromkeys(key))
    if layout == "long":
        return _from_records(table, links, key, settings)
    return _from_wide(table, links, key, settings)


def _layout(table: Table, site_tables: list[Table], settings: SurveySettings) -> Layout:
    for other in site_tables:
        names = column_of_names(other, table.headings)
        if names and not axis_columns(table, settings.axes):
            # Sites and species may both be numbered: the better match decides.
            sites = set(other.labels(names))
            in_rows = (len(sites & set(table.labels(name))) for name in naming_columns(table))
            if len(sites.intersection(table.headings)) > max(in_rows, default=0):
                return "matrix"
    # Species may go by number, but 'SP' beside 'N' is a species beside nitrogen.
    found = table.find(SPECIES)
    named = word_columns(table, found) or (
        table.find(ABUNDANCE) and any(name[3:] for name in found)
    )
    return "long" if settings.species or settings.value or named else "wide"


def _turned(table: Table, settings: SurveySettings) -> Table:
    names = table.one(SPECIES, settings.species)
    names = names or (word_columns(table, table.positions) or table.headings)[0]
    if repeat := first_repeat(group_codes(labels := table.filled_labels(names))):
        raise table.fault(f"{labels[repeat[0]]!r} is also on {table.place(repeat[0])}.", repeat[1])
    unused = label_columns(table, [names], SPECIES)
    note_unused(table, unused)
    return table.without(unused).turned(names)


def _site_level_columns(table: Table, settings: SurveySettings) -> list[str]:
    named = map(table.spelling, [*settings.environment, *filter(None, [settings.effort])])
    return [*axis_columns(table, settings.axes), *filter(None, named)]


def _unmeasured(table: Table, used: list[str]) -> list[str]:
    others = [heading for heading in all_axis_columns(table) if heading not in used]
    return others + label_columns(table, used + others, IDENTIFIER, TIME, REPLICATE, SURVEYED)


def _from_wide(
    table: Table, links: list[Link], key: list[str], settings: SurveySettings
) -> Community:
    used = key + _site_level_columns(table, settings)
    unused = _unmeasured(table, used)
    species = sorted(set(table.positions).difference(used, unused))
    if not species:
        raise table.fault(f"no column holds a species. Its columns: {listed(table.headings)}.")
    amounts = [name for name in table.find(ABUNDANCE) if name in species and len(name) > 1]
    if amounts and settings.layout is None:
        raise table.fault(
            "this seems to be no species. If each row is a record, name the column of names in "
            "`species`. Otherwise add it to `ignore` or `environment`, or set layout='wide'.",
            column=amounts[0],
        )
    require_size(table.name, len(table), len(species))
    values = read_numbers(table, [table.position(name) for name in species])
    # Under a heading in any language, a column that holds 1 to n numbers the sites.
    suspects = np.flatnonzero((values.min(axis=0) == 1) & (values.max(axis=0) == len(table)))
    numbering = [index for index in suspects if counts_rows(values[:, index])]
    note_unused(table, unused + [species[index] for index in numbering])

    tables, surveyed = [], was_surveyed(table)
    for each in links:
        rows = each.required_rows(table)
        tables.append(each.table.take(rows))
        surveyed &= was_surveyed(tables[-1])
        if spare := len(each.table) - len(set(rows)):
            table.reading.note(
                f"Of {each.table.title}, {counted(spare, 'site')} had no data and went unused."
            )
    values[~surveyed] = np.nan
    species = [name for index, name in enumerate(species) if index not in numbering]
    return Community(species, np.delete(values, numbering, axis=1), [*tables, table])


def _from_records(
    table: Table, links: list[Link], key: list[str], settings: SurveySettings
) -> Community:
    species = table.one(SPECIES, settings.species)
    if species is None:
        raise table.fault(f"set `species` to the column of names, of {listed(table.headings)}.")
    described = _site_level_columns(table, settings)
    if not settings.site:
        key = list(dict.fromkeys(key + table.find(IDENTIFIER)))
    key = key or axis_columns(table, settings.axes)
    if not key:
        raise table.fault(f"no column names the sites, of {listed(table.headings)}. {ADVICE}")
    amounts = _amounts(table, [*key, species, *described], settings)
    site, tables = _listed_sites(table, links, key) if links else _recorded_sites(table, key)
    if own := [name for name in described if not any(name in other for other in tables)]:
        tables.append(_site_rows(table, site, own, len(tables[0]) if tables else site.max() + 1))

    refuse_slips(table, species, site)
    names = table.labels(species)
    for row in np.flatnonzero((names == "") & (amounts > 0))[:1]:
        raise table.fault("the cell is empty.", row, species)
    # A row without a species only says that the site was surveyed.
    named = names != ""
    records, site, amounts = table.take(named), site[named], amounts[named]
    column, distinct = pd.factorize(names[named], sort=True)
    count = len((tables or [table])[0])
    require_size(table.name, count, len(distinct))
    if repeat := first_repeat(group_codes(site, column)):
        if settings.repeats is None:
            raise records.fault(
                f"{distinct[column[repeat[0]]]!r} is recorded for the same site on "
                f"{records.place(repeat[0])}. Set repeats='sum' to add such records up, or add to "
                "`site` the column that tells them apart, such as the year.",
                repeat[1],
            )
        table.reading.note("Records of one species at one site were added up.")
    values = np.zeros((count, len(distinct)))
    # In order of value, so that the file's order cannot change the rounding.
    order = np.argsort(amounts)
    np.add.at(values, (site[order], column[order]), amounts[order])
    table.reading.note(
        "A species without a record at a surveyed site was taken as absent. Of "
        f"{counted(count, 'site')}, {count - len(set(site)):,} have no record at all."
    )
    return Community(list(distinct), values, tables)


def _amounts(table: Table, used: list[str], settings: SurveySettings) -> Floats:
    """The value of each record: 1 if the table only lists what was seen."""
    value = table.one(ABUNDANCE, settings.value)
    rest = [heading for heading in table.positions if heading not in (*used, value)]
    if value is None:
        labelling = _unmeasured(table, used)
        numeric = [name for name in rest if name not in labelling and any(table.labels(name))]
        if numeric:
            raise table.fault(
                f"set `value` to the column of abundances, of {listed(numeric)}. If each row is "
                "one individual, `ignore` those columns."
            )
    note_unused(table, rest)
    if value is None:
        table.reading.note("No column holds abundances, so each record counts as one.")
        return np.ones(len(table))
    table.reading.note(f"The abundances are those in {value!r}.")
    return read_numbers(table, [table.position(value)])[:, 0]


def _recorded_sites(table: Table, key: list[str]) -> tuple[Integers, list[Table]]:
    table.reading.note(
        "Only sites with a record are known. If others were surveyed and found empty, list all "
        "the sites in a table named in `sites`."
    )
    return group_codes(keys(table, key)), []


def _listed_sites(table: Table, links: list[Link], key: list[str]) -> tuple[Integers, list[Table]]:
    """The site of each record, and the site tables cut down to the sites that all of them list."""
    roster = max(links, key=lambda each: len(each.columns))
    if lacking := [name for name in key if name not in roster.columns]:
        raise roster.table.fault(
            f"it lacks {listed(lacking)}, so it does not list the sites surveyed. {ADVICE}"
        )
    kept, rows = np.ones(len(roster.table), bool), []
    for each in links:
        each.required_rows(table)
        rows.append(each.rows_for(roster.table, [roster.columns[name] for name in each.columns]))
        kept &= (rows[-1] >= 0) & was_surveyed(each.table)[rows[-1]]
    for each, found in zip(links, rows, strict=True):
        if spare := len(each.table) - len(set(found[kept])):
            table.reading.note(
                f"Of {each.table.title}, {counted(spare, 'row')} went unused: a site counts as "
                "surveyed only if every site table has it."
            )
    site = roster.required_rows(table)
    for row in np.flatnonzero(~kept[site])[:1]:
        raise table.fault("the site has a record, but is listed as not surveyed.", row)
    tables = [each.table.take(found[kept]) for each, found in zip(links, rows, strict=True)]
    return (kept.cumsum() - 1)[site], tables


def _site_rows(table: Table, site: Integers, headings: list[str], count: int) -> Table:
    """A record for each site, from which to read the columns that describe the site."""
    firsts = first_rows(site)
    if len(firsts) < count:
        raise table.fault(
            "sites without a record have no value for it. Move it to a table in `sites`.",
            column=headings[0],
        )
    for heading in headings:
        labels = table.labels(heading)
        for row in np.flatnonzero(labels != labels[firsts[site]])[:1]:
            other = firsts[site[row]]
            message = f"{labels[row]!r} differs from {labels[other]!r} on {table.place(other)}"
            raise table.fault(f"{message}, which is the same site. Check `site`.", row, heading)
    return table.take(firsts)
