"""Reads a survey with a row for each record of a species at a site."""

import numpy as np
import pandas as pd

from tanglebank.arrays import Floats, Integers
from tanglebank.data import roles
from tanglebank.data.abundances import ABSENT, PRESENT, Community, read_abundances
from tanglebank.data.cells import ANSWERS
from tanglebank.data.coordinates import axis_columns
from tanglebank.data.groups import first_rows, group_codes, group_count
from tanglebank.data.joins import Link, keys
from tanglebank.data.limits import require_size
from tanglebank.data.numbers import read_numbers
from tanglebank.data.reader_settings import SurveySettings
from tanglebank.data.repeats import joined_repeats, refuse_repeat
from tanglebank.data.sites import ADVICE, NAMES, describing_columns, site_key, was_surveyed
from tanglebank.data.table import Table
from tanglebank.data.variables import leave_labels, refuse_slips
from tanglebank.errors import counted, listed, setting

# With more places than this share of the records, coordinates locate individuals, and not sites.
MOST_PLACES = 0.9
_STATUSES = ANSWERS | PRESENT | ABSENT


def from_records(table: Table, links: list[Link], settings: SurveySettings) -> Community:
    if (species := table.one(roles.SPECIES, settings.species)) is None:
        raise table.fault(f"set `species` to the column of names, of {listed(table.headings)}.")
    value = table.one(roles.ABUNDANCE, settings.value)
    table.use([species], "the species' names")
    table.use(filter(None, [value]), "abundances")
    key, described = _key(table, links, settings), describing_columns(table, settings)
    rest = table.free()
    amounts, marked = _amounts(table, value, key, species)
    site, tables = _sites(table, links, key)
    count = len(tables[0]) if tables else int(site.max()) + 1
    if own := [name for name in described if not any(name in other for other in tables)]:
        tables.append(_site_rows(table, site, own, count, key))

    refuse_slips(table, species, site)
    # A row without a species only says that the site was surveyed.
    named = table.filled_labels(species, optional=~(amounts > 0)) != ""
    table, site, amounts = table.take(named), site[named], amounts[named, None]
    column, names = pd.factorize(table.labels(species), sort=True)
    require_size(table.name, count, len(names))
    pairs = group_codes(site, column)
    _refuse_mixtures(table, pairs, species, key, rest, settings)
    if settings.repeats:
        scale = "classes" if marked else settings.observation
        amounts = joined_repeats(table, amounts, pairs, settings.repeats, scale)
    values, firsts = np.zeros((count, len(names))), first_rows(pairs)
    values[site[firsts], column[firsts]] = amounts[:, 0]
    table.note(
        "A species without a record at a surveyed site was taken as absent. Of "
        f"{counted(count, 'site')}, {count - len(np.unique(site)):,} have no record at all."
    )

    def cell(at_site: int, at_species: int) -> tuple[int, str]:
        return int(((site == at_site) & (column == at_species)).argmax()), value or species

    unsurveyed = np.zeros(count, bool)
    return Community(list(names), values, marked, tables, table, cell, unsurveyed, value or "")


def _key(table: Table, links: list[Link], settings: SurveySettings) -> list[str]:
    """The columns that together name a site. Without `site`, their values must fit that role."""
    key, axes = site_key(table, links, settings.site), axis_columns(table, settings.axes)
    if settings.site:
        return key
    for heading in table.free(table.headed(roles.SITE)):
        # One that never repeats numbers the records.
        labels = set(table.labels(heading))
        if len(labels) < len(table) and not (axes and "" in labels):
            key.append(heading)
    # A name such as a locality's covers several places, and the places are then the sites.
    least = 2 * table.count(*key) if key else 0
    if axes and not links and least <= table.count(*key, *axes) <= MOST_PLACES * len(table):
        key += axes
    if not key:
        found = f"no column gathers the records into sites, of {listed(table.headings)}."
        raise table.fault(f"{found} {ADVICE}")
    return table.use(key, NAMES)


def _amounts(table: Table, value: str | None, key: list[str], species: str) -> tuple[Floats, bool]:
    """The value of each record, and whether some were marks."""
    absent, statuses = np.zeros(len(table), bool), []
    for heading in table.free(table.headed(roles.STATUS)):
        words = table.profile(heading).words
        if "absent" in words or (words and words <= {"0", "1", *_STATUSES}):
            absent |= read_numbers(table, [table.position(heading)], _STATUSES)[:, 0] == 0
            statuses += table.use([heading], "whether the species was present")
    worded = table.free(table.worded)
    leave_labels(table, roles.SITE, roles.VISIT)
    if value is not None:
        amounts, marked = read_abundances(table, [table.position(value)])
        message = f"{listed(statuses)} says that the species was absent. Correct one of the two."
        table.refuse(absent & (amounts[:, 0] > 0), message, value)
        return np.where(absent, 0.0, amounts[:, 0]), marked

    # Where a species comes twice at a site, the records are of individuals, with a sex or age.
    is_checklist = not statuses and table.count(*key, species) == len(table)
    for heading in worded:
        words = table.profile(heading).words
        few = is_checklist and len(words) <= 3 and not roles.BOOKKEEPING.fits(heading)
        # They belong neither to the site nor to the species.
        varies = (table.count(*own, heading) > table.count(*own) for own in (key, [species]))
        if (few or words & ABSENT.keys()) and all(varies):
            raise table.fault(
                "it may say which species were absent. If so, have it read 'present' or 'absent', "
                f"and set value={heading!r}. If not, set {table.adding('ignore', heading)}.",
                column=heading,
            )
    if numeric := [name for name in table.free() if table.profile(name).head]:
        raise table.fault(
            f"set `value` to the column of abundances, of {listed(numeric)}. If none of them is, "
            f"set {table.adding('ignore', *numeric)}."
        )
    table.note("No column holds abundances, so each record of a presence counts as one.")
    return np.where(absent, 0.0, 1.0), False


def _refuse_mixtures(
    table: Table,
    pairs: Integers,
    species: str,
    key: list[str],
    rest: list[str],
    settings: SurveySettings,
) -> None:
    """Refuses to join records that one of the `rest` may show to be of other species or samples."""
    taxa, repeated = table.count(species), group_count(pairs) < len(table)
    apart = []
    for name in (name for name in rest if roles.plain(name) == "genus"):
        if table.count(name, species) > taxa and all(table.labels(name)):
            message = f"some of its names stand under several of {name!r}. Join the two columns."
            raise table.fault(message, column=species)
    for name in rest if repeated else ():
        labels = table.labels(name)
        kinds, divided = group_count(labels), table.count(name, species)
        # A column such as 'taxon' may hold groups. Unlike a record's number, a species recurs.
        if not settings.species and taxa < kinds == divided <= table.count(name, *key) / 2:
            raise table.fault(
                f"{name!r} divides its {listed(pd.unique(table.labels(species)), 3)} further. Set "
                f"`species` to the column that names the species, such as species={name!r}.",
                column=species,
            )
        if kinds <= len(table) / 2 and group_count(pairs, labels) == len(table):
            apart.append(f"If {name!r} makes two samples, set {setting('site', *key, name)}.")
    if settings.repeats is None:
        advice = "If they are individuals or layers, set repeats='sum' or repeats='max'."
        advice = " ".join(["Both records are of the same site.", *apart[:2], advice])
        refuse_repeat(table, pairs, table.labels(species), advice)


def _sites(table: Table, links: list[Link], key: list[str]) -> tuple[Integers, list[Table]]:
    """The site of each record, and each site table with a row per site.

    The sites are those that every site table lists as surveyed, if one lists them by all the `key`.
    """
    for each in links:
        surveyed = was_surveyed(each.table)[each.required_rows(table)]
        table.refuse(~surveyed, "the site has a record, but is listed as not surveyed.")
    if not (roster := next((each for each in links if set(key) <= set(each.columns)), None)):
        table.note(
            "Only sites with a record are known. If others were surveyed and found empty, list all "
            f"the sites by {listed(key)} in a table named in `sites`."
        )
        site = group_codes(keys(table, key))
        return site, [each.take(each.rows(table)[first_rows(site)], "no record") for each in links]
    rows = [each.rows(roster.table, [roster.columns[n] for n in each.columns]) for each in links]
    found = list(zip(links, rows, strict=True))
    kept = np.all([(at >= 0) & was_surveyed(each.table)[at] for each, at in found], axis=0)
    tables = [each.take(at[kept], "not surveyed, by some site table") for each, at in found]
    return (kept.cumsum() - 1)[roster.rows(table)], tables


def _site_rows(
    table: Table, site: Integers, headings: list[str], count: int, key: list[str]
) -> Table:
    """A record for each site, from which to read the columns that describe the site."""
    if len(firsts := first_rows(site)) < count:
        message = "sites without a record have no value for it. Move it to a table in `sites`."
        raise table.fault(message, column=headings[0])
    differ = {name: (labels := table.labels(name)) != labels[firsts[site]] for name in headings}
    varying = [name for name in differ if differ[name].any()]
    for name in varying:
        table.refuse(
            differ[name],
            "an earlier record of the same site has another value. Correct it, or set "
            f"{setting('site', *key, *varying)} if they are separate samples.",
            name,
        )
    return table.take(firsts)
